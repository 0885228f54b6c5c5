//! `swarmtrack health`, so that an image needs no curl.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use ureq::http::StatusCode;

use crate::cli::arguments::Address;
use crate::cli::daemon;
use crate::cli::failure::Failure;

/// For the whole request.
const TIMEOUT: Duration = Duration::from_secs(3);

pub fn run(arguments: &Address) -> Result<(), Failure> {
    let mut address = daemon::read_settings(arguments, Vec::new())?.value.listen;
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv4() {
            Ipv4Addr::LOCALHOST.into()
        } else {
            Ipv6Addr::LOCALHOST.into()
        });
    }
    let reason = match readiness(address) {
        Ok(StatusCode::OK) => return Ok(()),
        Ok(status) => format!("/readyz answered {}", status.as_u16()),
        Err(ureq::Error::Timeout(_)) => format!("no answer within {TIMEOUT:?}"),
        Err(ureq::Error::Io(error)) => error.to_string(),
        Err(error) => error.to_string(),
    };
    Err(Failure::Failed(format!("no server is ready at {address}: {reason}")))
}

/// Asks this address and no other, so it uses no proxy and follows no redirect.
fn readiness(address: SocketAddr) -> Result<StatusCode, ureq::Error> {
    let config = ureq::Agent::config_builder()
        .proxy(None)
        .max_redirects(0)
        .http_status_as_error(false)
        .timeout_global(Some(TIMEOUT));
    let request = config.build().new_agent().get(format!("http://{address}/readyz"));
    // A server answers to `localhost` whatever its `allowed_hosts` are.
    Ok(request.header("host", "localhost").call()?.status())
}

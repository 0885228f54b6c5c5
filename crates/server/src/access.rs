//! Who gets in. A server on loopback is within reach of every page that its user's browser opens.

use std::net::IpAddr;

use axum::extract::{Request, State};
use axum::http::header::{HOST, ORIGIN};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::Next;
use axum::response::Response;

use crate::problem::Problem;
use crate::{ServeError, Settings};

#[derive(Clone, Copy, Debug)]
pub struct Access {
    /// Another site can point its own name at 127.0.0.1, and its `Origin` then matches the `Host`.
    local_names_only: bool,
}

impl Access {
    /// Listening beyond loopback takes a decision.
    pub fn new(settings: &Settings) -> Result<Self, ServeError> {
        if !settings.allow_anonymous && !is_loopback(settings.listen.ip()) {
            return Err(ServeError::OpenToAll(settings.listen));
        }
        Ok(Self { local_names_only: !settings.allow_anonymous })
    }

    fn refusal(self, headers: &HeaderMap) -> Option<String> {
        let header =
            |name: &str| headers.get(name).map(|value| String::from_utf8_lossy(value.as_bytes()));
        let host = header(HOST.as_str());
        if let Some(host) =
            host.as_deref().filter(|host| self.local_names_only && !is_local_name(host))
        {
            return Some(format!(
                "Host {host:?} is not this machine: use localhost or 127.0.0.1, or start the server with --allow-anonymous"
            ));
        }
        if let Some(origin) = header(ORIGIN.as_str()) {
            let site = origin.strip_prefix("http://").or_else(|| origin.strip_prefix("https://"));
            let is_own =
                site.zip(host).is_some_and(|(site, host)| site.eq_ignore_ascii_case(&host));
            return (!is_own).then(|| {
                format!(
                    "Origin {origin:?} is another site: only this server's own pages may call it"
                )
            });
        }
        // An <img> or an <iframe> sends no Origin, yet it would start a run. A followed link is welcome.
        let is_embedded = header("sec-fetch-site")
            .is_some_and(|site| site == "cross-site" || site == "same-site")
            && header("sec-fetch-dest").is_some_and(|destination| destination != "document");
        is_embedded.then(|| {
            "another site's page made this request: only this server's own pages may call it".into()
        })
    }
}

pub async fn guard(
    State(access): State<Access>,
    request: Request,
    next: Next,
) -> Result<Response, Problem> {
    match access.refusal(request.headers()) {
        Some(reason) => Err(Problem::new(StatusCode::FORBIDDEN, reason)),
        None => Ok(next.run(request).await),
    }
}

fn is_loopback(address: IpAddr) -> bool {
    address.to_canonical().is_loopback()
}

fn is_local_name(host: &str) -> bool {
    let Ok(authority) = host.parse::<Authority>() else { return false };
    let name = authority.host().trim_matches(['[', ']']).trim_end_matches('.').to_ascii_lowercase();
    name == "localhost" || name.ends_with(".localhost") || name.parse().is_ok_and(is_loopback)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn admits(allow_anonymous: bool, headers: &[(&str, &str)]) -> bool {
        let headers = headers
            .iter()
            .map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()))
            .collect();
        Access::new(&Settings { allow_anonymous, ..Settings::default() })
            .unwrap()
            .refusal(&headers)
            .is_none()
    }

    #[test]
    fn only_local_names_reach_a_private_server() {
        for host in [
            "localhost",
            "LOCALHOST:80",
            "a.localhost:1",
            "127.0.0.1:8080",
            "127.1.2.3",
            "[::1]:8080",
        ] {
            assert!(admits(false, &[("host", host)]), "{host}");
        }
        for host in
            ["other.example", "localhost.other.example", "127.0.0.1.example:80", "notlocalhost", ""]
        {
            assert!(!admits(false, &[("host", host)]), "{host}");
            assert!(admits(true, &[("host", host)]), "{host}");
        }
    }

    #[test]
    fn only_the_servers_own_origin_gets_in() {
        for anonymous in [false, true] {
            let from =
                |origin| admits(anonymous, &[("host", "localhost:8080"), ("origin", origin)]);
            assert!(from("http://localhost:8080") && from("https://localhost:8080"));
            assert!(
                !from("http://localhost:3000") && !from("https://other.example") && !from("null")
            );
        }
    }

    #[test]
    fn another_site_may_link_but_not_embed() {
        let fetched_as =
            |kind| admits(false, &[("sec-fetch-site", "cross-site"), ("sec-fetch-dest", kind)]);
        assert!(fetched_as("document"));
        assert!(!fetched_as("image") && !fetched_as("iframe"));
    }
}

//! A request for each batch. A report is sent once its batch has a 2xx.

use std::io::Read;
use std::net::IpAddr;
use std::time::{Duration, SystemTime};

use ureq::http::header::{CONTENT_TYPE, LOCATION, RETRY_AFTER};
use ureq::http::{HeaderMap, HeaderValue, Method, Request, Response, Uri};
use ureq::{Agent, Body};

use super::{Cause, Failure, Link, Message};
use crate::Settings;
use crate::payload::Envelope;

/// The rest of a longer response is left unread, so its connection cannot be reused.
const MAX_ANSWER_BYTES: u64 = 1 << 20;

pub struct Http {
    agent: Agent,
    uri: Uri,
    method: Method,
    headers: HeaderMap,
    envelope: Envelope,
}

impl Http {
    pub fn new(uri: &Uri, settings: &Settings) -> Self {
        let mut config = Agent::config_builder()
            .http_status_as_error(false)
            // A redirect would turn the POST into a GET, or take the secrets to another host.
            .max_redirects(0)
            .timeout_global(Some(settings.timeout))
            .user_agent(concat!("swarmtrack/", env!("CARGO_PKG_VERSION")));
        let host = &settings.address.host;
        if host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback()) {
            config = config.proxy(None);
        }
        // Set even for http://, since a proxy may speak TLS.
        config = config.tls_config(settings.trust.for_http());
        let envelope = settings.envelope.clone();
        let mut headers = settings.headers.clone();
        headers.entry(CONTENT_TYPE).or_insert(HeaderValue::from_static(envelope.media_type));
        let (agent, method) = (config.build().into(), settings.method.clone());
        Self { agent, uri: uri.clone(), method, headers, envelope }
    }
}

impl Link for Http {
    fn send(&mut self, messages: &[Message]) -> Result<(), Failure> {
        let mut request = Request::new(self.envelope.wrap(messages));
        *request.method_mut() = self.method.clone();
        *request.uri_mut() = self.uri.clone();
        *request.headers_mut() = self.headers.clone();
        let mut response = self.agent.run(request).map_err(|error| match error {
            ureq::Error::Io(error) => error.into(),
            ureq::Error::Rustls(error) => error.into(),
            ureq::Error::Timeout(_) => Failure::down("no answer in time"),
            other => Failure::down(other.to_string()),
        })?;
        // The status decides, even if the body breaks off.
        let mut words = Vec::new();
        let _ = response.body_mut().as_reader().take(MAX_ANSWER_BYTES).read_to_end(&mut words);
        let status = response.status();
        let cause = match status.as_u16() {
            200..300 => return Ok(()),
            408 | 429 | 500.. => Cause::Down { retry_after: retry_after(&response) },
            400 | 409 | 413 | 422 => Cause::Rejected { count: messages.len() },
            _ => Cause::Denied,
        };
        let hint = match (status.as_u16(), header(&response, LOCATION.as_str())) {
            (300..400, Some(location)) => {
                let place = location.split('?').next().unwrap_or_default();
                format!("(redirects are not followed; send to {place})")
            }
            (413, _) => "(lower --batch-size or batch_size)".into(),
            _ => String::new(),
        };
        Err(Failure::new(cause, format!("{status} {hint} {}", String::from_utf8_lossy(&words))))
    }
}

fn header<'a>(response: &'a Response<Body>, name: &str) -> Option<&'a str> {
    Some(response.headers().get(name)?.to_str().ok()?.trim())
}

/// Seconds, or a date.
fn retry_after(response: &Response<Body>) -> Option<Duration> {
    let text = header(response, RETRY_AFTER.as_str())?;
    match text.parse() {
        Ok(wait_s) => Duration::try_from_secs_f64(wait_s).ok(),
        Err(_) => httpdate::parse_http_date(text).ok()?.duration_since(SystemTime::now()).ok(),
    }
}

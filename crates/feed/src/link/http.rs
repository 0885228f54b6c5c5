//! A request for each batch. A report is sent once its batch has a 2xx.

use std::error::Error;
use std::io::{self, Read};
use std::net::{IpAddr, ToSocketAddrs};
use std::time::{Duration, SystemTime};

use http::header::{CONTENT_TYPE, HOST, LOCATION, RETRY_AFTER};
use http::{HeaderMap, HeaderValue, Method, Uri};
use reqwest::blocking::{Client, Response};
use reqwest::redirect::Policy;
use url::Url;

use super::{Cause, Failure, Link, Message};
use crate::Settings;
use crate::payload::Envelope;

/// The rest of a longer response is left unread, so its connection cannot be reused.
const MAX_ANSWER_BYTES: u64 = 1 << 20;

pub struct Http {
    client: Client,
    url: Url,
    method: Method,
    headers: HeaderMap,
    envelope: Envelope,
    /// For a whole request, up to the end of its answer.
    timeout: Duration,
}

impl Http {
    /// The client takes its proxy from `HTTP_PROXY` or `HTTPS_PROXY` by the scheme, and obeys `NO_PROXY`.
    pub fn open(uri: &Uri, settings: &Settings) -> Result<Self, Failure> {
        let mut builder = Client::builder()
            // A redirect would turn the POST into a GET, or take the secrets to another host.
            .redirect(Policy::none())
            .user_agent(concat!("swarmtrack/", env!("CARGO_PKG_VERSION")))
            // Set even for http://, since a proxy may speak TLS.
            .tls_backend_preconfigured(settings.trust.client_config()?);
        let host = &settings.address.host;
        if host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback()) {
            builder = builder.no_proxy();
        }
        let envelope = settings.envelope.clone();
        let mut headers = settings.headers.clone();
        headers.entry(CONTENT_TYPE).or_insert(HeaderValue::from_static(envelope.media_type));
        let url =
            Url::parse(&uri.to_string()).or_else(|_| by_address(uri, settings, &mut headers))?;
        let client = builder.build().map_err(failure_of)?;
        Ok(Self {
            client,
            url,
            method: settings.method.clone(),
            headers,
            envelope,
            timeout: settings.timeout,
        })
    }
}

/// A `Url` cannot hold a name that ends in a number, such as `web.1`, so it gets that name's address.
fn by_address(uri: &Uri, settings: &Settings, headers: &mut HeaderMap) -> io::Result<Url> {
    let mut all = (settings.address.host.as_str(), settings.address.port).to_socket_addrs()?;
    let address = all.next().ok_or(io::Error::other("the host has no address"))?;
    if let Some(Ok(name)) = uri.authority().map(|it| HeaderValue::from_str(it.as_str())) {
        headers.entry(HOST).or_insert(name);
    }
    let (scheme, path) =
        (uri.scheme_str().unwrap_or("http"), uri.path_and_query().map_or("/", |it| it.as_str()));
    Url::parse(&format!("{scheme}://{address}{path}")).map_err(io::Error::other)
}

/// The first cause says what happened. The error's own text has the address, with its secrets.
fn failure_of(error: reqwest::Error) -> Failure {
    if error.is_timeout() {
        return Failure::down("no answer in time");
    }
    let error = error.without_url();
    let mut cause: &(dyn Error + 'static) = &error;
    // The `source` of an I/O error skips the error that it wraps.
    while let Some(earlier) = match cause.downcast_ref::<io::Error>().and_then(io::Error::get_ref) {
        Some(wrapped) => Some(wrapped as &(dyn Error + 'static)),
        None => cause.source(),
    } {
        cause = earlier;
        if let Some(tls) = cause.downcast_ref::<rustls::Error>() {
            return tls.clone().into();
        }
    }
    match cause.downcast_ref::<io::Error>() {
        Some(error) => io::Error::new(error.kind(), error.to_string()).into(),
        None => Failure::down(cause.to_string()),
    }
}

impl Link for Http {
    fn send(&mut self, messages: &[Message]) -> Result<(), Failure> {
        let request = self.client.request(self.method.clone(), self.url.clone());
        let request = request.headers(self.headers.clone()).body(self.envelope.wrap(messages));
        let mut response = request.timeout(self.timeout).send().map_err(failure_of)?;
        // The status decides, even if the body breaks off.
        let mut words = Vec::new();
        let _ = response.by_ref().take(MAX_ANSWER_BYTES).read_to_end(&mut words);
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

fn header<'a>(response: &'a Response, name: &str) -> Option<&'a str> {
    Some(response.headers().get(name)?.to_str().ok()?.trim())
}

/// Seconds, or a date.
fn retry_after(response: &Response) -> Option<Duration> {
    let text = header(response, RETRY_AFTER.as_str())?;
    match text.parse() {
        Ok(wait_s) => Duration::try_from_secs_f64(wait_s).ok(),
        Err(_) => httpdate::parse_http_date(text).ok()?.duration_since(SystemTime::now()).ok(),
    }
}

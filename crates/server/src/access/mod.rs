//! Access control: the token, and checks of `Origin` and `Host`. Even a server on loopback needs
//! those, since every page that its user's browser opens can reach it.

mod cors;
mod origin;
mod token;

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::{HOST, ORIGIN, UPGRADE, VARY, WWW_AUTHENTICATE};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use swarmtrack_settings::{HostName, Origin, Settings, Token, is_loopback};

use self::origin::OriginMatch;
use crate::ServeError;
use crate::problem::Problem;

/// A reason quotes headers, which a client can make as long as it likes.
const LOGGED_REASON_CHARS: usize = 1000;

#[derive(Clone, Debug)]
pub struct Access {
    token: Option<Token>,
    origins: Arc<[Origin]>,
    /// The host names that are accepted besides local ones, or `None` to accept any. This stops DNS
    /// rebinding, where another site points its own name at 127.0.0.1 so that its `Origin` matches
    /// the `Host`.
    hosts: Option<Arc<[HostName]>>,
    /// Whether any site may embed the viewer. The browser checks which, by the page's policy.
    is_viewer_embeddable: bool,
}

impl Access {
    /// Refuses to listen beyond loopback without a token or `allow_anonymous`.
    pub fn new(settings: &Settings) -> Result<Self, ServeError> {
        let is_exposed_on_purpose = settings.allow_anonymous || settings.token.is_some();
        if !is_exposed_on_purpose && !is_loopback(settings.listen.ip()) {
            return Err(ServeError::OpenToAll(settings.listen));
        }
        let hosts = settings.allowed_hosts.as_slice();
        Ok(Self {
            token: settings.token.clone(),
            origins: settings.allowed_origins.as_slice().into(),
            hosts: (!is_exposed_on_purpose || !hosts.is_empty()).then(|| hosts.into()),
            is_viewer_embeddable: !settings.frame_ancestors.is_empty(),
        })
    }

    fn answers_to(&self, host: &str) -> bool {
        let Some(listed) = &self.hosts else { return true };
        // An orchestrator's probe uses an IP address, which DNS rebinding cannot fake.
        HostName::parse(host).is_some_and(|name| {
            name.is_local()
                || listed.contains(&name)
                || (!listed.is_empty() && name.address().is_some())
        })
    }

    fn lists(&self, origin: &HeaderValue) -> bool {
        origin
            .to_str()
            .ok()
            .and_then(Origin::parse)
            .is_some_and(|site| self.origins.contains(&site))
    }

    /// Why the request is refused as coming from another site, if it is.
    fn refusal(&self, path: &str, headers: &HeaderMap) -> Option<String> {
        let header =
            |name: &str| headers.get(name).map(|value| String::from_utf8_lossy(value.as_bytes()));
        let host = header(HOST.as_str());
        if let Some(host) = host.as_deref().filter(|host| !self.answers_to(host)) {
            return Some(format!(
                "Host {host:?} is not this server's name: use localhost, or add it to the setting allowed_hosts"
            ));
        }
        let (fetch_site, destination) = (header("sec-fetch-site"), header("sec-fetch-dest"));
        if let Some(origin) = header(ORIGIN.as_str()) {
            if self.lists(&headers[ORIGIN]) {
                return None;
            }
            let host = host.unwrap_or_default();
            return OriginMatch::of(&origin, &host, fetch_site.as_deref()).refusal(&origin, &host);
        }
        // An <img> or an <iframe> sends no Origin, yet it would start a run. Following a link is
        // allowed.
        let is_embedded = matches!(fetch_site.as_deref(), Some("cross-site" | "same-site"))
            && destination.as_deref().is_some_and(|destination| destination != "document");
        if is_embedded && path == "/" && destination.as_deref() == Some("iframe") {
            return (!self.is_viewer_embeddable).then(|| {
                "another site's page embeds the viewer: to allow that, add the site to the setting frame_ancestors".into()
            });
        }
        is_embedded.then(|| {
            "another site's page made this request: only this server's own pages may call it".into()
        })
    }
}

/// Whether a path needs the token. The rest hold no data, and probes and pages must load without it.
pub fn is_guarded(path: &str) -> bool {
    matches!(path.split('/').nth(1), Some("v1" | "metrics"))
}

pub async fn guard(State(access): State<Access>, request: Request, next: Next) -> Response {
    let headers = request.headers();
    let listed_origin = headers.get(ORIGIN).filter(|origin| access.lists(origin)).cloned();
    let token = access.token.as_ref().filter(|_| is_guarded(request.uri().path()));
    let mut response = if let Some(reason) = access.refusal(request.uri().path(), headers) {
        // A browser never shows the answer to a refused WebSocket, so the log has to say why.
        if headers.contains_key(UPGRADE) {
            tracing::warn!("a WebSocket was refused: {reason:.LOGGED_REASON_CHARS$}");
        }
        Problem::new(StatusCode::FORBIDDEN, reason).into_response()
    } else if let Some(answer) = listed_origin.as_ref().and_then(|_| cors::preflight(&request)) {
        answer
    } else if let Some(reason) = token.and_then(|token| token::refusal(token, headers)) {
        let challenge = [(WWW_AUTHENTICATE, r#"Bearer realm="swarmtrack""#)];
        (challenge, Problem::new(StatusCode::UNAUTHORIZED, reason)).into_response()
    } else {
        next.run(request).await
    };
    if let Some(origin) = listed_origin {
        cors::share(response.headers_mut(), origin);
    }
    if !access.origins.is_empty() {
        response.headers_mut().append(VARY, HeaderValue::from_static("origin"));
    }
    response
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
            .refusal("/v1/tracks", &headers)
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

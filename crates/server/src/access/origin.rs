//! Decides whether a request's `Origin` is the server's own, also behind a proxy.

use axum::http::uri::Authority;

/// How a request's `Origin` relates to the address that the request was sent to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OriginMatch {
    Own,
    /// `Origin` is `Host` with a port added. Either a proxy dropped the port from `Host`, or the page
    /// belongs to another program on that host. Nothing in the request says which.
    PortUnknown,
    /// The browser calls the request same-origin, so a proxy has replaced `Host`. It is not let in,
    /// because only the browser's own `Host` shows DNS rebinding.
    HostReplaced,
    Other,
}

impl OriginMatch {
    /// `fetch_site` is the header `Sec-Fetch-Site`, which a browser sets and no page can.
    pub fn of(origin: &str, host: &str, fetch_site: Option<&str>) -> Self {
        let site = origin.strip_prefix("http://").or_else(|| origin.strip_prefix("https://"));
        let Some(site) = site else { return Self::Other };
        if site.eq_ignore_ascii_case(host) {
            return Self::Own;
        }
        let adds_only_a_port =
            site.parse::<Authority>().is_ok_and(|site| site.host().eq_ignore_ascii_case(host));
        match (adds_only_a_port, fetch_site) {
            (true, Some("same-origin")) => Self::Own,
            (true, None) => Self::PortUnknown,
            (false, Some("same-origin")) => Self::HostReplaced,
            (true, Some(_)) | (false, _) => Self::Other,
        }
    }

    /// Why the request is refused and what to change, unless the origin is the server's own.
    pub fn refusal(self, origin: &str, host: &str) -> Option<String> {
        const PASS_HOST: &str =
            "have the proxy pass Host unchanged (in nginx: `proxy_set_header Host $http_host;`)";
        const LIST: &str = "add it to the setting allowed_origins";
        match self {
            Self::Own => None,
            Self::PortUnknown => Some(format!(
                "Origin {origin:?} has a port and Host {host:?} has none, so the page may be another \
                 site's: {PASS_HOST}, since `$host` drops the port; or, to let that origin in, {LIST}"
            )),
            Self::HostReplaced => Some(format!(
                "Origin {origin:?} does not match Host {host:?}, which a proxy has replaced: \
                 {PASS_HOST}; or, to let that origin in, {LIST}"
            )),
            Self::Other => Some(format!(
                "Origin {origin:?} is another site than Host {host:?}: to let its pages in, {LIST}"
            )),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::OriginMatch::{HostReplaced, Other, Own, PortUnknown};
    use super::*;

    #[test]
    fn only_the_browsers_word_makes_up_for_a_dropped_port() {
        for (origin, host, fetch_site, expected) in [
            ("https://a.example:8443", "a.example", Some("same-origin"), Own),
            ("http://[::1]:8081", "[::1]", Some("same-origin"), Own),
            ("https://a.example:8443", "a.example", None, PortUnknown),
            ("https://a.example:3000", "a.example", Some("same-site"), Other),
            ("https://a.example:3000", "a.example:8443", None, Other),
            ("https://a.example.org:8443", "a.example", None, Other),
            ("https://b.example:8443", "localhost:8080", Some("same-origin"), HostReplaced),
            ("null", "a.example", Some("same-origin"), Other),
        ] {
            assert_eq!(OriginMatch::of(origin, host, fetch_site), expected, "{origin} at {host}");
        }
    }
}

//! The origins and host names that the operator lists, in the form that browsers send.

use std::net::IpAddr;

use http::uri::Authority;
use serde_json::{Value as Json, json};
use swarmtrack_input::Field;

use crate::SettingValue;

/// A site: scheme, host and port.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin(String);

impl Origin {
    /// The site as an `Origin` header has it.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Reads `scheme://host` or `scheme://host:port`, and drops a default port.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim().to_ascii_lowercase();
        let (scheme, site) = text.split_once("://")?;
        let site = site.strip_suffix('/').unwrap_or(site);
        let site = match scheme {
            "http" => site.strip_suffix(":80"),
            "https" => site.strip_suffix(":443"),
            _ => None,
        }
        .unwrap_or(site);
        let is_scheme = scheme.starts_with(|first: char| first.is_ascii_alphabetic());
        (is_scheme && HostName::parse(site).is_some()).then(|| Self(format!("{scheme}://{site}")))
    }
}

impl SettingValue for Origin {
    fn read(field: &Field<'_>) -> Option<Self> {
        field.as_text().and_then(Self::parse).or_else(|| {
            field.expected("one site with no path or wildcard, such as https://map.example or http://localhost:3000")
        })
    }

    fn show(&self) -> Json {
        json!(self.0)
    }
}

/// A site that may embed the viewer. It goes into a Content-Security-Policy, whose grammar allows
/// fewer characters than an origin's, and where a semicolon would start a new rule.
#[derive(Clone, Debug)]
pub struct FrameAncestor(pub Origin);

impl SettingValue for FrameAncestor {
    fn read(field: &Field<'_>) -> Option<Self> {
        let origin = Origin::read(field)?;
        if origin.0.chars().all(|it| it.is_ascii_alphanumeric() || ":/.-".contains(it)) {
            return Some(Self(origin));
        }
        field.expected("a site whose host has only letters, digits, dots and hyphens, since browsers match no other")
    }

    fn show(&self) -> Json {
        self.0.show()
    }
}

/// A host's name or address. It has no port, since a container's port is often published under
/// another number.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HostName(String);

impl HostName {
    /// Reads `host` or `host:port`.
    pub fn parse(text: &str) -> Option<Self> {
        let authority: Authority = text.parse().ok()?;
        let is_plain = !text.contains(['@', '*', ','])
            && (authority.port_u16().is_some() || authority.host() == text);
        let name = authority.host().trim_matches(['[', ']']).trim_end_matches('.');
        (is_plain && !name.is_empty()).then(|| Self(name.to_ascii_lowercase()))
    }

    /// The IP address, if the name is one.
    pub fn address(&self) -> Option<IpAddr> {
        self.0.parse().ok()
    }

    /// Whether the name always means this machine.
    pub fn is_local(&self) -> bool {
        self.0 == "localhost"
            || self.0.ends_with(".localhost")
            || self.address().is_some_and(is_loopback)
    }
}

impl SettingValue for HostName {
    fn read(field: &Field<'_>) -> Option<Self> {
        let text = field.as_text().filter(|text| !text.contains(':'));
        text.and_then(|text| Self::parse(text.trim())).or_else(|| {
            field.expected(
                "a host name with no scheme, port or wildcard, such as swarmtrack.example",
            )
        })
    }

    fn show(&self) -> Json {
        json!(self.0)
    }
}

/// Also true of an IPv4 loopback address that is mapped into IPv6.
pub fn is_loopback(address: IpAddr) -> bool {
    address.to_canonical().is_loopback()
}

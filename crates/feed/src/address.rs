//! Where a feed goes. No message here repeats the whole address, which may hold a password.

use std::net::Ipv6Addr;

use percent_encoding::percent_decode_str;
use swarmtrack_mission::input::nearest;
use ureq::http::Uri;

use crate::secrets::Secrets;
use crate::topic::Topic;

const FORMS: &str = "http://host/path, https://host/path, mqtt://host/topic, mqtts://host/topic, \
                     nats://host/subject, udp://host:port, tcp://host:port, or - for standard output";

/// How reports travel.
#[derive(Clone)]
pub enum Route {
    Http(Uri),
    Mqtt(Topic),
    Nats(Topic),
    Udp,
    Tcp,
    Stdout,
}

/// A user with no password is a token to NATS.
#[derive(Clone)]
pub struct Login {
    pub user: String,
    pub password: Option<String>,
}

#[derive(Clone)]
pub struct Address {
    pub route: Route,
    /// An IPv6 address has no brackets here.
    pub host: String,
    pub port: u16,
    /// Whether the scheme asks for TLS.
    pub is_secure: bool,
    pub login: Option<Login>,
    /// For messages: without the login, the query, or any secret in the path.
    pub shown: String,
}

impl Address {
    pub fn parse(text: &str, secrets: &mut Secrets) -> Result<Self, String> {
        // The login goes first, so that a variable's value in it needs no escapes.
        let (text, mut login) = split_login(text.trim(), secrets)?;
        let mut text = secrets.expand(&text, str::to_owned)?;
        if login.is_none() {
            (text, login) = split_login(&text, secrets)?;
        }
        if text == "-" {
            let (route, host, shown) = (Route::Stdout, String::new(), "standard output".into());
            return Ok(Self { route, host, port: 0, is_secure: false, login, shown });
        }

        let (scheme, authority, path) = split(&text).ok_or(format!("must be one of {FORMS}"))?;
        let scheme = scheme.to_ascii_lowercase();
        let default_port = default_port(&scheme)?;
        let (host, port) = read_host(authority)?;
        let port =
            port.or(default_port).ok_or(format!("needs a port: {scheme}://{authority}:PORT"))?;
        let below = path.strip_prefix('/').unwrap_or(path);
        let route = match scheme.as_str() {
            "http" | "https" => Route::Http(read_uri(&format!("{scheme}://{authority}"), path)?),
            "mqtt" | "mqtts" => Route::Mqtt(Topic::mqtt(below)?),
            "nats" => Route::Nats(Topic::nats(below)?),
            _ if !below.is_empty() || login.is_some() => {
                return Err(format!(
                    "{scheme} takes only a host and a port: {scheme}://{authority}"
                ));
            }
            "udp" => Route::Udp,
            _ => Route::Tcp,
        };
        let (path, query) = path.split_once('?').unwrap_or((path, ""));
        let shown = format!("{scheme}://{authority}{}", secrets.hide(path));
        for (_, value) in query.split('&').filter_map(|pair| pair.split_once('=')) {
            secrets.add(value);
        }
        let is_secure = matches!(scheme.as_str(), "https" | "mqtts");
        Ok(Self { route, host, port, is_secure, login, shown })
    }

    pub fn topic(&self) -> Option<&Topic> {
        match &self.route {
            Route::Mqtt(topic) | Route::Nats(topic) => Some(topic),
            _ => None,
        }
    }

    pub fn is_http(&self) -> bool {
        matches!(self.route, Route::Http(_))
    }
}

/// The scheme, the authority, and all that follows.
fn split(text: &str) -> Option<(&str, &str, &str)> {
    let (scheme, rest) = text.split_once("://")?;
    let (authority, path) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
    Some((scheme, authority, path))
}

fn split_login(text: &str, secrets: &mut Secrets) -> Result<(String, Option<Login>), String> {
    let parts = split(text).and_then(|(scheme, authority, path)| {
        let (login, host) = authority.rsplit_once('@')?;
        Some((login, format!("{scheme}://{host}{path}")))
    });
    let Some((login, rest)) = parts else { return Ok((text.into(), None)) };
    let mut read =
        |part| secrets.expand(part, |it| percent_decode_str(it).decode_utf8_lossy().into());
    let login = match login.split_once(':') {
        Some((user, password)) => Login { user: read(user)?, password: Some(read(password)?) },
        None => Login { user: read(login)?, password: None },
    };
    secrets.add(login.password.as_ref().unwrap_or(&login.user));
    Ok((rest, Some(login)))
}

fn default_port(scheme: &str) -> Result<Option<u16>, String> {
    const SCHEMES: [(&str, Option<u16>); 7] = [
        ("http", Some(80)),
        ("https", Some(443)),
        ("mqtt", Some(1883)),
        ("mqtts", Some(8883)),
        ("nats", Some(4222)),
        ("udp", None),
        ("tcp", None),
    ];
    SCHEMES.iter().find(|(name, _)| *name == scheme).map(|(_, port)| *port).ok_or_else(|| {
        match nearest(scheme, &SCHEMES.map(|(name, _)| name)) {
            Some(name) => format!("cannot send to {scheme}://; did you mean {name}://?"),
            None => format!("cannot send to {scheme}://; use {FORMS}"),
        }
    })
}

fn read_host(authority: &str) -> Result<(String, Option<u16>), String> {
    let (host, port) = match authority.rsplit_once(':') {
        Some((host, port)) if !authority.ends_with(']') => (host, Some(port)),
        _ => (authority, None),
    };
    let read_port = |port: &str| {
        port.parse().ok().filter(|port| *port > 0).ok_or(
            "needs a port from 1 to 65535 after the colon; a password with / ? or # in it must come \
             from a variable, as in user:${PASSWORD}@host",
        )
    };
    let port = port.map(read_port).transpose()?;
    let bracketed = host.strip_prefix('[').and_then(|host| host.strip_suffix(']'));
    let is_name = |host: &str| {
        !host.is_empty() && host.bytes().all(|b| b.is_ascii_alphanumeric() || b"-._".contains(&b))
    };
    match bracketed {
        Some(inside) if inside.parse::<Ipv6Addr>().is_ok() => Ok((inside.into(), port)),
        None if is_name(host) => Ok((host.into(), port)),
        _ => Err(format!("needs a host such as localhost, 127.0.0.1 or [::1], not {host:?}")),
    }
}

fn read_uri(origin: &str, path: &str) -> Result<Uri, String> {
    if path.contains(['{', '}']) {
        return Err(
            "has braces, but a batch holds many drones, so placeholders expand only in MQTT \
                    topics and NATS subjects; write a variable as ${NAME}"
                .into(),
        );
    }
    if path.contains('#') {
        return Err("has a #, which would cut the address short; write it as %23".into());
    }
    let uri = format!("{origin}{path}").parse().ok().filter(|_| path.is_ascii());
    uri.ok_or(
        "has a character that a URL cannot hold; percent-encode it, as %20 for a space".into(),
    )
}

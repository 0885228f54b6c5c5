//! Where a feed goes. No message here repeats the whole address, which may hold a password.
//!
//! The `url` crate reads the host and the port. The login and the path are cut off first, because
//! it would alter them: it percent-encodes `${NAME}`, `{drone}` and non-ASCII topics, and it removes
//! `.` and `..` from paths.

use http::Uri;
use percent_encoding::percent_decode_str;
use swarmtrack_input::nearest;
use url::{Host, ParseError, Url};

use crate::secrets::Secrets;
use crate::topic::Topic;

const FORMS: &str = "http://host/path, https://host/path, mqtt://host/topic, mqtts://host/topic, \
                     nats://host/subject, tls://host/subject, udp://host:port, tcp://host:port, \
                     tcp-listen://host:port, or - for standard output";

/// How reports travel.
#[derive(Clone)]
pub enum Transport {
    Http(Uri),
    Mqtt(Topic),
    Nats(Topic),
    Udp,
    Tcp,
    /// Readers connect to this address.
    TcpListen,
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
    pub transport: Transport,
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
        // The login is cut off before variables are expanded, so that their values need no escapes.
        let (text, mut login) = split_login(text.trim(), secrets)?;
        let mut text = secrets.expand(&text, str::to_owned)?;
        if login.is_none() {
            (text, login) = split_login(&text, secrets)?;
        }
        if text == "-" {
            let (transport, host, shown) =
                (Transport::Stdout, String::new(), "standard output".into());
            return Ok(Self { transport, host, port: 0, is_secure: false, login, shown });
        }

        let (scheme, authority, path) = split(&text).ok_or(format!("must be one of {FORMS}"))?;
        let scheme = scheme.to_ascii_lowercase();
        let default_port = default_port(&scheme)?;
        let on_loopback = format!("127.0.0.1{authority}");
        let lacks_host = scheme == "tcp-listen" && authority.starts_with(':');
        let authority = if lacks_host { &on_loopback } else { authority };
        let (host, port) = read_host(authority)?;
        let port =
            port.or(default_port).ok_or(format!("needs a port: {scheme}://{authority}:PORT"))?;
        secrets.add_parts_in(path);
        let below = path.strip_prefix('/').unwrap_or(path);
        let transport = match scheme.as_str() {
            "http" | "https" => {
                Transport::Http(read_uri(&format!("{scheme}://{authority}"), path)?)
            }
            "mqtt" | "mqtts" => Transport::Mqtt(Topic::mqtt(below)?),
            "nats" | "tls" => Transport::Nats(Topic::nats(below)?),
            _ if !below.is_empty() || login.is_some() => {
                return Err(format!(
                    "{scheme} takes only a host and a port: {scheme}://{authority}"
                ));
            }
            "udp" => Transport::Udp,
            "tcp-listen" => Transport::TcpListen,
            _ => Transport::Tcp,
        };
        let (path, query) = path.split_once('?').unwrap_or((path, ""));
        let shown = format!("{scheme}://{authority}{}", secrets.hide(path));
        for (_, value) in query.split('&').filter_map(|pair| pair.split_once('=')) {
            secrets.add(value);
        }
        let is_secure = matches!(scheme.as_str(), "https" | "mqtts" | "tls");
        Ok(Self { transport, host, port, is_secure, login, shown })
    }

    pub fn topic(&self) -> Option<&Topic> {
        match &self.transport {
            Transport::Mqtt(topic) | Transport::Nats(topic) => Some(topic),
            _ => None,
        }
    }

    pub fn is_http(&self) -> bool {
        matches!(self.transport, Transport::Http(_))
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
    const SCHEMES: [(&str, Option<u16>); 9] = [
        ("http", Some(80)),
        ("https", Some(443)),
        ("mqtt", Some(1883)),
        ("mqtts", Some(8883)),
        ("nats", Some(4222)),
        ("tls", Some(4222)),
        ("udp", None),
        ("tcp", None),
        ("tcp-listen", None),
    ];
    SCHEMES.iter().find(|(name, _)| *name == scheme).map(|(_, port)| *port).ok_or_else(|| {
        match nearest(scheme, &SCHEMES.map(|(name, _)| name)) {
            Some(name) => format!("cannot send to {scheme}://; did you mean {name}://?"),
            None => format!("cannot send to {scheme}://; use {FORMS}"),
        }
    })
}

fn read_host(authority: &str) -> Result<(String, Option<u16>), String> {
    const BAD_PORT: &str = "needs a port from 1 to 65535 after the colon; a password with / ? or # in it \
                            must come from a variable, as in user:${PASSWORD}@host";
    let bad_host = || {
        // What follows a colon may be the start of a password.
        let host = authority
            .split(':')
            .next()
            .filter(|_| !authority.starts_with('['))
            .unwrap_or(authority);
        format!("needs a host such as localhost, 127.0.0.1 or [::1], not {host:?}")
    };
    // Under a scheme that it does not know, `url` keeps the host as written and every port. Under
    // `http` it would refuse a name such as `web.1`. A port may have a plus sign.
    let url = match Url::parse(&format!("feed://{}", authority.replace(":+", ":"))) {
        Ok(url) if url.port() != Some(0) && !authority.ends_with(':') => url,
        Ok(_) | Err(ParseError::InvalidPort) => return Err(BAD_PORT.into()),
        Err(_) => return Err(bad_host()),
    };
    // `url` skips tabs, takes an `@` for a second login, and allows more in a name than DNS does.
    let is_plain = authority.bytes().all(|b| b.is_ascii_alphanumeric() || b"-._:[]+".contains(&b));
    match url.host().filter(|_| is_plain) {
        Some(Host::Ipv6(ip)) => Ok((ip.to_string(), url.port())),
        Some(name) => Ok((name.to_string(), url.port())),
        None => Err(bad_host()),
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

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Address, String> {
        Address::parse(text, &mut Secrets::default())
    }

    #[test]
    fn hosts_and_ports_are_taken_as_written() {
        for (text, host, port) in [
            ("HTTP://Web_1.Example", "Web_1.Example", 80),
            ("https://web.1:80/", "web.1", 80),
            ("tcp://127.1:+0080", "127.1", 80),
            ("udp://[::1]:9", "::1", 9),
            ("tcp-listen://:30003", "127.0.0.1", 30003),
            ("mqtt://ann:p@ss@[::1]/a", "::1", 1883),
        ] {
            let address = parse(text).unwrap();
            assert_eq!((address.host.as_str(), address.port), (host, port), "{text}");
        }
    }

    #[test]
    fn paths_and_topics_are_not_normalized() {
        let Transport::Http(uri) = parse("http://localhost/a/../b?c='d'").unwrap().transport else {
            panic!("it is not HTTP")
        };
        assert_eq!(uri.path_and_query().unwrap(), "/a/../b?c='d'");
        let address = parse("mqtt://localhost/鳥 %20/../{drone}").unwrap();
        assert_eq!(address.topic().unwrap().expand("a-1", "a"), "鳥 %20/../a-1");
    }

    #[test]
    fn a_bad_host_or_port_is_refused_without_the_password() {
        for (text, expected) in [
            ("http://ann:/hunter@localhost", "needs a port"),
            ("http://ann:hunter?x@localhost", "needs a port"),
            ("http://a b:hunter/x@localhost", "needs a host"),
            ("http://:hunter/x@localhost", "needs a host"),
            ("tcp://localhost:0", "needs a port"),
            ("tcp://local\thost:1", "needs a host"),
            ("tcp://[::g]:1", "needs a host"),
        ] {
            let message = parse(text).err().expect(text);
            assert!(
                message.starts_with(expected) && !message.contains("hunter"),
                "{text}: {message}"
            );
        }
    }
}

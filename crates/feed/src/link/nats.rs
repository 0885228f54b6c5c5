//! Core NATS. A server works through a connection in order, so a report is sent once the PING
//! behind it has its PONG, with no error between.
//!
//! These four verbs are spoken here because the client library reconnects and buffers by itself,
//! and its `flush` does not wait for the server: it cannot say what arrived.

use std::io::Write;
use std::time::Duration;

use serde_json::{Value as Json, json};

use super::stream::Stream;
use super::{Cause, Failure, Link, Message};
use crate::Settings;
use crate::address::Login;
use crate::link::Trust;

/// Far above the INFO of a large cluster.
const MAX_LINE_BYTES: usize = 1 << 20;

/// A server that has not greeted by then may be waiting for TLS.
const GREETING_TIME: Duration = Duration::from_secs(1);

pub struct Nats {
    stream: Stream,
    max_payload_bytes: usize,
}

impl Nats {
    pub fn open(settings: &Settings) -> Result<Self, Failure> {
        let stream = open_stream(settings)?;
        let mut link = Self { stream, max_payload_bytes: usize::MAX };
        let greeting = link.read_line()?;
        let info = greeting.strip_prefix("INFO ").and_then(|info| serde_json::from_str(info).ok());
        let info: Json = info.ok_or_else(not_nats)?;
        link.max_payload_bytes = info["max_payload"].as_u64().map_or(usize::MAX, |it| it as usize);
        let wants_tls = settings.address.is_secure || matches!(settings.trust, Trust::Only(_));
        if settings.address.is_secure && !link.stream.is_secure() && !offers_tls(&info) {
            return Err(Failure::new(
                Cause::Denied,
                "it does not offer TLS; enable that, or use nats://",
            ));
        }
        let is_secure = wants_tls || info["tls_required"] == true;
        if is_secure && !link.stream.is_secure() {
            link.stream.secure(settings)?;
        }
        let mut hello = json!({"verbose": false, "pedantic": false, "tls_required": is_secure,
            "name": "swarmtrack", "lang": "rust", "version": env!("CARGO_PKG_VERSION")});
        match settings.address.login.clone() {
            Some(Login { user, password: Some(password) }) => {
                (hello["user"], hello["pass"]) = (user.into(), password.into());
            }
            Some(Login { user, password: None }) => hello["auth_token"] = user.into(),
            None => {}
        }
        link.confirm(format!("CONNECT {hello}\r\n").into_bytes())?;
        Ok(link)
    }

    fn read_line(&mut self) -> Result<String, Failure> {
        loop {
            let received = &mut self.stream.received;
            if let Some(end) = received.iter().position(|byte| *byte == b'\n') {
                return Ok(String::from_utf8_lossy(&received.split_to(end + 1)).trim().into());
            }
            if received.len() > MAX_LINE_BYTES {
                return Err(not_nats());
            }
            self.stream.read_more()?;
        }
    }

    /// Sends the bytes and a PING, and waits for the PONG. Returns the server's errors about
    /// subjects, one for each message that it discarded.
    fn confirm(&mut self, mut bytes: Vec<u8>) -> Result<Vec<String>, Failure> {
        bytes.extend_from_slice(b"PING\r\n");
        self.stream.write(&bytes)?;
        let mut errors = Vec::new();
        loop {
            let line = self.read_line()?;
            match line.split_once(' ').unwrap_or((&line, "")) {
                ("PONG", _) => return Ok(errors),
                ("PING", _) => self.stream.write(b"PONG\r\n")?,
                ("-ERR", error) => {
                    let (error, kind) = (error.trim_matches('\''), error.to_ascii_lowercase());
                    if kind.contains("permissions violation") || kind.contains("invalid") {
                        errors.push(error.into());
                    } else if kind.contains("authorization") || kind.contains("control line") {
                        return Err(Failure::new(Cause::Denied, error));
                    } else {
                        return Err(Failure::down(error));
                    }
                }
                _ => {}
            }
        }
    }
}

impl Link for Nats {
    fn send(&mut self, messages: &[Message]) -> Result<(), Failure> {
        // The server would hang up on a larger one.
        let most = self.max_payload_bytes;
        let fitting = messages.iter().take_while(|message| message.body.len() <= most).count();
        let mut bytes = Vec::new();
        for Message { topic, body, .. } in &messages[..fitting] {
            let _ = write!(bytes, "PUB {topic} {}\r\n", body.len());
            bytes.extend_from_slice(body);
            bytes.extend_from_slice(b"\r\n");
        }
        let errors = self.confirm(bytes)?;
        let (count, answer) = match errors.first() {
            Some(first) => (errors.len().min(fitting), first.clone()),
            None if fitting == messages.len() => return Ok(()),
            None => {
                let answer = format!("a report is larger than its max_payload of {most} bytes");
                return Err(Failure::new(Cause::Rejected { count: 1 }, answer).after(fitting));
            }
        };
        // The server does not say which it discarded. Blaming the last ones still gives the right counts.
        Err(Failure::new(Cause::Rejected { count }, answer).after(fitting - count))
    }

    fn idle(&mut self) -> Result<(), Failure> {
        self.confirm(Vec::new()).map(drop)
    }
}

/// A server with `handshake_first` greets only after TLS has begun. One that is merely slow would be
/// confused by that, so TLS is tried on a second connection.
fn open_stream(settings: &Settings) -> Result<Stream, Failure> {
    let plain = Stream::open(settings)?;
    if !plain.is_silent_for(GREETING_TIME)? {
        return Ok(plain);
    }
    let mut secure = Stream::open(settings)?;
    match secure.secure(settings) {
        Ok(()) => Ok(secure),
        Err(_) if !plain.is_silent_for(GREETING_TIME)? => Ok(plain),
        Err(failure) => Err(failure),
    }
}

fn offers_tls(info: &Json) -> bool {
    info["tls_required"] == true || info["tls_available"] == true
}

fn not_nats() -> Failure {
    Failure::new(Cause::Denied, "its greeting is not that of NATS; check the port")
}

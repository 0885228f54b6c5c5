//! The transports. Each says how many messages it knows to be sent. None retries: that is the
//! sender's job.

mod datagrams;
mod http;
mod lines;
mod mqtt;
mod nats;
mod stream;
mod trust;

use std::io;
use std::time::Duration;

use bytes::Bytes;
pub use datagrams::resolve;
pub use lines::join_lines;
pub use trust::Trust;

use crate::Settings;
use crate::address::Transport;

/// One encoded report, or a part of one.
#[derive(Clone, Debug)]
pub struct Message {
    /// Empty unless it goes to a broker.
    pub topic: String,
    pub body: Bytes,
    /// Whether it is the last message of its report.
    pub ends_report: bool,
}

/// What kept a message from being sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The platform is away or busy, and may have said for how long.
    Down { retry_after: Option<Duration> },
    /// It will not take this many messages, but may take others.
    Rejected { count: usize },
    /// It will take nothing until the settings are corrected.
    Denied,
    /// The reader of standard output has closed the pipe.
    ClosedPipe,
}

#[derive(Debug)]
pub struct Failure {
    /// The messages before the one that failed.
    pub sent: usize,
    pub cause: Cause,
    /// In the platform's words, or the system's. It may echo a secret.
    pub answer: String,
    /// Whether it is certain that the platform saw none of the messages that failed.
    pub never_left: bool,
    /// Whether the platform closed the connection.
    pub is_hang_up: bool,
}

impl Failure {
    fn new(cause: Cause, answer: impl Into<String>) -> Self {
        Self { sent: 0, cause, answer: answer.into(), never_left: false, is_hang_up: false }
    }

    fn down(answer: impl Into<String>) -> Self {
        Self::new(Cause::Down { retry_after: None }, answer)
    }

    fn after(self, sent: usize) -> Self {
        Self { sent, ..self }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        if let Some(error) = error.get_ref().and_then(|inner| inner.downcast_ref::<rustls::Error>())
        {
            return error.clone().into();
        }
        match error.kind() {
            io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut => Self::down("no answer in time"),
            io::ErrorKind::UnexpectedEof
            | io::ErrorKind::ConnectionReset
            | io::ErrorKind::BrokenPipe => {
                Self { is_hang_up: true, ..Self::down("it closed the connection") }
            }
            io::ErrorKind::ConnectionRefused => {
                Self { never_left: true, ..Self::down("connection refused: nothing listens there") }
            }
            _ => Self::down(error.to_string()),
        }
    }
}

impl From<rustls::Error> for Failure {
    fn from(error: rustls::Error) -> Self {
        let hint = match &error {
            // rustls has no variant for this, and passes on its certificate library's error.
            rustls::Error::InvalidCertificate(other)
                if format!("{other:?}").contains("CaUsedAsEndEntity") =>
            {
                "; the platform's certificate is marked as an authority, as `openssl req -x509` does by \
                 default; make it with -addext basicConstraints=CA:FALSE -addext \
                 subjectAltName=DNS:HOST (or IP:ADDRESS), and name it with --ca-file or ca_file"
            }
            rustls::Error::InvalidCertificate(rustls::CertificateError::UnknownIssuer) => {
                "; to trust a private authority, name its certificate with --ca-file or ca_file"
            }
            rustls::Error::InvalidMessage(_) => "; this port may not speak TLS",
            _ => "",
        };
        Self::new(Cause::Denied, format!("TLS failed: {error}{hint}"))
    }
}

/// An open connection to a platform. After any failure but a rejection, it is dropped and reopened.
pub trait Link {
    fn send(&mut self, messages: &[Message]) -> Result<(), Failure>;

    /// Keeps a quiet connection open.
    fn idle(&mut self) -> Result<(), Failure> {
        Ok(())
    }

    /// Ends the connection. An error means that the platform may not have read all that was sent.
    fn close(&mut self) -> Result<(), Failure> {
        Ok(())
    }
}

pub fn open(settings: &Settings) -> Result<Box<dyn Link>, Failure> {
    Ok(match &settings.address.transport {
        Transport::Http(uri) => Box::new(http::Http::open(uri, settings)?),
        Transport::Mqtt(_) => Box::new(mqtt::Mqtt::open(settings)?),
        Transport::Nats(_) => Box::new(nats::Nats::open(settings)?),
        Transport::Udp => Box::new(datagrams::Udp::open(&settings.address)?),
        Transport::Tcp => Box::new(lines::Tcp::open(settings)?),
        Transport::Stdout => Box::new(lines::Stdout),
        Transport::TcpListen => unreachable!("a feed that listens has no sender"),
    })
}

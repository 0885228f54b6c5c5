//! A TCP connection, with or without TLS, on which every wait has a bound.

use std::io::{self, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::time::{Duration, Instant};

use bytes::BytesMut;
use rustls::pki_types::ServerName;
use rustls::{ClientConnection, Stream as Tls};

use super::{Cause, Failure};
use crate::Settings;

/// Tries each address that the host has.
pub fn connect(settings: &Settings) -> io::Result<TcpStream> {
    let mut failure = io::Error::other("the host has no address");
    for address in (settings.address.host.as_str(), settings.address.port).to_socket_addrs()? {
        match TcpStream::connect_timeout(&address, settings.timeout) {
            Ok(socket) => {
                socket.set_nodelay(true)?;
                socket.set_read_timeout(Some(settings.timeout))?;
                socket.set_write_timeout(Some(settings.timeout))?;
                return Ok(socket);
            }
            Err(error) => failure = error,
        }
    }
    Err(failure)
}

/// A connection to a broker.
pub struct Stream {
    socket: TcpStream,
    tls: Option<ClientConnection>,
    timeout: Duration,
    /// When the last request was written. Unrelated messages from the broker do not extend the timeout.
    asked: Instant,
    /// Read, and not yet understood.
    pub received: BytesMut,
}

impl Stream {
    pub fn open(settings: &Settings) -> io::Result<Self> {
        let (socket, timeout) = (connect(settings)?, settings.timeout);
        Ok(Self { socket, tls: None, timeout, asked: Instant::now(), received: BytesMut::new() })
    }

    pub fn secure(&mut self, settings: &Settings) -> Result<(), Failure> {
        let name = ServerName::try_from(settings.address.host.clone())
            .map_err(|error| Failure::new(Cause::Denied, error.to_string()))?;
        let mut tls = ClientConnection::new(settings.trust.client_config()?.into(), name)?;
        tls.complete_io(&mut self.socket)?;
        self.tls = Some(tls);
        Ok(())
    }

    /// Whether the broker says nothing for this long, or hangs up without a word.
    pub fn is_silent_for(&self, time: Duration) -> io::Result<bool> {
        self.socket.set_read_timeout(Some(time.min(self.timeout)))?;
        let peeked = self.socket.peek(&mut [0]).map_err(|error| error.kind());
        self.socket.set_read_timeout(Some(self.timeout))?;
        Ok(matches!(peeked, Ok(0) | Err(io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut)))
    }

    pub fn is_secure(&self) -> bool {
        self.tls.is_some()
    }

    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        match &mut self.tls {
            Some(tls) => {
                let mut stream = Tls::new(tls, &mut self.socket);
                stream.write_all(bytes).and_then(|()| stream.flush())?;
            }
            None => self.socket.write_all(bytes)?,
        }
        self.asked = Instant::now();
        Ok(())
    }

    /// Waits for more of the answer, and adds it to `received`.
    pub fn read_more(&mut self) -> io::Result<()> {
        if self.asked.elapsed() > self.timeout {
            return Err(io::ErrorKind::TimedOut.into());
        }
        let mut buffer = [0; 4096];
        let read = match &mut self.tls {
            Some(tls) => Tls::new(tls, &mut self.socket).read(&mut buffer),
            None => self.socket.read(&mut buffer),
        };
        match read {
            Ok(0) => return Err(io::ErrorKind::UnexpectedEof.into()),
            Ok(count) => self.received.extend_from_slice(&buffer[..count]),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }
}

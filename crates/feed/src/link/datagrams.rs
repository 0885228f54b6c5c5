//! A datagram for each report. It is sent once the system has taken it and no refusal has come back.

use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs, UdpSocket};
use std::thread::sleep;
use std::time::Duration;

use super::{Cause, Failure, Link, Message};
use crate::address::Address;

const MAX_DATAGRAM_BYTES: usize = 65_507;

/// A receiver's default buffer holds a few hundred datagrams, and loses the rest of a burst unseen.
const BURST: usize = 50;
const BETWEEN_BURSTS: Duration = Duration::from_millis(1);

/// Nothing shows which of a name's addresses is listened on, and it is nearly always IPv4.
pub fn resolve(address: &Address) -> io::Result<SocketAddr> {
    let all = (address.host.as_str(), address.port).to_socket_addrs()?;
    all.min_by_key(|it| it.is_ipv6()).ok_or(io::Error::other("the host has no address"))
}

pub struct Udp(UdpSocket);

impl Udp {
    pub fn open(address: &Address) -> io::Result<Self> {
        let to = resolve(address)?;
        let any: IpAddr =
            if to.is_ipv4() { Ipv4Addr::UNSPECIFIED.into() } else { Ipv6Addr::UNSPECIFIED.into() };
        let socket = UdpSocket::bind((any, 0))?;
        socket.set_broadcast(to.is_ipv4())?;
        socket.connect(to)?;
        Ok(Self(socket))
    }
}

impl Link for Udp {
    fn send(&mut self, messages: &[Message]) -> Result<(), Failure> {
        for (sent, Message { body, .. }) in messages.iter().enumerate() {
            if body.len() > MAX_DATAGRAM_BYTES {
                let answer = format!("a report of {} bytes does not fit a datagram", body.len());
                return Err(Failure::new(Cause::Rejected { count: 1 }, answer).after(sent));
            }
            if let Err(error) = self.0.send(body) {
                // The system reports a refusal on the next send, so it concerns the datagram before.
                let bounced = usize::from(error.kind() == ErrorKind::ConnectionRefused);
                return Err(Failure::from(error).after(sent.saturating_sub(bounced)));
            }
            if sent % BURST == BURST - 1 {
                sleep(BETWEEN_BURSTS);
            }
        }
        match self.0.take_error() {
            Ok(Some(error)) => Err(Failure::from(error).after(messages.len() - 1)),
            _ => Ok(()),
        }
    }
}

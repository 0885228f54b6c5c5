//! `swarmtrack health`, so that an image needs no curl.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpStream};
use std::time::Duration;

use crate::arguments::Address;
use crate::failure::Failure;

/// For each of connecting, asking and being answered.
const PATIENCE: Duration = Duration::from_secs(3);

pub fn run(arguments: &Address) -> Result<(), Failure> {
    let mut address = arguments.settings(Vec::new())?.value.listen;
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv4() {
            Ipv4Addr::LOCALHOST.into()
        } else {
            Ipv6Addr::LOCALHOST.into()
        });
    }
    let reason = match status(address) {
        Ok(status) if status == "200" => return Ok(()),
        Ok(status) => format!("/readyz answered {status}"),
        Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
            format!("no answer within {PATIENCE:?}")
        }
        Err(error) => error.to_string(),
    };
    Err(Failure::Failed(format!("no server is ready at {address}: {reason}")))
}

fn status(address: SocketAddr) -> io::Result<String> {
    let mut server = TcpStream::connect_timeout(&address, PATIENCE)?;
    server.set_read_timeout(Some(PATIENCE))?;
    server.set_write_timeout(Some(PATIENCE))?;
    server.write_all(b"GET /readyz HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n")?;
    let mut answer = [0; 1024];
    let length = server.read(&mut answer)?;
    let answer = String::from_utf8_lossy(&answer[..length]);
    let status = answer.strip_prefix("HTTP/1.").and_then(|rest| rest.split(' ').nth(1));
    status.map(str::to_owned).ok_or_else(|| io::Error::other("the answer is not HTTP"))
}

//! Stands between the product and a real server on loopback, to make that server slow, or to give
//! it the habits of a later version.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use rustls::{ServerConnection, StreamOwned};

use crate::feeds::platform::tls_config;

const TURN: Duration = Duration::from_millis(2);

/// As NATS does, the relay hangs up on a client that has not begun TLS by then.
const HANDSHAKE_TIME: Duration = Duration::from_secs(2);

/// Returns its own port. `edit` sees what each read brings, in either direction. With a folder of
/// certificates, the relay expects a TLS handshake before it says anything.
pub fn relay(
    port: u16,
    certified_in: Option<&Path>,
    edit: impl Fn(&mut [u8]) + Send + Sync + 'static,
) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let own_port = listener.local_addr().unwrap().port();
    let (tls, edit) = (certified_in.map(tls_config), Arc::new(edit));
    thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            let (tls, edit) = (tls.clone(), edit.clone());
            thread::spawn(move || {
                client.set_read_timeout(Some(HANDSHAKE_TIME))?;
                let mut tls = tls.map(|tls| ServerConnection::new(tls).unwrap());
                tls.as_mut().map(|tls| tls.complete_io(&mut client)).transpose()?;
                let server = TcpStream::connect(("127.0.0.1", port))?;
                for socket in [&client, &server] {
                    socket.set_read_timeout(Some(TURN))?;
                    socket.set_nodelay(true)?;
                }
                match tls {
                    Some(tls) => pass_both_ways(StreamOwned::new(tls, client), server, &*edit),
                    None => pass_both_ways(client, server, &*edit),
                }
            });
        }
    });
    own_port
}

/// Returns once either side hangs up.
fn pass_both_ways(
    mut client: impl Read + Write,
    mut server: TcpStream,
    edit: &dyn Fn(&mut [u8]),
) -> io::Result<()> {
    let mut buffer = vec![0; 1 << 16];
    let mut pass = |from: &mut dyn Read, to: &mut dyn Write| match from.read(&mut buffer) {
        Ok(0) => Err(ErrorKind::UnexpectedEof.into()),
        Ok(count) => {
            edit(&mut buffer[..count]);
            to.write_all(&buffer[..count]).and_then(|()| to.flush())
        }
        Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(()),
        Err(error) => Err(error),
    };
    loop {
        pass(&mut client, &mut server)?;
        pass(&mut server, &mut client)?;
    }
}

/// The bytes from the first `text` on.
pub fn from_text<'a>(bytes: &'a mut [u8], text: &str) -> Option<&'a mut [u8]> {
    let start = bytes.windows(text.len()).position(|window| window == text.as_bytes())?;
    Some(&mut bytes[start..])
}

//! A stand-in platform that speaks HTTP or HTTPS, and a certificate for it.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Instant;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::Value;

use crate::product::{json, shell, succeeded};

#[derive(Clone, Debug)]
pub struct Request {
    /// The request line and the headers.
    pub head: String,
    pub body: String,
    pub came: Instant,
    pub was_taken: bool,
}

pub struct Platform {
    pub address: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

/// The status, and any headers after it, for a request with this number.
type Script = fn(usize) -> &'static str;

impl Platform {
    pub fn start(script: Script) -> Self {
        Self::on(0, None, script)
    }

    /// Every refusal echoes the request's head, as a debugging server might.
    pub fn on(port: u16, certified_in: Option<&Path>, script: Script) -> Self {
        let listener = TcpListener::bind(("127.0.0.1", port)).unwrap();
        let address = listener.local_addr().unwrap().to_string();
        let platform = Self { address, requests: Arc::default() };
        let (requests, tls) = (platform.requests.clone(), certified_in.map(tls_config));
        thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                let _ = match tls.clone().map(|tls| ServerConnection::new(tls).unwrap()) {
                    Some(tls) => answer(StreamOwned::new(tls, socket), &requests, script),
                    None => answer(socket, &requests, script),
                };
            }
        });
        platform
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }

    /// Those of the requests that had a 2xx.
    pub fn features(&self) -> Vec<Value> {
        let taken = self.requests().into_iter().filter(|request| request.was_taken);
        taken.flat_map(|it| json(&it.body)["features"].as_array().unwrap().clone()).collect()
    }
}

fn answer(
    stream: impl Read + Write,
    requests: &Mutex<Vec<Request>>,
    script: Script,
) -> io::Result<()> {
    let (mut stream, mut head) = (BufReader::new(stream), String::new());
    while stream.read_line(&mut head)? > 2 {}
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = String::new();
    stream.by_ref().take(length.ok_or(io::ErrorKind::InvalidData)?).read_to_string(&mut body)?;
    let mut requests = requests.lock().unwrap();
    let status = script(requests.len());
    let was_taken = status.starts_with('2');
    let echo = if was_taken { String::new() } else { format!("not for us: {head}") };
    requests.push(Request { head, body, came: Instant::now(), was_taken });
    let head = format!("HTTP/1.1 {status}\r\nconnection: close\r\ncontent-length: {}", echo.len());
    stream.get_mut().write_all(format!("{head}\r\n\r\n{echo}").as_bytes())?;
    stream.get_mut().flush()
}

/// Writes `ca.pem`, and `server.pem` and `server.key` for 127.0.0.1.
pub fn certify(folder: &Path) {
    let new = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2";
    let script = format!(
        "{new} -subj /CN=authority -keyout ca.key -out ca.pem && \
         {new} -subj /CN=platform -keyout server.key -out server.pem -CA ca.pem -CAkey ca.key \
             -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
    );
    succeeded(shell(&script, folder));
}

#[allow(deprecated, reason = "it takes ring, as the product does")]
pub fn tls_config(folder: &Path) -> Arc<ServerConfig> {
    let chain = vec![CertificateDer::from_pem_file(folder.join("server.pem")).unwrap()];
    let key = PrivateKeyDer::from_pem_file(folder.join("server.key")).unwrap();
    ServerConfig::builder().with_no_client_auth().with_single_cert(chain, key).unwrap().into()
}

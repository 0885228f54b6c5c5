//! No input is known to break a simulation, so these tests panic on its thread themselves.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpStream};
use std::time::Duration;

use swarmtrack_live::SimulationState;
use swarmtrack_settings::{Limits, Settings};
use tokio::runtime::Runtime;
use tokio_tungstenite::tungstenite::{self, Message};

use super::*;
use crate::Server;

fn connect(address: SocketAddr) -> TcpStream {
    let stream = TcpStream::connect(address).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    stream
}

fn call(address: SocketAddr, line: &str, body: &str) -> String {
    let (mut stream, mut answer, length) = (connect(address), String::new(), body.len());
    write!(stream, "{line} HTTP/1.0\r\nContent-Length: {length}\r\n\r\n{body}").unwrap();
    stream.read_to_string(&mut answer).unwrap();
    answer
}

#[test]
fn a_simulation_that_panics_fails_alone_closes_with_1011_and_frees_its_place() {
    let runtime = Runtime::new().unwrap();
    let limits = Limits { simulations: 2, ..Limits::default() };
    let settings =
        Settings { listen: (Ipv4Addr::LOCALHOST, 0).into(), limits, ..Settings::default() };
    let server = runtime.block_on(Server::bind(&settings)).unwrap();
    let (address, simulations) = (server.address().unwrap(), server.app.simulations.clone());
    runtime.spawn(server.run_until(std::future::pending()));
    let create = || call(address, "POST /v1/simulations", "{lat: 1, lon: 2, drones: 1}");
    assert_eq!(
        [create(), create(), create()].map(|it| it[9..12].to_owned()),
        ["201", "201", "503"]
    );
    let [faulty, healthy] = &simulations.list()[..] else { panic!("there are two") };
    let path = format!("/v1/simulations/{}", faulty.id());
    let url = format!("ws://{address}{path}/live");
    let (mut socket, _) = tungstenite::client(url, connect(address)).unwrap();

    let asked = runtime.block_on(faulty.inspect::<()>(|_, _| panic!("on purpose")));
    assert_eq!(asked, Err(RequestError::Failed));
    let code = loop {
        if let Message::Close(frame) = socket.read().unwrap() {
            break u16::from(frame.unwrap().code);
        }
    };
    assert_eq!(code, 1011);
    assert!(call(address, &format!("GET {path}"), "").contains(r#""state":"failed""#));
    let refusal = call(address, &format!("POST {path}/commands"), "{do: hold}");
    assert!(refusal.starts_with("HTTP/1.0 409"), "{refusal}");
    assert_eq!(healthy.status().state, SimulationState::Running);
    assert!(create().starts_with("HTTP/1.0 201"));
}

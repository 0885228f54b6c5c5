//! No input is known to break a simulation or to hold it up for good, so these tests do that themselves.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpStream};
use std::sync::{Barrier, mpsc};
use std::time::{Duration, Instant};

use swarmtrack_live::{Pace, SimulationState, Simulations, Starter};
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

fn serve(limits: Limits) -> (Runtime, SocketAddr, Simulations) {
    let runtime = Runtime::new().unwrap();
    let settings =
        Settings { listen: (Ipv4Addr::LOCALHOST, 0).into(), limits, ..Settings::default() };
    let server = runtime.block_on(Server::bind(&settings)).unwrap();
    let (address, simulations) = (server.address().unwrap(), server.app.simulations.clone());
    runtime.spawn(server.run_until(std::future::pending()));
    (runtime, address, simulations)
}

fn start_one(address: SocketAddr, simulations: &Simulations, mission: &str) -> Arc<Simulation> {
    let answer = call(address, "POST /v1/simulations", mission);
    assert!(answer.starts_with("HTTP/1.0 201"), "{answer}");
    simulations.list().pop().unwrap()
}

fn wait_until(condition: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !condition() {
        assert!(Instant::now() < deadline, "it never happened");
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[test]
fn a_simulation_that_panics_fails_alone_closes_with_1011_and_frees_its_place() {
    let (runtime, address, simulations) = serve(Limits { simulations: 2, ..Limits::default() });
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

#[test]
fn a_simulation_flies_and_takes_commands_while_every_shared_thread_is_busy() {
    let (_runtime, address, simulations) = serve(Limits::default());
    let simulation = start_one(address, &simulations, "{lat: 1, lon: 2, drones: 1500}");
    let barrier = Arc::new(Barrier::new(rayon::current_num_threads() + 1));
    let held = barrier.clone();
    rayon::spawn_broadcast(move |_| (0..2).for_each(|_| _ = held.wait()));
    barrier.wait();

    let path = format!("POST /v1/simulations/{}/commands", simulation.id());
    assert!(call(address, &path, "{do: spawn, flock: {size: 1500}}").starts_with("HTTP/1.0 200"));
    wait_until(|| simulation.status().drone_count == 3000);
    barrier.wait();
}

#[test]
fn a_simulation_that_stands_still_shows_its_lag_and_stops_when_deleted() {
    let (runtime, address, simulations) = serve(Limits::default());
    let simulation = start_one(address, &simulations, "{lat: 1, lon: 2, drones: 1}");
    let ((has_begun, began), stuck) = (mpsc::channel(), simulation.clone());
    let endless_work = move |_: &Run, _| {
        has_begun.send(()).unwrap();
        loop {
            swarmtrack_cancel::checkpoint();
            std::thread::sleep(Duration::from_millis(1));
        }
    };
    let asked = runtime.spawn(async move { stuck.inspect::<()>(endless_work).await });
    began.recv().unwrap();

    let before = simulation.status();
    wait_until(|| simulation.status().lag_ms > before.lag_ms + 500);
    assert_eq!(simulation.status().t_s, before.t_s);
    // Other tests' servers share the gauge, but none of them asks for it.
    let metrics = call(address, "GET /metrics", "");
    let gauge = metrics.lines().find_map(|it| it.strip_prefix("swarmtrack_greatest_lag_seconds "));
    assert!(gauge.unwrap().parse::<f64>().unwrap() > 0.5, "{gauge:?}");

    call(address, &format!("DELETE /v1/simulations/{}", simulation.id()), "");
    assert_eq!(runtime.block_on(asked).unwrap(), Err(RequestError::Deleted));
}

#[test]
fn a_command_that_takes_too_long_to_check_is_refused_and_the_flight_goes_on() {
    let limits = Limits { planning_timeout: Duration::ZERO, ..Limits::default() };
    let (runtime, address, simulations) = serve(limits);
    let mission = "{lat: 1, lon: 2, drones: 1, zones: [{area: {center: {east_m: 200, north_m: 0}, radius_m: 50}}]}";
    let tree = input::parse(mission.as_bytes(), None).unwrap();
    let plan = swarmtrack_live::plan(&limits, Some(tree), Vec::new()).unwrap();
    let options = StartOptions {
        id: None,
        pace: Pace::default(),
        feeds: Vec::new(),
        starter: Starter::Request,
    };
    let _context = runtime.enter();
    let simulation = simulations.start(Run::start_live(plan).unwrap(), options).unwrap();

    let path = format!("POST /v1/simulations/{}/commands", simulation.id());
    let refusal = call(address, &path, "{do: goto, to: {east_m: 400, north_m: 0}}");
    assert!(
        refusal.starts_with("HTTP/1.0 422") && refusal.contains("limits.planning_timeout_s"),
        "{refusal}"
    );
    assert!(call(address, &path, "{do: hold}").starts_with("HTTP/1.0 200"));
}

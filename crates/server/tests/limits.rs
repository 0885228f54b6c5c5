//! Each bound on a client, made small and then met over a real socket.

use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::net::{Ipv4Addr, Shutdown, SocketAddr, TcpStream};
use std::thread;
use std::time::{Duration, Instant};

use swarmtrack_server::Server;
use swarmtrack_settings::{Limits, Settings};
use tokio::runtime::Runtime;

const SMALL: &str = r#"{"lat": 1, "lon": 2, "drones": 3, "duration_s": 5}"#;

/// Computes for many minutes before it has a track to write.
const SILENT: &str =
    r#"{"lat": 1, "lon": 2, "drones": 3000, "duration_s": 30000, "sample_hz": 0.01}"#;

/// As points, it fills every buffer at once.
const LOUD: &str = r#"{"lat": 1, "lon": 2, "drones": 100, "duration_s": 10000, "sample_hz": 50}"#;

const BRIEF: Duration = Duration::from_millis(200);
const NEVER: Duration = Duration::from_secs(3600);
const TIMEOUT: Duration = Duration::from_secs(60);

struct Service {
    address: SocketAddr,
    _runtime: Runtime,
}

/// Limits under which no timer fires, so that a test sees only the one that it sets.
fn untimed() -> Limits {
    Limits { header_timeout: NEVER, body_timeout: NEVER, write_timeout: NEVER, ..Limits::default() }
}

fn one_run() -> Limits {
    Limits { runs: 1, queue_timeout: BRIEF, ..untimed() }
}

impl Service {
    fn start(limits: Limits) -> Self {
        let runtime = Runtime::new().unwrap();
        let settings =
            Settings { listen: (Ipv4Addr::LOCALHOST, 0).into(), limits, ..Settings::default() };
        let server = runtime.block_on(Server::bind(&settings)).unwrap();
        let address = server.address().unwrap();
        runtime.spawn(server.run_until(std::future::pending()));
        Self { address, _runtime: runtime }
    }

    fn send(&self, text: &str) -> TcpStream {
        let mut client = TcpStream::connect(self.address).unwrap();
        client.set_read_timeout(Some(TIMEOUT)).unwrap();
        client.write_all(text.as_bytes()).unwrap();
        client
    }

    fn request(&self, line: &str, body: &str) -> TcpStream {
        self.send(&format!("{line} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}", body.len()))
    }

    fn wait_for_status(&self, wanted: u16) {
        let deadline = Instant::now() + TIMEOUT;
        while status(&mut self.request("POST /v1/tracks", SMALL)) != wanted {
            assert!(Instant::now() < deadline, "the answer never became {wanted}");
            thread::sleep(Duration::from_millis(10));
        }
    }
}

fn status(client: &mut TcpStream) -> u16 {
    let mut start = [0; 12];
    client.read_exact(&mut start).unwrap();
    str::from_utf8(&start[9..]).unwrap().parse().unwrap()
}

fn rest(mut client: TcpStream) -> String {
    let mut text = String::new();
    client.read_to_string(&mut text).unwrap();
    text
}

#[test]
fn a_full_server_says_when_to_retry_and_still_answers_the_rest() {
    let service = Service::start(one_run());
    let mut holder = service.request("POST /v1/tracks", SILENT);
    assert_eq!(status(&mut holder), 200);
    let refusal = rest(service.request("POST /v1/tracks", SMALL));
    assert!(
        refusal.starts_with("HTTP/1.1 503") && refusal.contains("retry-after: 2\r\n"),
        "{refusal}"
    );
    assert!(refusal.contains("limits.runs"), "{refusal}");
    assert_eq!(status(&mut service.request("GET /healthz", "")), 200);
    assert_eq!(status(&mut service.request("POST /v1/tracks", "{}")), 422);
}

#[test]
fn a_client_that_leaves_before_the_first_track_frees_its_place() {
    let service = Service::start(one_run());
    let mut holder = service.request("POST /v1/tracks", SILENT);
    assert_eq!(status(&mut holder), 200);
    drop(holder);
    service.wait_for_status(200);
}

#[test]
fn a_client_that_sent_a_stray_line_break_is_seen_to_leave_too() {
    let service = Service::start(one_run());
    let length = SILENT.len();
    let mut holder = service
        .send(&format!("POST /v1/tracks HTTP/1.1\r\nContent-Length: {length}\r\n\r\n{SILENT}\r\n"));
    // Once the collection's head is in, no write is left that could fail and give the client away.
    let mut lines = BufReader::new(&mut holder).lines();
    assert!(lines.any(|line| line.unwrap().starts_with("\"features\":[")));
    drop(holder);
    service.wait_for_status(200);
}

#[test]
fn a_client_that_closes_only_its_own_half_gets_no_clean_end() {
    let service = Service::start(untimed());
    let length = SILENT.len();
    let mut client = service
        .send(&format!("POST /v1/tracks HTTP/1.0\r\nContent-Length: {length}\r\n\r\n{SILENT}"));
    assert_eq!(status(&mut client), 200);
    client.shutdown(Shutdown::Write).unwrap();
    assert_eq!(client.read_to_end(&mut Vec::new()).unwrap_err().kind(), ErrorKind::ConnectionReset);
}

#[test]
fn a_stalled_reader_is_cut_off_and_its_body_never_looks_whole() {
    let service = Service::start(Limits { write_timeout: BRIEF, ..one_run() });
    let mut stalled = service.request("POST /v1/tracks?format=ndjson&geometry=points", LOUD);
    assert_eq!(status(&mut stalled), 200);
    service.wait_for_status(200);
    assert_eq!(
        stalled.read_to_end(&mut Vec::new()).unwrap_err().kind(),
        ErrorKind::ConnectionReset
    );
}

#[test]
fn stalled_readers_do_not_hold_the_threads_that_others_need() {
    let stalled_count = rayon::current_num_threads() + 1;
    let service = Service::start(Limits { runs: stalled_count + 1, ..untimed() });
    let mut stalled: Vec<_> = (0..stalled_count)
        .map(|_| service.request("POST /v1/tracks?format=ndjson&geometry=points", LOUD))
        .collect();
    assert!(stalled.iter_mut().all(|client| status(client) == 200));
    // This is more than the stalled runs can write, so they are blocked before it ends.
    let longer = r#"{"lat": 1, "lon": 2, "drones": 100, "duration_s": 120}"#;
    assert!(rest(service.request("POST /v1/tracks", longer)).ends_with("\r\n0\r\n\r\n"));
}

#[test]
fn half_a_header_does_not_hold_a_connection() {
    let service = Service::start(Limits { header_timeout: BRIEF, ..untimed() });
    assert_eq!(rest(service.send("GET /healthz HTTP/1.1\r\nHo")), "");
}

#[test]
fn half_a_body_does_not_hold_a_connection() {
    let service = Service::start(Limits { body_timeout: BRIEF, ..untimed() });
    assert!(
        rest(service.send("POST /v1/check HTTP/1.1\r\nContent-Length: 9\r\n\r\n{"))
            .starts_with("HTTP/1.1 408")
    );
}

#[test]
fn a_connection_past_the_cap_waits_for_its_turn() {
    let service = Service::start(Limits { connections: 1, ..untimed() });
    let first = service.send("GET /");
    let mut second = service.request("GET /healthz", "");
    second.set_read_timeout(Some(BRIEF)).unwrap();
    assert!(second.peek(&mut [0]).is_err());
    drop(first);
    second.set_read_timeout(Some(TIMEOUT)).unwrap();
    assert_eq!(status(&mut second), 200);
}

#[test]
fn a_body_may_reach_its_limit_but_not_pass_it() {
    let service = Service::start(Limits { body_bytes: SMALL.len(), ..untimed() });
    for (body, expected) in [(SMALL.to_owned(), 200), (format!("{SMALL} "), 413)] {
        assert_eq!(status(&mut service.request("POST /v1/check", &body)), expected);
        let chunked = format!(
            "POST /v1/check HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n{:x}\r\n{body}\r\n0\r\n\r\n",
            body.len()
        );
        assert_eq!(status(&mut service.send(&chunked)), expected);
    }
}

#[test]
fn uploads_share_a_bounded_memory() {
    let service = Service::start(Limits { all_bodies_bytes: 2 * SMALL.len(), ..untimed() });
    assert_eq!(status(&mut service.request("POST /v1/check", &format!("{SMALL:200}"))), 503);
    // Each of these needs the memory that the ones before it held.
    for _ in 0..3 {
        assert_eq!(status(&mut service.request("POST /v1/check", SMALL)), 200);
    }
}

#[test]
fn a_mission_may_reach_each_cost_limit_but_not_pass_it() {
    type Set = fn(&mut Limits, u64);
    // Three drones, each with two neighbors, for 50 ticks and 6 samples.
    let costs: [(&str, u64, Set); 6] = [
        ("drones", 3, |limits, value| limits.drones = value),
        ("ticks", 50, |limits, value| limits.ticks = value),
        ("drone_ticks", 150, |limits, value| limits.drone_ticks = value),
        ("positions", 18, |limits, value| limits.positions = value),
        ("pairs_per_tick", 6, |limits, value| limits.pairs_per_tick = value),
        ("pairs", 300, |limits, value| limits.pairs = value),
    ];
    for (key, cost, set) in costs {
        let answer = |limit| {
            let mut limits = untimed();
            set(&mut limits, limit);
            rest(Service::start(limits).request("POST /v1/tracks", SMALL))
        };
        assert!(answer(cost).starts_with("HTTP/1.1 200"), "{key}");
        let refusal = answer(cost - 1);
        assert!(refusal.starts_with("HTTP/1.1 422"), "{refusal}");
        assert!(refusal.contains(&format!("limits.{key} ")), "{refusal}");
    }
}

#[test]
fn commands_times_drones_may_reach_their_limit_but_not_pass_it() {
    let mission =
        "{lat: 1, lon: 2, drones: 3, commands: [{at_s: 0, do: hold}, {at_s: 0, do: roam}]}";
    for (line, accepted) in [("POST /v1/check", 200), ("POST /v1/simulations", 201)] {
        let service = |drone_commands| Service::start(Limits { drone_commands, ..untimed() });
        assert_eq!(status(&mut service(6).request(line, mission)), accepted);
        let refusal = rest(service(5).request(line, mission));
        assert!(refusal.starts_with("HTTP/1.1 422") && refusal.contains("limits.drone_commands"));
    }
}

#[test]
fn check_accepts_what_only_a_job_can_fly_and_says_so() {
    let mission = "{lat: 1, lon: 2, duration_s: 10, sectors: 4, airspace: {radius_m: 4000}, flocks: [{size: 5, copies: 4}]}";
    let service = Service::start(Limits { drone_ticks: 1000, ..untimed() });
    assert_eq!(status(&mut service.request("POST /v1/tracks", mission)), 422);
    assert_eq!(status(&mut service.request("POST /v1/jobs", mission)), 202);
    let report = rest(service.request("POST /v1/check", mission));
    assert!(report.starts_with("HTTP/1.1 200") && report.contains("to /v1/jobs,"), "{report}");
    assert!(report.contains("from sector 2 on"), "{report}");

    let service = Service::start(Limits { drone_ticks: 499, ..untimed() });
    for line in ["POST /v1/check", "POST /v1/jobs"] {
        assert_eq!(status(&mut service.request(line, mission)), 422);
    }
}

#[test]
fn runs_share_a_bounded_temporary_disk() {
    const LONG: &str = r#"{"lat": 1, "lon": 2, "drones": 1000, "duration_s": 29999}"#;
    // 30,000 samples, each of 1,000 positions of 20 bytes and 32 bytes of its own.
    const NEEDED: u64 = 30_000 * 20_032;
    let service = Service::start(Limits { temp_bytes: NEEDED - 1, ..untimed() });
    let refusal = rest(service.request("POST /v1/tracks", LONG));
    assert!(refusal.starts_with("HTTP/1.1 422") && refusal.contains("limits.temp_bytes"));
    assert_eq!(status(&mut service.request("POST /v1/tracks?format=ndjson", LONG)), 200);

    let service = Service::start(Limits { temp_bytes: NEEDED, ..untimed() });
    let mut holder = service.request("POST /v1/tracks", LONG);
    assert_eq!(status(&mut holder), 200);
    assert_eq!(status(&mut service.request("POST /v1/tracks", LONG)), 503);
    assert_eq!(status(&mut service.request("POST /v1/tracks", SMALL)), 200);
    drop(holder);
    let deadline = Instant::now() + TIMEOUT;
    while status(&mut service.request("POST /v1/tracks", LONG)) != 200 {
        assert!(Instant::now() < deadline, "the room was never given back");
        thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn a_head_past_its_limit_is_refused() {
    let service = Service::start(untimed());
    let with_head_of = |bytes: usize| {
        let (start, end) = ("GET /healthz HTTP/1.1\r\nPadding: ", "\r\n\r\n");
        let padding = "x".repeat(bytes - start.len() - end.len());
        status(&mut service.send(&[start, &padding, end].concat()))
    };
    assert_eq!([with_head_of(128 << 10), with_head_of((128 << 10) + 1)], [200, 431]);
}

/// Takes many minutes to check: 1,000 flocks cross a city of 900 blocks 30 times each.
fn maze() -> String {
    let mut seed = 1u64;
    let mut crossing = || {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        let [east_m, north_m] = [40, 50].map(|shift| 80 * ((seed >> shift) % 30) as i64 - 1200);
        serde_json::json!({"east_m": east_m, "north_m": north_m})
    };
    let block = |n: i64| {
        let center =
            serde_json::json!({"east_m": 80 * (n % 30) - 1160, "north_m": 80 * (n / 30) - 1160});
        serde_json::json!({"area": {"center": center, "radius_m": 30}})
    };
    let flock =
        |_| serde_json::json!({"size": 1, "route": Vec::from_iter((0..30).map(|_| crossing()))});
    let (zones, flocks) =
        (Vec::from_iter((0..900).map(block)), Vec::from_iter((0..1000).map(flock)));
    serde_json::json!({"lat": 1, "lon": 2, "duration_s": 1, "zones": zones, "flocks": flocks})
        .to_string()
}

#[test]
fn a_client_that_leaves_during_planning_frees_its_place() {
    for line in ["POST /v1/check", "POST /v1/tracks", "POST /v1/simulations"] {
        let service = Service::start(Limits { runs: 1, simulations: 10_000, ..untimed() });
        let answers = |wanted: &[u16]| {
            let deadline = Instant::now() + TIMEOUT;
            while !wanted.contains(&status(&mut service.request(line, SMALL))) {
                assert!(Instant::now() < deadline, "{line} never gave {wanted:?}");
                thread::sleep(BRIEF);
            }
        };
        let holder = service.request(line, &maze());
        answers(&[503]);
        drop(holder);
        answers(&[200, 201]);
    }
}

#[test]
fn planning_has_a_time_limit() {
    let service = Service::start(Limits { planning_timeout: Duration::ZERO, ..untimed() });
    for path in ["check", "tracks", "events", "simulations"] {
        let refusal = rest(service.request(&format!("POST /v1/{path}"), SMALL));
        assert!(
            refusal.starts_with("HTTP/1.1 422") && refusal.contains("limits.planning_timeout_s"),
            "{refusal}"
        );
    }
}

#[test]
fn large_bodies_wait_for_each_other_and_are_all_answered() {
    let service = Service::start(Limits { reading_bytes: 1, ..untimed() });
    let padded = format!("{SMALL}{}", " ".repeat(100_000));
    let mut clients = [(); 4].map(|()| service.request("POST /v1/check", &padded));
    assert_eq!(clients.each_mut().map(status), [200; 4]);
}

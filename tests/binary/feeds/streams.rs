//! Feeds over UDP, TCP and standard output, and the pace that all feeds keep.

use std::io::{BufRead, BufReader};
use std::net::{TcpListener, UdpSocket};
use std::path::Path;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use serde_json::Value;

use super::{ENDLESS, Feeding, Lines, SMALL_COUNT, fed, points};
use crate::product::{SMALL, json, printed, shell, succeeded};

#[test]
fn udp_has_a_datagram_for_each_report_and_notices_a_closed_port() {
    let platform = UdpSocket::bind("127.0.0.1:0").unwrap();
    platform.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    let to = format!("--to udp://{} --retries 0", platform.local_addr().unwrap());
    assert_eq!(fed(&to, SMALL).counts(), (SMALL_COUNT, 0));
    for expected in points(SMALL) {
        let mut datagram = [0; 2000];
        let size = platform.recv(&mut datagram).unwrap();
        assert_eq!(serde_json::from_slice::<Value>(&datagram[..size]).unwrap(), expected);
    }
    drop(platform);
    assert_eq!(fed(&to, SMALL).counts(), (0, SMALL_COUNT));
}

#[test]
fn tcp_has_a_line_for_each_report() {
    let platform = TcpListener::bind("127.0.0.1:0").unwrap();
    let ending = fed(&format!("--to tcp://{}", platform.local_addr().unwrap()), SMALL);
    assert_eq!(ending.counts(), (SMALL_COUNT, 0));
    let lines = Lines::of(platform.accept().unwrap().0).into_all();
    assert_eq!(lines.iter().map(|line| json(line)).collect::<Vec<_>>(), points(SMALL));
}

#[test]
fn tcp_loses_nothing_to_a_platform_that_hangs_up() {
    let platform = TcpListener::bind("127.0.0.1:0").unwrap();
    let feeding =
        Feeding::start(&format!("--to tcp://{}", platform.local_addr().unwrap()), ENDLESS);
    let first = platform.accept().unwrap().0;
    first.shutdown(std::net::Shutdown::Write).unwrap();
    let before = BufReader::new(first).lines().count();
    let after = Lines::of(platform.accept().unwrap().0);
    after.wait_for("swarm-3");
    assert_eq!(feeding.stop("INT").counts(), (before + after.into_all().len(), 0));
}

#[test]
fn a_closed_pipe_ends_an_endless_feed_quietly() {
    let script = "set -o pipefail; $0 feed --lat 1 --lon 2 --to - --time-scale 50 | head -n 1";
    let output = shell(script, Path::new("."));
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    assert_eq!(json(&succeeded(output))["id"], "swarm-1");
}

#[test]
fn no_report_is_early_and_the_wall_clock_stamps_when_it_was_due() {
    let now_ms = || SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_millis() as u64;
    let (began, began_ms) = (Instant::now(), now_ms());
    let lines =
        printed("feed - --to - --time-scale 10 --clock wall --drones 1 --payload json", SMALL);
    assert!(began.elapsed() >= Duration::from_millis(500));
    let stamp_ms = |line| {
        let time: jiff::Timestamp = json(line)["time"].as_str().unwrap().parse().unwrap();
        time.as_millisecond() as u64
    };
    let stamps_ms: Vec<u64> = lines.lines().map(stamp_ms).collect();
    assert!(began_ms <= stamps_ms[0] && stamps_ms[5] <= now_ms());
    assert_eq!(stamps_ms, [0, 100, 200, 300, 400, 500].map(|it| stamps_ms[0] + it));
}

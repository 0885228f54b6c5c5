//! Feeds that wait for their readers, and the payload `sbs`.

use std::collections::BTreeSet;
use std::net::{TcpListener, TcpStream};

use super::{ENDLESS, Feeding, Lines, fed, free_port};
use crate::product::{SMALL, json, printed, wait_until};

fn connect(port: u16) -> TcpStream {
    wait_until("the feed to listen", || TcpStream::connect(("127.0.0.1", port)).is_ok());
    TcpStream::connect(("127.0.0.1", port)).unwrap()
}

#[test]
fn without_a_reader_nothing_is_offered_and_a_taken_port_is_named() {
    assert_eq!(fed(&format!("--to tcp-listen://:{}", free_port()), SMALL).counts(), (0, 0));
    let holder = TcpListener::bind("127.0.0.1:0").unwrap();
    let to = format!("tcp-listen://{}", holder.local_addr().unwrap());
    let ending = fed(&format!("--to {to}"), SMALL);
    assert_eq!(ending.code, Some(1));
    ending.says(&format!("cannot listen on {to}"));
}

#[test]
fn each_reader_gets_all_from_when_it_came_and_one_that_stalls_is_disconnected() {
    let port = free_port();
    let mission = r#"{"lat": 1, "lon": 2, "drones": 300, "sample_hz": 50}"#;
    let feeding = Feeding::start(&format!("--to tcp-listen://:{port} --timeout-s 2"), mission);
    let (early, _stalled) = (Lines::of(connect(port)), connect(port));
    early.wait_for("swarm-1");
    let late = Lines::of(connect(port));
    feeding.said.wait_for("is too slow; disconnecting it");
    assert_eq!(feeding.stop("INT").counts().1, 0);
    let (early, late) = (early.into_all(), late.into_all());
    assert!(!late.is_empty() && early.ends_with(&late));
    let seqs = Vec::from_iter(
        early.iter().rev().step_by(300).map(|it| json(it)["properties"]["seq"].as_u64().unwrap()),
    );
    assert!(seqs.windows(2).all(|pair| pair[0] == pair[1] + 1), "{seqs:?}");
}

#[test]
fn a_reader_may_leave_and_come_back() {
    let port = free_port();
    let feeding =
        Feeding::start(&format!("--to tcp-listen://127.0.0.1:{port} --payload sbs"), ENDLESS);
    for _ in 0..2 {
        let socket = connect(port);
        Lines::of(socket.try_clone().unwrap()).wait_for("MSG,3");
        socket.shutdown(std::net::Shutdown::Both).unwrap();
    }
    assert_eq!(feeding.stop("INT").counts().1, 0);
}

#[test]
fn sbs_has_the_reports_in_feet_and_knots() {
    let mission = "{lat: 1, lon: 2, duration_s: 1, start_time: '2027-01-02T03:04:05Z', flocks: [\
        {ids: [4ca2d6], route: [{east_m: 900, north_m: 0, up_m: 110}]}, \
        {name: parked, size: 1, home: {east_m: 50, north_m: 0}, takeoff: on_command}]}";
    let text = printed("feed - --to - --time-scale 1000 --payload sbs", mission);
    let lines =
        Vec::from_iter(text.split_terminator("\r\n").map(|line| Vec::from_iter(line.split(','))));
    assert!(lines.iter().all(|fields| fields.len() == 22), "{text}");
    assert_eq!(Vec::from_iter(lines.iter().map(|it| it[1])).concat(), "13412342");
    assert_eq!(
        [4, 6, 7, 10].map(|at| lines[0][at]),
        ["4CA2D6", "2027/01/02", "03:04:05.000", "4CA2D6"]
    );
    assert_eq!([lines[3][10], lines[4][21], lines[5][21]], ["PARKED1", "-1", "0"]);

    let csv = printed("generate - --format csv --altitude msl --fields climb_mps", mission);
    let numbers =
        |fields: &[&str]| Vec::from_iter(fields.iter().map(|it| it.parse().unwrap_or(f64::NAN)));
    let truth = numbers(&Vec::from_iter(csv.lines().nth(3).unwrap().split(',')));
    let (position, velocity) = (numbers(&lines[5]), numbers(&lines[6]));
    assert_eq!(position[14..16], truth[4..6]);
    let expected =
        [truth[6] * 3.28084, truth[7] * 1.94384, truth[8], truth[9] * 196.85].map(f64::round);
    assert_eq!([position[11], velocity[12], velocity[13], velocity[16]], expected);
}

#[test]
fn sbs_addresses_differ_and_stay_with_their_drones() {
    let addresses = |flocks: &str| {
        let mission = format!("{{lat: 1, lon: 2, duration_s: 0.1, flocks: [{flocks}]}}");
        let text = printed("feed - --to - --time-scale 1000 --payload sbs", &mission);
        Vec::from_iter(
            text.lines().filter(|it| it.starts_with("MSG,3")).map(|it| it[10..16].to_owned()),
        )
    };
    // Among so many, several hashes are equal.
    let many = addresses("{name: a, size: 2}, {name: b, size: 6000}");
    assert_eq!(BTreeSet::from_iter(&many).len(), 6002);
    assert_eq!(addresses("{name: c, size: 1}, {name: a, size: 2}")[1..], many[..2]);
}

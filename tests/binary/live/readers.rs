//! Readers that stall, resume, misbehave or are sent away.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::frame::Frame;
use tokio_tungstenite::tungstenite::protocol::frame::coding::{Data, OpCode};

use super::client::mission;
use crate::product::{LONG, Server, wait_until};

/// A third of a megabyte a frame, with hardly any flying.
fn bulky(duration_s: u32) -> String {
    let note = "x".repeat(16_000);
    mission(&format!(
        r#""duration_s": {duration_s}, "flocks": [{{"size": 20, "properties": {{"note": "{note}"}}}}]"#
    ))
}

#[test]
fn a_reader_that_never_reads_delays_nobody_and_is_told_what_it_missed() {
    // 100 frames are kept, and the kernel holds a few dozen more.
    let server = Server::with(&[("SWARMTRACK_LIMITS_KEPT_POSITIONS", "2000")]);
    let simulation = server.simulation(&bulky(300), 50.0);
    let open = |query| server.socket(&format!("{simulation}/live?{query}"));
    let [mut healthy, mut stalled, mut sparse, mut strict] =
        ["", "", "every=2", "lossless=true"].map(open);
    server.pause(&simulation, false);
    let whole: Vec<_> = (0..=300).map(|frame| (frame, 0)).collect();
    assert_eq!(healthy.heads_until_closed(), (whole.clone(), 1000));

    let (mut sent, mut missing) = (301, 0);
    for (client, every) in [(&mut stalled, 1), (&mut sparse, 2)] {
        let (heads, code) = client.heads_until_closed();
        let skipped: u64 = heads.iter().map(|(_, skipped)| skipped).sum();
        assert!(skipped > 0);
        assert_eq!((heads.len() as u64 + skipped, code), (300 / every + 1, 1000));
        assert!(heads.windows(2).all(|pair| pair[1].0 == pair[0].0 + (pair[1].1 + 1) * every));
        (sent, missing) = (sent + heads.len(), missing + skipped);
    }
    let (heads, code) = strict.heads_until_closed();
    assert_eq!((&heads[..], code), (&whole[..heads.len()], 4008));
    assert_eq!(server.series("swarmtrack_frames_sent_total"), (sent + heads.len()) as u64);
    assert_eq!(server.series("swarmtrack_frames_skipped_total"), missing);
    assert_eq!(server.series(r#"swarmtrack_socket_closes_total{reason="too_slow"}"#), 1);
    assert_eq!(server.series("swarmtrack_ticks_total"), 3001);
}

#[test]
fn a_reader_resumes_exactly_inside_the_ring_and_is_refused_past_it() {
    let server = Server::with(&[("SWARMTRACK_LIMITS_KEPT_POSITIONS", "250")]);
    let plan = mission(r#""duration_s": 30"#);
    let simulation = server.simulation(&plan, 1000.0);
    server.fly_to_the_end(&simulation);
    assert_eq!(server.json(&simulation)["first_frame"], 21);
    let (frames, code) = server.socket(&format!("{simulation}/live?from_frame=21")).until_closed();
    let features: Vec<_> = frames.iter().map(|it| it["features"].as_array().unwrap()).collect();
    assert_eq!(features, server.samples(&plan, "").values().skip(21).collect::<Vec<_>>());
    assert_eq!(code, 1000);
    assert_eq!(server.try_socket(&format!("{simulation}/live?from_frame=20")).err(), Some(410));
}

#[test]
fn readers_of_one_view_share_one_encoding() {
    let server = Server::start();
    let simulation =
        server.simulation(&mission(r#""flocks": [{"name": "a"}, {"name": "b"}]"#), 1.0);
    let open = |query| server.socket(&format!("{simulation}/live?{query}"));
    let mut clients =
        ["flock=a,b", "flock=b,a&every=2", "flock=a,b&lossless=1", "flock=a"].map(open);
    clients.iter_mut().for_each(|client| drop(client.frame()));
    assert_eq!(server.series("swarmtrack_frames_encoded_total"), 2);
}

#[test]
fn a_stalled_or_silent_reader_is_cut_off_and_one_that_answers_pings_stays() {
    let server = Server::with(&[("SWARMTRACK_LIMITS_WRITE_TIMEOUT_S", "2")]);
    let (idle, busy) = (server.simulation(&bulky(9), 1.0), server.simulation(&bulky(9999), 200.0));
    let mut attentive = server.socket(&format!("{idle}/live?bbox=0,0,1,1"));
    let mut silent = server.socket(&format!("{idle}/live?bbox=0,0,1,1"));
    let _stalled = server.socket(&format!("{busy}/live"));
    server.pause(&busy, false);
    let mut pings = 0;
    while pings < 8 || server.series("swarmtrack_sockets") > 1 {
        let message = attentive.wire.read().unwrap();
        attentive.wire.flush().unwrap();
        assert!(!message.is_close());
        pings += usize::from(message.is_ping());
    }
    assert_eq!(silent.until_closed().1, 4008);
}

#[test]
fn a_malformed_or_oversized_message_disturbs_nobody_else() {
    let server = Server::with(&[("SWARMTRACK_LIMITS_MESSAGE_BYTES", "10000")]);
    let simulation = server.simulation(&mission(r#""duration_s": 5"#), 100.0);
    let open = || {
        let mut client = server.socket(&format!("{simulation}/live"));
        client.frame();
        client
    };
    let mut bystander = open();
    let deep = "[".repeat(5000);
    for text in ["", "{\"do\": ", "[1]", "hello", "{\"id\": [], \"do\": \"hold\"}", &deep] {
        bystander.send(text);
        assert_eq!(bystander.next().unwrap()["type"], "error", "{text}");
    }
    bystander.send(&format!("{:10000}", r#"{"do": "roam"}"#));
    assert_eq!(bystander.next().unwrap()["type"], "ack");
    bystander.wire.send(Message::binary(vec![0xff; 9])).unwrap();
    assert!(bystander.next().unwrap()["detail"].as_str().unwrap().contains("text message"));

    let frame = |data: Data| Message::Frame(Frame::message(vec![0xff], OpCode::Data(data), true));
    for (message, code) in [
        (Message::text("x".repeat(10_001)), 1009),
        (Message::text("x".repeat(8_000_000)), 1009),
        (frame(Data::Text), 1007),
        (frame(Data::Continue), 1002),
    ] {
        let mut client = open();
        client.wire.send(message).unwrap();
        assert_eq!(client.until_closed(), (vec![], code));
    }
    server.pause(&simulation, false);
    assert_eq!(bystander.heads_until_closed(), ((1..=5).map(|frame| (frame, 0)).collect(), 1000));
}

#[test]
fn sigterm_ends_an_open_socket_a_stalled_download_and_half_a_request_within_eight_seconds() {
    let mut server = Server::start();
    let mut open = server.socket("/v1/live?lat=1&lon=2");
    open.frame();
    let busy = server.simulation(&bulky(9999), 200.0);
    let _stalled_socket = server.socket(&format!("{busy}/live"));
    server.pause(&busy, false);
    let start = |request: String| {
        let mut stream = TcpStream::connect(&server.address).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        stream
    };
    let _half = start("POST /v1/tracks HTTP/1.1\r\nHost: loc".into());
    let mut download = start(format!(
        "POST /v1/tracks?format=ndjson&geometry=points HTTP/1.1\r\nHost: localhost\r\nContent-Length: {}\r\n\r\n{LONG}",
        LONG.len()
    ));
    download.read_exact(&mut [0; 100]).unwrap();
    wait_until("the buffers to fill", || server.json(&busy)["frame"].as_u64() > Some(100));

    let signaled = Instant::now();
    server.process.signal("TERM");
    assert_eq!(open.until_closed().1, 1001);
    assert!(server.process.ended().success());
    assert!(signaled.elapsed() < Duration::from_secs(8));
}

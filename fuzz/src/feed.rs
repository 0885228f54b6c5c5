//! By the first byte: an address and a header, a template, or what a NATS server says. A searched
//! address is only read. Reports go to sockets that this process holds on loopback.
#![no_main]

use std::io::{self, Write};
use std::net::{Shutdown, TcpListener, UdpSocket};
use std::path::Path;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};
use std::{fs, thread};

use swarmtrack_feed::{Feed, GiveUp, KEYS, Settings};
use swarmtrack_input::{self as input, Value};
use swarmtrack_mission::Plan;
use swarmtrack_output::Frame;
use swarmtrack_run::{Run, read_plan};

static FLIGHT: LazyLock<(Plan, Arc<Frame>)> = LazyLock::new(|| {
    let text = "{lat: 1, lon: 2, flocks: [{size: 2, properties: {a: {b: [1, x]}, c: y}}]}";
    let plan = read_plan(input::parse(text.as_bytes(), None).ok(), Vec::new()).unwrap();
    let step = Run::start_live(plan.clone()).unwrap().step().unwrap();
    let frame = Frame::new(&plan.frame, &step.samples[0].truth).unwrap();
    (plan, frame.into())
});

fn settings(pairs: &[(&str, &str)], folder: &Path) -> Option<Settings> {
    let tree = Value::from_pairs(pairs.iter().copied());
    let read = input::read(&tree, |root| Settings::read(&root.object(KEYS)?, folder));
    Some(read.ok()?.value).filter(|settings| settings.check(&FLIGHT.0).is_ok())
}

/// Whatever happens, the feed ends, and counts both reports.
fn send(settings: Settings) {
    let (plan, frame) = &*FLIGHT;
    let feed = Feed::start("fuzz", settings, plan, GiveUp::IfNeverConnected, drop).unwrap();
    feed.offer(frame.clone(), Instant::now(), |_| 0);
    feed.close();
    let status = feed.wait(Duration::from_secs(15));
    assert_eq!((status.offered, status.sent + status.dropped), (2, 2));
}

fn template(bytes: &[u8]) {
    let (folder, sink) = (tempfile::tempdir().unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    fs::write(folder.path().join("t"), bytes).unwrap();
    let to = format!("udp://{}", sink.local_addr().unwrap());
    let pairs = [("to", &*to), ("template", "t"), ("retries", "0")];
    settings(&pairs, folder.path()).into_iter().for_each(send);
}

fn nats(replies: &[u8]) {
    static LISTENER: LazyLock<TcpListener> = LazyLock::new(|| {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        listener
    });
    let to = format!("nats://{}/drones.{{drone}}", LISTENER.local_addr().unwrap());
    let settings = settings(&[("to", &to), ("retries", "0")], Path::new("")).unwrap();
    thread::scope(|scope| {
        let feed = scope.spawn(|| send(settings));
        let mut replies = replies;
        while !feed.is_finished() {
            let Ok((mut stream, _)) = LISTENER.accept() else {
                thread::sleep(Duration::from_micros(100));
                continue;
            };
            let _ = stream.write_all(std::mem::take(&mut replies));
            let _ = stream.shutdown(Shutdown::Write);
            let _ = io::copy(&mut stream, &mut io::sink());
        }
    });
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    match bytes {
        [b'T', rest @ ..] => template(rest),
        [b'N', rest @ ..] => nats(rest),
        _ => {
            let text = String::from_utf8_lossy(bytes);
            let pairs: Vec<_> = ["to", "header"].into_iter().zip(text.splitn(2, '\n')).collect();
            settings(&pairs, Path::new(""));
        }
    }
});

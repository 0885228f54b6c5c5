//! Feeds, received by stand-in platforms and by real brokers on loopback.

mod brokers;
mod http;
mod listening;
mod payloads;
pub mod platform;
mod refusals;
mod simulations;
mod streams;

use std::io::{BufRead, BufReader, Read};
use std::net::TcpListener;
use std::process::{Command, Output, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use serde_json::Value;

use crate::product::{Running, json, output_of, printed, swarmtrack, wait_until};

/// `SMALL` has 3 drones and 6 samples.
const SMALL_COUNT: usize = 18;

const ENDLESS: &str = r#"{"lat": 1, "lon": 2, "drones": 3, "sample_hz": 20}"#;

/// A feed of the mission on standard input, as fast as it can be flown.
fn feed(words: &str) -> Command {
    swarmtrack(&format!("feed - --time-scale 10000 {words}"))
}

fn fed(words: &str, mission: &str) -> Ending {
    output_of(&mut feed(words), mission).into()
}

/// The mission's reports as `generate` writes them.
fn points(mission: &str) -> Vec<Value> {
    printed("generate - --format ndjson --geometry points", mission).lines().map(json).collect()
}

/// A port on which nothing listens.
fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

/// How a feed ended.
struct Ending {
    code: Option<i32>,
    said: String,
}

impl From<Output> for Ending {
    fn from(output: Output) -> Self {
        Self { code: output.status.code(), said: String::from_utf8(output.stderr).unwrap() }
    }
}

impl Ending {
    /// Sent and dropped, having checked that they add up and that the exit status agrees.
    #[track_caller]
    fn counts(&self) -> (usize, usize) {
        let line = self.said.lines().rfind(|line| line.starts_with("feed: offered"));
        let numbers = line.expect(&self.said).split([' ', ',']).filter_map(|it| it.parse().ok());
        let [offered, sent, dropped, ..] = numbers.collect::<Vec<usize>>()[..] else { panic!() };
        assert_eq!(offered, sent + dropped, "{}", self.said);
        assert_eq!(self.code, Some((dropped > 0).into()), "{}", self.said);
        (sent, dropped)
    }

    #[track_caller]
    fn says(&self, words: &str) {
        assert!(self.said.contains(words), "{words:?} is not in: {}", self.said);
    }
}

/// The lines of a pipe or a socket, as they come.
struct Lines {
    kept: Arc<Mutex<Vec<String>>>,
    reader: JoinHandle<()>,
}

impl Lines {
    fn of(source: impl Read + Send + 'static) -> Self {
        let kept = Arc::<Mutex<Vec<String>>>::default();
        let shared = kept.clone();
        let lines = BufReader::new(source).lines().map_while(Result::ok);
        let reader = thread::spawn(move || lines.for_each(|it| shared.lock().unwrap().push(it)));
        Self { kept, reader }
    }

    fn wait_for(&self, words: &str) {
        wait_until(words, || self.kept.lock().unwrap().iter().any(|line| line.contains(words)));
    }

    fn so_far(&self) -> Vec<String> {
        self.kept.lock().unwrap().clone()
    }

    fn into_all(self) -> Vec<String> {
        self.reader.join().unwrap();
        self.kept.lock().unwrap().clone()
    }
}

/// A feed that runs in real time while the test acts on it.
struct Feeding {
    process: Running,
    said: Lines,
}

impl Feeding {
    fn start(words: &str, mission: &str) -> Self {
        let mut command = swarmtrack(&format!("feed - {words}"));
        let mut process = Running::start(command.stderr(Stdio::piped()), mission);
        Self { said: Lines::of(process.0.stderr.take().unwrap()), process }
    }

    fn stop(mut self, signal: &str) -> Ending {
        self.process.signal(signal);
        Ending { code: self.process.ended().code(), said: self.said.into_all().join("\n") }
    }
}

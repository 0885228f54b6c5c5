//! Measures live simulations from outside, on loopback: `live BINARY [SECONDS [TABLE]]`.

mod reader;
mod server;
mod views;

use std::thread;
use std::time::Duration;

use serde_json::json;

use crate::reader::{Reader, quantile};
use crate::server::Server;

type Outcome<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// The missions' tick, which is the bound on the lag.
const TICK_MS: u64 = 100;

/// Drones, frames a second, readers and the encoding.
const CASES: [(u32, u32, usize, &str); 4] = [
    (10_000, 10, 1, "geojson"),
    (200, 10, 500, "geojson"),
    (100_000, 1, 1, "geojson"),
    (100_000, 1, 1, "binary"),
];

const USAGE: &str = "usage: live BINARY [SECONDS [streams | views | memory]]";

fn main() -> Outcome<()> {
    let mut arguments = std::env::args().skip(1);
    let binary = arguments.next().ok_or(USAGE)?;
    let seconds = arguments.next().map_or(Ok(60), |text| text.parse())?;
    let tables = arguments.next();
    for table in tables.as_deref().map_or(vec!["streams", "views", "memory"], |one| vec![one]) {
        match table {
            "streams" => streams(&binary, seconds)?,
            "views" => views::measure(&Server::start(&binary)?, seconds)?,
            "memory" => memory(&Server::start(&binary)?)?,
            _ => return Err(USAGE.into()),
        }
    }
    Ok(())
}

fn streams(binary: &str, seconds: u32) -> Outcome<()> {
    println!(
        "| Drones | Hz | Readers | Encoding | Frames | Skipped | p99 `lag_ms` | Most | \
         p99 arrival, ms | MB/s | Peak MB | Kept up |\n|{}",
        "---|".repeat(12)
    );
    for case in CASES {
        stream(&Server::start(binary)?, case, seconds)?;
    }
    Ok(())
}

/// Arrival time runs from when a frame was due until its reader had the last chunk.
fn stream(server: &Server, case: (u32, u32, usize, &str), seconds: u32) -> Outcome<()> {
    let (drones, sample_hz, reader_count, encoding) = case;
    let flocks = json!([{"size": 10, "copies": drones / 10}]);
    let mission = json!({"lat": 1.3521, "lon": 103.8198, "duration_s": seconds, "sample_hz": sample_hz, "flocks": flocks});
    let simulation = server.create(&mission.to_string(), 1)?;
    let path = format!("{simulation}/live?clock=wall&from_frame=1&encoding={encoding}");
    let mut readers = Vec::new();
    for _ in 0..reader_count {
        let reader = Reader::open(&server.address, &path)?;
        readers.push(thread::spawn(|| reader.read_to_close()));
    }
    server.resume(&simulation)?;
    let mut frames = Vec::new();
    for reader in readers {
        frames.extend(reader.join().map_err(|_| "a reader panicked")??);
    }
    let skipped: u64 = frames.iter().map(|frame| frame.skipped).sum();
    let bytes: usize = frames.iter().map(|frame| frame.bytes).sum();
    let lag_ms = quantile(&frames, 0.99, |frame| frame.lag_ms);
    let is_whole = frames.len() == (seconds * sample_hz) as usize * reader_count;
    println!(
        "| {drones} | {sample_hz} | {reader_count} | {encoding} | {} | {skipped} | {lag_ms} | {} | {} | {:.0} | {:.0} | {} |",
        frames.len(),
        quantile(&frames, 1.0, |frame| frame.lag_ms),
        quantile(&frames, 0.99, |frame| frame.arrival_ms),
        bytes as f64 / 1e6 / f64::from(seconds),
        server.memory_mb("VmHWM:")?,
        if is_whole && lag_ms < TICK_MS { "yes" } else { "NO" },
    );
    Ok(())
}

/// An endless simulation at full speed, with a reader attached.
fn memory(server: &Server) -> Outcome<()> {
    let flocks = json!([{"size": 25, "copies": 4}]);
    let simulation = server
        .create(&json!({"lat": 1.3521, "lon": 103.8198, "flocks": flocks}).to_string(), 10_000)?;
    let reader = Reader::open(&server.address, &format!("{simulation}/live"))?;
    thread::spawn(|| reader.read_to_close());
    server.resume(&simulation)?;
    println!("\n| Simulated hours of 100 drones | Resident MB |\n|---|---|");
    for hours in [1, 2, 5, 10] {
        while server.t_s(&simulation)? < f64::from(hours * 3600) {
            thread::sleep(Duration::from_millis(50));
        }
        println!("| {hours} | {:.1} |", server.memory_mb("VmRSS:")?);
    }
    Ok(())
}

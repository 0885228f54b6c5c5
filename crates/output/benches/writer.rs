//! Positions a second into GeoJSON text, on one thread, beside the geojson crate.
//!
//! The encoder starts from local meters. The crate is handed positions that are projected and
//! rounded, and times that are formatted, and only builds and serializes the same Features.
//!
//! With the arguments `DRONES SAMPLES [WINDOW_S]` it encodes that much on all threads instead, as
//! ndjson if there is a window, and prints the peak memory.

use std::hint::black_box;
use std::io::{self, Write};
use std::time::Instant;

use geojson::{Feature, Geometry as Shape, JsonObject, feature::Id};
use serde_json::Value;
use swarmtrack_output::{FileWriter, Format, Geometry, Options, RunSummary};

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/output/flight.rs"]
mod flight;
use flight::{Flight, SINGAPORE, values, vertices, wander};

const DRONES: u32 = 2000;
const SAMPLES: u64 = 61;
const ROUNDS: usize = 15;

/// Takes bytes as a pipe would, without keeping them.
struct Drain;

impl Write for Drain {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Ok(black_box(bytes).len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct Track {
    name: String,
    positions: Vec<[f64; 3]>,
    times: Vec<String>,
    speeds: Vec<f64>,
    courses: Vec<f64>,
}

impl Track {
    fn read(line: &Value) -> Self {
        let numbers = |key| values(line, key).iter().filter_map(Value::as_f64).collect();
        Self {
            name: line["id"].as_str().unwrap().into(),
            positions: vertices(line).iter().map(|vertex| vertex.1.into()).collect(),
            times: serde_json::from_value(line["properties"]["datetimes"].clone()).unwrap(),
            speeds: numbers("speed_mps"),
            courses: numbers("course_deg"),
        }
    }

    fn feature(&self, shape: Shape, more: [(&str, Value); 4]) -> Feature {
        let common = [
            ("drone", self.name.as_str().into()),
            ("flock", "a".into()),
            ("simulated", true.into()),
        ];
        let properties = common.into_iter().chain(more).map(|(key, value)| (key.into(), value));
        Feature {
            id: Some(Id::String(self.name.clone())),
            geometry: Some(shape),
            properties: Some(properties.collect::<JsonObject>()),
            ..Feature::default()
        }
    }

    fn line(&self) -> Feature {
        let more = [
            ("part", 0.into()),
            ("datetimes", self.times[..].into()),
            ("speed_mps", self.speeds[..].into()),
            ("course_deg", self.courses[..].into()),
        ];
        self.feature(Shape::new_line_string(self.positions.iter().copied()), more)
    }

    fn point(&self, k: usize) -> Feature {
        let more = [
            ("seq", k.into()),
            ("time", self.times[k].as_str().into()),
            ("speed_mps", self.speeds[k].into()),
            ("course_deg", self.courses[k].into()),
        ];
        self.feature(Shape::new_point(self.positions[k]), more)
    }
}

fn seconds(work: impl FnOnce()) -> f64 {
    let began = Instant::now();
    work();
    began.elapsed().as_secs_f64()
}

fn compare() {
    let flight = Flight::new(SINGAPORE, DRONES, SAMPLES, wander);
    let tracks: Vec<_> = flight.features(&Options::default()).iter().map(Track::read).collect();
    let mut buffer = Vec::new();
    let mut serialize = |feature: Feature| {
        buffer.clear();
        serde_json::to_writer(&mut buffer, &feature).unwrap();
        black_box(&buffer);
    };
    for &(name, geometry) in Geometry::KEYWORDS {
        let options = Options { format: Format::NdJson, geometry, ..Options::default() };
        let (mut ours_s, mut theirs_s) = (f64::MAX, f64::MAX);
        for _ in 0..ROUNDS {
            ours_s = ours_s.min(seconds(|| {
                let mut encoder = FileWriter::new(&options, flight.header.clone(), Drain).unwrap();
                flight.samples.iter().for_each(|sample| encoder.push(sample).unwrap());
                encoder.finish(RunSummary::default()).unwrap();
            }));
            theirs_s = theirs_s.min(seconds(|| match geometry {
                Geometry::Lines => tracks.iter().for_each(|track| serialize(track.line())),
                Geometry::Points => (0..SAMPLES as usize)
                    .for_each(|k| tracks.iter().for_each(|track| serialize(track.point(k)))),
            }));
        }
        let millions = f64::from(DRONES) * SAMPLES as f64 / 1e6;
        println!(
            "{name:6} {:5.1} M positions/s, geojson crate {:4.2} M, ratio {:4.1}",
            millions / ours_s,
            millions / theirs_s,
            theirs_s / ours_s,
        );
    }
}

/// Linux alone tells.
fn peak_mb() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kb = status.split_once("VmHWM:")?.1.split_whitespace().next()?;
    Some(kb.parse::<u64>().ok()? * 1024 / 1_000_000)
}

fn load(drones: u32, samples: u32, window_s: Option<u32>) {
    let Flight { header, samples: mut first } = Flight::new(SINGAPORE, drones, 1, wander);
    let options =
        window_s.map_or_else(Options::default, |window_s| flight::ndjson(window_s.into()));
    let before_mb = peak_mb().unwrap_or_default();
    let took_s = seconds(|| {
        let mut encoder = FileWriter::new(&options, header, Drain).unwrap();
        for seq in 0..samples.into() {
            (first[0].seq, first[0].t_ms) = (seq, seq * 1000);
            encoder.push(&first[0]).unwrap();
        }
        encoder.finish(RunSummary::default()).unwrap();
    });
    let rate = f64::from(drones) * f64::from(samples) / took_s / 1e6;
    let peak_mb = peak_mb().unwrap_or_default();
    println!("{rate:.1} M positions/s; peak {peak_mb} MB, of which {before_mb} MB before encoding");
}

fn main() {
    let numbers: Vec<u32> = std::env::args().filter_map(|word| word.parse().ok()).collect();
    if let [drones, samples, ..] = numbers[..] {
        load(drones, samples, numbers.get(2).copied());
    } else {
        rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(compare);
    }
}

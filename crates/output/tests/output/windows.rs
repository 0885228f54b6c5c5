//! Windows, threads and the temporary file change when bytes leave, and nothing else.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashSet};
use std::io::{self, Write};
use std::ops::Range;

use serde_json::Value;
use swarmtrack_output::{FileWriter, Geometry, Options};

use crate::flight::{Flight, SINGAPORE, ndjson, spec, vertices, wander};

const SAMPLES: u64 = 14;

/// Every possible first and last sample, in a shuffled order.
fn stay(drone: usize) -> Range<u64> {
    let code = drone as u64 * 89 % (SAMPLES * SAMPLES);
    let (a, b) = (code / SAMPLES, code % SAMPLES);
    a.min(b)..a.max(b) + 1
}

fn comings_and_goings(copies: u32) -> Flight {
    Flight::of(SINGAPORE, &[spec("f", 98, copies)], SAMPLES, stay, wander)
}

#[test]
fn parts_join_up_to_each_drones_reports() {
    let flight = comings_and_goings(2);
    let name = |feature: &Value| feature["properties"]["drone"].as_str().unwrap().to_owned();
    let mut expected = BTreeMap::<_, Vec<_>>::new();
    for report in flight.features(&Options { geometry: Geometry::Points, ..ndjson(60.0) }) {
        expected.entry(name(&report)).or_default().extend(vertices(&report));
    }
    for options in [Options::default(), ndjson(0.3), ndjson(2.5), ndjson(4.0), ndjson(13.0)] {
        let (mut joined, mut ids) = (BTreeMap::<_, (u32, Vec<_>)>::new(), HashSet::new());
        for feature in flight.features(&options) {
            let (drone, line) = (name(&feature), vertices(&feature));
            let (part, track) = joined.entry(drone.clone()).or_default();
            let is_point = feature["geometry"]["type"] == "Point";
            assert_eq!(is_point, expected[&drone].len() == 1);
            assert!(is_point || (line.len() > 1 && feature["properties"]["part"] == *part));
            assert_eq!(feature["id"], if *part == 0 { drone } else { format!("{drone}#{part}") });
            assert!(ids.insert(feature["id"].to_string()));
            assert!(track.pop().is_none_or(|shared| shared == line[0]));
            track.extend(line);
            *part += 1;
        }
        assert!(joined.values().map(|(_, track)| track).eq(expected.values()), "{options:?}");
    }
}

#[test]
fn the_summary_counts_everyone_who_flew() {
    let text = comings_and_goings(2).text(&Options::default());
    let summary = serde_json::from_str::<Value>(&text).unwrap()["summary"].take();
    assert_eq!(summary["drone_count"], 196);
    assert_eq!(summary["position_count"], (0..196).flat_map(stay).count());
}

#[test]
fn bytes_depend_on_neither_threads_nor_memory() {
    let flight = comings_and_goings(100);
    let points = Options { geometry: Geometry::Points, ..Options::default() };
    for options in [Options::default(), ndjson(5.0), points] {
        let expected = flight.text(&options);
        for (threads, memory_bytes) in [(1, 0), (2, 150_000), (7, 400_000)] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let found = pool.install(|| flight.text_within(&options, memory_bytes));
            assert!(found == expected, "{threads} threads, {memory_bytes} bytes, {options:?}");
        }
    }
}

#[test]
fn a_very_long_track_is_still_one_line() {
    let stay = |drone: usize| {
        [5..9, 0..170_001, 60_000..60_001, 3..40_004, 169_000..170_001][drone].clone()
    };
    let flight = Flight::of(SINGAPORE, &[spec("f", 5, 1)], 170_001, stay, wander);
    let features = flight.features(&Options::default());
    assert_eq!(features.len(), 5);
    for (drone, feature) in features.iter().enumerate() {
        let line = vertices(feature);
        assert!(line.iter().map(|vertex| vertex.0 as u64).eq(stay(drone)));
        let is_true = |&(t_s, at): &_| flight.local(at).distance(wander(drone, t_s)) < 0.01;
        assert!(line.iter().step_by(7).all(is_true));
    }
    assert!(flight.text_within(&Options::default(), 700_000) == flight.text(&Options::default()));
}

#[test]
fn a_window_leaves_as_soon_as_it_is_flown() {
    struct Flushed<'a>(Vec<u8>, &'a RefCell<Vec<u8>>);
    impl Write for Flushed<'_> {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0.write(bytes)
        }
        fn flush(&mut self) -> io::Result<()> {
            self.1.borrow_mut().append(&mut self.0);
            Ok(())
        }
    }
    let (flight, seen) = (Flight::new(SINGAPORE, 3, 25, wander), RefCell::default());
    let mut encoder =
        FileWriter::new(&ndjson(10.0), flight.header, Flushed(vec![], &seen)).unwrap();
    for sample in &flight.samples {
        encoder.push(sample).unwrap();
        let lines = seen.borrow().iter().filter(|&&byte| byte == b'\n').count();
        assert_eq!(lines as u64, sample.seq / 10 * 3);
    }
}

//! What cannot be written is an error.

use std::io::{self, Write};

use swarmtrack_model::Sample;
use swarmtrack_output::{Error, FileWriter, Geometry, Options, RunSummary, Summary};

use crate::flight::{Flight, SINGAPORE, ndjson, wander};

fn encode(flight: &Flight, options: &Options, out: impl Write) -> Result<Summary, Error> {
    let mut encoder = FileWriter::new(options, flight.header.clone(), out)?;
    flight.samples.iter().try_for_each(|sample| encoder.push(sample))?;
    encoder.finish(RunSummary::default())
}

fn every_path() -> [Options; 3] {
    [Options::default(), ndjson(5.0), Options { geometry: Geometry::Points, ..ndjson(5.0) }]
}

#[test]
fn a_state_that_is_not_finite_names_the_first_such_drone() {
    let faults: [fn(&mut Sample, usize); 6] = [
        |sample, row| sample.east_m[row] = f64::NAN,
        |sample, row| sample.north_m[row] = f64::INFINITY,
        |sample, row| sample.up_m[row] = 1e300,
        |sample, row| sample.speed_mps[row] = f32::INFINITY,
        |sample, row| sample.course_east[row] = f32::NAN,
        |sample, row| sample.course_north[row] = f32::NAN,
    ];
    for fault in faults {
        let mut flight = Flight::new(SINGAPORE, 9000, 2, wander);
        [8000, 2999].into_iter().for_each(|row| fault(&mut flight.samples[1], row));
        for options in every_path() {
            let message = encode(&flight, &options, io::sink()).unwrap_err().to_string();
            assert!(message.contains("a-3000 at 1 s"), "{message}");
        }
    }
}

#[test]
fn a_writers_error_ends_the_work_at_once() {
    struct Leaves(usize);
    impl Write for Leaves {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0 += 1;
            if self.0 < 3 { Ok(bytes.len()) } else { Err(io::ErrorKind::BrokenPipe.into()) }
        }
        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    for (drones, samples) in [(5000, 12), (1, 90_000)] {
        let flight = Flight::new(SINGAPORE, drones, samples, wander);
        for options in every_path() {
            let mut reader = Leaves(0);
            let error = encode(&flight, &options, &mut reader).unwrap_err();
            assert!(matches!(error, Error::Write(e) if e.kind() == io::ErrorKind::BrokenPipe));
            assert_eq!(reader.0, 3);
        }
    }
}

#[test]
fn an_option_out_of_range_is_refused_by_name_before_any_byte() {
    for (options, words) in [
        (Options { decimals: 12, ..Options::default() }, "decimals is 12, but must be from 5 to 9"),
        (ndjson(0.0), "window_s is 0"),
        (Options { tolerance_m: Some(f64::NAN), ..Options::default() }, "tolerance_m is NaN"),
    ] {
        let mut bytes = Vec::new();
        let error =
            encode(&Flight::new(SINGAPORE, 1, 2, wander), &options, &mut bytes).unwrap_err();
        assert!(error.to_string().contains(words) && bytes.is_empty(), "{error}");
    }
}

#[test]
fn a_time_past_the_calendar_is_refused() {
    let mut flight = Flight::new(SINGAPORE, 1, 3, wander);
    flight.header.start_unix_ms = jiff::Timestamp::MAX.as_millisecond() - 1500;
    for options in every_path() {
        assert!(matches!(encode(&flight, &options, io::sink()), Err(Error::Time { t_s: 2.0 })));
    }
}

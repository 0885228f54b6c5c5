//! `fields`: every vertex carries the values of its own sample.

use std::sync::Arc;

use glam::DVec3;
use serde_json::{Value, json};
use swarmtrack_model::{Appearance, Details, FlightMode};
use swarmtrack_output::{Field, FileWriter, Geometry, Options};

use crate::flight::*;

const COLORS: [&str; 3] = ["red", "a \"quoted\\\" one", "青"];

/// Every value follows from the drone's number and the sample's.
fn detailed(mut flight: Flight) -> Flight {
    for sample in &mut flight.samples {
        let seq = sample.seq;
        let numbers = sample.drones.iter().map(|drone| u64::from(drone.number));
        let appearance = |at: usize| Appearance {
            shape: format!("shape{at}"),
            color: COLORS[at].into(),
            flockable: at != 1,
        };
        let appearance_count = (seq / 7 + 1).min(3);
        sample.climb_mps = numbers.clone().map(|n| n as f32 - (seq % 50) as f32 / 2.0).collect();
        sample.details = Some(Details {
            group: numbers.clone().map(|n| (n << 33) + seq / 10).collect(),
            leader: numbers.clone().map(|n| n == seq / 13).collect(),
            drag_relief: numbers.clone().map(|n| ((n + seq) % 4) as f32 / 4.0).collect(),
            mode: numbers
                .clone()
                .map(|n| if n < seq / 9 { FlightMode::Ground } else { FlightMode::Emergency })
                .collect(),
            battery_pct: numbers.clone().map(|n| 100.0 - ((n + seq) % 200) as f32 / 2.0).collect(),
            appearance: numbers.map(|n| (n % appearance_count) as u32).collect(),
            appearances: Arc::new((0..appearance_count as usize).map(appearance).collect()),
        });
    }
    flight
}

fn expected(field: Field, n: u64, seq: u64) -> Value {
    let appearance = n % (seq / 7 + 1).min(3);
    match field {
        Field::ClimbMps => json!(n as f64 - (seq % 50) as f64 / 2.0),
        Field::Group => json!((n << 33) + seq / 10),
        Field::Leader => json!(n == seq / 13),
        Field::Shape => json!(format!("shape{appearance}")),
        Field::Color => json!(COLORS[appearance as usize]),
        Field::Flockable => json!(appearance != 1),
        Field::DragRelief => json!(((n + seq) % 4) as f64 / 4.0),
        Field::Mode => json!(if n < seq / 9 { "ground" } else { "emergency" }),
        Field::BatteryPct => json!(100.0 - ((n + seq) % 200) as f64 / 2.0),
    }
}

fn with_all(options: Options) -> Options {
    Options { fields: Field::KEYWORDS.iter().rev().map(|&(_, field)| field).collect(), ..options }
}

/// Returns how many vertices lie between samples.
fn assert_values(flight: &Flight, options: &Options) -> usize {
    let mut between = 0;
    for feature in flight.features(options) {
        let n = feature["properties"]["drone"].as_str().unwrap()[2..].parse().unwrap();
        let vertices = vertices(&feature);
        between += vertices.iter().filter(|(t_s, _)| t_s.fract() > 0.0).count();
        for &field in &options.fields {
            let values = values(&feature, field.keyword());
            assert_eq!(values.len(), vertices.len());
            for (value, (t_s, _)) in values.iter().zip(&vertices) {
                let [before, after] = [0, 1].map(|later| expected(field, n, *t_s as u64 + later));
                if before.is_f64() {
                    let [value, from, to] = [value, &before, &after].map(|v| v.as_f64().unwrap());
                    let rounding = if field == Field::BatteryPct { 0.06 } else { 0.006 };
                    let error = value - from - (to - from) * t_s.fract();
                    assert!(error.abs() < rounding, "{field:?}");
                } else {
                    assert_eq!(*value, before, "{field:?} of {n} at {t_s} s");
                }
            }
        }
    }
    between
}

#[test]
fn values_follow_their_drones_through_windows_and_the_temporary_file() {
    let stay = |drone: usize| (drone as u64 % 9)..(drone as u64 % 9 + 1 + drone as u64 % 31);
    let flight = detailed(Flight::of(SINGAPORE, &[spec("a", 70, 1)], 40, stay, wander));
    let points = Options { geometry: Geometry::Points, ..Options::default() };
    for options in [Options::default(), ndjson(6.0), points].map(with_all) {
        assert_values(&flight, &options);
        assert!(flight.text_within(&options, 5000) == flight.text(&options));
    }
}

#[test]
fn fields_that_outgrow_one_record_keep_their_values() {
    let flight = detailed(Flight::new((-16.8, 180.0), 9, 300, wander));
    // A repeated field is stored again, so these take 27 bytes, where a record has 20.
    let fields = vec![
        Field::Group,
        Field::Group,
        Field::Leader,
        Field::ClimbMps,
        Field::Color,
        Field::DragRelief,
    ];
    let options = Options { fields, ..ndjson(70.0) };
    assert_values(&flight, &options);
    assert!(flight.text_within(&options, 5000) == flight.text(&options));
}

#[test]
fn a_very_long_track_keeps_its_values_across_the_antimeridian() {
    let flight = detailed(Flight::new((-16.8, 180.0), 1, 41_000, wander));
    assert!(assert_values(&flight, &with_all(Options::default())) > 1000);
}

#[test]
fn a_thinned_line_keeps_each_change_of_a_state_that_was_asked_for() {
    let flight = detailed(Flight::new(SINGAPORE, 1, 36, |_, t_s| DVec3::new(t_s, 0.0, 50.0)));
    let thin = |fields| Options { tolerance_m: Some(5.0), fields, ..Options::default() };
    let times = |fields| -> Vec<f64> {
        vertices(&flight.features(&thin(fields))[0]).iter().map(|&(t_s, _)| t_s).collect()
    };
    assert_eq!(times(vec![Field::ClimbMps]), [0.0, 35.0]);
    assert_eq!(times(vec![Field::Group, Field::Color]), [0.0, 7.0, 10.0, 20.0, 30.0, 35.0]);
    assert_values(&flight, &with_all(thin(Vec::new())));
}

#[test]
fn a_cap_keeps_the_changes_of_a_state_if_they_fit_and_else_warns() {
    let flight = detailed(Flight::new(SINGAPORE, 1, 36, |_, t_s| DVec3::new(t_s, 0.0, 50.0)));
    for (cap, count, warns) in [(6, 6, false), (5, 2, true)] {
        let fields = vec![Field::Group, Field::Color];
        let options = Options { max_waypoints: Some(cap), fields, ..Options::default() };
        assert_eq!(vertices(&flight.features(&options)[0]).len(), count);
        assert_eq!(flight.text(&options).contains("each change of a state"), warns);
    }
}

#[test]
fn a_field_that_was_not_recorded_is_an_error() {
    let flight = Flight::new(SINGAPORE, 1, 1, wander);
    for geometry in [Geometry::Lines, Geometry::Points] {
        let options = Options { geometry, fields: vec![Field::Leader], ..Options::default() };
        let mut encoder = FileWriter::new(&options, flight.header.clone(), Vec::new()).unwrap();
        assert!(encoder.push(&flight.samples[0]).unwrap_err().to_string().contains("leader"));
    }
}

//! `max_waypoints`, `error_m` and `leg_speed_mps`, by brute force over the unthinned track.

use glam::DVec3;
use serde_json::Value;
use swarmtrack_output::{Format, Options};

use crate::flight::{Flight, SINGAPORE, ndjson, values, vertices, wander};

/// Seconds, and local meters.
type Path = Vec<(f64, DVec3)>;

fn path(flight: &Flight, feature: &Value) -> Path {
    vertices(feature).into_iter().map(|(t_s, at)| (t_s, flight.local(at))).collect()
}

fn error_m(track: &[(f64, DVec3)], waypoints: &[(f64, DVec3)]) -> f64 {
    let off_m = |&(t_s, at): &(f64, DVec3)| {
        let next = waypoints.partition_point(|waypoint| waypoint.0 < t_s);
        let ((t0, from), (t1, to)) = (waypoints[next - 1], waypoints[next]);
        from.lerp(to, (t_s - t0) / (t1 - t0)).distance(at)
    };
    track[1..].iter().map(off_m).fold(0.0, f64::max)
}

/// Checks what each thinned line says of itself, and gives its waypoint count and true error.
fn checked(flight: &Flight, options: &Options) -> Vec<(usize, f64)> {
    let full =
        flight.features(&Options { tolerance_m: None, max_waypoints: None, ..options.clone() });
    let thin = flight.features(options);
    assert_eq!(full.len(), thin.len());
    let check = |(full, thin): (&Value, &Value)| {
        let (track, waypoints) = (path(flight, full), path(flight, thin));
        assert_eq!((track.first(), track.last()), (waypoints.first(), waypoints.last()));
        assert!(waypoints.len() <= options.max_waypoints.unwrap_or(u32::MAX) as usize);
        let speeds = values(thin, "leg_speed_mps");
        assert_eq!(speeds.len(), waypoints.len() - 1);
        for (speed, [(t0, from), (t1, to)]) in speeds.iter().zip(waypoints.array_windows()) {
            assert!((speed.as_f64().unwrap() - from.distance(*to) / (t1 - t0)).abs() < 0.006);
        }
        let (true_m, said_m) =
            (error_m(&track, &waypoints), thin["properties"]["error_m"].as_f64().unwrap());
        assert!((true_m - 1e-3..=1.02 * true_m + 0.03).contains(&said_m), "{said_m} for {true_m}");
        (waypoints.len(), true_m)
    };
    full.iter().zip(&thin).map(check).collect()
}

fn capped(count: u32) -> Options {
    Options { max_waypoints: Some(count), ..Options::default() }
}

fn warnings(flight: &Flight, options: &Options) -> String {
    serde_json::from_str::<Value>(&flight.text(options)).unwrap()["summary"]["warnings"].to_string()
}

/// The least error of any choice of so many samples, by dynamic programming.
fn least_error_m(track: &Path, count: usize) -> f64 {
    let leg_m = |from: usize, to: usize| error_m(&track[from..=to], &[track[from], track[to]]);
    let legs_m: Vec<Vec<f64>> =
        (0..track.len()).map(|to| (0..to).map(|from| leg_m(from, to)).collect()).collect();
    let mut best_m = vec![f64::INFINITY; track.len()];
    best_m[0] = 0.0;
    for _ in 1..count {
        let with_one_more = |to: usize| {
            (0..to).map(|from| best_m[from].max(legs_m[to][from])).fold(best_m[to], f64::min)
        };
        best_m = (0..track.len()).map(with_one_more).collect();
    }
    best_m[track.len() - 1]
}

#[test]
fn a_cap_gives_nearly_the_least_error_that_it_allows() {
    let swerving = |drone, t_s: f64| wander(drone, t_s + 12.0 * (t_s / 17.0 + drone as f64).sin());
    let flight = Flight::new(SINGAPORE, 6, 150, swerving);
    let tracks = flight.features(&Options::default());
    for count in [2, 3, 5, 12, 20, 60] {
        for (track, (_, error_m)) in tracks.iter().zip(checked(&flight, &capped(count))) {
            let least_m = least_error_m(&path(&flight, track), count as usize);
            assert!(error_m <= 1.1 * least_m + 0.01, "{count}: {error_m} m, not {least_m} m");
        }
    }
}

#[test]
fn each_window_and_each_side_of_the_antimeridian_has_its_own_cap() {
    let flight = Flight::new((-16.8, 180.0), 3, 200, wander);
    assert!(checked(&flight, &Options { max_waypoints: Some(4), ..ndjson(45.0) }).len() > 3 * 5);
    assert!(checked(&flight, &Options { tolerance_m: Some(2.0), ..ndjson(45.0) }).len() > 3 * 5);
}

#[test]
fn a_straight_line_spends_no_waypoints_on_rounding() {
    let flight = Flight::new(SINGAPORE, 1, 61, |_, t_s| DVec3::new(12.0 * t_s, t_s, 50.0));
    assert_eq!(checked(&flight, &capped(20))[0].0, 2);
}

#[test]
fn the_cap_wins_over_the_tolerance_and_the_summary_says_where() {
    let flight = Flight::new(SINGAPORE, 5, 200, wander);
    let both = |count| Options { tolerance_m: Some(3.0), ..capped(count) };
    assert!(checked(&flight, &both(8)).iter().all(|&(_, error_m)| error_m > 3.0));
    assert!(
        warnings(&flight, &both(8))
            .contains("tolerance_m on the lines of a-1, a-2, a-3 and 2 more")
    );
    assert!(
        checked(&flight, &both(150)).iter().all(|&(count, error_m)| count < 100 && error_m <= 3.0)
    );
    assert!(!warnings(&flight, &both(150)).contains("max_waypoints"));
}

#[test]
fn a_cap_is_shared_among_the_chunks_of_a_very_long_line() {
    // It crosses the antimeridian in its third chunk, so one line has three chunks and one has two.
    let path = |_, t_s: f64| DVec3::new(0.1 * (t_s - 90_000.5), 300.0 * (t_s / 4000.0).sin(), 50.0);
    let flight = Flight::new((0.0, 180.0), 1, 130_000, path);
    for (options, most_m) in [
        (capped(2), 600.0),
        (capped(60), 6.0),
        (Options { tolerance_m: Some(9.0), ..capped(999) }, 9.0),
    ] {
        let lines = checked(&flight, &options);
        assert!(lines.len() == 2 && lines.iter().all(|line| line.1 <= most_m), "{lines:?}");
        assert_eq!(flight.text_within(&options, 1 << 18), flight.text(&options));
    }
}

#[test]
fn every_format_has_the_same_waypoints() {
    let flight = Flight::new(SINGAPORE, 2, 100, wander);
    let lines = flight.features(&capped(7));
    let text = |format| flight.text(&Options { format, ..capped(7) });
    let numbers = |key| -> Vec<f64> {
        lines.iter().flat_map(|it| values(it, key)).map(|it| it.as_f64().unwrap()).collect()
    };

    let csv = text(Format::Csv);
    let mut reader = csv::Reader::from_reader(csv.as_bytes());
    assert_eq!(&reader.headers().unwrap()[9], "leg_speed_mps");
    let mut rows = reader.records().map(Result::unwrap);
    for line in &lines {
        let speeds = values(line, "leg_speed_mps");
        for (index, (t_s, at)) in vertices(line).into_iter().enumerate() {
            let row = rows.next().unwrap();
            let number = |column: usize| row[column].parse::<f64>().ok();
            assert_eq!(
                (number(1), number(5), &row[2]),
                (Some(t_s), Some(at.x), line["id"].as_str().unwrap())
            );
            assert_eq!(number(9), index.checked_sub(1).and_then(|leg| speeds[leg].as_f64()));
        }
    }
    assert!(rows.next().is_none());

    let czml: Vec<Value> = serde_json::from_str(&text(Format::Czml)).unwrap();
    for (packet, line) in czml[1..].iter().zip(&lines) {
        let (own, expected) = (&packet["properties"], &line["properties"]);
        assert_eq!(own["leg_speed_mps"]["array"], expected["leg_speed_mps"]);
        assert_eq!(own["error_m"], expected["error_m"]);
    }

    let kml = text(Format::Kml);
    let kml = roxmltree::Document::parse(&kml).unwrap();
    let in_kml = |tag| -> Vec<f64> {
        kml.descendants()
            .filter(|it| it.tag_name().name() == tag)
            .filter_map(|it| it.text()?.parse().ok())
            .collect()
    };
    assert_eq!(
        (in_kml("value").len(), in_kml("SimpleData").len()),
        (numbers("leg_speed_mps").len(), 2)
    );
}

#[test]
fn a_format_that_is_not_cut_takes_the_short_way_over_the_antimeridian() {
    let flight =
        Flight::new((0.0, 180.0), 1, 61, |_, t_s| DVec3::new(12.0 * t_s - 305.0, 0.0, 50.0));
    let czml: Value =
        serde_json::from_str(&flight.text(&Options { format: Format::Czml, ..capped(2) })).unwrap();
    assert!(czml[1]["properties"]["error_m"].as_f64().unwrap() < 0.02);
    assert_eq!(czml[1]["properties"]["leg_speed_mps"]["array"][0], 12.0);
}

//! Lines at 180 degrees and at the poles.

use glam::{DVec2, DVec3};
use swarmtrack_output::Options;

use crate::flight::{Flight, ndjson, vertices, wander};

/// One drone's lines, after checking that they join, that time runs on and that none jumps.
fn parts(flight: &Flight, options: &Options) -> Vec<Vec<(f64, DVec3)>> {
    let features = flight.features(options);
    let parts: Vec<_> = features.iter().map(vertices).collect();
    for (number, (part, feature)) in parts.iter().zip(&features).enumerate() {
        assert_eq!(feature["properties"]["part"], number);
        assert!(part.len() > 1 && part.iter().all(|(_, at)| at.x.abs() <= 180.0));
        for [(t0, from), (t1, to)] in part.array_windows() {
            assert!(t0 < t1 && (to.x - from.x).abs() <= 180.0 + 1e-9, "{from} to {to}");
        }
    }
    for [before, after] in parts.array_windows() {
        let (end, start) = (before[before.len() - 1], after[0]);
        let mirrored = (end.0, end.1.with_x(-end.1.x));
        assert!(start == end || (start == mirrored && end.1.x.abs() == 180.0));
    }
    parts
}

fn assert_on_path(
    flight: &Flight,
    parts: &[Vec<(f64, DVec3)>],
    path: impl Fn(f64) -> DVec3,
    within_m: f64,
) {
    for &(t_s, at) in parts.iter().flatten() {
        assert!(flight.local(at).distance(path(t_s)) < within_m, "{at} at {t_s} s");
    }
}

#[test]
fn a_crossing_is_cut_where_and_when_it_happens() {
    for side in [1.0, -1.0] {
        let path = |t_s: f64| DVec3::new(side * 12.0 * t_s, 5.0 * t_s, 50.0 + t_s);
        let flight = Flight::new((-16.8, side * 179.999), 1, 26, |_, t_s| path(t_s));
        let parts = parts(&flight, &Options::default());
        assert_eq!(parts.iter().map(Vec::len).collect::<Vec<_>>(), [10, 18]);
        assert_eq!(parts[0][9].1.x, side * 180.0);
        assert_on_path(&flight, &parts, path, 0.02);
    }
}

#[test]
fn a_vertex_on_the_line_is_the_cut_and_a_touch_is_none() {
    for origin_deg in [180.0, -180.0] {
        let lengths = |east: fn(f64) -> f64| {
            let path = |_, t_s: f64| DVec3::new(10.0 * east(t_s), t_s, 50.0);
            let parts = parts(&Flight::new((10.0, origin_deg), 1, 7, path), &Options::default());
            parts.iter().map(Vec::len).collect::<Vec<_>>()
        };
        assert_eq!(lengths(|t| t - 2.0), [3, 5]);
        assert_eq!(lengths(|t| 2.0 - t), [3, 5]);
        let uncut: [fn(f64) -> f64; 6] = [
            |t| t,
            |t| -t,
            |t| t - 6.0,
            |t| (t - 3.0).abs(),
            |t| -(t - 3.0).abs(),
            |t| 1e-5 * (3.0 * t).cos(),
        ];
        assert_eq!(uncut.map(lengths), [[7]; 6]);
    }
}

#[test]
fn passes_over_and_near_a_pole_stay_on_the_path() {
    for (origin, miss_m) in [((90.0, 0.0), 0.0), ((90.0, 30.0), 0.5), ((-90.0, 0.0), 4.0)] {
        for (heading, at_pole_s) in (0..24).flat_map(|step| [(step, 4.0), (step, 4.4)]) {
            let along = DVec2::from_angle(f64::from(heading * 15).to_radians());
            let path =
                |t_s: f64| (along * 12.0 * (t_s - at_pole_s) + along.perp() * miss_m).extend(50.0);
            let flight = Flight::new(origin, 1, 10, |_, t_s| path(t_s));
            let parts = parts(&flight, &Options::default());
            assert!(parts.len() <= 3);
            assert_on_path(&flight, &parts, path, 0.03);
        }
    }
}

#[test]
fn parts_keep_counting_across_cuts_windows_and_helpings() {
    let flight = Flight::new((50.0, 180.0), 1, 41_000, wander);
    let crossings = (41_000.0 * 12.0 / 150.0 / std::f64::consts::PI) as usize;
    let whole = parts(&flight, &Options::default());
    assert_eq!(whole.len(), crossings + 1);
    assert_on_path(&flight, &whole, |t_s| wander(0, t_s), 0.14);
    assert!(parts(&flight, &ndjson(100.0)).len() > crossings + 400);
    assert_eq!(
        parts(&flight, &Options { tolerance_m: Some(9.0), ..Options::default() }).len(),
        whole.len()
    );
}

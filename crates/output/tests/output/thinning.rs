//! `tolerance_m`, by brute force.

use glam::DVec3;
use serde_json::Value;
use swarmtrack_geodesy::{Geodetic, LocalFrame, Projection};
use swarmtrack_output::{Format, Options};

use crate::flight::{Flight, SINGAPORE, ndjson, vertices, wander};

/// Checks every sample against the waypoints, joined in degrees and in meters, and counts them.
fn waypoint_count(flight: &Flight, options: Options, tolerance_m: f64) -> usize {
    let full = flight.features(&options);
    let thin = flight.features(&Options { tolerance_m: Some(tolerance_m), ..options });
    assert_eq!(full.len(), thin.len());
    let check = |(full, thin)| {
        let (full, thin) = (vertices(full), vertices(thin));
        assert_eq!((full.first(), full.last()), (thin.first(), thin.last()));
        for &(t_s, at) in &full[1..] {
            let next = thin.partition_point(|waypoint| waypoint.0 < t_s);
            let ((t0, from), (t1, to)) = (thin[next - 1], thin[next]);
            let share = (t_s - t0) / (t1 - t0);
            let in_meters = flight.local(from).lerp(flight.local(to), share);
            for guess in [flight.local(from.lerp(to, share)), in_meters] {
                let off_m = guess.distance(flight.local(at));
                assert!(off_m <= tolerance_m + 1e-3, "{off_m} m at {t_s} s");
            }
        }
        thin.len()
    };
    full.iter().zip(&thin).map(check).sum()
}

#[test]
fn waypoints_stay_within_the_tolerance_anywhere() {
    for origin in [SINGAPORE, (-70.0, 179.9999), (89.99, 0.0), (89.9986, 40.0), (90.0, 0.0)] {
        let flight = Flight::new(origin, 4, 400, wander);
        for options in [Options::default(), ndjson(90.0)] {
            assert!(waypoint_count(&flight, options.clone(), 0.0) >= 1600);
            assert!(waypoint_count(&flight, options, 5.0) < 800);
        }
    }
}

#[test]
fn a_straight_leg_is_two_waypoints_but_a_pause_on_it_is_kept() {
    let leg = |path: fn(f64) -> DVec3| {
        waypoint_count(&Flight::new(SINGAPORE, 1, 61, |_, t_s| path(t_s)), Options::default(), 0.5)
    };
    assert_eq!(leg(|t| DVec3::new(12.0 * t, 0.0, 50.0)), 2);
    assert_eq!(leg(|t| DVec3::new(12.0 * (t.min(20.0) + (t - 40.0).max(0.0)), 0.0, 50.0)), 4);
    assert_eq!(leg(|t| DVec3::new(0.0, 0.0, 50.0 + (t - 30.0).abs())), 3);
}

#[test]
fn a_long_leg_allows_for_the_earths_curve() {
    let flight = Flight::new((70.0, 20.0), 1, 4000, |_, t| DVec3::new(12.0 * t, 3.0 * t, 50.0));
    assert!((3..40).contains(&waypoint_count(&flight, Options::default(), 1.0)));
    let diagonal = |_, t: f64| DVec3::new(100.0 * t - 2e5, 100.0 * t - 2e5, 50.0);
    let flight = Flight::new((0.0, 20.0), 1, 4000, diagonal);
    assert!((3..60).contains(&waypoint_count(&flight, Options::default(), 1.0)));
}

#[test]
fn czml_allows_for_the_straight_line_in_space_that_cesium_draws() {
    let flight = Flight::new(SINGAPORE, 1, 1501, |_, t_s| DVec3::new(12.0 * t_s, 0.0, 50.0));
    let space = LocalFrame::new(Geodetic::default(), Projection::Tangent);
    let positions = |tolerance_m| {
        let text =
            flight.text(&Options { format: Format::Czml, tolerance_m, ..Options::default() });
        let packets: Value = serde_json::from_str(&text).unwrap();
        let numbers: Vec<f64> =
            serde_json::from_value(packets[1]["position"]["cartographicDegrees"].clone()).unwrap();
        let in_space = |&[t_s, lon_deg, lat_deg, height_m]: &[f64; 4]| {
            (t_s, space.to_local(Geodetic { lat_deg, lon_deg, height_m }))
        };
        Vec::from_iter(numbers.as_chunks().0.iter().map(in_space))
    };
    let thin = positions(Some(1.0));
    assert!((4..=6).contains(&thin.len()), "{}", thin.len());
    for &(t_s, at) in &positions(None)[1..] {
        let next = thin.partition_point(|waypoint| waypoint.0 < t_s);
        let ((t0, from), (t1, to)) = (thin[next - 1], thin[next]);
        assert!(from.lerp(to, (t_s - t0) / (t1 - t0)).distance(at) <= 1.0, "at {t_s} s");
    }
}

#[test]
fn a_very_long_track_is_thinned_too() {
    let flight = Flight::new(SINGAPORE, 1, 50_000, wander);
    assert!(waypoint_count(&flight, Options::default(), 20.0) < 8000);
}

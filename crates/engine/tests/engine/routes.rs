//! Routes, and what follows their last waypoint.

use glam::DVec3;
use swarmtrack_model::*;

use crate::flight::*;
use crate::scenes::*;

fn routed(name: &str, size: u32, start: DVec3, route: &[DVec3], at_end: AtEnd) -> FlockSpec {
    FlockSpec { start: Start::At(start), route: route.into(), at_end, ..flock(name, size) }
}

#[test]
fn the_center_passes_each_waypoint_whatever_the_size_and_the_airframe() {
    // Sharp turns, a climb straight up, and a waypoint on the floor at the edge.
    let route = [
        at(300.0, 0.0),
        at(0.0, 40.0),
        DVec3::new(0.0, 40.0, 115.0),
        DVec3::new(0.0, 500.0, 30.0),
        at(0.0, 300.0),
    ];
    let fast = Airframe { max_speed_mps: 45.0, ..Airframe::MULTIROTOR };
    let sluggish = Airframe { max_accel_mps2: 1.0, max_climb_mps: 2.0, ..Airframe::MULTIROTOR };
    for (size, speed_mps, airframe) in [
        (1, 12.0, Airframe::MULTIROTOR),
        (60, 12.0, Airframe::MULTIROTOR),
        (9, 40.0, fast),
        (9, 12.0, sluggish),
    ] {
        let spec = FlockSpec {
            speed_mps,
            airframe,
            ..routed("a", size, at(0.0, 0.0), &route, AtEnd::Hold)
        };
        let flight = fly(&scenario(500.0, vec![spec]), 280);
        for waypoint in route {
            let miss_m = least(flight.centers().map(|center| center.distance(waypoint)));
            assert!(miss_m < 40.0, "{size} at {speed_mps} m/s miss {waypoint} by {miss_m} m");
        }
        assert!(
            flight.centers().last().unwrap().distance(route[4]) < 3.0,
            "{size} at {speed_mps} m/s"
        );
        assert!(flight.stats.guard_share < 0.005, "{size} at {speed_mps} m/s: {:?}", flight.stats);
    }
}

#[test]
fn at_the_end_a_flock_loops_roams_or_vanishes() {
    let route = [at(200.0, 0.0), at(200.0, 200.0)];
    let flown =
        |at_end| fly(&scenario(3000.0, vec![routed("a", 6, at(0.0, 0.0), &route, at_end)]), 120);

    let near_first: Vec<bool> =
        flown(AtEnd::Loop).centers().map(|center| center.distance(route[0]) < 30.0).collect();
    assert!(near_first.windows(2).filter(|pair| pair == &[false, true]).count() >= 3);

    let roaming = flown(AtEnd::Roam);
    assert!(
        mean(&velocities(roaming.last())).length() > 10.0
            && roaming.centers().last().unwrap().distance(route[1]) > 100.0
    );

    let vanishing = flown(AtEnd::Despawn);
    assert!(
        vanishing.last().drones.is_empty()
            && vanishing.centers().last().unwrap().distance(route[1]) < 30.0
    );
}

#[test]
fn a_drone_that_holds_keeps_its_last_course() {
    let flight = fly(
        &scenario(
            1000.0,
            vec![FlockSpec { route: vec![at(100.0, 0.0)], ..lone("a", at(0.0, 0.0), 90.0) }],
        ),
        60,
    );
    assert!(flight.last().speed_mps[0] < 0.01 && flight.last().course_east[0] > 0.999);
}

#[test]
fn flocks_that_meet_dead_on_pass_each_other_with_the_guard_idle() {
    for size in [1, 40] {
        let (west, east) = (at(-300.0, 0.0), at(300.0, 0.0));
        let flocks = [
            routed("a", size, west, &[east], AtEnd::Hold),
            routed("b", size, east, &[west], AtEnd::Hold),
        ];
        let rules = Rules { wander: 0.0, ..Rules::MULTIROTOR };
        let flight =
            fly(&scenario(1000.0, flocks.map(|spec| FlockSpec { rules, ..spec }).into()), 70);
        let end = positions(flight.last());
        assert!(
            mean(&end[..size as usize]).distance(east) < 10.0
                && mean(&end[size as usize..]).distance(west) < 10.0
        );
        assert!(flight.stats.guard_share < 0.002, "{:?}", flight.stats);
    }
}

#[test]
fn four_flocks_that_cross_go_around_each_other_as_wholes() {
    let ends = [at(300.0, 0.0), at(-300.0, 0.0), at(0.0, 300.0), at(0.0, -300.0)];
    let leg = |(end, name): (&DVec3, &str)| FlockSpec {
        color: name.into(),
        ..routed(name, 50, *end, &[at(-end.x, -end.y)], AtEnd::Hold)
    };
    let flight =
        fly(&scenario(1000.0, ends.iter().zip(["a", "b", "c", "d"]).map(leg).collect()), 62);
    for sample in &flight.samples {
        for flock in positions(sample).chunks(50) {
            assert!(
                flock.iter().all(|drone| drone.distance(mean(flock)) < 60.0),
                "a flock was scattered"
            );
        }
    }
    let arrived =
        |(flock, end): (&[DVec3], &DVec3)| mean(flock).distance(at(-end.x, -end.y)) < 15.0;
    assert!(positions(flight.last()).chunks(50).zip(&ends).all(arrived));
    assert!(flight.stats.guard_share < 0.001, "{:?}", flight.stats);
}

/// The furthest that the center gets from a line through these points.
fn off_line_m(flight: &Flight, line: &[DVec3]) -> f64 {
    let off_m = |center: DVec3| {
        least(line.windows(2).map(|leg| {
            let along = (center - leg[0]).dot(leg[1] - leg[0]) / leg[0].distance_squared(leg[1]);
            center.distance(leg[0].lerp(leg[1], along.clamp(0.0, 1.0)))
        }))
    };
    flight.centers().map(off_m).fold(0.0, f64::max)
}

#[test]
fn a_drone_keeps_to_its_legs_and_their_height() {
    let survey = [at(0.0, 0.0), at(300.0, 0.0), at(300.0, 30.0), at(0.0, 30.0), at(0.0, 60.0)];
    let square = [at(0.0, 0.0), at(30.0, 0.0), at(30.0, 30.0), at(0.0, 30.0), at(0.0, 0.0)];
    for (line, seconds) in [(survey, 70), (square, 22)] {
        let spec = routed("a", 1, line[0], &line[1..], AtEnd::Hold);
        let flight = fly(&scenario(1000.0, vec![spec]), seconds);
        assert!(off_line_m(&flight, &line) < 6.0, "{}", off_line_m(&flight, &line));
        assert!(flight.centers().all(|center| (center.z - 75.0).abs() < 1.0));
        assert_eq!((flight.waypoints(), flight.arrivals().len()), (vec![0, 1, 2, 3], 1));
    }
}

#[test]
fn close_repeated_and_noisy_waypoints_are_flown_like_their_corners_alone() {
    let corners = [at(0.0, 0.0), at(400.0, 0.0), at(400.0, 400.0)];
    let mut rng = fastrand::Rng::with_seed(1);
    for spec in [flock("a", 1), flock("a", 8), wings("a", 1), wings("a", 8)] {
        let mut arrival_s = |points_per_leg: u32, noise_m: f64| {
            let mut route = Vec::new();
            for leg in corners.windows(2) {
                for step in 1..=points_per_leg {
                    let noise = DVec3::from_array([(); 3].map(|()| noise_m * (rng.f64() - 0.5)));
                    let point = leg[0].lerp(leg[1], f64::from(step) / f64::from(points_per_leg));
                    route.extend(vec![point + noise; if step % 7 == 0 { 3 } else { 1 }]);
                }
            }
            let count = route.len();
            let spec = FlockSpec { start: Start::At(corners[0]), route, ..spec.clone() };
            let flight = fly(&scenario(2000.0, vec![spec.clone()]), 100);
            if spec.size == 1 {
                assert_eq!(
                    flight.waypoints(),
                    (0..count).collect::<Vec<_>>(),
                    "{:?}",
                    spec.airframe
                );
            }
            *flight.arrivals().values().next().unwrap() as f64 / 10.0
        };
        let sparse_s = arrival_s(1, 0.0);
        for (points_per_leg, noise_m) in [(20, 0.0), (200, 2.0), (80, 3.0)] {
            let dense_s = arrival_s(points_per_leg, noise_m);
            assert!(dense_s < 1.2 * sparse_s, "{dense_s} s for {points_per_leg}: {spec:?}");
        }
    }
}

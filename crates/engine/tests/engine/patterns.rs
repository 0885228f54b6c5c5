//! Scripted flight, and drones that ignore what the others must mind.

use glam::DVec3;
use swarmtrack_model::*;

use crate::flight::*;
use crate::scenes::*;

fn line(name: &str, size: u32, from: DVec3, to: DVec3) -> FlockSpec {
    FlockSpec {
        start: Start::At(from),
        speed_mps: 10.0,
        pattern: Some(Pattern::Path(vec![to])),
        ..flock(name, size)
    }
}

#[test]
fn a_line_is_flown_on_time_and_its_file_holds_short_of_the_end() {
    let (from, to) = (DVec3::new(0.0, 0.0, 40.0), DVec3::new(480.0, 0.0, 76.0));
    let flight = fly(&scenario(1000.0, vec![line("a", 4, from, to)]), 70);
    let expected = from + (to - from).normalize() * 300.0;
    assert!(positions(&flight.samples[300])[3].distance(expected) < 0.01);
    let end = positions(flight.last());
    assert!(end[0].distance(to) < 0.1 && (end[3].distance(to) - 48.0).abs() < 0.1, "{end:?}");
    let arrivals = flight.events.iter().filter(|event| event.kind == FlightEventKind::Arrived);
    assert_eq!(
        (arrivals.map(|event| event.drones.len()).sum::<usize>(), flight.stats.guard_share),
        (4, 0.0)
    );
}

#[test]
fn a_circle_is_flown_clockwise_with_even_gaps_by_either_airframe() {
    let center = at(100.0, -50.0);
    for spec in [flock("a", 3), wings("a", 3)] {
        let spec = FlockSpec {
            copies: 2,
            pattern: Some(Pattern::Circle { center, radius_m: 150.0 }),
            ..spec
        };
        let flight = fly(&scenario(1000.0, vec![spec]), 200);
        for sample in &flight.samples {
            for (drone, velocity) in positions(sample).iter().zip(velocities(sample)) {
                assert!(
                    (drone.distance(center) - 150.0).abs() < 0.1
                        && (drone - center).cross(velocity).z < 0.0
                );
            }
        }
        let end = positions(flight.last());
        assert!(
            end.windows(2).all(|pair| (pair[0].distance(pair[1]) - 150.0).abs() < 0.5),
            "{end:?}"
        );
    }
}

#[test]
fn a_box_is_kept_to_but_for_its_corners() {
    let pattern = Some(Pattern::Box { center: at(0.0, 0.0), width_m: 600.0, length_m: 400.0 });
    for (spec, cut_m) in [(flock("a", 4), 10.0), (wings("a", 4), 21.0)] {
        let flight =
            fly(&scenario(1000.0, vec![FlockSpec { pattern: pattern.clone(), ..spec }]), 200);
        let inside_m: Vec<f64> = flight
            .samples
            .iter()
            .flat_map(positions)
            .map(|at| (300.0 - at.x.abs()).min(200.0 - at.y.abs()))
            .collect();
        assert!(inside_m.iter().all(|inside_m| (-0.3..cut_m).contains(inside_m)));
        assert!(
            inside_m.iter().filter(|&&inside_m| inside_m < 0.3).count() > inside_m.len() * 3 / 4
        );
    }
}

#[test]
fn a_path_passes_each_point_in_order_and_obeys_at_end() {
    // A right angle, a repeated point, a climb straight up and a reversal.
    let up = DVec3::new(150.0, 150.0, 110.0);
    let points = vec![
        at(150.0, 0.0),
        at(150.0, 150.0),
        at(150.0, 150.0),
        up,
        up - DVec3::X * 100.0,
        up - DVec3::X * 30.0,
    ];
    for (at_end, left) in [(AtEnd::Despawn, 0), (AtEnd::Roam, 1), (AtEnd::Loop, 1)] {
        let spec = FlockSpec {
            at_end,
            pattern: Some(Pattern::Path(points.clone())),
            ..line("a", 1, at(0.0, 0.0), up)
        };
        let flight = fly(&scenario(3000.0, vec![spec]), 130);
        assert!(
            points
                .iter()
                .all(|&point| least(flight.centers().map(|center| center.distance(point))) < 13.0),
            "{at_end:?}"
        );
        let passed = flight.events.iter().filter_map(|event| match event.kind {
            FlightEventKind::WaypointReached { waypoint } => Some(waypoint),
            _ => None,
        });
        let passed: Vec<usize> = passed.collect();
        assert_eq!(
            (&passed[..6], passed.len() > 6, flight.last().drones.len()),
            (&[0, 1, 2, 3, 4, 5][..], at_end == AtEnd::Loop, left)
        );
    }
}

#[test]
fn a_file_shuttles_on_a_looped_line_and_wings_circle_at_the_end_of_theirs() {
    let (from, to) = (at(0.0, 0.0), at(400.0, 0.0));
    let shuttle = fly(
        &scenario(1000.0, vec![FlockSpec { at_end: AtEnd::Loop, ..line("a", 4, from, to) }]),
        200,
    );
    assert!(
        shuttle.stats.guard_share < 0.01
            && shuttle.events.iter().filter(|event| event.drones.len() == 1).count() >= 8
    );

    let spec = FlockSpec {
        start: Start::At(from),
        pattern: Some(Pattern::Path(vec![to])),
        ..wings("a", 3)
    };
    assert!(
        positions(fly(&scenario(1000.0, vec![spec]), 150).last())
            .iter()
            .all(|wing| wing.distance(to) < 200.0)
    );
}

#[test]
fn a_near_miss_is_staged_only_if_both_ignore_drones() {
    let closest_m = |drones: bool| {
        let pair = [
            line("a", 1, at(-200.0, 0.0), at(900.0, 0.0)),
            line("b", 1, at(200.0, 3.0), at(-900.0, 3.0)),
        ];
        let ignores = Ignores { drones, ..Ignores::default() };
        least(
            fly(&scenario(1000.0, pair.map(|spec| FlockSpec { ignores, ..spec }).into()), 30)
                .gaps_m(),
        )
    };
    assert!((closest_m(true) - 3.0).abs() < 1e-3 && closest_m(false) >= 5.0);
}

#[test]
fn a_flock_makes_way_for_an_intruder_that_then_leaves_the_airspace() {
    let ignores = Ignores { drones: true, zones: true, airspace: true };
    let intruder = FlockSpec {
        ignores,
        route: vec![DVec3::new(700.0, 0.0, 75.0), DVec3::new(700.0, 0.0, 200.0)],
        ..lone("x", at(-600.0, 0.0), 90.0)
    };
    let holding =
        FlockSpec { start: Start::At(at(0.0, 0.0)), route: vec![at(0.0, 0.0)], ..flock("a", 15) };
    let flight = fly(&scenario(400.0, vec![intruder, holding]), 170);
    assert!(flight.samples.iter().all(|sample| sample.north_m[0].abs() < 0.01));
    assert!(positions(flight.last())[0].distance(DVec3::new(700.0, 0.0, 200.0)) < 1.0);
    assert!(flight.stats.closest_m > Some(3.0), "{:?}", flight.stats);
}

#[test]
fn a_path_may_touch_the_floor_and_the_ceiling_and_repeat_a_waypoint() {
    for up_m in [30.0, 120.0] {
        let edge = |east_m, north_m| DVec3::new(east_m, north_m, up_m);
        let slanted = vec![edge(300.0, 0.0), edge(300.0, 0.0), edge(300.0, 300.0), at(0.0, 300.0)];
        let upright = vec![edge(0.0, 0.0), at(0.0, 0.0), edge(0.0, 0.0), edge(100.0, 0.0)];
        for points in [slanted, upright] {
            let pattern = Some(Pattern::Path(points));
            let spec = FlockSpec { pattern, start: Start::At(at(0.0, 0.0)), ..flock("a", 1) };
            let flight = fly(&scenario(1000.0, vec![spec]), 100);
            assert_eq!((flight.waypoints(), flight.arrivals().len()), (vec![0, 1, 2, 3], 1));
        }
    }
}

#[test]
fn a_steep_loop_starts_within_the_climb_limit() {
    let points = vec![DVec3::new(35.0, -56.0, 41.0), DVec3::new(34.0, -108.0, 113.0)];
    let spec = FlockSpec {
        start: Start::At(DVec3::new(0.0, 0.0, 97.0)),
        pattern: Some(Pattern::Path(points)),
        at_end: AtEnd::Loop,
        ..flock("a", 12)
    };
    for sample in &fly(&scenario(1000.0, vec![spec]), 2).samples {
        assert!(velocities(sample).iter().all(|velocity| velocity.z.abs() <= 4.0 + 1e-4));
    }
}

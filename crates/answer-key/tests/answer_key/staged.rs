//! Cases whose answers can be worked out by hand.

use glam::{DVec2, DVec3, Vec3};
use swarmtrack_answer_key::{Cause, EventKind};
use swarmtrack_model::{Airspace, Region, Rng};

use crate::flight::{Flight, MAX_SPEED_MPS, MAX_VERTICAL_MPS, drone, polygon, sphere, zone};

fn eastbound(east_m: f64, north_m: f64) -> (DVec3, Vec3) {
    (DVec3::new(east_m, north_m, 50.0), 10.0 * Vec3::X)
}

fn flight(drones: &[(DVec3, Vec3)]) -> Flight {
    Flight::new(&Airspace::cylinder(30.0, 120.0, 1e5), &[sphere(5.0)], drones)
}

/// Each event's kind, microsecond and cause.
fn story(flight: &Flight) -> Vec<(&str, i64, Option<Cause>)> {
    flight
        .events
        .iter()
        .map(|it| (it.kind.keyword(), (it.t_s * 1e6).round() as i64, it.kind.cause()))
        .collect()
}

#[test]
fn a_drone_that_is_seldom_checked_is_caught_even_at_its_top_speeds() {
    let level = (DVec3::new(0.0, 0.0, 75.0), MAX_SPEED_MPS * Vec3::X);
    let rising = (DVec3::new(0.0, 900.0, 75.0), MAX_VERTICAL_MPS * Vec3::Z);
    let mut flight = flight(&[level, rising]);
    let strip = polygon(&[(1000.0, -9.0), (1001.0, -9.0), (1001.0, 9.0), (1000.0, 9.0)], &[]);
    flight.zones.push(zone("strip", strip, 0.0, 999.0));
    flight.fly(100);
    assert_eq!(
        story(&flight),
        [
            ("airspace_left", 1_125_000, None),
            ("zone_entered", 15_625_000, None),
            ("zone_left", 15_640_625, None)
        ]
    );
}

#[test]
fn a_zone_a_centimeter_wide_is_entered_and_left_within_one_tick() {
    let mut flight = flight(&[eastbound(0.0, 0.0)]);
    let strip = polygon(&[(100.5, -9.0), (100.51, -9.0), (100.51, 9.0), (100.5, 9.0)], &[]);
    flight.zones.push(zone("strip", strip, 0.0, 99.0));
    flight.fly(100);
    assert_eq!(
        story(&flight),
        [("zone_entered", 10_050_000, None), ("zone_left", 10_051_000, None)]
    );
}

#[test]
fn rounding_at_exactly_a_limit_raises_no_alarm() {
    let on_the_floor = (DVec3::new(0.0, 50.0, 30.0), Vec3::X);
    let mut flight = flight(&[eastbound(0.0, 0.0), eastbound(0.0, 5.0), on_the_floor]);
    let beside = polygon(&[(-9.0, 0.0), (900.0, 0.0), (900.0, -9.0), (-9.0, -9.0)], &[]);
    flight.zones.push(zone("beside", beside, 0.0, 99.0));
    for tick in 0..100 {
        let jitter_m = if tick % 2 == 0 { -1e-4 } else { 1e-4 };
        flight.motion.iter_mut().for_each(|it| it.position.z += jitter_m);
        flight.motion[0].position.y -= jitter_m;
        flight.fly(1);
        flight.motion[0].position.y += 2.0 * jitter_m;
    }
    assert_eq!(story(&flight), []);
}

#[test]
fn whatever_appears_or_vanishes_opens_or_closes_its_visits_and_encounters() {
    let mut flight = flight(&[eastbound(0.0, 0.0), eastbound(0.0, 3.0)]);
    let around =
        |name| zone(name, Region::Circle { center: DVec2::ZERO, radius_m: 500.0 }, 0.0, 99.0);
    flight.zones.push(around("first"));
    flight.fly(5);
    assert_eq!(flight.detector.open_encounters(&flight.roster).len(), 1);
    flight.drones = [drone(0)].into();
    flight.fly(5);
    flight.zones.insert(0, around("second"));
    flight.fly(5);
    flight.zones.pop();
    flight.fly(5);
    assert_eq!(
        story(&flight),
        [
            ("zone_entered", 0, Some(Cause::Spawned)),
            ("zone_entered", 0, Some(Cause::Spawned)),
            ("proximity_started", 0, Some(Cause::Spawned)),
            ("zone_left", 1_000_000, Some(Cause::Despawned)),
            ("proximity_ended", 1_000_000, Some(Cause::Despawned)),
            ("zone_entered", 2_000_000, Some(Cause::ZoneAdded)),
            ("zone_left", 3_000_000, Some(Cause::ZoneRemoved)),
        ]
    );
    assert!(matches!(&flight.events[6].kind, EventKind::ZoneLeft { zone, .. } if zone == "first"));
    assert_eq!(flight.detector.open_encounters(&flight.roster).len(), 0);
}

#[test]
fn a_crowd_has_the_same_events_on_any_number_of_threads() {
    let events = |threads| {
        let mut rng = Rng::new(1);
        let mut drone = |_| {
            let velocity = (rng.direction() * 12.0).extend(0.0).as_vec3();
            ((rng.in_disk() * 700.0).extend(50.0), velocity)
        };
        let mut flight = flight(&(0..9000).map(&mut drone).collect::<Vec<_>>());
        let circle = |at: u32| {
            let region = Region::Circle { center: rng.in_disk() * 700.0, radius_m: 10.0 };
            zone(&at.to_string(), region, 0.0, 99.0)
        };
        flight.zones = (0..1000).map(circle).collect();
        let points = Vec::from_iter(flight.motion.iter().map(|it| it.position));
        let near = |(at, point): (usize, &DVec3)| {
            points[..at].iter().filter(|other| other.distance_squared(*point) < 25.0).count()
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| flight.fly(5));
        let at_start = flight.events.iter().filter(|it| it.t_s == 0.0 && it.drones.len() == 2);
        assert!(at_start.count().abs_diff(points.iter().enumerate().map(near).sum()) <= 2);
        flight.events
    };
    assert!(events(1) == events(3));
}

#[test]
fn a_rule_with_too_many_pairs_is_given_up_with_a_warning() {
    let mut flight = flight(&vec![eastbound(0.0, 0.0); 2100]);
    flight.fly(2);
    let warnings: Vec<_> = flight.detector.warnings().collect();
    assert!(flight.events.is_empty() && warnings[0].contains("sphere has no events from 0 s"));
}

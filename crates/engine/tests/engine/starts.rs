//! Where flocks appear, and when they cannot.

use geo::{MultiPolygon, Rect};
use glam::{DVec2, DVec3};
use swarmtrack_engine::World;
use swarmtrack_model::*;

use crate::flight::*;
use crate::scenes::*;

#[test]
fn a_world_with_no_drones_ticks() {
    let flight = fly(&scenario(1000.0, Vec::new()), 1);
    assert!(flight.last().drones.is_empty());
    assert_eq!((flight.stats.closest_m, flight.stats.guard_share), (None, 0.0));
}

#[test]
fn a_flock_starts_around_its_place_at_its_heading_and_speed() {
    for size in [1, 2, 7, 150] {
        let spec = FlockSpec {
            start: Start::At(at(200.0, -100.0)),
            heading_deg: Some(180.0),
            ..flock("a", size)
        };
        let start = &fly(&scenario(1000.0, vec![spec]), 0).samples[0];
        assert!(mean(&positions(start)).distance(at(200.0, -100.0)) < 1e-3, "{size}");
        assert!(
            velocities(start).iter().all(|velocity| velocity.distance(DVec3::Y * -12.0) < 1e-3),
            "{size}"
        );
    }
    let only = fly(&scenario(1000.0, vec![flock("a", 25)]), 0);
    assert!(only.centers().all(|center| center.distance(at(0.0, 0.0)) < 1e-3));
}

#[test]
fn only_drones_that_could_not_stop_in_time_start_slower() {
    let flocks = vec![
        lone("east", at(0.0, 0.0), 90.0),
        lone("west", at(12.0, 0.0), 270.0),
        lone("edge", at(0.0, 495.0), 0.0),
        lone("on-the-edge", at(0.0, -500.0), 90.0),
        lone("abreast", at(0.0, 200.0), 90.0),
        lone("abreast-too", at(0.0, 205.0), 90.0),
    ];
    let flight = fly(&scenario(500.0, flocks), 20);
    let slowed: Vec<bool> =
        flight.samples[0].speed_mps.iter().map(|&speed_mps| speed_mps < 11.99).collect();
    assert_eq!(slowed, [true, true, true, true, false, false]);
    assert!(
        flight.last().speed_mps.iter().all(|&speed_mps| speed_mps > 8.0),
        "{:?}",
        flight.last().speed_mps
    );
}

#[test]
fn copies_are_scattered_over_their_area() {
    let square = |west: f64| Rect::new((west, 0.0), (west + 300.0, 300.0)).to_polygon();
    let parks = Region::Polygons(MultiPolygon(vec![square(-20_000.0), square(20_000.0)]));
    let wider_than_the_airspace = Region::Circle { center: DVec2::ZERO, radius_m: 4e6 };
    for region in [parks, wider_than_the_airspace] {
        let spec = FlockSpec { copies: 30, start: Start::Within(region.clone()), ..flock("a", 1) };
        let start = positions(&fly(&scenario(30_000.0, vec![spec]), 0).samples[0]);
        assert!(start.iter().all(|drone| region.contains(drone.truncate())));
        assert!((5..=25).contains(&start.iter().filter(|drone| drone.x > 0.0).count()));
    }
}

#[test]
fn crowded_starts_keep_the_guarantee() {
    let here = Start::At(at(60.0, 0.0));
    let on_one_place = vec![
        FlockSpec { start: here.clone(), copies: 5, ..flock("a", 12) },
        FlockSpec { start: here.clone(), ..flock("b", 30) },
        FlockSpec { start: here, ..flock("c", 1) },
    ];
    let thin = Airspace::cylinder(50.0, 52.0, 150.0);
    for seed in 1..=4 {
        fly(&Scenario { seed, ..scenario(100.0, on_one_place.clone()) }, 5);
        fly(
            &Scenario {
                seed,
                ..scenario(20.0, vec![FlockSpec { copies: 20, ..flock("packed", 25) }])
            },
            2,
        );
        fly(
            &Scenario {
                seed,
                airspace: thin.clone(),
                ..scenario(0.0, vec![FlockSpec { copies: 4, ..flock("flat", 40) }])
            },
            5,
        );
    }
    fly(&Scenario { min_separation_m: 0.0, ..scenario(3.0, vec![flock("classic", 600)]) }, 1);
}

#[test]
fn a_start_that_cannot_be_safe_is_refused_by_field() {
    let refusal = |radius_m, flocks| {
        let error = World::new(&scenario(radius_m, flocks)).unwrap_err();
        (error.entry, error.field)
    };
    assert_eq!(refusal(30.0, vec![flock("a", 1), flock("b", 5000)]), (1, "size"));
    assert_eq!(
        refusal(900.0, vec![lone("a", at(0.0, 0.0), 0.0), lone("b", at(4.9, 0.0), 0.0)]),
        (1, "start")
    );
    let elsewhere = Start::Within(Region::Circle { center: DVec2::X * 5000.0, radius_m: 100.0 });
    assert_eq!(refusal(900.0, vec![FlockSpec { start: elsewhere, ..flock("a", 3) }]), (0, "start"));
}

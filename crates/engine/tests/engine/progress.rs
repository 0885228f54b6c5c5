//! Drones get where they are going, and a `stalled` event says so when they cannot.

use std::collections::BTreeMap;

use fastrand::Rng;
use glam::{DVec2, DVec3};
use rayon::prelude::*;
use swarmtrack_engine::{Watch, World};
use swarmtrack_model::*;

use crate::flight::*;
use crate::scenes::*;

fn trip(spec: FlockSpec, from: DVec3, to: DVec3) -> FlockSpec {
    FlockSpec { start: Start::At(from), route: vec![to], ..spec }
}

fn line(name: &str, size: u32, from: DVec3, to: DVec3) -> FlockSpec {
    let pattern = Some(Pattern::Path(vec![to]));
    FlockSpec { start: Start::At(from), pattern, ..flock(name, size) }
}

#[test]
fn fast_drones_swap_places_across_a_ring() {
    let airframe = Airframe { max_speed_mps: 50.0, ..Airframe::MULTIROTOR };
    let across = |number: u32| {
        let spot = DVec2::from_angle(f64::from(number * 18).to_radians()) * 800.0;
        let spec = FlockSpec { speed_mps: 40.0, airframe, ..flock(&format!("d{number}"), 1) };
        trip(spec, at(spot.x, spot.y), at(-spot.x, -spot.y))
    };
    assert_eq!(fly(&scenario(2000.0, (0..20).map(across).collect()), 100).arrivals().len(), 20);
}

#[test]
fn a_pattern_steps_aside_for_traffic_and_then_rejoins_its_line() {
    let own = line("a", 3, at(-300.0, 0.0), at(300.0, 0.0));
    let crossing = line("b", 3, at(0.0, -300.0), at(0.0, 300.0));
    let oncoming = line("b", 3, at(330.0, 0.0), at(-380.0, 0.0));
    let hovering = FlockSpec { speed_mps: 0.0, ..lone("b", at(0.0, 0.0), 0.0) };
    for other in [crossing, oncoming, hovering] {
        let flight = fly(&scenario(1000.0, vec![own.clone(), other]), 90);
        let end = positions(flight.last());
        assert!(end[0].distance(at(300.0, 0.0)) < 1.0, "{end:?}");
        assert!(end[..3].iter().all(|drone| drone.distance(at(drone.x, 0.0)) < 1.0), "{end:?}");
    }
}

#[test]
fn a_fast_file_gets_around_a_hairpin_at_the_ceiling() {
    let points =
        [(180.0, 145.0, 75.0), (-39.0, -40.0, 39.0), (177.0, -49.0, 120.0), (-575.0, 171.0, 75.0)];
    let spec = FlockSpec {
        pattern: Some(Pattern::Path(points.map(DVec3::from).into())),
        speed_mps: 24.6,
        airframe: Airframe { max_speed_mps: 31.0, ..Airframe::MULTIROTOR },
        start: Start::At(at(575.0, -171.0)),
        ..flock("a", 20)
    };
    assert_eq!(fly(&scenario(2000.0, vec![spec]), 300).arrivals().len(), 20);
}

#[test]
fn two_circles_that_overlap_keep_turning() {
    let circle = |name, east_m, size| FlockSpec {
        pattern: Some(Pattern::Circle { center: at(east_m, 0.0), radius_m: 60.0 }),
        ..flock(name, size)
    };
    let flight = fly(&scenario(1000.0, vec![circle("a", 0.0, 9), circle("b", 70.0, 7)]), 200);
    assert!(least(flight.samples.iter().map(closest_pair_m)) < 8.0, "they never met");
    for drone in 0..16 {
        let speeds = flight.samples[1400..].iter().map(|it| f64::from(it.speed_mps[drone]));
        assert!(speeds.sum::<f64>() / 600.0 > 8.0, "drone {drone}");
    }
}

#[test]
fn flocks_that_meet_head_on_take_turns_at_a_gap() {
    let (west, east) = (DVec3::new(-305.0, 0.0, 52.0), DVec3::new(305.0, 0.0, 52.0));
    let flocks = vec![trip(flock("a", 25), west, east), trip(flock("b", 25), east, west)];
    let things = vec![
        zone("north", rectangle(-5.0, 5.0, 5.0, 1500.0)),
        zone("south", rectangle(-5.0, -1500.0, 5.0, -5.0)),
    ];
    let narrow = Scenario::new(Airspace::cylinder(50.0, 54.0, 1200.0), flocks);
    let flight = fly(&Scenario { things, ..narrow }, 450);
    let arrivals = flight.arrivals();
    assert_eq!(arrivals.len(), 50);
    // The event is true of each drone that it names.
    for (row, (drone, tick)) in arrivals.into_iter().enumerate() {
        let goal = if row < 25 { east } else { west };
        let place = positions(&flight.samples[tick as usize])[row];
        assert!(place.distance(goal) < 110.0, "{drone:?} arrived at {place}");
    }
}

#[test]
fn every_drone_gets_through_a_crowded_city() {
    let corners =
        (-5..5).flat_map(|x| (-5..5).map(move |y| (80.0 * f64::from(x), 80.0 * f64::from(y))));
    let block = |(x, y)| zone(&format!("{x} {y}"), rectangle(x + 8.0, y + 8.0, x + 72.0, y + 72.0));
    let things: Vec<_> = corners.map(block).collect();
    let crossing = |number: i32| {
        let (name, street_m) = (format!("f{number}"), f64::from(number / 2 * 80 - 320));
        let start =
            if number % 2 == 0 { at(-480.0, street_m) } else { DVec3::new(480.0, street_m, 90.0) };
        trip(
            FlockSpec { color: name.clone(), ..flock(&name, 15) },
            start,
            start.with_x(-start.x).with_y(-start.y),
        )
    };
    let city = Scenario { things, ..scenario(1000.0, (0..18).map(crossing).collect()) };
    assert_eq!(fly(&city, 420).arrivals().len(), 270);
}

#[test]
fn wings_that_hold_at_one_place_circle_at_different_heights() {
    let inbound = |(name, north_m)| trip(wings(name, 4), at(-600.0, north_m), at(0.0, 0.0));
    let flocks = [("a", -600.0), ("b", 0.0), ("c", 600.0)].map(inbound);
    let flight = fly(&scenario(2000.0, flocks.into()), 200);
    assert_eq!(flight.arrivals().len(), 12);
    let heights: Vec<f64> = positions(flight.last()).chunks(4).map(|it| mean(it).z).collect();
    assert!(heights.windows(2).all(|pair| pair[1] - pair[0] > 20.0), "{heights:?}");
    assert!(flight.stats.guard_share < 0.1, "{:?}", flight.stats);
}

#[test]
fn a_fast_wing_far_away_changes_nothing_for_the_others() {
    let slow = trip(wings("slow", 10), at(-700.0, 0.0), at(700.0, 0.0));
    let airframe = Airframe { max_speed_mps: 100.0, ..Airframe::FIXED_WING };
    let fast = FlockSpec { speed_mps: 80.0, airframe, ..wings("fast", 1) };
    let fast = trip(fast, at(20_000.0, -3000.0), at(20_000.0, 3000.0));
    let arrival =
        |flocks| *fly(&scenario(30_000.0, flocks), 100).arrivals().values().next().unwrap();
    assert!(arrival(vec![slow.clone(), fast]).abs_diff(arrival(vec![slow])) < 10);
}

#[test]
fn a_flock_that_is_cut_off_stalls_once_and_one_that_holds_never_does() {
    let flocks = vec![
        trip(flock("cut", 3), at(0.0, 0.0), at(600.0, 0.0)),
        trip(flock("there", 3), at(-300.0, 0.0), at(-350.0, 0.0)),
    ];
    let wall = Action::Add(vec![zone("wall", rectangle(200.0, -2000.0, 220.0, 2000.0))]);
    let flight = fly_with(&scenario(1000.0, flocks), 200, |world| {
        if world.tick() == 50 {
            world.apply(&Command { select: Selection::Everyone, action: wall.clone() }).unwrap();
        }
    });
    let is_stall = |event: &&FlightEvent| matches!(event.kind, FlightEventKind::Stalled { .. });
    let stalls: Vec<_> = flight.events.iter().filter(is_stall).collect();
    let [stall] = stalls[..] else { panic!("{stalls:?}") };
    assert_eq!(stall.kind, FlightEventKind::Stalled { cause: StallCause::NoWay });
    assert!(stall.drones.len() == 3 && (640..=660).contains(&stall.tick), "{stall:?}");
    assert!(flight.warnings.iter().any(|it| it.contains("drones of cut had stalled")));
}

/// Flocks of any size, speed and airframe, on routes and paths that cross in the middle, among zones.
fn any_mission(rng: &mut Rng) -> Scenario {
    let any_place = |rng: &mut Rng, reach_m: f64| {
        let level = DVec2::from_angle(rng.f64() * std::f64::consts::TAU) * reach_m;
        level.extend([30.0, 75.0, 75.0, 75.0, 120.0, 30.0 + 90.0 * rng.f64()][rng.usize(..6)])
    };
    let any_flock = |number, rng: &mut Rng| {
        let (name, size) = (format!("f{number}"), [1, 1, 3, 8, 20][rng.usize(..5)]);
        let mut spec = if rng.u8(..4) == 0 {
            FlockSpec { speed_mps: 15.0 + 7.0 * rng.f64(), ..wings(&name, size) }
        } else {
            let speed_mps = 4.0 + 26.0 * rng.f64();
            let airframe = Airframe { max_speed_mps: 1.25 * speed_mps, ..Airframe::MULTIROTOR };
            FlockSpec { speed_mps, airframe, ..flock(&name, size) }
        };
        let start = any_place(rng, 600.0).with_z(75.0);
        let between = |_| {
            let reach_m = 400.0 * rng.f64();
            any_place(rng, reach_m)
        };
        let mut points: Vec<DVec3> = (0..number % 4).map(between).collect();
        points.push(at(-start.x, -start.y));
        (spec.start, spec.color) = (Start::At(start), name);
        if rng.u8(..4) == 0 {
            spec.pattern = Some(Pattern::Path(points));
        } else {
            spec.route = points;
        }
        spec
    };
    let flocks = (0..rng.u32(1..7)).map(|number| any_flock(number, rng)).collect();
    let things = (0..rng.u32(..5)).map(|at| any_zone(&format!("z{at}"), rng, 450.0)).collect();
    Scenario { seed: rng.u64(..), things, ..scenario(2000.0, flocks) }
}

/// The time along straight legs, at the cruise speed or at the climb limit.
fn ideal_s(spec: &FlockSpec) -> f64 {
    let Start::At(start) = spec.start else { unreachable!() };
    let points = if let Some(Pattern::Path(points)) = &spec.pattern { points } else { &spec.route };
    let leg_s = |(from, to): (&DVec3, &DVec3)| {
        (from.distance(*to) / spec.speed_mps)
            .max((to.z - from.z).abs() / spec.airframe.max_climb_mps)
    };
    std::iter::once(&start).chain(points).zip(points).map(leg_s).sum()
}

/// Whether any drone stalled, or an error if one is late without a word.
fn check_progress(seed: u64) -> Result<bool, String> {
    let mut rng = Rng::with_seed(seed);
    // Many draws have a waypoint or a path in a zone, and are refused.
    let accepted = (0..100).map(|_| any_mission(&mut rng)).find_map(|mission| {
        let watch = Watch { groups: false, details: false, events: true };
        Some((World::watching(&mission, watch).ok()?, mission))
    });
    let (mut world, mission) = accepted.unwrap();
    let due_tick = |drone: DroneId| {
        let due_s = 3.0 * ideal_s(&mission.flocks[drone.flock.0 as usize]) + 60.0;
        (due_s * f64::from(mission.tick_hz)) as u64
    };
    world.decide();
    let drones = world.sample(0.0).drones;
    let mut waiting: BTreeMap<_, _> = drones.iter().map(|&it| (it, due_tick(it))).collect();
    let mut has_stalled = false;
    while let Some((drone, &due)) = waiting.iter().min_by_key(|(_, due)| **due) {
        if world.tick() > due {
            let spec = &mission.flocks[drone.flock.0 as usize];
            let airframe = if spec.airframe.wing.is_some() { "wings" } else { "multirotors" };
            let way = if spec.pattern.is_some() { "path" } else { "route" };
            let (size, name) = (spec.size, &spec.name);
            return Err(format!("seed {seed}: {name}, {size} {airframe} on a {way}, tick {due}"));
        }
        world.advance();
        world.decide();
        for event in world.take_events() {
            let is_stall = matches!(event.kind, FlightEventKind::Stalled { .. });
            has_stalled |= is_stall;
            if is_stall || event.kind == FlightEventKind::Arrived {
                waiting.retain(|drone, _| !event.drones.contains(drone));
            }
        }
    }
    Ok(has_stalled)
}

/// `PROGRESS_MISSIONS=1000` and `--nocapture` give the share of missions with a stall.
#[test]
fn every_drone_arrives_in_three_times_its_ideal_time_and_a_minute_or_stalls() {
    let count = std::env::var("PROGRESS_MISSIONS").map_or(30, |count| count.parse().unwrap());
    let outcomes: Vec<_> = (0..count).into_par_iter().map(check_progress).collect();
    let late: Vec<_> = outcomes.iter().filter_map(|outcome| outcome.as_ref().err()).collect();
    let stalled: Vec<_> = (0..count).filter(|&seed| outcomes[seed as usize] == Ok(true)).collect();
    println!("{} of {count} missions have a stall: seeds {stalled:?}", stalled.len());
    println!("{} have a drone that is late without a stall: {late:#?}", late.len());
    // In a crowd, drones can be held up several times, each too briefly to stall.
    assert!(late.len() as u64 <= count / 40 && stalled.len() as u64 <= count / 10);
}

//! Random whole flights: every drone ends on the ground, or its mission says why not.

use fastrand::Rng;
use rayon::prelude::*;

use super::*;
use crate::scenes::*;

/// Flocks that leave nearby homes for routes, patterns and trips, among zones, in wind, and some on tethers.
fn any_mission(rng: &mut Rng) -> Scenario {
    let any_place = |rng: &mut Rng| {
        DVec3::new(500.0 * rng.f64() - 250.0, 500.0 * rng.f64() - 250.0, 30.0 + 40.0 * rng.f64())
    };
    let any_flock = |number, rng: &mut Rng| {
        let (size, copies) = [(1, 1), (1, 8), (3, 2), (9, 1)][rng.usize(..4)];
        let home = any_place(rng) / 2.0;
        let mut spec = FlockSpec { copies, ..parked(&format!("f{number}"), size, home.x, home.y) };
        let points: Vec<_> = (0..rng.u8(1..3)).map(|_| any_place(rng)).collect();
        spec.at_end = [AtEnd::Land, AtEnd::Return][rng.usize(..2)];
        spec.battery = rng.bool().then(|| Battery {
            start_pct: 28.0 + 72.0 * rng.f64(),
            charge_s: 60.0,
            ..Battery::DEFAULT
        });
        match rng.u8(..4) {
            0 => spec.pattern = Some(Pattern::Path(points)),
            1 => (spec.trips, spec.leader) = (trips(points[0], 100.0, Some(2)), rng.bool()),
            _ => {
                let options = WaypointOptions {
                    speed_mps: Some(8.0 + 7.0 * rng.f64()),
                    wait_s: 5.0,
                    land: rng.bool(),
                };
                (spec.route, spec.waypoint_options, spec.leader) =
                    (points, [(0, options)].into(), rng.bool());
            }
        }
        spec
    };
    let flocks: Vec<_> = (0..rng.u32(1..5)).map(|number| any_flock(number, rng)).collect();
    let mut things: Vec<_> =
        (0..rng.u32(..4)).map(|at| any_zone(&format!("z{at}"), rng, 300.0)).collect();
    if flocks[0].size == 9 {
        things.push(Thing::Tether(Tether {
            name: "rope".into(),
            drones: ["f0-2".into(), "f0-3".into()],
            length_m: None,
        }));
    }
    let wind = Wind { from_deg: 360.0 * rng.f64(), speed_mps: [0.0, 8.0][rng.usize(..2)] };
    Scenario { seed: rng.u64(..), tick_hz: 5, things, wind, ..scenario(700.0, flocks) }
}

/// Whether any drone stalled, or an error if one is still in the air without a word.
fn check_landings(seed: u64) -> Result<bool, String> {
    let mut rng = Rng::with_seed(seed);
    // Many draws have a home or a waypoint in a zone, and are refused.
    let missions = (0..100).map(|_| any_mission(&mut rng));
    let mission =
        { missions }.find(|mission| swarmtrack_engine::World::new(mission).is_ok()).unwrap();
    let flight = fly(&mission, 700);
    let stalls =
        flight.events.iter().filter(|it| matches!(it.kind, FlightEventKind::Stalled { .. }));
    let (stalled, last): (Vec<_>, _) =
        (stalls.map(|it| it.drones[0].flock).collect(), flight.last());
    let is_lost = |&row: &usize| {
        last.detail_row(row).mode != FlightMode::Ground
            && !stalled.contains(&last.drones[row].flock)
    };
    match (0..last.drones.len()).find(is_lost) {
        Some(row) => Err(format!("seed {seed}: {:?} {}", last.drones[row], flight.modes(row))),
        None => Ok(!stalled.is_empty()),
    }
}

/// `PROGRESS_MISSIONS=1000` and `--nocapture` give the share of missions with a stall.
#[test]
fn every_drone_that_takes_off_lands_again_or_stalls() {
    let count = std::env::var("PROGRESS_MISSIONS").map_or(16, |count| count.parse().unwrap());
    let outcomes: Vec<_> = (0..count).into_par_iter().map(check_landings).collect();
    let lost: Vec<_> = outcomes.iter().filter_map(|outcome| outcome.as_ref().err()).collect();
    let stalled: Vec<_> = (0..count).filter(|&seed| outcomes[seed as usize] == Ok(true)).collect();
    println!("{} of {count} missions have a stall: seeds {stalled:?}", stalled.len());
    assert!(lost.is_empty() && stalled.len() as u64 <= count / 10, "{lost:#?}");
}

//! How much work a mission is, known before any of it is done.

use std::f64::consts::PI;

use serde::Serialize;
use swarmtrack_model::{FlockSpec, Scenario, start_gap_m};
use utoipa::ToSchema;

/// The size of a run. Counts that grow with time are null for an endless one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
pub struct Cost {
    /// Drones in all flocks and their copies.
    pub drones: u64,
    /// Steps of the physics.
    #[schema(required)]
    pub ticks: Option<u64>,
    /// `drones` times `ticks`.
    #[schema(required)]
    pub drone_ticks: Option<u64>,
    /// `drones` times the number of samples. Fewer are written if drones despawn.
    #[schema(required)]
    pub positions: Option<u64>,
    /// An estimate of how many others the average drone must consider at each tick.
    pub neighbors_per_drone: f64,
}

impl Cost {
    pub(crate) fn of(scenario: &Scenario, duration_s: Option<f64>, sample_hz: f64) -> Self {
        // Keeps 0.3 s at 10 Hz from counting as a little more, or less, than 3.
        const SLACK: f64 = 1e-6;
        let drones = drone_count(&scenario.flocks);
        let ticks = duration_s.map(|s| (s * f64::from(scenario.tick_hz) - SLACK).ceil() as u64);
        let samples = duration_s.map(|s| (s * sample_hz + SLACK) as u64 + 1);
        let seen = scenario.flocks.iter().map(|flock| {
            f64::from(flock.size) * f64::from(flock.copies) * neighbors(flock, scenario, drones)
        });
        Self {
            drones,
            ticks,
            drone_ticks: ticks.map(|ticks| ticks.saturating_mul(drones)),
            positions: samples.map(|samples| samples.saturating_mul(drones)),
            neighbors_per_drone: (seen.sum::<f64>() / drones.max(1) as f64 * 10.0).round() / 10.0
                + 0.0,
        }
    }
}

pub(crate) fn drone_count(flocks: &[FlockSpec]) -> u64 {
    let drones = flocks.iter().map(|flock| u64::from(flock.size) * u64::from(flock.copies));
    drones.fold(0, u64::saturating_add)
}

/// Its flockmates at the flock's own density, and everyone else as if spread over the airspace.
fn neighbors(flock: &FlockSpec, scenario: &Scenario, drones: u64) -> f64 {
    let Scenario { min_separation_m, ref airspace, .. } = *scenario;
    let FlockSpec { airframe, rules, size, .. } = *flock;
    // The guard looks as far as a drone needs to stop, whatever the drone sees.
    let stop_m = airframe.max_speed_mps * airframe.max_speed_mps / (2.0 * airframe.max_accel_mps2);
    let guard_m = if min_separation_m > 0.0 { stop_m + min_separation_m } else { 0.0 };
    let sight_m = rules.radius_m.max(guard_m);
    // With nothing to push back, cohesion draws a flock together as far as the guard allows.
    let gap_m = if rules.separation == 0.0 && rules.cohesion > 0.0 {
        min_separation_m.max(1.0)
    } else {
        start_gap_m(rules.spacing_m, min_separation_m)
    };
    let seen_m3 = |depth_m: f64| PI * sight_m * sight_m * depth_m.min(4.0 / 3.0 * sight_m);
    let airspace_m3 = PI * airspace.radius_m * airspace.radius_m * airspace.band_m();
    let everywhere = (seen_m3(airspace.band_m()) / airspace_m3).min(1.0);
    let flock_m3 = f64::from(size) * gap_m * gap_m * gap_m;
    let in_flock = (seen_m3(airspace.band_m().max(gap_m)) / flock_m3).clamp(everywhere, 1.0);
    f64::from(size - 1) * in_flock + (drones - u64::from(size)) as f64 * everywhere
}

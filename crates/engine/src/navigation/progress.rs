//! Notices drones that have stopped getting anywhere.

use std::collections::BTreeMap;

use swarmtrack_model::{FlightEventKind, FlockId, Roster, StallCause};
use swarmtrack_spatial::{Bounds, Slot};

use crate::events::EventLog;
use crate::fleet::Fleet;
use crate::params::Params;
use crate::zones::Zones;

/// Drones that have come no nearer for this long have stalled.
const STALL_S: f32 = 60.0;

/// At most this many flocks get a warning of their own.
const MOST_WARNINGS: usize = 20;

/// The least distance that counts as progress, since jostling on the spot is none.
pub(crate) fn least_progress_m(cruise_mps: f64) -> f64 {
    (0.25 * cruise_mps).min(2.0)
}

/// The same for a fixed wing, whose circles drift a little nearer while it is held up. A wing that
/// circles to climb gains twice this in a minute.
pub(super) fn least_wing_progress_m(cruise_mps: f64, vertical_mps: f64) -> f64 {
    (5.0 * cruise_mps).min(25.0 * vertical_mps)
}

/// How long something has gone without getting nearer to its goal.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct ProgressTimer {
    least_left_m: Option<f64>,
    pub idle_s: f32,
}

impl ProgressTimer {
    /// Takes one tick's distance to the goal, and the least step that counts as progress. Returns true
    /// in the one tick where it becomes a stall.
    pub fn update(&mut self, left_m: f64, step_m: f64, dt: f32) -> bool {
        if self.is_progress(left_m, step_m) {
            (self.least_left_m, self.idle_s) = (Some(left_m), 0.0);
        }
        self.least_left_m.get_or_insert(left_m);
        let was_idle_s = self.idle_s;
        self.idle_s += dt;
        was_idle_s < STALL_S && self.idle_s >= STALL_S
    }

    /// Drones that are told not to move have a step of 0, and have not stalled.
    pub fn is_progress(&self, left_m: f64, step_m: f64) -> bool {
        step_m == 0.0 || self.least_left_m.is_some_and(|least_m| left_m < least_m - step_m)
    }

    /// The distance is measured along another path from now on. That alone is no progress.
    pub fn change_path(&mut self) {
        self.least_left_m = None;
    }
}

/// The flocks that have stalled, each with the time and the cause of its first stall.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Stalls {
    first: BTreeMap<FlockId, (f64, StallCause)>,
    has_more: bool,
}

impl Stalls {
    /// `is_cut_off` says that no path leads to their goal.
    pub fn record(
        &mut self,
        slots: &[Slot],
        is_cut_off: bool,
        fleet: &Fleet,
        (zones, params): (&Zones, &Params),
        events: &mut EventLog,
    ) {
        let cause = if is_cut_off { StallCause::NoWay } else { cause(slots, fleet, zones, params) };
        for drone in fleet.ids(slots) {
            if self.first.len() < MOST_WARNINGS {
                self.first.entry(drone.flock).or_insert((params.time_s(events.tick), cause));
            }
            self.has_more |= !self.first.contains_key(&drone.flock);
        }
        events.record_by_flock(&FlightEventKind::Stalled { cause }, fleet.ids(slots));
    }

    pub fn warnings(&self, roster: &Roster) -> impl Iterator<Item = String> {
        let warning = |(&flock, &(t_s, cause)): (&FlockId, &(f64, StallCause))| {
            let why = match cause {
                StallCause::Traffic => {
                    "other drones were in the way; give them more room, or other times"
                }
                StallCause::Zone => {
                    "a zone or the edge of the airspace was in the way; move their waypoints"
                }
                StallCause::NoWay => {
                    "they found no way to their goal; check the zones, effectors and tethers"
                }
            };
            let name = roster.flock_name(flock);
            format!(
                "drones of {name} had stalled at {t_s:.0} s, after {STALL_S} s without progress: {why}"
            )
        };
        let more =
            self.has_more.then(|| "more flocks have stalled; the answer key has them all".into());
        self.first.iter().map(warning).chain(more)
    }
}

/// Blames whatever is right next to the drones, and other drones before walls.
fn cause(slots: &[Slot], fleet: &Fleet, zones: &Zones, params: &Params) -> StallCause {
    let (mut batches, mut is_at_wall) = (Vec::new(), false);
    let loiter_radii_m = fleet.profiles.tunings().iter().map(|tuning| tuning.loiter_radius_m);
    let greatest_loiter_m = loiter_radii_m.fold(0.0, f32::max);
    for &slot in slots {
        let (position, tuning) = (fleet.position(slot), fleet.tuning(slot));
        let reach_m = 1.5 * tuning.miss_m + 2.0 * tuning.loiter_radius_m + 3.0;
        // A wing is in the way wherever it may circle.
        let search_m = reach_m + 2.0 * greatest_loiter_m;
        fleet.index.batches_near(Bounds::EMPTY.with(position.as_vec3()), search_m, &mut batches);
        let mut others = batches.iter().flat_map(|&at| fleet.slots_of_batch(at as usize));
        let is_near = |other| {
            let circle_m = 2.0 * fleet.tuning(other).loiter_radius_m;
            fleet.position(other).distance(position) < f64::from(reach_m + circle_m)
        };
        if others.any(|other| slots.binary_search(&other).is_err() && is_near(other)) {
            return StallCause::Traffic;
        }
        let ignores = fleet.profile(slot).ignores;
        is_at_wall |= zones.view(ignores).clearance_m(position, reach_m.into())
            < f64::from(reach_m)
            || params.limits.for_drone(ignores).room_m(position).z < f64::from(reach_m);
    }
    if is_at_wall { StallCause::Zone } else { StallCause::NoWay }
}

//! The maneuvers that a drone flies by itself: the velocity for each, and what ends each.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3};
use swarmtrack_model::{Airframe, DroneId, FlightEventKind};
use swarmtrack_spatial::{Body, Slot, Triples};

use super::Sorties;
use super::autopilot::Autopilot;
use super::steps::Step;
use crate::fleet::{Fleet, Profile, Trigger};
use crate::navigation::ProgressTimer;
use crate::params::{Params, RESPONSE_S, WALL_MARGIN_M};
use crate::spots::SpotKind;

/// Maneuvers speed up and slow down at these shares of the airframe's limit.
const ACCEL_SHARE: f64 = 0.4;
const BRAKING_SHARE: f64 = 0.3;

/// A drone comes down at this speed from this height on, as PX4 does.
const TOUCHDOWN_MPS: f64 = 0.7;
const TOUCHDOWN_M: f64 = 2.0;

/// In its last meters a drone closes this share of the distance to its spot each second.
const GLIDE_PER_S: f64 = 0.8;

/// A drone that gets no nearer for this long gives up its spot, or ends its climb.
const LANDING_PATIENCE_S: f32 = 20.0;
const CLIMBING_PATIENCE_S: f32 = 10.0;
const LEAST_PROGRESS_M: f64 = 0.25;

/// A flyaway despawns this far from the origin.
const FLYAWAY_END_M: f64 = 500_000.0;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) enum Goal {
    /// Get above this spot. A falling drone sinks meanwhile.
    Approach {
        spot: DVec2,
        is_falling: bool,
    },
    /// Come down on it.
    Descent {
        spot: DVec2,
        is_falling: bool,
    },
    Climb {
        spot: DVec2,
        up_m: f64,
    },
    Flyaway {
        course: DVec2,
        up_m: f64,
    },
    /// A fixed wing circles down to the floor. If something keeps it from there, it is gone at this tick.
    Spiral {
        last_tick: u64,
    },
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Maneuver {
    slot: Slot,
    goal: Goal,
    timer: ProgressTimer,
}

/// One for each drone whose mode is solo, but for those that are parked.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Maneuvers {
    by_drone: BTreeMap<DroneId, Maneuver>,
    /// The fleet's layout that their slots are from.
    layout: u64,
}

/// The velocities that replace all steering for some lanes of a batch.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct SoloVelocities {
    pub lanes: u64,
    /// Those of them that are over their spot, and reach this very velocity within the tick.
    pub vertical: u64,
    pub velocity: Triples,
}

impl Maneuvers {
    pub fn start(&mut self, fleet: &Fleet, slot: Slot, goal: Goal) {
        self.by_drone
            .insert(fleet.id(slot), Maneuver { slot, goal, timer: ProgressTimer::default() });
    }

    pub fn remove(&mut self, drone: DroneId) {
        self.by_drone.remove(&drone);
    }

    /// The spot that a drone is over or makes for. A parked drone is on its spot.
    pub fn spot(&self, fleet: &Fleet, slot: Slot) -> DVec2 {
        match self.by_drone.get(&fleet.id(slot)).map(|maneuver| maneuver.goal) {
            Some(
                Goal::Approach { spot, .. } | Goal::Descent { spot, .. } | Goal::Climb { spot, .. },
            ) => spot,
            Some(Goal::Flyaway { .. } | Goal::Spiral { .. }) | None => {
                fleet.position(slot).truncate()
            }
        }
    }

    /// The height that a drone is climbing to.
    pub fn climb_end_m(&self, drone: DroneId) -> Option<f64> {
        if let Goal::Climb { up_m, .. } = self.by_drone.get(&drone)?.goal {
            Some(up_m)
        } else {
            None
        }
    }

    fn relocate(&mut self, fleet: &Fleet) {
        if std::mem::replace(&mut self.layout, fleet.layout) != fleet.layout {
            self.by_drone.retain(|&drone, maneuver| {
                fleet.rows().slot_of(drone).map(|slot| maneuver.slot = slot).is_some()
            });
        }
    }
}

impl Sorties {
    /// Leaves one item for each batch in `all`, or none if nobody is flying a maneuver.
    pub fn steer(&mut self, fleet: &Fleet, params: &Params, all: &mut Vec<SoloVelocities>) {
        self.maneuvers.relocate(fleet);
        let count = if self.maneuvers.by_drone.is_empty() { 0 } else { fleet.states.len() };
        all.resize(count, SoloVelocities::default());
        all.iter_mut().for_each(|batch| (batch.lanes, batch.vertical) = (0, 0));
        for &Maneuver { slot, goal, .. } in self.maneuvers.by_drone.values() {
            let velocity =
                goal.velocity(fleet.index.body(slot), fleet.profile(slot), params.dt.into());
            let (batch, lane) = (&mut all[slot.batch()], slot.lane());
            batch.lanes |= 1 << lane;
            batch.vertical |=
                u64::from(matches!(goal, Goal::Descent { .. } | Goal::Climb { .. })) << lane;
            batch.velocity.set(lane, velocity.as_vec3());
        }
    }
}

impl Goal {
    fn velocity(self, body: Body, profile: &Profile, dt: f64) -> DVec3 {
        let (position, velocity, airframe) =
            (body.position, body.velocity.as_dvec3(), &profile.airframe);
        let braking_mps2 = BRAKING_SHARE * airframe.max_accel_mps2;
        let step_mps = ACCEL_SHARE * airframe.max_accel_mps2 * dt;
        let centering = |offset: DVec2| {
            let wanted = if offset.length() < 0.002 { DVec2::ZERO } else { offset };
            velocity.truncate().move_towards(wanted, step_mps)
        };
        match self {
            Self::Approach { spot, is_falling } => {
                // A drone lags its desired velocity, so it steers the point where it is about to be.
                let lead = position + velocity * f64::from(RESPONSE_S);
                let (toward, left_m) = (spot - lead.truncate()).normalize_and_length();
                let speed_mps = (profile.speed_mps.max(1.0))
                    .min((2.0 * ACCEL_SHARE * airframe.max_accel_mps2 * left_m).sqrt())
                    .min(GLIDE_PER_S * left_m);
                let sinking_mps = if is_falling { airframe.max_vertical_mps(-1.0) } else { 0.0 };
                (toward * speed_mps).extend(-sinking_mps)
            }
            Self::Descent { spot, is_falling } => {
                let (offset, height_m) =
                    (spot - position.truncate(), position.z - profile.ground_m);
                // It keeps within a narrow cone over its spot, and so clear of those parked around it.
                let is_centered = offset.length() < 0.1 * height_m + 0.05;
                let wanted_mps =
                    if is_centered { descent_mps(airframe, height_m, is_falling) } else { 0.0 };
                let sinking_mps =
                    -velocity.z + (wanted_mps + velocity.z).clamp(-step_mps, step_mps);
                // Of the last two ticks, the first leaves just the height that stopping takes.
                let left_m = height_m + velocity.z * dt / 2.0;
                let most_mps = if left_m < 1e-3 {
                    0.0
                } else {
                    (left_m / dt).min((2.0 * braking_mps2 * left_m).sqrt())
                };
                let level =
                    centering(if is_centered && height_m < 0.3 { DVec2::ZERO } else { offset });
                level.extend(-sinking_mps.min(most_mps))
            }
            Self::Climb { spot, up_m } => {
                let left_m = (up_m - position.z - velocity.z.max(0.0) * dt).max(0.0);
                let wanted_mps = airframe
                    .steady_vertical_mps(1.0)
                    .min((2.0 * braking_mps2 * left_m).sqrt())
                    .min(1.5 * left_m);
                centering(spot - position.truncate())
                    .extend(velocity.z + (wanted_mps - velocity.z).clamp(-step_mps, step_mps))
            }
            Self::Flyaway { course, up_m } => {
                (course * profile.speed_mps).extend(0.3 * (up_m - position.z))
            }
            Self::Spiral { .. } => {
                let course = velocity.truncate().normalize_or(DVec2::Y);
                let turn_mps = 0.5 * airframe.max_turn_mps2() * f64::from(RESPONSE_S);
                (course * profile.speed_mps - course.perp() * turn_mps)
                    .extend(-airframe.steady_vertical_mps(-1.0))
            }
        }
    }
}

/// How fast a drone would like to sink at this height above its ground.
fn descent_mps(airframe: &Airframe, height_m: f64, is_falling: bool) -> f64 {
    if is_falling {
        return airframe.max_vertical_mps(-1.0).min(airframe.max_speed_mps);
    }
    let slowing_mps2 = (BRAKING_SHARE * airframe.max_accel_mps2).min(1.0);
    let slowed_mps2 =
        TOUCHDOWN_MPS * TOUCHDOWN_MPS + 2.0 * slowing_mps2 * (height_m - TOUCHDOWN_M).max(0.0);
    airframe.steady_vertical_mps(-1.0).min(slowed_mps2.sqrt())
}

/// What has become of a maneuver in the last tick.
#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Done,
    Blocked,
    Stalled,
    ZonesChanged,
}

impl Autopilot<'_> {
    /// Ends the maneuvers that are done or blocked. Returns the drones that are to start their present step.
    pub(super) fn check_maneuvers(&mut self) -> Vec<DroneId> {
        let (mut ready, mut gone) = (Vec::new(), Vec::new());
        for (slot, goal, outcome) in self.outcomes() {
            let drone = self.fleet.id(slot);
            match (goal, outcome) {
                (Goal::Flyaway { .. } | Goal::Spiral { .. }, Outcome::Done) => gone.push(drone),
                (Goal::Flyaway { .. } | Goal::Spiral { .. }, _) => {}
                (_, Outcome::Stalled) => self.record_stall(slot),
                (Goal::Approach { spot, .. }, Outcome::Done) => self.descend(slot, spot),
                (Goal::Descent { .. }, Outcome::Done) => {
                    self.touch_down(slot);
                    ready.push(drone);
                }
                (
                    Goal::Approach { spot, .. } | Goal::Descent { spot, .. },
                    Outcome::ZonesChanged,
                ) => {
                    if !self.can_come_down(slot, spot) {
                        self.go_around(slot);
                    }
                }
                (Goal::Approach { .. } | Goal::Descent { .. }, Outcome::Blocked) => {
                    self.give_up_spot(slot);
                    self.go_around(slot);
                }
                (Goal::Climb { up_m, .. }, Outcome::ZonesChanged) => {
                    ready.extend(self.check_climb(slot, up_m))
                }
                (Goal::Climb { .. }, Outcome::Done | Outcome::Blocked) => {
                    self.fleet.trigger(&[slot], Trigger::Climbed);
                    self.sorties.maneuvers.remove(drone);
                    self.sorties.spots.release(drone, SpotKind::Landing);
                    ready.push(drone);
                }
            }
        }
        gone.iter().for_each(|&drone| self.sorties.queues.replace(drone, [Step::Despawn]));
        [ready, gone].concat()
    }

    /// The maneuvers that something has become of, by rising id.
    fn outcomes(&mut self) -> Vec<(Slot, Goal, Outcome)> {
        let Self { sorties, fleet, params, zones, tick, .. } = self;
        let newest = zones.obstacles.newest();
        let have_zones_changed = std::mem::replace(&mut sorties.newest, newest) != newest;
        sorties.maneuvers.relocate(fleet);
        let (mut outcomes, mut climbing_flocks) = (Vec::new(), Vec::new());
        for (drone, Maneuver { slot, goal, timer }) in &mut sorties.maneuvers.by_drone {
            let (Body { position, velocity, .. }, profile) =
                (fleet.index.body(*slot), fleet.profile(*slot));
            let mut is_stuck = |left_m, patience_s| {
                let has_stalled = timer.update(left_m, LEAST_PROGRESS_M, params.dt);
                (timer.idle_s > patience_s, has_stalled)
            };
            let (is_done, (is_blocked, has_stalled)) = match *goal {
                Goal::Approach { spot, .. } => {
                    let left_m = spot.distance(position.truncate());
                    (
                        left_m < 0.6 && velocity.truncate().length() < 0.6,
                        is_stuck(left_m, LANDING_PATIENCE_S),
                    )
                }
                Goal::Descent { .. } => {
                    let left_m = position.z - profile.ground_m;
                    (
                        left_m < 0.005 && velocity == glam::Vec3::ZERO,
                        is_stuck(left_m, LANDING_PATIENCE_S),
                    )
                }
                Goal::Climb { up_m, .. } => {
                    // The guard's proof needs it to be above the floor, and to stay there if it brakes.
                    let floor_m = params.limits.for_drone(profile.ignores).floor_m;
                    let may_leave = position.z >= floor_m + WALL_MARGIN_M && velocity.z >= 0.0;
                    let is_up = may_leave && position.z > up_m - 0.5;
                    if !is_up && climbing_flocks.last() != Some(&drone.flock) {
                        climbing_flocks.push(drone.flock);
                    }
                    let (is_blocked, has_stalled) =
                        is_stuck(up_m - position.z, CLIMBING_PATIENCE_S);
                    (is_up, (is_blocked && may_leave, has_stalled))
                }
                Goal::Flyaway { .. } => {
                    (position.truncate().length() >= FLYAWAY_END_M, (false, false))
                }
                Goal::Spiral { last_tick } => {
                    (position.z < params.limits.floor_m + 2.0 || *tick >= last_tick, (false, false))
                }
            };
            let outcome = [
                (have_zones_changed, Outcome::ZonesChanged),
                (is_blocked, Outcome::Blocked),
                (is_done, Outcome::Done),
                (has_stalled, Outcome::Stalled),
            ];
            outcomes.extend(outcome.iter().find(|it| it.0).map(|it| (*slot, *goal, it.1)));
        }
        // A flock sets off together, so those that are up wait for the others until they lose patience.
        outcomes.retain(|&(slot, goal, outcome)| {
            !(matches!(goal, Goal::Climb { .. })
                && outcome == Outcome::Done
                && climbing_flocks.binary_search(&fleet.id(slot).flock).is_ok())
        });
        outcomes
    }

    pub(super) fn record_stall(&mut self, slot: Slot) {
        self.navigation.stalls.record(
            &[slot],
            false,
            self.fleet,
            (self.zones, self.params),
            self.events,
        );
    }

    pub(super) fn record_at(&mut self, slot: Slot, kind: fn(DVec3) -> FlightEventKind) {
        let drone = self.fleet.id(slot);
        self.events.record(kind(self.fleet.position(slot)), || vec![drone]);
    }
}

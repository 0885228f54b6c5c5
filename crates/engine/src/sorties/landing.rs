//! Landing: getting near the site, finding a free spot there, and coming down on it.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3};
use swarmtrack_model::{DroneId, FlightEventKind};
use swarmtrack_spatial::Slot;

use super::autopilot::Autopilot;
use super::maneuver::Goal;
use super::steps::{Site, Step};
use crate::fleet::{Mode, Trigger};
use crate::navigation::flying_together;
use crate::spots::SpotKind;

/// Navigation takes drones to a site that is further than this, since it plans around zones.
const NEAR_M: f64 = 30.0;

/// From there each flies straight to its spot, if that is in sight and no further than this.
const MOST_APPROACH_M: f64 = 250.0;

/// After so many transits, a drone takes only a spot that it can see.
const MOST_TRANSITS: u32 = 3;

/// A drone that is this near a place is on it.
const ON_SPOT_M: f64 = 1.0;

/// A drone that finds no spot looks again after this long.
const RETRY_S: f64 = 20.0;

/// Each try takes 20 s, so after this many it has been getting nowhere for a minute.
const FAILURES_IN_STALL: u32 = 3;

/// Each ring of spots that is searched has at most so many, and is at least this much wider than the last.
const MOST_IN_RING: f64 = 48.0;
const RING_GROWTH: f64 = 1.08;

/// No search reaches further.
const MOST_SEARCH_M: f64 = 1e6;

impl Autopilot<'_> {
    /// Starts or carries on the landing of flying drones of one flock.
    pub(super) fn start_landing(&mut self, slots: &[Slot], site: Site) {
        self.sorties.uses_ground = true;
        for part in flying_together(self.fleet, slots) {
            let center = mean(part.iter().map(|&slot| self.fleet.position(slot)));
            let up_m = match site {
                Site::Under(place) => place.z,
                Site::Home(Some(up_m)) => up_m,
                Site::Home(None) | Site::Here => center.z.max(self.params.limits.floor_m),
            };
            if self.fleet.profile(part[0]).airframe.wing.is_some() {
                self.bring_in_wings(&part, site, up_m);
                continue;
            }
            let mut far = Vec::new();
            for slot in part {
                let (drone, position) = (self.fleet.id(slot), self.fleet.position(slot));
                let progress = self.sorties.queues.progress(drone);
                let target = progress.target.unwrap_or_else(|| match site {
                    Site::Here => self.stopping_point(slot),
                    // A flock lands in the shape in which it flies.
                    Site::Under(place) => (place + position - center).truncate(),
                    Site::Home(_) => self.fleet.home(slot),
                });
                self.sorties
                    .queues
                    .update_progress(drone, |progress| progress.target = Some(target));
                let is_near = target.distance(position.truncate()) < NEAR_M;
                if site == Site::Here || is_near || progress.transits > 0 {
                    self.approach(slot);
                } else {
                    far.push((slot, target.extend(up_m)));
                }
            }
            if !far.is_empty() {
                let slots: Vec<_> = far.iter().map(|it| it.0).collect();
                self.start_transit(&slots, mean(far.iter().map(|it| it.1)));
            }
        }
    }

    /// A fixed wing cannot land. It circles over home, and anywhere else it comes down to the floor.
    fn bring_in_wings(&mut self, slots: &[Slot], site: Site, up_m: f64) {
        if let Site::Home(_) = site {
            let home = mean(slots.iter().map(|&slot| self.fleet.home(slot).extend(up_m)));
            if self.sorties.queues.progress(self.fleet.id(slots[0])).transits == 0 {
                return self.start_transit(slots, home);
            }
            self.navigate(slots, &Step::Hold(Some(home)));
            self.finish_step(slots);
            return;
        }
        for &slot in slots {
            let height_m = (self.fleet.position(slot).z - self.params.limits.floor_m).max(0.0);
            let descent_s = height_m / self.fleet.profile(slot).airframe.steady_vertical_mps(-1.0);
            let last_tick = self.tick + self.params.tick_at(2.0 * descent_s + 30.0);
            self.fleet.trigger(&[slot], Trigger::ClearedToLand);
            self.sorties.maneuvers.start(self.fleet, slot, Goal::Spiral { last_tick });
        }
    }

    /// Where a drone comes to rest if it brakes now.
    fn stopping_point(&self, slot: Slot) -> DVec2 {
        if self.fleet.mode(slot) == Mode::Approach && !self.is_falling(slot) {
            let spot = self.sorties.maneuvers.spot(self.fleet, slot);
            if spot.distance(self.fleet.position(slot).truncate()) < NEAR_M {
                return spot;
            }
        }
        let (body, airframe) = (self.fleet.index.body(slot), &self.fleet.profile(slot).airframe);
        let velocity = body.velocity.truncate().as_dvec2();
        let stop = body.position.truncate()
            + velocity * (velocity.length() / (2.0 * airframe.max_accel_mps2) + 1.0);
        if self.sees(slot, stop) { stop } else { body.position.truncate() }
    }

    /// Gives a drone a spot near its target, or sends it nearer to one.
    fn approach(&mut self, slot: Slot) {
        let (drone, position, is_falling) =
            (self.fleet.id(slot), self.fleet.position(slot), self.is_falling(slot));
        let must_see = is_falling || self.sorties.queues.progress(drone).transits >= MOST_TRANSITS;
        let Some(spot) = self.find_spot(slot, must_see) else {
            self.navigate(&[slot], &Step::Hold(None));
            self.give_up_spot(slot);
            return self.sorties.queues.wake_at(drone, self.tick + self.params.tick_at(RETRY_S));
        };
        if must_see
            || (spot.distance(position.truncate()) < MOST_APPROACH_M && self.sees(slot, spot))
        {
            if !self.fleet.profile(slot).ignores.drones {
                self.sorties.spots.reserve(drone, SpotKind::Landing, spot);
            }
            self.fleet.trigger(&[slot], Trigger::ClearedToLand);
            self.sorties.maneuvers.start(self.fleet, slot, Goal::Approach { spot, is_falling });
        } else {
            self.sorties.queues.update_progress(drone, |progress| progress.target = Some(spot));
            self.start_transit(&[slot], spot.extend(position.z));
        }
    }

    /// The drone's target if that is free, or else about the nearest spot that is.
    fn find_spot(&self, slot: Slot, must_see: bool) -> Option<DVec2> {
        let (state, profile) = (self.fleet.state(slot), self.fleet.profile(slot));
        let progress = self.sorties.queues.progress(state.id);
        let target = progress.target.unwrap_or(self.fleet.position(slot).truncate());
        let (apart_m, limits) =
            (self.params.min_separation_m, self.params.limits.for_drone(profile.ignores));
        let keeps_apart = self.params.separates() && !profile.ignores.drones;
        let is_usable = |spot: DVec2, gap_m: f64, margin_m: f64| {
            limits.room_m(spot.extend(0.0)).z >= margin_m
                && (!keeps_apart || self.sorties.spots.is_free(spot, gap_m, Some(state.id)))
                && self.is_clear_below(slot, spot, margin_m)
                && (!must_see || self.sees(slot, spot))
        };
        // The target itself needs only the room that the guard asks for. Other spots get enough to
        // fly to with ease.
        if progress.failures == 0 && is_usable(target, apart_m + 0.3, 1.0) {
            return Some(target);
        }
        let gap_m = 1.4 * apart_m + 1.0;
        let mut rng = self.rng.numbered(state.key.into()).numbered(progress.failures.into());
        // Whatever kept it from its last spot may still be there, so each search starts further out.
        let first_m = gap_m * f64::from(progress.failures % 8).max(0.5);
        let wider = |radius_m: &f64| Some((radius_m + gap_m / 2.0).max(radius_m * RING_GROWTH));
        let most_m = (2.0 * limits.radius_m).min(MOST_SEARCH_M);
        std::iter::successors(Some(first_m), wider)
            .take_while(|&radius_m| radius_m < most_m)
            .find_map(|radius_m| {
                let count = (2.0 * TAU * radius_m / gap_m).min(MOST_IN_RING).ceil();
                let (first, turn) = (rng.direction() * radius_m, DVec2::from_angle(TAU / count));
                let ring = std::iter::successors(Some(first), |offset| Some(turn.rotate(*offset)));
                ring.take(count as usize)
                    .map(|offset| target + offset)
                    .find(|&spot| is_usable(spot, gap_m, 2.0))
            })
    }

    /// Whether no zone lies between the drone's height and the ground at a spot.
    fn is_clear_below(&self, slot: Slot, spot: DVec2, margin_m: f64) -> bool {
        let (profile, up_m) = (self.fleet.profile(slot), self.fleet.position(slot).z);
        // The guard may have let it nearer to a zone above it than a spot has to be to one beside it.
        let top_m = (up_m - margin_m).max(profile.ground_m);
        self.zones.view(profile.ignores).is_clear(
            spot.extend(profile.ground_m),
            spot.extend(top_m),
            margin_m,
        )
    }

    /// Whether a drone can fly level and straight to above a spot. It may leave a zone that it is in.
    fn sees(&self, slot: Slot, spot: DVec2) -> bool {
        let position = self.fleet.position(slot);
        let view = self.zones.view(self.fleet.profile(slot).ignores);
        view.touching(position, spot.extend(position.z), 0.01).all(|zone| zone.contains(position))
    }

    /// Whether a landing can go on after the zones have changed. Below the floor, a falling drone has no choice.
    pub(super) fn can_come_down(&self, slot: Slot, spot: DVec2) -> bool {
        (self.is_falling(slot) && self.fleet.position(slot).z < self.params.limits.floor_m)
            || self.is_clear_below(slot, spot, 0.003)
    }

    pub(super) fn give_up_spot(&mut self, slot: Slot) {
        let drone = self.fleet.id(slot);
        self.sorties.queues.update_progress(drone, |progress| progress.failures += 1);
        if self.sorties.queues.progress(drone).failures == FAILURES_IN_STALL {
            self.record_stall(slot);
        }
    }

    /// Has a drone look for another spot. One that is coming down first climbs back into the airspace.
    pub(super) fn go_around(&mut self, slot: Slot) {
        if self.fleet.mode(slot) == Mode::Approach {
            return self.approach(slot);
        }
        let spot = self.sorties.maneuvers.spot(self.fleet, slot);
        self.sorties.queues.update_progress(self.fleet.id(slot), |progress| {
            _ = progress.target.get_or_insert(spot)
        });
        self.climb(slot, self.lowest_m(slot));
    }

    /// Whether the spot that a drone is on or over is at this site.
    pub(super) fn is_over(&self, slot: Slot, site: Site) -> bool {
        let is_at = |place: DVec2| {
            self.sorties.maneuvers.spot(self.fleet, slot).distance(place) < ON_SPOT_M
        };
        match site {
            Site::Here => true,
            Site::Under(place) => is_at(place.truncate()),
            Site::Home(_) => self.is_parked_at_home(slot) || is_at(self.fleet.home(slot)),
        }
    }

    pub(super) fn is_parked_at_home(&self, slot: Slot) -> bool {
        self.fleet.mode(slot) == Mode::Ground && !self.sorties.away.contains(&self.fleet.id(slot))
    }

    /// Lands drones on the spot that they are over. Returns those that are on it already.
    pub(super) fn land_on_own_spot(&mut self, slots: &[Slot]) -> Vec<DroneId> {
        let (parked, moving): (Vec<Slot>, Vec<Slot>) =
            slots.iter().partition(|&&slot| self.fleet.mode(slot) == Mode::Ground);
        for slot in moving {
            self.descend(slot, self.sorties.maneuvers.spot(self.fleet, slot));
        }
        self.finish_step(&parked)
    }

    pub(super) fn descend(&mut self, slot: Slot, spot: DVec2) {
        let is_falling = self.is_falling(slot);
        self.fleet.trigger(&[slot], Trigger::OverSpot);
        self.sorties.maneuvers.start(self.fleet, slot, Goal::Descent { spot, is_falling });
    }

    /// A drone that has returned is at home even if it had to take another spot than its own.
    pub(super) fn touch_down(&mut self, slot: Slot) {
        let drone = self.fleet.id(slot);
        let has_returned =
            matches!(self.sorties.queues.present(drone), Some(Step::Land(Site::Home(_))));
        if !has_returned && !self.is_over(slot, Site::Home(None)) {
            self.sorties.away.insert(drone);
        }
        self.fleet.trigger(&[slot], Trigger::TouchedDown);
        self.sorties.maneuvers.remove(drone);
        self.sorties.queues.finish(drone, &[]);
        self.record_at(slot, FlightEventKind::Landed);
    }
}

fn mean(points: impl ExactSizeIterator<Item = DVec3>) -> DVec3 {
    let count = points.len() as f64;
    points.sum::<DVec3>() / count
}

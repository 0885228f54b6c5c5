//! Commands. Each is checked in full before anything changes. None can break the guarantee: they
//! only change wishes, or bring in drones where the invariant holds.

mod parts;
mod resize;
mod select;

use std::sync::Arc;

use glam::DVec3;
use swarmtrack_airspace::Planner;
use swarmtrack_model::{Action, AtEnd, Changes, Command, EventKind, FlockSpec, Refusal};
use swarmtrack_spatial::Slot;

use crate::World;
use crate::profile::Profile;
use crate::squad::ROAMING;

impl World {
    /// Applies a command before [`Self::decide`], and returns how many drones it concerned.
    /// A refusal changes nothing.
    pub fn apply(&mut self, command: &Command) -> Result<usize, Refusal> {
        let Command { select, action } = command;
        let slots = match action {
            Action::Spawn(spec) => return self.spawn(spec),
            Action::AddFault(_) => return Ok(0),
            Action::Resize(size) => return self.resize(select, *size),
            Action::Lead(_) | Action::Wind(_) | Action::Add(_) | Action::Remove(_) => {
                return self.apply_behavior(select, action);
            }
            _ => self.select_slots(select)?,
        };
        if matches!(action, Action::Hold | Action::Roam) {
            self.release_followers(&slots);
        }
        match action {
            Action::Route { route, at_end } => self.send(&slots, route, *at_end)?,
            Action::Hold => self.hold(&slots),
            Action::Roam => self.fleet.enlist(&slots, ROAMING),
            Action::Set(changes) => self.set(&slots, changes)?,
            _ => self.despawn(&slots),
        }
        Ok(slots.len())
    }

    fn send(&mut self, slots: &[Slot], route: &[DVec3], at_end: AtEnd) -> Result<(), Refusal> {
        let parts = parts::flying_together(&self.fleet, slots);
        self.check_route(&parts, route, at_end)?;
        self.release_followers(slots);
        let route: Arc<[DVec3]> = route.into();
        for part in parts {
            let squad = self.squads.form(&route, at_end);
            self.fleet.enlist(&part, squad);
        }
        Ok(())
    }

    fn hold(&mut self, slots: &[Slot]) {
        for part in parts::flying_together(&self.fleet, slots) {
            let squad = self.squads.form_to_hold(Arc::new([]));
            self.fleet.enlist(&part, squad);
        }
    }

    pub(crate) fn despawn(&mut self, slots: &[Slot]) {
        self.leave_bands(slots);
        let gone = self.fleet.remove(slots.to_vec());
        self.log.record_by_flock(&EventKind::Despawned, gone);
    }

    fn set(&mut self, slots: &[Slot], changes: &Changes) -> Result<(), Refusal> {
        if let Some(speed_mps) = changes.speed_mps {
            for &slot in slots {
                let pilot = self.fleet.pilot(slot);
                let airframe = self.profiles.get(pilot.profile).airframe;
                let least_mps = airframe.wing.map_or(0.0, |wing| wing.min_speed_mps);
                if !(least_mps..=airframe.max_speed_mps).contains(&speed_mps) {
                    let (name, most_mps) =
                        (self.roster.drone_name(pilot.id), airframe.max_speed_mps);
                    let message = format!(
                        "is {speed_mps}, but the airframe of {name} flies from {least_mps} to {most_mps} m/s"
                    );
                    return Err(Refusal { field: "speed_mps", message });
                }
            }
        }
        self.reprofile(slots, |profile| {
            profile.speed_mps = changes.speed_mps.unwrap_or(profile.speed_mps);
            profile.rules = changes.rules.over(profile.rules);
            changes.appearance.apply_to(&mut profile.appearance);
        });
        Ok(())
    }

    /// Gives each of these drones a changed copy of its profile.
    pub(crate) fn reprofile(&mut self, slots: &[Slot], change: impl Fn(&mut Profile)) {
        let mut changed = std::collections::BTreeMap::new();
        for &slot in slots {
            let old = self.fleet.pilots[slot.batch()].profile[slot.lane()];
            let new = *changed.entry(old).or_insert_with(|| {
                let mut profile = self.profiles.get(old).clone();
                change(&mut profile);
                self.profiles.intern(profile)
            });
            self.fleet.set_profile(slot, new, self.profiles.kind(new));
        }
    }

    fn spawn(&mut self, spec: &FlockSpec) -> Result<usize, Refusal> {
        if self.roster.find_flocks(&spec.name).is_some() {
            let message = format!(
                "a flock named {} has already been declared; choose another name",
                spec.name
            );
            return Err(Refusal { field: "flock.name", message });
        }
        let now_s = self.tick() as f64 / f64::from(self.tick_hz);
        if let Some(end_s) = spec.end_s
            && (end_s * f64::from(self.tick_hz) - 1e-6).ceil() as u64 <= self.tick()
        {
            let message = format!(
                "is {end_s}, but the flight is already at {now_s} s; end_s counts from the mission's \
                 start, so raise it or leave it out"
            );
            return Err(Refusal { field: "flock.end_s", message });
        }
        self.check_zoning(spec, &mut Planner::default()).map_err(|refusal| {
            let field = match refusal.field {
                "start" => "flock.start",
                "route" => "flock.route",
                _ => "flock.pattern",
            };
            Refusal { field, ..refusal }
        })?;
        self.declare(spec);
        self.launch_due();
        Ok(spec.size as usize * spec.flying_copies().count())
    }
}

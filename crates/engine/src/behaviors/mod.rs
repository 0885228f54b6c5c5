//! What turns flocks into a scenario: wind and the V, leaders, effectors, tethers, pads and groups.
//!
//! Those that steer leave a [`Cue`](cue::Cue) for each drone before it makes its wish, so the
//! airframe and the guard have the last word as ever. One that is not in use does no work.

mod cue;
mod effector;
mod following;
mod groups;
mod leaders;
mod pad;
mod roll;
mod sets;
mod skein;
mod tether;
mod things;
mod trail;
mod wind;

use swarmtrack_model::{Action, Details, Refusal, Selection};
use swarmtrack_spatial::Slot;

use self::cue::Cues;
pub(crate) use self::cue::Sway;
use self::effector::Effectors;
use self::groups::Groups;
use self::leaders::Bands;
use self::pad::Pads;
use self::skein::Skeins;
use self::tether::Tethers;
pub(crate) use self::wind::Air;
use crate::World;
use crate::fleet::Fleet;
use crate::profile::{Profiles, Tuning};
use crate::squad::Squads;
use crate::zoning::Zoning;

#[derive(Clone, Debug, Default)]
pub(crate) struct Behaviors {
    air: Air,
    bands: Bands,
    skeins: Skeins,
    effectors: Effectors,
    tethers: Tethers,
    pads: Pads,
    groups: Groups,
    cues: Cues,
}

impl Behaviors {
    /// What the steering has to heed in this tick, if anything.
    pub fn sway(&self) -> Option<Sway<'_>> {
        Sway::new(self.air, &self.cues)
    }
}

/// The drones at the start of the tick, as the behaviors read them.
#[derive(Clone, Copy)]
struct View<'a> {
    fleet: &'a Fleet,
    profiles: &'a Profiles,
    squads: &'a Squads,
    zoning: &'a Zoning,
    dt: f32,
}

impl<'a> View<'a> {
    fn profile(&self, slot: Slot) -> u32 {
        self.fleet.pilots[slot.batch()].profile[slot.lane()]
    }

    fn tuning(&self, slot: Slot) -> &'a Tuning {
        &self.profiles.tunings()[self.profile(slot) as usize]
    }

    fn squad(&self, slot: Slot) -> u32 {
        self.fleet.pilots[slot.batch()].squad[slot.lane()]
    }

    fn course(&self, slot: Slot) -> glam::Vec2 {
        self.fleet.pilots[slot.batch()].course(slot.lane())
    }

    /// Scales how boldly a drone moves within its flock. Fixed wings that are close must keep nearly
    /// one heading and speed, or their circles would meet and the guard would step in.
    fn agility(&self, slot: Slot) -> f32 {
        if self.profiles.get(self.profile(slot)).airframe.wing.is_some() { 0.25 } else { 1.0 }
    }

    fn is_scripted(&self, slot: Slot) -> bool {
        self.squads.is_pattern(self.squad(slot))
    }
}

impl World {
    /// Applies `lead`, `wind`, `add` or `remove`, and returns how many drones that concerned.
    pub(crate) fn apply_behavior(
        &mut self,
        select: &Selection,
        action: &Action,
    ) -> Result<usize, Refusal> {
        match action {
            Action::Lead(drone) => self.lead(drone, select),
            Action::Add(things) => self.add_things(things),
            Action::Remove(name) => self.remove_things(name),
            Action::Wind(wind) => {
                self.behaviors.air = Air::new(*wind);
                Ok(self.fleet.count())
            }
            _ => unreachable!("the world applies the other commands itself"),
        }
    }

    /// Lets pads and tethers answer to the tick that has just been flown.
    pub(crate) fn notice_crossings(&mut self) {
        self.cross_pads();
        self.break_tethers();
    }

    /// Takes stock at the start of a tick, once flocks have come and gone, and before its commands.
    pub(crate) fn take_stock(&mut self) {
        self.tie_tethers();
        if self.is_whole_second() {
            self.refresh_groups();
        }
        self.group_newcomers();
    }

    /// Leaves each drone its cue. The squads have their orders by now.
    pub(crate) fn give_cues(&mut self) {
        self.end_finished_bands();
        self.tie_tethers();
        self.group_newcomers();
        self.rows.refresh(&self.fleet);

        let (terms, is_whole_second) = (self.guard.terms, self.is_whole_second());
        let view = View {
            fleet: &self.fleet,
            profiles: &self.profiles,
            squads: &self.squads,
            zoning: &self.guard.zoning,
            dt: terms.dt,
        };
        let Behaviors { air, bands, skeins, effectors, tethers, cues, .. } = &mut self.behaviors;
        cues.clear();
        bands.all_mut().iter_mut().for_each(|band| following::follow(band, view, cues));
        skeins.keep_up(view, &self.rows, bands, *air, is_whole_second, &mut self.log);
        skeins.steer(view, *air, terms.min_separation_m as f32, cues);
        tethers.steer(view, cues);
        effectors.steer(view, &self.roster, cues);
    }

    pub(crate) fn details(&self) -> Details {
        let cues = self.rows.slots().iter().map(|&slot| self.behaviors.cues.get(slot));
        let (leader, drag_relief) = cues.map(|cue| (cue.leads, cue.relief)).unzip();
        let details = self.rows.details(&self.fleet, &self.profiles);
        let group =
            if self.watch.groups { self.behaviors.groups.ids().to_vec() } else { details.group };
        Details { group, leader, drag_relief, ..details }
    }

    fn is_whole_second(&self) -> bool {
        self.tick().is_multiple_of(self.tick_hz.into())
    }
}

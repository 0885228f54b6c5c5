//! Who and what a mission holds at any time, which is what a command may refer to.
//!
//! A live command is judged by the ledger as it stands, and the flight's replay by the final one.
//! So no verdict here depends on the order of commands, and no later command turns one to a refusal.

use std::collections::HashSet;

use swarmtrack_model::{self as model, Action, AtEnd, FlockSpec, Ignores};

use crate::command::CommandDraft;
use crate::flock::{Cast, FlockDraft, Member, Palette, Speeds};
use crate::input::{Field, Object, quote};
use crate::limits::most_drones;
use crate::thing::{Kind, Names, ThingDraft};
use crate::{Command, Plan, select};

#[derive(Clone, Debug)]
pub(crate) struct Ledger {
    pub cast: Cast,
    pub names: Names,
    /// From the least speed that any flock can fly to the greatest.
    pub speeds: Speeds,
    /// What all the mission's own flocks ignore, if it has any.
    pub ignored_by_listed: Option<Ignores>,
    palette: Palette,
    /// Of the flocks that are always in the air, the one with the highest least speed, and the one
    /// with the lowest top speed.
    strictest: Option<[usize; 2]>,
}

impl Ledger {
    fn empty(sectors: u32) -> Self {
        let (names, palette) = Default::default();
        Self {
            cast: Cast::of_at_most(most_drones(sectors)),
            names,
            speeds: Speeds::NONE,
            ignored_by_listed: None,
            palette,
            strictest: None,
        }
    }

    /// Gives a mission's flocks and things their default names, colors and speeds, and refuses
    /// those that collide.
    pub fn open<'a>(
        mission: &Object,
        sectors: u32,
        flocks: &mut [FlockDraft<'a>],
        things: &mut [ThingDraft<'a>],
        commands: &mut [CommandDraft<'a>],
    ) -> Self {
        let mut ledger = Self::empty(sectors);
        let resident_count = flocks.len();
        let mut everyone = with_spawns(flocks, commands);
        let stated: HashSet<String> = everyone.iter().map(|it| it.spec.name.clone()).collect();
        everyone.iter().for_each(|flock| ledger.palette.take(&flock.spec.color));
        for flock in &mut everyone {
            ledger.dress(flock, |name| stated.contains(name));
            ledger.cast.refuse_collisions(&flock.spec, flock.object.field());
            ledger.declare(&flock.spec, flock.object.field().path());
        }
        ledger.refuse_crowd(&mission.at("flocks"), ledger.cast.drone_count());

        let later = ledger.speeds_set_by(commands);
        for (member, flock) in with_spawns(flocks, commands).into_iter().enumerate() {
            flock.settle_speeds(later[member]);
            ledger.note_flying(member, &flock.spec, member < resident_count);
        }
        for command in &*commands {
            if let Some(size) = command.size() {
                ledger.check_resize(command);
                ledger.cast.resize(select::members(&command.select, &ledger.cast).as_deref(), size);
            }
            ledger.strictest.take_if(|_| command.despawns());
            command.removed().into_iter().for_each(|name| ledger.names.note_removal(name));
        }

        let mut added: Vec<_> = commands.iter_mut().filter_map(CommandDraft::added).collect();
        things.iter().chain(added.iter().map(|it| &**it)).for_each(|it| ledger.names.reserve(it));
        things.iter_mut().for_each(|thing| ledger.names.declare(thing, false));
        added.iter_mut().for_each(|thing| ledger.names.declare(thing, true));
        ledger
    }

    /// The ledger of a mission that has been planned.
    pub fn of(plan: &Plan) -> Self {
        let (mut ledger, mission) = (Self::empty(plan.mission.sectors), &plan.mission);
        for (member, flock) in plan.scenario.flocks.iter().enumerate() {
            ledger.declare(flock, format!("flocks[{member}]"));
            ledger.note_flying(member, flock, true);
        }
        mission.zones.iter().for_each(|it| ledger.names.note_zone(it));
        mission.effectors.iter().for_each(|it| ledger.names.note(Kind::Effector, &it.name));
        mission.modifier_pads.iter().for_each(|it| ledger.names.note(Kind::Pad, &it.name));
        mission.tethers.iter().for_each(|it| ledger.names.note(Kind::Tether, &it.name));
        mission.faults.iter().for_each(|it| ledger.names.note_fault(it));
        // A command may name a flock that is spawned after it.
        let (spawns, others): (Vec<_>, Vec<_>) =
            plan.commands.iter().partition(|it| matches!(it.command.action, Action::Spawn(_)));
        for scheduled in spawns.into_iter().chain(others) {
            ledger.note(&mission.commands[scheduled.index], &scheduled.command, scheduled.index);
        }
        ledger
    }

    /// Records a settled command, which is at `index` in the mission's.
    pub fn note(&mut self, resolved: &Command, command: &model::Command, index: usize) {
        match &command.action {
            Action::Spawn(flock) => {
                self.declare(flock, format!("commands[{index}].flock"));
                self.note_flying(self.cast.members().len() - 1, flock, false);
            }
            Action::Resize(size) => {
                self.cast.resize(select::members(&command.select, &self.cast).as_deref(), *size);
            }
            Action::Despawn | Action::Route { at_end: AtEnd::Despawn, .. } => self.strictest = None,
            Action::Remove(name) => self.names.note_removal(name),
            _ => {}
        }
        resolved.zone.iter().for_each(|it| self.names.note_zone(it));
        resolved.effector.iter().for_each(|it| self.names.note(Kind::Effector, &it.name));
        resolved.modifier_pad.iter().for_each(|it| self.names.note(Kind::Pad, &it.name));
        resolved.fault.iter().for_each(|it| self.names.note_fault(it));
        resolved.tether.iter().for_each(|it| self.names.note(Kind::Tether, &it.name));
    }

    fn declare(&mut self, flock: &FlockSpec, path: String) {
        self.palette.take(&flock.color);
        self.cast.declare(flock, path);
    }

    fn note_flying(&mut self, member: usize, flock: &FlockSpec, is_listed: bool) {
        let speeds = Speeds::of(&flock.airframe);
        self.cast.set_speeds(member, speeds);
        self.speeds = self.speeds.join(speeds);
        if is_listed {
            let ignored = self.ignored_by_listed.get_or_insert(flock.ignores);
            *ignored = ignored_by_both(*ignored, flock.ignores);
        }
        if is_listed
            && flock.start_s == 0.0
            && flock.end_s.is_none()
            && flock.at_end != AtEnd::Despawn
        {
            let [fast, slow] = self.strictest.get_or_insert([member; 2]);
            if speeds.least_mps > self.cast.members()[*fast].speeds.least_mps {
                *fast = member;
            }
            if speeds.most_mps < self.cast.members()[*slow].speeds.most_mps {
                *slow = member;
            }
        }
    }

    /// The flocks, among those that are always in the air, whose speed limits are the tightest.
    pub fn strictest_residents(&self) -> impl Iterator<Item = &Member> {
        self.strictest.iter().flatten().map(|&at| &self.cast.members()[at])
    }

    /// For each member, the speeds that these commands may give it.
    fn speeds_set_by(&self, commands: &[CommandDraft]) -> Vec<Speeds> {
        let mut own = vec![Speeds::NONE; self.cast.members().len()];
        let mut shared = Speeds::NONE;
        for command in commands {
            let Some(speed) = command.speed_mps().map(Speeds::only) else { continue };
            match select::members(&command.select, &self.cast) {
                Some(members) => members.into_iter().for_each(|at| own[at] = own[at].join(speed)),
                None => shared = shared.join(speed),
            }
        }
        own.into_iter().map(|speeds| speeds.join(shared)).collect()
    }

    /// Gives a flock that states no name, or no color, one that is free.
    pub fn dress(&self, flock: &mut FlockDraft, is_reserved: impl Fn(&str) -> bool) {
        if flock.spec.name.is_empty() {
            let mut names =
                (self.cast.members().len() + 1..).map(|number| format!("flock{number}"));
            let free =
                names.find(|name| self.cast.with_flock(name).is_none() && !is_reserved(name));
            flock.spec.name = free.unwrap_or_default();
        }
        if flock.spec.color.is_empty() {
            flock.spec.color = self.palette.free();
        }
    }

    /// Refuses a flock that cannot join. It gives the number of drones with that flock.
    pub fn check_flock(&self, flock: &FlockDraft) -> u64 {
        self.cast.refuse_collisions(&flock.spec, flock.object.field());
        self.refuse_crowd(flock.object.field(), self.cast.count_with(&flock.spec))
    }

    /// Refuses a `resize` that cannot be. It gives the number of drones after any command but a spawn.
    pub fn check_resize(&self, command: &CommandDraft) -> u64 {
        let Some(size) = command.size() else { return self.cast.drone_count() };
        let (field, members) =
            (command.object.at("size"), select::members(&command.select, &self.cast));
        if let Some((flock, id)) = self.cast.cramped(members.as_deref()) {
            field.refuse(format_args!(
                "cannot change for the flock {}, whose new drones could get the id {}, which is taken",
                quote(flock),
                quote(id)
            ));
        }
        match self.cast.count_resized(members.as_deref(), size) {
            same if same == self.cast.drone_count() => same,
            more => self.refuse_crowd(&field, more),
        }
    }

    fn refuse_crowd(&self, field: &Field, drones: u64) -> u64 {
        let most = self.cast.most_drones;
        if drones > most {
            field.refuse(format_args!(
            "the mission would have {drones} drones in all (size times copies), but the most is \
             {most}; fly fewer, or split it into more sectors"
        ));
        }
        drones
    }
}

/// The mission's own flocks, and then those of its commands: the order of the cast.
pub(crate) fn with_spawns<'d, 'a>(
    flocks: &'d mut [FlockDraft<'a>],
    commands: &'d mut [CommandDraft<'a>],
) -> Vec<&'d mut FlockDraft<'a>> {
    flocks.iter_mut().chain(commands.iter_mut().filter_map(CommandDraft::spawned)).collect()
}

pub(crate) fn ignored_by_both(one: Ignores, other: Ignores) -> Ignores {
    Ignores {
        drones: one.drones && other.drones,
        zones: one.zones && other.zones,
        airspace: one.airspace && other.airspace,
    }
}

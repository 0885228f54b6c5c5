//! The flocks, drones and things that a mission has at any time, which commands may refer to.
//!
//! A live command is checked against the table so far, but its replay against the final table. For
//! the replay to be accepted, no check here may depend on the order of commands, and no later
//! command may make an earlier one invalid.

use std::collections::HashSet;

use swarmtrack_input::{Field, Object, quote};
use swarmtrack_model::{self as model, Action, AtEnd, FlockSpec, Ignores};

use crate::command::{CommandDraft, Verb};
use crate::flock::{FlockDraft, FlockEntry, FlockRegistry, Palette, RuleDistances, SpeedRange};
use crate::limits::{MAX_DRAWN_COPIES, most_drones};
use crate::thing::{ThingDraft, ThingKind, ThingNames};
use crate::{Command, Mission, Plan, select};

#[derive(Clone, Debug)]
pub(crate) struct SymbolTable {
    pub registry: FlockRegistry,
    pub names: ThingNames,
    /// From the least speed that any flock can fly to the greatest.
    pub speeds: SpeedRange,
    /// What all the mission's own flocks ignore, if it has any.
    pub ignored_by_listed: Option<Ignores>,
    /// The rules that a `set` gives to drones that it does not select by name.
    pub set_for_any: RuleDistances,
    /// How many copies have a size that the seed drew.
    drawn_copies: u64,
    palette: Palette,
    /// Of the flocks that are always in the air, the one with the highest least speed, and the one
    /// with the lowest top speed.
    strictest: Option<[usize; 2]>,
}

impl SymbolTable {
    fn empty(sectors: u32) -> Self {
        let (names, palette) = Default::default();
        Self {
            registry: FlockRegistry::new(most_drones(sectors)),
            names,
            speeds: SpeedRange::NONE,
            ignored_by_listed: None,
            set_for_any: RuleDistances::NONE,
            drawn_copies: 0,
            palette,
            strictest: None,
        }
    }

    /// Gives a mission's flocks and things their default names, colors and speeds, and refuses
    /// those that collide.
    pub fn build<'a>(
        object: &Object,
        mission: &Mission,
        flocks: &mut [FlockDraft<'a>],
        things: &mut [ThingDraft<'a>],
        commands: &mut [CommandDraft<'a>],
    ) -> Self {
        let mut symbols = Self::empty(mission.sectors);
        let listed_count = flocks.len();
        let mut all_flocks = with_spawns(flocks, commands);
        let stated: HashSet<String> = all_flocks.iter().map(|it| it.spec.name.clone()).collect();
        all_flocks.iter().for_each(|flock| symbols.palette.take(&flock.spec.color));
        for flock in &mut all_flocks {
            symbols.assign_defaults(flock, |name| stated.contains(name));
            symbols.draw(flock, mission.seed);
            symbols.check_names(flock);
            symbols.declare(&flock.spec, flock.object.field().path());
        }
        symbols.check_drone_count(&object.at("flocks"), symbols.registry.drone_count());

        let later = symbols.speeds_set_by(commands);
        for (entry, flock) in with_spawns(flocks, commands).into_iter().enumerate() {
            flock.resolve_motion(later[entry], mission);
            symbols.record_limits(entry, &flock.spec, entry < listed_count);
        }
        for command in &*commands {
            symbols.check_resize(command);
            symbols.record_verb(&command.verb);
        }

        let mut added: Vec<&mut ThingDraft> = (commands.iter_mut())
            .filter_map(
                |it| if let Verb::Add(thing) = &mut it.verb { Some(&mut **thing) } else { None },
            )
            .collect();
        things.iter().chain(added.iter().map(|it| &**it)).for_each(|it| symbols.names.reserve(it));
        things.iter_mut().for_each(|thing| symbols.names.declare(thing, false));
        added.iter_mut().for_each(|thing| symbols.names.declare(thing, true));
        symbols
    }

    /// The table of a mission that has been planned.
    pub fn of(plan: &Plan) -> Self {
        let (mut symbols, mission) = (Self::empty(plan.mission.sectors), &plan.mission);
        for (entry, flock) in plan.scenario.flocks.iter().enumerate() {
            symbols.declare(flock, format!("flocks[{entry}]"));
            symbols.record_limits(entry, flock, true);
        }
        mission.zones.iter().for_each(|it| symbols.names.record_zone(it));
        mission.effectors.iter().for_each(|it| symbols.names.record(ThingKind::Effector, &it.name));
        mission
            .modifier_pads
            .iter()
            .for_each(|it| symbols.names.record(ThingKind::ModifierPad, &it.name));
        mission.tethers.iter().for_each(|it| symbols.names.record(ThingKind::Tether, &it.name));
        mission.faults.iter().for_each(|it| symbols.names.record_fault(it));
        // A command may name a flock that is spawned after it.
        let (spawns, others): (Vec<_>, Vec<_>) =
            plan.commands.iter().partition(|it| matches!(it.command.action, Action::Spawn(_)));
        for scheduled in spawns.into_iter().chain(others) {
            symbols.record(&mission.commands[scheduled.index], &scheduled.command, scheduled.index);
        }
        symbols
    }

    /// Records a resolved command, which is at `index` in the mission's `commands`.
    pub fn record(&mut self, resolved: &Command, command: &model::Command, index: usize) {
        if let Action::Spawn(flock) = &command.action {
            self.declare(flock, format!("commands[{index}].flock"));
            self.record_limits(self.registry.entries().len() - 1, flock, false);
        }
        if let Verb::Add(thing) = &resolved.verb {
            self.names.record_thing(thing);
        }
        self.record_verb(&resolved.verb);
    }

    /// Records how a command changes the flocks and things that already exist.
    fn record_verb<P, F, T>(&mut self, verb: &Verb<P, F, T>) {
        if let Verb::Resize(resize) = verb {
            let entries = select::entries(&resize.select, &self.registry);
            self.registry.resize(entries.as_deref(), resize.size);
        } else if let Verb::Set(set) = verb {
            let distances = RuleDistances::set_by(&set.rules);
            match select::entries(&set.select, &self.registry) {
                Some(entries) => {
                    entries.into_iter().for_each(|at| self.registry.record_distances(at, distances))
                }
                None => self.set_for_any = self.set_for_any.join(distances),
            }
        } else if let Verb::Remove(remove) = verb {
            self.names.record_removal(&remove.name);
        } else if verb.despawns() {
            self.strictest = None;
        }
    }

    fn declare(&mut self, flock: &FlockSpec, path: String) {
        self.palette.take(&flock.color);
        self.drawn_copies += if flock.has_drawn_sizes() { flock.copies.into() } else { 0 };
        self.registry.declare(flock, path);
    }

    fn record_limits(&mut self, entry: usize, flock: &FlockSpec, is_listed: bool) {
        let speeds = SpeedRange::of(&flock.airframe);
        self.registry.set_speeds(entry, speeds);
        self.registry.record_distances(entry, RuleDistances::of(flock));
        self.speeds = self.speeds.join(speeds);
        if is_listed {
            let ignored = self.ignored_by_listed.get_or_insert(flock.ignores);
            *ignored = ignored_by_both(*ignored, flock.ignores);
        }
        if is_listed
            && flock.start_s == 0.0
            && flock.end_s.is_none()
            && flock.at_end != AtEnd::Despawn
            // A wing that runs down despawns.
            && (flock.battery.is_none() || flock.airframe.wing.is_none())
        {
            let [fast, slow] = self.strictest.get_or_insert([entry; 2]);
            if speeds.least_mps > self.registry.entries()[*fast].speeds.least_mps {
                *fast = entry;
            }
            if speeds.most_mps < self.registry.entries()[*slow].speeds.most_mps {
                *slow = entry;
            }
        }
    }

    /// The flocks, among those that are always in the air, whose speed limits are the tightest.
    pub fn strictest_flocks(&self) -> impl Iterator<Item = &FlockEntry> {
        self.strictest.iter().flatten().map(|&at| &self.registry.entries()[at])
    }

    /// For each flock entry, the speeds that these commands may give it.
    fn speeds_set_by(&self, commands: &[CommandDraft]) -> Vec<SpeedRange> {
        let mut own = vec![SpeedRange::NONE; self.registry.entries().len()];
        let mut shared = SpeedRange::NONE;
        for command in commands {
            let (select, speed) = if let Verb::Set(set) = &command.verb {
                (&set.select, set.speed_mps.map_or(SpeedRange::NONE, SpeedRange::only))
            } else if let Verb::Route(route) = &command.verb {
                (&route.select, SpeedRange::of_legs(&route.route))
            } else {
                continue;
            };
            match select::entries(select, &self.registry) {
                Some(entries) => entries.into_iter().for_each(|at| own[at] = own[at].join(speed)),
                None => shared = shared.join(speed),
            }
        }
        own.into_iter().map(|speeds| speeds.join(shared)).collect()
    }

    /// Gives a flock that states no name, or no color, one that is free.
    pub fn assign_defaults(&self, flock: &mut FlockDraft, is_reserved: impl Fn(&str) -> bool) {
        if flock.spec.name.is_empty() {
            let mut names =
                (self.registry.entries().len() + 1..).map(|number| format!("flock{number}"));
            let free =
                names.find(|name| self.registry.with_flock(name).is_none() && !is_reserved(name));
            flock.spec.name = free.unwrap_or_default();
        }
        if flock.spec.color.is_empty() {
            flock.spec.color = self.palette.free();
        }
    }

    /// Has the seed draw the sizes and speeds of a flock's copies, unless there are too many.
    pub fn draw(&self, flock: &mut FlockDraft, seed: u64) {
        let drawn_copies = self.drawn_copies + u64::from(flock.spec.copies);
        if flock.has_size_range() && drawn_copies > MAX_DRAWN_COPIES {
            return flock.object.at("size").refuse(format_args!(
                "would make {drawn_copies} copies in the mission with a range of sizes, but the most \
                 is {MAX_DRAWN_COPIES}; give size as one number"
            ));
        }
        flock.draw(seed);
    }

    fn check_names(&self, flock: &FlockDraft) {
        self.registry.refuse_collisions(&flock.spec, flock.object.field());
        self.registry.warn_of_part_ids(&flock.spec, flock.object.field());
    }

    /// Refuses a flock whose names collide or that is too large. Returns the new number of drones.
    pub fn check_flock(&self, flock: &FlockDraft) -> u64 {
        self.check_names(flock);
        self.check_drone_count(flock.object.field(), self.registry.count_with(&flock.spec))
    }

    /// Refuses a `resize` that would repeat an id or add too many drones. Returns the new number
    /// of drones, which for other verbs is the present one.
    pub fn check_resize(&self, command: &CommandDraft) -> u64 {
        let Verb::Resize(resize) = &command.verb else { return self.registry.drone_count() };
        let (field, entries) =
            (command.object.at("size"), select::entries(&resize.select, &self.registry));
        if let Some((flock, id)) = self.registry.growth_conflict(entries.as_deref()) {
            field.refuse(format_args!(
                "cannot change for the flock {}, whose new drones could get the id {}, which is taken",
                quote(flock),
                quote(id)
            ));
        }
        match self.registry.count_resized(entries.as_deref(), resize.size) {
            same if same == self.registry.drone_count() => same,
            more => self.check_drone_count(&field, more),
        }
    }

    fn check_drone_count(&self, field: &Field, drones: u64) -> u64 {
        let most = self.registry.most_drones;
        if drones > most {
            field.refuse(format_args!(
            "the mission would have {drones} drones in all (size times copies), but the most is \
             {most}; fly fewer, or split it into more sectors"
        ));
        }
        drones
    }
}

/// The mission's own flocks, and then those of its commands: the order of the registry.
pub(crate) fn with_spawns<'d, 'a>(
    flocks: &'d mut [FlockDraft<'a>],
    commands: &'d mut [CommandDraft<'a>],
) -> Vec<&'d mut FlockDraft<'a>> {
    let spawns = commands.iter_mut().filter_map(|it| {
        if let Verb::Spawn(spawn) = &mut it.verb { Some(&mut *spawn.flock) } else { None }
    });
    flocks.iter_mut().chain(spawns).collect()
}

pub(crate) fn ignored_by_both(one: Ignores, other: Ignores) -> Ignores {
    Ignores {
        drones: one.drones && other.drones,
        zones: one.zones && other.zones,
        airspace: one.airspace && other.airspace,
    }
}

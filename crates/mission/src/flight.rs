//! Reads and resolves the parts of a mission that refer to each other: its airspace, flocks, things
//! and commands.

use std::sync::Arc;

use swarmtrack_geodesy::LocalFrame;
use swarmtrack_input::{Field, Object};
use swarmtrack_model::{self as model, Action, FlockSpec, Scenario};

use crate::airspace::AirspaceDraft;
use crate::command::{CommandDraft, Verb};
use crate::extent::Extent;
use crate::flock::{self, FlockDraft};
use crate::geometry::{PlaceContext, Restrictions};
use crate::symbols::{SymbolTable, with_spawns};
use crate::thing::{Thing, ThingDraft, Timetable, ZoneChange};
use crate::{Airspace, Mission, ProximityRule, Scheduled, added_things, fixed_wing, proximity};

/// The result of the first pass: names and speeds are final, and Places are as they were written.
pub(crate) struct FlightDraft<'a> {
    limits: AirspaceDraft<'a>,
    flocks: Vec<FlockDraft<'a>>,
    things: Vec<ThingDraft<'a>>,
    commands: Vec<CommandDraft<'a>>,
    symbols: SymbolTable,
}

/// The result of the second pass, in local meters.
pub(crate) struct Flight {
    pub scenario: Scenario,
    /// In order of time.
    pub commands: Vec<Scheduled>,
    pub zone_changes: Vec<ZoneChange>,
    /// The zones that come into force by their own times, each once.
    pub later_zones: Vec<model::Thing>,
    pub faults: Vec<Arc<model::Fault>>,
    pub proximity: Vec<model::ProximityRule>,
    /// The mission's flocks and then its spawns, each at the greatest size that it ever has.
    pub all_flocks: Vec<FlockSpec>,
}

impl<'a> FlightDraft<'a> {
    /// Also fills in the mission's proximity rules.
    pub fn read(object: &Object<'a>, mission: &mut Mission) -> Self {
        let limits = AirspaceDraft::read(object);
        let mut flocks = flock::read_list(object);
        let mut things = ThingDraft::read_lists(object);
        let mut commands = CommandDraft::read_list(object, mission.tick_hz);
        let symbols = SymbolTable::build(object, mission, &mut flocks, &mut things, &mut commands);
        mission.proximity =
            proximity::read_list(object, mission.min_separation_m, &symbols.registry);
        let duration_s = mission.duration_s.0;
        for command in &commands {
            warn_if_late(&command.object.at("at_s"), command.at_s, duration_s);
        }
        let all_flocks = with_spawns(&mut flocks, &mut commands);
        for flock in &all_flocks {
            warn_if_late(&flock.object.at("start_s"), flock.spec.start_s, duration_s);
        }
        Self { limits, flocks, things, commands, symbols }
    }

    /// Fills in the rest of the mission. Whatever is refused is left out.
    pub fn resolve(
        mut self,
        frame: &LocalFrame,
        start_unix_ms: i64,
        mission: &mut Mission,
    ) -> Flight {
        let min_separation_m = mission.min_separation_m;
        let band = self.limits.band(self.stated_heights_m());
        let (airspace, boundary) =
            self.limits.with_boundary(PlaceContext::new(frame, &band, min_separation_m));
        let flock_objects = with_spawns(&mut self.flocks, &mut self.commands);
        let flock_objects: Vec<_> = flock_objects.iter().map(|it| it.object.clone()).collect();
        let command_objects: Vec<_> = self.commands.iter().map(|it| it.object.clone()).collect();
        let (context, symbols) =
            (PlaceContext::new(frame, &airspace, min_separation_m), &self.symbols);

        // `placed` collects the things that a default radius must hold.
        let (mut things, mut placed, mut faults) = (Vec::new(), Vec::new(), Vec::new());
        let mut timetable = Timetable::new(start_unix_ms, mission.duration_s.0);
        for draft in self.things {
            let fields = draft.fields();
            let Some((thing, action)) = draft.resolve(context, &symbols.registry) else { continue };
            if let Action::Add(local) = action {
                placed.extend(local.iter().filter(|_| thing.has_places()).cloned());
                things.extend(match &thing {
                    Thing::Zone(zone) => timetable.schedule(zone, &fields, local),
                    _ => local,
                });
            } else if let Action::AddFault(fault) = action {
                faults.push(fault);
            }
            match thing {
                Thing::Zone(zone) => mission.zones.push(zone),
                Thing::Effector(effector) => mission.effectors.push(effector),
                Thing::ModifierPad(pad) => mission.modifier_pads.push(pad),
                Thing::Tether(tether) => mission.tethers.push(tether),
                Thing::Fault(fault) => mission.faults.push(fault),
            }
        }

        let restrictions = Restrictions::new(&airspace, &things);
        let context = PlaceContext { restrictions: Some(&restrictions), ..context };
        let (mut specs, mut commands) = (Vec::new(), Vec::new());
        for draft in self.flocks {
            let later = Some(&symbols.names).filter(|_| draft.spec.start_s > 0.0);
            let (flock, spec) = draft.resolve(PlaceContext { later, ..context });
            mission.flocks.push(flock);
            specs.push(spec);
        }
        for (index, draft) in self.commands.into_iter().enumerate() {
            let Some((resolved, command)) = draft.resolve(context, symbols) else { continue };
            if matches!(&resolved.verb, Verb::Add(thing) if thing.has_places()) {
                placed.extend_from_slice(added_things(&command));
            }
            commands.push(Scheduled { at_s: resolved.at_s, index, command });
            mission.commands.push(resolved);
        }

        let all_flocks = at_greatest_size(&specs, &commands, symbols);
        commands.sort_by(|one, other| one.at_s.total_cmp(&other.at_s));
        let scenario = Scenario {
            seed: mission.seed,
            tick_hz: mission.tick_hz,
            index: mission.index.value,
            min_separation_m,
            things,
            wind: mission.wind.unwrap_or_default(),
            ..Scenario::new(airspace, specs)
        };
        let proximity = mission.proximity.iter().filter_map(ProximityRule::to_model).collect();
        let (zone_changes, later_zones) = timetable.finish();
        let mut flight =
            Flight { scenario, commands, zone_changes, later_zones, faults, proximity, all_flocks };
        let extent = Extent::of(&flight, &placed);
        self.limits.fit(&mut flight.scenario, &extent);
        flight.check_wings(&flock_objects);
        flight.check_slipstream(&flock_objects, &command_objects);
        mission.airspace = Airspace::new(&flight.scenario.airspace, boundary);
        flight
    }

    fn stated_heights_m(&self) -> impl Iterator<Item = f64> {
        let flocks = self.flocks.iter().flat_map(FlockDraft::stated_heights_m);
        let things = self.things.iter().filter_map(ThingDraft::stated_up_m);
        flocks.chain(things).chain(self.commands.iter().flat_map(|it| it.verb.stated_heights_m()))
    }
}

/// `commands` must be in the mission's order, which is that of the symbol table.
fn at_greatest_size(
    flocks: &[FlockSpec],
    commands: &[Scheduled],
    symbols: &SymbolTable,
) -> Vec<FlockSpec> {
    let spawns = commands.iter().filter_map(|it| {
        if let Action::Spawn(flock) = &it.command.action { Some(&**flock) } else { None }
    });
    let grown = |(entry, flock): (usize, &FlockSpec)| {
        let mut flock = flock.clone();
        if symbols.registry.is_resized(entry) {
            flock.resize(symbols.registry.greatest_size(entry));
        }
        flock
    };
    flocks.iter().chain(spawns).enumerate().map(grown).collect()
}

impl Flight {
    fn check_wings(&self, flock_objects: &[Object]) {
        let airspace = &self.scenario.airspace;
        for (entry, flock) in flock_objects.iter().zip(&self.all_flocks) {
            let walls = Some(airspace).filter(|_| !flock.ignores.airspace);
            fixed_wing::refuse_unfit(&entry.at("airframe"), &flock.airframe, walls);
        }
    }

    fn check_slipstream(&self, flock_objects: &[Object], command_objects: &[Object]) {
        const STILL_AIR: &str =
            "has slipstream, which does nothing in still air; give the mission a wind";
        let starts_wind = |it: &Scheduled| matches!(it.command.action, Action::Wind(wind) if wind.speed_mps > 0.0);
        if self.scenario.wind.speed_mps > 0.0 || self.commands.iter().any(starts_wind) {
            return;
        }
        for (entry, flock) in flock_objects.iter().zip(&self.all_flocks) {
            if flock.rules.slipstream > 0.0 {
                entry.at("rules").warn(STILL_AIR);
            }
        }
        for Scheduled { index, command, .. } in &self.commands {
            if matches!(&command.action, Action::Set(set) if set.rules.slipstream > Some(0.0)) {
                command_objects[*index].at("rules").warn(STILL_AIR);
            }
        }
    }
}

fn warn_if_late(field: &Field, time_s: f64, duration_s: Option<f64>) {
    if let Some(duration_s) = duration_s.filter(|duration_s| time_s > *duration_s) {
        field.warn(format_args!("{time_s} never comes: the mission ends at {duration_s} s"));
    }
}

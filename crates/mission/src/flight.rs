//! The part of a mission that decides the motion: the airspace, and everyone and everything in it.

use swarmtrack_geodesy::LocalFrame;
use swarmtrack_model::{self as model, Action, FlockSpec};

use crate::airspace::AirspaceDraft;
use crate::command::CommandDraft;
use crate::extent::Extent;
use crate::flock::{self, FlockDraft};
use crate::ground::{Barriers, Site};
use crate::input::{Field, Object};
use crate::ledger::{Ledger, with_spawns};
use crate::thing::{Thing, ThingDraft};
use crate::{Airspace, Command, Flock, Scheduled, Wind, wings};

/// The first pass: everything as it was written, with its names and speeds settled.
pub(crate) struct FlightDraft<'a> {
    min_separation_m: f64,
    turn_rate_deg_per_s: f64,
    wind: Option<Wind>,
    limits: AirspaceDraft<'a>,
    flocks: Vec<FlockDraft<'a>>,
    things: Vec<ThingDraft<'a>>,
    commands: Vec<CommandDraft<'a>>,
    pub proximity: Vec<model::ProximityRule>,
    ledger: Ledger,
}

/// The second pass, for the resolved mission.
pub(crate) struct Resolved {
    pub airspace: Airspace,
    pub wind: Option<Wind>,
    pub flocks: Vec<Flock>,
    pub things: Vec<Thing>,
    pub commands: Vec<Command>,
}

/// The second pass, for the engine.
pub(crate) struct Flight {
    /// With the default seed, tick rate and index.
    pub scenario: model::Scenario,
    /// In order of time.
    pub commands: Vec<Scheduled>,
    /// The mission's flocks and then its spawns, each at the greatest size that it ever has.
    pub everyone: Vec<FlockSpec>,
}

impl<'a> FlightDraft<'a> {
    pub fn read(mission: &Object<'a>, duration_s: Option<f64>, sectors: u32) -> Self {
        let min_separation_m = mission.number("min_separation_m", 0.0..=1000.0).unwrap_or(5.0);
        let stated_rate = mission.number("turn_rate_deg_per_s", 0.01..=90.0);
        let wind = mission.get("wind").and_then(|it| Wind::read(&it));
        let limits = AirspaceDraft::read(mission);
        let mut flocks = flock::read_list(mission, min_separation_m);
        let mut things = ThingDraft::read_lists(mission);
        let mut commands = CommandDraft::read_list(mission, min_separation_m);
        let ledger = Ledger::open(mission, sectors, &mut flocks, &mut things, &mut commands);
        let proximity = crate::proximity::read_list(mission, min_separation_m, &ledger.cast);
        for command in &commands {
            warn_if_late(&command.object.at("at_s"), command.at_s, duration_s);
        }
        let everyone = with_spawns(&mut flocks, &mut commands);
        for flock in &everyone {
            warn_if_late(&flock.object.at("start_s"), flock.spec.start_s, duration_s);
        }
        let airframes = everyone.iter().map(|flock| &flock.spec.airframe);
        let turn_rate_deg_per_s =
            stated_rate.unwrap_or_else(|| wings::default_turn_rate_deg_per_s(airframes));
        Self {
            min_separation_m,
            turn_rate_deg_per_s,
            wind,
            limits,
            flocks,
            things,
            commands,
            proximity,
            ledger,
        }
    }

    /// Whatever is refused is left out.
    pub fn settle(mut self, frame: &LocalFrame) -> (Resolved, Flight) {
        let Self { min_separation_m, turn_rate_deg_per_s, wind, .. } = self;
        let band = self.limits.band(self.stated_heights_m());
        let (airspace, boundary) = self.limits.enclose(Site::new(frame, &band, min_separation_m));
        let entries = with_spawns(&mut self.flocks, &mut self.commands);
        let entries: Vec<Object> = entries.iter().map(|flock| flock.object.clone()).collect();
        let orders: Vec<Object> = self.commands.iter().map(|it| it.object.clone()).collect();

        let (site, ledger) = (Site::new(frame, &airspace, min_separation_m), &self.ledger);
        let settled = self.things.into_iter().filter_map(|it| it.settle(site, &ledger.cast));
        let (things, local_things): (Vec<_>, Vec<_>) = settled.unzip();
        let mut drawn: Vec<_> = things
            .iter()
            .zip(&local_things)
            .filter(|(it, _)| it.is_drawn())
            .flat_map(|(_, local)| local.clone())
            .collect();
        let local_things = local_things.concat();
        let barriers = Barriers::new(&airspace, &local_things);
        let site = Site { barriers: Some(&barriers), ..site };
        let settle = |draft: FlockDraft| {
            let later = Some(&ledger.names).filter(|_| draft.spec.start_s > 0.0);
            draft.settle(Site { later, ..site })
        };
        let (flocks, specs) = self.flocks.into_iter().map(settle).unzip();
        let settle = |(index, draft): (usize, CommandDraft)| {
            let (resolved, command) = draft.settle(site, ledger)?;
            if let Action::Add(added) = &command.action
                && resolved.adds_drawn()
            {
                drawn.extend(added.iter().cloned());
            }
            let at_s = resolved.at_s;
            Some((resolved, Scheduled { at_s, index, command }))
        };
        let (commands, scheduled) =
            self.commands.into_iter().enumerate().filter_map(settle).unzip();

        let scenario = model::Scenario {
            min_separation_m,
            things: local_things,
            wind: wind.map(Into::into).unwrap_or_default(),
            turn_rate_deg_per_s,
            ..model::Scenario::new(airspace, specs)
        };
        let mut flight = Flight::new(scenario, scheduled, ledger);
        let extent = Extent::of(&flight, &drawn);
        self.limits.fit(&mut flight.scenario, &extent);
        flight.check_wings(&entries);
        flight.check_slipstream(&entries, &orders);
        let airspace = Airspace::new(&flight.scenario.airspace, boundary);
        (Resolved { airspace, wind, flocks, things, commands }, flight)
    }

    fn stated_heights_m(&self) -> impl Iterator<Item = f64> {
        let flocks = self.flocks.iter().flat_map(FlockDraft::stated_heights_m);
        let things = self.things.iter().filter_map(ThingDraft::stated_up_m);
        flocks.chain(things).chain(self.commands.iter().flat_map(CommandDraft::stated_heights_m))
    }
}

impl Flight {
    /// `commands` are in the mission's order.
    fn new(scenario: model::Scenario, mut commands: Vec<Scheduled>, ledger: &Ledger) -> Self {
        let spawns = commands.iter().filter_map(|scheduled| match &scheduled.command.action {
            Action::Spawn(flock) => Some(&**flock),
            _ => None,
        });
        let grown = |(member, flock): (usize, &FlockSpec)| FlockSpec {
            size: ledger.cast.greatest_size(member),
            ..flock.clone()
        };
        let everyone = scenario.flocks.iter().chain(spawns).enumerate().map(grown).collect();
        commands.sort_by(|one, other| one.at_s.total_cmp(&other.at_s));
        Self { scenario, commands, everyone }
    }

    fn check_wings(&self, entries: &[Object]) {
        let model::Scenario { ref airspace, turn_rate_deg_per_s, .. } = self.scenario;
        for (entry, flock) in entries.iter().zip(&self.everyone) {
            let walls = Some(airspace).filter(|_| !flock.ignores.airspace);
            wings::refuse_unfit(&entry.at("airframe"), &flock.airframe, turn_rate_deg_per_s, walls);
        }
    }

    fn check_slipstream(&self, entries: &[Object], orders: &[Object]) {
        const STILL_AIR: &str =
            "has slipstream, which does nothing in still air; give the mission a wind";
        let blows = |it: &Scheduled| matches!(it.command.action, Action::Wind(wind) if wind.speed_mps > 0.0);
        if self.scenario.wind.speed_mps > 0.0 || self.commands.iter().any(blows) {
            return;
        }
        for (entry, flock) in entries.iter().zip(&self.everyone) {
            if flock.rules.slipstream > 0.0 {
                entry.at("rules").warn(STILL_AIR);
            }
        }
        for Scheduled { index, command, .. } in &self.commands {
            if matches!(&command.action, Action::Set(set) if set.rules.slipstream > Some(0.0)) {
                orders[*index].at("rules").warn(STILL_AIR);
            }
        }
    }
}

fn warn_if_late(field: &Field, time_s: f64, duration_s: Option<f64>) {
    if let Some(duration_s) = duration_s.filter(|duration_s| time_s > *duration_s) {
        field.warn(format_args!("{time_s} never comes: the mission ends at {duration_s} s"));
    }
}

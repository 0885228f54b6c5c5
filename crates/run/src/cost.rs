//! What a tick costs after commands, so that a server can hold live ones to its limits.
//!
//! An estimate looks at every flock and every thing, which is too slow to do for each of thousands of
//! commands. So each command only adds the most that it could cost to the last estimate, and a new
//! one is made when that sum passes a limit.

use swarmtrack_engine::World;
use swarmtrack_mission::{Cost, Growth, Observers, Plan};
use swarmtrack_model::{Command, FlockId, FlockSpec, Roster, Rules, Scenario, Selection};

use crate::Run;
use crate::effects::Effects;

impl Run {
    /// Asks `limits` whether ticks may cost what they would after this live command, counting the
    /// spawns that are still scheduled. Its refusal comes with the field to blame.
    pub fn admit<E>(
        &mut self,
        command: &Command,
        limits: impl Fn(Cost) -> Result<(), E>,
    ) -> Result<(), (&'static str, E)> {
        let Some(field) = cost_field(command, self.roster()) else { return Ok(()) };
        let adds_fault = Effects::of(&command.action).added_fault.is_some();
        let observers = Observers {
            proximity: &self.plan.proximity,
            faults: self.injector.faults().len() + usize::from(adds_fault),
            sample_hz: self.plan.sample_hz,
        };
        let bound = self.costs.bound.map(|before| {
            before.at_most_after(
                self.costs.growth(command, &self.world),
                &self.plan.scenario,
                observers,
            )
        });
        let cost = bound.filter(|&bound| limits(bound).is_ok()).unwrap_or_else(|| {
            let spawns = self.pending().filter(|it| Effects::of(&it.action).spawned.is_some());
            let commands = [command].into_iter().chain(spawns);
            self.costs.cost_with(commands, &self.world, &self.plan, observers)
        });
        limits(cost).map_err(|excess| (field, excess))?;
        self.costs.admitted = Some(cost);
        Ok(())
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct CostEstimator {
    /// The spec of each roster entry, as commands have changed it. If a command changed only some of
    /// an entry's drones, the entry keeps the costlier of the old and the new values.
    specs: Vec<FlockSpec>,
    /// At least the cost of a tick now, if that is known.
    #[serde(skip)]
    bound: Option<Cost>,
    /// What `bound` becomes if the live command that was admitted last applies.
    #[serde(skip)]
    admitted: Option<Cost>,
}

impl CostEstimator {
    pub fn new(scenario: &Scenario) -> Self {
        Self { specs: scenario.flocks.clone(), bound: None, admitted: None }
    }

    /// Notes that a live command has applied.
    pub fn note_live(&mut self, command: &Command, roster: &Roster) {
        if cost_field(command, roster).is_some() {
            self.bound = self.admitted.take();
        }
    }

    /// Notes that a scheduled command is due. Of those, only the spawns are counted in advance.
    pub fn note_scheduled(&mut self, command: &Command, roster: &Roster) {
        if cost_field(command, roster).is_some() && Effects::of(&command.action).spawned.is_none() {
            (self.bound, self.admitted) = (None, None);
        }
    }

    /// Records a command that has applied.
    pub fn record(&mut self, Command { select, action }: &Command, world: &World) {
        let (effects, roster) = (Effects::of(action), world.roster());
        self.specs.extend(effects.spawned.cloned());
        if let Some(size) = effects.new_size {
            self.change(select, world, |spec, is_whole| {
                spec.resize(if is_whole { size } else { spec.size.max(size) });
            });
        }
        if let Some(changes) = effects.new_rules {
            self.change(select, world, |spec, is_whole| {
                let (old, new) = (spec.rules, changes.over(spec.rules));
                spec.rules = if is_whole { new } else { costlier(old, new) };
            });
        }
        if let Some(&destination) = effects.destination.filter(|_| may_gather(select, roster)) {
            self.change(select, world, |spec, _| spec.route = vec![destination]);
        }
    }

    /// The most that a command adds or changes.
    fn growth(&self, Command { select, action }: &Command, world: &World) -> Growth {
        let effects = Effects::of(action);
        let mut growth = Growth {
            new_drones: effects.spawned.map_or(0, FlockSpec::drone_count),
            changed_drones: 0,
            things: world.thing_count() as u64,
            new_things: effects.added_things.len() as u64,
        };
        if effects.new_size.is_some()
            || effects.new_rules.is_some()
            || effects.destination.is_some()
        {
            for spec in self.selected(select, world).0.into_iter().map(|entry| &self.specs[entry]) {
                growth.changed_drones += spec.drone_count();
                growth.new_drones +=
                    u64::from(effects.new_size.unwrap_or(0)) * u64::from(spec.copies);
            }
        }
        growth
    }

    /// The cost of a tick if these commands applied now.
    fn cost_with<'a>(
        &self,
        commands: impl Iterator<Item = &'a Command> + Clone,
        world: &World,
        plan: &Plan,
        observers: Observers,
    ) -> Cost {
        let now_s = world.tick() as f64 / f64::from(plan.scenario.tick_hz);
        let mut drones = vec![0; self.specs.len()];
        let scene = world.scene();
        for state in &scene.flocks {
            drones[state.entry] = state.drone_count as u32;
        }
        let mut after = self.clone();
        for (spec, drones) in after.specs.iter_mut().zip(drones) {
            let have_all_begun = spec.start_s + spec.stagger_s * f64::from(spec.copies) < now_s;
            if have_all_begun && drones == 0 {
                spec.copies = 0;
            }
        }
        commands.clone().for_each(|command| after.record(command, world));
        after.specs.retain(|spec| spec.copies > 0);
        let added: Vec<_> = commands.flat_map(|it| Effects::of(&it.action).added_things).collect();
        Cost::of_tick(&plan.scenario, &after.specs, scene.things.iter().chain(added), observers)
    }

    /// Calls `change` with each entry that the selection may touch, and whether all of it is selected.
    fn change(&mut self, select: &Selection, world: &World, change: impl Fn(&mut FlockSpec, bool)) {
        let (entries, are_whole) = self.selected(select, world);
        entries.into_iter().for_each(|entry| change(&mut self.specs[entry], are_whole));
    }

    /// The entries that a selection may touch, and whether it takes all of each.
    fn selected(&self, select: &Selection, world: &World) -> (Vec<usize>, bool) {
        let roster = world.roster();
        match select {
            Selection::Everyone => ((0..self.specs.len()).collect(), true),
            Selection::Flock(name) => {
                roster.find_flocks(name).map_or_else(Default::default, |flocks| {
                    let entry = roster.entry_index(FlockId(flocks.start));
                    (vec![entry], flocks.len() == self.specs[entry].copies as usize)
                })
            }
            Selection::Group(_) | Selection::GroupOf(_) | Selection::Drones(_) => {
                let drones = world.select(select).unwrap_or_default();
                let mut entries: Vec<_> =
                    drones.iter().map(|it| roster.entry_index(it.flock)).collect();
                entries.dedup();
                (entries, false)
            }
        }
    }
}

/// The field to blame if a command makes ticks too costly. `None` if it cannot.
fn cost_field(Command { select, action }: &Command, roster: &Roster) -> Option<&'static str> {
    let effects = Effects::of(action);
    effects.cost_field.filter(|_| effects.destination.is_none() || may_gather(select, roster))
}

/// Whether sending the selection to one place brings many flocks together.
fn may_gather(select: &Selection, roster: &Roster) -> bool {
    match select {
        Selection::Everyone => true,
        Selection::Flock(name) => roster.find_flocks(name).is_some_and(|all| all.len() > 1),
        Selection::Group(_) | Selection::GroupOf(_) | Selection::Drones(_) => false,
    }
}

fn costlier(old: Rules, new: Rules) -> Rules {
    Rules {
        radius_m: old.radius_m.max(new.radius_m),
        spacing_m: old.spacing_m.min(new.spacing_m),
        separation: old.separation.min(new.separation),
        cohesion: old.cohesion.max(new.cohesion),
        ..new
    }
}

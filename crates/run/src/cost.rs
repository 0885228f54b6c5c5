//! What a tick costs after commands, so that a server can hold live ones to its limits.

use swarmtrack_engine::World;
use swarmtrack_mission::{Cost, Observers, Plan};
use swarmtrack_model::{Command, FlockId, FlockSpec, Roster, Rules, Scenario, Selection};

use crate::effects::Effects;

/// The spec of each roster entry, as commands have changed it. If a command changed only some of
/// an entry's drones, the entry keeps the costlier of the old and the new values.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct CostEstimator(Vec<FlockSpec>);

impl CostEstimator {
    pub fn new(scenario: &Scenario) -> Self {
        Self(scenario.flocks.clone())
    }

    /// Records a command that has applied.
    pub fn record(&mut self, Command { select, action }: &Command, roster: &Roster) {
        let effects = Effects::of(action);
        self.0.extend(effects.spawned.cloned());
        if let Some(size) = effects.new_size {
            self.change(select, roster, |spec, is_whole| {
                spec.resize(if is_whole { size } else { spec.size.max(size) });
            });
        }
        if let Some(changes) = effects.new_rules {
            self.change(select, roster, |spec, is_whole| {
                let (old, new) = (spec.rules, changes.over(spec.rules));
                spec.rules = if is_whole { new } else { costlier(old, new) };
            });
        }
        if let Some(&destination) = effects.destination.filter(|_| may_gather(select, roster)) {
            self.change(select, roster, |spec, _| spec.route = vec![destination]);
        }
    }

    /// The cost of a tick if these commands applied now, with this many faults in force.
    pub fn cost_with<'a>(
        &self,
        commands: impl Iterator<Item = &'a Command> + Clone,
        world: &World,
        plan: &Plan,
        faults: usize,
    ) -> Cost {
        let now_s = world.tick() as f64 / f64::from(plan.scenario.tick_hz);
        let mut drones = vec![0; self.0.len()];
        let scene = world.scene();
        for state in &scene.flocks {
            drones[state.entry] = state.drone_count as u32;
        }
        let mut after = self.clone();
        for (spec, drones) in after.0.iter_mut().zip(drones) {
            let have_all_begun = spec.start_s + spec.stagger_s * f64::from(spec.copies) < now_s;
            if have_all_begun && drones == 0 {
                spec.copies = 0;
            }
        }
        commands.clone().for_each(|command| after.record(command, world.roster()));
        after.0.retain(|spec| spec.copies > 0);
        let observers = Observers { proximity: &plan.proximity, faults, sample_hz: plan.sample_hz };
        let added: Vec<_> = commands.flat_map(|it| Effects::of(&it.action).added_things).collect();
        Cost::of_tick(&plan.scenario, &after.0, scene.things.iter().chain(added), observers)
    }

    /// Calls `change` with each entry that the selection may touch, and whether all of it is selected.
    fn change(
        &mut self,
        select: &Selection,
        roster: &Roster,
        change: impl Fn(&mut FlockSpec, bool),
    ) {
        let Selection::Flock(name) = select else {
            let is_whole = *select == Selection::Everyone;
            return self.0.iter_mut().for_each(|spec| change(spec, is_whole));
        };
        if let Some(flocks) = roster.find_flocks(name) {
            let spec = &mut self.0[roster.entry_index(FlockId(flocks.start))];
            change(spec, flocks.len() == spec.copies as usize);
        }
    }
}

/// Whether sending the selection to one place brings many flocks together.
pub fn may_gather(select: &Selection, roster: &Roster) -> bool {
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

//! What a tick costs after commands, so that a server can hold live ones to its limits.

use swarmtrack_engine::World;
use swarmtrack_mission::{Cost, Onlookers, Plan, added_things};
use swarmtrack_model::{Action, Command, FlockId, FlockSpec, Roster, Rules, Scenario, Selection};

/// Each roster entry as commands have left it. Where one changed only some of an entry's drones,
/// the entry counts as the costlier of before and after.
#[derive(Clone, Debug)]
pub(crate) struct Load(Vec<FlockSpec>);

impl Load {
    pub fn new(scenario: &Scenario) -> Self {
        Self(scenario.flocks.clone())
    }

    /// Takes in a command that has applied.
    pub fn note(&mut self, Command { select, action }: &Command, roster: &Roster) {
        match action {
            Action::Spawn(spec) => self.0.push(FlockSpec::clone(spec)),
            Action::Resize(size) => self.change(select, roster, |spec, is_whole| {
                spec.size = if is_whole { *size } else { spec.size.max(*size) };
            }),
            Action::Set(changes) => self.change(select, roster, |spec, is_whole| {
                let (old, new) = (spec.rules, changes.rules.over(spec.rules));
                spec.rules = if is_whole { new } else { costlier(old, new) };
            }),
            Action::Route { route, .. } if may_gather(select, roster) => {
                self.change(select, roster, |spec, _| {
                    spec.route = Vec::from_iter(route.last().copied())
                });
            }
            _ => {}
        }
    }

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
        let mut load = self.clone();
        for (spec, drones) in load.0.iter_mut().zip(drones) {
            let have_all_begun = spec.start_s + spec.stagger_s * f64::from(spec.copies) < now_s;
            if have_all_begun && drones == 0 {
                spec.copies = 0;
            }
        }
        commands.clone().for_each(|command| load.note(command, world.roster()));
        load.0.retain(|spec| spec.copies > 0);
        let onlookers = Onlookers { proximity: &plan.proximity, faults, sample_hz: plan.sample_hz };
        let added: Vec<_> = commands.flat_map(added_things).collect();
        Cost::of_tick(&plan.scenario, &load.0, scene.things.iter().chain(added), onlookers)
    }

    /// Calls `change` for each entry that the selection may touch, and says if it covers all of it.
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
        _ => false,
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

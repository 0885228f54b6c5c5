//! What each action means in a mission with sectors: when it is refused, and which sectors get it.

use swarmtrack_input::quote;
use swarmtrack_model::{Action, Command, Failure, Selection, Thing};

use super::narrow::Narrowing;
use super::refusals::Check;

impl Check<'_> {
    pub fn command(&mut self, path: &str, Command { select, action }: &Command, is_goto: bool) {
        if let Selection::Group(_) = select {
            return self.selection(path, ".select", select);
        }
        match action {
            Action::Route { route, .. } => {
                let Some(sector) = self.only_sector_of(select) else {
                    let message = "has drones in several sectors, which cannot all fly to one \
                                   place; select those of one";
                    return self.refuse(path, ".select", message.into());
                };
                let places: Vec<_> = route.iter().map(|it| it.truncate()).collect();
                self.stays_in(path, if is_goto { ".to" } else { ".route" }, sector, &places);
            }
            Action::Lead(id) if self.only_sector_of(select) != self.split.sector_of_drone(id) => {
                let message = format!(
                    "has drones outside the sector of {}, which it cannot lead; select its flock",
                    quote(id)
                );
                self.refuse(path, ".select", message);
            }
            Action::Spawn(flock) => self.flock(&format!("{path}.flock"), flock),
            Action::Add(things) => {
                for thing in things {
                    let field = if let Thing::Tether(_) = thing { "tether" } else { "effector" };
                    self.thing(&format!("{path}.{field}"), thing);
                }
            }
            Action::AddFault(fault) => self.selection(path, ".fault.select", &fault.select),
            Action::Fail(Failure::Flyaway) => {
                let message = "a flyaway cannot go with sectors, since drones on two sides of a border \
                               never see each other; remove one of the two";
                self.refuse(path, ".what", message.into());
            }
            Action::Takeoff(_)
            | Action::Land
            | Action::Return
            | Action::Resume
            | Action::Fail(_) => {}
            Action::Hold | Action::Roam | Action::Despawn | Action::Set(_) => {}
            Action::Lead(_) | Action::Resize(_) | Action::Wind(_) | Action::Remove(_) => {}
        }
    }
}

impl Narrowing<'_> {
    /// The part of a command that concerns this sector, if any does.
    pub fn command(&self, Command { select, action }: &Command) -> Option<Command> {
        let action = match action {
            Action::Spawn(flock) => Action::Spawn(self.flock(flock).into()),
            Action::Add(things) => {
                Action::Add(Some(self.things(things)).filter(|it| !it.is_empty())?)
            }
            Action::Lead(id) => self.has_drone(id).then(|| action.clone())?,
            Action::Route { .. } | Action::Hold | Action::Roam | Action::Despawn => action.clone(),
            Action::Set(_) | Action::Resize(_) | Action::Wind(_) => action.clone(),
            Action::Takeoff(_) | Action::Land | Action::Return | Action::Resume => action.clone(),
            Action::Fail(_) | Action::AddFault(_) | Action::Remove(_) => action.clone(),
        };
        Some(Command { select: self.selection(select)?, action })
    }
}

//! Things come into the airspace with the mission or by `add`, and leave it by `remove`.

use swarmtrack_model::{AppearanceChanges, Effector, Refusal, Scenario, Scene, Thing};

use super::Air;
use super::effector::Source;
use super::groups::Groups;
use crate::World;

/// Commands add no more things than this, so that an endless run stays bounded.
const MOST_THINGS: usize = 10_000;

impl World {
    /// Sets up the wind and the mission's things, once its first flocks are in the air.
    pub(crate) fn start_behaviors(&mut self, scenario: &Scenario) {
        self.behaviors.air = Air::new(scenario.wind);
        self.behaviors.groups = Groups::after(scenario.sector.map_or(0, |it| it.id_base()));
        let needs_groups = |thing: &&Thing| matches!(thing, Thing::Effector(effector) if effector.select.needs_groups());
        let (later, first): (Vec<_>, Vec<_>) = scenario.things.iter().partition(needs_groups);
        self.watch.groups |= !later.is_empty();
        first.into_iter().for_each(|thing| self.place_thing(thing));
        self.take_stock();
        for thing in later {
            if let Err(Refusal { message, .. }) = self.check_thing(thing) {
                self.warnings.push(format!("effector {} acts on nobody: {message}", thing.name()));
            }
            self.place_thing(thing);
        }
    }

    /// The command `add`.
    pub(super) fn add_things(&mut self, things: &[Thing]) -> Result<usize, Refusal> {
        let mut concerned = 0;
        for thing in things {
            if self.thing_names().any(|name| name == thing.name()) {
                let message = format!(
                    "something named {} is already in the airspace; remove it, or choose another name",
                    thing.name()
                );
                return Err(Refusal { field: name_field(thing), message });
            }
            concerned += self.check_thing(thing)?;
        }
        if self.thing_names().count() + things.len() > MOST_THINGS {
            let message =
                format!("the airspace holds at most {MOST_THINGS} things; remove some first");
            return Err(Refusal { field: "do", message });
        }
        things.iter().for_each(|thing| self.place_thing(thing));
        self.guard.zoning.add(things);
        self.tie_tethers();
        Ok(concerned)
    }

    /// The command `remove`.
    pub(super) fn remove_things(&mut self, name: &str) -> Result<usize, Refusal> {
        if !self.thing_names().any(|known| known == name) {
            let message = format!(
                "nothing named {name} is in the airspace; it may have been removed, or have broken"
            );
            return Err(Refusal { field: "name", message });
        }
        self.behaviors.effectors.remove(name);
        self.behaviors.pads.remove(name);
        self.guard.zoning.remove(name);
        self.behaviors.tethers.remove(name);
        Ok(0)
    }

    /// How many drones a thing would concern, if it can be added now.
    fn check_thing(&self, thing: &Thing) -> Result<usize, Refusal> {
        let refuse = |field, message: &str| Err(Refusal { field, message: message.into() });
        match thing {
            Thing::Effector(Effector { select, .. }) => match self.select_slots(select) {
                Ok(slots) => Ok(slots.len()),
                Err(refusal) => Err(Refusal { field: "effector.select", ..refusal }),
            },
            Thing::ModifierPad(pad) if pad.set == AppearanceChanges::default() => refuse(
                "modifier_pad.set",
                "the pad sets nothing; give it a shape, a color or flockable",
            ),
            Thing::ModifierPad(_) => Ok(0),
            Thing::Tether(tether) => match self.find_drones(&tether.drones, "tether.drones")?.len()
            {
                2 => Ok(2),
                _ => {
                    refuse("tether.drones", "both ends are the same drone; name two different ones")
                }
            },
            Thing::Zone(_) => Ok(0),
        }
    }

    fn place_thing(&mut self, thing: &Thing) {
        match thing {
            Thing::Effector(effector) => {
                let group =
                    effector.select.needs_groups().then(|| self.select(&effector.select).ok());
                self.behaviors
                    .effectors
                    .add(Source::new(effector.clone(), group.flatten().unwrap_or_default()));
            }
            Thing::ModifierPad(pad) => self.behaviors.pads.add(pad.clone()),
            Thing::Tether(tether) => self.behaviors.tethers.add(tether.clone()),
            Thing::Zone(_) => {}
        }
    }

    fn thing_names(&self) -> impl Iterator<Item = &String> {
        let behaviors = &self.behaviors;
        (behaviors.effectors.all().map(|effector| &effector.name))
            .chain(behaviors.pads.all().iter().map(|pad| &pad.name))
            .chain(behaviors.tethers.all().map(|tether| &tether.name))
            .chain(self.zones().iter().map(|zone| &zone.name))
    }

    /// Adds the wind, the zones, the effectors, the pads and the unbroken tethers to a scene.
    pub(crate) fn with_behaviors(&self, mut scene: Scene) -> Scene {
        let behaviors = &self.behaviors;
        scene.things.extend(self.zones().iter().cloned().map(Thing::Zone));
        scene.things.extend(behaviors.effectors.all().cloned().map(Thing::Effector));
        scene.things.extend(behaviors.pads.all().iter().cloned().map(Thing::ModifierPad));
        scene.things.extend(behaviors.tethers.tied().cloned().map(Thing::Tether));
        Scene { wind: behaviors.air.wind, ..scene }
    }

    pub(crate) fn tether_warning(&self) -> Option<String> {
        let tether = self.behaviors.tethers.waiting().first()?;
        let (name, [one, other]) = (&tether.name, &tether.drones);
        Some(format!(
            "tether {name} has not been tied, since {one} and {other} have not been in the air together"
        ))
    }
}

fn name_field(thing: &Thing) -> &'static str {
    match thing {
        Thing::Zone(_) => "zone.name",
        Thing::Effector(_) => "effector.name",
        Thing::ModifierPad(_) => "modifier_pad.name",
        Thing::Tether(_) => "tether.name",
    }
}

//! Holds a command against the mission around it.

use swarmtrack_model::{self as model, Action, Changes, Ignores, Selection};

use super::Command;
use super::draft::{CommandDraft, Deed};
use crate::flock::{Cast, Member, Speeds, refuse_speed};
use crate::ground::{Site, Walk};
use crate::input::{Field, quote};
use crate::ledger::{Ledger, ignored_by_both};
use crate::select;
use crate::thing::Thing;

impl CommandDraft<'_> {
    /// The command for the resolved mission and for the engine.
    pub fn settle(self, site: Site, ledger: &Ledger) -> Option<(Command, model::Command)> {
        let Self { object, at_s, select, id, verb, deed } = self;
        let (cast, site) = (&ledger.cast, Site { later: Some(&ledger.names), ..site });
        select::refuse_unknown(&object.at("select"), &select, cast);
        let mut resolved = Command {
            at_s,
            id,
            r#do: verb,
            select: crate::Select::of(&select),
            ..Command::default()
        };
        let walk = || Walk::new(Site { ignores: ignored_by_all(&select, ledger), ..site });
        let action = match deed {
            Deed::Goto(to) => {
                let (to, point) = walk().settle(&to)?;
                resolved.to = Some(to);
                Action::Route { route: vec![point], at_end: model::AtEnd::Hold }
            }
            Deed::Route(drafts, at_end) => {
                let mut walk = walk();
                let (places, route) = drafts.iter().filter_map(|it| walk.settle(it)).unzip();
                (resolved.route, resolved.at_end) = (Some(places), Some(at_end));
                Action::Route { route, at_end: at_end.into() }
            }
            Deed::Hold => Action::Hold,
            Deed::Roam => Action::Roam,
            Deed::Despawn => Action::Despawn,
            Deed::Set(changes) => {
                if let Some(speed_mps) = changes.speed_mps {
                    refuse_unflyable(&object.at("speed_mps"), speed_mps, &select, ledger);
                }
                resolved.show(&changes);
                Action::Set(*changes)
            }
            Deed::Lead(drone) => {
                select::refuse_unknown_drone(&object.at("drone"), &drone, cast);
                resolved.drone = Some(drone.clone());
                Action::Lead(drone)
            }
            Deed::Spawn(draft) => {
                let (flock, spec) = draft.settle(site);
                resolved.flock = Some(Box::new(flock));
                Action::Spawn(Box::new(spec))
            }
            Deed::Resize(size) => {
                resolved.size = Some(size);
                Action::Resize(size)
            }
            Deed::Wind(wind) => {
                resolved.wind = Some(wind);
                Action::Wind(wind.into())
            }
            Deed::Add(draft) => {
                let (thing, things) = draft.settle(site, cast)?;
                match thing {
                    Thing::Zone(it) => resolved.zone = Some(Box::new(it)),
                    Thing::Effector(it) => resolved.effector = Some(Box::new(it)),
                    Thing::Pad(it) => resolved.modifier_pad = Some(Box::new(it)),
                    Thing::Tether(it) => resolved.tether = Some(Box::new(it)),
                    Thing::Fault(it, fault) => {
                        resolved.fault = Some(it);
                        let action = Action::AddFault(fault);
                        return Some((resolved, model::Command { select, action }));
                    }
                }
                Action::Add(things)
            }
            Deed::Remove(name) => {
                ledger.names.refuse_unknown(&object.at("name"), &name);
                resolved.name = Some(name.clone());
                Action::Remove(name)
            }
        };
        Some((resolved, model::Command { select, action }))
    }
}

impl Command {
    /// Whether it adds a thing that is written with Places.
    pub(crate) fn adds_drawn(&self) -> bool {
        self.effector.is_some()
            || self.zone.as_ref().is_some_and(|zone| zone.is_drawn())
            || self.modifier_pad.as_ref().is_some_and(|pad| pad.area.is_drawn())
    }

    fn show(&mut self, changes: &Changes) {
        let Changes { speed_mps, rules, appearance } = changes.clone();
        self.speed_mps = speed_mps;
        self.rules = (rules != model::RuleChanges::default()).then(|| rules.into());
        (self.shape, self.color, self.flockable) =
            (appearance.shape, appearance.color, appearance.flockable);
    }
}

fn named<'c>(selection: &Selection, cast: &'c Cast) -> Option<Vec<&'c Member>> {
    Some(select::members(selection, cast)?.iter().map(|&at| &cast.members()[at]).collect())
}

/// What every drone that a selection can match ignores. Without names, the mission's own flocks decide.
fn ignored_by_all(selection: &Selection, ledger: &Ledger) -> Ignores {
    match named(selection, &ledger.cast) {
        Some(members) => members.iter().map(|it| it.ignores).reduce(ignored_by_both),
        None => ledger.ignored_by_listed,
    }
    .unwrap_or_default()
}

/// Refuses a speed that is sure to be beyond someone whom it selects. The engine judges the rest.
fn refuse_unflyable(field: &Field, speed_mps: f64, selection: &Selection, ledger: &Ledger) {
    let sure = named(selection, &ledger.cast).unwrap_or_else(|| match selection {
        Selection::Everyone => ledger.strictest_residents().collect(),
        _ => Vec::new(),
    });
    if let Some(member) = sure.iter().find(|member| !member.speeds.holds(speed_mps)) {
        let whose = format!(" of the flock {}", quote(&member.name));
        refuse_speed(field, speed_mps, member.speeds, &whose);
    } else if ledger.speeds != Speeds::NONE {
        refuse_speed(field, speed_mps, ledger.speeds, " of every flock");
    }
}

//! Checks a command against its mission, and turns it into an action in local meters.

use swarmtrack_input::{Field, quote};
use swarmtrack_model::{
    self as model, Action, AppearanceChanges, AtEnd, Changes, Ignores, Selection,
};

use super::verb::{Goto, Route, Set, Spawn};
use super::{Command, CommandDraft, Verb};
use crate::flock::{FlockEntry, FlockRegistry, SpeedRange, refuse_speed};
use crate::geometry::{PlaceContext, RouteResolver};
use crate::select;
use crate::symbols::{SymbolTable, ignored_by_both};

impl CommandDraft<'_> {
    /// The command for the resolved mission and for the engine.
    pub fn resolve(
        self,
        context: PlaceContext,
        symbols: &SymbolTable,
    ) -> Option<(Command, model::Command)> {
        let Self { object, at_s, id, verb } = self;
        let registry = &symbols.registry;
        let context = PlaceContext { later: Some(&symbols.names), ..context };
        let checked = |select: &Selection| {
            select::refuse_unknown(&object.at("select"), select, registry);
            select.clone()
        };
        let resolver = |select: &Selection| {
            RouteResolver::new(PlaceContext { ignores: ignored_by_all(select, symbols), ..context })
        };
        let everyone = Selection::Everyone;
        let (select, action, verb) = match verb {
            Verb::Goto(Goto { select, to }) => {
                let selected = checked(&select);
                let (to, point) = resolver(&select).resolve(&to)?;
                let action = Action::Route { route: vec![point], at_end: AtEnd::Hold };
                (selected, action, Verb::Goto(Goto { select, to }))
            }
            Verb::Route(Route { select, route, at_end }) => {
                let selected = checked(&select);
                let (route, points) = resolver(&select).resolve_all(&route);
                let action = Action::Route { route: points, at_end: at_end.value };
                (selected, action, Verb::Route(Route { select, route, at_end }))
            }
            Verb::Hold(it) => (checked(&it.select), Action::Hold, Verb::Hold(it)),
            Verb::Roam(it) => (checked(&it.select), Action::Roam, Verb::Roam(it)),
            Verb::Despawn(it) => (checked(&it.select), Action::Despawn, Verb::Despawn(it)),
            Verb::Set(set) => {
                let Set { select, speed_mps, rules, shape, color, flockable } = (*set).clone();
                let selected = checked(&select);
                if let Some(speed_mps) = speed_mps {
                    refuse_unflyable(&object.at("speed_mps"), speed_mps, &select, symbols);
                }
                let appearance = AppearanceChanges { shape, color, flockable };
                (selected, Action::Set(Changes { speed_mps, rules, appearance }), Verb::Set(set))
            }
            Verb::Lead(lead) => {
                let selected = checked(&lead.select);
                select::refuse_unknown_drone(&object.at("drone"), &lead.drone, registry);
                (selected, Action::Lead(lead.drone.clone()), Verb::Lead(lead))
            }
            Verb::Spawn(spawn) => {
                let (flock, spec) = spawn.flock.resolve(context);
                (everyone, Action::Spawn(spec.into()), Verb::Spawn(Spawn { flock: flock.into() }))
            }
            Verb::Resize(it) => (checked(&it.select), Action::Resize(it.size), Verb::Resize(it)),
            Verb::Wind(it) => (everyone, Action::Wind(it.wind), Verb::Wind(it)),
            Verb::Add(draft) => {
                let (thing, action) = draft.resolve(context, registry)?;
                (everyone, action, Verb::Add(thing.into()))
            }
            Verb::Remove(it) => {
                symbols.names.refuse_unknown(&object.at("name"), &it.name);
                (everyone, Action::Remove(it.name.clone()), Verb::Remove(it))
            }
        };
        Some((Command { at_s, id, verb }, model::Command { select, action }))
    }
}

/// The flock entries that a selection names, if it selects by name.
fn named<'c>(selection: &Selection, registry: &'c FlockRegistry) -> Option<Vec<&'c FlockEntry>> {
    Some(select::entries(selection, registry)?.iter().map(|&at| &registry.entries()[at]).collect())
}

/// What all the selected drones ignore. If the selection names no flocks, this is what all entries
/// of the mission's `flocks` ignore.
fn ignored_by_all(selection: &Selection, symbols: &SymbolTable) -> Ignores {
    match named(selection, &symbols.registry) {
        Some(entries) => entries.iter().map(|it| it.ignores).reduce(ignored_by_both),
        None => symbols.ignored_by_listed,
    }
    .unwrap_or_default()
}

/// Refuses a speed that some selected drone certainly cannot fly. The engine checks the other
/// cases.
fn refuse_unflyable(field: &Field, speed_mps: f64, selection: &Selection, symbols: &SymbolTable) {
    let sure = named(selection, &symbols.registry).unwrap_or_else(|| match selection {
        Selection::Everyone => symbols.strictest_flocks().collect(),
        _ => Vec::new(),
    });
    if let Some(entry) = sure.iter().find(|entry| !entry.speeds.holds(speed_mps)) {
        let whose = format!(" of the flock {}", quote(&entry.name));
        refuse_speed(field, speed_mps, entry.speeds, &whose);
    } else if symbols.speeds != SpeedRange::NONE {
        refuse_speed(field, speed_mps, symbols.speeds, " of every flock");
    }
}

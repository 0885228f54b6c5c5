//! Checks a command against its mission, and turns it into an action in local meters.

use std::collections::BTreeMap;

use swarmtrack_input::{Field, quote};
use swarmtrack_model::{
    self as model, Action, AppearanceChanges, AtEnd, Changes, Ignores, RuleChanges, Selection,
};

use super::verb::{Goto, Route, Set, Spawn};
use super::{Command, CommandDraft, Verb};
use crate::flock::{
    FlockEntry, FlockRegistry, SpeedRange, option, refuse_speed, warn_of_unseen_spacing,
};
use crate::geometry::{PlaceContext, RouteResolver, waypoint_options};
use crate::symbols::{SymbolTable, ignored_by_both};
use crate::{Place, select};

impl CommandDraft<'_> {
    /// The command for the resolved mission and for the engine.
    pub fn resolve(
        self,
        context: PlaceContext,
        symbols: &SymbolTable,
    ) -> Option<(Command, model::Command)> {
        swarmtrack_cancel::checkpoint();
        let Self { object, at_s, id, verb } = self;
        let registry = &symbols.registry;
        let context = PlaceContext { later: Some(&symbols.names), ..context };
        let checked = |select: &Selection| {
            select::refuse_unknown(&object.at("select"), select, registry);
            select.clone()
        };
        let resolver = |select: &Selection| {
            RouteResolver::for_selection(PlaceContext {
                ignores: ignored_by_all(select, symbols),
                ..context
            })
        };
        let everyone = Selection::Everyone;
        let (select, action, verb) = match verb {
            Verb::Goto(Goto { select, to }) => {
                let selected = checked(&select);
                let (to, point) = resolver(&select).resolve(&to)?;
                let action = Action::Route {
                    route: vec![point],
                    kept_heights: kept_heights(&[to]),
                    options: BTreeMap::new(),
                    is_goto: true,
                    at_end: AtEnd::Hold,
                };
                (selected, action, Verb::Goto(Goto { select, to }))
            }
            Verb::Route(Route { select, route, at_end }) => {
                let selected = checked(&select);
                for waypoint in &route {
                    if let Some(speed_mps) = waypoint.options.speed_mps {
                        refuse_unflyable(
                            &option(waypoint, "speed_mps"),
                            speed_mps,
                            &select,
                            symbols,
                        );
                    }
                }
                if let Some(stop) = route.iter().find(|it| it.options.land) {
                    refuse_wings(&option(stop, "land"), &select, symbols);
                } else if at_end.value == AtEnd::Land {
                    refuse_wings(&object.at("at_end"), &select, symbols);
                }
                let (route, points) = resolver(&select).resolve_all(&route);
                let action = Action::Route {
                    route: points,
                    kept_heights: kept_heights(&route),
                    options: waypoint_options(&route),
                    is_goto: false,
                    at_end: at_end.value,
                };
                (selected, action, Verb::Route(Route { select, route, at_end }))
            }
            Verb::Hold(it) => (checked(&it.select), Action::Hold, Verb::Hold(it)),
            Verb::Roam(it) => (checked(&it.select), Action::Roam, Verb::Roam(it)),
            Verb::Takeoff(it) => {
                let context =
                    PlaceContext { ignores: ignored_by_all(&it.select, symbols), ..context };
                it.up_m.map_or(Some(()), |up_m| context.check_height(&object.at("up_m"), up_m))?;
                (checked(&it.select), Action::Takeoff(it.up_m), Verb::Takeoff(it))
            }
            Verb::Land(it) => {
                refuse_wings(&object.at("do"), &it.select, symbols);
                (checked(&it.select), Action::Land, Verb::Land(it))
            }
            Verb::Return(it) => (checked(&it.select), Action::Return, Verb::Return(it)),
            Verb::Resume(it) => (checked(&it.select), Action::Resume, Verb::Resume(it)),
            Verb::Fail(it) => (checked(&it.select), Action::Fail(it.failure()), Verb::Fail(it)),
            Verb::Despawn(it) => (checked(&it.select), Action::Despawn, Verb::Despawn(it)),
            Verb::Set(set) => {
                let Set { select, speed_mps, rules, shape, color, flockable } = (*set).clone();
                let selected = checked(&select);
                if let Some(speed_mps) = speed_mps {
                    refuse_unflyable(&object.at("speed_mps"), speed_mps, &select, symbols);
                }
                check_spacing(&object.at("rules"), &rules, &select, symbols);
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

fn kept_heights(route: &[Place]) -> Vec<usize> {
    (0..route.len()).filter(|&waypoint| route[waypoint].up_m.is_none()).collect()
}

/// Warns of a `set` that leaves a flock's spacing beyond its sight, whatever other commands set.
fn check_spacing(field: &Field, set: &RuleChanges, selection: &Selection, symbols: &SymbolTable) {
    /// Bounds the work for each command in a mission of very many entries.
    const MOST_ENTRIES: usize = 1000;
    match (set.spacing_m, set.radius_m) {
        (None, None) => return,
        (Some(spacing_m), Some(radius_m)) => {
            return warn_of_unseen_spacing(field, spacing_m, radius_m, "");
        }
        (Some(_), None) | (None, Some(_)) => {}
    }
    let after = |entry: &FlockEntry| {
        let own = entry.distances.join(symbols.set_for_any);
        (set.spacing_m.unwrap_or(own.spacing_m), set.radius_m.unwrap_or(own.radius_m))
    };
    let is_unseen = |entry: &&FlockEntry| after(entry).0 > after(entry).1;
    let entries = named(selection, &symbols.registry)
        .unwrap_or_else(|| symbols.registry.entries().iter().take(MOST_ENTRIES).collect());
    // A group may hold drones of any flock, so the slip is certain only if it is one for all.
    if selection.needs_groups() && !entries.iter().all(is_unseen) {
        return;
    }
    if let Some(entry) = entries.into_iter().find(is_unseen) {
        let (spacing_m, radius_m) = after(entry);
        let whose = format!(" of the flock {}", quote(&entry.name));
        warn_of_unseen_spacing(field, spacing_m, radius_m, &whose);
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
    let sure = surely_selected(selection, symbols);
    if let Some(entry) = sure.iter().find(|entry| !entry.speeds.holds(speed_mps)) {
        let whose = format!(" of the flock {}", quote(&entry.name));
        refuse_speed(field, speed_mps, entry.speeds, &whose);
    } else if symbols.speeds != SpeedRange::NONE {
        refuse_speed(field, speed_mps, symbols.speeds, " of every flock");
    }
}

/// Refuses a landing that is certainly for a fixed wing. The engine checks the other cases.
fn refuse_wings(field: &Field, selection: &Selection, symbols: &SymbolTable) {
    // Only a wing has a least speed.
    if let Some(wing) =
        surely_selected(selection, symbols).iter().find(|entry| entry.speeds.least_mps > 0.0)
    {
        field.refuse(format_args!(
            "cannot land the flock {}: it is of fixed wings, and only a multirotor can land; select the \
             multirotors, or have it return and circle over home",
            quote(&wing.name)
        ));
    }
}

/// Entries that a selection is sure to have drones of. For everyone, only those with the tightest speed limits.
fn surely_selected<'c>(selection: &Selection, symbols: &'c SymbolTable) -> Vec<&'c FlockEntry> {
    named(selection, &symbols.registry).unwrap_or_else(|| match selection {
        Selection::Everyone => symbols.strictest_flocks().collect(),
        _ => Vec::new(),
    })
}

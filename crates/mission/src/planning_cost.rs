//! How much there is to read and to plan in a mission, apart from flying it.

use std::collections::HashMap;

use geo::CoordsIter;
use swarmtrack_model::{Action, FlockSpec, Pattern, Region, Selection, Thing, ZoneKind};

use crate::added_things;
use crate::flight::Flight;

/// See [`crate::Cost::vertices`].
pub(crate) fn vertices(flight: &Flight) -> u64 {
    let of_flock = |flock: &FlockSpec| match &flock.pattern {
        Some(Pattern::Path(points)) => points.len(),
        _ => flock.route.len(),
    };
    let of_region = |region: &Region| match region {
        Region::Circle { .. } => 1,
        Region::Polygons(polygons) => polygons.coords_count(),
    };
    let of_thing = |thing: &Thing| match thing {
        Thing::Zone(zone) => of_region(&zone.region),
        Thing::ModifierPad(pad) => of_region(&pad.region),
        Thing::Effector(_) | Thing::Tether(_) => 0,
    };
    (flight.all_flocks.iter().map(of_flock))
        .chain(commanded_routes(flight).map(|(_, legs)| legs))
        .chain(all_things(flight).map(of_thing))
        .chain(flight.scenario.airspace.boundary.iter().map(of_region))
        .sum::<usize>() as u64
}

/// See [`crate::Cost::planned_legs`].
pub(crate) fn planned_legs(flight: &Flight) -> u64 {
    let is_no_fly = |it: &Thing| matches!(it, Thing::Zone(zone) if zone.kind == ZoneKind::NoFly);
    if flight.scenario.airspace.boundary.is_none() && !all_things(flight).any(is_no_fly) {
        return 0;
    }
    let flocks = || flight.all_flocks.iter();
    let copies: HashMap<_, _> = flocks().map(|it| (&it.name, u64::from(it.copies))).collect();
    let all_copies = flocks().map(|it| u64::from(it.copies)).sum();
    let commanded = commanded_routes(flight).map(|(select, legs)| {
        let groups = match select {
            Selection::Everyone => all_copies,
            Selection::Flock(name) => copies.get(name).copied().unwrap_or(1),
            Selection::Group(_) | Selection::GroupOf(_) | Selection::Drones(_) => 1,
        };
        groups.saturating_mul(legs as u64)
    });
    let own = flocks().map(|flock| u64::from(flock.copies) * flock.route.len() as u64);
    own.chain(commanded).fold(0, u64::saturating_add)
}

/// Each command that gives a route: whom it is for, and its number of legs.
fn commanded_routes(flight: &Flight) -> impl Iterator<Item = (&Selection, usize)> {
    flight.commands.iter().filter_map(|it| match &it.command.action {
        Action::Route { route, .. } => Some((&it.command.select, route.len())),
        _ => None,
    })
}

fn all_things(flight: &Flight) -> impl Iterator<Item = &Thing> {
    let added = flight.commands.iter().flat_map(|it| added_things(&it.command));
    flight.scenario.things.iter().chain(added)
}

//! Describes what is in force, for a client that draws it.

use std::collections::{BTreeMap, BTreeSet};

use swarmtrack_model::{FlockState, RouteState, Scene, Thing};

use crate::behaviors::Behaviors;
use crate::fleet::Fleet;
use crate::navigation::Navigation;
use crate::zones::Zones;

pub(crate) fn describe(
    fleet: &Fleet,
    navigation: &Navigation,
    zones: &Zones,
    behaviors: &Behaviors,
) -> Scene {
    let things = (zones.all().iter().cloned().map(Thing::Zone))
        .chain(behaviors.effectors.all().cloned().map(Thing::Effector))
        .chain(behaviors.modifier_pads.all().cloned().map(Thing::ModifierPad))
        .chain(behaviors.tethers.tied().cloned().map(Thing::Tether));
    Scene {
        things: things.collect(),
        wind: behaviors.drag.wind,
        flocks: flocks(fleet),
        routes: routes(fleet, navigation),
    }
}

/// Each roster entry that has drones in the air, with the values of its first one.
fn flocks(fleet: &Fleet) -> Vec<FlockState> {
    let mut entries = BTreeMap::new();
    for slot in fleet.index.slots() {
        let entry = fleet.roster.entry_index(fleet.id(slot).flock);
        let (count, first) = entries.entry(entry).or_insert((0, slot));
        *count += 1;
        if fleet.id(slot) < fleet.id(*first) {
            *first = slot;
        }
    }
    let describe = |(entry, (drone_count, first))| {
        let profile = fleet.profile(first);
        let appearance = profile.appearance.clone();
        FlockState {
            entry,
            drone_count,
            speed_mps: profile.speed_mps,
            rules: profile.rules,
            appearance,
        }
    };
    entries.into_iter().map(describe).collect()
}

fn routes(fleet: &Fleet, navigation: &Navigation) -> Vec<RouteState> {
    let mut first_flocks = BTreeMap::new();
    for slot in fleet.index.slots() {
        if let Some(group) = fleet.mode(slot).group() {
            let first = first_flocks.entry(group).or_insert(fleet.id(slot).flock);
            *first = fleet.id(slot).flock.min(*first);
        }
    }
    let routes =
        first_flocks.into_iter().filter_map(|(group, flock)| navigation.describe(group, flock));
    let mut routes: Vec<_> = routes.collect();
    routes.sort_by_key(|route| route.flock);
    // Copies share their route, which is listed once.
    let mut seen = BTreeSet::new();
    routes.retain(|route| route.pattern.is_some() || seen.insert(route.waypoints.as_ptr()));
    routes.dedup_by(|one, other| one.pattern.is_some() && one.pattern == other.pattern);
    routes
}

//! Describes what is in force, for a client that draws it.

use std::collections::{BTreeMap, BTreeSet};

use swarmtrack_model::{FlockState, Scene};

use crate::World;

impl World {
    /// The things, rules and routes of this instant.
    pub fn scene(&self) -> Scene {
        let (mut entries, mut squads) = (BTreeMap::new(), BTreeMap::new());
        for pilot in self.fleet.index.slots().map(|slot| self.fleet.pilot(slot)) {
            let (count, first, profile) = entries
                .entry(self.roster.entry_index(pilot.id.flock))
                .or_insert((0, pilot.id, pilot.profile));
            *count += 1;
            if pilot.id < *first {
                (*first, *profile) = (pilot.id, pilot.profile);
            }
            let flock = squads.entry(pilot.squad).or_insert(pilot.id.flock);
            *flock = pilot.id.flock.min(*flock);
        }
        let flocks = entries.into_iter().map(|(entry, (drone_count, _, profile))| {
            let profile = self.profiles.get(profile);
            FlockState {
                entry,
                drone_count,
                speed_mps: profile.speed_mps,
                rules: profile.rules,
                appearance: profile.appearance.clone(),
            }
        });
        let mut routes: Vec<_> = squads
            .into_iter()
            .filter_map(|(squad, flock)| self.squads.describe(squad, flock))
            .collect();
        routes.sort_by_key(|route| route.flock);
        // Copies share their route.
        let mut seen = BTreeSet::new();
        routes.retain(|route| route.pattern.is_some() || seen.insert(route.waypoints.as_ptr()));
        routes.dedup_by(|one, other| one.pattern.is_some() && one.pattern == other.pattern);
        self.with_behaviors(Scene { flocks: flocks.collect(), routes, ..Scene::default() })
    }
}

//! Every navigation group, by number. A number is used again once its drones are gone.

use std::collections::BTreeMap;

use super::pattern::PatternGroup;
use super::route_group::RouteGroup;
use super::setpoint::Setpoint;
use crate::fleet::{Fleet, NavGroupId};

/// So many groups without drones may wait for the next tick, on top of one for each drone.
const SPARE_GROUPS: usize = 1024;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct GroupTable {
    /// None for a free number, and for one that a pattern has.
    pub routes: Vec<Option<RouteGroup>>,
    pub patterns: BTreeMap<NavGroupId, PatternGroup>,
    /// The setpoint that each route group got when all drones were last steered. It keeps that until
    /// they are again, so only a group that is new since then is navigated in between.
    pub kept: Vec<Option<Setpoint>>,
    free: Vec<NavGroupId>,
}

impl Default for GroupTable {
    /// The first number stands for no group.
    fn default() -> Self {
        Self { routes: vec![None], kept: vec![None], patterns: BTreeMap::new(), free: Vec::new() }
    }
}

impl GroupTable {
    pub fn is_empty(&self) -> bool {
        self.routes.len() == self.free.len() + 1
    }

    /// Whether every group has a setpoint to keep, so that none has to be navigated.
    pub fn are_all_kept(&self) -> bool {
        self.kept.iter().flatten().count() + self.free.len() + 1 == self.routes.len()
    }

    /// Takes a number for a route group, or with None for a pattern.
    pub fn insert(&mut self, group: Option<RouteGroup>) -> NavGroupId {
        let number = self.free.pop().unwrap_or_else(|| {
            self.routes.push(None);
            self.kept.push(None);
            self.routes.len() as u32 - 1
        });
        self.routes[number as usize] = group;
        number
    }

    /// Frees the groups that have no drones, once there are many. A tick does that too, but each
    /// command before it may start a new group for every flock.
    pub fn free_unused(&mut self, fleet: &Fleet) {
        if self.routes.len() - self.free.len() <= 2 * fleet.count() + SPARE_GROUPS {
            return;
        }
        let mut is_unused = vec![true; self.routes.len()];
        let used = fleet.index.slots().filter_map(|slot| fleet.mode(slot).group());
        used.chain(self.free.iter().copied()).for_each(|number| is_unused[number as usize] = false);
        (1..is_unused.len()).filter(|&at| is_unused[at]).for_each(|at| self.free(at as NavGroupId));
    }

    pub fn free(&mut self, number: NavGroupId) {
        self.routes[number as usize] = None;
        self.kept[number as usize] = None;
        self.patterns.remove(&number);
        self.free.push(number);
    }
}

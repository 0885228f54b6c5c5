//! Every navigation group, by number. A number is used again once its drones are gone.

use std::collections::BTreeMap;

use super::pattern::PatternGroup;
use super::route_group::RouteGroup;
use crate::fleet::NavGroupId;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct GroupTable {
    /// None for a free number, and for one that a pattern has.
    pub routes: Vec<Option<RouteGroup>>,
    pub patterns: BTreeMap<NavGroupId, PatternGroup>,
    free: Vec<NavGroupId>,
}

impl Default for GroupTable {
    /// The first number stands for no group.
    fn default() -> Self {
        Self { routes: vec![None], patterns: BTreeMap::new(), free: Vec::new() }
    }
}

impl GroupTable {
    pub fn is_empty(&self) -> bool {
        self.routes.len() == self.free.len() + 1
    }

    /// Takes a number for a route group, or with None for a pattern.
    pub fn insert(&mut self, group: Option<RouteGroup>) -> NavGroupId {
        let number = self.free.pop().unwrap_or_else(|| {
            self.routes.push(None);
            self.routes.len() as u32 - 1
        });
        self.routes[number as usize] = group;
        number
    }

    pub fn free(&mut self, number: NavGroupId) {
        self.routes[number as usize] = None;
        self.patterns.remove(&number);
        self.free.push(number);
    }
}

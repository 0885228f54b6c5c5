//! What turns flocks into a scenario: wind and the V, leaders, effectors, tethers, pads and groups.

use swarmtrack_kernel::Slot;
use swarmtrack_model::{Action, Refusal, Selection};

use crate::World;

impl World {
    /// The drones of a selection by group.
    pub(crate) fn select_group(&self, _selection: &Selection) -> Result<Vec<Slot>, Refusal> {
        Err(Refusal { field: "select", message: "groups are not built in this version".into() })
    }

    /// Applies `lead`, `wind`, `add` or `remove`, and returns how many drones that concerned.
    pub(crate) fn apply_behavior(
        &mut self,
        _select: &Selection,
        _action: &Action,
    ) -> Result<usize, Refusal> {
        Err(Refusal { field: "do", message: "this command is not built in this version".into() })
    }
}

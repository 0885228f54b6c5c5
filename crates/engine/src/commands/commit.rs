//! A command that has passed its checks.

use swarmtrack_model::Refusal;

use crate::state::SavedState;

/// What each verb returns. It gets the state by shared reference, so a refusal cannot change it.
pub(super) type Validated<'a> = Result<Commit<'a>, Refusal>;

/// The change that a command makes. It cannot fail.
pub(crate) struct Commit<'a> {
    drone_count: usize,
    change: Box<dyn FnOnce(&mut SavedState) + 'a>,
}

impl<'a> Commit<'a> {
    /// `drone_count` is how many drones the command is for.
    pub(super) fn new(drone_count: usize, change: impl FnOnce(&mut SavedState) + 'a) -> Self {
        Self { drone_count, change: Box::new(change) }
    }

    /// Changes the state that it was validated against, and returns how many drones it was for.
    pub fn apply(self, state: &mut SavedState) -> usize {
        (self.change)(state);
        self.drone_count
    }
}

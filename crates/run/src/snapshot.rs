//! A run between two ticks, as bytes. Only the build that wrote them can read them.

use std::sync::Arc;

use swarmtrack_mission::Plan;
use swarmtrack_model::snapshot;

use crate::Run;

/// Why a snapshot cannot be written or read.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct SnapshotError(#[from] postcard::Error);

impl Run {
    /// All that the flight so far has changed, except for the list of its live commands. The run
    /// must have one sector, and a tick left to fly.
    pub fn snapshot(&self) -> Result<Vec<u8>, SnapshotError> {
        // Every field is named, so that a new one cannot be forgotten.
        let Self {
            plan: _,
            world,
            queue,
            costs,
            injector,
            recorder,
            sequence,
            own_pool: _,
            schedule,
            ticks_flown,
        } = self;
        debug_assert!(sequence.is_none() && !self.is_over());
        let saved = (world, queue, costs, injector, recorder, schedule, ticks_flown);
        Ok(snapshot::scope(|| postcard::to_stdvec(&saved))?)
    }

    /// A run that flies on exactly as the one that the snapshot was taken of, which had this plan.
    /// Pass that run's live commands to [`Self::record`] before it takes another.
    pub fn from_snapshot(plan: Arc<Plan>, bytes: &[u8]) -> Result<Self, SnapshotError> {
        let (world, queue, costs, injector, recorder, schedule, ticks_flown) =
            snapshot::scope(|| postcard::from_bytes(bytes))?;
        Ok(Self {
            plan,
            world,
            queue,
            costs,
            injector,
            recorder,
            sequence: None,
            own_pool: None,
            schedule,
            ticks_flown,
        })
    }

    /// The number of the first sample in the coming tick, if that has any.
    pub fn coming_sample(&self) -> Option<u64> {
        self.schedule.clone().next_in(self.ticks_flown).map(|due| due.seq)
    }
}

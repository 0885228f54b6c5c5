//! A leader's trail. A follower that a wall has cut off follows that, and not the leader itself.

use std::collections::VecDeque;

use glam::DVec3;
use swarmtrack_airspace::View;

const STEP_M: f64 = 12.0;

/// A follower that is further behind than so many steps can only head straight for its leader.
const MOST_STEPS: usize = 128;

/// A follower's line of sight keeps this far from walls, unless it is closer itself.
const MARGIN_M: f64 = 3.0;

/// The newest place first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Trail(VecDeque<DVec3>);

impl Trail {
    pub fn extend_to(&mut self, place: DVec3) {
        if self.0.front().is_none_or(|newest| newest.distance(place) >= STEP_M) {
            self.0.push_front(place);
            self.0.truncate(MOST_STEPS);
        }
    }

    /// If a wall hides the leader or the space behind it, returns the direction of the newest point
    /// of the trail that is in sight. That vector shortens as the drone gets there.
    pub fn detour(&self, view: View, position: DVec3, [leader, room]: [DVec3; 2]) -> Option<DVec3> {
        if [leader, room].iter().all(|&place| view.is_clear(position, place, 0.002)) {
            return None;
        }
        let margin_m = 0.9 * view.clearance_m(position, MARGIN_M);
        let mut places = std::iter::once(&leader).chain(&self.0);
        let place =
            places.find(|&&place| margin_m > 0.0 && view.is_clear(position, place, margin_m))?;
        Some((place - position).clamp_length_max(STEP_M) / STEP_M)
    }
}

//! Waits at a waypoint and between trips. A flock leaves a stop together, or it would fall apart.

use swarmtrack_model::DroneId;
use swarmtrack_spatial::Slot;

use super::autopilot::Autopilot;
use super::steps::{Step, StepQueue, StopId};

/// Drones that are ready wait at most this long for the rest of their flock.
const MOST_GATHERING_S: f64 = 180.0;

impl Autopilot<'_> {
    /// Starts the wait of these drones of one flock, or ends it. Returns the drones that go on.
    pub(super) fn wait(&mut self, slots: &[Slot], ticks: u64, stop: StopId) -> Vec<DroneId> {
        let (now, queues) = (self.tick, &mut self.sorties.queues);
        let (mut ready, mut ready_since) = (Vec::new(), now);
        for drone in self.fleet.ids(slots) {
            let ready_tick = queues.progress(drone).ready_tick.unwrap_or(now + ticks.max(1));
            queues.update_progress(drone, |progress| progress.ready_tick = Some(ready_tick));
            if ready_tick > now {
                queues.wake_at(drone, ready_tick);
            } else {
                ready.push(drone);
                ready_since = ready_since.min(ready_tick);
            }
        }
        let Some(flock) = ready.first().map(|drone| drone.flock) else { return ready };

        let is_this_stop =
            |step: &Step| matches!(step, Step::Wait { stop: own, .. } if *own == stop);
        let is_ready = |queue: &StepQueue| {
            is_this_stop(&queue.steps[0])
                && queue.progress.ready_tick.is_some_and(|tick| tick <= now)
        };
        let is_late = |queue: &StepQueue| {
            queue.steps.iter().any(is_this_stop)
                && (!is_ready(queue) || queue.progress.has_late_followers)
        };
        let is_patient = now < ready_since + self.params.tick_at(MOST_GATHERING_S);
        if is_patient && queues.of_flock(flock).any(|(_, queue)| is_late(queue)) {
            // They all look again at one tick, so that the flock is gone through only once a second.
            let next_second = (now + 1).next_multiple_of(self.params.tick_hz.into());
            ready.iter().for_each(|&drone| queues.wake_at(drone, next_second));
            return Vec::new();
        }
        let leaving = queues.of_flock(flock).filter(|(_, queue)| is_ready(queue));
        let leaving: Vec<_> = leaving.map(|(drone, _)| drone).collect();
        leaving.iter().for_each(|&drone| queues.finish(drone, &[]));
        leaving
    }
}

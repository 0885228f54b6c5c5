//! The squads that fly a pattern. Each of their drones gets its acceleration, not a shared order.

use std::collections::BTreeMap;
use std::sync::Arc;

use swarmtrack_model::{AtEnd, DroneId, EventKind};

use super::{ROAMING, Squads};
use crate::fleet::Fleet;
use crate::log::Log;
use crate::profile::Profiles;

impl Squads {
    pub(super) fn follow_scripts(
        &mut self,
        fleet: &mut Fleet,
        profiles: &Profiles,
        dt: f64,
        log: &mut Log,
    ) {
        let slots: Vec<_> =
            fleet.index.slots().filter(|&slot| self.is_pattern(fleet.pilot(slot).squad)).collect();
        let mut passed: BTreeMap<usize, Vec<DroneId>> = BTreeMap::new();
        let (mut arrived, mut finished) = (Vec::new(), Vec::new());
        for slot in slots {
            let pilot = fleet.pilot(slot);
            let Some(script) = self.scripts.get_mut(&pilot.squad) else { continue };
            let profile = profiles.get(pilot.profile);
            let step = script.steer(pilot.id.number, fleet.index.body(slot), profile, dt);
            fleet.pilots[slot.batch()].accel.set(slot.lane(), step.accel);
            if let Some(waypoint) = step.passed {
                passed.entry(waypoint).or_default().push(pilot.id);
            }
            if step.arrives {
                arrived.push(pilot.id);
                finished
                    .extend((!script.stops(profile)).then(|| (slot, script.at_end, script.end())));
            }
        }
        for (waypoint, drones) in passed {
            log.record_by_flock(&EventKind::WaypointReached { waypoint }, drones);
        }
        log.record_by_flock(&EventKind::Arrived, arrived);

        let mut leaving = Vec::new();
        for (slot, at_end, end) in finished {
            match at_end {
                AtEnd::Despawn => leaving.push(slot),
                AtEnd::Roam => fleet.enlist(&[slot], ROAMING),
                AtEnd::Hold | AtEnd::Loop => {
                    fleet.enlist(&[slot], self.form_to_hold(Arc::new([end])))
                }
            }
        }
        log.record_by_flock(&EventKind::Despawned, fleet.remove(leaving));
    }
}

//! Warnings about drones that could not do as their mission says.

use std::collections::BTreeMap;

use swarmtrack_model::{DroneId, FlockId, Roster};

use super::autopilot::Autopilot;

/// At most this many are listed.
const MOST_WARNINGS: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Warning {
    HomeTaken,
    WayUpBlocked,
    NoCharge,
    NoTrip,
    PlaceSkipped,
}

/// For each warning about each entry of the mission, the first flock and the first time that it was for.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Warnings {
    first: BTreeMap<(usize, Warning), (FlockId, f64)>,
    has_more: bool,
}

impl Warnings {
    pub fn record(&mut self, warning: Warning, (flock, roster): (FlockId, &Roster), t_s: f64) {
        let key = (roster.entry_index(flock), warning);
        if self.first.len() < MOST_WARNINGS {
            self.first.entry(key).or_insert((flock, t_s));
        }
        self.has_more |= !self.first.contains_key(&key);
    }

    pub fn describe(&self, roster: &Roster) -> impl Iterator<Item = String> {
        let describe = |(&(_, warning), &(flock, t_s)): (&(usize, Warning), &(FlockId, f64))| {
            let what = match warning {
                Warning::HomeTaken => {
                    "found its home taken, and has the next free pad; give it a home of its own"
                }
                Warning::WayUpBlocked => {
                    "had to wait on the ground, under a no-fly zone; remove or move the zone"
                }
                Warning::NoCharge => {
                    "had too little charge to take off; a drone charges only at home"
                }
                Warning::NoTrip => {
                    "found no point of trips.to that is clear of zones and near enough for its battery, and had to wait"
                }
                Warning::PlaceSkipped => {
                    "passed over a Place of trips.to that is in or near a no-fly zone, outside its sector, or too far for its battery"
                }
            };
            format!("at {t_s:.0} s, {} {what}", roster.flock_name(flock))
        };
        let more = self
            .has_more
            .then(|| "more flocks could not take off or fly their trips as stated".into());
        self.first.iter().map(describe).chain(more)
    }
}

impl Autopilot<'_> {
    pub(super) fn warn(&mut self, drone: DroneId, warning: Warning) {
        self.sorties.warnings.record(
            warning,
            (drone.flock, &self.fleet.roster),
            self.params.time_s(self.tick),
        );
    }
}

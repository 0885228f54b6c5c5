//! Batteries: they drain in the air and charge at home, once a second.

use swarmtrack_model::{Battery, DroneId, FailsafeAction, FailsafeCause, FlightEventKind, Roster};
use swarmtrack_spatial::Slot;

use super::Sorties;
use super::autopilot::Autopilot;
use crate::fleet::Mode;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Level {
    Good,
    Low,
    Critical,
    Empty,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Charge {
    pub pct: f64,
    pub battery: Battery,
    /// The level that events have told of, and the one that the drone has acted on. Each falls again
    /// with charging, so a threshold counts once each time that it is crossed.
    announced: Level,
    acted_on: Level,
}

impl Charge {
    pub fn new(battery: Battery) -> Self {
        Self { pct: battery.start_pct, battery, announced: Level::Good, acted_on: Level::Good }
    }

    fn level(&self) -> Level {
        match self.pct {
            ..=0.0 => Level::Empty,
            pct if pct <= self.battery.critical_pct => Level::Critical,
            pct if pct <= self.battery.low_pct => Level::Low,
            _ => Level::Good,
        }
    }
}

impl Autopilot<'_> {
    /// Call it at each whole second.
    pub(super) fn run_batteries(&mut self) {
        let mut changed = Vec::new();
        for (&drone, charge) in &mut self.sorties.charges {
            let Some(slot) = self.fleet.rows().slot_of(drone) else { continue };
            let gain_pct = if self.fleet.mode(slot) != Mode::Ground {
                let climb_mps = self.fleet.index.body(slot).velocity.z.into();
                -charge.battery.drain_pct_per_s(&self.fleet.profile(slot).airframe, climb_mps)
            } else if self.sorties.away.contains(&drone) {
                0.0
            } else {
                100.0 / charge.battery.charge_s
            };
            charge.pct = (charge.pct + gain_pct).clamp(0.0, 100.0);
            if [charge.announced, charge.acted_on] != [charge.level(); 2] {
                changed.push(slot);
            }
        }
        self.check_levels(&changed);
    }

    /// Drops the charge of these drones. One that has no battery gets the default one.
    pub(super) fn drain_to(&mut self, slots: &[Slot], to_pct: f64) {
        for drone in self.fleet.ids(slots) {
            let charge = self.sorties.charges.entry(drone).or_insert(Charge::new(Battery::DEFAULT));
            charge.pct = charge.pct.min(to_pct);
        }
        self.check_levels(slots);
    }

    /// Tells of the thresholds that these drones have crossed, and has the drones act on them.
    fn check_levels(&mut self, slots: &[Slot]) {
        let (mut low, mut critical) = (Vec::new(), Vec::new());
        let (mut failsafes, mut empty) = (Vec::new(), Vec::new());
        for &slot in slots {
            let (drone, must_act) = (self.fleet.id(slot), self.is_under_way(slot));
            let action = self.sorties.spec(drone, &self.fleet.roster).failsafe.low_battery;
            let Some(charge) = self.sorties.charges.get_mut(&drone) else { continue };
            let level = charge.level();
            let announced = std::mem::replace(&mut charge.announced, level);
            low.extend((announced < Level::Low && level >= Level::Low).then_some(drone));
            critical
                .extend((announced < Level::Critical && level >= Level::Critical).then_some(drone));
            if level > charge.acted_on && !must_act {
                continue;
            }
            match level {
                _ if std::mem::replace(&mut charge.acted_on, level) >= level => {}
                Level::Empty => empty.push(drone),
                _ if action == FailsafeAction::None => {}
                Level::Critical => {
                    failsafes.push((FailsafeCause::CriticalBattery, FailsafeAction::Land, drone))
                }
                Level::Low | Level::Good => {
                    failsafes.push((FailsafeCause::LowBattery, action, drone))
                }
            }
        }
        self.events.record_by_flock(&FlightEventKind::BatteryLow, low);
        self.events.record_by_flock(&FlightEventKind::BatteryCritical, critical);
        self.run_failsafes(failsafes);
        self.come_down(&self.slots_of(&empty));
    }
}

impl Sorties {
    /// A drone that would have to land again at once stays on the ground.
    pub(super) fn has_charge_to_take_off(&self, drone: DroneId, roster: &Roster) -> bool {
        let action = self.spec(drone, roster).failsafe.low_battery;
        let grounding = if action == FailsafeAction::None { Level::Empty } else { Level::Critical };
        self.charges.get(&drone).is_none_or(|charge| charge.level() < grounding)
    }
}

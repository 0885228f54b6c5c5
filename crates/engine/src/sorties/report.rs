//! What a drone says of its sortie: the fields `mode` and `battery_pct`, and its status.

use std::sync::Arc;

use swarmtrack_model::{DroneId, DroneStatus, FlightMode};
use swarmtrack_spatial::Slot;

use super::Sorties;
use super::steps::{Site, Step};
use crate::fleet::{Fleet, Mode};
use crate::navigation::{Navigation, Purpose};

impl Sorties {
    pub fn uses_ground(&self) -> bool {
        self.uses_ground
    }

    /// One for each row of a sample.
    pub fn flight_modes(&self, fleet: &Fleet, navigation: &Navigation) -> Vec<FlightMode> {
        let rows = fleet.rows();
        let mut modes: Vec<_> =
            rows.slots.iter().map(|&slot| plain_mode(slot, fleet, navigation)).collect();
        // Few drones have steps or an emergency, so only theirs are looked up.
        let queued = by_row(&rows.drones, self.queues.iter()).map(|(row, _)| row);
        let failed = by_row(&rows.drones, self.emergencies.keys().map(|&drone| (drone, ())));
        for row in queued.chain(failed.map(|(row, ())| row)) {
            modes[row] = self.flight_mode(rows.slots[row], fleet, navigation);
        }
        modes
    }

    fn flight_mode(&self, slot: Slot, fleet: &Fleet, navigation: &Navigation) -> FlightMode {
        let (drone, mode) = (fleet.id(slot), fleet.mode(slot));
        if mode != Mode::Ground && self.emergencies.contains_key(&drone) {
            return FlightMode::Emergency;
        }
        // A drone is shown as landing only once it is over its site.
        match self.queues.present(drone).filter(|_| matches!(mode, Mode::Route(_) | Mode::Approach))
        {
            Some(Step::Land(Site::Home(_))) => FlightMode::Return,
            Some(Step::Land(Site::Under(_))) => FlightMode::Route,
            Some(Step::Land(Site::Here)) => FlightMode::Landing,
            _ => plain_mode(slot, fleet, navigation),
        }
    }

    pub fn status(&self, slot: Slot, fleet: &Fleet, navigation: &Navigation) -> DroneStatus {
        let (drone, profile) = (fleet.id(slot), fleet.profile(slot));
        let queued = self.queues.steps(drone).filter_map(|step| match step {
            Step::Route { route, .. } => Some(route),
            _ => None,
        });
        let mut routes =
            navigation.route_of(fleet.mode(slot)).map(|(route, _)| route).into_iter().chain(queued);
        DroneStatus {
            drone,
            position: fleet.position(slot),
            accel: fleet.state(slot).accel,
            home: fleet.home(slot).extend(profile.ground_m),
            mode: self.flight_mode(slot, fleet, navigation),
            speed_mps: profile.speed_mps,
            battery_pct: self.charges.get(&drone).map_or(100.0, |charge| charge.pct as f32),
            has_charge_to_take_off: self.has_charge_to_take_off(drone, &fleet.roster),
            has_link: !self.lost_links.contains_key(&drone),
            has_failed: self.emergencies.contains_key(&drone),
            can_resume: self.can_resume(drone),
            route: routes
                .find(|it| it.purpose == Purpose::Waypoints)
                .map(|it| Arc::clone(&it.waypoints)),
        }
    }

    /// One for each row of a sample.
    pub fn charges_pct(&self, fleet: &Fleet) -> Vec<f32> {
        let mut charges_pct = vec![100.0; fleet.count()];
        let charges = self.charges.iter().map(|(&drone, charge)| (drone, charge.pct));
        by_row(&fleet.rows().drones, charges).for_each(|(row, pct)| charges_pct[row] = pct as f32);
        charges_pct
    }
}

/// The mode of a drone that has no steps and no emergency.
fn plain_mode(slot: Slot, fleet: &Fleet, navigation: &Navigation) -> FlightMode {
    match fleet.mode(slot) {
        Mode::Roam => FlightMode::Roam,
        Mode::Route(_) => FlightMode::Route,
        Mode::Hold(_) => FlightMode::Hold,
        Mode::Pattern(_) if navigation.has_ended_pattern(slot, fleet) => FlightMode::Hold,
        Mode::Pattern(_) => FlightMode::Pattern,
        Mode::Follow => FlightMode::Follow,
        Mode::Flyaway => FlightMode::Emergency,
        Mode::Approach | Mode::Descent => FlightMode::Landing,
        Mode::Ground => FlightMode::Ground,
        Mode::Takeoff => FlightMode::Takeoff,
    }
}

/// Pairs each value with the row of its drone. Both lists are in rising order.
fn by_row<T>(
    drones: &[DroneId],
    values: impl Iterator<Item = (DroneId, T)>,
) -> impl Iterator<Item = (usize, T)> {
    let mut row = 0;
    values.filter_map(move |(drone, value)| {
        row += drones[row..].iter().take_while(|&&other| other < drone).count();
        (drones.get(row) == Some(&drone)).then_some((row, value))
    })
}

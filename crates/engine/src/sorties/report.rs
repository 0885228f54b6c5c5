//! What a drone's reports say of its sortie: the fields `mode` and `battery_pct`.

use swarmtrack_model::{DroneId, FlightMode};

use super::Sorties;
use super::steps::{Site, Step};
use crate::fleet::{Fleet, Mode};
use crate::navigation::Navigation;

impl Sorties {
    pub fn uses_ground(&self) -> bool {
        self.uses_ground
    }

    /// One for each row of a sample.
    pub fn flight_modes(&self, fleet: &Fleet, navigation: &Navigation) -> Vec<FlightMode> {
        let rows = fleet.rows();
        let mode_of = |&slot| match fleet.mode(slot) {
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
        };
        let mut modes: Vec<_> = rows.slots.iter().map(mode_of).collect();
        // A drone is shown as landing only once it is over its site.
        for (row, queue) in by_row(&rows.drones, self.queues.iter()) {
            let is_on_its_way =
                matches!(fleet.mode(rows.slots[row]), Mode::Route(_) | Mode::Approach);
            match queue.steps[0] {
                Step::Land(Site::Home(_)) if is_on_its_way => modes[row] = FlightMode::Return,
                Step::Land(Site::Under(_)) if is_on_its_way => modes[row] = FlightMode::Route,
                Step::Land(Site::Here) if is_on_its_way => modes[row] = FlightMode::Landing,
                _ => {}
            }
        }
        for (row, ()) in by_row(&rows.drones, self.emergencies.keys().map(|&drone| (drone, ()))) {
            if modes[row] != FlightMode::Ground {
                modes[row] = FlightMode::Emergency;
            }
        }
        modes
    }

    /// One for each row of a sample.
    pub fn charges_pct(&self, fleet: &Fleet) -> Vec<f32> {
        let mut charges_pct = vec![100.0; fleet.count()];
        let charges = self.charges.iter().map(|(&drone, charge)| (drone, charge.pct));
        by_row(&fleet.rows().drones, charges).for_each(|(row, pct)| charges_pct[row] = pct as f32);
        charges_pct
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

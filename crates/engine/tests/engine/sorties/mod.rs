//! Whole flights: from the ground to the ground, on a battery, with things going wrong.

mod failures;
mod landings;
mod progress;

use glam::DVec3;
use swarmtrack_model::*;

use crate::checker::position;
use crate::flight::*;

/// Flies with commands, each at its second and for the drones that it names, or for everyone.
fn fly_commanded(scenario: &Scenario, seconds: u32, commands: &[(u64, &[&str], Action)]) -> Flight {
    fly_with(scenario, seconds, |world| {
        for (at_s, drones, action) in commands {
            if world.tick() == at_s * 10 {
                let select = match drones {
                    [] => Selection::Everyone,
                    _ => Selection::Drones(drones.iter().map(|&name| name.into()).collect()),
                };
                world.apply(&Command { select, action: action.clone() }).unwrap();
            }
        }
    })
}

impl Flight {
    /// The modes of one row in turn, with spaces between.
    fn modes(&self, row: usize) -> String {
        let samples = self.samples.iter().filter(|sample| row < sample.drones.len());
        let mut modes: Vec<_> =
            samples.map(|sample| sample.detail_row(row).mode.keyword()).collect();
        modes.dedup();
        modes.join(" ")
    }

    /// The time of each event that passes a test.
    fn times_s(&self, test: impl Fn(&FlightEventKind) -> bool) -> Vec<f64> {
        self.events.iter().filter(|it| test(&it.kind)).map(|it| it.tick as f64 / 10.0).collect()
    }

    fn landings_s(&self) -> Vec<f64> {
        self.times_s(|kind| matches!(kind, FlightEventKind::Landed(_)))
    }

    fn takeoffs_s(&self) -> Vec<f64> {
        self.times_s(|kind| matches!(kind, FlightEventKind::TookOff(_)))
    }

    fn place(&self, at_s: usize, row: usize) -> DVec3 {
        position(&self.samples[10 * at_s], row)
    }

    #[track_caller]
    fn assert_all_down(&self) {
        let modes = &self.last().details.as_ref().unwrap().mode;
        assert!(modes.iter().all(|&mode| mode == FlightMode::Ground), "{modes:?}");
    }

    #[track_caller]
    fn assert_all_parked(&self) {
        self.assert_all_down();
        assert_eq!(self.times_s(|kind| matches!(kind, FlightEventKind::Stalled { .. })), [0.0; 0]);
    }

    #[track_caller]
    fn assert_all_on_their_pads(&self) {
        self.assert_all_parked();
        for (first, last) in positions(&self.samples[0]).into_iter().zip(positions(self.last())) {
            assert!(first.distance(last) < 0.05, "{first} {last}");
        }
    }
}

//! What the page draws, beyond what the JSON report has.

use std::sync::Arc;

use glam::DVec2;
use swarmtrack_model::Zone;

use crate::fleet::Fleet;
use crate::{Key, Settings};

/// The map shows the tracks of this many drones, each with about this many points.
const MAX_TRAILS: usize = 60;
const TRAIL_POINTS: f64 = 200.0;

/// In the order of drawing, so that mistakes lie on top.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum MarkKind {
    Excused,
    Detected,
    False,
    Missed,
}

impl MarkKind {
    pub const ALL: [Self; 4] = [Self::Excused, Self::Detected, Self::False, Self::Missed];

    /// Its word in the legend, which is also its CSS class.
    pub fn word(self) -> &'static str {
        ["excused", "detected", "false", "missed"][self as usize]
    }
}

/// An episode or a false alert.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mark {
    pub outcome: MarkKind,
    pub kind: &'static str,
    pub t_s: f64,
    pub position: Option<DVec2>,
}

#[derive(Debug, Default)]
pub(crate) struct Figures {
    pub marks: Vec<Mark>,
    /// Of all detected episodes.
    pub latencies_s: Vec<f64>,
    pub zones: Vec<Arc<Zone>>,
    /// A drone's number, and its true positions.
    pub trails: Vec<(u32, Vec<DVec2>)>,
    pub end_s: f64,
    /// What was graded, and how strictly.
    pub description: String,
}

impl Figures {
    /// Extends the trails with the fleet's present sample, which is one of about `sample_count`.
    pub fn trace(&mut self, fleet: &Fleet, sample_count: f64) {
        if !fleet.seq.is_multiple_of((sample_count / TRAIL_POINTS) as u64 + 1) {
            return;
        }
        let present =
            (0..).zip(&fleet.drones).filter(|(_, drone)| drone.is_present && drone.is_sent);
        for (number, _) in present.step_by(fleet.drones.len() / MAX_TRAILS + 1) {
            if self.trails.len() < MAX_TRAILS && self.trails.iter().all(|trail| trail.0 != number) {
                self.trails.push((number, Vec::new()));
            }
        }
        for (number, points) in &mut self.trails {
            let drone = fleet.drone(*number);
            points.extend(drone.position.filter(|_| drone.is_present).map(|it| it.truncate()));
        }
    }

    pub fn describe(&mut self, key: &Key, settings: &Settings) {
        let (origin, window) = (key.plan.frame.origin(), settings.window);
        self.end_s = key.end_s();
        self.description = format!(
            "A flight of {} s from {} at {}, {}. An alert is on time from {} s before its episode \
             to {} s after the first delivered report that shows it. Passing takes a recall of {} \
             and a precision of {}.",
            self.end_s,
            key.plan.mission.start_time,
            origin.lat_deg,
            origin.lon_deg,
            window.early_s,
            window.within_s,
            settings.min_recall,
            settings.min_precision
        );
    }
}

//! What a simulation's answer key is made from: its mission as flown, and its pace over time.

use swarmtrack_mission::Mission;
use swarmtrack_run::{ClockMark, Run};

use crate::Pace;
use crate::stored::SimulationFolder;

/// At this many changes of pace, the older half is forgotten.
const MAX_MARKS: usize = 100_000;

/// When the pace changed, by the flight's time and by the wall clock.
#[derive(Debug, Default)]
pub(crate) struct PaceLog {
    marks: Vec<ClockMark>,
    /// `None` if the simulation ends with the server.
    folder: Option<SimulationFolder>,
}

impl PaceLog {
    /// The log that a folder holds.
    pub fn of(folder: SimulationFolder) -> Self {
        let mut log = Self { marks: folder.read_clock(), folder: None };
        // A torn last line would spoil the next one.
        log.keep_in(folder);
        log
    }

    /// Stores it in this folder from now on.
    pub fn keep_in(&mut self, folder: SimulationFolder) {
        folder.write_clock(self.marks.iter());
        self.folder = Some(folder);
    }

    /// Notes the pace from this instant on, unless it is the same as before.
    pub fn note(&mut self, t_s: f64, unix_ms: i64, pace: Pace) {
        let time_scale = if pace.paused { 0.0 } else { pace.time_scale };
        let unix_ms = match self.marks.last() {
            Some(last) if last.time_scale == time_scale => return,
            // The system's clock may be set back, but the marks must stay in order.
            Some(last) => unix_ms.max(last.unix_ms),
            None => unix_ms,
        };
        if self.marks.len() >= MAX_MARKS {
            self.marks.drain(..MAX_MARKS / 2);
            self.folder.iter().for_each(|folder| folder.write_clock(self.marks.iter()));
        }
        let mark = ClockMark { t_s, unix_ms, time_scale };
        self.folder.iter().for_each(|folder| folder.append_clock(&mark));
        self.marks.push(mark);
    }
}

/// A simulation's flight so far.
#[derive(Debug)]
pub struct History {
    /// With every accepted command, and the time flown as its duration.
    pub mission: Mission,
    /// Its start, and each change of its pace.
    pub wall_clock: Vec<ClockMark>,
    /// The time flown, unless the mission is over.
    pub stopped_s: Option<f64>,
}

impl History {
    pub(crate) fn new(run: &Run, t_s: f64, pace_log: &PaceLog) -> Self {
        let is_over = run.plan().duration_s.is_some_and(|duration_s| t_s >= duration_s);
        Self {
            mission: run.mission_flown(t_s),
            wall_clock: pace_log.marks.clone(),
            stopped_s: (!is_over).then_some(t_s),
        }
    }
}

//! A simulation's newest frames, shared by all its readers.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use swarmtrack_geodesy::LocalFrame;
use swarmtrack_model::{Details, Sample};
use swarmtrack_output::{Error, Frame};

/// A frame counts as at least this many positions, which is about what it weighs empty.
const LEAST_POSITIONS: usize = 20;

/// One sample as readers get it. Whatever alters reports belongs between the sample and this.
#[derive(Debug)]
pub struct Shot {
    /// The drones on the Earth.
    pub frame: Frame,
    /// Horizontal, for each row.
    pub speed_mps: Vec<f32>,
    /// Positive upward, for each row.
    pub climb_mps: Vec<f32>,
    /// The further columns.
    pub details: Option<Details>,
    /// When it was due on the wall clock.
    pub due_unix_ms: i64,
    /// How long after that it was published.
    pub lag: Duration,
}

impl Shot {
    /// It is not timed yet.
    pub(crate) fn new(local: &LocalFrame, sample: Sample) -> Result<Self, Error> {
        let frame = Frame::new(local, &sample)?;
        let Sample { speed_mps, climb_mps, details, .. } = sample;
        Ok(Self { frame, speed_mps, climb_mps, details, due_unix_ms: 0, lag: Duration::ZERO })
    }

    /// Since the mission's start.
    pub fn t_s(&self) -> f64 {
        self.frame.t_ms as f64 / 1e3
    }

    fn weight(&self) -> usize {
        self.frame.drones().len().max(LEAST_POSITIONS)
    }
}

/// Consecutive frames. It is never empty.
#[derive(Debug)]
pub(crate) struct Ring {
    shots: VecDeque<Arc<Shot>>,
    positions: usize,
    max_positions: usize,
}

impl Ring {
    pub fn new(first: Shot, max_positions: usize) -> Self {
        Self { positions: first.weight(), shots: [Arc::new(first)].into(), max_positions }
    }

    /// The oldest frames make room, but two always stay.
    pub fn push(&mut self, shot: Shot) {
        self.positions += shot.weight();
        self.shots.push_back(Arc::new(shot));
        while self.positions > self.max_positions && self.shots.len() > 2 {
            self.positions -= self.shots.pop_front().map_or(0, |oldest| oldest.weight());
        }
    }

    pub fn first_frame(&self) -> u64 {
        self.shots[0].frame.seq
    }

    pub fn newest(&self) -> &Arc<Shot> {
        &self.shots[self.shots.len() - 1]
    }

    pub fn get(&self, frame: u64) -> Option<&Arc<Shot>> {
        self.shots.get(usize::try_from(frame.checked_sub(self.first_frame())?).ok()?)
    }
}

//! A simulation's newest frames, shared by all its readers.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use swarmtrack_geodesy::LocalFrame;
use swarmtrack_model::Sample;
use swarmtrack_output::{Error, Frame};
use swarmtrack_run::ReportedSample;

use crate::due_times::DueTimes;
use crate::flocks::Flocks;

/// A frame counts as at least this many positions, to cover an empty frame's own memory.
const LEAST_POSITIONS: usize = 20;

/// One sample as readers get it: the reports that go out with it, faults and all.
#[derive(Debug)]
pub struct PublishedFrame {
    /// The drones on the Earth.
    pub frame: Frame,
    /// When it was due on the wall clock.
    pub due_unix_ms: i64,
    /// How long after that it was published.
    pub lag: Duration,
    /// When each row's own sample was due. Empty without faults, since no report is then late.
    pub(crate) row_due_unix_ms: Vec<i64>,
    /// The same sample without faults, if any fault affected it.
    truth: Option<Box<PublishedFrame>>,
    /// What a view with `per=flock` shows. Only a true frame has it.
    flocks: Option<Flocks>,
}

impl PublishedFrame {
    /// Its times are unset until [`Self::stamp`].
    pub(crate) fn new(
        local: &LocalFrame,
        ReportedSample { truth, faulty }: ReportedSample,
    ) -> Result<Self, Error> {
        let drones = Self::of(local, &truth)?;
        let truth = Self { flocks: Some(Flocks::new(truth)), ..drones };
        let Some(faulty) = faulty else { return Ok(truth) };
        Ok(Self { truth: Some(truth.into()), ..Self::of(local, &faulty)? })
    }

    fn of(local: &LocalFrame, sample: &Sample) -> Result<Self, Error> {
        let frame = Frame::new(local, sample)?;
        Ok(Self {
            frame,
            due_unix_ms: 0,
            lag: Duration::ZERO,
            row_due_unix_ms: Vec::new(),
            truth: None,
            flocks: None,
        })
    }

    /// Records when it was due and how late it is. Call it for every frame in order.
    pub(crate) fn stamp(&mut self, due_unix_ms: i64, lag: Duration, due_times: &mut DueTimes) {
        (self.due_unix_ms, self.lag) = (due_unix_ms, lag);
        let Some(truth) = &mut self.truth else { return };
        (truth.due_unix_ms, truth.lag) = (due_unix_ms, lag);
        let frame = &self.frame;
        due_times.note(frame.t_ms, due_unix_ms);
        let due = |row| due_times.due_unix_ms(frame.provenance(row).t_ms);
        self.row_due_unix_ms = (0..frame.drones().len()).map(due).collect();
    }

    /// When the sample that a row is from was due on the wall clock, before any skew.
    pub fn due_unix_ms_of(&self, row: usize) -> i64 {
        self.row_due_unix_ms.get(row).copied().unwrap_or(self.due_unix_ms)
    }

    /// Where the drones really are.
    pub fn truth(&self) -> &Self {
        self.truth.as_deref().unwrap_or(self)
    }

    /// Where the flocks really are.
    pub(crate) fn flocks(&self) -> &Flocks {
        self.truth().flocks.as_ref().expect("a true frame has its flocks")
    }

    /// Whether its rows have been through faults.
    pub fn is_faulty(&self) -> bool {
        self.truth.is_some()
    }

    /// Since the mission's start.
    pub fn t_s(&self) -> f64 {
        self.frame.t_s()
    }

    fn weight(&self) -> usize {
        // The true frame is not counted on top, so that faults do not shorten the history that is kept.
        self.frame.drones().len().max(self.truth().frame.drones().len()).max(LEAST_POSITIONS)
    }
}

/// Consecutive frames. It is never empty.
#[derive(Debug)]
pub(crate) struct Ring {
    frames: VecDeque<Arc<PublishedFrame>>,
    positions: usize,
    max_positions: usize,
}

impl Ring {
    pub fn new(first: PublishedFrame, max_positions: usize) -> Self {
        Self { positions: first.weight(), frames: [Arc::new(first)].into(), max_positions }
    }

    /// The oldest frames make room, but two always stay.
    pub fn push(&mut self, published: PublishedFrame) {
        self.positions += published.weight();
        self.frames.push_back(Arc::new(published));
        while self.positions > self.max_positions && self.frames.len() > 2 {
            self.positions -= self.frames.pop_front().map_or(0, |oldest| oldest.weight());
        }
    }

    pub fn first_frame(&self) -> u64 {
        self.frames[0].frame.seq
    }

    pub fn newest(&self) -> &Arc<PublishedFrame> {
        &self.frames[self.frames.len() - 1]
    }

    pub fn get(&self, frame: u64) -> Option<&Arc<PublishedFrame>> {
        self.frames.get(usize::try_from(frame.checked_sub(self.first_frame())?).ok()?)
    }
}

//! Stepping: a paused simulation flies to a time without waiting for the clock.
//!
//! The simulation stays paused throughout, so that it is paused wherever the step ends: at its
//! time, because its caller left, or because the server was killed.

use std::io;
use std::time::SystemTime;

use swarmtrack_input::{Error, Problem};
use tokio::sync::oneshot;

use super::{SimulationThread, unix_ms};
use crate::{Pace, PaceChange};

/// Why a step did not reach its time.
#[derive(Debug, thiserror::Error)]
pub enum StepError {
    /// It would pass a limit of the server.
    #[error(transparent)]
    TooLong(#[from] Error),
    /// The time is in the past, or another request got in the way.
    #[error("{0}")]
    Conflict(String),
    /// The pause cannot be stored, and nothing has changed.
    #[error(transparent)]
    NotStored(#[from] io::Error),
}

pub(crate) type StepReply = oneshot::Sender<Result<(), StepError>>;

/// A step in progress.
pub(super) struct Step {
    from_s: f64,
    until_s: f64,
    began_unix_ms: i64,
    /// It closes when the caller leaves.
    reply: StepReply,
}

impl SimulationThread {
    /// Pauses, and starts to fly to `until_s`. `time_scale` is for when it is resumed.
    pub fn start_step(&mut self, until_s: f64, time_scale: Option<f64>, reply: StepReply) {
        let admitted = self.admit_step(until_s).and_then(|()| match self.end() {
            Some(_) => Ok(()),
            None => Ok(self.change_pace(PaceChange { paused: Some(true), time_scale })?),
        });
        if admitted.is_err() || self.end().is_some() {
            let _ = reply.send(admitted);
            return;
        }
        let began_unix_ms = unix_ms(SystemTime::now());
        self.step = Some(Step { from_s: self.t_s(), until_s, began_unix_ms, reply });
        self.shared.send_modify(|shared| shared.is_stepping = true);
    }

    fn admit_step(&self, until_s: f64) -> Result<(), StepError> {
        let (now_s, plan) = (self.t_s(), self.run.plan());
        if let Some(step) = self.step.as_ref().filter(|step| !step.reply.is_closed()) {
            return Err(StepError::Conflict(format!(
                "the simulation is already stepping to {} s; wait for that answer, or pause it",
                step.until_s
            )));
        }
        if until_s < now_s {
            return Err(StepError::Conflict(format!(
                "until_s is {until_s}, but the simulation is at {now_s} s and cannot go back; \
                 choose a later time, or create the simulation with paused=true"
            )));
        }
        let span_s = plan.duration_s.map_or(until_s, |end_s| end_s.min(until_s)) - now_s;
        let ticks = (span_s / self.run.tick_start_s(1)).round() as u64;
        // Commands may have added drones to the mission's own.
        let flying = self.shared.borrow().ring.newest().truth().frame.drones().len() as u64;
        self.limits.admit_step(ticks, flying.max(plan.cost.drones)).map_err(|message| {
            Error::Invalid(vec![Problem { path: "until_s".into(), message }]).into()
        })
    }

    /// Whether a step wants the next action now. A step that has no more to do ends here.
    pub(super) fn step_goes_on(&mut self) -> bool {
        let Some(step) = &self.step else { return false };
        let until_s = step.until_s;
        if step.reply.is_closed() {
            self.end_step(Ok(()));
        } else if self.pacer.is_next_needed_for(until_s) {
            return true;
        } else {
            // The time may lie between two frames, or inside a tick.
            self.shared.send_modify(|shared| {
                shared.t_s = until_s;
                shared.events.take_due(&mut self.events_ahead, until_s, self.run.roster());
            });
            self.end_step(Ok(()));
        }
        false
    }

    /// Ends the step in progress, if any, because a client has paused or resumed the simulation.
    pub(super) fn interrupt_step(&mut self) {
        let message =
            format!("another request paused or resumed the simulation at {} s", self.t_s());
        self.end_step(Err(StepError::Conflict(message)));
    }

    /// Answers the step in progress, if any.
    pub(super) fn end_step(&mut self, answer: Result<(), StepError>) {
        let Some(Step { from_s, began_unix_ms, reply, .. }) = self.step.take() else { return };
        let (t_s, now_unix_ms) = (self.t_s(), unix_ms(SystemTime::now()).max(began_unix_ms + 1));
        if t_s > from_s {
            // The answer key relates the two clocks by the step's mean pace.
            let time_scale = (t_s - from_s) / ((now_unix_ms - began_unix_ms) as f64 / 1e3);
            self.pace_log.note(from_s, began_unix_ms, Pace { paused: false, time_scale });
            self.pace_log.note(t_s, now_unix_ms, self.pacer.pace());
            self.pacer.set_clock(t_s, std::time::Instant::now());
        }
        self.warnings_due_s = 0.0;
        self.publish_warnings();
        self.shared.send_modify(|shared| (shared.is_stepping, shared.lag_ms) = (false, 0));
        let _ = reply.send(answer);
    }
}

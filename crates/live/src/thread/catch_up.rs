//! Brings a stored simulation back to where it was, by flying there as fast as it can.
//!
//! It takes the same actions in the same order as the first time, with each command before the tick
//! where it applied. So its frames and events have the same numbers and values.

use std::collections::VecDeque;
use std::error::Error;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use swarmtrack_input::{Syntax, parse};
use swarmtrack_mission::{LiveCommand, Plan};
use swarmtrack_run::Run;
use swarmtrack_settings::Limits;

use super::{SimulationThread, unix_ms};
use crate::Pace;
use crate::events::EventLog;
use crate::feeds::Feeds;
use crate::history::PaceLog;
use crate::stored::{CommandRecord, Journal, Progress, Snapshot};

type Failure = Box<dyn Error>;

impl SimulationThread {
    /// Flies until it has reached the journal's progress and applied every command. It calls
    /// `watch` with the time flown before each step, and fails if that breaks. It also returns
    /// warnings for the status.
    pub fn catch_up(
        plan: Arc<Plan>,
        commands: Vec<CommandRecord>,
        mut journal: Journal,
        feeds: Arc<Feeds>,
        limits: Limits,
        watch: impl Fn(f64) -> ControlFlow<()>,
    ) -> Result<(Self, Vec<String>), Failure> {
        let goal = journal.progress().clone();
        let snapshot = journal.snapshots.load(&goal, commands.len());
        let (mut thread, drone_counts) = Self::at_snapshot(plan, snapshot, &goal, limits)?;
        let mut commands = VecDeque::from(commands);
        for (command, &drone_count) in commands.drain(..drone_counts.len()).zip(&drone_counts) {
            let live = thread.read_stored(&command)?;
            thread.run.record(live, command.at_s);
            thread.commands.restore(command, drone_count);
        }
        journal.drone_counts = drone_counts;
        thread.pace_log = PaceLog::of(journal.folder.clone());
        thread.journal = Some(journal);
        let mut warnings = thread.warn_of_lost_reports(&goal);
        thread.connect(feeds);

        loop {
            while let Some(command) = commands.pop_front_if(|it| it.at_s <= thread.run.flown_s()) {
                let is_acknowledged = command.n < goal.commands || !commands.is_empty();
                warnings.extend(thread.apply_stored(command, is_acknowledged)?);
            }
            if thread.end().is_some() || (commands.is_empty() && thread.has_reached(&goal)) {
                break;
            }
            if watch(thread.t_s()).is_break() {
                return Err("it was stopped".into());
            }
            thread.act(Instant::now(), Duration::ZERO, goal.due_unix_ms(thread.pacer.next_s()))?;
        }
        thread.pacer.set_clock(thread.t_s(), Instant::now());
        if thread.end().is_none() {
            // While there was no server, its clock stood still as in a pause.
            let (t_s, pace) = (thread.t_s(), goal.pace());
            thread.pace_log.note(t_s, goal.due_unix_ms(t_s), Pace { paused: true, ..pace });
            thread.pace_log.note(t_s, unix_ms(SystemTime::now()), pace);
        }
        Ok((thread, warnings))
    }

    /// At the snapshot's frame, or else at frame 0. It also returns the `drone_count` of each
    /// command that has applied by then.
    fn at_snapshot(
        plan: Arc<Plan>,
        snapshot: Option<Snapshot>,
        goal: &Progress,
        limits: Limits,
    ) -> Result<(Self, Vec<usize>), Failure> {
        let resumed =
            snapshot.and_then(|Snapshot { run, events, events_ahead, drone_counts, .. }| {
                let run = Run::from_snapshot(plan.clone(), &run);
                let run = run
                    .inspect_err(|error| tracing::error!(%error, "cannot use a snapshot"))
                    .ok()?;
                Some((run, (events, events_ahead), drone_counts))
            });
        let (run, events, drone_counts) = match resumed {
            Some(resumed) => resumed,
            None => {
                let events = (EventLog::new(plan.start_unix_ms), VecDeque::new());
                (Run::start_live(plan)?, events, Vec::new())
            }
        };
        tracing::info!(from_s = run.flown_s(), to_s = goal.frame_s, "catching up");
        let thread = Self::at_frame(run, goal.pace(), limits, events, |t_s| goal.due_unix_ms(t_s))?;
        Ok((thread, drone_counts))
    }

    fn warn_of_lost_reports(&self, goal: &Progress) -> Vec<String> {
        let first = self.shared.borrow().ring.first_frame();
        let behind = goal.unsent.iter().filter(|(_, unsent)| **unsent < first);
        let warn = |(name, unsent)| {
            format!(
                "the feed {name} was far behind when the server stopped, so it may lack the frames \
                 from {unsent} to {}",
                first - 1
            )
        };
        behind.map(warn).collect()
    }

    fn has_reached(&self, goal: &Progress) -> bool {
        goal.finished_unix_ms.is_none()
            && self.run.progress().ticks_flown >= goal.ticks
            && self.shared.borrow().ring.newest().frame.seq >= goal.frame
    }

    fn read_stored(&mut self, stored: &CommandRecord) -> Result<LiveCommand, Failure> {
        let tree = parse(stored.command.as_bytes(), Some(Syntax::Json))?;
        let live = self.run.read_command(&tree);
        Ok(live.map_err(|error| format!("command {}: {error}", stored.n + 1))?)
    }

    /// Returns a warning if the command no longer applies.
    fn apply_stored(
        &mut self,
        stored: CommandRecord,
        is_acknowledged: bool,
    ) -> Result<Option<String>, Failure> {
        let (live, began) = (self.read_stored(&stored)?, Instant::now());
        let applied = self.run.apply(live.clone());
        let journal = self.journal.as_mut().expect("it was set before any command");
        journal.snapshots.note_work(&self.run, began.elapsed());
        let (drone_count, warning) = match applied {
            Ok(applied) => (applied.drone_count, None),
            // The server was killed between storing the command and refusing it.
            Err(_) if !is_acknowledged => {
                journal.retract();
                return Ok(None);
            }
            // Another build flies other paths, on which a group that it selects may never form.
            Err(error) => {
                self.run.record(live, stored.at_s);
                let at_s = stored.at_s;
                (0, Some(format!("in this run, the command at {at_s} s changed nothing: {error}")))
            }
        };
        journal.confirm(drone_count);
        self.commands.restore(stored, drone_count);
        Ok(warning)
    }
}

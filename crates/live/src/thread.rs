//! The thread that owns one simulation's run. It follows a [`Pacer`], publishes each frame when it
//! is due, and answers requests while it waits.

mod catch_up;
mod step;

use std::collections::VecDeque;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use metrics::{counter, histogram};
use swarmtrack_answer_key::{Event, EventKind};
use swarmtrack_output::Error;
use swarmtrack_run::{Run, TickOutput};
use swarmtrack_settings::Limits;
use tokio::sync::watch;

use self::step::Step;
pub use self::step::StepError;
use crate::commands::{Ack, CommandError, CommandHandler, CommandRequest};
use crate::due_times::DueTimes;
use crate::events::EventLog;
use crate::feeds::Feeds;
use crate::history::PaceLog;
use crate::ring::Ring;
use crate::simulation::SharedState;
use crate::stored::Journal;
use crate::{Action, EndReason, Pace, PaceChange, Pacer, PublishedFrame, Tick, telemetry};

/// Work that a caller wants done on the simulation's thread, between two ticks.
pub(crate) type Request = Box<dyn FnOnce(&mut SimulationThread) + Send>;

/// How long requests may delay an action that is due, so that a flood of them cannot stop the
/// clock.
const REQUEST_BUDGET: Duration = Duration::from_millis(5);

const WARNINGS_PERIOD_S: f64 = 1.0;

pub(crate) struct SimulationThread {
    run: Run,
    commands: CommandHandler,
    limits: Limits,
    step: Option<Step>,
    pacer: Pacer<PublishedFrame>,
    pub shared: watch::Sender<SharedState>,
    /// Events that have been computed, but whose time has not come.
    events_ahead: VecDeque<Event>,
    due_times: DueTimes,
    pub pace_log: PaceLog,
    /// The time in the mission at which the warnings are next brought up to date.
    warnings_due_s: f64,
    feeds: Arc<Feeds>,
    /// `None` if the simulation ends with the server.
    pub journal: Option<Journal>,
}

impl SimulationThread {
    /// Flies the first tick, so that frame 0 is there even while paused.
    pub fn new(run: Run, pace: Pace, limits: Limits) -> Result<Self, Error> {
        let events = (EventLog::new(run.plan().start_unix_ms), VecDeque::new());
        let mut thread = Self::at_frame(run, pace, limits, events, |_| unix_ms(SystemTime::now()))?;
        let began_unix_ms = thread.shared.borrow().ring.newest().due_unix_ms;
        thread.pace_log.note(0.0, began_unix_ms, pace);
        Ok(thread)
    }

    /// Flies the run's coming tick, which must have a sample, and publishes that as the first frame.
    fn at_frame(
        mut run: Run,
        pace: Pace,
        limits: Limits,
        (mut events, mut events_ahead): (EventLog, VecDeque<Event>),
        due_unix_ms: impl Fn(f64) -> i64,
    ) -> Result<Self, Error> {
        let mut due_times = DueTimes::default();
        run.use_own_pool();
        let tick = compute_tick(&mut run, &mut events_ahead)?;
        let mut pacer = Pacer::new(pace, Instant::now(), tick);
        let Action::Publish(mut first) = pacer.take() else {
            unreachable!("sample 0 is in tick 0, and snapshots are taken before a sample")
        };
        let t_s = first.t_s();
        first.stamp(due_unix_ms(t_s), Duration::ZERO, &mut due_times);
        events.take_due(&mut events_ahead, t_s, run.roster());
        let ring = Ring::new(first, limits.kept_positions);
        let shared = watch::Sender::new(SharedState {
            ring,
            events,
            end: None,
            pace,
            t_s,
            is_stepping: false,
            lag_ms: 0,
            next_due: None,
            flight_warnings: run.warnings(),
        });
        Ok(Self {
            commands: CommandHandler::new(limits, &run),
            limits,
            step: None,
            run,
            pacer,
            shared,
            events_ahead,
            due_times,
            pace_log: PaceLog::default(),
            warnings_due_s: 0.0,
            feeds: Arc::default(),
            journal: None,
        })
    }

    /// Attaches the feeds, which get every frame from the first on.
    pub fn connect(&mut self, feeds: Arc<Feeds>) {
        self.feeds = feeds;
        self.offer_newest(Instant::now());
    }

    fn offer_newest(&self, due: Instant) {
        let newest = self.shared.borrow().ring.newest().clone();
        self.feeds.offer(&newest, due, |_| true);
    }

    /// Puts the MAVLink vehicles on the air. They stay off it while a simulation catches up.
    pub fn connect_vehicles(&self, requests: &SyncSender<Request>) {
        for (index, link) in self.feeds.vehicles().enumerate() {
            let requests = requests.clone();
            link.connect(&self.run, move || {
                requests.try_send(Box::new(move |it| it.obey(index))).is_ok()
            });
        }
        let newest = self.shared.borrow().ring.newest().clone();
        self.feeds.offer(&newest, Instant::now(), |feed| feed.vehicles().is_some());
    }

    /// Applies an order of the MAVLink feed with this index, like any other command.
    fn obey(&mut self, index: usize) {
        let has_ended = self.end().is_some();
        let Self { feeds, run, commands, journal, .. } = self;
        let Some(link) = feeds.vehicles().nth(index) else { return };
        link.obey(run, |run, command| {
            // Without a caller, a slow check of a route would be taken for an abandoned one.
            let (mut request, caller) = (CommandRequest::new(command.clone()), Arc::new(()));
            request.caller = Arc::downgrade(&caller);
            let answer = commands.answer(request, run, has_ended, journal.as_mut());
            answer.map(|ack| ack.drone_count).map_err(|error| error.to_string())
        });
    }

    pub fn run(&self) -> &Run {
        &self.run
    }

    pub fn t_s(&self) -> f64 {
        self.shared.borrow().t_s
    }

    pub fn change_pace(&mut self, change: PaceChange) -> io::Result<()> {
        let pace = change.over(self.pacer.pace());
        if let Some(journal) = &mut self.journal {
            journal.set_pace(pace)?;
        }
        if change.paused.is_some() {
            self.interrupt_step();
        }
        self.pacer.set_pace(pace, Instant::now());
        self.pace_log.note(self.pacer.paced_since_s(), unix_ms(SystemTime::now()), pace);
        self.shared.send_modify(|shared| shared.pace = pace);
        self.publish_due(self.pacer.next_s());
        Ok(())
    }

    pub fn apply_command(&mut self, command: CommandRequest) -> Result<Ack, CommandError> {
        let has_ended = self.end().is_some();
        self.commands.answer(command, &mut self.run, has_ended, self.journal.as_mut())
    }

    /// Flies to the end of the mission, and then keeps answering requests for `keep`. Deleting the
    /// simulation cuts both short.
    pub fn serve(mut self, requests: &Receiver<Request>, keep: Duration) {
        let end = match catch_unwind(AssertUnwindSafe(|| self.fly_until_deleted(requests))) {
            Ok(Ok(())) => EndReason::Finished,
            Ok(Err(error)) => {
                tracing::error!(%error, "a simulation failed");
                EndReason::Failed
            }
            Err(_) => EndReason::Failed,
        };
        self.shared.send_modify(|shared| shared.end = shared.end.or(Some(end)));
        if self.end() == Some(EndReason::Finished) {
            self.end_step(Ok(()));
        }
        // Otherwise the step's caller learns from the dropped reply that the simulation is gone.
        self.step = None;
        self.feeds.close();
        let ended = Instant::now();
        let before_restart = self.journal.as_ref().and_then(|it| it.progress().time_since_finish());
        let keep = keep.saturating_sub(before_restart.unwrap_or_default());
        while self.end() != Some(EndReason::Deleted)
            && let Some(left) = keep.checked_sub(ended.elapsed())
            && let Ok(request) = requests.recv_timeout(left)
        {
            // A run that has failed may panic again. The caller learns of it when its reply channel
            // is dropped.
            let _ = catch_unwind(AssertUnwindSafe(|| request(&mut self)));
        }
    }

    fn end(&self) -> Option<EndReason> {
        self.shared.borrow().end
    }

    /// Deleting it stops even the tick or the command in progress.
    fn fly_until_deleted(&mut self, requests: &Receiver<Request>) -> Result<(), Error> {
        let shared = self.shared.clone();
        let is_deleted = move || shared.borrow().end == Some(EndReason::Deleted);
        swarmtrack_cancel::run(is_deleted, || self.fly(requests)).unwrap_or(Ok(()))
    }

    /// Says which time in the mission the thread has to reach next, so that the status can tell how
    /// late it is while the thread is busy.
    fn publish_due(&self, t_s: f64) {
        self.shared.send_if_modified(|shared| {
            shared.next_due = self.pacer.due(t_s);
            false
        });
    }

    fn fly(&mut self, requests: &Receiver<Request>) -> Result<(), Error> {
        while let Some(due) = self.wait(requests) {
            let lag = due.elapsed();
            self.act(due, lag, unix_ms(SystemTime::now() - lag))?;
        }
        Ok(())
    }

    /// Takes the next action. The journal learns of it before any reader does.
    fn act(&mut self, due: Instant, lag: Duration, due_unix_ms: i64) -> Result<(), Error> {
        let t_s = self.pacer.next_s();
        // Advances the published time, releases the events up to `events_s`, and returns
        // whether there were any.
        let mut advance = |shared: &mut SharedState, events_s| {
            (shared.t_s, shared.lag_ms) = (t_s.max(shared.t_s), lag.as_millis() as u64);
            shared.events.take_due(&mut self.events_ahead, events_s, self.run.roster())
        };
        match self.pacer.take() {
            Action::Publish(mut frame) => {
                frame.stamp(due_unix_ms, lag, &mut self.due_times);
                histogram!(telemetry::LAG).record(lag);
                if let Some(journal) = &mut self.journal {
                    journal.note_frame(&frame, &self.feeds);
                }
                self.shared.send_modify(|shared| {
                    advance(shared, t_s);
                    shared.ring.push(frame);
                });
                self.offer_newest(due);
            }
            Action::ComputeTick => {
                if let Some(journal) = &mut self.journal {
                    journal.note_tick(self.run.progress().ticks_flown + 1, &self.feeds);
                }
                // Readers are woken only if there are new events.
                self.shared.send_if_modified(|shared| advance(shared, t_s));
                self.publish_due(self.run.flown_s());
                if let Some(Journal { snapshots, drone_counts, .. }) = &mut self.journal {
                    let events =
                        || (self.shared.borrow().events.clone(), self.events_ahead.clone());
                    snapshots.take_if_due(&self.run, drone_counts, events);
                }
                let (began, known) = (Instant::now(), self.events_ahead.len());
                self.pacer.load(compute_tick(&mut self.run, &mut self.events_ahead)?);
                self.feeds
                    .vehicles()
                    .for_each(|it| it.observe(&self.run, self.events_ahead.range(known..)));
                if let Some(journal) = &mut self.journal {
                    journal.snapshots.note_work(&self.run, began.elapsed());
                }
                self.publish_warnings();
            }
            Action::Finish => {
                if let Some(journal) = &mut self.journal {
                    journal.note_finish();
                }
                self.shared.send_modify(|shared| {
                    advance(shared, f64::INFINITY);
                    shared.end = shared.end.or(Some(EndReason::Finished));
                });
            }
        }
        Ok(())
    }

    /// Brings the status's warnings up to date. Writing them out can cost more than a small tick,
    /// so this waits for the next simulated second, unless drones have stalled: whoever sees that
    /// event must find its warning.
    fn publish_warnings(&mut self) {
        let t_s = self.pacer.next_s();
        let is_stall = |event: &Event| matches!(event.kind, EventKind::Stalled { .. });
        if t_s < self.warnings_due_s
            && !self.run.is_over()
            && !self.events_ahead.iter().any(is_stall)
        {
            return;
        }
        self.warnings_due_s = t_s + WARNINGS_PERIOD_S;
        let mut warnings = self.run.warnings();
        warnings.extend(self.journal.as_ref().and_then(Journal::warning));
        self.shared.send_if_modified(|shared| {
            shared.flight_warnings = warnings;
            // No socket sends them, so no reader is woken.
            false
        });
    }

    /// Answers requests until the next action is due, and returns when that was. Returns `None` if
    /// the simulation has finished or was deleted.
    fn wait(&mut self, requests: &Receiver<Request>) -> Option<Instant> {
        self.publish_due(self.pacer.next_s());
        let budget_ends = Instant::now() + REQUEST_BUDGET;
        while self.end().is_none() {
            let now = Instant::now();
            let due = if self.step_goes_on() { Some(now) } else { self.pacer.next_due() };
            let request = match due {
                None => requests.recv().ok()?,
                Some(due) if now < due => match requests.recv_timeout(due - now) {
                    Ok(request) => request,
                    Err(_) => return Some(due),
                },
                Some(due) if now >= budget_ends => return Some(due),
                Some(due) => match requests.try_recv() {
                    Ok(request) => request,
                    Err(_) => return Some(due),
                },
            };
            request(self);
        }
        None
    }
}

fn compute_tick(
    run: &mut Run,
    events_ahead: &mut VecDeque<Event>,
) -> Result<Tick<PublishedFrame>, Error> {
    let warned = run.refusals().len();
    let lost = run.losses().len();
    let TickOutput { samples, events } = run.step().unwrap_or_default();
    events_ahead.extend(events);
    if run.losses().len() > lost {
        tracing::warn!(warning = run.losses().join("; "), "a simulation has reached a bound");
    }
    counter!(telemetry::TICKS).increment(1);
    for warning in &run.refusals()[warned..] {
        tracing::warn!(warning, "a scheduled command did not apply");
    }
    let frames = samples.into_iter().map(|sample| PublishedFrame::new(&run.plan().frame, sample));
    let frames = frames.map(|frame| frame.map(|frame| (frame.t_s(), frame)));
    Ok(Tick::last_of(run, frames.collect::<Result<_, _>>()?))
}

fn unix_ms(time: SystemTime) -> i64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as i64)
}

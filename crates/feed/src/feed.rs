//! A running feed, as whoever keeps the clock sees it.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{fmt, io, thread};

use swarmtrack_mission::Plan;

use crate::payload::Writer;
use crate::queue::{Parcel, Queue, SharedFrame};
use crate::sender::Sender;
use crate::{Settings, Status};

/// A failing platform fails for every batch, and one line says as much.
const BETWEEN_COMPLAINTS: Duration = Duration::from_secs(5);

/// How long a feed keeps trying a platform that has never taken a report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GiveUp {
    /// Somebody is watching, and would rather mend the command.
    IfNeverConnected,
    /// As long as reports come: services start in any order.
    Never,
}

/// What a feed has to say. No secret is in it.
#[derive(Clone, Debug)]
pub enum Notice {
    /// Something failed, and what is done about it.
    Trouble(String),
    /// The platform takes reports again.
    Recovered(String),
    /// The reader of standard output has left, so the feed ends.
    ClosedPipe,
    /// It has ended. The listener must not call the feed on hearing this.
    Finished(Status),
}

pub(crate) struct Shared {
    pub settings: Settings,
    pub queue: Queue,
    pub patience: GiveUp,
    pub listener: Box<dyn Fn(Notice) + Send + Sync>,
    /// When it last complained, and whether it has since said that all is well.
    complained: Mutex<Option<(Instant, bool)>>,
    start_unix_ms: i64,
}

impl Shared {
    pub fn complain(&self, error: &str, consequence: &str) {
        self.queue.note_error(error);
        let mut complained = self.complained.lock().unwrap_or_else(PoisonError::into_inner);
        if complained.is_none_or(|(when, _)| when.elapsed() >= BETWEEN_COMPLAINTS) {
            *complained = Some((Instant::now(), false));
            drop(complained);
            (self.listener)(Notice::Trouble(format!("{error}; {consequence}")));
        }
    }

    pub fn rejoice(&self) {
        let mut complained = self.complained.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, is_answered @ false)) = &mut *complained {
            *is_answered = true;
            drop(complained);
            let destination = self.settings.destination();
            (self.listener)(Notice::Recovered(format!("{destination} is taking reports")));
        }
    }

    fn finish(&self) {
        self.queue.finish(|status| (self.listener)(Notice::Finished(status)));
    }
}

/// Sends what it is offered on a thread of its own, which ends after [`Self::close`].
#[derive(Clone)]
pub struct Feed(Arc<Shared>);

impl Feed {
    /// Starts a feed whose settings have passed [`Settings::check`] for this plan.
    pub fn start(
        name: &str,
        settings: Settings,
        plan: &Plan,
        patience: GiveUp,
        listener: impl Fn(Notice) + Send + Sync + 'static,
    ) -> io::Result<Self> {
        let sample_period = Duration::from_secs_f64(plan.sample_hz.recip());
        let shared = Arc::new(Shared {
            queue: Queue::new(name, settings.queue_size),
            settings,
            patience,
            listener: Box::new(listener),
            complained: Mutex::default(),
            start_unix_ms: plan.start_unix_ms,
        });
        let feed = Self(shared.clone());
        thread::Builder::new().name("feed".into()).spawn(move || {
            let send = || {
                Writer::new(&shared.settings, sample_period).map(|it| Sender::new(&shared).run(it))
            };
            match catch_unwind(AssertUnwindSafe(send)) {
                Ok(Ok(())) => {}
                Ok(Err(error)) => shared.queue.note_error(&error.to_string()),
                Err(_) => shared.queue.note_error("the feed broke down"),
            }
            shared.finish();
        })?;
        Ok(feed)
    }

    /// What it was started with.
    pub fn settings(&self) -> &Settings {
        &self.0.settings
    }

    /// Queues the reports that go out with one sample, which was due at `due`. It never waits.
    /// `due_unix_ms` says when a row's own sample was due, which is earlier for a late report.
    pub fn offer(
        &self,
        shared_frame: SharedFrame,
        due: Instant,
        due_unix_ms: impl Fn(usize) -> i64,
    ) {
        let Shared { settings, queue, start_unix_ms, .. } = &*self.0;
        let frame = (*shared_frame).as_ref();
        let taken_unix_ms = |row| match settings.has_wall_clock {
            true => due_unix_ms(row),
            false => start_unix_ms.saturating_add_unsigned(frame.provenance(row).t_ms),
        };
        let flocks: Vec<Range<u32>> =
            settings.flocks.iter().filter_map(|name| frame.roster.find_flocks(name)).collect();
        let drones = frame.drones();
        let is_fed = |row: &usize| {
            settings.flocks.is_empty() || flocks.iter().any(|it| it.contains(&drones[*row].flock.0))
        };
        let rows = (0..drones.len()).filter(is_fed);
        let rows = rows.map(|row| (row, taken_unix_ms(row))).collect();
        if queue.push(Parcel { frame: shared_frame, rows, due }) > 0 {
            let error = format!("the queue for {} is full", settings.destination());
            self.0.complain(
                &error,
                "dropping the oldest reports; --queue-size or queue_size sets its size",
            );
        }
    }

    /// Sleeps until then, unless it takes no more reports.
    pub fn is_open_at(&self, then: Instant) -> bool {
        !self.0.queue.closes_within(then.saturating_duration_since(Instant::now()))
    }

    /// No more reports will come. It sends what is left, and ends.
    pub fn close(&self) {
        self.0.queue.close(None);
    }

    /// The same, but it begins no new try after `grace`.
    pub fn close_within(&self, grace: Duration) {
        self.0.queue.close(Some(Instant::now() + grace));
    }

    /// Ends it now. What is queued or on its way counts as dropped.
    pub fn abandon(&self) {
        self.0.finish();
    }

    /// How it stands.
    pub fn status(&self) -> Status {
        self.wait(Duration::ZERO)
    }

    /// How it stands once it has ended, or after `patience`.
    pub fn wait(&self, patience: Duration) -> Status {
        self.0.queue.status_after(patience)
    }
}

impl fmt::Debug for Feed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.settings.fmt(f)
    }
}

//! The handle of a running feed: offer it reports, close it, and read its status.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{fmt, io, thread};

use swarmtrack_mission::Plan;

use crate::address::Transport;
use crate::listener::Listener;
use crate::payload::MessageWriter;
use crate::queue::{Queue, QueuedRows, SharedFrame};
use crate::sender::Sender;
use crate::{Settings, Status, VehicleLink};

/// A failing platform fails for every batch, so failures are logged at most this often.
const FAILURE_LOG_INTERVAL: Duration = Duration::from_secs(5);

/// How many messages Mosquitto keeps for a subscriber by default. It discards the rest, but
/// acknowledges them all the same.
const MOSQUITTO_QUEUE: usize = 1000;

/// Whether a feed gives up on a platform that has never accepted a report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GiveUp {
    /// It ends at a denial or after an outage. For the command line, where the address is probably
    /// wrong and a user is waiting.
    IfNeverConnected,
    /// It keeps trying as long as reports come. For a server, since services start in any order.
    Never,
}

/// A message for the log. It never contains a secret.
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
    pub give_up: GiveUp,
    pub listener: Box<dyn Fn(Notice) + Send + Sync>,
    /// When a failure was last logged, and whether a recovery has been logged since.
    last_failure_log: Mutex<Option<(Instant, bool)>>,
    start_unix_ms: i64,
    /// False while a feed that listens has no reader. Reports are then not even offered.
    pub has_audience: AtomicBool,
    has_warned_of_burst: AtomicBool,
}

impl Shared {
    pub fn log_failure(&self, error: &str, consequence: &str) {
        self.queue.note_error(error);
        let mut last_failure_log =
            self.last_failure_log.lock().unwrap_or_else(PoisonError::into_inner);
        if last_failure_log.is_none_or(|(when, _)| when.elapsed() >= FAILURE_LOG_INTERVAL) {
            *last_failure_log = Some((Instant::now(), false));
            drop(last_failure_log);
            (self.listener)(Notice::Trouble(format!("{error}; {consequence}")));
        }
    }

    pub fn log_recovery(&self) {
        let mut last_failure_log =
            self.last_failure_log.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, has_logged_recovery @ false)) = &mut *last_failure_log {
            *has_logged_recovery = true;
            drop(last_failure_log);
            let destination = self.settings.destination();
            (self.listener)(Notice::Recovered(format!("{destination} is taking reports")));
        }
    }

    /// No publisher can see what a broker discards for a slow subscriber, or how slow that is.
    fn warn_of_burst(&self, count: usize) {
        if count > MOSQUITTO_QUEUE
            && matches!(self.settings.address.transport, Transport::Mqtt(_))
            && !self.has_warned_of_burst.swap(true, Ordering::SeqCst)
        {
            (self.listener)(Notice::Trouble(format!(
                "a sample has {count} reports, but by default Mosquitto queues only {MOSQUITTO_QUEUE} for a \
                 subscriber, and discards the rest unseen; set the broker's max_queued_messages to at least {}",
                2 * count
            )));
        }
    }

    /// What to do about a socket that cannot be opened at the start: a server tries again later.
    pub fn open_or_postpone<T>(&self, opened: io::Result<T>) -> io::Result<Option<T>> {
        match opened {
            Err(error) if self.give_up == GiveUp::Never => {
                self.log_failure(&error.to_string(), "trying again");
                Ok(None)
            }
            opened => opened.map(Some),
        }
    }

    fn finish(&self) {
        self.queue.finish(|status| (self.listener)(Notice::Finished(status)));
    }
}

/// Sends what it is offered on a thread of its own, which ends after [`Self::close`].
#[derive(Clone)]
pub struct Feed(Arc<Shared>, Option<Arc<VehicleLink>>);

impl Feed {
    /// Starts a feed whose settings have passed [`Settings::check`] for this plan. With
    /// [`GiveUp::IfNeverConnected`], a port that it cannot listen on is an error.
    pub fn start(
        name: &str,
        settings: Settings,
        plan: &Plan,
        give_up: GiveUp,
        listener: impl Fn(Notice) + Send + Sync + 'static,
    ) -> io::Result<Self> {
        let sample_period = Duration::from_secs_f64(plan.sample_hz.recip());
        let shared = Arc::new(Shared {
            queue: Queue::new(name, settings.queue_size),
            settings,
            give_up,
            listener: Box::new(listener),
            last_failure_log: Mutex::default(),
            start_unix_ms: plan.start_unix_ms,
            has_audience: true.into(),
            has_warned_of_burst: false.into(),
        });
        let is_listening = matches!(shared.settings.address.transport, Transport::TcpListen);
        let listener = is_listening.then(|| Listener::open(&shared)).transpose()?;
        let vehicles = shared
            .settings
            .vehicles
            .clone()
            .map(|options| VehicleLink::open(&shared, plan, options));
        let feed = Self(shared.clone(), vehicles.transpose()?.map(Arc::new));
        let vehicles = feed.1.clone();
        thread::Builder::new().name("feed".into()).spawn(move || {
            let writer = || MessageWriter::new(&shared.settings, sample_period);
            let send = || match (vehicles, listener) {
                (Some(vehicles), _) => {
                    vehicles.run();
                    Ok(())
                }
                (None, Some(listener)) => writer().map(|it| listener.run(&shared, it)),
                (None, None) => writer().map(|it| Sender::new(&shared).run(it)),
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

    /// Set if its drones are MAVLink vehicles, which must be told of each tick and whose orders must be applied.
    pub fn vehicles(&self) -> Option<&VehicleLink> {
        self.1.as_deref()
    }

    /// Queues the reports that go out with one sample, which was due at `due`. It never waits.
    /// `due_unix_ms` says when a row's own sample was due, which is earlier for a late report.
    pub fn offer(
        &self,
        shared_frame: SharedFrame,
        due: Instant,
        due_unix_ms: impl Fn(usize) -> i64,
    ) {
        let Shared { settings, queue, start_unix_ms, has_audience, .. } = &*self.0;
        if !has_audience.load(Ordering::SeqCst) {
            return;
        }
        let frame = (*shared_frame).as_ref();
        let taken_unix_ms = |row| match settings.has_wall_clock {
            true => due_unix_ms(row),
            false => start_unix_ms.saturating_add_unsigned(frame.provenance(row).t_ms),
        };
        let rows = frame.rows_of_flocks(&settings.flocks);
        let rows: VecDeque<_> = rows.map(|row| (row, taken_unix_ms(row))).collect();
        self.0.warn_of_burst(rows.len());
        if queue.push(QueuedRows { frame: shared_frame, rows, due }) > 0 {
            let error = format!("the queue for {} is full", settings.destination());
            self.0.log_failure(
                &error,
                "dropping the oldest reports; --queue-size or queue_size sets its size",
            );
        }
    }

    /// Sleeps until `then` and returns true. Returns false at once if the feed is closed first.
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

    /// The number of the oldest frame with a report that is neither sent nor dropped.
    pub fn oldest_unsent_frame(&self) -> Option<u64> {
        self.0.queue.oldest_frame()
    }

    /// Its present status.
    pub fn status(&self) -> Status {
        self.wait(Duration::ZERO)
    }

    /// Its status once it has ended, or after `timeout`.
    pub fn wait(&self, timeout: Duration) -> Status {
        self.0.queue.status_after(timeout)
    }
}

impl fmt::Debug for Feed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.settings.fmt(f)
    }
}

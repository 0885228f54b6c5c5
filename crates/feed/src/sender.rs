//! A feed's thread: it writes a batch, sends it, and decides what becomes of one that fails.
//!
//! One batch is on its way at a time, so reports arrive in the order that the faults gave them.

use std::ops::ControlFlow::{self, Break, Continue};
use std::time::{Duration, Instant};

use crate::feed::{GiveUp, Notice, Shared};
use crate::link::{self, Cause, Failure, Link, Message};
use crate::payload::Writer;
use crate::queue::Parcel;

const FIRST_BACKOFF: Duration = Duration::from_millis(100);
const MAX_BACKOFF: Duration = Duration::from_secs(5);
const MAX_RETRY_AFTER: Duration = Duration::from_secs(300);

/// Well within the keep-alive of either broker.
const IDLE: Duration = Duration::from_secs(15);

/// A platform that has taken nothing for this long, a batch's retries included, is not just hiccuping.
const OUTAGE: Duration = Duration::from_secs(10);

pub struct Sender<'a> {
    feed: &'a Shared,
    link: Option<Box<dyn Link>>,
    has_sent: bool,
    failing_since: Option<Instant>,
}

impl<'a> Sender<'a> {
    pub fn new(feed: &'a Shared) -> Self {
        Self { feed, link: None, has_sent: false, failing_since: None }
    }

    /// Returns when nothing is left to send, or there is no hope of sending it.
    pub fn run(mut self, mut writer: Writer<'_>) {
        let Shared { queue, settings, .. } = self.feed;
        while let Some(parcels) = queue.take(settings.batch_size, IDLE) {
            if parcels.is_empty() {
                // It is opened anew for the next report, which is soon enough to hear of a failure.
                self.link.take_if(|link| link.idle().is_err());
            } else if self.deliver(&self.write(&parcels, &mut writer)).is_break() {
                return;
            }
        }
        if let Some(Err(failure)) = self.link.as_mut().map(|link| link.close()) {
            self.feed.complain(&self.describe(&failure), "it may not have read the last reports");
        }
    }

    fn write(&self, parcels: &[Parcel], writer: &mut Writer<'_>) -> Vec<Message> {
        let mut messages = Vec::with_capacity(parcels.iter().map(|it| it.rows.len()).sum());
        for Parcel { frame, rows, .. } in parcels {
            for &(row, unix_ms) in rows {
                match writer.write((**frame).as_ref(), row, unix_ms) {
                    Ok(message) => messages.push(message),
                    Err(error) => {
                        self.feed.queue.settle(0, 1);
                        self.feed.complain(&error.to_string(), "dropping the report");
                    }
                }
            }
        }
        messages
    }

    fn deliver(&mut self, mut messages: &[Message]) -> ControlFlow<()> {
        let Shared { queue, settings, .. } = self.feed;
        let (mut tries, mut went_out) = (0, false);
        while !messages.is_empty() {
            let Err(failure) = self.attempt(messages, &mut went_out) else {
                self.count_sent(messages.len());
                if self.failing_since.take().is_some() {
                    self.feed.rejoice();
                }
                break;
            };
            if failure.sent > 0 {
                self.count_sent(failure.sent);
                (messages, tries, self.failing_since) = (&messages[failure.sent..], 0, None);
            }
            self.failing_since.get_or_insert_with(Instant::now);
            let (lost, wait) = match failure.cause {
                Cause::ClosedPipe => {
                    (self.feed.listener)(Notice::ClosedPipe);
                    return Break(());
                }
                Cause::Down { retry_after } if tries < settings.retries => {
                    let backoff = MAX_BACKOFF.min(FIRST_BACKOFF * (1 << tries.min(10)));
                    tries += 1;
                    (0, backoff.max(retry_after.unwrap_or_default()))
                }
                Cause::Down { retry_after } => (messages.len(), retry_after.unwrap_or_default()),
                Cause::Denied => (messages.len(), Duration::ZERO),
                Cause::Rejected { count } => {
                    went_out = false;
                    (count, Duration::ZERO)
                }
            };
            let (error, wait) = (self.describe(&failure), wait.min(MAX_RETRY_AFTER));
            if lost == 0 {
                self.feed.complain(&error, &format!("trying again in {} s", wait.as_secs_f32()));
            } else if self.is_hopeless(failure.cause) {
                queue.note_error(&error);
                return Break(());
            } else {
                queue.settle(0, lost);
                messages = &messages[lost..];
                self.feed.complain(&error, &format!("dropping {lost} of the reports"));
            }
            if !queue.pause(wait) {
                return Break(());
            }
        }
        Continue(())
    }

    fn attempt(&mut self, messages: &[Message], went_out: &mut bool) -> Result<(), Failure> {
        let mut link = self.link.take().map_or_else(|| link::open(&self.feed.settings), Ok)?;
        let outcome = link.send(messages);
        let never_left = outcome.as_ref().is_err_and(|failure| failure.never_left);
        if *went_out && !never_left {
            self.feed.queue.count_resent(messages.len());
        }
        *went_out |= !never_left;
        if outcome.as_ref().err().is_none_or(|it| matches!(it.cause, Cause::Rejected { .. })) {
            self.link = Some(link);
        }
        outcome
    }

    fn count_sent(&mut self, count: usize) {
        self.feed.queue.settle(count, 0);
        self.has_sent = true;
    }

    /// Whether to give up all reports, now that some must be dropped.
    fn is_hopeless(&self, cause: Cause) -> bool {
        let is_outage = self.failing_since.is_some_and(|since| since.elapsed() >= OUTAGE);
        let is_stillborn = !self.has_sent && self.feed.patience == GiveUp::IfNeverConnected;
        match cause {
            Cause::Denied if is_stillborn || self.feed.settings.is_standard_output() => true,
            _ => is_outage && (is_stillborn || self.feed.queue.closes_within(Duration::ZERO)),
        }
    }

    fn describe(&self, failure: &Failure) -> String {
        let settings = &self.feed.settings;
        format!(
            "cannot send to {}: {}",
            settings.destination(),
            settings.secrets.quote(&failure.answer)
        )
    }
}

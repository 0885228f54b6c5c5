//! A feed's thread: it writes a batch, sends it, and decides what becomes of one that fails.
//!
//! One batch is on its way at a time, so reports arrive in the order that the faults gave them.

use std::ops::ControlFlow::{self, Break, Continue};
use std::time::{Duration, Instant};

use crate::feed::{GiveUp, Notice, Shared};
use crate::link::{self, Cause, Failure, Link, Message};
use crate::payload::MessageWriter;

const FIRST_BACKOFF: Duration = Duration::from_millis(100);
const MAX_BACKOFF: Duration = Duration::from_secs(5);
const MAX_RETRY_AFTER: Duration = Duration::from_secs(300);

/// How often an idle link is pinged: well within the keep-alive of MQTT and of NATS.
const IDLE: Duration = Duration::from_secs(15);

/// A platform that has accepted nothing for this long, retries included, counts as down.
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

    /// Returns when nothing is left to send, or the feed gives up.
    pub fn run(mut self, mut writer: MessageWriter<'_>) {
        let Shared { queue, settings, .. } = self.feed;
        while let Some(entries) = queue.take(settings.batch_size, IDLE) {
            if entries.is_empty() {
                // A link that fails while idle is reopened for the next report, and any error is logged then.
                self.link.take_if(|link| link.idle().is_err());
            } else if self.deliver(&writer.write_all(&entries, self.feed)).is_break() {
                return;
            }
        }
        if let Some(Err(failure)) = self.link.as_mut().map(|link| link.close()) {
            self.feed
                .log_failure(&self.describe(&failure), "it may not have read the last reports");
        }
    }

    fn deliver(&mut self, mut messages: &[Message]) -> ControlFlow<()> {
        let Shared { queue, settings, .. } = self.feed;
        let (mut tries, mut was_transmitted) = (0, false);
        while !messages.is_empty() {
            let Err(failure) = self.attempt(messages, &mut was_transmitted) else {
                self.count_sent(messages);
                if self.failing_since.take().is_some() {
                    self.feed.log_recovery();
                }
                break;
            };
            if failure.sent > 0 {
                self.count_sent(&messages[..failure.sent]);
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
                    was_transmitted = false;
                    (count, Duration::ZERO)
                }
            };
            let (error, wait) = (self.describe(&failure), wait.min(MAX_RETRY_AFTER));
            if lost == 0 {
                self.feed.log_failure(&error, &format!("trying again in {} s", wait.as_secs_f32()));
            } else if self.should_give_up(failure.cause) {
                queue.note_error(&error);
                return Break(());
            } else {
                let dropped = report_count(&messages[..lost]);
                queue.record_outcome(0, dropped);
                messages = &messages[lost..];
                self.feed.log_failure(&error, &format!("dropping {dropped} of the reports"));
            }
            if !queue.pause(wait) {
                return Break(());
            }
        }
        Continue(())
    }

    fn attempt(&mut self, messages: &[Message], was_transmitted: &mut bool) -> Result<(), Failure> {
        let mut link = self.link.take().map_or_else(|| link::open(&self.feed.settings), Ok)?;
        let outcome = link.send(messages);
        let never_left = outcome.as_ref().is_err_and(|failure| failure.never_left);
        if *was_transmitted && !never_left {
            self.feed.queue.count_resent(report_count(messages));
        }
        *was_transmitted |= !never_left;
        if outcome.as_ref().err().is_none_or(|it| matches!(it.cause, Cause::Rejected { .. })) {
            self.link = Some(link);
        }
        outcome
    }

    fn count_sent(&mut self, messages: &[Message]) {
        self.feed.queue.record_outcome(report_count(messages), 0);
        self.has_sent = true;
    }

    /// Whether to give up all reports, now that some must be dropped.
    fn should_give_up(&self, cause: Cause) -> bool {
        let is_outage = self.failing_since.is_some_and(|since| since.elapsed() >= OUTAGE);
        let never_connected = !self.has_sent && self.feed.give_up == GiveUp::IfNeverConnected;
        match cause {
            Cause::Denied if never_connected || self.feed.settings.is_standard_output() => true,
            _ => is_outage && (never_connected || self.feed.queue.closes_within(Duration::ZERO)),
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

/// A report of several messages is counted with its last one.
pub fn report_count(messages: &[Message]) -> usize {
    messages.iter().filter(|message| message.ends_report).count()
}

//! A simulation's feeds. The simulation's thread offers them each frame directly, not through the
//! ring, so that every report is counted as sent or as dropped.

use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use swarmtrack_feed::{Feed, GiveUp, Notice, Status};
use swarmtrack_mission::Plan;
use swarmtrack_output::Frame;
use swarmtrack_settings::NamedFeeds;

use crate::PublishedFrame;

#[derive(Debug, Default)]
pub(crate) struct Feeds(Vec<Feed>);

impl Feeds {
    pub fn start(wanted: NamedFeeds, plan: &Plan, simulation: &Arc<str>) -> io::Result<Self> {
        let mut feeds = Self::default();
        for (name, settings) in wanted {
            let (id, feed) = (simulation.clone(), name.clone());
            let log = move |notice| match notice {
                Notice::Trouble(text) => tracing::warn!(simulation = &*id, feed, "{text}"),
                Notice::Recovered(text) => tracing::info!(simulation = &*id, feed, "{text}"),
                Notice::ClosedPipe => {
                    tracing::warn!(simulation = &*id, feed, "standard output is closed")
                }
                Notice::Finished(status) => {
                    tracing::info!(simulation = &*id, feed, "a feed ended: {status}");
                }
            };
            feeds.0.push(Feed::start(&name, settings, plan, GiveUp::Never, log)?);
        }
        Ok(feeds)
    }

    pub fn offer(&self, published: &Arc<PublishedFrame>, due: Instant) {
        for feed in &self.0 {
            let reports = Arc::new(Reports {
                published: published.clone(),
                is_truth: feed.settings().wants_truth(),
            });
            feed.offer(reports.clone(), due, |row| reports.published().due_unix_ms_of(row));
        }
    }

    pub fn statuses(&self) -> Vec<Status> {
        self.0.iter().map(Feed::status).collect()
    }

    pub fn close(&self) {
        self.0.iter().for_each(Feed::close);
    }

    pub fn close_within(&self, grace: Duration) {
        self.0.iter().for_each(|feed| feed.close_within(grace));
    }

    /// Blocks until they have ended. At the deadline, what is left counts as dropped.
    pub fn finish_by(&self, deadline: Instant) {
        for feed in &self.0 {
            feed.wait(deadline.saturating_duration_since(Instant::now()));
            feed.abandon();
        }
    }
}

/// Ends the feeds' threads, even if the simulation failed to start.
impl Drop for Feeds {
    fn drop(&mut self) {
        self.close();
    }
}

struct Reports {
    published: Arc<PublishedFrame>,
    is_truth: bool,
}

impl Reports {
    fn published(&self) -> &PublishedFrame {
        if self.is_truth { self.published.truth() } else { &self.published }
    }
}

impl AsRef<Frame> for Reports {
    fn as_ref(&self) -> &Frame {
        &self.published().frame
    }
}

//! A simulation's feeds. The simulation's thread offers them each frame directly, not through the
//! ring, so that every report is counted as sent or as dropped.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use swarmtrack_feed::{Feed, GiveUp, Notice, Status, VehicleLink};
use swarmtrack_mission::Plan;
use swarmtrack_output::Frame;
use swarmtrack_run::Delivery;
use swarmtrack_settings::NamedFeeds;

use crate::PublishedFrame;

#[derive(Debug, Default)]
pub(crate) struct Feeds {
    all: Vec<NamedFeed>,
    /// They were told to end early, as at a stop, and may drop what a restart should send.
    are_cut_off: AtomicBool,
}

#[derive(Debug)]
struct NamedFeed {
    name: String,
    feed: Feed,
    /// Earlier frames were sent before a restart.
    first_frame: u64,
}

impl Feeds {
    /// A feed that is in `unsent` starts at that frame.
    pub fn start(
        wanted: NamedFeeds,
        plan: &Plan,
        simulation: &Arc<str>,
        unsent: &BTreeMap<String, u64>,
    ) -> io::Result<Self> {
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
            let feed = Feed::start(&name, settings, plan, GiveUp::Never, log)?;
            let first_frame = unsent.get(&name).copied().unwrap_or(0);
            feeds.all.push(NamedFeed { name, feed, first_frame });
        }
        Ok(feeds)
    }

    fn each(&self) -> impl Iterator<Item = &Feed> {
        self.all.iter().map(|named| &named.feed)
    }

    /// The links of the MAVLink feeds.
    pub fn vehicles(&self) -> impl Iterator<Item = &VehicleLink> {
        self.each().filter_map(Feed::vehicles)
    }

    /// Offers a frame to the feeds that `is_for` picks.
    pub fn offer(&self, published: &Arc<PublishedFrame>, due: Instant, is_for: fn(&Feed) -> bool) {
        let feeds = self
            .all
            .iter()
            .filter(|it| published.frame.seq >= it.first_frame || it.feed.vehicles().is_some());
        for feed in feeds.map(|it| &it.feed).filter(|feed| is_for(feed)) {
            let reports = Arc::new(Reports {
                published: published.clone(),
                is_truth: feed.settings().wants_truth(),
            });
            feed.offer(reports.clone(), due, |row| reports.published().due_unix_ms_of(row));
        }
    }

    /// Notes each feed's oldest frame that it is not done with. `next_frame` has not been offered.
    pub fn note_unsent(&self, next_frame: u64, unsent: &mut BTreeMap<String, u64>) {
        for NamedFeed { name, feed, .. } in &self.all {
            let oldest = feed.oldest_unsent_frame().unwrap_or(next_frame);
            if !self.are_cut_off.load(Ordering::SeqCst) {
                unsent.insert(name.clone(), oldest);
            }
        }
    }

    pub fn statuses(&self) -> Vec<Status> {
        self.each().map(Feed::status).collect()
    }

    pub fn deliveries(&self) -> Vec<(String, Delivery)> {
        self.each().map(|feed| (feed.status().name, feed.settings().delivery())).collect()
    }

    pub fn close(&self) {
        self.each().for_each(Feed::close);
    }

    pub fn close_within(&self, grace: Duration) {
        self.are_cut_off.store(true, Ordering::SeqCst);
        self.each().for_each(|feed| feed.close_within(grace));
    }

    /// Blocks until they have ended. At the deadline, what is left counts as dropped.
    pub fn finish_by(&self, deadline: Instant) {
        for feed in self.each() {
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

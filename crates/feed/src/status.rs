//! What a feed has done with its reports, for people, for the API and for Prometheus.

use std::fmt;

use metrics::{Counter, Gauge, Histogram, Unit};
use serde::Serialize;
use utoipa::ToSchema;

/// How a feed stands. At every moment, `offered` is `sent` + `dropped` + `queued`.
#[derive(Clone, Debug, Default, Serialize, ToSchema)]
#[schema(as = FeedStatus)]
pub struct Status {
    /// Its name in the config.
    pub name: String,
    /// Whether it has ended, so that nothing is queued and no count will change.
    pub finished: bool,
    /// Reports that were due, after faults.
    pub offered: u64,
    /// Reports that the transport vouches for.
    pub sent: u64,
    /// Reports that were given up.
    pub dropped: u64,
    /// Reports that wait, or are on their way.
    pub queued: u64,
    /// How often a report went out again after a failure. The platform may have that many duplicates.
    pub resent: u64,
    /// Datagrams that a MAVLink feed ignored: malformed ones, and those from another peer than its own.
    pub ignored: u64,
    /// How late the oldest queued report is, or else how late the last one was sent.
    pub lag_ms: u64,
    /// The most that any report has been late, whether it was sent, was dropped or still waits.
    pub max_lag_ms: u64,
    /// The last thing that went wrong, with the platform's address and answer.
    #[schema(required)]
    pub last_error: Option<String>,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { offered, sent, dropped, queued, resent, ignored, lag_ms, max_lag_ms, .. } = self;
        write!(f, "offered {offered}, sent {sent}, dropped {dropped}")?;
        if *resent > 0 {
            write!(f, ", resent {resent}")?;
        }
        if *ignored > 0 {
            write!(f, ", ignored {ignored} datagrams")?;
        }
        if self.finished {
            write!(f, ", lag at most {max_lag_ms} ms")
        } else {
            write!(f, ", queued {queued}, lag {lag_ms} ms")
        }
    }
}

/// The series of one feed's name, which all simulations that use it share.
pub(crate) struct FeedMetrics {
    pub offered: Counter,
    pub sent: Counter,
    pub dropped: Counter,
    pub resent: Counter,
    pub ignored: Counter,
    pub queued: Gauge,
    pub lag: Histogram,
}

impl FeedMetrics {
    pub fn new(feed: &str) -> Self {
        let label = [("feed", feed.to_owned())];
        let counter = |name: &'static str, help: &'static str| {
            metrics::describe_counter!(name, help);
            metrics::counter!(name, &label)
        };
        let (queued, lag) = ("swarmtrack_feed_queued", "swarmtrack_feed_lag_seconds");
        metrics::describe_gauge!(queued, "Reports that wait, or are on their way.");
        metrics::describe_histogram!(
            lag,
            Unit::Seconds,
            "How late each batch's oldest report was sent."
        );
        Self {
            offered: counter("swarmtrack_feed_offered_total", "Reports that were due."),
            sent: counter("swarmtrack_feed_sent_total", "Reports that the transport vouches for."),
            dropped: counter("swarmtrack_feed_dropped_total", "Reports that were given up."),
            resent: counter("swarmtrack_feed_resent_total", "Reports that went out again."),
            ignored: counter("swarmtrack_feed_ignored_total", "Datagrams that were ignored."),
            queued: metrics::gauge!(queued, &label),
            lag: metrics::histogram!(lag, &label),
        }
    }
}

/// Makes a feed's series appear, as zeros, before it is first used.
pub fn register_meters(feed: &str) {
    FeedMetrics::new(feed);
}

//! The process's metrics. Any crate records them through the `metrics` facade.

use std::fs;
use std::sync::LazyLock;
use std::time::Duration;

use metrics::{counter, describe_counter, describe_gauge, describe_histogram, gauge};
use metrics_exporter_prometheus::{Matcher, PrometheusBuilder, PrometheusHandle};

use crate::logs::DROPPED_LINES;

pub const REQUESTS: &str = "swarmtrack_http_requests_total";
pub const REQUEST_SECONDS: &str = "swarmtrack_http_request_duration_seconds";
pub const CONNECTIONS: &str = "swarmtrack_connections";
pub const RUNS: &str = "swarmtrack_runs_active";
pub const RUNS_ENDED: &str = "swarmtrack_runs_total";
pub const POSITIONS: &str = "swarmtrack_run_positions_total";

const BUCKETS_S: [f64; 14] =
    [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0];

/// A histogram keeps every value until it is folded, and nobody may ever scrape.
const FOLD_PERIOD: Duration = Duration::from_secs(5);

static RECORDER: LazyLock<PrometheusHandle> = LazyLock::new(|| {
    let recorder = PrometheusBuilder::new()
        .set_buckets_for_metric(Matcher::Suffix("_seconds".into()), &BUCKETS_S)
        .and_then(PrometheusBuilder::install_recorder)
        .expect("there are buckets, and nothing else installs a recorder");
    describe();
    recorder
});

/// Whatever is recorded before this is lost.
pub fn install() {
    LazyLock::force(&RECORDER);
}

/// Never ends.
pub async fn keep_bounded() {
    loop {
        tokio::time::sleep(FOLD_PERIOD).await;
        RECORDER.run_upkeep();
    }
}

/// In Prometheus's text format.
pub fn render() -> String {
    measure_process();
    RECORDER.render()
}

/// Counts in a gauge for as long as it lives.
#[derive(Debug)]
pub struct Presence(metrics::Gauge);

impl Presence {
    pub fn new(name: &'static str) -> Self {
        let gauge = gauge!(name);
        gauge.increment(1);
        Self(gauge)
    }
}

impl Drop for Presence {
    fn drop(&mut self) {
        self.0.decrement(1);
    }
}

fn describe() {
    describe_counter!(REQUESTS, "Requests that were answered.");
    describe_histogram!(REQUEST_SECONDS, "The time until an answer's status was ready.");
    describe_gauge!(CONNECTIONS, "Open connections, WebSockets included.");
    describe_gauge!(RUNS, "Runs whose tracks are being sent.");
    describe_counter!(RUNS_ENDED, "Runs that have ended.");
    describe_counter!(POSITIONS, "Positions in the runs that were flown to their end.");
    describe_counter!(DROPPED_LINES, "Lines of the log that were dropped because nobody read it.");
    describe_gauge!("swarmtrack_build_info", "Always 1; its label is the version.");
    gauge!("swarmtrack_build_info", "version" => env!("CARGO_PKG_VERSION")).set(1);
    // A series that appears only with its first event hides that event from `rate`.
    gauge!(RUNS).set(0);
    counter!(POSITIONS).increment(0);
    counter!(DROPPED_LINES).increment(0);
    for outcome in ["flown", "abandoned", "failed"] {
        counter!(RUNS_ENDED, "outcome" => outcome).increment(0);
    }
}

/// What would show a leak. Only Linux has these files.
fn measure_process() {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let stated = |label: &str| {
        let rest = status.lines().find_map(|line| line.strip_prefix(label))?;
        rest.split_whitespace().next()?.parse::<f64>().ok()
    };
    let descriptors = fs::read_dir("/proc/self/fd").ok().map(|open| open.count() as f64);
    for (name, help, value) in [
        (
            "process_resident_memory_bytes",
            "Memory in use.",
            stated("VmRSS:").map(|kib| kib * 1024.0),
        ),
        ("process_threads", "Threads of the process.", stated("Threads:")),
        ("process_open_fds", "Open file descriptors.", descriptors),
    ] {
        if let Some(value) = value {
            describe_gauge!(name, help);
            gauge!(name).set(value);
        }
    }
}

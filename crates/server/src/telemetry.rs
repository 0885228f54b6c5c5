//! The process's metrics. Any crate records them through the `metrics` facade.

use std::sync::LazyLock;
use std::time::Duration;

use metrics::{counter, describe_counter, describe_gauge, describe_histogram, gauge};
use metrics_exporter_prometheus::{Matcher, PrometheusBuilder, PrometheusHandle};

pub const REQUESTS: &str = "swarmtrack_http_requests_total";
pub const REQUEST_SECONDS: &str = "swarmtrack_http_request_duration_seconds";
pub const CONNECTIONS: &str = "swarmtrack_connections";
pub const RUNS: &str = "swarmtrack_runs_active";
pub const RUNS_ENDED: &str = "swarmtrack_runs_total";
pub const POSITIONS: &str = "swarmtrack_run_positions_total";

const BUCKETS_S: [f64; 14] =
    [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0];

/// A histogram keeps every value until a scrape or an upkeep puts it in a bucket, and a scrape may
/// never come.
const UPKEEP_PERIOD: Duration = Duration::from_secs(5);

static RECORDER: LazyLock<PrometheusHandle> = LazyLock::new(|| {
    let recorder = PrometheusBuilder::new()
        .set_buckets_for_metric(Matcher::Suffix("_seconds".into()), &BUCKETS_S)
        .and_then(PrometheusBuilder::install_recorder)
        .expect("there are buckets, and nothing else installs a recorder");
    describe();
    recorder
});

/// Installs the recorder. Metrics that are recorded before this are lost.
pub fn install() {
    LazyLock::force(&RECORDER);
}

/// Keeps the histograms' memory bounded, and never returns.
pub async fn run_upkeep() {
    loop {
        tokio::time::sleep(UPKEEP_PERIOD).await;
        RECORDER.run_upkeep();
    }
}

/// In Prometheus's text format.
pub fn render() -> String {
    #[cfg(target_os = "linux")]
    measure_process();
    RECORDER.render()
}

/// Adds one to a gauge until it is dropped.
#[derive(Debug)]
pub struct GaugeGuard(metrics::Gauge);

impl GaugeGuard {
    pub fn new(name: &'static str) -> Self {
        let gauge = gauge!(name);
        gauge.increment(1);
        Self(gauge)
    }
}

impl Drop for GaugeGuard {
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
    describe_gauge!("swarmtrack_build_info", "Always 1; its label is the version.");
    gauge!("swarmtrack_build_info", "version" => env!("CARGO_PKG_VERSION")).set(1);
    // A series that appears only with its first event hides that event from `rate`.
    gauge!(RUNS).set(0);
    counter!(POSITIONS).increment(0);
    for outcome in ["flown", "abandoned", "failed"] {
        counter!(RUNS_ENDED, "outcome" => outcome).increment(0);
    }
}

/// Records the values that would show a leak. The library's own `Collector` writes to the recorder
/// of an older `metrics` crate, which ours would never see.
#[cfg(target_os = "linux")]
fn measure_process() {
    let process = metrics_process::collector::collect();
    for (name, help, value) in [
        ("process_resident_memory_bytes", "Memory in use.", process.resident_memory_bytes),
        ("process_threads", "Threads of the process.", process.threads),
        ("process_open_fds", "Open file descriptors.", process.open_fds),
    ] {
        if let Some(value) = value {
            describe_gauge!(name, help);
            gauge!(name).set(value as f64);
        }
    }
}

//! The names of the live metrics.

use metrics::{Unit, describe_counter, describe_gauge, describe_histogram};

/// A counter of ticks computed.
pub const TICKS: &str = "swarmtrack_ticks_total";
/// A histogram of how late frames were published.
pub const LAG: &str = "swarmtrack_lag_seconds";
/// A gauge of how late the latest running simulation is right now.
pub const GREATEST_LAG: &str = "swarmtrack_greatest_lag_seconds";
/// A gauge of the simulations that are kept.
pub const SIMULATIONS: &str = "swarmtrack_simulations";
/// A gauge of open WebSockets.
pub const SOCKETS: &str = "swarmtrack_sockets";
/// A counter of frames encoded, once for each view.
pub const FRAMES_ENCODED: &str = "swarmtrack_frames_encoded_total";
/// A counter of frames sent, once for each reader.
pub const FRAMES_SENT: &str = "swarmtrack_frames_sent_total";
/// A counter of frames that readers missed by falling behind.
pub const FRAMES_SKIPPED: &str = "swarmtrack_frames_skipped_total";
/// A counter of closed WebSockets, by `reason`.
pub const CLOSES: &str = "swarmtrack_socket_closes_total";
/// A counter of live commands, by `outcome`.
pub const COMMANDS: &str = "swarmtrack_commands_total";

/// Registers the metrics, so that a scrape shows zeros rather than nothing.
pub(crate) fn describe() {
    describe_histogram!(LAG, Unit::Seconds, "How long after its time each frame was ready.");
    describe_gauge!(GREATEST_LAG, Unit::Seconds, "The greatest lag among the running simulations.");
    describe_counter!(CLOSES, "WebSockets that have closed, by reason.");
    describe_counter!(COMMANDS, "Live commands, by outcome.");
    for (name, help) in [
        (TICKS, "Ticks flown by simulations."),
        (FRAMES_ENCODED, "Frames encoded. Readers of the same view share one."),
        (FRAMES_SENT, "Frames sent to readers."),
        (FRAMES_SKIPPED, "Frames that readers lost by falling behind."),
    ] {
        describe_counter!(name, help);
        metrics::counter!(name).increment(0);
    }
    for (name, help) in
        [(SIMULATIONS, "Simulations, ended ones included."), (SOCKETS, "Open WebSockets.")]
    {
        describe_gauge!(name, help);
        metrics::gauge!(name).increment(0);
    }
}

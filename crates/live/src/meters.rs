//! The names of the live metrics.

use metrics::{Unit, describe_counter, describe_gauge, describe_histogram};

/// A counter.
pub const TICKS: &str = "swarmtrack_ticks_total";
/// A histogram.
pub const LAG: &str = "swarmtrack_lag_seconds";
/// A gauge.
pub const SIMULATIONS: &str = "swarmtrack_simulations";
/// A gauge.
pub const SOCKETS: &str = "swarmtrack_sockets";
/// A counter.
pub const FRAMES_ENCODED: &str = "swarmtrack_frames_encoded_total";
/// A counter.
pub const FRAMES_SENT: &str = "swarmtrack_frames_sent_total";
/// A counter.
pub const FRAMES_SKIPPED: &str = "swarmtrack_frames_skipped_total";
/// A counter, by `reason`.
pub const CLOSES: &str = "swarmtrack_socket_closes_total";
/// A counter, by `outcome`.
pub const COMMANDS: &str = "swarmtrack_commands_total";

/// Lists them with the recorder, so that a scrape shows zeros rather than nothing.
pub(crate) fn describe() {
    describe_histogram!(LAG, Unit::Seconds, "How long after its time each frame was ready.");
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

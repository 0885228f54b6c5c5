//! Limits on what clients may ask for. They count work, since a body's size says nothing of its
//! cost: 200 bytes can ask for years of flight.

use std::time::Duration;

use crate::table;

// Each line is a setting under `[limits]`, and config/swarmtrack.toml lists it. A duration's key ends in `_s`.
table! {
    /// Bounds on one mission, on one client, and on all of them together.
    #[derive(Clone, Copy, Debug)]
    pub struct Limits {
        /// Drones in one mission. This bounds a run's memory.
        drones: u64 = 1_000_000,
        /// Ticks in one mission, however few its drones.
        ticks: u64 = 10_000_000,
        /// Drones times ticks.
        drone_ticks: u64 = 1_000_000_000,
        /// Drones times scheduled commands, each of which may look at every drone.
        drone_commands: u64 = 1_000_000_000,
        /// Drones times samples. This bounds the output.
        positions: u64 = 200_000_000,
        /// Drones times their neighbors. This bounds one tick.
        pairs_per_tick: u64 = 500_000_000,
        /// `pairs_per_tick` times ticks.
        pairs: u64 = 200_000_000_000,
        /// The time to check a mission's routes and place its flocks, or to check a live command's route.
        planning_timeout: Duration = Duration::from_secs(120),
        /// Temporary disk space for all runs together. Long tracks wait there until they are
        /// complete.
        temp_bytes: u64 = 8 << 30,
        /// The size of one request's body.
        body_bytes: usize = 8 << 20,
        /// The size of all bodies that are held at once. Past it, requests get 503.
        all_bodies_bytes: usize = 128 << 20,
        /// The size of all large bodies and messages that are being read at once. Reading one takes up
        /// to 35 times its size. Past it, they wait for up to `body_timeout`.
        reading_bytes: usize = 8 << 20,
        /// Runs at once. The same number of missions may be being parsed besides.
        runs: usize = 8,
        /// How long a request waits for its turn before it gets 503.
        queue_timeout: Duration = Duration::from_secs(2),
        /// Connections open at once, WebSockets included. More wait to be accepted. The default
        /// leaves room under the usual limit of 1,024 file descriptors.
        connections: usize = 900,
        /// The time for a request's headers to arrive, and so also how long a connection may stay
        /// idle.
        header_timeout: Duration = Duration::from_secs(15),
        /// The time for a request's whole body to arrive.
        body_timeout: Duration = Duration::from_secs(60),
        /// How long a client may go without reading any of the bytes that are ready for it.
        write_timeout: Duration = Duration::from_secs(60),
        /// Simulations that are running or paused at once. With those that have ended, eight times
        /// as many are kept.
        simulations: usize = 32,
        /// Drones in one simulation, spawns and resizes included.
        simulation_drones: u64 = 250_000,
        /// Positions in the recent frames that a simulation keeps for readers that fall behind or
        /// resume.
        kept_positions: usize = 100_000,
        /// Live commands that one simulation accepts. With its mission they must also fit `body_bytes`.
        commands: usize = 50_000,
        /// How long a simulation can be read after its end.
        keep_finished: Duration = Duration::from_secs(600),
        /// How long a simulation that would never end may have no reader, feed or request. Then it is deleted.
        idle_simulation: Duration = Duration::from_secs(86_400),
        /// With a state folder, the computing between two snapshots of a simulation. A restart
        /// repeats from one to two times as much.
        snapshot_work: Duration = Duration::from_secs(1),
        /// WebSockets open at once. Each is also one of the `connections`.
        sockets: usize = 800,
        /// The size of one message from a WebSocket's client.
        message_bytes: usize = 1 << 20,
        /// The size of all large encoded frames that wait for readers. Past it, further frames are
        /// late.
        all_frames_bytes: usize = 512 << 20,
        /// Jobs kept at once, ended or not, by all servers together.
        jobs: usize = 1000,
        /// Sectors that are not done yet, in all jobs.
        queued_sectors: u64 = 100_000,
        /// The size of one job's tracks and answer key. Past it, the job fails.
        job_bytes: u64 = 256 << 30,
        /// The size of all jobs' results. Without NATS or a state folder, `temp_bytes` bounds it too.
        all_jobs_bytes: u64 = 1 << 40,
        /// Jobs' results that are being sent at once.
        downloads: usize = 32,
        /// How long a job is kept after its end.
        keep_jobs: Duration = Duration::from_secs(86_400),
        /// How long a job may go without progress before it fails.
        job_idle: Duration = Duration::from_secs(7 * 86_400),
        /// The time for open responses to finish once the server is told to stop.
        drain: Duration = Duration::from_secs(5),
    }
}

/// The advice that ends a refusal: how to raise the limit with this key.
pub fn raise(key: &str) -> String {
    format!("raise the setting limits.{key} (SWARMTRACK_LIMITS_{})", key.to_ascii_uppercase())
}

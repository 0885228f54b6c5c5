//! What clients may ask for. A body's size says nothing of its cost: 200 bytes can ask for years.

use std::time::Duration;

use swarmtrack_mission::{Error, Plan, Problem};

use crate::settings::table;

// Each line is a setting under `[limits]`, and config/swarmtrack.toml lists it. A duration's key ends in `_s`.
table! {
    /// Bounds on one mission, on one client, and on all of them together.
    #[derive(Clone, Copy, Debug)]
    pub struct Limits {
        /// In one mission. This bounds a run's memory.
        drones: u64 = 1_000_000,
        /// In one mission, however few its drones.
        ticks: u64 = 10_000_000,
        /// Drones times ticks.
        drone_ticks: u64 = 1_000_000_000,
        /// Drones times scheduled commands, each of which may look at every drone.
        drone_commands: u64 = 1_000_000_000,
        /// Drones times samples. This bounds the output.
        positions: u64 = 200_000_000,
        /// Drones times their neighbors. This bounds one tick, and so the wait for a run to be canceled.
        pairs_per_tick: u64 = 500_000_000,
        /// The same, times ticks.
        pairs: u64 = 200_000_000_000,
        /// On disk for all runs together. Long tracks wait there until they are whole.
        temp_bytes: u64 = 8 << 30,
        /// In one request's body.
        body_bytes: usize = 8 << 20,
        /// In all bodies that are held at once. Past it, requests get 503.
        all_bodies_bytes: usize = 128 << 20,
        /// Runs at once. As many missions again may be being read.
        runs: usize = 8,
        /// How long a request waits for one of those places before it gets 503.
        queue_timeout: Duration = Duration::from_secs(2),
        /// Open at once, WebSockets included. More wait to be accepted.
        /// The default leaves room under the usual 1,024 descriptors.
        connections: usize = 900,
        /// For a request's head to arrive, and so also for a connection to stay idle.
        header_timeout: Duration = Duration::from_secs(15),
        /// For a request's whole body to arrive.
        body_timeout: Duration = Duration::from_secs(60),
        /// For a client to take any of the bytes that are ready for it.
        write_timeout: Duration = Duration::from_secs(60),
        /// Running or paused at once. Eight times as many are kept, with those that have ended.
        simulations: usize = 32,
        /// In one simulation, spawns and resizes included.
        simulation_drones: u64 = 250_000,
        /// In the newest frames that a simulation keeps for readers that are behind or resume.
        kept_positions: usize = 100_000,
        /// Live commands that one simulation accepts. With its mission they must also fit `body_bytes`.
        commands: usize = 50_000,
        /// How long a simulation can be read after its end.
        keep_finished: Duration = Duration::from_secs(600),
        /// How long a simulation that would never end may have no reader, feed or request. Then it is deleted.
        idle_simulation: Duration = Duration::from_secs(86_400),
        /// WebSockets open at once. Each is also one of the `connections`.
        sockets: usize = 800,
        /// In one message from a WebSocket's client.
        message_bytes: usize = 1 << 20,
        /// In all large encoded frames that wait for readers. Past it, further frames are late.
        all_frames_bytes: usize = 512 << 20,
        /// Kept at once, ended or not, by all servers together.
        jobs: usize = 1000,
        /// Not yet done, in all jobs.
        queued_sectors: u64 = 100_000,
        /// In one job's tracks and answer key. Past it, the job fails.
        job_bytes: u64 = 256 << 30,
        /// In those of all jobs. Without NATS, `temp_bytes` bounds them too.
        all_jobs_bytes: u64 = 1 << 40,
        /// Jobs' results that are being sent at once.
        downloads: usize = 32,
        /// How long a job is kept after its end.
        keep_jobs: Duration = Duration::from_secs(86_400),
        /// How long a job may go without progress before it fails.
        job_idle: Duration = Duration::from_secs(7 * 86_400),
        /// For open responses to finish once the server is told to stop.
        drain: Duration = Duration::from_secs(5),
    }
}

/// Ends a refusal, for the limit with this key.
pub fn raise(key: &str) -> String {
    format!("raise the setting limits.{key} (SWARMTRACK_LIMITS_{})", key.to_ascii_uppercase())
}

impl Limits {
    /// Refuses a plan that costs too much, by the first limit that it passes.
    pub(crate) fn admit(&self, plan: &Plan) -> Result<(), Error> {
        self.admit_cost(plan, false)
    }

    /// The same, for a run that keeps an answer key.
    pub(crate) fn admit_with_key(&self, plan: &Plan) -> Result<(), Error> {
        self.admit_cost(plan, true)
    }

    /// All commands may fall in one tick, so this bounds a simulation's ticks too.
    pub(crate) fn admit_commands(&self, plan: &Plan) -> Result<(), Error> {
        let (commands, drones) = (plan.commands.len() as u64, plan.greatest_sector_cost().drones);
        if commands * drones <= self.drone_commands {
            return Ok(());
        }
        let message = format!(
            "the mission has {commands} commands for {drones} drones, and this server's limit on \
             their product is {}; select more drones with each command, use copies in place of \
             spawns, or {}",
            self.drone_commands,
            raise("drone_commands")
        );
        Err(Error::Invalid(vec![Problem { path: "commands".into(), message }]))
    }

    fn admit_cost(&self, plan: &Plan, keeps_key: bool) -> Result<(), Error> {
        /// Starting a sector twice, to check it and to fly it, costs about this many ticks.
        const START_TICKS: u64 = 100;
        let (cost, at_once) = (plan.cost, plan.greatest_sector_cost());
        let endless = u64::MAX;
        let (sectors, least_ticks) =
            if plan.is_split() { (plan.mission.sectors, START_TICKS) } else { (1, 0) };
        let ticks = cost.ticks.unwrap_or(endless).max(least_ticks);
        let (heaviest, lighten) = cost.heaviest(keeps_key);
        let shorten = "fly fewer drones or a shorter duration_s";
        let budgets = [
            ("drones", at_once.drones, self.drones, "flocks", "fly fewer drones"),
            (
                "ticks",
                ticks.saturating_mul(sectors.into()),
                self.ticks,
                "duration_s",
                "shorten duration_s",
            ),
            (
                "drone_ticks",
                ticks.saturating_mul(cost.drones),
                self.drone_ticks,
                "duration_s",
                shorten,
            ),
            (
                "positions",
                cost.positions.unwrap_or(endless),
                self.positions,
                "sample_hz",
                "lower sample_hz",
            ),
            (
                "pairs_per_tick",
                at_once.pairs_per_tick(keeps_key),
                self.pairs_per_tick,
                heaviest,
                lighten,
            ),
            (
                "pairs",
                cost.pairs_per_tick(keeps_key).saturating_mul(ticks),
                self.pairs,
                heaviest,
                lighten,
            ),
        ];
        let Some((unit, asked, limit, path, remedy)) =
            budgets.into_iter().find(|(_, asked, limit, ..)| asked > limit)
        else {
            return self.admit_commands(plan);
        };
        let raise = raise(unit);
        let unit = unit.replace("pairs", "pairs of neighbors").replace("_per_", " per ");
        let message = format!(
            "the mission has {asked} {unit}, and this server's limit is {limit}; {remedy}, \
             use `swarmtrack generate`, which has no such limit, or {raise}"
        );
        Err(Error::Invalid(vec![Problem { path: path.into(), message }]))
    }
}

#[cfg(test)]
mod tests {
    use swarmtrack_mission::input::parse;
    use swarmtrack_run::read_plan;

    use super::*;

    fn admit(fields: &str) -> Result<(), Error> {
        let mission = parse(format!("{{lat: 1, lon: 2, {fields}}}").as_bytes(), None).unwrap();
        Limits::default().admit(&read_plan(Some(mission), Vec::new()).unwrap())
    }

    #[test]
    fn the_defaults_admit_the_promised_sizes() {
        assert_eq!(admit("drones: 100000"), Ok(()));
        assert_eq!(admit("flocks: [{size: 10, copies: 10000}]"), Ok(()));
        assert_eq!(admit("drones: 10000, duration_s: 3600"), Ok(()));
    }

    #[test]
    fn each_way_to_be_costly_is_refused_by_name() {
        for (fields, limit) in [
            ("drones: 1000001, duration_s: 0", "1000001 drones"),
            ("drones: 0, duration_s: 1e9", " ticks"),
            ("drones: 100000, duration_s: 1001", "drone_ticks"),
            ("drones: 100000, sample_hz: 50", "positions"),
            (
                "duration_s: 0, flocks: [{size: 100000, rules: {radius_m: 10000}}]",
                "limits.pairs_per_tick ",
            ),
            (
                "duration_s: 3600, flocks: [{size: 10000, rules: {radius_m: 10000}}]",
                "limits.pairs ",
            ),
        ] {
            let refusal = admit(fields).unwrap_err().to_string();
            assert!(refusal.contains(limit), "{fields}: {refusal}");
        }
    }
}

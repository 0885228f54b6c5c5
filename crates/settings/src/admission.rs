//! Refuses a mission that costs more than the limits allow, and says which field to change.

use std::time::Instant;

use swarmtrack_mission::{Cost, Error, Plan, Problem};

use crate::{Limits, raise};

impl Limits {
    /// Refuses a plan that costs too much, by the first limit that it passes.
    pub fn admit(&self, plan: &Plan) -> Result<(), Error> {
        self.admit_cost(plan, false)
    }

    /// Like [`Self::admit`], for a run that keeps an answer key.
    pub fn admit_with_key(&self, plan: &Plan) -> Result<(), Error> {
        self.admit_cost(plan, true)
    }

    /// Checks the cost of one tick of a simulation, which may be endless and so has no total. The
    /// error completes the sentence "the simulation has …".
    pub fn admit_tick(&self, cost: Cost) -> Result<(), String> {
        // A simulation always keeps an answer key.
        let (pairs, (_, lighten)) = (cost.pairs_per_tick(true), cost.heaviest(true));
        for (unit, asked, limit, remedy, key) in [
            (
                "drones",
                cost.drones,
                self.simulation_drones,
                "fly fewer drones",
                "simulation_drones",
            ),
            ("pairs of neighbors per tick", pairs, self.pairs_per_tick, lighten, "pairs_per_tick"),
        ] {
            if asked > limit {
                return Err(format!(
                    "{asked} {unit}, and this server's limit is {limit}; {remedy}, \
                     or raise the setting limits.{key}"
                ));
            }
        }
        Ok(())
    }

    /// Checks one step of a simulation, which keeps a processor busy as a run does.
    pub fn admit_step(&self, ticks: u64, drones: u64) -> Result<(), String> {
        let drone_ticks = ticks.saturating_mul(drones);
        [("drone_ticks", drone_ticks, self.drone_ticks), ("ticks", ticks, self.ticks)]
            .into_iter()
            .find(|(_, asked, limit)| asked > limit)
            .map_or(Ok(()), |(unit, asked, limit)| {
                Err(format!(
                    "the step has {asked} {unit}, and this server's limit is {limit}; take shorter \
                     steps, or {}",
                    raise(unit)
                ))
            })
    }

    /// Refuses a plan with too many scheduled commands for its drones. They may all fall in one
    /// tick, so this applies to simulations too.
    pub fn admit_commands(&self, plan: &Plan) -> Result<(), Error> {
        let commands = (plan.commands.len() + plan.zone_changes.len()) as u64;
        let drones = plan.greatest_sector_cost().drones;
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

    /// Runs `start`, which checks a mission's routes and places its flocks, for at most
    /// `planning_timeout`. No estimate could bound that: one leg takes a microsecond or a second.
    pub fn plan_in_time<T>(&self, start: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        let (began, most) = (Instant::now(), self.planning_timeout);
        swarmtrack_cancel::run(move || began.elapsed() > most, start)
            .unwrap_or_else(|_| Err(self.planned_too_long("flocks")))
    }

    /// The refusal of the field at `path`, whose routes took longer than `planning_timeout`.
    pub fn planned_too_long(&self, path: &str) -> Error {
        let message = format!(
            "finding room and a way past the zones took longer than this server's limit of {:?}; \
             use fewer waypoints, flocks or zones, or {}",
            self.planning_timeout,
            raise("planning_timeout_s")
        );
        Error::Invalid(vec![Problem { path: path.into(), message }])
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
            ("pairs", cost.pairs(keeps_key, ticks), self.pairs, heaviest, lighten),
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
    use swarmtrack_input::parse;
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

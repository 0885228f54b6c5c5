//! A plan in flight. It never sleeps or writes: its caller sets the pace.

use swarmtrack_engine::{StartError, World};
use swarmtrack_mission::{Error, Plan, Problem};
use swarmtrack_model::Sample;
use swarmtrack_output::RunSummary;

use crate::schedule::{Due, Schedule};

/// A plan in flight. It computes on the ambient rayon pool.
pub struct Run {
    plan: Plan,
    world: World,
    schedule: Schedule,
    ticks_flown: u64,
}

/// How far a run has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// So far.
    pub ticks_flown: u64,
    /// In all. An endless run has `u64::MAX`.
    pub tick_count: u64,
}

impl Run {
    /// Places the flocks. This is the last step that can refuse a mission.
    pub fn start(plan: Plan) -> Result<Self, Error> {
        let world = on_pool(|| World::new(&plan.scenario)).map_err(
            |StartError { entry, field, message }| {
                Error::Invalid(vec![Problem { path: format!("flocks[{entry}].{field}"), message }])
            },
        )?;
        let schedule = Schedule::new(plan.scenario.tick_hz, plan.sample_hz, plan.duration_s);
        Ok(Self { plan, world, schedule, ticks_flown: 0 })
    }

    /// What it flies.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// Flies one tick and yields the samples within it: none, one or several. After the last
    /// tick it yields `None`.
    pub fn tick(&mut self) -> Option<Vec<Sample>> {
        let Progress { ticks_flown: tick, tick_count } = self.progress();
        if tick == tick_count {
            return None;
        }
        self.world.decide();
        let mut samples = Vec::new();
        while let Some(Due { seq, t_ms, offset_s }) = self.schedule.next_in(tick) {
            samples.push(Sample { seq, t_ms, ..self.world.sample(offset_s) });
        }
        self.ticks_flown += 1;
        // The last tick is decided only for its samples: its end lies past the mission's.
        if self.ticks_flown < tick_count {
            self.world.advance();
        }
        Some(samples)
    }

    /// How far it has come.
    pub fn progress(&self) -> Progress {
        Progress {
            ticks_flown: self.ticks_flown,
            tick_count: self.schedule.tick_count().unwrap_or(u64::MAX),
        }
    }

    /// How the flight has gone so far.
    pub fn summary(&self) -> RunSummary {
        let stats = self.world.stats();
        RunSummary { closest_m: stats.closest_m, guard_share: stats.guard_share }
    }
}

/// Does `work` on a thread of the ambient pool, so that its serial parts count against the pool's
/// size too, and its parallel parts start without a handover each.
pub(crate) fn on_pool<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    rayon::scope(|_| work())
}

//! The steps that a drone has still to take, and when each waiting drone is looked at next.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use glam::{DVec2, DVec3};
use swarmtrack_model::{AtEnd, DroneId, FlockId};

use crate::navigation::{PatternPlace, Purpose, Route};

/// One thing for a drone to do. A drone that is on the ground takes off for a step that needs it to fly.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Step {
    /// Fly a route, from this waypoint on.
    Route {
        #[serde(with = "swarmtrack_model::snapshot::shared")]
        route: Arc<Route>,
        next: usize,
    },
    /// Fly to its place on a pattern, and then fly that.
    Pattern(Box<PatternPlace>),
    /// Stands for a route that navigation has taken over. The steps after it wait for the route's end.
    Navigating,
    /// Stay at a place, or without one wherever it can stop.
    Hold(Option<DVec3>),
    Roam,
    Despawn,
    /// Climb to this height, in place of that of the next step.
    Takeoff(f64),
    Land(Site),
    /// Stay for so many ticks, and until its flock is ready too. In the air, it stays at the place.
    Wait {
        ticks: u64,
        stop: StopId,
        place: Option<DVec3>,
    },
    /// Fly its flock's trip with this number, from 0.
    Trip {
        number: u32,
    },
    Flyaway,
}

/// Where a drone is to land.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Site {
    Here,
    /// Under a waypoint.
    Under(DVec3),
    /// It flies there at this height, or without one at its present height.
    Home(Option<f64>),
}

/// Tells which drones of a flock are waiting at the same stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum StopId {
    Waypoint(usize),
    /// At home, after the trip with this number.
    Turnaround(u32),
}

impl Step {
    /// What drones do that are at `place`, at the end of a route or a pattern.
    pub(super) fn at_end(at_end: AtEnd, place: DVec3) -> Self {
        match at_end {
            AtEnd::Hold | AtEnd::Loop => Self::Hold(Some(place)),
            AtEnd::Roam => Self::Roam,
            AtEnd::Despawn => Self::Despawn,
            AtEnd::Land => Self::Land(Site::Under(place)),
            AtEnd::Return => Self::Land(Site::Home(Some(place.z))),
        }
    }

    /// Whether it is part of a route, a pattern or a trip. A `goto`, a landing or a return is not.
    pub fn is_planned(&self) -> bool {
        match self {
            Self::Route { route, .. } => route.purpose == Purpose::Waypoints,
            Self::Pattern(_) | Self::Trip { .. } => true,
            Self::Navigating | Self::Hold(_) | Self::Roam | Self::Despawn | Self::Flyaway => false,
            Self::Takeoff(_) | Self::Land(_) | Self::Wait { .. } => false,
        }
    }

    /// Whether it is the rest between two trips, or the next trip.
    pub(super) fn is_between_trips(&self) -> bool {
        matches!(self, Self::Trip { .. } | Self::Wait { stop: StopId::Turnaround(_), .. })
    }
}

/// How far a drone has got with its present step.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct StepProgress {
    /// Where it would like to land.
    pub target: Option<DVec2>,
    /// How often navigation has taken it toward that, or toward its pattern.
    pub transits: u32,
    /// How often it has had to give up a spot, or has found no trip.
    pub failures: u32,
    /// The tick at which its wait is over.
    pub ready_tick: Option<u64>,
    /// It leads drones that are still landing.
    pub has_late_followers: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct StepQueue {
    /// At least one. The first is the present one.
    pub steps: VecDeque<Step>,
    pub progress: StepProgress,
    wake_tick: Option<u64>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct StepQueues {
    by_drone: BTreeMap<DroneId, StepQueue>,
    by_wake_tick: BTreeSet<(u64, DroneId)>,
}

impl StepQueues {
    pub fn iter(&self) -> impl Iterator<Item = (DroneId, &StepQueue)> {
        self.by_drone.iter().map(|(&drone, queue)| (drone, queue))
    }

    pub fn of_flock(&self, flock: FlockId) -> impl Iterator<Item = (DroneId, &StepQueue)> {
        let ids = DroneId { flock, number: 0 }..=DroneId { flock, number: u32::MAX };
        self.by_drone.range(ids).map(|(&drone, queue)| (drone, queue))
    }

    pub fn steps(&self, drone: DroneId) -> impl Iterator<Item = &Step> + Clone {
        self.by_drone.get(&drone).into_iter().flat_map(|queue| &queue.steps)
    }

    pub fn present(&self, drone: DroneId) -> Option<&Step> {
        self.steps(drone).next()
    }

    pub fn progress(&self, drone: DroneId) -> StepProgress {
        self.by_drone.get(&drone).map(|queue| queue.progress).unwrap_or_default()
    }

    pub fn update_progress(&mut self, drone: DroneId, change: impl FnOnce(&mut StepProgress)) {
        if let Some(queue) = self.by_drone.get_mut(&drone) {
            change(&mut queue.progress);
        }
    }

    pub fn replace(&mut self, drone: DroneId, steps: impl IntoIterator<Item = Step>) {
        self.change(drone, |old| *old = steps.into_iter().collect());
    }

    /// Takes off the present step, and puts these in its place.
    pub fn finish(&mut self, drone: DroneId, next: &[Step]) {
        self.change(drone, |steps| {
            steps.pop_front();
            next.iter().rev().for_each(|step| steps.push_front(step.clone()));
        });
    }

    /// Puts a step before the present one.
    pub fn insert(&mut self, drone: DroneId, step: Step) {
        self.change(drone, |steps| steps.push_front(step));
    }

    /// Takes off the present step, which navigation now flies.
    pub fn hand_to_navigation(&mut self, drone: DroneId) {
        let has_more = self.steps(drone).nth(1).is_some();
        self.finish(drone, if has_more { &[Step::Navigating] } else { &[] });
    }

    /// Gives a drone the steps of another, if that has any. Returns whether the first has to be started.
    pub fn copy(&mut self, from: DroneId, to: DroneId) -> bool {
        let Some(StepQueue { steps, progress, .. }) = self.by_drone.get(&from).cloned() else {
            return false;
        };
        self.replace(to, steps);
        self.update_progress(to, |own| own.ready_tick = progress.ready_tick);
        self.present(to) != Some(&Step::Navigating)
    }

    /// Every change starts the first step afresh.
    fn change(&mut self, drone: DroneId, change: impl FnOnce(&mut VecDeque<Step>)) {
        let StepQueue { mut steps, wake_tick, .. } =
            self.by_drone.remove(&drone).unwrap_or_default();
        if let Some(tick) = wake_tick {
            self.by_wake_tick.remove(&(tick, drone));
        }
        change(&mut steps);
        if !steps.is_empty() {
            self.by_drone.insert(drone, StepQueue { steps, ..StepQueue::default() });
        }
    }

    pub fn wake_at(&mut self, drone: DroneId, tick: u64) {
        let Some(queue) = self.by_drone.get_mut(&drone) else { return };
        if let Some(earlier) = queue.wake_tick.replace(tick) {
            self.by_wake_tick.remove(&(earlier, drone));
        }
        self.by_wake_tick.insert((tick, drone));
    }

    /// The drones whose time has come.
    pub fn take_due(&mut self, now: u64) -> Vec<DroneId> {
        let mut due = Vec::new();
        while let Some(&(_, drone)) = self.by_wake_tick.first().filter(|(tick, _)| *tick <= now) {
            self.by_wake_tick.pop_first();
            due.push(drone);
        }
        due
    }
}

//! When a flock's drones will be in the air, foreseen from the mission without flying it.

use glam::DVec3;
use swarmtrack_mission::Plan;
use swarmtrack_model::{Action, AtEnd, FlockSpec, Start};

/// The mean distance of a disk's points from its center, as a share of its radius.
const MEAN_RADIUS: f64 = 2.0 / 3.0;

/// Some drones that appear together and leave together.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stay {
    pub drones: f64,
    pub from_s: f64,
    /// Infinite if they stay to the end.
    pub until_s: f64,
}

/// One flock, taken through its commands in order of time.
pub(super) struct Timeline<'a> {
    spec: &'a FlockSpec,
    /// The drones in the air, the newest last.
    present: Vec<Stay>,
    gone: Vec<Stay>,
    /// The flock is taken to fly straight from waypoint to waypoint, at its cruise speed.
    now_s: f64,
    position: DVec3,
    /// How far from `position` the seed or roaming will have put it, on average.
    scatter_m: f64,
    most_scatter_m: f64,
    speed_mps: f64,
    route: &'a [DVec3],
    at_end: AtEnd,
}

impl<'a> Timeline<'a> {
    /// One copy of an entry, which appears at `from_s`.
    pub fn new(plan: &Plan, spec: &'a FlockSpec, copy: u32, from_s: f64) -> Self {
        let airspace = &plan.scenario.airspace;
        let up_m =
            spec.route.first().map_or(airspace.floor_m.midpoint(airspace.ceiling_m), |it| it.z);
        let most_scatter_m = MEAN_RADIUS * airspace.radius_m;
        let is_alone = plan.scenario.flocks.len() == 1 && spec.copies == 1;
        let (position, scatter_m) = match &spec.start {
            Start::At(place) => (*place, 0.0),
            Start::Seeded => (DVec3::Z * up_m, if is_alone { 0.0 } else { most_scatter_m }),
            Start::Within(region) => {
                let (low, high) = region.bounds();
                (low.midpoint(high).extend(up_m), MEAN_RADIUS * (high - low).max_element() / 2.0)
            }
        };
        Self {
            spec,
            present: vec![Stay {
                drones: spec.size_of(copy).into(),
                from_s,
                until_s: f64::INFINITY,
            }],
            gone: Vec::new(),
            now_s: from_s,
            position,
            scatter_m,
            most_scatter_m,
            speed_mps: spec.speed_mps_of(copy),
            route: &spec.route,
            at_end: if spec.route.is_empty() { AtEnd::Roam } else { spec.at_end },
        }
    }

    /// Applies a command that selects up to `selected` of the flock's drones.
    pub fn apply(&mut self, at_s: f64, action: &'a Action, selected: f64) {
        if at_s < self.now_s || self.spec.end_s.is_some_and(|end_s| end_s <= at_s) {
            return;
        }
        self.fly_until(at_s);
        let size = self.size();
        match action {
            Action::Despawn => self.remove(selected),
            Action::Resize(new_size) if size > 0.0 => match f64::from(*new_size) - size {
                drones @ 1.0.. => {
                    self.present.push(Stay { drones, from_s: at_s, until_s: f64::INFINITY })
                }
                change => self.remove(-change),
            },
            // The flock goes where most of its drones go.
            _ if 2.0 * selected < size => {}
            Action::Route { route, at_end, .. } => (self.route, self.at_end) = (route, *at_end),
            Action::Hold | Action::Land | Action::Return => {
                (self.route, self.at_end) = (&[], AtEnd::Hold)
            }
            Action::Roam => (self.route, self.at_end) = (&[], AtEnd::Roam),
            Action::Set(changes) => self.speed_mps = changes.speed_mps.unwrap_or(self.speed_mps),
            Action::Resize(_)
            | Action::Takeoff(_)
            | Action::Resume
            | Action::Fail(_)
            | Action::Lead(_)
            | Action::Spawn(_)
            | Action::Wind(_)
            | Action::Add(_)
            | Action::AddFault(_)
            | Action::Remove(_) => {}
        }
    }

    /// All stays of a flight that lasts this long.
    pub fn finish(mut self, duration_s: f64) -> Vec<Stay> {
        let end_s = self.spec.end_s.filter(|&end_s| end_s <= duration_s);
        self.fly_until(end_s.unwrap_or(duration_s));
        if end_s.is_some() {
            self.remove(f64::INFINITY);
        }
        [self.gone, self.present].concat()
    }

    fn size(&self) -> f64 {
        self.present.iter().map(|stay| stay.drones).sum()
    }

    /// Removes up to this many drones now, the newest first.
    fn remove(&mut self, mut drones: f64) {
        while drones > 0.0
            && let Some(newest) = self.present.last_mut()
        {
            let leaving = drones.min(newest.drones);
            self.gone.push(Stay { drones: leaving, until_s: self.now_s, ..*newest });
            (newest.drones, drones) = (newest.drones - leaving, drones - leaving);
            self.present.pop_if(|newest| newest.drones <= 0.0);
        }
    }

    fn fly_until(&mut self, t_s: f64) {
        while let [waypoint, rest @ ..] = self.route {
            let leg = *waypoint - self.position;
            let level_s = leg.length().hypot(self.scatter_m) / self.speed_mps;
            let leg_s = level_s.max(leg.z.abs() / self.spec.airframe.max_climb_mps);
            if self.now_s + leg_s > t_s {
                let share = ((t_s - self.now_s) / leg_s).max(0.0);
                self.position += leg * share;
                (self.scatter_m, self.now_s) = (self.scatter_m * (1.0 - share), t_s);
                return;
            }
            (self.position, self.scatter_m, self.route) = (*waypoint, 0.0, rest);
            self.now_s += leg_s;
        }
        match self.at_end {
            AtEnd::Despawn => self.remove(f64::INFINITY),
            AtEnd::Roam => {
                let roamed_m = self.speed_mps * (t_s - self.now_s).max(0.0);
                self.scatter_m = self.most_scatter_m.min(self.scatter_m + roamed_m);
            }
            AtEnd::Hold | AtEnd::Loop | AtEnd::Land | AtEnd::Return => {}
        }
        self.now_s = t_s;
    }
}

//! A route's waypoints, and how sharply it bends at each. Copies of a flock share one of these.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec3;
use swarmtrack_model::{AtEnd, WaypointOptions};

/// Directions are measured over at least this distance. Recorded routes have points that are repeated,
/// or closer than their own noise, and the direction between two of those means nothing.
const CHORD_M: f64 = 8.0;

/// No search along a route looks at more waypoints than this.
const MOST_AHEAD: usize = 200;

/// The shape of a route around one waypoint.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Bend {
    /// Unit vectors, or zero where the route ends within a chord.
    incoming: DVec3,
    outgoing: DVec3,
}

/// Why a route is flown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Purpose {
    /// A mission, a command or a trip lists its waypoints.
    Waypoints,
    /// A command has sent drones to one place.
    Goto,
    /// Drones fly it of their own accord, to where they will land or join their pattern. It has one
    /// waypoint, and gives no events.
    Transit,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Route {
    /// At least one.
    #[serde(with = "swarmtrack_model::snapshot::shared")]
    pub waypoints: Arc<[DVec3]>,
    pub at_end: AtEnd,
    pub purpose: Purpose,
    options: BTreeMap<usize, WaypointOptions>,
    bends: Vec<Bend>,
}

impl PartialEq for Route {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
            || (&self.waypoints, self.at_end, self.purpose, &self.options)
                == (&other.waypoints, other.at_end, other.purpose, &other.options)
    }
}

impl Route {
    /// None if there are no waypoints.
    pub fn new(
        waypoints: &[DVec3],
        options: &BTreeMap<usize, WaypointOptions>,
        at_end: AtEnd,
    ) -> Option<Arc<Self>> {
        let route = || Self::through(waypoints, options.clone(), at_end, Purpose::Waypoints);
        (!waypoints.is_empty()).then(route)
    }

    /// A route that ends in a hold at its one waypoint.
    pub fn to(place: DVec3) -> Arc<Self> {
        Self::through(&[place], BTreeMap::new(), AtEnd::Hold, Purpose::Goto)
    }

    /// See [`Purpose::Transit`].
    pub fn transit(place: DVec3) -> Arc<Self> {
        Self::through(&[place], BTreeMap::new(), AtEnd::Hold, Purpose::Transit)
    }

    fn through(
        waypoints: &[DVec3],
        options: BTreeMap<usize, WaypointOptions>,
        at_end: AtEnd,
        purpose: Purpose,
    ) -> Arc<Self> {
        let waypoints = waypoints.into();
        let mut route = Self { waypoints, at_end, purpose, options, bends: Vec::new() };
        let chord = |at: usize, step: fn(&Self, usize) -> Option<usize>| {
            let others = std::iter::successors(step(&route, at), |&at| step(&route, at));
            let mut chords =
                others.take(MOST_AHEAD).map(|it| route.waypoints[it] - route.waypoints[at]);
            chords.find(|chord| chord.length() >= CHORD_M).map_or(DVec3::ZERO, DVec3::normalize)
        };
        let bend =
            |at| Bend { incoming: -chord(at, Self::before), outgoing: chord(at, Self::after) };
        route.bends = (0..route.waypoints.len()).map(bend).collect();
        Arc::new(route)
    }

    fn loops(&self) -> bool {
        self.at_end == AtEnd::Loop && self.waypoints.len() > 1
    }

    pub fn options(&self, at: usize) -> WaypointOptions {
        self.options.get(&at).copied().unwrap_or_default()
    }

    /// Whether drones come to rest at this waypoint. At the end of a loop of one waypoint they do.
    pub(super) fn stops_at(&self, at: usize) -> bool {
        let stays = matches!(self.at_end, AtEnd::Hold | AtEnd::Loop | AtEnd::Land);
        self.options(at).is_stop() || (stays && self.following(at).is_none())
    }

    /// Whether drones that have stopped at this waypoint stay in the air there, for now or for good.
    pub(super) fn holds_at(&self, at: usize) -> bool {
        let is_landing =
            self.options(at).land || (self.at_end == AtEnd::Land && self.following(at).is_none());
        self.stops_at(at) && !is_landing && self.purpose != Purpose::Transit
    }

    /// The waypoint that follows this one.
    pub fn following(&self, at: usize) -> Option<usize> {
        (at + 1 < self.waypoints.len() || self.loops()).then(|| (at + 1) % self.waypoints.len())
    }

    /// The same, unless drones stop at this one. A group flies from one stop to the next.
    pub(super) fn after(&self, at: usize) -> Option<usize> {
        self.following(at).filter(|_| !self.options(at).is_stop())
    }

    fn before(&self, at: usize) -> Option<usize> {
        at.checked_sub(1).or(self.loops().then(|| self.waypoints.len() - 1))
    }

    /// How sharp the turn at a waypoint is for drones that come to it along this leg: the sine of half
    /// its angle, so 0 for none and 1 for an about-turn.
    pub(super) fn sharpness(&self, at: usize, leg: DVec3) -> f64 {
        let Bend { incoming, outgoing } = self.bends[at];
        sharpness(if leg.length() >= CHORD_M { leg.normalize() } else { incoming }, outgoing)
    }

    /// The greatest speed at a waypoint that leaves time to slow down for all the turns, climbs and the
    /// stop that follow. `allowed_mps` gives the limit at a waypoint from its sharpness and from the
    /// sine of the slope that follows it.
    pub(super) fn speed_at_mps(
        &self,
        (first, leg): (usize, DVec3),
        braking_mps2: f64,
        allowed_mps: impl Fn(f64, f64) -> f64,
    ) -> f64 {
        let mut least_m2ps2 = f64::MAX;
        for at in std::iter::successors(Some(first), |&at| self.after(at)).take(MOST_AHEAD) {
            let shed_m2ps2 =
                2.0 * braking_mps2 * self.waypoints[at].distance(self.waypoints[first]);
            if shed_m2ps2 >= least_m2ps2 {
                break;
            }
            let sharpness = self.sharpness(at, if at == first { leg } else { DVec3::ZERO });
            let onward_mps = self.after(at).and_then(|next| self.options(next).speed_mps);
            let there_mps = if self.stops_at(at) {
                0.0
            } else {
                allowed_mps(sharpness, self.bends[at].outgoing.z)
                    .min(onward_mps.unwrap_or(f64::MAX))
            };
            least_m2ps2 = least_m2ps2.min(there_mps * there_mps + shed_m2ps2);
        }
        least_m2ps2.sqrt()
    }
}

/// The sine of half the angle between two unit vectors, or 0 if either is zero.
pub(super) fn sharpness(one: DVec3, other: DVec3) -> f64 {
    if one == DVec3::ZERO || other == DVec3::ZERO { 0.0 } else { one.distance(other) / 2.0 }
}

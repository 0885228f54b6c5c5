//! A route's waypoints, and how sharply it bends at each. Copies of a flock share one of these.

use std::sync::Arc;

use glam::DVec3;
use swarmtrack_model::AtEnd;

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

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Route {
    /// At least one.
    #[serde(with = "swarmtrack_model::snapshot::shared")]
    pub waypoints: Arc<[DVec3]>,
    pub at_end: AtEnd,
    bends: Vec<Bend>,
}

impl Route {
    /// None if there are no waypoints.
    pub fn new(waypoints: &[DVec3], at_end: AtEnd) -> Option<Arc<Self>> {
        (!waypoints.is_empty()).then(|| Self::through(waypoints.into(), at_end))
    }

    /// A route that ends in a hold at its one waypoint.
    pub(super) fn to(place: DVec3) -> Arc<Self> {
        Self::through(Arc::new([place]), AtEnd::Hold)
    }

    fn through(waypoints: Arc<[DVec3]>, at_end: AtEnd) -> Arc<Self> {
        let mut route = Self { waypoints, at_end, bends: Vec::new() };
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

    /// Whether drones stay at the last waypoint. A loop of one waypoint does.
    pub(super) fn stops(&self) -> bool {
        matches!(self.at_end, AtEnd::Hold | AtEnd::Loop) && !self.loops()
    }

    /// The waypoint that follows this one.
    pub(super) fn after(&self, at: usize) -> Option<usize> {
        (at + 1 < self.waypoints.len() || self.loops()).then(|| (at + 1) % self.waypoints.len())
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
            let is_stop = self.stops() && self.after(at).is_none();
            let there_mps =
                if is_stop { 0.0 } else { allowed_mps(sharpness, self.bends[at].outgoing.z.abs()) };
            least_m2ps2 = least_m2ps2.min(there_mps * there_mps + shed_m2ps2);
        }
        least_m2ps2.sqrt()
    }
}

/// The sine of half the angle between two unit vectors, or 0 if either is zero.
pub(super) fn sharpness(one: DVec3, other: DVec3) -> f64 {
    if one == DVec3::ZERO || other == DVec3::ZERO { 0.0 } else { one.distance(other) / 2.0 }
}

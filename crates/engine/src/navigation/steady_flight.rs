//! A group of multirotors on a straight leg is navigated once a second, and keeps its velocity in between.
//! Navigating a small group in every tick would cost as much as all the rest of its flight.

use glam::DVec3;
use swarmtrack_airspace::ObstacleId;

use super::aggregate::GroupAggregate;
use super::context::NavContext;
use super::multirotors;
use super::setpoint::Setpoint;

/// A group whose velocity is off by more than this share has met something, and is navigated again.
const MOST_DEVIATION: f64 = 0.15;

/// A setpoint that is good until the next whole second, and what it was worked out for.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct SteadyFlight {
    setpoint: Setpoint,
    count: u32,
    profile: u32,
    newest: ObstacleId,
}

impl SteadyFlight {
    /// None unless the group has only multirotors, and will not brake or turn within two seconds.
    /// `left_m` is the distance to its waypoint.
    pub fn start(
        setpoint: Setpoint,
        aggregate: &GroupAggregate,
        left_m: f64,
        ctx: NavContext,
    ) -> Option<Self> {
        let speed_mps = f64::from(aggregate.cruise_mps);
        // No turn begins further from its waypoint than braking to a stop would, plus the lookahead.
        let needed_m = speed_mps * speed_mps / multirotors::braking_mps2(aggregate)
            + multirotors::lookahead_m(aggregate, speed_mps);
        let has_room = left_m > needed_m + 2.0 * speed_mps;
        let newest = ctx.zones.obstacles.newest();
        (!aggregate.has_wings() && has_room).then_some(Self {
            setpoint,
            count: aggregate.count,
            profile: aggregate.profile,
            newest,
        })
    }

    /// This tick's setpoint, or None if the group has to be navigated.
    pub fn setpoint(&self, aggregate: &GroupAggregate, ctx: NavContext) -> Option<Setpoint> {
        let Setpoint { east_mps, north_mps, up_mps, .. } = self.setpoint;
        let wanted = DVec3::new(east_mps.into(), north_mps.into(), up_mps.into());
        let is_unchanged = (aggregate.count, aggregate.profile) == (self.count, self.profile)
            && ctx.zones.obstacles.newest() == self.newest
            && wanted.distance_squared(aggregate.velocity())
                < MOST_DEVIATION * MOST_DEVIATION * wanted.length_squared();
        let center = aggregate.center().as_vec3();
        (is_unchanged && !ctx.is_whole_second).then_some(Setpoint {
            center_east_m: center.x,
            center_north_m: center.y,
            center_up_m: center.z,
            ..self.setpoint
        })
    }
}

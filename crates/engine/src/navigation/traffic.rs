//! Right of way between route groups. Where there is room they pass around each other as wholes, since
//! flocks that fly through each other scatter. Where they block each other, they take turns.

use glam::{DVec2, DVec3};
use rstar::RTree;
use rstar::primitives::GeomWithData;
use swarmtrack_model::{FlockId, Footprint};
use swarmtrack_spatial::prefetch;

use super::aggregate::GroupAggregate;
use crate::fleet::{NO_GROUP, NavGroupId};

const HORIZON_S: f64 = 22.0;

/// A group gives way to only its nearest few. Drones still avoid everyone.
const MOST_AVOIDED: usize = 8;

/// Finding those is most of the cost, so it is done once in this time, which [`HORIZON_S`] allows for.
const SEARCH_PERIOD_S: u64 = 5;

/// Groups that are smaller than this together leave it to their drones, unless they are slow to stop.
const SMALL_M: f64 = 18.0;
const LONG_BRAKING_M: f64 = 40.0;

const GAP_M: f64 = 14.0;

/// Once nobody is in its way, a group's offset from its line fades with this time constant.
const RETURN_S: f64 = 5.0;

/// A group that has hardly moved for this long is blocked.
const BLOCKED_S: f64 = 8.0;

/// A group waits for another for at most this long at a time. It then presses on, in case the other
/// is held up by something else, and so that it does not wait for good.
const MOST_YIELDING_S: f64 = 45.0;

/// A group as the others see it.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Intent {
    center: DVec3,
    goal: DVec3,
    /// Straight for the goal. Predicting from swerved velocities would make groups dither.
    velocity: DVec2,
    actual_velocity: DVec2,
    pub footprint: Footprint,
    extent_m: f64,
    braking_m: f64,
    /// The radius of its wings' fallback, which lies to their right.
    loiter_radius_m: f64,
    flock: FlockId,
    count: u32,
    gives_way: bool,
    /// Whether it is holding, or waiting for a path.
    stays: bool,
}

impl Intent {
    pub fn of(aggregate: &GroupAggregate, goal: DVec3, velocity: DVec2, stays: bool) -> Self {
        Self {
            center: aggregate.center(),
            goal,
            velocity,
            actual_velocity: aggregate.velocity().truncate(),
            footprint: aggregate.footprint,
            extent_m: aggregate.extent_m(),
            braking_m: velocity.length_squared() / f64::from(2.0 * aggregate.accel_mps2),
            loiter_radius_m: aggregate.loiter_radius_m.into(),
            flock: aggregate.flock,
            count: aggregate.count,
            gives_way: !aggregate.ignores.drones,
            stays,
        }
    }

    /// A much larger group goes first, and otherwise the flock that comes first in the mission.
    fn has_right_of_way_over(&self, other: &Self) -> bool {
        self.count > 3 * other.count || (other.count <= 3 * self.count && self.flock < other.flock)
    }
}

/// What other groups make one group do.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct TrafficState {
    pub intent: Intent,
    /// The sideways velocity with which it passes them.
    pub swerve: DVec2,
    /// How far that has taken it off its line. It follows the line as if that had moved with it.
    pub offset: DVec2,
    blocked_s: f64,
    /// How long it has been waiting for another group to pass, if it is.
    yielding_s: Option<f64>,
    /// The groups that were nearest when it last searched, and the number of that period.
    nearest: [NavGroupId; MOST_AVOIDED],
    searched_in: Option<u64>,
}

impl TrafficState {
    pub fn is_yielding(&self) -> bool {
        self.yielding_s.is_some()
    }

    /// Whether no other group has any effect on it.
    pub fn is_undisturbed(&self) -> bool {
        self.swerve == DVec2::ZERO
            && self.offset.length_squared() < 0.01
            && self.blocked_s == 0.0
            && !self.is_yielding()
    }

    /// Takes this tick's intent, and returns the desired velocity as traffic changes it.
    pub fn steer(&mut self, intent: Intent, desired: DVec3, dt: f64) -> DVec3 {
        self.intent = intent;
        let is_held_up = !intent.stays
            && intent.loiter_radius_m == 0.0
            && intent.actual_velocity.dot(intent.velocity) < 0.1 * intent.velocity.length_squared();
        self.blocked_s = if is_held_up {
            self.blocked_s + dt
        } else {
            (self.blocked_s.min(BLOCKED_S) - dt).max(0.0)
        };
        self.offset +=
            if self.swerve == DVec2::ZERO { -self.offset / RETURN_S } else { self.swerve } * dt;
        // The waypoint itself is not to be missed.
        self.offset = self.offset.clamp_length_max(0.4 * intent.center.distance(intent.goal));
        if let Some(yielding_s) = &mut self.yielding_s {
            *yielding_s += dt;
            return DVec3::ZERO;
        }
        (desired + self.swerve.extend(0.0)).clamp_length_max(1.05 * desired.length())
    }

    /// Whether it should wait for another group.
    fn yields_to(&self, other: &Self) -> bool {
        let (own, their) = (&self.intent, &other.intent);
        let is_oncoming = own.velocity.dot(their.velocity)
            < 0.3 * own.velocity.length() * their.velocity.length();
        let touches =
            own.center.distance(their.center) < (own.extent_m + their.extent_m) / 2.0 + 1.5 * GAP_M;
        let is_due = match self.yielding_s {
            Some(yielding_s) => yielding_s < MOST_YIELDING_S,
            None => self.blocked_s >= BLOCKED_S && other.blocked_s >= BLOCKED_S / 2.0,
        };
        is_due
            && their.has_right_of_way_over(own)
            && !their.stays
            && !own.stays
            && is_oncoming
            && touches
    }
}

/// Decides for each group how it swerves, and whether it waits. It is called each second, with the
/// groups by their numbers.
pub(super) fn give_way(mut groups: Vec<Option<&mut TrafficState>>, second: u64) {
    // Small groups that are under way leave it to their drones.
    let width_m = |it: &TrafficState| it.intent.footprint.radius_m + it.intent.loiter_radius_m;
    let widest_m = groups.iter().flatten().map(|state| width_m(state)).fold(0.0, f64::max);
    let looks_around = |own: &TrafficState| {
        width_m(own) + widest_m > SMALL_M
            || own.intent.braking_m > LONG_BRAKING_M
            || own.blocked_s >= BLOCKED_S
            || own.is_yielding()
            || own.swerve != DVec2::ZERO
    };
    if !groups.iter().flatten().any(|own| looks_around(own)) {
        return;
    }
    find_nearest(&mut groups, second / SEARCH_PERIOD_S, looks_around);
    let decide = |own: &TrafficState| {
        let (mut sum, mut yields) = (DVec2::ZERO, false);
        for other in own.nearest.iter().filter_map(|&number| groups[number as usize].as_ref()) {
            sum += swerve(&own.intent, &other.intent).unwrap_or_default();
            yields |= own.yields_to(other);
        }
        (sum, yields)
    };
    let decide_at = |at: usize| {
        // A group's neighbors lie all over the table.
        for &number in groups.get(at + 2).into_iter().flatten().flat_map(|later| &later.nearest) {
            if let Some(Some(other)) = groups.get(number as usize) {
                prefetch(&other.intent);
            }
        }
        groups[at].as_deref().filter(|own| looks_around(own)).map(decide)
    };
    let decisions: Vec<_> = (0..groups.len()).map(decide_at).collect();
    for (own, decision) in groups.into_iter().zip(decisions) {
        let Some((own, (sum, yields))) = own.zip(decision) else { continue };
        own.swerve = sum.clamp_length_max(0.7 * own.intent.velocity.length());
        if own.is_yielding() && !yields {
            own.blocked_s = 0.0;
        }
        own.yielding_s = yields.then(|| own.yielding_s.unwrap_or(0.0));
    }
}

/// Fills in [`TrafficState::nearest`] for the groups that need it and have not searched in this period.
fn find_nearest(
    groups: &mut [Option<&mut TrafficState>],
    period: u64,
    needs_it: impl Fn(&TrafficState) -> bool,
) {
    let is_due = |own: &TrafficState| own.searched_in != Some(period) && needs_it(own);
    if !groups.iter().flatten().any(|own| is_due(own)) {
        return;
    }
    let places = (0..).zip(&*groups).filter_map(|(number, state)| {
        Some(GeomWithData::new(state.as_ref()?.intent.center.truncate().to_array(), number))
    });
    let places: RTree<GeomWithData<_, NavGroupId>> = RTree::bulk_load(places.collect());
    // In the tree's order, one group's neighbors are mostly those of the last, and so in the cache.
    for place in &places {
        let Some(own) = groups[place.data as usize].as_mut().filter(|own| is_due(own)) else {
            continue;
        };
        let nearest = places.nearest_neighbor_iter(*place.geom()).map(|other| other.data);
        let mut others = nearest.filter(|&number| number != place.data);
        own.nearest = std::array::from_fn(|_| others.next().unwrap_or(NO_GROUP));
        own.searched_in = Some(period);
    }
}

/// Its share of the sideways speed that opens the gap by the time that the two are abreast.
fn swerve(own: &Intent, other: &Intent) -> Option<DVec2> {
    let both_m = own.footprint.radius_m + other.footprint.radius_m;
    let (gap, closing) = ((other.center - own.center).truncate(), own.velocity - other.velocity);
    let (ahead, closing_mps) = closing.normalize_and_length();
    let when_s = gap.dot(ahead) / closing_mps;
    let own_mps = own.velocity.length();
    let loiter_radius_m = own.loiter_radius_m.max(other.loiter_radius_m);
    let meets = own.gives_way && (both_m + loiter_radius_m > SMALL_M || own.braking_m > LONG_BRAKING_M)
        && closing_mps > 0.3 * own_mps
        && (0.0..HORIZON_S).contains(&when_s)
        && (other.center.z - own.center.z).abs() < own.footprint.half_height_m + other.footprint.half_height_m + GAP_M
        // A waypoint is flown to even if another group will be on it.
        && own.center.distance(own.goal) > when_s * own_mps + both_m;
    if !meets {
        return None;
    }
    // Aircraft keep right, so each has the other to its left, unless that is well out of its way.
    let (clear_m, to_the_left_m) = (both_m + GAP_M + 0.4 * loiter_radius_m, gap.dot(ahead.perp()));
    // Passing the other way, the wings' circles must clear too.
    let circles_m = 2.0 * (own.loiter_radius_m + other.loiter_radius_m);
    let side = if to_the_left_m > -0.4 * (clear_m + circles_m) { 1.0 } else { -1.0 };
    let clear_m = if side > 0.0 { clear_m } else { clear_m + circles_m };
    let share = own_mps / (own_mps + other.velocity.length() * f64::from(other.gives_way));
    Some(
        ahead.perp()
            * (-side * (clear_m - side * to_the_left_m).max(0.0) * share / (0.6 * when_s + 1.0)),
    )
}

//! One entry of a mission's `flocks`, with every default filled in.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec3;

use crate::{
    Battery, Failsafe, Pattern, PlanMargins, Region, Rng, Takeoff, Trips, WaypointOptions,
};

/// Standard gravity.
const GRAVITY_MPS2: f64 = 9.806_65;

/// Drones declared together, and how many copies of them there are.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FlockSpec {
    /// The entry's name. See [`crate::Roster`] for the names of its copies and drones.
    pub name: String,
    /// Drones in each copy. With `draws`, the most that a copy may have: see [`Self::size_of`].
    pub size: u32,
    /// Set if the seed draws each copy's size or speed from a range.
    pub draws: Option<Draws>,
    /// The user's own ids, one for each drone, copy by copy.
    pub ids: Option<Vec<String>>,
    /// The user's own properties as compact JSON. The engine only carries them to the roster.
    pub properties_json: Option<String>,
    /// How many such flocks there are, at least 1.
    pub copies: u32,
    /// In a sector, the copies that fly there: from 0, in rising order.
    #[serde(with = "crate::snapshot::shared")]
    pub share: Option<Arc<[u32]>>,
    /// Where the flock appears.
    pub start: Start,
    /// Set if `start` is its home, on the ground, where it appears parked.
    pub takeoff: Option<Takeoff>,
    /// Clockwise from the frame's north. Without it: toward the first waypoint, else by the seed.
    pub heading_deg: Option<f64>,
    /// Cruise speed, at most the airframe's greatest. With `draws`, the most that a copy may have:
    /// see [`Self::speed_mps_of`].
    pub speed_mps: f64,
    /// The limits on its motion.
    pub airframe: Airframe,
    /// Waypoints inside the airspace. A flock with none roams.
    pub route: Vec<DVec3>,
    /// The speeds and stops of those waypoints that have any, by position in `route`.
    pub waypoint_options: BTreeMap<usize, WaypointOptions>,
    /// Round trips from home, in place of a route.
    pub trips: Option<Arc<Trips>>,
    /// Without one, its drones never run down.
    pub battery: Option<Battery>,
    /// What its drones do by themselves when something goes wrong.
    pub failsafe: Failsafe,
    /// Set if it files flight plans.
    pub flight_plan: Option<PlanMargins>,
    /// What follows the last waypoint.
    pub at_end: AtEnd,
    /// How its drones steer by their neighbors.
    pub rules: Rules,
    /// Drones flock only with drones of the same shape and color.
    pub shape: String,
    /// See `shape`.
    pub color: String,
    /// Both drones must have this to flock.
    pub flockable: bool,
    /// Which of the drones that look alike it flocks with.
    pub flocks_with: FlocksWith,
    /// Whether drone 1 alone follows the route, and the others follow it.
    pub leader: bool,
    /// Scripted flight, in place of a route and the rules.
    pub pattern: Option<Pattern>,
    /// What its drones do not plan, steer or brake for.
    pub ignores: Ignores,
    /// When its first copy appears, or at once if that is past.
    pub start_s: f64,
    /// Each further copy appears this long after the one before.
    pub stagger_s: f64,
    /// When all its copies disappear.
    pub end_s: Option<f64>,
}

impl FlockSpec {
    /// One roaming flock of multirotors, with every default.
    pub fn new(name: &str, size: u32) -> Self {
        Self {
            name: name.into(),
            size,
            draws: None,
            ids: None,
            properties_json: None,
            copies: 1,
            share: None,
            start: Start::Seeded,
            takeoff: None,
            heading_deg: None,
            speed_mps: 12.0,
            airframe: Airframe::MULTIROTOR,
            route: Vec::new(),
            waypoint_options: BTreeMap::new(),
            trips: None,
            battery: None,
            failsafe: Failsafe::DEFAULT,
            flight_plan: None,
            at_end: AtEnd::Hold,
            rules: Rules::MULTIROTOR,
            shape: "chevron".into(),
            color: "red".into(),
            flockable: true,
            flocks_with: FlocksWith::SameLook,
            leader: false,
            pattern: None,
            ignores: Ignores::default(),
            start_s: 0.0,
            stagger_s: 0.0,
            end_s: None,
        }
    }

    /// Has the seed draw each copy's size from `least_size` to `size`, and its speed from
    /// `least_speed_mps`, if there is one, to `speed_mps`. The name and the number of copies must be final. With a
    /// range of sizes, this takes time in proportion to the copies.
    pub fn draw(&mut self, seed: u64, least_size: u32, least_speed_mps: Option<f64>) {
        let rng = Rng::new(seed).named(&self.name).named("draws");
        let mut draws = Draws { rng, least_size, least_speed_mps, drone_count: None };
        if least_size < self.size {
            let sizes = (0..self.copies).map(|copy| u64::from(draws.size(copy, self.size)));
            draws.drone_count = Some(sizes.sum());
        }
        self.draws = Some(draws);
    }

    /// Gives every copy this size, in place of any that the seed drew.
    pub fn resize(&mut self, size: u32) {
        self.size = size;
        if let Some(draws) = &mut self.draws {
            (draws.least_size, draws.drone_count) = (size, None);
        }
    }

    /// Whether its copies may differ in size.
    pub fn has_drawn_sizes(&self) -> bool {
        self.draws.is_some_and(|draws| draws.least_size < self.size)
    }

    /// The drones of one copy, numbered from 0.
    pub fn size_of(&self, copy: u32) -> u32 {
        self.draws.map_or(self.size, |draws| draws.size(copy, self.size))
    }

    /// The cruise speed of one copy, numbered from 0.
    pub fn speed_mps_of(&self, copy: u32) -> f64 {
        self.draws.map_or(self.speed_mps, |draws| draws.speed_mps(copy, self.speed_mps))
    }

    /// The drones of all copies, in all sectors.
    pub fn drone_count(&self) -> u64 {
        let drawn = self.draws.and_then(|draws| draws.drone_count);
        drawn.unwrap_or(u64::from(self.size) * u64::from(self.copies))
    }

    /// The height of its ground, which is flat.
    pub fn ground_m(&self) -> f64 {
        match (self.takeoff, &self.start) {
            (Some(_), Start::At(home)) => home.z,
            _ => 0.0,
        }
    }

    /// Where a path begins for a copy that appears at `start`. One that appears on the ground flies
    /// to the path's first point, but a line runs from above its home.
    pub fn path_start(&self, start: DVec3) -> DVec3 {
        match &self.pattern {
            Some(Pattern::Path(points)) if self.takeoff.is_some() => match points[..] {
                [end] => start.with_z(end.z),
                [first, ..] => first,
                [] => start,
            },
            _ => start,
        }
    }

    /// How many of the user's own ids each copy has.
    pub fn ids_per_copy(&self) -> usize {
        self.ids.as_ref().map_or(0, |ids| ids.len() / self.copies as usize)
    }

    /// The numbers, from 0, of the copies that fly: all of them, or a sector's share.
    pub fn flying_copies(&self) -> impl Iterator<Item = u32> {
        let unshared = if self.share.is_some() { 0 } else { self.copies };
        (0..unshared).chain(self.share.iter().flat_map(|share| share.iter().copied()))
    }
}

/// The low ends of an entry's ranges, and the random stream that its copies draw from.
///
/// A draw depends only on the seed, the entry's name and the copy's number. Other flocks and
/// sectors therefore do not change it, and nothing is stored for each copy.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Draws {
    rng: Rng,
    least_size: u32,
    least_speed_mps: Option<f64>,
    /// The sum of the sizes, if they are drawn.
    drone_count: Option<u64>,
}

impl Draws {
    /// The size of a copy. Every whole number up to `most` inclusive is as likely.
    pub fn size(&self, copy: u32, most: u32) -> u32 {
        let unit = self.rng.numbered(copy.into()).unit();
        self.least_size + (unit * f64::from(most - self.least_size + 1)) as u32
    }

    /// Rounded to 0.1 m/s, so that many copies share one of the engine's profiles.
    fn speed_mps(&self, copy: u32, most_mps: f64) -> f64 {
        let Some(least_mps) = self.least_speed_mps else { return most_mps };
        let unit = self.rng.numbered(copy.into()).named("speed").unit();
        let speed_mps = least_mps + unit * (most_mps - least_mps);
        ((10.0 * speed_mps).round() / 10.0).clamp(least_mps, most_mps)
    }
}

/// Whom a drone counts as its flockmates, among those of its shape and color.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FlocksWith {
    /// Any that also flock with the same look. Flocks that meet usually merge.
    SameLook,
    /// Only those of its own flock. Flocks that meet pass each other.
    OwnFlock,
}

/// What a drone is exempt from, so that it can stage an alert.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ignores {
    /// Other drones.
    pub drones: bool,
    /// No-fly zones.
    pub zones: bool,
    /// The floor, the ceiling, the radius and the boundary.
    pub airspace: bool,
}

/// Where a flock appears.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Start {
    /// Anywhere in the airspace, by the seed. A mission's only flock starts over the origin.
    Seeded,
    /// Centered here. Copies after the first take the nearest free room.
    At(DVec3),
    /// Centered somewhere in this region, by the seed.
    Within(Region),
}

/// What a flock does after its last waypoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum AtEnd {
    /// Stay there.
    Hold,
    /// Fly the route again.
    Loop,
    /// Fly on without a goal.
    Roam,
    /// Disappear.
    Despawn,
    /// Land under it.
    Land,
    /// Fly home and land. A fixed wing circles over home.
    Return,
}

/// Limits on motion over the ground.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Airframe {
    /// In 3D.
    pub max_speed_mps: f64,
    /// In 3D for a multirotor, and along its track for a fixed wing.
    pub max_accel_mps2: f64,
    /// Up, and down too unless `max_descent_mps` is set.
    pub max_climb_mps: f64,
    /// Down.
    pub max_descent_mps: Option<f64>,
    /// What a fixed wing adds. A multirotor has none.
    pub wing: Option<Wing>,
}

/// The further limits of a fixed wing.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Wing {
    /// Horizontal. Above zero and below the greatest speed.
    pub min_speed_mps: f64,
    /// Sideways acceleration is at most g times its tangent.
    pub max_bank_deg: f64,
    /// See [`Airframe::loiter_rate_deg_per_s`]. At most [`Airframe::turn_rate_deg_per_s`].
    pub turn_rate_deg_per_s: Option<f64>,
}

impl Airframe {
    /// The default multirotor.
    pub const MULTIROTOR: Self = Self {
        max_speed_mps: 15.0,
        max_accel_mps2: 5.0,
        max_climb_mps: 4.0,
        max_descent_mps: None,
        wing: None,
    };

    /// The default fixed wing.
    pub const FIXED_WING: Self = Self {
        max_speed_mps: 22.0,
        max_accel_mps2: 3.0,
        max_climb_mps: 3.0,
        max_descent_mps: None,
        wing: Some(Wing { min_speed_mps: 14.0, max_bank_deg: 35.0, turn_rate_deg_per_s: None }),
    };

    /// The greatest vertical speed: downward if `direction` is negative, and else upward.
    pub fn max_vertical_mps(&self, direction: f64) -> f64 {
        self.max_descent_mps.filter(|_| direction < 0.0).unwrap_or(self.max_climb_mps)
    }

    /// The same for the speed at which it takes off and lands, which leaves some power in hand.
    pub fn steady_vertical_mps(&self, direction: f64) -> f64 {
        0.75 * self.max_vertical_mps(direction).min(self.max_speed_mps)
    }

    /// The greatest sideways acceleration.
    pub fn max_turn_mps2(&self) -> f64 {
        self.wing.map_or(self.max_accel_mps2, |wing| {
            GRAVITY_MPS2 * libm::tan(wing.max_bank_deg.to_radians())
        })
    }

    /// How fast it can turn at any of its speeds.
    pub fn turn_rate_deg_per_s(&self) -> f64 {
        (self.max_turn_mps2() / self.max_speed_mps).to_degrees()
    }

    /// The rate at which a wing circles when the guard stops it: the stated one, or else the lesser of
    /// its own and the default wing's. Wings that share a rate can fly closer to each other.
    pub fn loiter_rate_deg_per_s(&self) -> f64 {
        let by_default = || self.turn_rate_deg_per_s().min(Self::FIXED_WING.turn_rate_deg_per_s());
        self.wing.and_then(|wing| wing.turn_rate_deg_per_s).unwrap_or_else(by_default)
    }

    /// The longest that braking from full speed may take. It bounds the guard's work on a pair.
    pub const MAX_BRAKING_S: f64 = 120.0;
}

/// The weights and distances of the flocking rules. A weight of 1 is normal and 0 is off.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rules {
    /// Steer away from anyone inside `spacing_m`.
    pub separation: f64,
    /// Match the flockmates' heading and speed.
    pub alignment: f64,
    /// Steer toward the flockmates' center.
    pub cohesion: f64,
    /// Drift smoothly, by the seed.
    pub wander: f64,
    /// Follow the leader's motion and direction.
    pub leadership: f64,
    /// Seek the upwash of the drone ahead, in wind.
    pub slipstream: f64,
    /// How far a drone sees.
    pub radius_m: f64,
    /// Separation pushes inside this distance.
    pub spacing_m: f64,
    /// The full angle of the cone that a drone sees, around its direction of flight.
    pub view_deg: f64,
}

impl Rules {
    /// The defaults for a multirotor.
    pub const MULTIROTOR: Self = Self {
        separation: 1.0,
        alignment: 1.0,
        cohesion: 1.0,
        wander: 1.0,
        leadership: 1.0,
        slipstream: 0.0,
        radius_m: 32.0,
        spacing_m: 16.0,
        view_deg: 270.0,
    };

    /// The defaults for a fixed wing, which needs more room.
    pub const FIXED_WING: Self = Self { radius_m: 68.0, spacing_m: 34.0, ..Self::MULTIROTOR };
}

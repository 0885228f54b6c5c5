//! One entry of a mission's `flocks`, with every default filled in.

use glam::DVec3;

use crate::Region;

/// Drones declared together, and how many copies of them there are.
#[derive(Clone, Debug, PartialEq)]
pub struct FlockSpec {
    /// The entry's name. See [`crate::Roster`] for the names of its copies and drones.
    pub name: String,
    /// Drones in each copy.
    pub size: u32,
    /// The user's own ids, one for each drone.
    pub ids: Option<Vec<String>>,
    /// The user's own properties as compact JSON. The engine only carries them to the roster.
    pub properties_json: Option<String>,
    /// How many such flocks there are, at least 1.
    pub copies: u32,
    /// Where the flock appears.
    pub start: Start,
    /// Clockwise from the frame's north. Without it: toward the first waypoint, else by the seed.
    pub heading_deg: Option<f64>,
    /// Cruise speed, at most the airframe's greatest.
    pub speed_mps: f64,
    /// The limits on its motion.
    pub airframe: Airframe,
    /// Waypoints inside the airspace. A flock with none roams.
    pub route: Vec<DVec3>,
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
}

/// Where a flock appears.
#[derive(Clone, Debug, PartialEq)]
pub enum Start {
    /// Anywhere in the airspace, by the seed. A mission's only flock starts over the origin.
    Seeded,
    /// Centered here. Copies after the first take the nearest free room.
    At(DVec3),
    /// Centered somewhere in this region, by the seed.
    Within(Region),
}

/// What a flock does after its last waypoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtEnd {
    /// Stay there.
    Hold,
    /// Fly the route again.
    Loop,
    /// Fly on without a goal.
    Roam,
    /// Disappear.
    Despawn,
}

/// Limits on motion over the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Airframe {
    /// In 3D.
    pub max_speed_mps: f64,
    /// In 3D.
    pub max_accel_mps2: f64,
    /// Up and down.
    pub max_climb_mps: f64,
}

impl Airframe {
    /// The default multirotor.
    pub const MULTIROTOR: Self =
        Self { max_speed_mps: 15.0, max_accel_mps2: 5.0, max_climb_mps: 4.0 };

    /// The longest that braking from full speed may take. It bounds the guard's work on a pair.
    pub const MAX_BRAKING_S: f64 = 120.0;
}

/// The weights and distances of the flocking rules. A weight of 1 is normal and 0 is off.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rules {
    /// Steer away from anyone inside `spacing_m`.
    pub separation: f64,
    /// Match the flockmates' heading and speed.
    pub alignment: f64,
    /// Steer toward the flockmates' center.
    pub cohesion: f64,
    /// Drift smoothly, by the seed.
    pub wander: f64,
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
        radius_m: 32.0,
        spacing_m: 16.0,
        view_deg: 270.0,
    };
}

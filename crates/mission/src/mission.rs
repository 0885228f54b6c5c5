//! The resolved mission.

use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    Airspace, Command, Effector, Fault, Flock, ModifierPad, Origin, ProximityRule, Tether, Wind,
    Zone, forms,
};

/// Where, when and who flies. Only a position is required: `origin`, or `lat` and `lon`.
///
/// In an answer, every default is filled in. That resolved mission is valid input, and gives the
/// same tracks again.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"origin": {"lat": 1.3521, "lon": 103.8198}})))]
pub struct Mission {
    /// The mission format.
    #[schema(required = false, default = 1, minimum = 1, maximum = 1)]
    pub version: u32,
    /// The point that east, north and up are measured from.
    #[schema(required = false, value_type = forms::AnyOrigin)]
    pub origin: Origin,
    /// Stands for `origin.lat`.
    #[serde(skip_serializing_if = "Shorthand::is_expanded")]
    #[schema(value_type = f64, minimum = -90, maximum = 90)]
    pub(crate) lat: Shorthand,
    /// Stands for `origin.lon`.
    #[serde(skip_serializing_if = "Shorthand::is_expanded")]
    #[schema(value_type = f64, minimum = -180, maximum = 180)]
    pub(crate) lon: Shorthand,
    /// Stands for `origin.alt_m`.
    #[serde(skip_serializing_if = "Shorthand::is_expanded")]
    #[schema(value_type = f64, minimum = -12000, maximum = 100000)]
    pub(crate) alt_m: Shorthand,
    /// The only source of randomness.
    #[schema(required = false, default = 1)]
    pub seed: u64,
    /// When the mission starts. It only labels the output: nothing waits for it.
    #[schema(required = false, value_type = forms::StartTime, default = "now")]
    pub start_time: String,
    /// How long the mission lasts. A live run without it is endless, which resolves to null.
    #[schema(default = 120, minimum = 0, maximum = 1000000000)]
    pub duration_s: Option<f64>,
    /// Steps of the physics in each second.
    #[schema(required = false, default = 10, minimum = 5, maximum = 100)]
    pub tick_hz: u32,
    /// Positions of each drone in each second of output. It never changes the motion.
    #[schema(required = false, default = 1, minimum = 0.01, maximum = 50)]
    pub sample_hz: f64,
    /// The guaranteed distance between drones. 0 gives classic boids, which may collide.
    #[schema(required = false, default = 5, minimum = 0, maximum = 1000)]
    pub min_separation_m: f64,
    /// When the answer key calls two drones too close. Left out: one rule, `near_miss`, at
    /// `min_separation_m`, or at 5 m if that is 0.
    #[schema(required = false, max_items = 20)]
    pub proximity: Vec<ProximityRule>,
    /// The one rate at which fixed wings circle when the guard stops them. Each must be able to turn
    /// this fast. Left out: the least rate of the mission's wings and of the default one.
    #[schema(required = false, minimum = 0.01, maximum = 90)]
    pub turn_rate_deg_per_s: f64,
    /// Left out, the air is still.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub wind: Option<Wind>,
    /// Where drones may be.
    #[schema(required = false)]
    pub airspace: Airspace,
    /// How neighbors are found.
    #[schema(required = false, default = "grid")]
    pub index: Index,
    /// How many independent cells the airspace is split into, for many machines to share.
    #[schema(required = false, default = 1, minimum = 1, maximum = 10000)]
    pub sectors: u32,
    /// Stands for one flock of this size, named `swarm`. Not together with `flocks`.
    #[serde(skip_serializing_if = "Shorthand::is_expanded")]
    #[schema(value_type = u32, minimum = 0, maximum = 20000000)]
    pub(crate) drones: Shorthand,
    /// Who flies. Without this or `drones`, one flock of 25.
    #[schema(required = false, max_items = 100000)]
    pub flocks: Vec<Flock>,
    /// No-fly zones, and zones that are only watched.
    #[schema(required = false, max_items = 100000)]
    pub zones: Vec<Zone>,
    /// Pulls and pushes.
    #[schema(required = false, max_items = 100000)]
    pub effectors: Vec<Effector>,
    /// Areas that change the drones that fly over them.
    #[schema(required = false, max_items = 100000)]
    pub modifier_pads: Vec<ModifierPad>,
    /// Pairs of drones that keep their distance.
    #[schema(required = false, max_items = 100000)]
    pub tethers: Vec<Tether>,
    /// What is asked for in flight, in any order. Those with one time apply in this order.
    #[schema(required = false, max_items = 100000)]
    pub commands: Vec<Command>,
    /// What spoils the reports. Tracks stay true.
    #[schema(required = false, max_items = 1000)]
    pub faults: Vec<Fault>,
}

/// The index that finds a drone's neighbors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Index {
    /// Cells of equal size.
    Grid,
    /// Cells that divide where drones are dense.
    Octree,
}

impl From<Index> for swarmtrack_model::IndexKind {
    fn from(index: Index) -> Self {
        match index {
            Index::Grid => Self::Grid,
            Index::Octree => Self::Octree,
        }
    }
}

/// A field that users may send, so the schema lists it, but that resolves into another.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Shorthand;

impl Shorthand {
    fn is_expanded(&self) -> bool {
        true
    }
}

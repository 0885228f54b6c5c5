//! Everything that decides the motion. The duration and the sample rate are absent on purpose.

use crate::{FlockSpec, Region, Sector, Thing};

/// What the engine flies.
#[derive(Clone, Debug, PartialEq)]
pub struct Scenario {
    /// The only source of randomness.
    pub seed: u64,
    /// Ticks per second. It is whole, so that every whole second falls on a tick.
    pub tick_hz: u32,
    /// The guaranteed distance between drones. 0 turns off the guard and the look-ahead between them.
    pub min_separation_m: f64,
    /// Where drones may be.
    pub airspace: Airspace,
    /// The mission's list of flocks, in its order.
    pub flocks: Vec<FlockSpec>,
    /// What is in the airspace from the start.
    pub things: Vec<Thing>,
    /// Still air by default.
    pub wind: Wind,
    /// How neighbors are found.
    pub index: IndexKind,
    /// The part of the airspace that drones keep to, if the mission is split.
    pub sector: Option<Sector>,
}

impl Scenario {
    /// These flocks in an otherwise empty airspace, with every default.
    pub fn new(airspace: Airspace, flocks: Vec<FlockSpec>) -> Self {
        Self {
            seed: 1,
            tick_hz: 10,
            min_separation_m: 5.0,
            airspace,
            flocks,
            things: Vec::new(),
            wind: Wind::default(),
            index: IndexKind::Grid,
            sector: None,
        }
    }
}

/// Wind, which acts as a drag on the desired velocity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Wind {
    /// Where it comes from, clockwise from the frame's north.
    pub from_deg: f64,
    /// 0 is still air.
    pub speed_mps: f64,
}

impl Wind {
    /// A headwind takes this share of its own speed off the cruise speed, and a tailwind adds it.
    pub const DRAG: f64 = 0.3;

    /// A drone makes at least this share of its speed against any wind.
    pub const LEAST_PACE: f64 = 0.25;
}

/// How drones are sorted in space. Both find the same neighbors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IndexKind {
    /// Equal cells.
    Grid,
    /// Cells that divide where drones are dense.
    Octree,
}

/// An upright cylinder around the origin, or the part of it inside a boundary.
#[derive(Clone, Debug, PartialEq)]
pub struct Airspace {
    /// The least height above the origin.
    pub floor_m: f64,
    /// The greatest height above the origin.
    pub ceiling_m: f64,
    /// The greatest horizontal distance from the origin.
    pub radius_m: f64,
    /// Drones also stay inside this. `radius_m` then leaves room around all of it.
    pub boundary: Option<Region>,
}

impl Airspace {
    /// The least room between floor and ceiling: the guard keeps a margin from both.
    pub const MIN_BAND_M: f64 = 2.0;

    /// An airspace with no boundary.
    pub fn cylinder(floor_m: f64, ceiling_m: f64, radius_m: f64) -> Self {
        Self { floor_m, ceiling_m, radius_m, boundary: None }
    }

    /// The height halfway between floor and ceiling.
    pub fn middle_m(&self) -> f64 {
        (self.floor_m + self.ceiling_m) / 2.0
    }

    /// The distance from floor to ceiling.
    pub fn band_m(&self) -> f64 {
        self.ceiling_m - self.floor_m
    }
}

//! The places on the ground that drones have been given.
//!
//! A drone is given its spot before it comes down, so no two ever make for the same one. The guarantee
//! does not rest on this: without it, the guard would only keep the second drone waiting for good.

use std::collections::BTreeMap;

use glam::DVec2;
use swarmtrack_model::{DroneId, FlockId, pad_gap_m};

/// What a drone has a spot for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum SpotKind {
    /// Its pad at home, which stays its own while it is away.
    Pad,
    /// One landing, until it has climbed away again.
    Landing,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Spots {
    /// No search reaches further than this.
    cell_m: f64,
    by_cell: BTreeMap<([i32; 2], DroneId, SpotKind), DVec2>,
    by_drone: BTreeMap<(DroneId, SpotKind), DVec2>,
    /// For each home, as the bits of its coordinates, how many of the pads around it are used up.
    pub used_pads: BTreeMap<[u64; 2], u32>,
}

impl Spots {
    pub fn new(min_separation_m: f64) -> Self {
        let (by_cell, by_drone, used_pads) = Default::default();
        Self { cell_m: pad_gap_m(min_separation_m), by_cell, by_drone, used_pads }
    }

    /// Gives a drone this spot, in place of any other of the same kind.
    pub fn reserve(&mut self, drone: DroneId, kind: SpotKind, spot: DVec2) {
        self.release(drone, kind);
        self.by_drone.insert((drone, kind), spot);
        self.by_cell.insert((self.cell(spot), drone, kind), spot);
    }

    pub fn release(&mut self, drone: DroneId, kind: SpotKind) {
        let Some(spot) = self.by_drone.remove(&(drone, kind)) else { return };
        self.by_cell.remove(&(self.cell(spot), drone, kind));
        if kind == SpotKind::Pad {
            self.used_pads.clear();
        }
    }

    /// Whether no drone but `own` has a spot within `gap_m`, which is at most the gap between pads.
    pub fn is_free(&self, spot: DVec2, gap_m: f64, own: Option<DroneId>) -> bool {
        let ([east, north], first) = (self.cell(spot), DroneId { flock: FlockId(0), number: 0 });
        let key = |east, north| ([east, north], first, SpotKind::Pad);
        let mut near = (east - 1..=east + 1)
            .flat_map(|east| self.by_cell.range(key(east, north - 1)..key(east, north + 2)));
        near.all(|(&(_, drone, _), other)| Some(drone) == own || other.distance(spot) >= gap_m)
    }

    fn cell(&self, spot: DVec2) -> [i32; 2] {
        (spot / self.cell_m).floor().as_ivec2().into()
    }
}

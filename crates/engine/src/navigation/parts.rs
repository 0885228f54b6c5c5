//! Splits a selection into the parts that should each fly as one route group.
//!
//! A group steers by its center, which means nothing for drones that are miles apart. These parts
//! are not the groups that the API reports: those depend on history, and a run may not track them.

use std::collections::BTreeMap;

use swarmtrack_spatial::Slot;

use crate::fleet::Fleet;

/// Drones of one flock in touching cells of this size are one part.
const CELL_M: f64 = 100.0;

pub(crate) fn flying_together(fleet: &Fleet, slots: &[Slot]) -> Vec<Vec<Slot>> {
    let mut cells: BTreeMap<_, Vec<Slot>> = BTreeMap::new();
    for &slot in slots {
        let cell = (fleet.index.body(slot).position.truncate() / CELL_M).floor().as_ivec2();
        cells.entry((fleet.id(slot).flock, cell.x, cell.y)).or_default().push(slot);
    }
    let mut parts = Vec::new();
    while let Some((first, mut part)) = cells.pop_first() {
        let mut frontier = vec![first];
        while let Some((flock, x, y)) = frontier.pop() {
            for cell in (x - 1..=x + 1).flat_map(|x| (y - 1..=y + 1).map(move |y| (flock, x, y))) {
                if let Some(more) = cells.remove(&cell) {
                    part.extend(more);
                    frontier.push(cell);
                }
            }
        }
        parts.push(part);
    }
    parts
}

//! A sector's borders, as obstacles. The guard then holds drones in their cell as it holds them out
//! of any zone.

use std::sync::Arc;

use geo::Rect;
use glam::DVec2;
use swarmtrack_model::{Region, Scenario, Zone, ZoneKind};

/// How far the slabs reach past the airspace, so that no path seems to lead around one.
const OVERHANG_M: f64 = 2000.0;

/// A slab beyond each side that has a neighbor. One frame around the cell would do, but its box
/// would cover every drone, and slabs cost nothing to those far from them.
pub(super) fn of(scenario: &Scenario) -> Vec<Arc<Zone>> {
    let Some(cell) = scenario.sector else { return Vec::new() };
    let far = DVec2::splat(scenario.airspace.radius_m + OVERHANG_M);
    let slabs = [
        (-far, far.with_x(cell.low.x)),
        (-far, far.with_y(cell.low.y)),
        ((-far).with_x(cell.high.x), far),
        ((-far).with_y(cell.high.y), far),
    ];
    let slab = |(low, high): (DVec2, DVec2)| {
        Arc::new(Zone {
            name: cell.number.to_string(),
            kind: ZoneKind::Border,
            region: Region::Polygons(
                Rect::new((low.x, low.y), (high.x, high.y)).to_polygon().into(),
            ),
            floor_m: f64::NEG_INFINITY,
            ceiling_m: f64::INFINITY,
        })
    };
    slabs.into_iter().filter(|(low, high)| low.is_finite() && high.is_finite()).map(slab).collect()
}

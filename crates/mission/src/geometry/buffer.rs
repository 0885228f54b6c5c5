//! Widens a region on all sides.

use geo::buffer::{BufferStyle, LineJoin};
use geo::{Buffer, CoordsIter, MultiPolygon, Simplify};
use swarmtrack_model::Region;

/// The angle of each chord of a rounded corner. Chords fall short of their arc by 0.13%.
const CHORD_RAD: f64 = 0.1;

/// An outline with more vertices is widened in steps.
const FEW_VERTICES: usize = 200;

/// Everything within `buffer_m` of the region, short of at most 0.3% of that distance.
pub(crate) fn widen(region: Region, buffer_m: f64) -> Region {
    match region {
        _ if buffer_m == 0.0 => region,
        Region::Circle { center, radius_m } => {
            Region::Circle { center, radius_m: radius_m + buffer_m }
        }
        Region::Polygons(polygons) => {
            let wider = widen_polygons(&polygons, buffer_m);
            Region::Polygons(if wider.0.is_empty() { polygons } else { wider })
        }
    }
}

/// Moved far out at once, the edges of a ragged outline would all cross each other, and the work
/// would grow with their square. A quarter of the distance first leaves a smoother one to move.
fn widen_polygons(polygons: &MultiPolygon, buffer_m: f64) -> MultiPolygon {
    let style = |distance_m| BufferStyle::new(distance_m).line_join(LineJoin::Round(CHORD_RAD));
    if buffer_m < 1.0 || polygons.coords_count() <= FEW_VERTICES {
        return polygons.buffer_with_style(style(buffer_m));
    }
    let smoother = widen_polygons(polygons, buffer_m / 4.0).simplify(buffer_m / 1000.0);
    smoother.buffer_with_style(style(0.75 * buffer_m))
}

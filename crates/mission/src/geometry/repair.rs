//! Makes polygons valid. Published outlines often cross themselves, or have holes that stick out.

use geo::line_intersection::LineIntersection;
use geo::orient::Direction;
use geo::sweep::Intersections;
use geo::{Area, BooleanOps, LinesIter, MultiPolygon, Orient, Polygon, Validation, unary_union};

/// A repair's work and result grow with the crossings, of which there can be the vertices squared.
pub(crate) const MAX_CROSSINGS: usize = 10_000;

/// geo's validation compares every pair of holes. A polygon with more is repaired unchecked, and
/// counts as invalid if that changed it.
const MAX_CHECKED_HOLES: usize = 30;

/// Valid polygons that do not overlap. There may be none.
#[derive(Debug)]
pub(crate) struct Repaired {
    pub polygons: MultiPolygon,
    /// What was wrong with the first polygon that was invalid.
    pub flaw: Option<String>,
    /// Whether some polygons covered the same ground.
    pub overlapped: bool,
}

/// The ground that any of these covers, by the even-odd rule within each. It fails if they cross
/// more than [`MAX_CROSSINGS`] times.
pub(crate) fn repair(polygons: Vec<Polygon>) -> Option<Repaired> {
    let (mut valid, mut flaw) = (Vec::with_capacity(polygons.len()), None);
    for polygon in polygons {
        let has_many_holes = polygon.interiors().len() > MAX_CHECKED_HOLES;
        let own_flaw = match polygon.exterior().0.len() {
            ..4 => Some("it has fewer than 3 corners".into()),
            _ if has_many_holes => None,
            _ => polygon.check_validation().err().map(|error| error.to_string()),
        };
        if own_flaw.is_none() && !has_many_holes {
            valid.push(polygon);
            continue;
        }
        require_few_crossings(std::slice::from_ref(&polygon))?;
        let repaired = polygon.union(&MultiPolygon::empty());
        let has_changed =
            repaired.0.len() != 1 || differ(repaired.unsigned_area(), polygon.unsigned_area());
        flaw = flaw.or(own_flaw).or_else(|| has_changed.then(|| "its rings cross".into()));
        valid.extend(repaired);
    }
    let mut polygons = MultiPolygon::new(valid);
    let mut overlapped = false;
    if polygons.0.len() > 1 {
        require_few_crossings(&polygons.0)?;
        let merged = unary_union(&polygons.orient(Direction::Default));
        overlapped = differ(merged.unsigned_area(), polygons.unsigned_area());
        // Merging rounds every vertex a little, so polygons that are apart stay as they were.
        if overlapped || merged.0.len() != polygons.0.len() {
            polygons = merged;
        }
    }
    Some(Repaired { polygons, flaw, overlapped })
}

/// Whether two areas differ by more than the rounding of a merge.
fn differ(area: f64, other: f64) -> bool {
    (area - other).abs() > 1e-5 * area.max(other)
}

fn require_few_crossings(polygons: &[Polygon]) -> Option<()> {
    let meetings = Intersections::from_iter(polygons.iter().flat_map(LinesIter::lines_iter));
    let mut crossings = meetings
        .filter(|(.., at)| matches!(at, LineIntersection::SinglePoint { is_proper: true, .. }));
    crossings.nth(MAX_CROSSINGS).is_none().then_some(())
}

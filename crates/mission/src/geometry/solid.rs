//! The floor and ceiling of a zone that is drawn in 3D: as a lid, perhaps with a base and walls.
//!
//! Third coordinates are above the ellipsoid, unless KML's `altitudeMode` says otherwise.

use std::collections::{HashMap, HashSet};

use swarmtrack_input::{Value, spells};

use super::feature::{Outline, Part};
use super::geojson::{Context, Form, Shape, number_at};
use super::layer::{Layer, Limit, Reference};
use crate::limits::HEIGHTS_M;

/// A surface whose heights differ by less is level.
const LEVEL_M: f64 = 1.0;

/// What each `altitudeMode` counts from. A clamped shape's heights mean nothing.
const MODES: [(&str, Option<Reference>); 5] = [
    ("absolute", Some(Reference::Amsl)),
    ("relativeToGround", Some(Reference::Agl)),
    ("relativeToSeaFloor", Some(Reference::Agl)),
    ("clampToGround", None),
    ("clampToSeaFloor", None),
];

const GROUND: Limit = Limit { height_m: 0.0, reference: Reference::Agl };

/// The heights of one polygon's outer ring.
#[derive(Clone, Copy, Debug)]
pub(super) struct Surface {
    low: Limit,
    high: Limit,
    /// Whether walls are implied, from it down to the ground.
    is_extruded: bool,
    /// Whether its heights may be only those of the terrain under a flat drawing.
    may_be_terrain: bool,
}

impl Surface {
    /// `None` for a shape that lies on the ground.
    pub fn of(shape: &Shape) -> Option<Self> {
        let ring = match (shape.form, shape.coordinates.value()) {
            (Form::Polygon, Value::List(rings)) => rings.first()?,
            (Form::Line, line) => line,
            _ => return None,
        };
        let Value::List(positions) = ring else { return None };
        let (mut low_m, mut high_m) = (f64::INFINITY, f64::NEG_INFINITY);
        for position in positions {
            let height_m = number_at(position, 2).filter(|it| HEIGHTS_M.contains(it))?;
            (low_m, high_m) = (low_m.min(height_m), high_m.max(height_m));
        }
        let is = |setting: Option<&Value>, word: &str| match setting {
            Some(Value::Text(text) | Value::Number(text)) => spells(text, word),
            Some(Value::Bool(flag)) => flag.to_string() == word,
            _ => false,
        };
        let Context { altitude_mode, extrude, .. } = shape.context;
        let reference = match MODES.iter().find(|(word, _)| is(altitude_mode, word)) {
            Some(&(_, reference)) => reference?,
            None => Reference::Wgs84,
        };
        let is_extruded = is(extrude, "1") || is(extrude, "true");
        let may_be_terrain =
            !is_extruded && reference != Reference::Agl && high_m - low_m > LEVEL_M;
        let [low, high] = [low_m, high_m].map(|height_m| Limit { height_m, reference });
        (high_m > 0.0).then_some(Self { low, high, is_extruded, may_be_terrain })
    }
}

/// The lowest and the highest of some surfaces.
#[derive(Clone, Copy, Debug)]
struct Span {
    low: Limit,
    high: Limit,
}

impl Span {
    fn join(self, other: Self) -> Self {
        Self {
            low: if other.low.height_m < self.low.height_m { other.low } else { self.low },
            high: if other.high.height_m > self.high.height_m { other.high } else { self.high },
        }
    }
}

/// A position in whole ten-millionths of a degree.
type Corner = [i64; 2];

/// One part for each footprint among a Feature's faces, with the heights of what is drawn over it.
pub(super) fn volumes(faces: Vec<(Part, Option<Surface>)>) -> Vec<Part> {
    let mut walls: HashMap<Corner, Span> = HashMap::new();
    let mut footprints: HashMap<Vec<Corner>, usize> = HashMap::new();
    let mut stacks: Vec<(Part, Vec<Option<Surface>>)> = Vec::new();
    for (part, surface) in faces {
        let ring = outer_ring(&part);
        if let Some(Surface { low, high, .. }) = surface.filter(|_| is_upright(ring)) {
            let span = Span { low, high };
            for corner in corners(ring) {
                walls.entry(corner).and_modify(|it| *it = it.join(span)).or_insert(span);
            }
            continue;
        }
        let is_plain = part.layer.is_none() && !ring.is_empty();
        let index = if is_plain {
            *footprints.entry(corners(ring)).or_insert(stacks.len())
        } else {
            stacks.len()
        };
        if index == stacks.len() {
            stacks.push((part, Vec::new()));
        }
        stacks[index].1.push(surface);
    }
    let with_heights = |(part, surfaces): (Part, Vec<Option<Surface>>)| {
        let own_walls = corners(outer_ring(&part)).into_iter().filter_map(|it| walls.get(&it));
        // A corner that two volumes share has the walls of both, so take the shortest wall.
        let height_m = |it: &&Span| it.high.height_m - it.low.height_m;
        let wall = own_walls.min_by(|one, other| height_m(one).total_cmp(&height_m(other)));
        Part { layer: part.layer.or_else(|| layer_of(&surfaces, wall.copied())), ..part }
    };
    stacks.into_iter().map(with_heights).collect()
}

fn layer_of(surfaces: &[Option<Surface>], wall: Option<Span>) -> Option<Layer> {
    let span_of = |surface: &Option<Surface>| {
        surface.map_or(Span { low: GROUND, high: GROUND }, |it| Span { low: it.low, high: it.high })
    };
    let faces = surfaces.iter().map(span_of).reduce(Span::join)?;
    let is_thick = |span: &Span| span.high.height_m - span.low.height_m > LEVEL_M;
    let is_extruded = surfaces.iter().flatten().any(|it| it.is_extruded);
    match (surfaces, wall) {
        _ if is_extruded => Layer::between(None, Some(faces.high)),
        ([_, _, ..], _) if is_thick(&faces) => Layer::between(Some(faces.low), Some(faces.high)),
        (_, Some(wall)) if is_thick(&wall) => {
            let all = faces.join(wall);
            Layer::between(Some(all.low), Some(all.high))
        }
        ([Some(lid), ..], _) if !lid.may_be_terrain => Layer::between(None, Some(faces.high)),
        _ => None,
    }
}

fn outer_ring(part: &Part) -> &[[f64; 2]] {
    match &part.outline {
        Outline::Polygons(polygons) => polygons.iter().flatten().next().map_or(&[], |ring| ring),
        Outline::Circle { .. } => &[],
    }
}

fn corner(position: &[f64; 2]) -> Corner {
    position.map(|degrees| (degrees * 1e7).round() as i64)
}

/// The same for any start and direction of the ring.
fn corners(ring: &[[f64; 2]]) -> Vec<Corner> {
    let mut corners: Vec<_> = ring.iter().map(corner).collect();
    corners.sort_unstable();
    corners.dedup();
    corners
}

/// Whether a ring is a wall: seen from above, it goes back along every edge that it goes along.
fn is_upright(ring: &[[f64; 2]]) -> bool {
    let edges: HashSet<_> = ring.windows(2).map(|it| (corner(&it[0]), corner(&it[1]))).collect();
    !ring.is_empty() && edges.iter().all(|&(from, to)| edges.contains(&(to, from)))
}

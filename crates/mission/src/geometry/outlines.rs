//! Finds the outlines of each Feature in a GeoJSON document, and warns of what it leaves out.

use swarmtrack_input::{Field, Tally, Value, quote};

use super::attributes::AttributeReader;
use super::feature::{Feature, FeatureDraft, Outline, Part, Rings, normalize};
use super::from_file::{AreaOptions, FromFile};
use super::geojson::{Form, Shape, Shapes, number_at};
use super::layer::Layer;
use super::properties;
use super::solid::{self, Surface};
use crate::limits::{CIRCLE_RADII_M, MAX_VERTICES};
use crate::thing::Times;

/// A line whose ends are nearer than this is closed. It is about a meter.
const CLOSED_DEG: f64 = 1e-5;

/// ED-318's types of zone in which drones may fly.
pub(crate) const OPEN_TYPES: [&str; 2] = ["NO_RESTRICTION", "USPACE"];

/// Reads the outlines among `shapes`, which `field` holds. There is at least one.
pub(super) fn read<'a>(
    field: &Field<'a>,
    shapes: &Shapes<'a>,
    options: &AreaOptions,
) -> Option<Vec<FeatureDraft<'a>>> {
    let usual = FromFile::USUAL;
    let from_file = options.from_file.as_ref().or((!shapes.has_area()).then_some(&usual));
    let mut reader = OutlineReader {
        options,
        reads_all: from_file.is_some(),
        attributes: AttributeReader::new(from_file),
        vertex_count: 0,
        left_out: LeftOut::default(),
    };
    let owner = |shape: &Shape<'a>| shape.context.feature.as_ref().unwrap_or(field).value();
    let features = shapes.0.chunk_by(|one, next| std::ptr::eq(owner(one), owner(next)));
    reader.attributes.require_named(field, features.clone().map(|own| owner(&own[0])))?;
    let mut drafts = Vec::new();
    for own in features {
        let field = own[0].context.feature.as_ref().unwrap_or(field);
        let feature = reader.feature(field, own)?;
        if !feature.parts.is_empty() {
            drafts.push(FeatureDraft { field: field.clone(), feature });
        }
    }
    let LeftOut { points, lines, walls, .. } = &reader.left_out;
    if drafts.is_empty() {
        return field.fail(format_args!(
            "has no polygon, closed line or Point with a radius; it has points: {points}, open \
             lines: {lines}, walls: {}",
            walls.count()
        ));
    }
    reader.left_out.warn(field, reader.reads_all);
    reader.attributes.warn(field);
    Some(drafts)
}

struct OutlineReader<'o> {
    options: &'o AreaOptions,
    /// Whether it reads as `from_file` asks.
    reads_all: bool,
    attributes: AttributeReader<'o>,
    vertex_count: usize,
    left_out: LeftOut,
}

/// What has not been read. Each tally names Features.
#[derive(Default)]
struct LeftOut {
    points: usize,
    lines: usize,
    closed_lines: Tally,
    /// Features that consist of walls alone.
    walls: Tally,
    third_coordinates: Tally,
}

impl OutlineReader<'_> {
    /// One Feature, which has no parts if none of its shapes is an outline.
    fn feature(&mut self, owner: &Field, shapes: &[Shape]) -> Option<Feature> {
        let is_zone = self.options.is_zone;
        let properties = properties::of(owner.value());
        let attributes = self.attributes.classify(&properties);
        let name = self.attributes.name(owner.value(), if is_zone { &properties } else { &[] });
        let name = name.as_deref().map(normalize).filter(|it| !it.is_empty());
        let subject = || name.as_deref().map_or_else(|| "one with no name".into(), quote);
        let has_points = shapes.iter().any(|shape| shape.form == Form::Point);
        let radius_m = has_points.then(|| self.attributes.radius_m(&attributes)).flatten();

        let mut faces = Vec::new();
        for shape in shapes {
            let outline = match (shape.form, radius_m) {
                (Form::Polygon, _) => {
                    let rings = shape.coordinates.list()?.map(|ring| self.ring(shape, &ring));
                    Outline::Polygons(vec![rings.collect::<Option<Rings>>()?])
                }
                (Form::Circle, _) => {
                    let extent = shape.context.extent.as_ref()?.open_object(&["radius"])?;
                    let radius_m = extent.require("radius")?.number(CIRCLE_RADII_M)?;
                    Outline::Circle { center: shape.vertex(&shape.coordinates)?, radius_m }
                }
                (Form::Point, Some(radius_m)) => {
                    Outline::Circle { center: shape.vertex(&shape.coordinates)?, radius_m }
                }
                (Form::Line, _) if self.reads_all && is_closed(shape.coordinates.value()) => {
                    let mut ring = self.ring(shape, &shape.coordinates)?;
                    // An end that overshoots the start a little would cross the first edge.
                    if let Some(index) = ring.len().checked_sub(2)
                        && is_near(ring[index], ring[0])
                    {
                        ring.remove(index);
                    }
                    Outline::Polygons(vec![vec![ring]])
                }
                (Form::Line, _) if is_zone && is_closed(shape.coordinates.value()) => {
                    self.left_out.closed_lines.add(subject());
                    continue;
                }
                (Form::Line, _) => {
                    self.left_out.lines += 1;
                    continue;
                }
                (Form::Point, None) => {
                    self.left_out.points += 1;
                    continue;
                }
            };
            let layer = shape.context.layer.as_ref().and_then(Layer::read);
            let surface = (is_zone && layer.is_none()).then(|| Surface::of(shape)).flatten();
            faces.push((Part { outline, layer }, surface));
        }

        let is_3d = faces.iter().any(|(_, surface)| surface.is_some());
        let mut parts: Vec<Part> = if is_3d && self.reads_all {
            solid::volumes(faces)
        } else {
            faces.into_iter().map(|(part, _)| part).collect()
        };
        let is_named = self.attributes.has_named_heights();
        // Properties know more than a lid alone does, but less than a layer or a whole solid.
        let is_open =
            |part: &Part| is_named || part.layer.is_none_or(|own| is_3d && !own.has_floor());
        if is_zone
            && parts.iter().any(is_open)
            && let Some(stated) = self.attributes.layer(&attributes)
        {
            for part in parts.iter_mut().filter(|part| is_open(part)) {
                part.layer = Some(stated.or(part.layer));
            }
        }
        if is_3d && parts.is_empty() {
            self.left_out.walls.add(subject());
        } else if is_3d && parts.iter().all(|part| part.layer.is_none()) {
            self.left_out.third_coordinates.add(subject());
        }
        let times = Times::of(owner).filter(|_| self.options.keeps_times);
        let open_type = open_type(owner.value()).filter(|_| is_zone);
        Some(Feature { name, parts: joined(parts), times, open_type })
    }

    /// It stops at the first bad vertex: in a file with the wrong axes, all the others are bad too.
    fn ring(&mut self, shape: &Shape, field: &Field) -> Option<Vec<[f64; 2]>> {
        let vertices = field.list()?;
        self.vertex_count += vertices.len();
        if self.vertex_count > MAX_VERTICES {
            return field.fail(format_args!(
                "brings its Area past {MAX_VERTICES} vertices, which is the most; simplify or crop it"
            ));
        }
        let mut ring: Vec<_> =
            vertices.map(|vertex| shape.vertex(&vertex)).collect::<Option<_>>()?;
        if ring.first() != ring.last() {
            ring.push(ring[0]);
        }
        Some(ring)
    }
}

impl LeftOut {
    fn warn(&self, field: &Field, reads_all: bool) {
        const FIX: &str = r#"to read them, give the zone "from_file": true"#;
        let Self { points, lines, .. } = self;
        if points + lines > 0 {
            field.warn(format_args!(
                "its points ({points}) and lines ({lines}) enclose no ground, so they are left out"
            ));
        }
        if let Some(names) = self.closed_lines.any() {
            field.warn(format_args!("its closed lines are left out ({names}); {FIX}"));
        }
        if let Some(names) = self.walls.any() {
            field.warn(format_args!("walls with no lid or base are left out ({names})"));
        }
        match self.third_coordinates.any() {
            Some(names) if reads_all => field.warn(format_args!(
                "from_file does not read the heights of a sloping polygon, which may be the \
                 terrain's ({names}); give floor_m and ceiling_m"
            )),
            Some(names) => field.warn(format_args!(
                "the heights of its 3D polygons were not read ({names}); {FIX}"
            )),
            None => {}
        }
    }
}

fn is_near(one: [f64; 2], other: [f64; 2]) -> bool {
    (one[0] - other[0]).abs() < CLOSED_DEG && (one[1] - other[1]).abs() < CLOSED_DEG
}

fn is_closed(line: &Value) -> bool {
    let Value::List(positions) = line else { return false };
    let [first, _, _, .., last] = &positions[..] else { return false };
    let read = |position| Some([number_at(position, 0)?, number_at(position, 1)?]);
    read(first).zip(read(last)).is_some_and(|(first, last)| is_near(first, last))
}

/// ED-269 calls the type `restriction`.
fn open_type(feature: &Value) -> Option<&'static str> {
    let properties = feature.member("properties")?;
    let is_stated = |word: &&str| {
        let mut stated = ["type", "restriction"].iter().filter_map(|key| properties.member(key));
        stated.any(|it| matches!(it, Value::Text(text) if text.trim().eq_ignore_ascii_case(word)))
    };
    OPEN_TYPES.into_iter().find(is_stated)
}

/// Polygons that follow each other and have the same heights are one part.
fn joined(all: Vec<Part>) -> Vec<Part> {
    let mut parts = Vec::new();
    for part in all {
        match (parts.last_mut(), part) {
            (
                Some(Part { outline: Outline::Polygons(polygons), layer }),
                Part { outline: Outline::Polygons(more), layer: same },
            ) if *layer == same => polygons.extend(more),
            (_, part) => parts.push(part),
        }
    }
    parts
}

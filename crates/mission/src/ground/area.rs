//! A part of the ground: a circle, a polygon of Places, or the polygons of any GeoJSON.

use geo::{Area as _, Coord, LineString, MultiPolygon, Polygon};
use serde::Serialize;
use swarmtrack_model::Region;

use super::geojson::{self, Position, Shapes};
use super::{PlaceDraft, Site, Spot};
use crate::input::Field;
use crate::limits::REACH_M;
use crate::unbuilt;

const NAMES: &[&str] = &["center", "radius_m", "polygon"];

/// A part of the ground.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Area {
    /// A disk.
    Circle {
        /// Its middle.
        center: Spot,
        /// Above zero.
        radius_m: f64,
    },
    /// One outline.
    Polygon {
        /// Its corners.
        polygon: Vec<Spot>,
    },
    /// Every polygon of the user's GeoJSON.
    GeoJson {
        /// Always `MultiPolygon`.
        r#type: &'static str,
        /// Polygons of rings of longitude and latitude.
        coordinates: Vec<Vec<Vec<[f64; 2]>>>,
    },
}

/// An Area as it was written.
#[derive(Debug)]
pub(crate) struct AreaDraft<'a> {
    pub field: Field<'a>,
    outline: Outline<'a>,
}

#[derive(Debug)]
enum Outline<'a> {
    Circle(PlaceDraft<'a>, f64),
    Polygon(Vec<PlaceDraft<'a>>),
    GeoJson(Vec<Vec<Vec<Position<'a>>>>),
}

impl<'a> AreaDraft<'a> {
    /// Whether something that is not GeoJSON is meant as an Area rather than as a Place.
    pub fn is_meant(field: &Field) -> bool {
        NAMES.iter().chain(unbuilt::SOURCE).any(|name| field.value().member(name).is_some())
    }

    /// Reads an Area in any form.
    pub fn read(field: Field<'a>) -> Option<Self> {
        if !geojson::is_geojson(&field) {
            return Self::read_figure(field);
        }
        let shapes = Shapes::read(&field)?;
        if shapes.polygons.is_empty() {
            return shapes.mismatch(&field, "polygons");
        }
        Self::read_polygons(field, &shapes)
    }

    /// Reads a circle or a polygon of Places.
    pub fn read_figure(field: Field<'a>) -> Option<Self> {
        let object = field.object(NAMES, unbuilt::SOURCE)?;
        if unbuilt::SOURCE.iter().any(|name| field.value().member(name).is_some()) {
            return None;
        }
        let outline = if let Some(polygon) = object.get("polygon") {
            for extra in ["center", "radius_m"].iter().filter_map(|name| object.get(name)) {
                extra.refuse("belongs to a circle, so it cannot go with polygon");
            }
            Outline::Polygon(ring(&polygon, PlaceDraft::read)?)
        } else {
            let center = object.require("center").and_then(PlaceDraft::read);
            let radius_m = object.require("radius_m").and_then(|it| it.number(0.1..=REACH_M));
            Outline::Circle(center?, radius_m?)
        };
        let places = match &outline {
            Outline::Circle(center, _) => std::slice::from_ref(center),
            Outline::Polygon(corners) => corners,
            Outline::GeoJson(_) => &[],
        };
        if let Some(raised) = places.iter().find(|place| place.stated_up_m().is_some()) {
            raised.field.warn("an Area has no height, so up_m has no effect here");
        }
        Some(Self { field, outline })
    }

    /// Reads the polygons among `shapes`, of which there is at least one.
    pub fn read_polygons(field: Field<'a>, shapes: &Shapes<'a>) -> Option<Self> {
        let polygon = |rings: &Field<'a>| match rings.list()?.len() {
            0 => rings.fail("must have at least one ring"),
            _ => rings.each(|vertices| ring(&vertices, geojson::position)),
        };
        let polygons = all(shapes.polygons.iter().map(polygon))?;
        Some(Self { field, outline: Outline::GeoJson(polygons) })
    }

    /// The Area, and its region in local meters. It may reach outside the airspace.
    pub fn settle(&self, site: Site) -> Option<(Area, Region)> {
        let locate = |field: &Field, spot| site.locate(field, spot, site.airspace.middle_m());
        let corner = |field: &Field, spot| locate(field, spot).map(|at| Coord { x: at.x, y: at.y });
        let (area, polygons) = match &self.outline {
            &Outline::Circle(ref center, radius_m) => {
                let region =
                    Region::Circle { center: locate(&center.field, center.spot)?, radius_m };
                return Some((Area::Circle { center: center.spot, radius_m }, region));
            }
            Outline::Polygon(corners) => {
                let ring = all(corners.iter().map(|it| corner(&it.field, it.spot)))?;
                let area = Area::Polygon { polygon: corners.iter().map(|it| it.spot).collect() };
                (area, vec![Polygon::new(ring.into(), Vec::new())])
            }
            Outline::GeoJson(polygons) => {
                let vertex = |it: &Position| {
                    corner(&it.field, Spot::Geographic { lat: it.lat, lon: it.lon })
                };
                let ring = |ring: &Vec<Position>| all(ring.iter().map(vertex)).map(LineString::new);
                let local = all(polygons.iter().map(|rings| {
                    let mut rings = all(rings.iter().map(ring))?;
                    Some(Polygon::new(rings.remove(0), rings))
                }))?;
                let coordinates = polygons.iter().map(|rings| degrees(rings)).collect();
                (Area::GeoJson { r#type: "MultiPolygon", coordinates }, local)
            }
        };
        let polygons = MultiPolygon::new(polygons);
        if polygons.unsigned_area() < 0.01 {
            return self
                .field
                .fail("encloses no ground; are its corners in a line, or out of order?");
        }
        Some((area, Region::Polygons(polygons)))
    }
}

fn ring<'a, T>(field: &Field<'a>, corner: fn(Field<'a>) -> Option<T>) -> Option<Vec<T>> {
    let corners = field.each(corner)?;
    match corners.len() {
        count @ ..3 => field.fail(format_args!("must have at least 3 corners, not {count}")),
        _ => Some(corners),
    }
}

/// Rings as GeoJSON has them: closed.
fn degrees(rings: &[Vec<Position>]) -> Vec<Vec<[f64; 2]>> {
    let closed = |ring: &Vec<Position>| {
        let mut ring: Vec<_> = ring.iter().map(|vertex| [vertex.lon, vertex.lat]).collect();
        if ring.first() != ring.last() {
            ring.push(ring[0]);
        }
        ring
    };
    rings.iter().map(closed).collect()
}

/// Unlike `collect`, this goes on after a failure, so that every one is recorded.
fn all<T>(items: impl Iterator<Item = Option<T>>) -> Option<Vec<T>> {
    items.collect::<Vec<_>>().into_iter().collect()
}

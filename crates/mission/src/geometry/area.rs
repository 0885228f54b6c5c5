//! A part of the ground: a circle, a polygon of Places, or the polygons of any GeoJSON.

use std::sync::Arc;

use geo::{Area as _, Coord, MultiPolygon, Polygon};
use glam::DVec2;
use serde::Serialize;
use swarmtrack_model::Region;

use super::feature::{Feature, FeatureDraft, Outline, Part, Rings};
use super::from_file::AreaOptions;
use super::geojson::{self, Shapes};
use super::repair::{MAX_CROSSINGS, Repaired, repair};
use super::{Coordinates, PlaceContext, PlaceDraft, outlines, refuse_file, ring_around};
use crate::limits::{REACH_M, SIZES_M};
use swarmtrack_input::{Field, Tally};

const NAMES: &[&str] = &["center", "radius_m", "polygon"];

pub(crate) const NO_AREA: &str = "encloses no ground; are its corners in a line, or out of order?";

/// A part of the ground.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Area {
    /// A disk.
    Circle {
        /// Its middle.
        center: Coordinates,
        /// Above zero.
        radius_m: f64,
    },
    /// One outline.
    Polygon {
        /// Its corners.
        polygon: Vec<Coordinates>,
    },
    /// What is used of the user's GeoJSON. It can be large, so it is shared.
    Features {
        /// Always `FeatureCollection`.
        r#type: &'static str,
        /// Each with its name and its heights.
        #[serde(serialize_with = "as_list")]
        features: Arc<[Feature]>,
    },
}

fn as_list<S: serde::Serializer>(features: &[Feature], serializer: S) -> Result<S::Ok, S::Error> {
    features.serialize(serializer)
}

impl Area {
    /// Whether it is written with Places. Only then must a default radius hold it, because GeoJSON
    /// may cover a whole country.
    pub(crate) fn has_places(&self) -> bool {
        !matches!(self, Self::Features { .. })
    }

    pub(crate) fn of_features<'p>(drafts: impl IntoIterator<Item = &'p FeatureDraft<'p>>) -> Self {
        let features = drafts.into_iter().map(|draft| draft.feature.clone()).collect();
        Self::Features { r#type: "FeatureCollection", features }
    }
}

/// An Area as it was written.
#[derive(Debug)]
pub(crate) struct AreaDraft<'a> {
    pub field: Field<'a>,
    pub written: AreaForm<'a>,
}

#[derive(Debug)]
pub(crate) enum AreaForm<'a> {
    Circle(PlaceDraft<'a>, f64),
    Polygon(Vec<PlaceDraft<'a>>),
    /// At least one.
    GeoJson(Vec<FeatureDraft<'a>>),
}

impl<'a> AreaDraft<'a> {
    /// Whether something that is not GeoJSON is meant as an Area rather than as a Place.
    pub fn is_meant(field: &Field) -> bool {
        NAMES.iter().chain(&["file"]).any(|name| field.value().member(name).is_some())
    }

    /// Reads an Area in any form.
    pub fn read(field: Field<'a>, options: &AreaOptions) -> Option<Self> {
        if !geojson::is_geojson(&field) {
            return Self::read_places(field);
        }
        let shapes = Shapes::read(&field)?;
        Self::read_outlines(field, &shapes, options)
    }

    /// Reads a circle or a polygon of Places.
    pub fn read_places(field: Field<'a>) -> Option<Self> {
        refuse_file(&field)?;
        let object = field.object(NAMES)?;
        let written = if let Some(polygon) = object.get("polygon") {
            for extra in ["center", "radius_m"].iter().filter_map(|name| object.get(name)) {
                extra.refuse("belongs to a circle, so it cannot go with polygon");
            }
            let corners = polygon.each(PlaceDraft::read)?;
            if let count @ ..3 = corners.len() {
                return polygon.fail(format_args!("must have at least 3 corners, not {count}"));
            }
            AreaForm::Polygon(corners)
        } else {
            let center = object.require("center").and_then(PlaceDraft::read);
            let radius_m = object.require("radius_m").and_then(|it| it.number(SIZES_M));
            AreaForm::Circle(center?, radius_m?)
        };
        let draft = Self { field, written };
        draft.places().iter().try_for_each(|place| place.height.refuse_keep(&place.field))?;
        if let Some(raised) = draft.places().iter().find(|place| place.stated_up_m().is_some()) {
            raised.field.warn("an Area has no height, so up_m has no effect here");
        }
        Some(draft)
    }

    /// Reads the outlines among `shapes`.
    pub fn read_outlines(
        field: Field<'a>,
        shapes: &Shapes<'a>,
        options: &AreaOptions,
    ) -> Option<Self> {
        let written = AreaForm::GeoJson(outlines::read(&field, shapes, options)?);
        Some(Self { field, written })
    }

    /// The Places that it is written with. GeoJSON has none.
    pub fn places(&self) -> &[PlaceDraft<'a>] {
        match &self.written {
            AreaForm::Circle(center, _) => std::slice::from_ref(center),
            AreaForm::Polygon(corners) => corners,
            AreaForm::GeoJson(_) => &[],
        }
    }

    pub fn resolved(&self) -> Area {
        match &self.written {
            AreaForm::Circle(center, radius_m) => {
                Area::Circle { center: center.coordinates, radius_m: *radius_m }
            }
            AreaForm::Polygon(corners) => {
                Area::Polygon { polygon: corners.iter().map(|it| it.coordinates).collect() }
            }
            AreaForm::GeoJson(drafts) => Area::of_features(drafts),
        }
    }

    /// The Area, and its region in local meters. It may reach outside the airspace.
    pub fn resolve(&self, context: PlaceContext) -> Option<(Area, Region)> {
        Some((self.resolved(), self.region(context, "the polygon")?))
    }

    /// All of it as one valid region, within a mission's reach. `subject` begins a warning about
    /// it.
    pub fn region(&self, context: PlaceContext, subject: &str) -> Option<Region> {
        let locate = |it: &PlaceDraft| {
            context.locate(&it.field, it.coordinates, context.airspace.middle_m())
        };
        let polygons = match &self.written {
            &AreaForm::Circle(ref center, radius_m) => {
                return Some(Region::Circle { center: locate(center)?, radius_m });
            }
            AreaForm::Polygon(corners) => {
                // Collected twice, so that every corner that is too far is listed.
                let corners: Vec<_> = corners.iter().map(locate).collect();
                let corners: Vec<_> = corners.into_iter().collect::<Option<_>>()?;
                let mut repairs = Repairs::default();
                let polygons = repairs.repair(&self.field, subject, vec![outline(corners)])?;
                repairs.warn(&self.field);
                polygons
            }
            AreaForm::GeoJson(drafts) => return self.merge(drafts, context),
        };
        self.enclosing(polygons)
    }

    fn merge(&self, drafts: &[FeatureDraft], context: PlaceContext) -> Option<Region> {
        let (mut regions, mut repairs) = (Vec::new(), Repairs::default());
        for draft in drafts {
            for part in &draft.feature.parts {
                let beyond =
                    |&&[lon, lat]: &&[f64; 2]| context.frame.distance_m(lat, lon) > REACH_M;
                let corners: Vec<&[f64; 2]> = match &part.outline {
                    Outline::Polygons(polygons) => polygons.iter().flatten().flatten().collect(),
                    Outline::Circle { center, .. } => vec![center],
                };
                if let Some(&[lon, lat]) = corners.into_iter().find(beyond) {
                    context.locate(
                        &draft.field,
                        Coordinates::Geographic { lat, lon },
                        context.airspace.middle_m(),
                    )?;
                }
                regions.extend(draft.region(part, context, &mut repairs)?);
            }
        }
        repairs.warn(&self.field);
        if drafts.iter().flat_map(|it| &it.feature.parts).any(|part| part.layer.is_some()) {
            self.field.warn("only a zone has heights, so its layer has no effect here");
        }
        if regions.len() == 1 {
            return regions.pop();
        }
        let polygons = regions.into_iter().flat_map(|region| match region {
            Region::Polygons(polygons) => polygons.0,
            Region::Circle { center, radius_m } => vec![outline(ring_around(center, radius_m))],
        });
        self.enclosing(repaired(&self.field, polygons.collect())?.polygons)
    }

    fn enclosing(&self, polygons: MultiPolygon) -> Option<Region> {
        has_area(&polygons)
            .then_some(Region::Polygons(polygons))
            .or_else(|| self.field.fail(NO_AREA))
    }
}

impl<'a> FeatureDraft<'a> {
    /// One of its parts as a valid region. The inner `None` is for a part that has no area.
    pub fn region(
        &self,
        part: &Part,
        context: PlaceContext,
        repairs: &mut Repairs<'a>,
    ) -> Option<Option<Region>> {
        Some(match &part.outline {
            &Outline::Circle { center, radius_m } => {
                Some(Region::Circle { center: context.project(center), radius_m })
            }
            Outline::Polygons(polygons) => {
                let polygons = self.repair_polygons(
                    polygons,
                    |rings| context.project_polygon(rings),
                    repairs,
                )?;
                has_area(&polygons).then_some(Region::Polygons(polygons))
            }
        })
    }

    /// Makes these of its polygons valid on some plane.
    pub fn repair_polygons(
        &self,
        polygons: &[Rings],
        flatten: impl Fn(&Rings) -> Vec<Polygon>,
        repairs: &mut Repairs<'a>,
    ) -> Option<MultiPolygon> {
        let polygons = polygons.iter().flat_map(flatten).collect();
        repairs.repair(&self.field, &self.feature.subject(), polygons)
    }
}

fn has_area(polygons: &MultiPolygon) -> bool {
    polygons.unsigned_area() >= 0.01
}

fn outline(corners: impl IntoIterator<Item = DVec2>) -> Polygon {
    Polygon::new(corners.into_iter().map(|at| Coord { x: at.x, y: at.y }).collect(), Vec::new())
}

/// The invalid polygons of one Area. A few get a warning each, and more are counted in one.
#[derive(Debug, Default)]
pub(crate) struct Repairs<'a> {
    first: Vec<(Field<'a>, String)>,
    subjects: Tally,
}

impl<'a> Repairs<'a> {
    const FEW: usize = 3;

    fn repair(
        &mut self,
        field: &Field<'a>,
        subject: &str,
        polygons: Vec<Polygon>,
    ) -> Option<MultiPolygon> {
        let Repaired { polygons, flaw, overlapped } = repaired(field, polygons)?;
        if let Some(flaw) = flaw.or_else(|| overlapped.then(|| "its parts overlap".into())) {
            self.subjects.add(subject);
            if self.first.len() < Self::FEW {
                let outcome = if polygons.0.is_empty() { "left out" } else { "repaired" };
                let message = format!("{subject} is invalid ({flaw}), so it was {outcome}");
                self.first.push((field.clone(), message));
            }
        }
        Some(polygons)
    }

    pub fn warn(&self, area: &Field) {
        match self.subjects.count() {
            ..=Self::FEW => self.first.iter().for_each(|(field, message)| field.warn(message)),
            count => area.warn(format_args!(
                "{count} polygons were repaired or left out ({}); for example, {}",
                self.subjects, self.first[0].1
            )),
        }
    }
}

fn repaired(field: &Field, polygons: Vec<Polygon>) -> Option<Repaired> {
    repair(polygons).or_else(|| {
        field.fail(format_args!(
            "has edges that cross more than {MAX_CROSSINGS} times, too often to repair; are its \
             corners out of order?"
        ))
    })
}

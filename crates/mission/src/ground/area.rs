//! A part of the ground: a circle, a polygon of Places, or the polygons of any GeoJSON.

use std::sync::Arc;

use geo::{Area as _, Coord, MultiPolygon, Polygon};
use glam::DVec2;
use serde::Serialize;
use swarmtrack_model::Region;

use super::geojson::{self, Shapes};
use super::plot::{self, Outline, Part, Plot, PlotDraft, Rings};
use super::repair::{MAX_CROSSINGS, Repaired, repair};
use super::{PlaceDraft, Site, Spot, refuse_file, ring_around};
use crate::input::Field;
use crate::limits::REACH_M;

const NAMES: &[&str] = &["center", "radius_m", "polygon"];

pub(crate) const NO_GROUND: &str =
    "encloses no ground; are its corners in a line, or out of order?";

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
    /// What is used of the user's GeoJSON. It can be large, so it is shared.
    Features {
        /// Always `FeatureCollection`.
        r#type: &'static str,
        /// Each with its name and its heights.
        #[serde(serialize_with = "as_list")]
        features: Arc<[Plot]>,
    },
}

fn as_list<S: serde::Serializer>(plots: &[Plot], serializer: S) -> Result<S::Ok, S::Error> {
    plots.serialize(serializer)
}

impl Area {
    /// Whether it is written with Places. A published file may cover a whole country.
    pub(crate) fn is_drawn(&self) -> bool {
        !matches!(self, Self::Features { .. })
    }

    pub(crate) fn of_plots<'p>(drafts: impl IntoIterator<Item = &'p PlotDraft<'p>>) -> Self {
        let features = drafts.into_iter().map(|draft| draft.plot.clone()).collect();
        Self::Features { r#type: "FeatureCollection", features }
    }
}

/// An Area as it was written.
#[derive(Debug)]
pub(crate) struct AreaDraft<'a> {
    pub field: Field<'a>,
    pub written: Written<'a>,
}

#[derive(Debug)]
pub(crate) enum Written<'a> {
    Circle(PlaceDraft<'a>, f64),
    Polygon(Vec<PlaceDraft<'a>>),
    /// At least one.
    GeoJson(Vec<PlotDraft<'a>>),
}

impl<'a> AreaDraft<'a> {
    /// Whether something that is not GeoJSON is meant as an Area rather than as a Place.
    pub fn is_meant(field: &Field) -> bool {
        NAMES.iter().chain(&["file"]).any(|name| field.value().member(name).is_some())
    }

    /// Reads an Area in any form.
    pub fn read(field: Field<'a>) -> Option<Self> {
        if !geojson::is_geojson(&field) {
            return Self::read_figure(field);
        }
        let shapes = Shapes::read(&field)?;
        if !shapes.has_ground() {
            return shapes.mismatch(&field, "polygons");
        }
        Self::read_polygons(field, &shapes)
    }

    /// Reads a circle or a polygon of Places.
    pub fn read_figure(field: Field<'a>) -> Option<Self> {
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
            Written::Polygon(corners)
        } else {
            let center = object.require("center").and_then(PlaceDraft::read);
            let radius_m = object.require("radius_m").and_then(|it| it.number(0.1..=REACH_M));
            Written::Circle(center?, radius_m?)
        };
        let draft = Self { field, written };
        if let Some(raised) = draft.places().iter().find(|place| place.stated_up_m().is_some()) {
            raised.field.warn("an Area has no height, so up_m has no effect here");
        }
        Some(draft)
    }

    /// Reads the polygons and circles among `shapes`, of which there is at least one.
    pub fn read_polygons(field: Field<'a>, shapes: &Shapes<'a>) -> Option<Self> {
        let written = Written::GeoJson(plot::read(&field, shapes)?);
        Some(Self { field, written })
    }

    /// The Places that it is written with. GeoJSON has none.
    pub fn places(&self) -> &[PlaceDraft<'a>] {
        match &self.written {
            Written::Circle(center, _) => std::slice::from_ref(center),
            Written::Polygon(corners) => corners,
            Written::GeoJson(_) => &[],
        }
    }

    pub fn resolved(&self) -> Area {
        match &self.written {
            Written::Circle(center, radius_m) => {
                Area::Circle { center: center.spot, radius_m: *radius_m }
            }
            Written::Polygon(corners) => {
                Area::Polygon { polygon: corners.iter().map(|it| it.spot).collect() }
            }
            Written::GeoJson(drafts) => Area::of_plots(drafts),
        }
    }

    /// The Area, and its region in local meters. It may reach outside the airspace.
    pub fn settle(&self, site: Site) -> Option<(Area, Region)> {
        Some((self.resolved(), self.region(site, "the polygon")?))
    }

    /// All of it as one valid region, within a mission's reach. `subject` begins a warning about it.
    pub fn region(&self, site: Site, subject: &str) -> Option<Region> {
        let locate = |it: &PlaceDraft| site.locate(&it.field, it.spot, site.airspace.middle_m());
        let polygons = match &self.written {
            &Written::Circle(ref center, radius_m) => {
                return Some(Region::Circle { center: locate(center)?, radius_m });
            }
            Written::Polygon(corners) => {
                // Collected twice, so that every corner that is too far is listed.
                let corners: Vec<_> = corners.iter().map(locate).collect();
                let corners: Vec<_> = corners.into_iter().collect::<Option<_>>()?;
                mend(&self.field, subject, vec![outline(corners)])?
            }
            Written::GeoJson(drafts) => return self.merge(drafts, site),
        };
        self.enclosing(polygons)
    }

    fn merge(&self, drafts: &[PlotDraft], site: Site) -> Option<Region> {
        let mut regions = Vec::new();
        for draft in drafts {
            for part in &draft.plot.parts {
                let beyond = |&&[lon, lat]: &&[f64; 2]| site.frame.distance_m(lat, lon) > REACH_M;
                let corners: Vec<&[f64; 2]> = match &part.outline {
                    Outline::Polygons(polygons) => polygons.iter().flatten().flatten().collect(),
                    Outline::Circle { center, .. } => vec![center],
                };
                if let Some(&[lon, lat]) = corners.into_iter().find(beyond) {
                    site.locate(
                        &draft.field,
                        Spot::Geographic { lat, lon },
                        site.airspace.middle_m(),
                    )?;
                }
                regions.extend(draft.region(part, site)?);
            }
        }
        if drafts.iter().flat_map(|it| &it.plot.parts).any(|part| part.layer.is_some()) {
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
        has_ground(&polygons)
            .then_some(Region::Polygons(polygons))
            .or_else(|| self.field.fail(NO_GROUND))
    }
}

impl PlotDraft<'_> {
    /// One of its parts as a valid region. The inner `None` is for a part that encloses no ground.
    pub fn region(&self, part: &Part, site: Site) -> Option<Option<Region>> {
        Some(match &part.outline {
            &Outline::Circle { center, radius_m } => {
                Some(Region::Circle { center: site.survey(center), radius_m })
            }
            Outline::Polygons(polygons) => {
                let polygons = self.mend(polygons, |rings| site.survey_polygon(rings))?;
                has_ground(&polygons).then_some(Region::Polygons(polygons))
            }
        })
    }

    /// Makes these of its polygons valid on some plane, and warns if they were not.
    pub fn mend(
        &self,
        polygons: &[Rings],
        flatten: impl Fn(&Rings) -> Polygon,
    ) -> Option<MultiPolygon> {
        mend(&self.field, &self.plot.subject(), polygons.iter().map(flatten).collect())
    }
}

fn has_ground(polygons: &MultiPolygon) -> bool {
    polygons.unsigned_area() >= 0.01
}

fn outline(corners: impl IntoIterator<Item = DVec2>) -> Polygon {
    Polygon::new(corners.into_iter().map(|at| Coord { x: at.x, y: at.y }).collect(), Vec::new())
}

fn mend(field: &Field, subject: &str, polygons: Vec<Polygon>) -> Option<MultiPolygon> {
    let Repaired { polygons, flaw, overlapped } = repaired(field, polygons)?;
    if let Some(flaw) = flaw.or_else(|| overlapped.then(|| "its parts overlap".into())) {
        let outcome = if polygons.0.is_empty() { "left out" } else { "repaired" };
        field.warn(format_args!("{subject} is invalid ({flaw}), so it was {outcome}"));
    }
    Some(polygons)
}

fn repaired(field: &Field, polygons: Vec<Polygon>) -> Option<Repaired> {
    repair(polygons).or_else(|| {
        field.fail(format_args!(
            "has edges that cross more than {MAX_CROSSINGS} times, too often to repair; are its \
             corners out of order?"
        ))
    })
}

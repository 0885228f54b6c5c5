//! Where a flock appears: at a Place, or somewhere in an Area.

use geo::LinesIter;
use glam::DVec2;
use serde::Serialize;
use swarmtrack_model::{self as model, Region};

use crate::extent::farthest_in_m;
use crate::ground::geojson::{self, Shapes};
use crate::ground::{AreaDraft, PlaceDraft, Site, Walk, leg_distance_m};
use crate::input::Field;
use crate::{Area, Place};

/// Where a flock appears.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Start {
    /// Centered here.
    At(Place),
    /// Centered somewhere in here, by the seed.
    Within(Area),
}

#[derive(Debug)]
pub(super) enum StartDraft<'a> {
    At(PlaceDraft<'a>),
    Within(AreaDraft<'a>),
}

impl<'a> StartDraft<'a> {
    pub fn read(field: Field<'a>) -> Option<Self> {
        if geojson::is_geojson(&field) {
            let shapes = Shapes::read(&field)?;
            if !shapes.has_ground() {
                let point = shapes.only_point(&field, "one Point, or with polygons")?;
                Some(Self::At(point.into()))
            } else {
                AreaDraft::read_polygons(field, &shapes).map(Self::Within)
            }
        } else if AreaDraft::is_meant(&field) {
            AreaDraft::read_figure(field).map(Self::Within)
        } else {
            PlaceDraft::read(field).map(Self::At)
        }
    }

    pub fn place(&self) -> Option<&PlaceDraft<'a>> {
        match self {
            Self::At(place) => Some(place),
            Self::Within(_) => None,
        }
    }

    pub fn settle(&self, site: Site, walk: &mut Walk) -> Option<(Start, model::Start)> {
        let draft = match self {
            Self::At(draft) => {
                return walk
                    .settle(draft)
                    .map(|(place, at)| (Start::At(place), model::Start::At(at)));
            }
            Self::Within(draft) => draft,
        };
        let (area, region) = draft.settle(site)?;
        let (nearest_m, radius_m) = (nearest_in_m(&region), site.radius_m());
        if nearest_m >= radius_m {
            return draft.field.fail(format_args!(
                "is {} m from the origin at its nearest, but airspace.radius_m is {radius_m}",
                nearest_m.ceil()
            ));
        }
        let (low, high) = region.bounds();
        if let Some(boundary) = site.airspace.boundary.as_ref().filter(|_| !site.ignores.airspace)
            && (low.cmpgt(boundary.bounds().1).any() || high.cmplt(boundary.bounds().0).any())
        {
            return site.barred(&draft.field, "is outside airspace.boundary", "airspace");
        }
        if let Some(barriers) = site.barriers {
            site.check_zones(&draft.field, "is inside", barriers.covering(&region, site.airspace))?;
        }
        if farthest_in_m(&region) > radius_m {
            draft.field.warn(format_args!(
                "reaches past airspace.radius_m ({radius_m}); flocks start only in the part inside"
            ));
        }
        Some((Start::Within(area), model::Start::Within(region)))
    }
}

/// How close to the origin a region comes.
fn nearest_in_m(region: &Region) -> f64 {
    let to_edge_m = |edge: geo::Line| {
        leg_distance_m(DVec2::ZERO, edge.start.x_y().into(), edge.end.x_y().into())
    };
    match region {
        _ if region.contains(DVec2::ZERO) => 0.0,
        Region::Circle { center, radius_m } => center.length() - radius_m,
        Region::Polygons(polygons) => polygons.lines_iter().map(to_edge_m).fold(f64::MAX, f64::min),
    }
}

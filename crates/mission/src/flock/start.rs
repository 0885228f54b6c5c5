//! Where a flock appears: at a Place, or somewhere in an Area.

use geo::{Distance, Euclidean, Point};
use glam::DVec2;
use serde::Serialize;
use swarmtrack_model::{self as model, Region};

use crate::extent::farthest_in_m;
use crate::geometry::geojson::{self, Shapes};
use crate::geometry::{AreaDraft, PlaceContext, PlaceDraft, RouteResolver};
use crate::{Area, Place};
use swarmtrack_input::Field;

/// Where a flock appears.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Start<P = Place, A = Area> {
    /// Centered here.
    At(P),
    /// Centered somewhere in here, by the seed.
    Within(A),
}

impl<'a> Start<PlaceDraft<'a>, AreaDraft<'a>> {
    pub(super) fn read(field: Field<'a>) -> Option<Self> {
        if geojson::is_geojson(&field) {
            let shapes = Shapes::read(&field)?;
            if !shapes.has_area() {
                let point = shapes.only_point(&field, "one Point, or with polygons")?;
                Some(Self::At(point.into()))
            } else {
                AreaDraft::read_polygons(field, &shapes).map(Self::Within)
            }
        } else if AreaDraft::is_meant(&field) {
            AreaDraft::read_places(field).map(Self::Within)
        } else {
            PlaceDraft::read(field).map(Self::At)
        }
    }

    pub(super) fn place(&self) -> Option<&PlaceDraft<'a>> {
        match self {
            Self::At(place) => Some(place),
            Self::Within(_) => None,
        }
    }

    pub(super) fn resolve(
        &self,
        context: PlaceContext,
        resolver: &mut RouteResolver,
    ) -> Option<(Start, model::Start)> {
        let draft = match self {
            Self::At(draft) => {
                return resolver
                    .resolve(draft)
                    .map(|(place, at)| (Start::At(place), model::Start::At(at)));
            }
            Self::Within(draft) => draft,
        };
        let (area, region) = draft.resolve(context)?;
        let (nearest_m, radius_m) = (nearest_in_m(&region), context.radius_m());
        if nearest_m >= radius_m {
            return draft.field.fail(format_args!(
                "is {} m from the origin at its nearest, but airspace.radius_m is {radius_m}",
                nearest_m.ceil()
            ));
        }
        let (low, high) = region.bounds();
        if let Some(boundary) =
            context.airspace.boundary.as_ref().filter(|_| !context.ignores.airspace)
            && (low.cmpgt(boundary.bounds().1).any() || high.cmplt(boundary.bounds().0).any())
        {
            return context.refuse_unless_ignored(
                &draft.field,
                "is outside airspace.boundary",
                "airspace",
            );
        }
        if let Some(restrictions) = context.restrictions {
            context.check_zones(
                &draft.field,
                "is inside",
                restrictions.zones_covering(&region, context.airspace),
            )?;
        }
        if farthest_in_m(&region) > radius_m {
            draft.field.warn(format_args!(
                "reaches past airspace.radius_m ({radius_m}); flocks start only in the part inside"
            ));
        }
        Some((Start::Within(area), model::Start::Within(region)))
    }
}

pub(super) fn center(start: &model::Start) -> DVec2 {
    match start {
        model::Start::Seeded => DVec2::ZERO,
        model::Start::At(point) => point.truncate(),
        model::Start::Within(region) => region.bounds().0.midpoint(region.bounds().1),
    }
}

/// How close to the origin a region comes.
fn nearest_in_m(region: &Region) -> f64 {
    match region {
        Region::Circle { center, radius_m } => (center.length() - radius_m).max(0.0),
        Region::Polygons(polygons) => Euclidean.distance(&Point::new(0.0, 0.0), polygons),
    }
}

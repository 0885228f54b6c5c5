//! Where a flock appears, in the air or at home on the ground: at a Place, or somewhere in an Area.

use geo::{Distance, Euclidean, Point};
use glam::DVec2;
use serde::Serialize;
use swarmtrack_model::{self as model, Region};

use crate::extent::farthest_in_m;
use crate::geometry::geojson::{self, Form, Shapes};
use crate::geometry::{AreaDraft, AreaOptions, Height, PlaceContext, PlaceDraft, RouteResolver};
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
            if !shapes.has_area() && shapes.count(Form::Line) == 0 {
                let point = shapes.only_point(&field, "one Point, or with polygons")?;
                Some(Self::At(point.into()))
            } else {
                AreaDraft::read_outlines(field, &shapes, &AreaOptions::default()).map(Self::Within)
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

    /// Resolves a home. Its height is the ground's, which the airspace need not hold.
    pub(super) fn resolve_home(&self, context: PlaceContext) -> Option<(Start, model::Start)> {
        let &Self::At(PlaceDraft { ref field, coordinates, height, options }) = self else {
            return self.resolve(context, &mut RouteResolver::new(context));
        };
        height.refuse_keep(field)?;
        if matches!(height, Height::Ellipsoidal(height_m) if height_m != 0.0) {
            field.warn("its third coordinate is not used, and the ground is at the origin's height; to change that, write lat, lon and up_m");
        }
        let up_m = if let Height::Up(up_m) = height { up_m } else { 0.0 };
        let model::Airspace { floor_m, ceiling_m, .. } = *context.airspace;
        if up_m > ceiling_m - model::Airspace::MIN_BAND_M && !context.ignores.airspace {
            return field.fail(format_args!(
                "is {up_m} m up, which leaves no room below airspace.ceiling_m ({ceiling_m}); raise that"
            ));
        }
        let home =
            context.locate_within(field, coordinates, up_m, context.radius_m())?.extend(up_m);
        // A zone that stands on the ground does not quite hold a point on the ground.
        context.check_point(field, home.with_z(up_m + 0.01))?;
        if let Some(restrictions) = context.restrictions {
            let above = home.with_z(floor_m.max(up_m));
            context.check_zones(field, "is under", restrictions.zones_along(home, above))?;
        }
        Some((Start::At(Place { coordinates, up_m: Some(up_m), options }), model::Start::At(home)))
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
        model::Start::Within(region) => middle(region),
    }
}

pub(super) fn middle(region: &Region) -> DVec2 {
    region.bounds().0.midpoint(region.bounds().1)
}

/// How close to the origin a region comes.
fn nearest_in_m(region: &Region) -> f64 {
    match region {
        Region::Circle { center, radius_m } => (center.length() - radius_m).max(0.0),
        Region::Polygons(polygons) => Euclidean.distance(&Point::new(0.0, 0.0), polygons),
    }
}

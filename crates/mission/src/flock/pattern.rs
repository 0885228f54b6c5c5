//! The kinds of scripted flight, and their fields.

use std::sync::LazyLock;

use glam::DVec2;
use serde_json::Value as Json;
use swarmtrack_input::Field;
use swarmtrack_model::{self as model, FlockSpec, WaypointOptions};

use super::{start, survey};
use crate::fields::{Components, Reader, Tagged, bearing, number, record, tagged};
use crate::geometry::{AreaDraft, PlaceContext, PlaceDraft, RouteResolver, area, place, waypoints};
use crate::limits::{HEIGHTS_M, SIZES_M};
use crate::{Area, Place};

tagged! {
    /// A figure that drones fly in single file.
    pub enum Pattern<P = Place, A = Area> by "kind" {
        /// Straight from the flock's `start`.
        "line" => Line(Line<P>),
        /// From the flock's `start` through waypoints.
        "path" => Path(Path<P>),
        /// A level circle.
        "circle" => Circle(Circle<P>),
        /// A level rectangle.
        "box" => Box(Rectangle<P>),
        /// Parallel lanes that cover an Area.
        "survey" => Survey(Survey<A>),
    }
}

record! {
    pub struct Line<P = Place> from PlaceDraft<'a> {
        /// Its end.
        to: P = place().required(),
    }
}

record! {
    pub struct Path<P = Place> from PlaceDraft<'a> {
        /// At least one waypoint.
        route: Vec<P> = waypoints("").required(),
    }
}

record! {
    pub struct Circle<P = Place> from PlaceDraft<'a> {
        /// Its height is the pattern's.
        center: P = place().required(),
        /// Wide enough for the airframe at its cruise speed.
        radius_m: f64 = number(SIZES_M).required(),
    }
}

record! {
    pub struct Rectangle<P = Place> from PlaceDraft<'a> {
        /// Its height is the pattern's.
        center: P = place().required(),
        /// From west to east.
        width_m: f64 = number(SIZES_M).required(),
        /// From south to north.
        length_m: f64 = number(SIZES_M).required(),
    }
}

record! {
    pub struct Survey<A = Area> from AreaDraft<'a> {
        /// No point of it is further than half of `lane_m` from a lane.
        area: A = area().required(),
        /// The distance between lanes.
        lane_m: f64 = number(SIZES_M).required(),
        /// The direction of the first lane, clockwise from true north. The others lie to its right.
        heading_deg: f64 = bearing().or(0.0),
        /// Default: midway between floor and ceiling.
        up_m: Option<f64> = number(HEIGHTS_M).optional(),
    }
}

/// A pattern as it is read.
pub(super) type PatternDraft<'a> = Pattern<PlaceDraft<'a>, AreaDraft<'a>>;

pub(super) fn read<'a>(field: &Field<'a>) -> Option<PatternDraft<'a>> {
    static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| PatternDraft::names(&[]));
    let pattern = PatternDraft::read(&field.object(&NAMES)?)?;
    if let Some(stop) = pattern.places().iter().find(|it| it.options != WaypointOptions::default())
    {
        stop.field.refuse(
            "has speed_mps, wait_s or land, but a pattern is flown at one speed and without a stop; give \
             the flock a route instead",
        );
    }
    Some(pattern)
}

pub(super) fn schema(all: &mut Components) -> Json {
    let description = "A figure that drones fly in single file, without flocking or wander. A \
                       circle or a box repeats, clockwise.";
    let kinds = PatternDraft::schemas(all);
    all.one_of("Pattern", description, &kinds)
}

impl<'a> PatternDraft<'a> {
    pub(super) fn stated_heights_m(&self) -> impl Iterator<Item = f64> {
        let own = if let Self::Survey(survey) = self { survey.up_m } else { None };
        self.places().iter().filter_map(PlaceDraft::stated_up_m).chain(own)
    }

    fn places(&self) -> &[PlaceDraft<'a>] {
        match self {
            Self::Line(Line { to: only })
            | Self::Circle(Circle { center: only, .. })
            | Self::Box(Rectangle { center: only, .. }) => std::slice::from_ref(only),
            Self::Path(path) => &path.route,
            Self::Survey(_) => &[],
        }
    }

    /// `field` is the flock's `pattern`.
    pub(super) fn resolve(
        self,
        field: &Field,
        flock: &FlockSpec,
        (context, resolver): (PlaceContext, &mut RouteResolver),
    ) -> Option<(Pattern, model::Pattern)> {
        Some(match self {
            Self::Line(Line { to }) => {
                let (to, point) = resolver.resolve(&to)?;
                (Pattern::Line(Line { to }), model::Pattern::Path(vec![point]))
            }
            Self::Path(Path { route: drafts }) => {
                let (route, points) = resolver.resolve_all(&drafts);
                let is_whole = route.len() == drafts.len();
                is_whole.then_some((Pattern::Path(Path { route }), model::Pattern::Path(points)))?
            }
            Self::Circle(Circle { center, radius_m }) => {
                let (center, point) = resolver.resolve_center(&center)?;
                let local = model::Pattern::Circle { center: point, radius_m };
                (Pattern::Circle(Circle { center, radius_m }), local)
            }
            Self::Box(Rectangle { center, width_m, length_m }) => {
                let (center, point) = resolver.resolve_center(&center)?;
                let local = model::Pattern::Box { center: point, width_m, length_m };
                (Pattern::Box(Rectangle { center, width_m, length_m }), local)
            }
            Self::Survey(Survey { area: draft, lane_m, heading_deg, up_m }) => {
                let (area, region) = draft.resolve(context)?;
                let up_m = up_m.unwrap_or(context.airspace.middle_m());
                context.check_height(&field.child("up_m", field.value()), up_m)?;
                let in_frame_deg = context.in_frame_deg(heading_deg, start::middle(&region));
                let heading = DVec2::from(libm::sincos(in_frame_deg.to_radians()));
                let corners = survey::lanes(&region, heading, lane_m, flock).map_or_else(
                    |count| {
                        field.child("lane_m", field.value()).fail(format_args!(
                            "{lane_m} would take {count} lanes, but the most is {}; widen it, or split the area",
                            survey::MOST_LANES
                        ))
                    },
                    Some,
                )?;
                let local =
                    model::Pattern::Path(corners.iter().map(|it| it.extend(up_m)).collect());
                (Pattern::Survey(Survey { area, lane_m, heading_deg, up_m: Some(up_m) }), local)
            }
        })
    }
}

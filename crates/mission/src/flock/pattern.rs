//! The kinds of scripted flight, and their fields.

use std::sync::LazyLock;

use serde_json::Value as Json;
use swarmtrack_input::Field;
use swarmtrack_model as model;

use crate::Place;
use crate::fields::{Components, Reader, Tagged, number, record, tagged};
use crate::geometry::{PlaceDraft, RouteResolver, place, waypoints};
use crate::limits::SIZES_M;

tagged! {
    /// A figure that drones fly in single file.
    pub enum Pattern<P = Place> by "kind" {
        /// Straight from the flock's `start`.
        "line" => Line(Line<P>),
        /// From the flock's `start` through waypoints.
        "path" => Path(Path<P>),
        /// A level circle.
        "circle" => Circle(Circle<P>),
        /// A level rectangle.
        "box" => Box(Rectangle<P>),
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

pub(super) fn read<'a>(field: &Field<'a>) -> Option<Pattern<PlaceDraft<'a>>> {
    static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| Pattern::<PlaceDraft>::names(&[]));
    Pattern::read(&field.object(&NAMES)?)
}

pub(super) fn schema(all: &mut Components) -> Json {
    let description = "A figure that drones fly in single file, without flocking or wander. A \
                       circle or a box repeats, clockwise.";
    let kinds = Pattern::<PlaceDraft>::schemas(all);
    all.one_of("Pattern", description, &kinds)
}

impl<'a> Pattern<PlaceDraft<'a>> {
    pub(super) fn places(&self) -> &[PlaceDraft<'a>] {
        match self {
            Self::Line(Line { to: only })
            | Self::Circle(Circle { center: only, .. })
            | Self::Box(Rectangle { center: only, .. }) => std::slice::from_ref(only),
            Self::Path(path) => &path.route,
        }
    }

    pub(super) fn resolve(self, resolver: &mut RouteResolver) -> Option<(Pattern, model::Pattern)> {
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
        })
    }
}

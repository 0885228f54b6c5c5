//! Scripted flight, as it is written.

use serde::Serialize;
use swarmtrack_model as model;
use utoipa::ToSchema;

use crate::ground::{PlaceDraft, Walk, read_route};
use crate::input::{Field, Object};
use crate::limits::REACH_M;
use crate::{Place, forms};

/// A figure that drones fly in file, without flocking or wander. Closed ones repeat, clockwise.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Pattern {
    /// Straight from the flock's `start`.
    Line {
        /// Its end.
        #[schema(value_type = forms::Place)]
        to: Place,
    },
    /// From the flock's `start` through waypoints.
    Path {
        /// At least one.
        #[schema(value_type = forms::Route)]
        route: Vec<Place>,
    },
    /// A level circle.
    Circle {
        /// Its height is the pattern's.
        #[schema(value_type = forms::Place)]
        center: Place,
        /// Wide enough for the airframe at its cruise speed.
        #[schema(minimum = 0.1, maximum = 500000)]
        radius_m: f64,
    },
    /// A level rectangle.
    Box {
        /// Its height is the pattern's.
        #[schema(value_type = forms::Place)]
        center: Place,
        /// From west to east.
        #[schema(minimum = 0.1, maximum = 500000)]
        width_m: f64,
        /// From south to north.
        #[schema(minimum = 0.1, maximum = 500000)]
        length_m: f64,
    },
}

#[derive(Debug)]
pub(super) enum PatternDraft<'a> {
    Line(PlaceDraft<'a>),
    Path(Vec<PlaceDraft<'a>>),
    Circle(PlaceDraft<'a>, f64),
    Box(PlaceDraft<'a>, f64, f64),
}

type Reader = for<'a> fn(&Object<'a>) -> Option<PatternDraft<'a>>;

/// Each kind's fields, and their reader.
const KINDS: &[(&str, (&[&str], Reader))] = &[
    ("line", (&["kind", "to"], |it| place(it, "to").map(PatternDraft::Line))),
    ("path", (&["kind", "route"], read_path)),
    ("circle", (&["kind", "center", "radius_m"], read_circle)),
    ("box", (&["kind", "center", "width_m", "length_m"], read_box)),
];

impl<'a> PatternDraft<'a> {
    pub fn read(field: &Field<'a>) -> Option<Self> {
        let (names, read) = field.open_object(&["kind"])?.require("kind")?.keyword(KINDS)?;
        read(&field.object(names)?)
    }

    pub fn places(&self) -> &[PlaceDraft<'a>] {
        match self {
            Self::Line(only) | Self::Circle(only, _) | Self::Box(only, ..) => {
                std::slice::from_ref(only)
            }
            Self::Path(route) => route,
        }
    }

    pub fn settle(&self, walk: &mut Walk) -> Option<(Pattern, model::Pattern)> {
        Some(match *self {
            Self::Line(ref to) => {
                let (to, point) = walk.settle(to)?;
                (Pattern::Line { to }, model::Pattern::Path(vec![point]))
            }
            Self::Path(ref drafts) => {
                let (route, points): (Vec<_>, _) =
                    drafts.iter().filter_map(|it| walk.settle(it)).unzip();
                (route.len() == drafts.len())
                    .then_some((Pattern::Path { route }, model::Pattern::Path(points)))?
            }
            Self::Circle(ref center, radius_m) => {
                let (place, center) = walk.settle_unvisited(center)?;
                (
                    Pattern::Circle { center: place, radius_m },
                    model::Pattern::Circle { center, radius_m },
                )
            }
            Self::Box(ref center, width_m, length_m) => {
                let (place, center) = walk.settle_unvisited(center)?;
                (
                    Pattern::Box { center: place, width_m, length_m },
                    model::Pattern::Box { center, width_m, length_m },
                )
            }
        })
    }
}

fn place<'a>(object: &Object<'a>, name: &str) -> Option<PlaceDraft<'a>> {
    PlaceDraft::read(object.require(name)?)
}

fn size_m(object: &Object, name: &str) -> Option<f64> {
    object.require(name)?.number(0.1..=REACH_M)
}

fn read_path<'a>(object: &Object<'a>) -> Option<PatternDraft<'a>> {
    let field = object.require("route")?;
    match read_route(&field)? {
        route if route.is_empty() => field.fail("must have at least one Place"),
        route => Some(PatternDraft::Path(route)),
    }
}

fn read_circle<'a>(object: &Object<'a>) -> Option<PatternDraft<'a>> {
    let (center, radius_m) = (place(object, "center"), size_m(object, "radius_m"));
    Some(PatternDraft::Circle(center?, radius_m?))
}

fn read_box<'a>(object: &Object<'a>) -> Option<PatternDraft<'a>> {
    let center = place(object, "center");
    let (width_m, length_m) = (size_m(object, "width_m"), size_m(object, "length_m"));
    Some(PatternDraft::Box(center?, width_m?, length_m?))
}

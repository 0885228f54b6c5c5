//! Places, routes and Areas: how a mission writes positions and outlines.
//!
//! Each is first read into a draft, which needs no origin, and then resolved in a [`PlaceContext`].

mod area;
mod attributes;
mod buffer;
mod context;
mod crs;
mod feature;
mod from_file;
pub(crate) mod geojson;
mod layer;
mod outlines;
mod place;
mod project;
mod properties;
mod repair;
mod restrictions;
mod route;
mod solid;
mod spellings;
mod standalone;
mod world;

use std::f64::consts::TAU;

use glam::DVec2;

pub use area::Area;
pub use place::{Coordinates, Place};
pub use properties::feature_names;
pub use standalone::{check_route, standalone_area};

pub(crate) use area::{AreaDraft, AreaForm, NO_AREA, Repairs};
pub(crate) use buffer::widen;
pub(crate) use context::{PlaceContext, RouteResolver};
pub(crate) use feature::{Feature, FeatureDraft, Outline, normalize, numbered};
pub(crate) use from_file::{AreaOptions, FromFile};
pub(crate) use outlines::OPEN_TYPES;
pub(crate) use place::{Height, KEEP, PlaceDraft, lat_lon, waypoint_options};
pub(crate) use project::in_degrees;
pub(crate) use restrictions::Restrictions;
pub(crate) use route::read_route;

use swarmtrack_input::Field;

use crate::fields::{Reader, reader};
use crate::forms;

pub(crate) fn place<'a>() -> impl Reader<'a, PlaceDraft<'a>> {
    reader(|field| PlaceDraft::read(field.clone()), forms::place)
}

/// The Place of a command, whose height may be `keep`.
pub(crate) fn command_place<'a>() -> impl Reader<'a, PlaceDraft<'a>> {
    reader(|field| place().read(field), forms::command_place)
}

/// The same for a route.
pub(crate) fn command_route<'a>() -> impl Reader<'a, Vec<PlaceDraft<'a>>> {
    reader(|field| waypoints("; to fly without one, do roam").read(field), forms::command_route)
}

pub(crate) fn area<'a>() -> impl Reader<'a, AreaDraft<'a>> {
    reader(|field| AreaDraft::read(field.clone(), &AreaOptions::default()), forms::area)
}

/// A route that is not empty. `hint` ends the message if it is.
pub(crate) fn waypoints<'a>(hint: &'static str) -> impl Reader<'a, Vec<PlaceDraft<'a>>> {
    let read = move |field: &Field<'a>| match read_route(field)? {
        none if none.is_empty() => field.fail(format_args!("must have at least one Place{hint}")),
        route => Some(route),
    };
    reader(read, forms::route)
}

/// This crate opens no file. The command line puts a file's contents in its place beforehand.
fn refuse_file(field: &Field) -> Option<()> {
    field.value().member("file").map_or(Some(()), |path| {
        field.child("file", path).fail(
            "a file is read only by the command line; send it to POST /v1/import and put the \
             answer here, or use the resolved mission that swarmtrack check prints",
        )
    })
}

/// The corners of a polygon that stays within 5 cm of a circle of up to 170 km.
pub(crate) fn ring_around(center: DVec2, radius_m: f64) -> impl Iterator<Item = DVec2> {
    let corners = (10.0 * radius_m.sqrt()).ceil().clamp(16.0, 4096.0) as u32;
    (0..corners).map(move |corner| {
        let (sin, cos) = libm::sincos(TAU * f64::from(corner) / f64::from(corners));
        center + radius_m * DVec2::new(sin, cos)
    })
}

//! Places, routes and Areas: how a mission points at the ground.
//!
//! Each is first read into a draft, which needs no origin, and then settled on a [`Site`].

mod area;
mod barriers;
mod crs;
pub(crate) mod geojson;
mod layer;
mod place;
mod plot;
mod repair;
mod route;
mod site;
mod survey;

use std::f64::consts::TAU;

use glam::DVec2;

pub use area::Area;
pub use geojson::feature_name;
pub use place::{Place, Spot};

pub(crate) use area::{AreaDraft, NO_GROUND, Written};
pub(crate) use barriers::{Barriers, leg_distance_m};
pub(crate) use place::{PlaceDraft, lat_lon};
pub(crate) use plot::{Outline, PlotDraft, numbered, tidy};
pub(crate) use route::read_route;
pub(crate) use site::{Site, Walk};
pub(crate) use survey::in_degrees;

use crate::input::Field;

/// This crate opens no file. The command line puts a file's contents in its place beforehand.
fn refuse_file(field: &Field) -> Option<()> {
    field.value().member("file").map_or(Some(()), |path| {
        field.child("file", path).fail(
            "a file is read only by the command line; put its GeoJSON here, or use the resolved \
             mission that swarmtrack check prints",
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

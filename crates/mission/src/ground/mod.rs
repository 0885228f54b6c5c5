//! Places, routes and Areas: how a mission points at the ground.
//!
//! Each is first read into a draft, which needs no origin, and then settled on a [`Site`].

mod area;
pub(crate) mod geojson;
mod place;
mod route;
mod site;

pub use area::Area;
pub use place::{Place, Spot};

pub(crate) use area::AreaDraft;
pub(crate) use place::{PlaceDraft, lat_lon};
pub(crate) use route::read_route;
pub(crate) use site::{Site, Walk};

//! The encoder's output, as other readers see it.

mod antimeridian;
mod failures;
mod fields;
mod flight;
mod formats;
mod shapes;
mod thinning;
mod waypoints;
mod windows;

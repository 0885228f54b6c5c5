//! Stands in for PROJ in a build without it.

use super::crs::Direction;
use super::{Crs, Error};

pub(crate) fn describe(code: u32) -> Result<Crs, Error> {
    Err(Error::NotBuilt(code))
}

pub(crate) fn projjson(code: u32) -> Result<String, Error> {
    Err(Error::NotBuilt(code))
}

pub(crate) fn convert(code: u32, _: Direction, _: [f64; 2]) -> Result<[f64; 2], Error> {
    Err(Error::NotBuilt(code))
}

#[test]
fn only_wgs_84_is_known_and_the_refusal_says_how_to_get_the_rest() {
    assert_eq!(Crs::named("EPSG:4326"), Ok(None));
    assert!(Crs::named("EPSG:3414").unwrap_err().to_string().contains("--features proj"));
}

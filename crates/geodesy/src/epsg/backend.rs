//! The calls into PROJ. Its objects cannot change threads, so each thread keeps its own.

use std::cell::RefCell;
use std::collections::VecDeque;

use proj::Proj;
use serde_json::Value;

use super::crs::Direction;
use super::{Area, Crs, Error};

const WGS84: &str = "EPSG:4326";
const WORLD: Area = Area { west_deg: -180.0, south_deg: -90.0, east_deg: 180.0, north_deg: 90.0 };

/// Making a transformation takes milliseconds. Past this many on a thread, the oldest is dropped.
const KEPT: usize = 16;

type Key = (u32, Direction);

thread_local! {
    static TRANSFORMATIONS: RefCell<VecDeque<(Key, Proj)>> = RefCell::default();
    /// GeoJSON may repeat its `crs` on each of thousands of Features.
    static LAST_DESCRIBED: RefCell<Option<(u32, Result<Crs, Error>)>> = RefCell::default();
}

pub(crate) fn describe(code: u32) -> Result<Crs, Error> {
    LAST_DESCRIBED.with_borrow_mut(|last| {
        last.take_if(|(last_code, _)| *last_code != code);
        last.get_or_insert_with(|| (code, look_up(code))).1.clone()
    })
}

fn open(code: u32) -> Result<Proj, Error> {
    Proj::new(&format!("EPSG:{code}")).map_err(|_| why_not(code))
}

pub(crate) fn projjson(code: u32) -> Result<String, Error> {
    open(code)?.to_projjson(None, None, None).map_err(|_| Error::Unknown(code))
}

fn look_up(code: u32) -> Result<Crs, Error> {
    let system = open(code)?;
    let json: Value = serde_json::from_str(&projjson(code)?).map_err(|_| Error::Unknown(code))?;
    let is_geographic = match json["type"].as_str() {
        Some("GeographicCRS") => true,
        Some("ProjectedCRS") => false,
        _ => return Err(Error::NotHorizontal(code)),
    };
    let area = system.area_of_use().ok().and_then(|(area, _)| area).map_or(WORLD, |area| Area {
        west_deg: area.west,
        south_deg: area.south,
        east_deg: area.east,
        north_deg: area.north,
    });
    // A few systems use a method that PROJ lacks, which should show before any output.
    with_transformation((code, Direction::FromWgs84), |_| ())?;
    Ok(Crs { code, is_geographic, area })
}

fn why_not(code: u32) -> Error {
    if Proj::new(WGS84).is_ok() { Error::Unknown(code) } else { Error::NoDatabase }
}

pub(crate) fn convert(
    code: u32,
    direction: Direction,
    [x, y]: [f64; 2],
) -> Result<[f64; 2], Error> {
    let converted = with_transformation((code, direction), |proj| proj.convert((x, y)).ok())?;
    let finite = converted.map(<[f64; 2]>::from).filter(|it| it.iter().all(|v| v.is_finite()));
    finite.ok_or(Error::OutOfReach { code, x, y })
}

fn with_transformation<T>(key: Key, work: impl FnOnce(&Proj) -> T) -> Result<T, Error> {
    TRANSFORMATIONS.with_borrow_mut(|kept| {
        if let Some((_, proj)) = kept.iter().find(|(kept_key, _)| *kept_key == key) {
            return Ok(work(proj));
        }
        let (code, direction) = key;
        let name = format!("EPSG:{code}");
        let (from, to) = match direction {
            Direction::FromWgs84 => (WGS84, name.as_str()),
            Direction::ToWgs84 => (name.as_str(), WGS84),
        };
        // This constructor puts east before north, at both ends.
        let proj = Proj::new_known_crs(from, to, None).map_err(|_| why_not(code))?;
        kept.truncate(KEPT - 1);
        kept.push_front((key, proj));
        Ok(work(&kept[0].1))
    })
}

//! A coordinate system, as plain data that any thread can use.

use std::fmt;

use super::{Error, backend};

/// WGS 84 in two and in three dimensions.
const WGS84_CODES: [u32; 2] = [4326, 4979];

/// A horizontal system of the EPSG register, other than WGS 84.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Crs {
    /// Its number in the register.
    pub code: u32,
    /// Whether its coordinates are angles. Otherwise they are lengths, nearly always meters or feet.
    pub is_geographic: bool,
    /// Where it is meant to be used.
    pub area: Area,
}

/// Degrees on WGS 84. Across the antimeridian, `west_deg` is the greater.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "each is the edge that it names")]
pub struct Area {
    pub west_deg: f64,
    pub south_deg: f64,
    pub east_deg: f64,
    pub north_deg: f64,
}

/// Which way a position is transformed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    FromWgs84,
    ToWgs84,
}

impl Crs {
    /// Reads `EPSG:3414`, `3414`, or OGC's URN or URL for it. WGS 84 is `None`, in any build.
    ///
    /// Only the number reaches PROJ, so no text can make it open a file.
    pub fn named(name: &str) -> Result<Option<Self>, Error> {
        let lower = name.trim().to_ascii_lowercase();
        let mut words = lower.rsplit([':', '/', ' ']);
        let last = words.next().unwrap_or_default();
        if matches!(last, "crs84" | "crs84h") {
            return Ok(None);
        }
        let is_epsg = last == lower || words.any(|word| word == "epsg");
        match last.parse() {
            // `EPSG:3414+EPSG:6916` is two systems, and its last number is not the horizontal one.
            Ok(code) if is_epsg && !lower.contains(['+', ',']) => {
                (!WGS84_CODES.contains(&code)).then(|| backend::describe(code)).transpose()
            }
            _ => Err(Error::NotACode(name.chars().take(60).collect())),
        }
    }

    /// Its definition in PROJJSON, as GeoParquet holds it.
    pub fn to_projjson(&self) -> Result<String, Error> {
        backend::projjson(self.code)
    }

    /// The x and y of a position on WGS 84.
    pub fn project(&self, lon_deg: f64, lat_deg: f64) -> Result<[f64; 2], Error> {
        backend::convert(self.code, Direction::FromWgs84, [lon_deg, lat_deg])
    }

    /// The longitude and latitude on WGS 84 of a position in this system.
    pub fn unproject(&self, x: f64, y: f64) -> Result<[f64; 2], Error> {
        let [lon_deg, lat_deg] = backend::convert(self.code, Direction::ToWgs84, [x, y])?;
        let is_on_earth = lon_deg.abs() <= 180.0 && lat_deg.abs() <= 90.0;
        is_on_earth.then_some([lon_deg, lat_deg]).ok_or(Error::OutOfReach { code: self.code, x, y })
    }

    /// What to tell the user about a position outside the area of use. PROJ does not check that.
    pub fn warning_at(&self, lon_deg: f64, lat_deg: f64) -> Option<String> {
        let Area { west_deg, south_deg, east_deg, north_deg } = self.area;
        (!self.area.contains(lon_deg, lat_deg)).then(|| {
            format!(
                "lat {lat_deg:.4}, lon {lon_deg:.4} is outside the area of use of {self} (lat \
                 {south_deg} to {north_deg}, lon {west_deg} to {east_deg}), where coordinates may \
                 be far off; check the code"
            )
        })
    }
}

impl fmt::Display for Crs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "EPSG:{}", self.code)
    }
}

impl Area {
    fn contains(&self, lon_deg: f64, lat_deg: f64) -> bool {
        let (past_west, before_east) = (lon_deg >= self.west_deg, lon_deg <= self.east_deg);
        let wraps = self.west_deg > self.east_deg;
        (self.south_deg..=self.north_deg).contains(&lat_deg)
            && if wraps { past_west || before_east } else { past_west && before_east }
    }
}

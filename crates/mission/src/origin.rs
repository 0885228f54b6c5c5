//! Where on Earth a mission is.

use serde::Serialize;
use swarmtrack_geodesy::{self as geodesy, Geodetic, LocalFrame, geoid_height_m};
use utoipa::ToSchema;

use crate::ground::{geojson, lat_lon};
use crate::input::{Field, Object, Value};
use crate::limits::HEIGHTS_M;

/// The fields that may stand at the top of a mission in place of `origin`.
pub(crate) const SHORTHAND: [&str; 3] = ["lat", "lon", "alt_m"];

/// The point that east, north and up are measured from.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Origin {
    /// Latitude on WGS 84, in degrees.
    #[schema(minimum = -90, maximum = 90, example = 1.3521)]
    pub lat: f64,
    /// Longitude on WGS 84, in degrees.
    #[schema(minimum = -180, maximum = 180, example = 103.8198)]
    pub lon: f64,
    /// Height above `alt_ref`.
    #[schema(required = false, default = 0, minimum = -12000, maximum = 100000)]
    pub alt_m: f64,
    /// What `alt_m` is measured from.
    #[schema(required = false, default = "ellipsoid")]
    pub alt_ref: AltRef,
    /// How east, north and up become latitude, longitude and height.
    #[schema(required = false, default = "level")]
    pub projection: Projection,
}

/// `ellipsoid` is WGS 84's. `msl` is mean sea level, by EGM96.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum AltRef {
    /// The WGS 84 ellipsoid.
    Ellipsoid,
    /// Mean sea level.
    Msl,
}

/// `level` keeps level flight level, `tangent` is strict ENU, and `sphere` is inverse haversine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Projection {
    /// Azimuthal equidistant on WGS 84.
    Level,
    /// A plane that touches the Earth at the origin.
    Tangent,
    /// Azimuthal equidistant on a sphere.
    Sphere,
}

impl Origin {
    /// Reads the mission's `origin`, or the shorthand for it.
    pub(crate) fn read(mission: &Object) -> Option<Self> {
        let mut shorthand = SHORTHAND.iter().filter_map(|name| mission.get(name)).peekable();
        let Some(field) = mission.get("origin") else {
            if shorthand.peek().is_none() {
                return mission
                    .at("origin")
                    .fail(r#"is required: give lat and lon, as in {"lat": 1.35, "lon": 103.82}"#);
            }
            let alt_m = mission.number("alt_m", HEIGHTS_M).unwrap_or(0.0);
            let (lat, lon) = lat_lon(mission)?;
            let (alt_ref, projection) = (AltRef::Ellipsoid, Projection::Level);
            return Some(Self { lat, lon, alt_m, alt_ref, projection });
        };
        shorthand.for_each(|extra| extra.refuse("cannot go beside origin; put it inside"));
        Self::read_full(&field)
    }

    fn read_full(field: &Field) -> Option<Self> {
        const NAMES: &[&str] = &["lat", "lon", "alt_m", "alt_ref", "projection"];
        // With nothing else to judge it by, a bare pair in the wrong order would pass unnoticed.
        if !matches!(field.value(), Value::Object(_)) {
            return field.expected(r#"{"lat": …, "lon": …} or a GeoJSON Point"#);
        }
        let (object, position) = if geojson::is_geojson(field) {
            let object = field.open_object(NAMES)?;
            let point = geojson::point(field);
            if point.as_ref().is_some_and(|point| point.height_m.is_some())
                && let Some(alt_m) = object.get("alt_m")
            {
                alt_m.refuse("repeats the Point's third coordinate; keep one");
            }
            (object, point.map(|point| (point.lat, point.lon, point.height_m)))
        } else {
            let object = field.object(NAMES)?;
            let position = lat_lon(&object).map(|(lat, lon)| (lat, lon, None));
            (object, position)
        };
        let alt_m = object.number("alt_m", HEIGHTS_M);
        let alt_refs = [("ellipsoid", AltRef::Ellipsoid), ("msl", AltRef::Msl)];
        let alt_ref = object.keyword("alt_ref", &alt_refs).unwrap_or(AltRef::Ellipsoid);
        let projections = [
            ("level", Projection::Level),
            ("tangent", Projection::Tangent),
            ("sphere", Projection::Sphere),
        ];
        let projection = object.keyword("projection", &projections).unwrap_or(Projection::Level);
        let (lat, lon, height_m) = position?;
        Some(Self { lat, lon, alt_m: alt_m.or(height_m).unwrap_or(0.0), alt_ref, projection })
    }

    pub(crate) fn frame(&self) -> LocalFrame {
        let height_m = match self.alt_ref {
            AltRef::Ellipsoid => self.alt_m,
            AltRef::Msl => self.alt_m + geoid_height_m(self.lat, self.lon),
        };
        let projection = match self.projection {
            Projection::Level => geodesy::Projection::Level,
            Projection::Tangent => geodesy::Projection::Tangent,
            Projection::Sphere => geodesy::Projection::Sphere,
        };
        LocalFrame::new(Geodetic { lat_deg: self.lat, lon_deg: self.lon, height_m }, projection)
    }
}

//! Where on Earth a mission is.

use serde_json::Value as Json;
use swarmtrack_geodesy::{Geodetic, LocalFrame, Projection, geoid_height_m};
use swarmtrack_input::{Field, Object, Value};

use crate::fields::{
    Components, Keyword, Keywords, Member, Reader, Record, annotate, deferred, nested, number,
    number_schema, record, required,
};
use crate::forms;
use crate::geometry::{Height, geojson, lat_lon};
use crate::limits::{HEIGHTS_M, LATITUDES_DEG, LONGITUDES_DEG};

/// The fields that may stand at the top of a mission in place of `origin`.
pub(crate) const SHORTHAND: [&str; 3] = ["lat", "lon", "alt_m"];

/// What an origin's height is measured from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AltRef {
    Ellipsoid,
    Msl,
}

const ALT_REF: Keywords<AltRef> = Keywords {
    component: "AltRef",
    description: "`ellipsoid` is WGS 84's. `msl` is mean sea level, by EGM96.",
    words: &[("ellipsoid", AltRef::Ellipsoid), ("msl", AltRef::Msl)],
};

const PROJECTION: Keywords<Projection> = Keywords {
    component: "Projection",
    description: "`level` keeps level flight level, `tangent` is strict ENU, and `sphere` is inverse haversine.",
    words: &[
        ("level", Projection::Level),
        ("tangent", Projection::Tangent),
        ("sphere", Projection::Sphere),
    ],
};

record! {
    /// The point that east, north and up are measured from.
    pub struct Origin {
        /// Latitude on WGS 84, in degrees.
        lat: f64 = degrees(number_schema(LATITUDES_DEG), 1.3521),
        /// Longitude on WGS 84, in degrees.
        lon: f64 = degrees(number_schema(LONGITUDES_DEG), 103.8198),
        /// Height above `alt_ref`.
        alt_m: f64 = number(HEIGHTS_M).or(0.0),
        /// What `alt_m` is measured from.
        alt_ref: Keyword<AltRef> = ALT_REF.or_first(),
        /// How east, north and up become latitude, longitude and height.
        projection: Keyword<Projection> = PROJECTION.or_first(),
    }
}

/// Latitude and longitude are read together, to tell when they are swapped.
fn degrees<'a>(schema: Json, example: f64) -> impl Member<'a, f64> {
    deferred(0.0, move |_| required(annotate(schema, "example", example)))
}

pub(crate) fn schema(all: &mut Components) -> Json {
    let forms = [nested::<Origin>().schema(all), forms::geojson(all)];
    all.one_of("AnyOrigin", "An origin in full, or a GeoJSON Point.", &forms)
}

impl Default for Origin {
    fn default() -> Self {
        let (alt_ref, projection) = (ALT_REF.first(), PROJECTION.first());
        Self { lat: 0.0, lon: 0.0, alt_m: 0.0, alt_ref, projection }
    }
}

impl Origin {
    /// Reads the mission's `origin`, or the shorthand for it.
    pub(crate) fn read_from_mission(mission: &Object) -> Option<Self> {
        let mut shorthand = SHORTHAND.iter().filter_map(|name| mission.get(name)).peekable();
        let Some(field) = mission.get("origin") else {
            if shorthand.peek().is_none() {
                return mission
                    .at("origin")
                    .fail(r#"is required: give lat and lon, as in {"lat": 1.35, "lon": 103.82}"#);
            }
            let alt_m = mission.number("alt_m", HEIGHTS_M).unwrap_or_default();
            let (lat, lon) = lat_lon(mission)?;
            return Some(Self { lat, lon, alt_m, ..Self::default() });
        };
        shorthand.for_each(|extra| extra.refuse("cannot go beside origin; put it inside"));
        Self::read_full(&field)
    }

    fn read_full(field: &Field) -> Option<Self> {
        // A bare pair is refused, because nothing could reveal that it is in the wrong order.
        if !matches!(field.value(), Value::Object(_)) {
            return field.expected(r#"{"lat": …, "lon": …} or a GeoJSON Point"#);
        }
        if !geojson::is_geojson(field) {
            let object = field.object(Self::NAMES)?;
            let ((lat, lon), rest) = lat_lon(&object).zip(Self::read(&object))?;
            return Some(Self { lat, lon, ..rest });
        }
        let object = field.open_object(Self::NAMES)?;
        let (point, rest) = geojson::point(field).zip(Self::read(&object))?;
        point.height.refuse_keep(&point.field)?;
        let height_m = if let Height::Ellipsoidal(it) = point.height { Some(it) } else { None };
        if let Some(alt_m) = height_m.and(object.get("alt_m")) {
            alt_m.refuse("repeats the Point's third coordinate; keep one");
        }
        let alt_m = height_m.unwrap_or(rest.alt_m);
        Some(Self { lat: point.lat, lon: point.lon, alt_m, ..rest })
    }

    pub(crate) fn frame(&self) -> LocalFrame {
        let height_m = match self.alt_ref.value {
            AltRef::Ellipsoid => self.alt_m,
            AltRef::Msl => self.alt_m + geoid_height_m(self.lat, self.lon),
        };
        let projection = self.projection.value;
        LocalFrame::new(Geodetic { lat_deg: self.lat, lon_deg: self.lon, height_m }, projection)
    }
}

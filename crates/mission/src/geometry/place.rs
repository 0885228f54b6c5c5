//! One point, in any of the ways to write it.

use std::collections::BTreeMap;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use swarmtrack_model::WaypointOptions;

use super::geojson::{self, Position};
use crate::limits::{HEIGHTS_M, LATITUDES_DEG, LEG_SPEEDS_MPS, LONGITUDES_DEG, OFFSETS_M, TIMES_S};
use swarmtrack_input::{Field, Object, Value, spells};

/// A horizontal position, in the form that the user wrote.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Coordinates {
    /// On WGS 84.
    Geographic {
        /// In degrees.
        lat: f64,
        /// In degrees.
        lon: f64,
    },
    /// From the origin.
    Local {
        /// Negative to the west.
        east_m: f64,
        /// Negative to the south.
        north_m: f64,
    },
}

/// A point in the air.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Place {
    /// Its horizontal position.
    #[serde(flatten)]
    pub coordinates: Coordinates,
    /// Above the origin. `None` is written as `keep`: the selection's mean height.
    #[serde(serialize_with = "number_or_keep")]
    pub up_m: Option<f64>,
    /// Only a waypoint of a route has any.
    #[serde(flatten, serialize_with = "stated_options")]
    pub options: WaypointOptions,
}

/// The fields of any Place, and then those of a waypoint alone.
const NAMES: &[&str] = &["lat", "lon", "east_m", "north_m", "up_m", "speed_mps", "wait_s", "land"];
const PLACE_NAME_COUNT: usize = 5;

fn stated_options<S: Serializer>(
    options: &WaypointOptions,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let mut map = serializer.serialize_map(None)?;
    if let Some(speed_mps) = options.speed_mps {
        map.serialize_entry("speed_mps", &speed_mps)?;
    }
    if options.is_stop() {
        map.serialize_entry("wait_s", &options.wait_s)?;
        map.serialize_entry("land", &options.land)?;
    }
    map.end()
}

/// In place of a height, in a command that sends drones somewhere.
pub(crate) const KEEP: &str = "keep";

fn number_or_keep<S: Serializer>(up_m: &Option<f64>, serializer: S) -> Result<S::Ok, S::Error> {
    match up_m {
        Some(up_m) => up_m.serialize(serializer),
        None => KEEP.serialize(serializer),
    }
}

/// What a Place says about its height.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Height {
    Unstated,
    /// `up_m`, which is never changed: it is flown as stated, or refused.
    Up(f64),
    /// A third GeoJSON coordinate. Drawing tools fill these with zeros, so it is clamped to the
    /// band.
    Ellipsoidal(f64),
    /// The mean height of the selected drones, at the tick where their command applies.
    Keep,
}

impl Height {
    /// Reads `keep`, or a number whose meaning `stated` gives.
    pub fn read(field: Option<Field>, stated: fn(f64) -> Self) -> Self {
        match field {
            Some(field) if field.as_text().is_some_and(|text| spells(text, KEEP)) => Self::Keep,
            Some(field) => field.number(HEIGHTS_M).map_or(Self::Unstated, stated),
            None => Self::Unstated,
        }
    }

    /// Refuses `keep`, for a Place that no selected drones are sent to.
    pub fn refuse_keep(self, place: &Field) -> Option<()> {
        let Self::Keep = self else { return Some(()) };
        let field = match place.value() {
            Value::Object(_) => place.child("up_m", place.value()),
            _ => place.clone(),
        };
        field.fail(
            "\"keep\" is the height of the selected drones, so only the commands goto and route take \
             it; give a number here, or leave the height out",
        )
    }
}

/// A Place as it was written.
#[derive(Debug)]
pub(crate) struct PlaceDraft<'a> {
    pub field: Field<'a>,
    pub coordinates: Coordinates,
    pub height: Height,
    pub options: WaypointOptions,
}

impl<'a> PlaceDraft<'a> {
    pub fn read(field: Field<'a>) -> Option<Self> {
        Self::read_among(field, &NAMES[..PLACE_NAME_COUNT])
    }

    /// A Place on a route, which may also have a speed, a wait and a landing.
    pub fn read_waypoint(field: Field<'a>) -> Option<Self> {
        Self::read_among(field, NAMES)
    }

    fn read_among(field: Field<'a>, names: &'static [&'static str]) -> Option<Self> {
        const FORMS: &str = "lat and lon, or east_m and north_m";
        match field.value() {
            Value::List(_) => return geojson::position(field).map(Self::from),
            Value::Object(_) if geojson::is_geojson(&field) => {
                let options = read_options(&field.open_object(&names[PLACE_NAME_COUNT..])?, names);
                return Some(Self { options, ..geojson::point(&field)?.into() });
            }
            Value::Object(_) => {}
            _ => return field.expected(format_args!("a Place: {FORMS}, or [lon, lat]")),
        }
        let object = field.object(names)?;
        let options = read_options(&object, names);
        let height = Height::read(object.get("up_m"), Height::Up);
        let has_any = |names: [&str; 2]| names.iter().any(|name| object.get(name).is_some());
        let coordinates = match (has_any(["lat", "lon"]), has_any(["east_m", "north_m"])) {
            (true, false) => {
                lat_lon(&object).map(|(lat, lon)| Coordinates::Geographic { lat, lon })?
            }
            (false, true) => {
                let offset_m = |name| object.require(name)?.number(OFFSETS_M);
                let (east_m, north_m) = (offset_m("east_m"), offset_m("north_m"));
                Coordinates::Local { east_m: east_m?, north_m: north_m? }
            }
            (true, true) => return field.fail(format_args!("must have {FORMS}, not a mix")),
            (false, false) => return field.fail(format_args!("must have {FORMS}")),
        };
        Some(Self { field, coordinates, height, options })
    }

    /// The height that the airspace must hold.
    pub fn stated_up_m(&self) -> Option<f64> {
        match self.height {
            Height::Up(up_m) => Some(up_m),
            Height::Unstated | Height::Ellipsoidal(_) | Height::Keep => None,
        }
    }
}

impl<'a> From<Position<'a>> for PlaceDraft<'a> {
    fn from(Position { field, lon, lat, height }: Position<'a>) -> Self {
        Self {
            field,
            coordinates: Coordinates::Geographic { lat, lon },
            height,
            options: WaypointOptions::default(),
        }
    }
}

/// A waypoint's own fields, if they are among the `names` that this Place may have.
fn read_options(object: &Object, names: &[&str]) -> WaypointOptions {
    if names.len() == PLACE_NAME_COUNT {
        return WaypointOptions::default();
    }
    WaypointOptions {
        speed_mps: object.number("speed_mps", LEG_SPEEDS_MPS),
        wait_s: object.number("wait_s", TIMES_S).unwrap_or(0.0),
        land: object.boolean("land").unwrap_or(false),
    }
}

/// The options of those waypoints that have any, by their position in the route.
pub(crate) fn waypoint_options(route: &[Place]) -> BTreeMap<usize, WaypointOptions> {
    let options = route.iter().map(|place| place.options).enumerate();
    options.filter(|(_, options)| *options != WaypointOptions::default()).collect()
}

/// Reads an object's `lat` and `lon`.
pub(crate) fn lat_lon(object: &Object) -> Option<(f64, f64)> {
    let hint = "lat and lon look swapped";
    read_degrees(object.require("lat").as_ref(), object.require("lon").as_ref(), hint)
}

/// Reads a latitude and a longitude, and gives `hint` if they would be valid the other way around.
pub(super) fn read_degrees(
    lat: Option<&Field>,
    lon: Option<&Field>,
    hint: &str,
) -> Option<(f64, f64)> {
    let size = |field: Option<&Field>| field.and_then(Field::as_number).map(f64::abs);
    let swapped = size(lat).is_some_and(|lat| lat > 90.0 && lat <= 180.0)
        && size(lon).is_some_and(|lon| lon <= 90.0);
    let lat = lat.and_then(|lat| match lat.value() {
        value if swapped => {
            lat.fail(format_args!("must be a latitude from -90 to 90, not {value}; {hint}"))
        }
        _ => lat.number(LATITUDES_DEG),
    });
    lat.zip(lon.and_then(|lon| lon.number(LONGITUDES_DEG)))
}

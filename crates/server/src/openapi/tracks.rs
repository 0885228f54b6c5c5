//! The shape of the tracks. The writer makes text directly, so these types only describe it, and a
//! test holds the two together.
#![expect(dead_code, reason = "only their schemas are used")]

use std::collections::BTreeMap;

use serde_json::Value;
use swarmtrack_mission::Mission;
use swarmtrack_model::{Appearance, Field, FieldSource, FieldValue};
use swarmtrack_output::Altitude;
use utoipa::openapi::schema::{AdditionalProperties, ArrayBuilder, ObjectBuilder, Schema, Type};
use utoipa::openapi::{Components, RefOr};
use utoipa::{PartialSchema, ToSchema};

use super::geojson::{Crs, LineString, Point};
use super::{keywords, tags};

/// GeoJSON (RFC 7946), with the mission that made it.
#[derive(ToSchema)]
pub struct FeatureCollection {
    #[schema(schema_with = tags::feature_collection)]
    r#type: (),
    /// The program and its version.
    generator: String,
    #[schema(schema_with = altitude)]
    altitude: (),
    #[schema(required = false)]
    crs: Crs,
    mission: Mission,
    /// Drones come in the mission's order.
    features: Vec<Feature>,
    summary: Summary,
}

fn altitude() -> ObjectBuilder {
    keywords(Altitude::KEYWORDS).description(Some("What heights are measured from."))
}

/// A track, a part of it, or one position. Each record of `ndjson` and `geojsonseq` is one of these.
#[derive(ToSchema)]
#[serde(untagged)]
pub enum Feature {
    Line(LineFeature),
    Point(PointFeature),
}

/// The track of a drone, or with `per=flock` of a flock's center; or a part of that track.
#[derive(ToSchema)]
pub struct LineFeature {
    #[schema(schema_with = tags::feature)]
    r#type: (),
    /// The drone's id or the flock's name. Parts after the first add `#<part>`.
    #[schema(example = "swarm-1")]
    id: String,
    geometry: LineString,
    properties: LineProperties,
    #[schema(required = false)]
    crs: Crs,
}

/// One position of a drone, or with `per=flock` of a flock's center.
#[derive(ToSchema)]
pub struct PointFeature {
    #[schema(schema_with = tags::feature)]
    r#type: (),
    /// The drone's id or the flock's name.
    #[schema(example = "swarm-1")]
    id: String,
    geometry: Point,
    properties: PointProperties,
    #[schema(required = false)]
    crs: Crs,
}

/// Those of any Feature. Only a line's have `part`.
#[derive(ToSchema)]
#[serde(untagged)]
pub enum Properties {
    Line(LineProperties),
    Point(PointProperties),
}

pub struct UserProperties;

impl ToSchema for UserProperties {}

impl PartialSchema for UserProperties {
    fn schema() -> RefOr<Schema> {
        open_object().description(Some("The flock's `properties`, if it has any.")).into()
    }
}

/// An object with any members. Generators take a bare `object` for one with none.
pub fn open_object() -> ObjectBuilder {
    ObjectBuilder::new().additional_properties(Some(AdditionalProperties::FreeForm(true)))
}

/// Adds the properties that the option `fields` can ask for, from the table that the writer reads.
pub fn describe_fields(components: &mut Components) {
    for (name, is_list) in [(LineProperties::name(), true), (PointProperties::name(), false)] {
        let Some(RefOr::T(Schema::Object(object))) = components.schemas.get_mut(&*name) else {
            unreachable!("a struct's schema is an object")
        };
        for &(keyword, field) in Field::KEYWORDS {
            let (value, description) = (field_value(field), Some("Only if `fields` names it."));
            let schema = if is_list {
                ArrayBuilder::new().items(value).description(description).into()
            } else {
                value.description(description).into()
            };
            object.properties.insert(keyword.into(), schema);
        }
    }
}

fn field_value(field: Field) -> ObjectBuilder {
    let plain = |kind| ObjectBuilder::new().schema_type(kind);
    match field.source() {
        FieldSource::Number { .. } => plain(Type::Number),
        FieldSource::Integer(_) => plain(Type::Integer),
        FieldSource::Flag(_) => plain(Type::Boolean),
        FieldSource::Word { words, .. } => {
            plain(Type::String).enum_values(Some(words.iter().copied()))
        }
        FieldSource::Appearance(read) => {
            let any = Appearance { shape: "".into(), color: "".into(), flockable: true };
            plain(match read(&any) {
                FieldValue::Number { .. } => Type::Number,
                FieldValue::Integer(_) => Type::Integer,
                FieldValue::Flag(_) => Type::Boolean,
                FieldValue::Word(_) => Type::String,
            })
        }
    }
}

/// Each list but `leg_speed_mps` has a value for each vertex.
#[derive(ToSchema)]
pub struct LineProperties {
    /// The drone's id. Left out only with `per=flock`.
    #[schema(required = false)]
    drone: String,
    /// Its flock's name.
    flock: String,
    /// From 0. A line is cut at each window's end and at the antimeridian.
    part: u32,
    /// Always true.
    simulated: bool,
    /// RFC 3339 times, unless `times` puts them elsewhere.
    #[schema(required = false)]
    datetimes: Vec<String>,
    /// The same, with `times=coordTimes`.
    #[serde(rename = "coordTimes")]
    #[schema(required = false)]
    coord_times: Vec<String>,
    /// Horizontal.
    speed_mps: Vec<f64>,
    /// Clockwise from true north.
    course_deg: Vec<f64>,
    /// Only on a thinned line: its greatest distance from the track at equal times.
    #[schema(required = false)]
    error_m: f64,
    /// Only on a thinned line: for each leg, the constant speed in 3D that flies it on time.
    #[schema(required = false)]
    leg_speed_mps: Vec<f64>,
    /// Only with `per=flock`: how many drones the flock has.
    #[schema(required = false)]
    drone_count: Vec<u32>,
    /// Only with `per=flock`: from the center to the farthest drone, in 3D.
    #[schema(required = false)]
    radius_m: Vec<f64>,
    #[schema(required = false)]
    user: UserProperties,
}

/// One drone or flock at one time. A `missing_field` fault can leave out all but `seq` and `simulated`.
#[derive(ToSchema)]
pub struct PointProperties {
    /// The drone's id. Left out with `per=flock`.
    #[schema(required = false)]
    drone: String,
    /// Its flock's name.
    #[schema(required = false)]
    flock: String,
    /// The sample's number, from 0.
    seq: u64,
    /// Always true.
    simulated: bool,
    #[schema(format = DateTime, required = false)]
    time: String,
    /// Horizontal.
    #[schema(required = false)]
    speed_mps: f64,
    /// Clockwise from true north.
    #[schema(required = false)]
    course_deg: f64,
    /// Only with `per=flock`: how many drones the flock has.
    #[schema(required = false)]
    drone_count: u32,
    /// Only with `per=flock`: from the center to the farthest drone, in 3D.
    #[schema(required = false)]
    radius_m: f64,
    #[schema(required = false)]
    user: UserProperties,
}

/// How the flight went.
#[derive(ToSchema)]
struct Summary {
    /// The drones that flew.
    drone_count: u64,
    /// The positions that were sampled, before any thinning.
    position_count: u64,
    /// The least distance between two drones at a tick. Null if none came within 10 m or twice
    /// `min_separation_m`, whichever is more.
    #[schema(required)]
    closest_m: Option<f64>,
    /// The share of drone-ticks that the guard overrode.
    guard_share: f64,
    /// What was accepted, but may not be what was meant.
    warnings: Vec<String>,
}

/// InterUSS's `FlightRecordCollection`.
#[derive(ToSchema)]
pub struct RemoteIdFlights {
    /// One for each drone that reported.
    #[schema(inline)]
    flights: Vec<RemoteIdFlight>,
}

#[derive(ToSchema)]
struct RemoteIdFlight {
    /// The mission's `start_time`.
    #[schema(format = DateTime)]
    reference_time: String,
    /// `Helicopter` for a multirotor, `Aeroplane` for a fixed wing.
    aircraft_type: String,
    /// ASTM F3411-22a's `RIDFlightDetails`.
    flight_details: BTreeMap<String, Value>,
    /// Its `RIDAircraftState`s, in order of delivery.
    states: Vec<BTreeMap<String, Value>>,
    /// Always true.
    simulated: bool,
}

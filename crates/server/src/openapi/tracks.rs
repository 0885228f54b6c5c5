//! The shape of the tracks. The writer makes text directly, so these types only describe it, and a
//! test holds the two together.
#![expect(dead_code, reason = "only their schemas are used")]

use swarmtrack_mission::Mission;
use utoipa::ToSchema;

/// GeoJSON (RFC 7946), with the mission that made it.
#[derive(ToSchema)]
pub struct FeatureCollection {
    #[schema(pattern = "^FeatureCollection$", example = "FeatureCollection")]
    r#type: String,
    /// The program and its version.
    generator: String,
    /// What heights are measured from.
    #[schema(example = "ellipsoid")]
    altitude: String,
    /// The system of the coordinates, if the option `crs` names one.
    #[schema(required = false, value_type = Object)]
    crs: (),
    mission: Mission,
    /// Drones come in the mission's order.
    features: Vec<Feature>,
    summary: Summary,
}

/// A drone's track, a part of it, or one position.
#[derive(ToSchema)]
pub struct Feature {
    #[schema(pattern = "^Feature$", example = "Feature")]
    r#type: String,
    /// The drone's id, or `<drone>#<part>` for a line's parts after the first.
    #[schema(example = "swarm-1")]
    id: String,
    geometry: Geometry,
    properties: Properties,
}

/// A position is longitude, latitude and height, and with `times=kepler` also Unix milliseconds.
#[derive(ToSchema)]
#[serde(tag = "type")]
enum Geometry {
    LineString { coordinates: Vec<Vec<f64>> },
    Point { coordinates: Vec<f64> },
}

#[derive(ToSchema)]
#[serde(untagged)]
enum Properties {
    Line(LineProperties),
    Point(PointProperties),
}

/// Each list has a value for each vertex.
#[derive(ToSchema)]
struct LineProperties {
    /// The drone's id.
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
    /// The flock's `properties`, if it has any.
    #[schema(required = false, value_type = Object)]
    user: (),
}

/// One drone at one time. A `missing_field` fault can leave out all but `seq` and `simulated`.
#[derive(ToSchema)]
struct PointProperties {
    /// The drone's id.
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
    /// The flock's `properties`, if it has any.
    #[schema(required = false, value_type = Object)]
    user: (),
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

//! Query parameters, with their keywords and ranges taken from the code that reads them.

use std::ops::RangeInclusive;

use swarmtrack_mission::{Mission, OVERRIDES};
use swarmtrack_model::Sector;
use swarmtrack_output::{Altitude, Field, Format, Geometry, Options, Per, Times};
use swarmtrack_run::OPTIONS;
use utoipa::openapi::path::{Parameter, ParameterBuilder, ParameterIn};
use utoipa::openapi::schema::{ObjectBuilder, Schema, Type};
use utoipa::openapi::{RefOr, Required};
use utoipa::{IntoParams, PartialSchema};

pub struct MissionParameters;

impl IntoParams for MissionParameters {
    fn into_params(_: impl Fn() -> Option<ParameterIn>) -> Vec<Parameter> {
        let RefOr::T(Schema::Object(mission)) = Mission::schema() else {
            unreachable!("a struct's schema is an object")
        };
        let describe = |&name: &&str| {
            let parameter = query(name, mission.properties[name].clone());
            let (description, required_example) = match name {
                "lat" => ("The origin's latitude in degrees, north positive.", Some(1.3521)),
                "lon" => ("The origin's longitude in degrees, east positive.", Some(103.8198)),
                "alt_m" => ("The origin's height above the ellipsoid.", None),
                "drones" => ("The size of the flock. 25 by default.", None),
                _ => ("As in a mission.", None),
            };
            let required =
                if required_example.is_some() { Required::True } else { Required::False };
            parameter
                .description(Some(description))
                .required(required)
                .example(required_example.map(Into::into))
                .build()
        };
        OVERRIDES.iter().map(describe).collect()
    }
}

pub struct OutputParameters;

impl IntoParams for OutputParameters {
    fn into_params(_: impl Fn() -> Option<ParameterIn>) -> Vec<Parameter> {
        OPTIONS.iter().map(|name| output_option(name)).collect()
    }
}

/// Defaults are in the descriptions and not in the schemas. Swagger UI sends a schema's default,
/// and an option that has no effect on the chosen format is refused.
pub fn output_option(name: &str) -> Parameter {
    let plain = |kind| ObjectBuilder::new().schema_type(kind);
    let fields: Vec<&str> = Field::KEYWORDS.iter().map(|(word, _)| *word).collect();
    let about_fields = format!(
        "Only for GeoJSON and CSV: more values for each position, between commas: `{}`.",
        fields.join("`, `")
    );
    let (schema, description) = match name {
        "format" => {
            (keywords(Format::KEYWORDS), "By default what `Accept` asks for, or else `geojson`.")
        }
        "geometry" => (
            keywords(Geometry::KEYWORDS),
            "A track for each drone (the default), or a Feature for each position. Only GeoJSON has the choice.",
        ),
        "per" => (
            per(),
            "`flock` gives one line or point for each flock, at its center. `drone` by default.",
        ),
        "flock" => (
            plain(Type::String).min_length(Some(1)),
            "Only these flocks, with commas between their names. All of them still fly.",
        ),
        "window_s" => (
            within(Type::Number, Options::WINDOW_S),
            "Only for `geojsonseq` and `ndjson`: lines are cut and sent this often. 60 by default.",
        ),
        "tolerance_m" => (
            within(Type::Number, Options::TOLERANCE_M),
            "Only for lines and CSV: thins tracks to waypoints that stay this close to every sample, in 3D and in time.",
        ),
        "max_waypoints" => (
            whole(Options::MAX_WAYPOINTS),
            "Only for lines and CSV: thins each line to at most this many waypoints. It wins over `tolerance_m`.",
        ),
        "times" => (
            keywords(Times::KEYWORDS),
            "Only for GeoJSON: where a line's times go: OGC's `datetimes` (the default), Leaflet's `coordTimes`, or a fourth coordinate.",
        ),
        "altitude" => (
            keywords(Altitude::KEYWORDS),
            "What heights are measured from. `ellipsoid` by default. CZML, KML and Remote ID each have their own.",
        ),
        "decimals" => (
            whole(Options::DECIMALS),
            "Of longitude and latitude; heights get five fewer. 7 by default.",
        ),
        "fields" => (list_of(&fields), about_fields.as_str()),
        "crs" => (
            plain(Type::String).pattern(Some("^EPSG:[0-9]+$")),
            "Only for GeoJSON and CSV: an EPSG code such as `EPSG:3414`. It needs the feature `proj`, which `/v1/info` lists.",
        ),
        "truth" => (plain(Type::Boolean), "`true` gives points without the mission's faults."),
        _ => unreachable!("the parameter {name} needs a description here"),
    };
    query(name, schema.into()).description(Some(description)).build()
}

pub fn per() -> ObjectBuilder {
    keywords(Per::KEYWORDS)
}

pub struct SectorParameter;

impl IntoParams for SectorParameter {
    fn into_params(_: impl Fn() -> Option<ParameterIn>) -> Vec<Parameter> {
        let numbers = within(Type::Integer, 0.0..=f64::from(Sector::MOST - 1));
        let description =
            "Only this one of the mission's sectors, from 0. By default all, in order.";
        vec![query("sector", numbers.into()).description(Some(description)).build()]
    }
}

pub fn query(name: &str, schema: RefOr<Schema>) -> ParameterBuilder {
    ParameterBuilder::new()
        .name(name)
        .parameter_in(ParameterIn::Query)
        .required(Required::False)
        .schema(Some(schema))
}

pub fn keywords<T>(choices: &[(&str, T)]) -> ObjectBuilder {
    ObjectBuilder::new()
        .schema_type(Type::String)
        .enum_values(Some(choices.iter().map(|(word, _)| *word)))
}

/// Some of these words, with commas between.
pub fn list_of(words: &[&str]) -> ObjectBuilder {
    let word = words.join("|");
    ObjectBuilder::new().schema_type(Type::String).pattern(Some(format!("^({word})(,({word}))*$")))
}

fn whole<T: Copy + Into<f64>>(range: RangeInclusive<T>) -> ObjectBuilder {
    within(Type::Integer, (*range.start()).into()..=(*range.end()).into())
}

pub fn within(kind: Type, range: RangeInclusive<f64>) -> ObjectBuilder {
    ObjectBuilder::new().schema_type(kind).minimum(Some(*range.start())).maximum(Some(*range.end()))
}

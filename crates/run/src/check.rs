//! What a check tells the user.

use serde::Serialize;
use swarmtrack_mission::{Cost, Error, Mission, Plan, Problem, SectorOutline, added_things};
use swarmtrack_model::{Thing, ZoneKind};
use swarmtrack_output::{Format, Options};
use utoipa::ToSchema;

use crate::check_options;
use crate::size::estimate_bytes;

const PLAIN_DATA: &str = "plain data with text for keys always serializes";

/// JavaScript's longest string is about this large, so Node cannot parse a larger document.
const MAX_DOCUMENT_BYTES: u64 = 500_000_000;

/// What is known of a plan's tracks before it is flown.
#[derive(Clone, Debug)]
pub struct Forecast {
    /// About how large they will be.
    pub bytes: u64,
    /// The plan's warnings, and then those about its output.
    pub warnings: Vec<String>,
}

impl Forecast {
    /// Refuses options that do not suit the plan, as [`check_options`] does.
    pub fn new(plan: &Plan, options: &Options) -> Result<Self, Error> {
        check_options(plan, options)?;
        let bytes = estimate_bytes(plan, options).map_err(|error| {
            Error::Invalid(vec![Problem { path: "format".into(), message: error.to_string() }])
        })?;
        let more = [warn_of_size(options.format, || Some(bytes)), thinning_notice(plan, options)];
        let warnings = plan.warnings.iter().cloned().chain(more.into_iter().flatten()).collect();
        Ok(Self { bytes, warnings })
    }
}

/// A warning if the tracks will be one JSON document that is too large for many readers.
pub fn size_warning(plan: &Plan, options: &Options) -> Option<String> {
    warn_of_size(options.format, || estimate_bytes(plan, options).ok())
}

fn warn_of_size(format: Format, bytes: impl FnOnce() -> Option<u64>) -> Option<String> {
    match format {
        Format::GeoJson | Format::Czml | Format::Rid => {}
        Format::GeoJsonSeq | Format::NdJson | Format::Csv | Format::Kml | Format::Parquet => {
            return None;
        }
    }
    let megabytes = bytes().filter(|&bytes| bytes > MAX_DOCUMENT_BYTES)? / 1_000_000;
    Some(format!(
        "format: the tracks will be one JSON document of about {megabytes} MB, and past {} MB many \
         readers, such as Node, cannot parse one; choose the format ndjson, which streams and is \
         read line by line",
        MAX_DOCUMENT_BYTES / 1_000_000
    ))
}

/// For thinned lines in a format with no summary, which could not carry the flight's own warning.
pub fn thinning_notice(plan: &Plan, options: &Options) -> Option<String> {
    let may_stray = options.max_waypoints.is_some() || options.tolerance_m.is_some_and(|m| m > 0.0);
    let timed = plan.zone_changes.iter().map(|it| &it.command);
    let added = plan.commands.iter().map(|it| &it.command).chain(timed).flat_map(added_things);
    let is_no_fly = |it: &Thing| matches!(it, Thing::Zone(zone) if zone.kind == ZoneKind::NoFly);
    let may_meet = plan.cost.drones > 1 || plan.scenario.things.iter().chain(added).any(is_no_fly);
    (may_stray && may_meet && options.format != Format::GeoJson).then(|| {
        format!(
            "format: thinned lines may come within min_separation_m or enter a no-fly zone, and {} \
             has no summary to warn of it; to find out, choose the format geojson or use \
             `swarmtrack generate`",
            options.format.keyword()
        )
    })
}

/// A run's work, and the size of its tracks.
#[derive(Debug, Serialize, ToSchema)]
struct CostWithBytes {
    #[serde(flatten)]
    work: Cost,
    /// About how large the tracks will be with these output options, before any compression.
    bytes: u64,
}

/// A mission that can be flown.
#[derive(Debug, Serialize, ToSchema)]
#[schema(as = Report)]
pub struct CheckReport<'a> {
    /// The mission with every default filled in.
    mission: &'a Mission,
    /// What was accepted, but may not be what was meant.
    warnings: &'a [String],
    // A doc comment here would add a bare `object` to the schema, which generators take for one
    // with no members.
    #[schema(inline)]
    cost: CostWithBytes,
    /// Only for a mission with several: where each lies.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(required = false)]
    sectors: Vec<SectorOutline>,
}

impl<'a> CheckReport<'a> {
    /// Describes a plan.
    pub fn of(plan: &'a Plan, forecast: &'a Forecast) -> Self {
        Self {
            mission: &plan.mission,
            warnings: &forecast.warnings,
            cost: CostWithBytes { work: plan.cost, bytes: forecast.bytes },
            sectors: plan.sector_outlines(),
        }
    }

    /// Indented, since people read it.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect(PLAIN_DATA) + "\n"
    }
}

/// The resolved mission, as a FeatureCollection holds it.
pub fn mission_json(plan: &Plan) -> String {
    serde_json::to_string(&plan.mission).expect(PLAIN_DATA)
}

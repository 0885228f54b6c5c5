//! The shape of the answer key. These types only describe it.
#![expect(dead_code, reason = "only their schemas are used")]

use std::collections::BTreeMap;

use swarmtrack_mission::Mission;
use swarmtrack_run::KINDS;
use utoipa::openapi::path::{Parameter, ParameterIn};

use utoipa::{IntoParams, ToSchema};

use super::query;

pub struct KindsParameter;

impl IntoParams for KindsParameter {
    fn into_params(_: impl Fn() -> Option<ParameterIn>) -> Vec<Parameter> {
        let text = super::parameters::list_of(KINDS);
        let description = format!("Only these kinds, between commas: `{}`.", KINDS.join("`, `"));
        vec![query("kinds", text.into()).description(Some(description)).build()]
    }
}

/// What a correct platform should have noticed.
#[derive(ToSchema)]
pub struct AnswerKey {
    mission: Mission,
    /// In order of time.
    events: Vec<Event>,
    summary: KeySummary,
}

/// A simulation's newest events.
#[derive(ToSchema)]
pub struct EventList {
    /// In order of time.
    events: Vec<Event>,
}

/// Something that happened. Some kinds have further fields, and later versions add kinds.
#[derive(ToSchema)]
pub struct Event {
    /// Its place among all events of the run, from 1.
    n: u64,
    #[schema(example = "zone_entered")]
    kind: String,
    /// Since the mission's start.
    t_s: f64,
    #[schema(format = DateTime)]
    time: String,
    /// The ids of those whom it happened to.
    drones: Vec<String>,
    /// The zone that was entered or left.
    #[schema(required = false)]
    zone: String,
    /// Of the proximity rule, the fault, the tether or the pad.
    #[schema(required = false)]
    name: String,
    /// `spawned`, `despawned`, `zone_added` or `zone_removed` where nothing was crossed; or why a tether broke.
    #[schema(required = false)]
    cause: String,
    /// For `proximity_ended`: when the two were nearest.
    #[schema(required = false)]
    closest_s: f64,
    /// At that moment.
    #[schema(required = false)]
    distance_m: f64,
    /// At that moment.
    #[schema(required = false)]
    horizontal_m: f64,
    /// At that moment.
    #[schema(required = false)]
    vertical_m: f64,
    /// For `fault`: its kind.
    #[schema(required = false)]
    fault: String,
    /// For `fault`: the report's.
    #[schema(required = false)]
    seq: u64,
    /// For `fault`: `dropped`, `doubled`, `delayed` or `corrupted`.
    #[schema(required = false)]
    effect: String,
}

/// On a socket with `events=true`.
#[derive(ToSchema)]
pub struct EventMessage {
    #[schema(pattern = "^event$", example = "event")]
    r#type: String,
    #[serde(flatten)]
    event: Event,
    /// From 0, only if its `drones` are spread over several messages.
    #[schema(required = false)]
    chunk: u32,
    /// How many those are.
    #[schema(required = false)]
    chunks: u32,
}

#[derive(ToSchema)]
struct KeySummary {
    /// The events that are listed.
    event_count: u64,
    /// The same, for each kind that has any.
    counts: BTreeMap<String, u64>,
    /// Pairs that are still too close at the end: `drones`, `name` and their closest approach so far.
    #[schema(value_type = Vec<Object>)]
    open_encounters: (),
    /// As in the tracks' summary.
    #[schema(required)]
    closest_m: Option<f64>,
    /// What was accepted but may not be what was meant, and what the key lacks.
    warnings: Vec<String>,
}

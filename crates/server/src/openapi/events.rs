//! The parameter `kinds`, and the envelopes in which a simulation sends its events.
#![expect(dead_code, reason = "only their schemas are used")]

pub use swarmtrack_run::AnswerKey;
use swarmtrack_run::{EventRecord, KINDS};
use utoipa::openapi::path::{Parameter, ParameterIn};
use utoipa::{IntoParams, ToSchema};

use super::{query, tags};

pub struct KindsParameter;

impl IntoParams for KindsParameter {
    fn into_params(_: impl Fn() -> Option<ParameterIn>) -> Vec<Parameter> {
        let text = super::parameters::list_of(KINDS);
        let description = format!("Only these kinds, between commas: `{}`.", KINDS.join("`, `"));
        vec![query("kinds", text.into()).description(Some(description)).build()]
    }
}

/// A simulation's newest events.
#[derive(ToSchema)]
pub struct EventList {
    /// In order of time.
    events: Vec<EventRecord>,
}

/// On a socket with `events=true`.
#[derive(ToSchema)]
pub struct EventMessage {
    #[schema(schema_with = tags::event)]
    r#type: (),
    #[serde(flatten)]
    event: EventRecord,
    /// From 0, only if its `drones` are spread over several messages.
    #[schema(required = false)]
    chunk: u32,
    /// How many those are.
    #[schema(required = false)]
    chunks: u32,
}

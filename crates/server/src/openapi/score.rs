//! The body and the parameters of `/v1/score`.

use swarmtrack_run::{AnswerKey, KINDS};
use swarmtrack_score::{ReportFormat, SETTINGS};
use utoipa::openapi::path::{Parameter, ParameterIn};
use utoipa::openapi::schema::{ObjectBuilder, OneOfBuilder, Type};
use utoipa::{IntoParams, ToSchema};

use super::parameters::list_of;
use super::tracks::open_object;
use super::{keywords, query, within};

/// An answer key, with a platform's alerts, its stored positions, or both.
#[derive(ToSchema)]
#[expect(dead_code, reason = "it only describes what is read")]
pub struct ScoreRequest {
    key: AnswerKey,
    #[schema(schema_with = alerts, required = false)]
    alerts: (),
    #[schema(schema_with = tracks, required = false)]
    tracks: (),
}

fn rows(columns: &str) -> OneOfBuilder {
    let description =
        format!("A list of objects, or the text of a CSV or NDJSON file, with {columns}.");
    let text = ObjectBuilder::new().schema_type(Type::String);
    OneOfBuilder::new()
        .item(open_object().to_array_builder())
        .item(text)
        .description(Some(description))
}

fn alerts() -> OneOfBuilder {
    rows("`kind`, `time` or `t_s`, `drone`, and as the kind needs `other_drone`, `zone` or `name`")
}

fn tracks() -> OneOfBuilder {
    rows("`time` or `t_s`, `drone`, `lat`, `lon`, and perhaps `alt_m`")
}

pub struct ScoreParameters;

impl IntoParams for ScoreParameters {
    fn into_params(_: impl Fn() -> Option<ParameterIn>) -> Vec<Parameter> {
        SETTINGS.iter().chain(&["format"]).map(|name| parameter(name)).collect()
    }
}

fn parameter(name: &str) -> Parameter {
    let text = ObjectBuilder::new().schema_type(Type::String);
    let (seconds, share) = (within(Type::Number, 0.0..=3600.0), within(Type::Number, 0.0..=1.0));
    let (schema, description) = match name {
        "columns" => (text, "The platform's names for columns, such as `drone=uav_id,time=ts`."),
        "kind_names" => {
            (text, "The platform's words for kinds of event, such as `ENTER=zone_entered`.")
        }
        "kinds" => (
            list_of(KINDS),
            "The kinds to grade, between commas. By default `zone_entered`, `proximity_started`, and those in the alerts.",
        ),
        "clock" => (
            keywords(&[("mission", ()), ("wall", ())]),
            "What `time` is by. By default, the one that fits.",
        ),
        "early_s" => (seconds, "How long before its episode an alert may come. 1 by default."),
        "within_s" => (
            seconds,
            "How soon after the first report that shows its episode an alert must come. 5 by default.",
        ),
        "min_recall" => (share, "The recall that each kind needs to pass. 1 by default."),
        "min_precision" => (share, "The precision that each kind needs to pass. 1 by default."),
        "gate_m" => (
            within(Type::Number, 0.01..=1000.0),
            "A stored position matches a drone within this distance. 10 by default.",
        ),
        "format" => (keywords(ReportFormat::KEYWORDS), "The report. `json` by default."),
        _ => unreachable!("{name} needs a description"),
    };
    query(name, schema.into()).description(Some(description)).build()
}

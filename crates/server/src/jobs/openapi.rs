//! The OpenAPI description of jobs.

use swarmtrack_jobs::FORMATS;
use utoipa::openapi::path::{Parameter, ParameterIn};
use utoipa::openapi::{Content, Required, ResponseBuilder};
use utoipa::{IntoParams, IntoResponses, OpenApi, PartialSchema};

use super::{manage, results};
use crate::openapi::{KindsParameter, OutputParameters, Responses, keywords, problems, query};

#[derive(OpenApi)]
#[openapi(
    tags((name = "jobs", description = "Fly a large mission sector by sector, and fetch it later")),
    paths(manage::submit, manage::list, manage::status, manage::delete, results::tracks, results::events),
    components(schemas(swarmtrack_jobs::JobState))
)]
pub struct JobsApi;

pub struct JobIdParameter;

impl IntoParams for JobIdParameter {
    fn into_params(_: impl Fn() -> Option<ParameterIn>) -> Vec<Parameter> {
        let id = query("id", String::schema()).description(Some("The job's."));
        vec![id.parameter_in(ParameterIn::Path).required(Required::True).build()]
    }
}

pub struct JobParameters;

impl IntoParams for JobParameters {
    fn into_params(_: impl Fn() -> Option<ParameterIn>) -> Vec<Parameter> {
        let formats = keywords(&FORMATS.map(|format| (format.keyword(), ())));
        let format = query("format", formats.into()).description(Some("`ndjson` by default."));
        let events = query("events", bool::schema())
            .description(Some("`false` keeps no answer key, which is faster."));
        let mut all = vec![format.build()];
        all.extend(
            OutputParameters::into_params(|| None).into_iter().filter(|it| it.name != "format"),
        );
        all.push(events.build());
        all.extend(KindsParameter::into_params(|| None));
        all
    }
}

pub struct JobTracks;

impl IntoResponses for JobTracks {
    fn responses() -> Responses {
        let tracks =
            FORMATS.iter().fold(ResponseBuilder::new().description("The tracks."), |it, format| {
                it.content(format.media_type(), Content::new(Some(String::schema())))
            });
        [("200".into(), tracks.into())].into()
    }
}

pub struct JobNotFound;

impl IntoResponses for JobNotFound {
    fn responses() -> Responses {
        problems(&[("404", "There is no such job.")])
    }
}

pub struct Incomplete;

impl IntoResponses for Incomplete {
    fn responses() -> Responses {
        problems(&[("409", "The job or the sector is not done, or the job keeps no answer key.")])
    }
}

pub struct Outage;

impl IntoResponses for Outage {
    fn responses() -> Responses {
        problems(&[
            ("422", "A parameter is unknown or invalid."),
            ("503", "NATS or the store cannot be used, or the server is busy."),
        ])
    }
}

//! Sends a job's tracks and answer key.

use axum::body::Body;
use axum::extract::State;
use axum::http::Uri;
use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use futures_util::TryStreamExt;
use swarmtrack_input::Value;
use swarmtrack_jobs::{Artifact, Download};
use swarmtrack_run::read_sector;

use super::JobId;
use super::openapi::{Incomplete, JobIdParameter, JobNotFound, JobTracks, Outage};
use crate::openapi::{AnswerKey, SectorParameter};
use crate::problem::Problem;
use crate::request;
use crate::routes::App;

/// Get a job's tracks
///
/// In the format that it was submitted with, and in the order of its sectors. One `sector` can be fetched as soon as it is done, and all once the job is.
#[utoipa::path(
    get,
    path = "/v1/jobs/{id}/tracks",
    operation_id = "getJobTracks",
    tag = "jobs",
    params(JobIdParameter, SectorParameter),
    responses(JobTracks, JobNotFound, Incomplete, Outage)
)]
pub async fn tracks(State(app): State<App>, id: JobId, uri: Uri) -> Result<Response, Problem> {
    send(&app, &id, &uri, Artifact::Tracks).await
}

/// Get a job's answer key
///
/// Its events are in the order of its sectors, and within each in order of time. One `sector` can be fetched as soon as it is done, and all once the job is.
#[utoipa::path(get, path = "/v1/jobs/{id}/events", operation_id = "getJobEvents", tag = "jobs",
    params(JobIdParameter, SectorParameter),
    responses((status = 200, description = "The answer key.", body = AnswerKey), JobNotFound, Incomplete, Outage))]
pub async fn events(State(app): State<App>, id: JobId, uri: Uri) -> Result<Response, Problem> {
    send(&app, &id, &uri, Artifact::Events).await
}

async fn send(app: &App, id: &JobId, uri: &Uri, part: Artifact) -> Result<Response, Problem> {
    let sector = read_sector(&Value::from_pairs(request::query(uri)))?;
    let download = app.jobs.download(&id.0, part, sector).await;
    let Download { media_type, length, bytes } =
        download.map_err(|error| id.problem(app, error))?;
    let job = id.0.clone();
    let bytes =
        bytes.inspect_err(move |error| tracing::error!(job, %error, "a result was broken off"));
    let head = [(CONTENT_TYPE, media_type.to_owned()), (CONTENT_LENGTH, length.to_string())];
    Ok((head, Body::from_stream(bytes)).into_response())
}

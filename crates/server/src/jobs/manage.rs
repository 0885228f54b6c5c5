//! Submits, lists, cancels and removes jobs.

use axum::Json;
use axum::extract::State;
use axum::http::header::LOCATION;
use axum::http::{StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use swarmtrack_jobs::{JobOptions, JobSpec, JobStatus};
use swarmtrack_run::{both, read_plan, thinning_notice};
use tracing::Instrument;
use utoipa::ToSchema;

use super::JobId;
use super::openapi::{JobIdParameter, JobNotFound, JobParameters, Outage};
use crate::live::NoQuery;
use crate::openapi::{BodyRefusals, Refusals};
use crate::problem::Problem;
use crate::request::{self, Upload};
use crate::routes::App;

/// How a job stands, and where its results are.
#[derive(Debug, Serialize, ToSchema)]
#[schema(as = Job)]
pub struct JobBody {
    #[serde(flatten)]
    #[schema(inline)]
    status: JobStatus,
    #[schema(inline)]
    links: JobLinks,
    /// Only in the answer to its submission: what was accepted, but may not be what was meant.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    warnings: Option<Vec<String>>,
}

/// Paths on any server, led by this one's `base_path`.
#[derive(Debug, Serialize, ToSchema)]
#[schema(as = JobLinks)]
struct JobLinks {
    #[serde(rename = "self")]
    itself: String,
    tracks: String,
    events: String,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct JobList {
    /// Oldest first.
    jobs: Vec<JobBody>,
}

fn describe(app: &App, status: JobStatus) -> JobBody {
    let itself = format!("{}/v1/jobs/{}", app.base_path, status.id);
    let [tracks, events] = ["tracks", "events"].map(|part| format!("{itself}/{part}"));
    JobBody { status, links: JobLinks { itself, tracks, events }, warnings: None }
}

/// Submit a job
///
/// Its sectors are flown by workers, or without NATS by this server. The limits on a mission apply to each sector.
#[utoipa::path(post, path = "/v1/jobs", operation_id = "postJob", tag = "jobs",
    params(JobParameters),
    request_body(content((swarmtrack_mission::Mission = "application/json"), (swarmtrack_mission::Mission = "application/yaml"))),
    responses((status = 202, description = "It is queued.", body = JobBody,
        headers(("Location" = String, description = "Its path."))), Refusals, BodyRefusals))]
pub async fn submit(
    State(app): State<App>,
    uri: Uri,
    upload: Upload,
) -> Result<impl IntoResponse, Problem> {
    let shared = app.clone();
    let read = move || {
        let plan = read_plan(Some(upload.parse()?), Vec::new());
        let (plan, job_options) = both(plan, JobOptions::read(request::query(&uri)))?;
        let largest_sector = swarmtrack_jobs::admit(&shared.limits, &plan, &job_options)?;
        shared.temp_disk.reserve(&largest_sector, &job_options.options)?;
        let notice = thinning_notice(&plan, &job_options.options);
        let spec = JobSpec::new(&plan, job_options);
        Ok((spec, plan.warnings.into_iter().chain(notice).collect(), upload))
    };
    let (spec, warnings, upload) = app.parse_pool.run(read).await?;
    // Spawned, so that a client that disconnects cannot cancel it halfway. Holding the upload keeps
    // the spec's memory counted against `limits.all_bodies_bytes`.
    let jobs = app.jobs.clone();
    let submit = async move {
        let _upload = upload;
        jobs.submit(spec).await
    };
    let status = tokio::spawn(submit.in_current_span()).await.map_err(|_| {
        Problem::new(StatusCode::INTERNAL_SERVER_ERROR, "the server failed: see its log")
    })??;
    let described = JobBody { warnings: Some(warnings), ..describe(&app, status) };
    Ok((StatusCode::ACCEPTED, [(LOCATION, described.links.itself.clone())], Json(described)))
}

/// List the jobs
#[utoipa::path(get, path = "/v1/jobs", operation_id = "listJobs", tag = "jobs",
    responses((status = 200, description = "Those of all servers.", body = JobList), Outage))]
pub async fn list(State(app): State<App>, _: NoQuery) -> Result<Json<JobList>, Problem> {
    Ok(Json(JobList {
        jobs: app.jobs.list().await?.into_iter().map(|it| describe(&app, it)).collect(),
    }))
}

/// See how a job stands
#[utoipa::path(get, path = "/v1/jobs/{id}", operation_id = "getJob", tag = "jobs",
    params(JobIdParameter), responses((status = 200, description = "Its status.", body = JobBody), JobNotFound, Outage))]
pub async fn status(
    State(app): State<App>,
    id: JobId,
    _: NoQuery,
) -> Result<Json<JobBody>, Problem> {
    let status = app.jobs.status(&id.0).await.map_err(|error| id.problem(&app, error))?;
    Ok(Json(describe(&app, status)))
}

/// Cancel a job, or remove one that has ended
#[utoipa::path(delete, path = "/v1/jobs/{id}", operation_id = "deleteJob", tag = "jobs",
    params(JobIdParameter),
    responses((status = 200, description = "It had not ended, and is canceled.", body = JobBody),
        (status = 204, description = "It had ended, and is gone with its results."), JobNotFound, Outage))]
pub async fn delete(State(app): State<App>, id: JobId, _: NoQuery) -> Result<Response, Problem> {
    Ok(match app.jobs.delete(&id.0).await.map_err(|error| id.problem(&app, error))? {
        Some(status) => Json(describe(&app, status)).into_response(),
        None => StatusCode::NO_CONTENT.into_response(),
    })
}

//! Submits, lists, cancels and removes jobs.

use axum::Json;
use axum::extract::State;
use axum::http::header::LOCATION;
use axum::http::{StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use swarmtrack_jobs::{Choices, Order, Status};
use swarmtrack_mission::Plan;
use swarmtrack_run::{both, check_reach, read_plan};
use tracing::Instrument;
use utoipa::ToSchema;

use super::openapi::{IdParameter, JobParameters, Missing, Outage};
use super::{Id, invalid};
use crate::limits::{Limits, raise};
use crate::live::NoQuery;
use crate::openapi::{BodyRefusals, Refusals};
use crate::problem::Problem;
use crate::request::{self, Upload};
use crate::routes::App;

/// How a job stands, and where its results are.
#[derive(Debug, Serialize, ToSchema)]
#[schema(as = Job)]
pub struct Described {
    #[serde(flatten)]
    #[schema(inline)]
    status: Status,
    #[schema(inline)]
    links: Links,
    /// Only in the answer to its submission: what was accepted, but may not be what was meant.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    warnings: Option<Vec<String>>,
}

/// Paths on any server.
#[derive(Debug, Serialize, ToSchema)]
#[schema(as = JobLinks)]
struct Links {
    #[serde(rename = "self")]
    itself: String,
    tracks: String,
    events: String,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct JobList {
    /// Oldest first.
    jobs: Vec<Described>,
}

fn describe(status: Status) -> Described {
    let itself = format!("/v1/jobs/{}", status.id);
    let [tracks, events] = ["tracks", "events"].map(|part| format!("{itself}/{part}"));
    Described { status, links: Links { itself, tracks, events }, warnings: None }
}

/// Submit a job
///
/// Its sectors are flown by workers, or without NATS by this server. The limits on a mission apply to each sector.
#[utoipa::path(post, path = "/v1/jobs", operation_id = "postJob", tag = "jobs",
    params(JobParameters),
    request_body(content((swarmtrack_mission::Mission = "application/json"), (swarmtrack_mission::Mission = "application/yaml"))),
    responses((status = 202, description = "It is queued.", body = Described,
        headers(("Location" = String, description = "Its path."))), Refusals, BodyRefusals))]
pub async fn submit(
    State(app): State<App>,
    uri: Uri,
    upload: Upload,
) -> Result<impl IntoResponse, Problem> {
    let shared = app.clone();
    let read = move || {
        let plan = read_plan(Some(upload.parse()?), Vec::new());
        let (plan, choices) = both(plan, Choices::read(request::query(&uri)))?;
        admit(&shared, &plan, &choices)?;
        Ok((Order::new(&plan, choices), plan.warnings, upload))
    };
    let (order, warnings, upload) = app.readers.run(read).await?;
    // A client that leaves must not stop it halfway. The upload stands for the order's memory.
    let submit = async move {
        let _upload = upload;
        app.jobs.submit(order).await
    };
    let status = tokio::spawn(submit.in_current_span()).await.map_err(|_| {
        Problem::new(StatusCode::INTERNAL_SERVER_ERROR, "the server failed: see its log")
    })??;
    let described = Described { warnings: Some(warnings), ..describe(status) };
    Ok((StatusCode::ACCEPTED, [(LOCATION, described.links.itself.clone())], Json(described)))
}

/// Holds the costliest sector to the limits of one run.
fn admit(app: &App, plan: &Plan, choices: &Choices) -> Result<(), Problem> {
    let options = &choices.options;
    let (sectors, most) = (plan.mission.sectors, app.limits.queued_sectors);
    if u64::from(sectors) > most {
        let raise = raise("queued_sectors");
        let message =
            format!("this server queues at most {most}, not {sectors}; use fewer, or {raise}");
        return Err(invalid("sectors", message).into());
    }
    check_reach(plan, options)?;
    let greatest = plan.sector_outlines().into_iter().max_by_key(|it| it.drones);
    let greatest = plan.sector(greatest.map_or(0, |it| it.sector))?;
    let admit = if choices.keeps_key() { Limits::admit_with_key } else { Limits::admit };
    admit(&app.limits, &greatest)?;
    app.temp_disk.reserve(&greatest, options)?;
    Ok(())
}

/// List the jobs
#[utoipa::path(get, path = "/v1/jobs", operation_id = "listJobs", tag = "jobs",
    responses((status = 200, description = "Those of all servers.", body = JobList), Outage))]
pub async fn list(State(app): State<App>, _: NoQuery) -> Result<Json<JobList>, Problem> {
    Ok(Json(JobList { jobs: app.jobs.list().await?.into_iter().map(describe).collect() }))
}

/// See how a job stands
#[utoipa::path(get, path = "/v1/jobs/{id}", operation_id = "getJob", tag = "jobs",
    params(IdParameter), responses((status = 200, description = "Its status.", body = Described), Missing, Outage))]
pub async fn status(
    State(app): State<App>,
    id: Id,
    _: NoQuery,
) -> Result<Json<Described>, Problem> {
    let status = app.jobs.status(&id.0).await.map_err(|error| id.problem(&app, error))?;
    Ok(Json(describe(status)))
}

/// Cancel a job, or remove one that has ended
#[utoipa::path(delete, path = "/v1/jobs/{id}", operation_id = "deleteJob", tag = "jobs",
    params(IdParameter),
    responses((status = 200, description = "It had not ended, and is canceled.", body = Described),
        (status = 204, description = "It had ended, and is gone with its results."), Missing, Outage))]
pub async fn delete(State(app): State<App>, id: Id, _: NoQuery) -> Result<Response, Problem> {
    Ok(match app.jobs.delete(&id.0).await.map_err(|error| id.problem(&app, error))? {
        Some(status) => Json(describe(status)).into_response(),
        None => StatusCode::NO_CONTENT.into_response(),
    })
}

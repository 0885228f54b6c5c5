//! The routes of jobs, and the worker's process. `swarmtrack-jobs` does the work; this module speaks HTTP.

pub mod manage;
pub mod openapi;
pub mod results;
mod worker;

use axum::Router;
use axum::extract::{FromRequestParts, Path};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::routing::get;
use swarmtrack_jobs::{Backend, Bounds, Error, Jobs};
use swarmtrack_mission::input::{self, Value};
pub use worker::work;

use crate::limits::raise;
use crate::problem::Problem;
use crate::routes::App;
use crate::{Limits, ServeError, Settings};

pub fn routes() -> Router<App> {
    Router::new()
        .route("/v1/jobs", get(manage::list).post(manage::submit))
        .route("/v1/jobs/{id}", get(manage::status).delete(manage::delete))
        .route("/v1/jobs/{id}/tracks", get(results::tracks))
        .route("/v1/jobs/{id}/events", get(results::events))
}

/// The broker and the store of the settings, or else this process.
async fn backend(settings: &Settings) -> Result<Backend, ServeError> {
    let (terms, ask_machine) = (settings.jobs.terms(), settings.jobs.machine_credentials);
    match (&settings.nats, &settings.store) {
        (Some(nats), Some(store)) => Ok(Backend::connect(nats, store, ask_machine, terms).await?),
        (None, None) => Ok(Backend::local(terms)),
        _ => Err(ServeError::HalfACluster),
    }
}

pub async fn open(settings: &Settings) -> Result<Jobs, ServeError> {
    let backend = backend(settings).await?;
    let bounds = bounds(&settings.limits, backend.is_local());
    Ok(Jobs::new(backend, bounds))
}

fn bounds(limits: &Limits, is_local: bool) -> Bounds {
    let room_bytes = if is_local { limits.temp_bytes } else { u64::MAX };
    Bounds {
        jobs: limits.jobs,
        queued_sectors: limits.queued_sectors,
        job_bytes: limits.job_bytes,
        all_jobs_bytes: limits.all_jobs_bytes.min(room_bytes),
        downloads: limits.downloads,
        keep: limits.keep_jobs,
        idle: limits.job_idle,
    }
}

/// Whoever asks for readiness may have no token, so this names no address.
pub fn check_ready(jobs: &Jobs) -> Result<(), Problem> {
    jobs.check_ready().map_err(|error| {
        let what = if matches!(error, Error::Store { .. }) { "the store" } else { "NATS" };
        Problem::new(StatusCode::SERVICE_UNAVAILABLE, format!("{what} cannot be used: see the log"))
    })
}

/// The id in the path, which need not be a job's.
pub struct Id(String);

impl FromRequestParts<App> for Id {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Problem> {
        let id = Path::<String>::from_request_parts(parts, app).await;
        Ok(Self(id.map(|Path(id)| id).unwrap_or_default()))
    }
}

impl Id {
    fn problem(&self, app: &App, error: Error) -> Problem {
        let Error::NoSuchJob = error else { return error.into() };
        let mut detail = format!(
            "there is no job {}: /v1/jobs lists them, and one that has ended is kept for {} s",
            Value::Text(self.0.clone()),
            app.limits.keep_jobs.as_secs()
        );
        if app.jobs.is_local() {
            detail +=
                ". This server has no NATS, so any job from before its start has ended with it";
        }
        Problem::new(StatusCode::NOT_FOUND, detail)
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let mut detail = error.to_string();
        let status = match error {
            Error::Broker { .. } | Error::Store { .. } | Error::Contended => {
                StatusCode::SERVICE_UNAVAILABLE
            }
            Error::Full { limit, .. } => {
                detail += &format!(", or {}", raise(limit));
                StatusCode::SERVICE_UNAVAILABLE
            }
            Error::NoSuchJob => StatusCode::NOT_FOUND,
            Error::NoSuchSector(_) => return invalid("sector", detail).into(),
            Error::NotWhole(_) => StatusCode::CONFLICT,
            Error::Unreadable(_) => {
                tracing::error!("{detail}");
                StatusCode::INTERNAL_SERVER_ERROR
            }
        };
        Self::new(status, detail)
    }
}

fn invalid(path: &str, message: String) -> input::Error {
    input::Error::Invalid(vec![input::Problem { path: path.into(), message }])
}

//! The routes of jobs. `swarmtrack-jobs` does the work; this module speaks HTTP.

pub mod manage;
pub mod openapi;
pub mod results;

use axum::Router;
use axum::extract::{FromRequestParts, Path};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::routing::get;
use swarmtrack_input::{self as input, Value};
use swarmtrack_jobs::{Error, Jobs};
use swarmtrack_settings::raise;

use crate::problem::Problem;
use crate::routes::App;

pub fn routes() -> Router<App> {
    Router::new()
        .route("/v1/jobs", get(manage::list).post(manage::submit))
        .route("/v1/jobs/{id}", get(manage::status).delete(manage::delete))
        .route("/v1/jobs/{id}/tracks", get(results::tracks))
        .route("/v1/jobs/{id}/events", get(results::events))
}

/// Readiness needs no token, so the error names no address.
pub fn check_ready(jobs: &Jobs) -> Result<(), Problem> {
    jobs.check_ready().and_then(|()| jobs.check_writable()).map_err(|error| {
        let what = if matches!(error, Error::Store { .. }) { "the store" } else { "NATS" };
        Problem::new(StatusCode::SERVICE_UNAVAILABLE, format!("{what} cannot be used: see the log"))
    })
}

/// The job id in the path. It is not checked yet.
pub struct JobId(String);

impl FromRequestParts<App> for JobId {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Problem> {
        let id = Path::<String>::from_request_parts(parts, app).await;
        Ok(Self(id.map(|Path(id)| id).unwrap_or_default()))
    }
}

impl JobId {
    fn problem(&self, app: &App, error: Error) -> Problem {
        let Error::NoSuchJob = error else { return error.into() };
        let mut detail = format!(
            "there is no job {}: {}/v1/jobs lists them, and one that has ended is kept for {} s",
            Value::Text(self.0.clone()),
            app.base_path,
            app.limits.keep_jobs.as_secs()
        );
        if app.jobs.end_with_server() {
            detail += ". This server has neither NATS nor --state, so any job from before its start has ended with it";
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
            Error::NoSuchSector(_) => {
                let problem = input::Problem { path: "sector".into(), message: detail };
                return input::Error::Invalid(vec![problem]).into();
            }
            Error::Incomplete(_) => StatusCode::CONFLICT,
            Error::Unreadable(_) => {
                tracing::error!("{detail}");
                StatusCode::INTERNAL_SERVER_ERROR
            }
        };
        Self::new(status, detail)
    }
}

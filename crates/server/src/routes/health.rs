//! Liveness and readiness. They use no thread pool, so they answer under any load.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::Serialize;
use utoipa::ToSchema;

use super::App;
use crate::problem::Problem;

/// The server is alive.
#[derive(Debug, Serialize, ToSchema)]
pub struct Health {
    #[schema(schema_with = crate::openapi::tags::ok)]
    status: &'static str,
}

/// Liveness
#[utoipa::path(get, path = "/healthz", operation_id = "getHealth", tag = "service",
    responses((status = 200, description = "The server is alive.", body = Health)))]
pub async fn alive() -> Json<Health> {
    Json(Health { status: "ok" })
}

/// Readiness
///
/// A busy server is still ready: it answers, and says when to try again.
#[utoipa::path(get, path = "/readyz", operation_id = "getReadiness", tag = "service",
    responses((status = 200, description = "The server takes requests.", body = Health),
        (status = 503, description = "The server is stopping, cannot use its NATS, or cannot write to its store or its state folder.", body = Problem, content_type = "application/problem+json")))]
pub async fn ready(State(app): State<App>) -> Result<Json<Health>, Problem> {
    if app.shutdown.is_requested() {
        return Err(Problem::new(StatusCode::SERVICE_UNAVAILABLE, "the server is stopping"));
    }
    if app.state.is_failing() {
        let detail = "the state folder cannot be written: see the log";
        return Err(Problem::new(StatusCode::SERVICE_UNAVAILABLE, detail));
    }
    crate::jobs::check_ready(&app.jobs)?;
    Ok(alive().await)
}

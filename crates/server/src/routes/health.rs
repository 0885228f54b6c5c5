//! Liveness. It needs no worker, so it answers under any load.

use axum::Json;
use serde::Serialize;
use utoipa::ToSchema;

/// The server is alive.
#[derive(Debug, Serialize, ToSchema)]
pub struct Health {
    /// Always `ok`.
    #[schema(example = "ok")]
    status: &'static str,
}

/// Liveness
#[utoipa::path(get, path = "/healthz", operation_id = "getHealth", tag = "service",
    responses((status = 200, description = "The server is alive.", body = Health)))]
pub async fn alive() -> Json<Health> {
    Json(Health { status: "ok" })
}

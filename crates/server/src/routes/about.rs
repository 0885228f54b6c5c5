//! What the server is, and what it has done.

use axum::Json;
use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use serde::Serialize;
use swarmtrack_settings::Setting;
use utoipa::ToSchema;

use super::App;
use crate::telemetry;

/// The parts of swarmtrack that a client may want to ask for before it relies on them.
const FEATURES: &[&str] = &["tracks", "simulations", "events", "feeds", "jobs"];

/// This server.
#[derive(Debug, Serialize, ToSchema)]
pub struct Info {
    /// Of swarmtrack. One version gives the same bytes for the same mission.
    #[schema(example = "0.1.0")]
    version: &'static str,
    /// The parts that are built in. With `proj`, there are EPSG coordinate systems. With `nats`,
    /// jobs go to workers and outlive this server.
    features: Vec<&'static str>,
    /// The settings under `[limits]`, by their keys.
    #[schema(value_type = BTreeMap<String, f64>)]
    limits: serde_json::Value,
    /// The names of the feeds that a simulation can push to.
    feeds: Vec<String>,
    /// The address of the viewer's map style, unless the config turns it off.
    #[schema(required)]
    map_style: Option<String>,
}

/// Version, features and limits
#[utoipa::path(get, path = "/v1/info", operation_id = "getInfo", tag = "service",
    responses((status = 200, description = "This server.", body = Info)))]
pub async fn info(State(app): State<App>) -> Json<Info> {
    Json(Info {
        version: env!("CARGO_PKG_VERSION"),
        features: FEATURES
            .iter()
            .copied()
            .chain(swarmtrack_geodesy::epsg::IS_BUILT.then_some("proj"))
            .chain((!app.jobs.is_local()).then_some("nats"))
            .collect(),
        limits: app.limits.to_config(),
        feeds: app.feeds.names(),
        map_style: app.viewer.map_style.as_deref().map(String::from),
    })
}

/// Metrics
#[utoipa::path(get, path = "/metrics", operation_id = "getMetrics", tag = "service",
    responses((status = 200, description = "Prometheus's text format.", body = String)))]
pub async fn metrics(State(app): State<App>) -> impl IntoResponse {
    app.simulations.measure_lag();
    ([(CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], telemetry::render())
}

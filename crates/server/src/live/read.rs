//! What a simulation is like at this moment.

use axum::body::{Body, Bytes};
use axum::extract::State;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::http::{StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use futures_util::stream;
use serde::Serialize;
use swarmtrack_input::{self as input, Error, Value};
use swarmtrack_live::parameters::{VIEW, read_run, read_view};
use swarmtrack_live::{GroupsJson, GroupsSnapshot, RequestError, SceneSnapshot, Simulation, View};
use swarmtrack_output::Format;
use swarmtrack_run::Kinds;

use super::openapi::{
    OtherRun, RunParameter, SimulationIdParameter, SimulationNotFound, ViewParameters,
};
use super::{NoQuery, PathSimulation, check_run, read_query};
use crate::openapi::{EventList, FrameMessage, KindsParameter, Refusals, Scene};
use crate::problem::Problem;
use crate::request;
use crate::routes::App;

const JSON: &str = "application/json";

/// The server takes this much of a large body at a time.
const PIECE_BYTES: usize = 64 * 1024;

/// Get the newest frame
#[utoipa::path(get, path = "/v1/simulations/{id}/positions", operation_id = "getPositions", tag = "simulations",
    params(SimulationIdParameter, ViewParameters),
    responses((status = 200, description = "The frame in one chunk.", body = FrameMessage, content_type = "application/geo+json"),
        SimulationNotFound, Refusals))]
pub async fn positions(
    PathSimulation(simulation): PathSimulation,
    uri: Uri,
) -> Result<Response, Problem> {
    let view = read_query(request::query(&uri), VIEW, read_view)?;
    check_flocks(&simulation, &view).await?;
    let encoded = simulation.channel(view).encode(&simulation.newest()).await;
    let encoded = encoded
        .map_err(|error| Problem::new(StatusCode::INTERNAL_SERVER_ERROR, error.to_string()))?;
    let whole: Bytes = encoded.chunks(0).next().unwrap_or_default();
    let pieces = (0..whole.len()).step_by(PIECE_BYTES).map(move |start| {
        // Until the last piece is sent, the frame counts against `limits.all_frames_bytes`.
        let _held = &encoded;
        Ok::<_, std::convert::Infallible>(whole.slice(start..whole.len().min(start + PIECE_BYTES)))
    });
    Ok(uncached(Format::GeoJson.media_type(), Body::from_stream(stream::iter(pieces))))
}

/// List the groups
#[utoipa::path(get, path = "/v1/simulations/{id}/groups", operation_id = "getGroups", tag = "simulations",
    params(SimulationIdParameter), responses((status = 200, description = "Who flies with whom.", body = GroupsJson), SimulationNotFound))]
pub async fn groups(
    State(app): State<App>,
    PathSimulation(simulation): PathSimulation,
    _: NoQuery,
) -> Result<Response, Problem> {
    let copy = simulation.inspect(GroupsSnapshot::take).await?;
    write(&app, JSON, move || copy.to_json(&simulation)).await
}

/// Get what is in force
///
/// The airspace, zones, routes, patterns, effectors, pads and tethers, with the wind and each flock's rules.
#[utoipa::path(get, path = "/v1/simulations/{id}/scene", operation_id = "getScene", tag = "simulations",
    params(SimulationIdParameter),
    responses((status = 200, description = "The scene.", body = Scene, content_type = "application/geo+json"), SimulationNotFound))]
pub async fn scene(
    State(app): State<App>,
    PathSimulation(simulation): PathSimulation,
    _: NoQuery,
) -> Result<Response, Problem> {
    let copy = simulation.inspect(SceneSnapshot::take).await?;
    write(&app, Format::GeoJson.media_type(), move || copy.to_json(&simulation)).await
}

/// Get the mission as flown
///
/// It has every accepted command, and the time flown as `duration_s`. Posting it to `/v1/tracks` reproduces the flight.
#[utoipa::path(get, path = "/v1/simulations/{id}/mission", operation_id = "getMission", tag = "simulations",
    params(SimulationIdParameter), responses((status = 200, description = "The resolved mission.", body = swarmtrack_mission::Mission), SimulationNotFound))]
pub async fn mission(
    State(app): State<App>,
    PathSimulation(simulation): PathSimulation,
    _: NoQuery,
) -> Result<Response, Problem> {
    let flown = simulation.inspect(|run, t_s| run.mission_flown(t_s)).await?;
    write(&app, JSON, move || flown).await
}

/// Get the newest events
///
/// They come from a bounded log of the answer key.
#[utoipa::path(get, path = "/v1/simulations/{id}/events", operation_id = "getEvents", tag = "simulations",
    params(SimulationIdParameter, KindsParameter, RunParameter, ("after" = Option<u64>, Query, nullable = false, description = "Only events whose `n` is greater. Left out: all that are kept.")),
    responses((status = 200, description = "The events.", body = EventList),
        (status = 410, description = "Some events after that one are no longer kept.", body = Problem, content_type = "application/problem+json"),
        OtherRun, SimulationNotFound, Refusals))]
pub async fn events(
    State(app): State<App>,
    PathSimulation(simulation): PathSimulation,
    uri: Uri,
) -> Result<Response, Problem> {
    let (after, kinds, run) =
        read_query(request::query(&uri), &["after", "kinds", "run"], |given| {
            (given.whole("after", 0..=u64::MAX), Kinds::read(given.get("kinds")), read_run(given))
        })?;
    check_run(&simulation, run)?;
    let events = simulation.events(after);
    let events = events.map_err(|gone| Problem::new(StatusCode::GONE, gone.to_string()))?;
    let failed = |error| Problem::new(StatusCode::INTERNAL_SERVER_ERROR, format!("{error}"));
    let text = app.live_pool.run(move || events.to_json(&kinds).map_err(failed)).await?;
    Ok(uncached(JSON, text.into()))
}

/// Refuses a view of a flock that does not exist. A misspelled name would otherwise just give empty
/// frames.
pub(super) async fn check_flocks(simulation: &Simulation, view: &View) -> Result<(), Problem> {
    find_unknown_flock(simulation, view, "flock").await?.map_or(Ok(()), |error| Err(error.into()))
}

/// The refusal, under `path`, of the view's first flock that does not exist.
pub(super) async fn find_unknown_flock(
    simulation: &Simulation,
    view: &View,
    path: &str,
) -> Result<Option<Error>, RequestError> {
    let roster = simulation.newest().frame.roster.clone();
    let mut names = view.flocks.clone();
    names.retain(|name| roster.find_flocks(name).is_none());
    if names.is_empty() {
        return Ok(None);
    }
    let unknown =
        move |run: &swarmtrack_run::Run, _| names.into_iter().find(|name| !run.expects_flock(name));
    let Some(name) = simulation.inspect(unknown).await? else { return Ok(None) };
    let known: Vec<&str> = roster.entries().iter().take(10).map(|entry| &*entry.name).collect();
    let message =
        format!("there is no flock {}; name one such as {}", Value::Text(name), known.join(", "));
    Ok(Some(Error::Invalid(vec![input::Problem { path: path.into(), message }])))
}

/// Encodes JSON on the thread pool, since it can be megabytes long.
async fn write<T: Serialize>(
    app: &App,
    media_type: &'static str,
    make: impl FnOnce() -> T + Send + 'static,
) -> Result<Response, Problem> {
    let text = move || Ok(serde_json::to_vec(&make()).expect("plain data always serializes"));
    Ok(uncached(media_type, app.live_pool.run(text).await?.into()))
}

fn uncached(media_type: &'static str, body: Body) -> Response {
    ([(CONTENT_TYPE, media_type), (CACHE_CONTROL, "no-store")], body).into_response()
}

//! Creates, lists, paces and deletes simulations.

use axum::Json;
use axum::extract::State;
use axum::http::header::LOCATION;
use axum::http::{StatusCode, Uri};
use axum::response::IntoResponse;
use serde::Serialize;
use swarmtrack_input as input;
use swarmtrack_live::parameters::{PACE, STEP, read_id, read_pace, read_until};
use swarmtrack_live::{Pace, RestoringStatus, Simulation, SimulationStatus, StartOptions, Starter};
use swarmtrack_run::{Pairs, both};
use swarmtrack_settings::BasePath;
use tokio::task::spawn_blocking;
use utoipa::ToSchema;

use super::openapi::{PaceBody, PaceParameters, SimulationIdParameter, SimulationNotFound};
use super::{NoQuery, PathId, PathSimulation, not_found, not_stored, read_query};
use crate::openapi::{BodyRefusals, Refusals};
use crate::problem::Problem;
use crate::request::{self, Upload};
use crate::routes::App;

/// How a simulation stands, and where its parts are.
#[derive(Debug, Serialize, ToSchema)]
#[schema(as = Simulation)]
pub struct SimulationBody {
    #[serde(flatten)]
    #[schema(inline)]
    status: SimulationStatus,
    #[schema(inline)]
    links: Links,
}

/// Paths on this server, led by its `base_path`.
#[derive(Debug, Serialize, ToSchema)]
struct Links {
    #[serde(rename = "self")]
    itself: String,
    live: String,
    positions: String,
    groups: String,
    scene: String,
    mission: String,
    commands: String,
    events: String,
    key: String,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct SimulationList {
    /// Oldest first.
    simulations: Vec<SimulationBody>,
    /// Stored simulations that are still catching up after a restart, if any. They answer 503.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(inline)]
    restoring: Vec<RestoringStatus>,
}

fn describe(base_path: &BasePath, simulation: &Simulation) -> SimulationBody {
    let itself = format!("{base_path}/v1/simulations/{}", simulation.id());
    let [live, positions, groups, scene, mission, commands, events, key] =
        ["live", "positions", "groups", "scene", "mission", "commands", "events", "key"]
            .map(|part| format!("{itself}/{part}"));
    let links = Links { itself, live, positions, groups, scene, mission, commands, events, key };
    SimulationBody { status: simulation.status(), links }
}

/// Start a simulation
///
/// It runs against the clock, and without `duration_s` until it is deleted.
#[utoipa::path(post, path = "/v1/simulations", operation_id = "postSimulation", tag = "simulations",
    params(PaceParameters,
        ("id" = Option<String>, Query, nullable = false, pattern = "^[a-z0-9_-]{1,64}$", description = "Its name in paths. Left out: a random one."),
        ("feed" = Option<Vec<String>>, Query, description = "A feed of the server's config to push the reports to. It may repeat.")),
    request_body(content((swarmtrack_mission::Mission = "application/json"), (swarmtrack_mission::Mission = "application/yaml"))),
    responses((status = 201, description = "It has started.", body = SimulationBody,
        headers(("Location" = String, description = "Its path."))),
        (status = 409, description = "Another simulation has this `id`.", body = Problem, content_type = "application/problem+json"),
        Refusals, BodyRefusals))]
pub async fn create(
    State(app): State<App>,
    uri: Uri,
    upload: Upload,
) -> Result<impl IntoResponse, Problem> {
    let (limits, feeds) = (app.limits, app.feeds.clone());
    let read = move || {
        let plan = swarmtrack_live::plan(&limits, Some(upload.parse()?), Vec::new());
        // It is the one parameter that may repeat.
        let (names, rest): (Pairs, Pairs) =
            request::query(&uri).into_iter().partition(|(key, _)| input::spells(key, "feed"));
        let names: Vec<String> = names.into_iter().map(|(_, name)| name).collect();
        let read = |given: &input::Object| (read_id(given), read_pace(given).over(Pace::default()));
        let (plan, (id, pace)) =
            both(plan, read_query(rest, &[PACE, &["id", "feed"]].concat(), read))?;
        let feeds = feeds.choose(&names, &plan)?;
        Ok((plan, StartOptions { id, pace, feeds, starter: Starter::Request }))
    };
    let (plan, options) = app.parse_pool.run(read).await?;
    let base_path = app.base_path.clone();
    let described = super::start(&app, plan, options, move |it| describe(&base_path, &it)).await?;
    Ok((StatusCode::CREATED, [(LOCATION, described.links.itself.clone())], Json(described)))
}

/// List the simulations
#[utoipa::path(get, path = "/v1/simulations", operation_id = "listSimulations", tag = "simulations",
    responses((status = 200, description = "All, with those that have lately ended.", body = SimulationList)))]
pub async fn list(State(app): State<App>, _: NoQuery) -> Json<SimulationList> {
    let restoring = app.simulations.restoring(None).await;
    let simulations =
        app.simulations.list().iter().map(|it| describe(&app.base_path, it)).collect();
    Json(SimulationList { simulations, restoring })
}

/// See how a simulation stands
#[utoipa::path(get, path = "/v1/simulations/{id}", operation_id = "getSimulation", tag = "simulations",
    params(SimulationIdParameter), responses((status = 200, description = "Its status.", body = SimulationBody), SimulationNotFound))]
pub async fn status(
    State(app): State<App>,
    PathSimulation(simulation): PathSimulation,
    _: NoQuery,
) -> Json<SimulationBody> {
    Json(describe(&app.base_path, &simulation))
}

/// Pause, resume, step, or change the time scale
///
/// None of them changes the motion. A step is answered once it has reached its time, and stops if its client leaves. A simulation that has ended stays as it is.
#[utoipa::path(patch, path = "/v1/simulations/{id}", operation_id = "patchSimulation", tag = "simulations",
    params(SimulationIdParameter), request_body = PaceBody,
    responses((status = 200, description = "Its status afterward.", body = SimulationBody),
        (status = 409, description = "`until_s` is in the past, another step is in progress, or another request has interrupted this one.", body = Problem, content_type = "application/problem+json"),
        SimulationNotFound, Refusals, BodyRefusals))]
pub async fn change(
    State(app): State<App>,
    PathSimulation(simulation): PathSimulation,
    _: NoQuery,
    upload: Upload,
) -> Result<Json<SimulationBody>, Problem> {
    let read = move || {
        let names = [PACE, STEP].concat();
        let reading = input::read(&upload.parse()?, |root| {
            let given = root.object(&names)?;
            let change = read_pace(&given);
            Some((change, read_until(&given, change)))
        });
        Ok(reading?.value)
    };
    match app.live_pool.run(read).await? {
        (change, None) => simulation.change_pace(change).await?.map_err(not_stored)?,
        (change, Some(until_s)) => simulation.step(until_s, change.time_scale).await??,
    }
    Ok(Json(describe(&app.base_path, &simulation)))
}

/// Stop and forget a simulation
///
/// Its sockets are closed with 4000.
#[utoipa::path(delete, path = "/v1/simulations/{id}", operation_id = "deleteSimulation", tag = "simulations",
    params(SimulationIdParameter), responses((status = 204, description = "It is gone."), SimulationNotFound))]
pub async fn delete(
    State(app): State<App>,
    PathId(id): PathId,
    _: NoQuery,
) -> Result<StatusCode, Problem> {
    let (simulations, wanted) = (app.simulations.clone(), id.clone());
    let deleted = spawn_blocking(move || simulations.delete_by_id(&wanted)).await;
    let was_there = deleted.map_err(Into::into).flatten().map_err(not_stored)?;
    if was_there { Ok(StatusCode::NO_CONTENT) } else { Err(not_found(&app, id)) }
}

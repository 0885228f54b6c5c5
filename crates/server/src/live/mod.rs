//! The routes of simulations. `swarmtrack-live` flies them; this module speaks HTTP and WebSocket.

pub mod commands;
mod farewell;
pub mod manage;
pub mod openapi;
pub mod read;
mod session;
#[cfg(test)]
mod tests;
pub mod upgrade;

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use axum::Router;
use axum::extract::{FromRequestParts, Path};
use axum::http::request::Parts;
use axum::http::{StatusCode, Uri};
use axum::routing::{get, post};
use swarmtrack_live::{
    Bounds, LaunchError, NamedFeeds, Pace, Refused, Simulation, Simulations, Unanswered,
};
use swarmtrack_mission::input::{self, Error, Object, Value};
use swarmtrack_mission::{Defaults, Plan, overlay};
use swarmtrack_run::{Pairs, Run};

use crate::problem::Problem;
use crate::routes::App;
use crate::{Limits, request};

pub fn routes() -> Router<App> {
    Router::new()
        .route("/v1/live", get(upgrade::in_one_step))
        .route("/v1/simulations", get(manage::list).post(manage::create))
        .route(
            "/v1/simulations/{id}",
            get(manage::status).patch(manage::change).delete(manage::delete),
        )
        .route("/v1/simulations/{id}/live", get(upgrade::attach))
        .route("/v1/simulations/{id}/positions", get(read::positions))
        .route("/v1/simulations/{id}/groups", get(read::groups))
        .route("/v1/simulations/{id}/scene", get(read::scene))
        .route("/v1/simulations/{id}/mission", get(read::mission))
        .route("/v1/simulations/{id}/commands", post(commands::post))
        .route("/v1/simulations/{id}/events", get(read::events))
}

pub fn bounds(limits: &Limits) -> Bounds {
    Bounds {
        simulations: limits.simulations,
        drones: limits.simulation_drones,
        pairs_per_tick: limits.pairs_per_tick,
        kept_positions: limits.kept_positions,
        commands: limits.commands,
        mission_bytes: limits.body_bytes,
        frames_bytes: limits.all_frames_bytes,
        keep_finished: limits.keep_finished,
    }
}

/// Never ends. Without it, each client that crashed would hold a simulation's place for good.
pub async fn delete_idle(simulations: &Simulations, most: Duration) {
    loop {
        tokio::time::sleep((most / 20).min(Duration::from_secs(60))).await;
        simulations.delete_idle(most);
    }
}

/// Plans a run that may be endless, within the server's limits. It takes CPU.
pub fn plan(limits: &Limits, mission: Option<Value>, overrides: Pairs) -> Result<Plan, Error> {
    let plan = Plan::new(&overlay(mission, overrides)?, Defaults::endless(SystemTime::now()))?;
    swarmtrack_run::refuse_sectors(
        &plan,
        "remove sectors, or run `swarmtrack feed --sector` once for each",
    )?;
    bounds(limits).admit(plan.cost).map_err(|excess| {
        let message = format!("the simulation has {excess}");
        Error::Invalid(vec![input::Problem { path: plan.cost.heaviest(true).0.into(), message }])
    })?;
    limits.admit_commands(&plan)?;
    Ok(plan)
}

/// Places the flocks and flies the first tick, on a worker.
async fn launch<T: Send + 'static>(
    app: &App,
    plan: Plan,
    pace: Pace,
    feeds: NamedFeeds,
    keep: impl FnOnce(Arc<Simulation>) -> T + Send + 'static,
) -> Result<T, Problem> {
    let simulations = app.simulations.clone();
    simulations.check_room()?;
    let launch = move |reply: crate::workers::Reply<T>| {
        let launched = Run::start_live(plan)
            .map_err(Problem::from)
            .and_then(|run| Ok(simulations.launch(run, pace, None, feeds)?));
        let id = launched.as_ref().ok().map(|simulation| simulation.id().to_owned());
        // A client that has left never learns the id, so nobody would delete it.
        if let (Err(_), Some(id)) = (reply.send(launched.map(keep)), id) {
            simulations.delete(&id);
        }
    };
    app.readers.start(launch).await
}

/// Reads a query whose parameters are `names`.
fn read_query<T>(
    query: Pairs,
    names: &[&str],

    read: impl FnOnce(&Object) -> T,
) -> Result<T, Error> {
    let tree = Value::from_pairs(query);
    Ok(input::read(&tree, |root| Some(read(&root.object(names)?)))?.value)
}

/// The simulation that the path names.
pub struct Named(Arc<Simulation>);

impl FromRequestParts<App> for Named {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Problem> {
        let id = Path::<String>::from_request_parts(parts, app).await;
        let id = id.map(|Path(id)| id).unwrap_or_default();
        app.simulations.get(&id).map(Self).ok_or_else(|| {
            let detail = format!(
                "there is no simulation {}: /v1/simulations lists them; one that has finished is \
                 kept for {} s, and one that nobody uses for {} s",
                Value::Text(id),
                app.limits.keep_finished.as_secs(),
                app.limits.idle_simulation.as_secs()
            );
            Problem::new(StatusCode::NOT_FOUND, detail)
        })
    }
}

/// Refuses every query parameter.
pub struct NoQuery;

impl FromRequestParts<App> for NoQuery {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &App) -> Result<Self, Problem> {
        let uri: &Uri = &parts.uri;
        let Some((path, _)) = request::query(uri).into_iter().next() else { return Ok(Self) };
        let message =
            format!("{} {} takes no query parameters; remove it", parts.method, uri.path());
        Err(Error::Invalid(vec![input::Problem { path, message }]).into())
    }
}

impl From<LaunchError> for Problem {
    fn from(error: LaunchError) -> Self {
        let status = match error {
            LaunchError::Output(_) => StatusCode::INTERNAL_SERVER_ERROR,
            _ => StatusCode::SERVICE_UNAVAILABLE,
        };
        Self::new(status, error.to_string())
    }
}

impl From<Unanswered> for Problem {
    fn from(error: Unanswered) -> Self {
        let status = match error {
            Unanswered::Busy => StatusCode::SERVICE_UNAVAILABLE,
            Unanswered::Deleted => StatusCode::NOT_FOUND,
            Unanswered::Failed => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Self::new(status, error.to_string())
    }
}

impl From<Refused> for Problem {
    fn from(refused: Refused) -> Self {
        match refused {
            Refused::Invalid(error) => error.into(),
            Refused::Closed(detail) => Self::new(StatusCode::CONFLICT, detail),
        }
    }
}

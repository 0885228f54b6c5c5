//! The routes of simulations. `swarmtrack-live` flies them; this module speaks HTTP and WebSocket.

mod close_reason;
pub mod commands;
pub mod key;
pub mod manage;
pub mod openapi;
pub mod read;
mod session;
#[cfg(test)]
mod tests;
pub mod upgrade;

use std::io;
use std::sync::Arc;

use axum::Router;
use axum::extract::{FromRequestParts, Path};
use axum::http::request::Parts;
use axum::http::{StatusCode, Uri};
use axum::routing::{get, post};
use swarmtrack_input::{self as input, Error, Object, Value};
use swarmtrack_live::{
    CommandError, RequestError, RestoringStatus, Simulation, StartError, StartOptions, StepError,
};
use swarmtrack_mission::Plan;
use swarmtrack_run::{Pairs, Run};

use crate::problem::Problem;
use crate::request;
use crate::routes::App;

pub fn routes() -> Router<App> {
    Router::new()
        .route("/v1/live", get(upgrade::start_and_attach))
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
        .route("/v1/simulations/{id}/key", get(key::key))
}

/// Spawns the flocks and computes the first tick, on the thread pool.
async fn start<T: Send + 'static>(
    app: &App,
    plan: Plan,
    options: StartOptions,
    keep: impl FnOnce(Arc<Simulation>) -> T + Send + 'static,
) -> Result<T, Problem> {
    let (simulations, limits) = (app.simulations.clone(), app.limits);
    simulations.check_start(options.id.as_deref())?;
    let start = move |reply: crate::pool::Reply<T>| {
        let start = || -> Result<_, Problem> {
            let run = limits.plan_in_time(|| Run::start_live(plan))?;
            Ok(simulations.start(run, options)?)
        };
        let Ok(started) = reply.while_awaited(start) else { return };
        let simulation = started.as_ref().ok().cloned();
        // A client that has left never learns the id, so nobody would delete it.
        if let (Err(_), Some(simulation)) = (reply.send(started.map(keep)), simulation) {
            let _ = simulations.delete(&simulation);
        }
    };
    app.start_pool.start(start).await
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

/// The simulation's id in the path. It is not checked yet.
pub struct PathId(String);

impl FromRequestParts<App> for PathId {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Problem> {
        let id = Path::<String>::from_request_parts(parts, app).await;
        Ok(Self(id.map(|Path(id)| id).unwrap_or_default()))
    }
}

/// The simulation that the path names.
pub struct PathSimulation(Arc<Simulation>);

impl FromRequestParts<App> for PathSimulation {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Problem> {
        let PathId(id) = PathId::from_request_parts(parts, app).await?;
        if let [RestoringStatus { t_s, until_s, .. }] =
            app.simulations.restoring(Some(&id)).await[..]
        {
            let detail = format!(
                "the simulation is catching up after a restart, and has flown {t_s:.0} s of \
                 {until_s:.0}: try again shortly"
            );
            return Err(Problem::new(StatusCode::SERVICE_UNAVAILABLE, detail));
        }
        app.simulations.get(&id).map(Self).ok_or_else(|| not_found(app, id))
    }
}

fn not_found(app: &App, id: String) -> Problem {
    let detail = format!(
        "there is no simulation {}: {}/v1/simulations lists them; one that has finished is kept for \
         {} s, and one that nobody uses for {} s",
        Value::Text(id),
        app.base_path,
        app.limits.keep_finished.as_secs(),
        app.limits.idle_simulation.as_secs()
    );
    Problem::new(StatusCode::NOT_FOUND, detail)
}

/// Refuses a reader that has followed another run, in which its numbers meant other frames and events.
fn check_run(simulation: &Simulation, followed: Option<String>) -> Result<(), Problem> {
    let Some(followed) = followed.filter(|run| **run != **simulation.run()) else { return Ok(()) };
    let detail = format!(
        "the simulation has started over or was flown again, and its run is now {}, not {}: forget \
         what you have read, and leave out run, from_frame and after",
        simulation.run(),
        Value::Text(followed)
    );
    Err(Problem::new(StatusCode::CONFLICT, detail))
}

/// A change that cannot be written to the state folder is not made.
fn not_stored(error: io::Error) -> Problem {
    let detail =
        format!("the server cannot write to its state folder, so nothing changed: {error}");
    Problem::new(StatusCode::SERVICE_UNAVAILABLE, detail)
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

impl From<StartError> for Problem {
    fn from(error: StartError) -> Self {
        let status = match error {
            StartError::Output(_) => StatusCode::INTERNAL_SERVER_ERROR,
            StartError::Taken(_) => StatusCode::CONFLICT,
            StartError::Full(_)
            | StartError::TooManyKept(_)
            | StartError::NotStored(_)
            | StartError::Thread(_) => StatusCode::SERVICE_UNAVAILABLE,
        };
        Self::new(status, error.to_string())
    }
}

impl From<RequestError> for Problem {
    fn from(error: RequestError) -> Self {
        let status = match error {
            RequestError::Busy => StatusCode::SERVICE_UNAVAILABLE,
            RequestError::Deleted => StatusCode::NOT_FOUND,
            RequestError::Failed => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Self::new(status, error.to_string())
    }
}

impl From<CommandError> for Problem {
    fn from(refused: CommandError) -> Self {
        match refused {
            CommandError::Invalid(error) => error.into(),
            CommandError::Abandoned => Self::new(StatusCode::REQUEST_TIMEOUT, refused.to_string()),
            CommandError::Closed(detail) => Self::new(StatusCode::CONFLICT, detail),
            CommandError::NotStored(detail) => Self::new(StatusCode::SERVICE_UNAVAILABLE, detail),
        }
    }
}

impl From<StepError> for Problem {
    fn from(error: StepError) -> Self {
        match error {
            StepError::TooLong(error) => error.into(),
            StepError::Conflict(detail) => Self::new(StatusCode::CONFLICT, detail),
            StepError::NotStored(error) => not_stored(error),
        }
    }
}

//! A simulation's whole answer key. Its log keeps only the newest events, so the mission is flown again.

use axum::body::Body;
use axum::extract::State;
use axum::http::Uri;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use swarmtrack_input::{self as input, Object, Syntax};
use swarmtrack_live::History;
use swarmtrack_run::{Delivery, KeyWriter, Kinds, Run, WriteError, read_plan};

use super::openapi::{SimulationIdParameter, SimulationNotFound};
use super::{PathSimulation, read_query};
use crate::openapi::{AnswerKey, KindsParameter, Refusals};
use crate::problem::Problem;
use crate::request;
use crate::routes::App;
use crate::routes::tracks::fly;

/// Get the whole answer key so far
///
/// It has every accepted command and every change of pace, so `/v1/score` can grade a platform by it. The mission is flown again to make it, within the limits of a run.
#[utoipa::path(get, path = "/v1/simulations/{id}/key", operation_id = "getKey", tag = "simulations",
    params(SimulationIdParameter, KindsParameter,
        ("feed" = Option<String>, Query, nullable = false, description = "The feed whose reports the platform got. By default the simulation's only one, if it has just one.")),
    responses((status = 200, description = "The answer key.", body = AnswerKey), SimulationNotFound, Refusals))]
pub async fn key(
    State(app): State<App>,
    PathSimulation(simulation): PathSimulation,
    uri: Uri,
) -> Result<Response, Problem> {
    let (kinds, delivery) = read_query(request::query(&uri), &["kinds", "feed"], |given| {
        (Kinds::read(given.get("kinds")), read_feed(given, &simulation.deliveries()))
    })?;
    let History { mission, wall_clock, stopped_s } = simulation.history().await?;
    let limits = app.limits;
    let admit = move || {
        let text = serde_json::to_vec(&mission).expect("plain data always serializes");
        let tree = input::parse(&text, Some(Syntax::Json)).map_err(input::Error::from)?;
        let plan = read_plan(Some(tree), Vec::new())?;
        limits.admit_with_key(&plan)?;
        Ok(plan)
    };
    let plan = app.parse_pool.run(admit).await?;
    let work = move |reply| {
        let start = || limits.plan_in_time(|| Run::start_with_key(plan, &[]));
        fly(start, reply, &app.shutdown, |run, out, watch| {
            let mut key = KeyWriter::start(&run, kinds, &delivery, out).map_err(WriteError::Key)?;
            key.set_timing(wall_clock, stopped_s);
            run.write_key_to(key, watch).map(|()| None)
        });
    };
    let body = app.run_pool.start(work).await?;
    let head = [(CONTENT_TYPE, "application/json"), (CACHE_CONTROL, "no-store")];
    Ok((head, Body::new(body)).into_response())
}

/// How the reports of the chosen feed were sent.
fn read_feed(given: &Object, feeds: &[(String, Delivery)]) -> Delivery {
    let choices = Vec::from_iter(feeds.iter().map(|(name, delivery)| (name.as_str(), delivery)));
    let chosen = match (given.get("feed"), choices.as_slice()) {
        (None, [(_, only)]) => Some(*only),
        (None, _) => None,
        (Some(field), []) => field.fail("this simulation has no feed; leave it out"),
        (Some(field), _) => field.keyword(&choices),
    };
    chosen.cloned().unwrap_or_default()
}

//! A mission in, its answer key streamed out.

use axum::body::Body;
use axum::extract::State;
use axum::http::Uri;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use swarmtrack_input::Value;
use swarmtrack_run::{Kinds, Run, SectorChoice, both, read_plan};

use super::App;
use super::tracks::fly;
use crate::openapi::{AnswerKey, BodyRefusals, KindsParameter, Refusals, SectorParameter};
use crate::problem::Problem;
use crate::request::{self, Upload};

/// Get a mission's answer key
///
/// The events that a correct platform should notice, streamed as they are found. A failure after the first byte breaks the response off.
#[utoipa::path(post, path = "/v1/events", operation_id = "postEvents", tag = "tracks",
    params(KindsParameter, SectorParameter),
    request_body(content((swarmtrack_mission::Mission = "application/json"), (swarmtrack_mission::Mission = "application/yaml"))),
    responses((status = 200, description = "The answer key.", body = AnswerKey), Refusals, BodyRefusals))]
pub async fn answer_key(
    State(app): State<App>,
    uri: Uri,
    upload: Upload,
) -> Result<Response, Problem> {
    let mut query = request::query(&uri);
    let sector = SectorChoice::take(&mut query);
    let (query, limits) = (Value::from_pairs(query), app.limits);
    let admit = move || {
        let mission = upload.parse()?;
        let (plan, kinds) =
            both(read_plan(Some(mission), Vec::new()), Kinds::from_options(&query))?;
        let plan = sector.narrow(plan)?;
        limits.admit_with_key(&plan)?;
        Ok((plan, kinds))
    };
    let (plan, kinds) = app.parse_pool.run(admit).await?;
    let work = move |reply| {
        let start = || limits.plan_in_time(|| Run::start_with_key(plan, &[]));
        fly(start, reply, &app.shutdown, |run, out, watch| {
            run.write_key(kinds, out, watch).map(|()| None)
        });
    };
    let body = app.run_pool.start(work).await?;
    let head = [(CONTENT_TYPE, "application/json"), (CACHE_CONTROL, "no-store")];
    Ok((head, Body::new(body)).into_response())
}

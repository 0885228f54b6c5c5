//! A mission in, and what it resolves to out.

use axum::extract::State;
use axum::http::Uri;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use swarmtrack_input::{Error, Value};
use swarmtrack_jobs::JobOptions;
use swarmtrack_mission::Plan;
use swarmtrack_output::Format;
use swarmtrack_run::{
    CheckReport, Forecast, Run, SectorChoice, both, read_options, read_plan, temp_bytes,
};
use swarmtrack_settings::{Limits, raise};

use super::App;
use crate::openapi::{BodyRefusals, OutputParameters, Refusals, SectorParameter};
use crate::problem::Problem;
use crate::request::{self, Upload};

/// Placing a sector's flocks costs about as much as flying this many ticks.
const START_TICKS: u64 = 100;

/// Check a mission without flying it
///
/// It refuses a mission that neither `/v1/tracks` nor `/v1/jobs` would fly, and warns if only a job can. The output options decide `cost.bytes`.
#[utoipa::path(post, path = "/v1/check", operation_id = "postCheck", tag = "tracks",
    params(OutputParameters, SectorParameter),
    request_body(content((swarmtrack_mission::Mission = "application/json"), (swarmtrack_mission::Mission = "application/yaml"))),
    responses((status = 200, description = "The mission can be flown.", body = CheckReport), Refusals, BodyRefusals))]
pub async fn check(
    State(app): State<App>,
    uri: Uri,
    upload: Upload,
) -> Result<impl IntoResponse, Problem> {
    let limits = app.limits;
    let mut query = request::query(&uri);
    let sector = SectorChoice::take(&mut query);
    let report = move || {
        let (plan, options) = both(
            read_plan(Some(upload.parse()?), Vec::new()),
            read_options(&Value::from_pairs(query), Format::default()),
        )?;
        drop(upload);
        let plan = sector.narrow(plan)?;
        let warnings = limits.plan_in_time(|| match limits.admit(&plan) {
            // Only placing the flocks shows that they all find room.
            Ok(()) => Run::start(plan.clone()).map(|_| Vec::new()),
            Err(refusal) => check_as_job(&limits, &plan, refusal),
        })?;
        let mut forecast = Forecast::new(&plan, &options)?;
        forecast.warnings.extend(warnings);
        if temp_bytes(&plan, &options) > limits.temp_bytes {
            forecast.warnings.push(format!(
                "format: these tracks may need more temporary disk than this server allows, so it \
                 would refuse them; ask for ndjson with a short window_s, or {}",
                raise("temp_bytes")
            ));
        }
        Ok(CheckReport::of(&plan, &forecast).to_json())
    };
    Ok(([(CONTENT_TYPE, "application/json")], app.parse_pool.run(report).await?))
}

/// The warnings for a plan that is too costly as one run, or that `refusal` if it is too costly
/// as a job too.
fn check_as_job(limits: &Limits, plan: &Plan, refusal: Error) -> Result<Vec<String>, Error> {
    let admits = |events: bool| {
        JobOptions::read(vec![("events".into(), events.to_string())])
            .and_then(|options| swarmtrack_jobs::admit(limits, plan, &options))
            .is_ok()
    };
    let route = if admits(true) {
        "/v1/jobs"
    } else if admits(false) {
        "/v1/jobs?events=false"
    } else {
        return Err(refusal);
    };
    let mut warnings = vec![format!(
        "sectors: submit this mission to {route}, where the limits apply to each sector; \
         /v1/tracks would refuse it ({refusal})"
    )];
    // A job has no limit on its total work, but a request does.
    let (sectors, drones) = (plan.mission.sectors, plan.greatest_sector_cost().drones.max(1));
    let affordable = limits.ticks.min(limits.drone_ticks / drones) / START_TICKS;
    let placed = affordable.clamp(1, sectors.into()) as u32;
    for number in 0..placed {
        Run::start(plan.sector(number)?)?;
    }
    if placed < sectors {
        warnings.push(format!(
            "sectors: from sector {placed} on, the flocks were not placed and may find no room; \
             check each with the parameter sector, or all with `swarmtrack check`"
        ));
    }
    Ok(warnings)
}

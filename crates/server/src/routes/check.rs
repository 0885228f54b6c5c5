//! A mission in, and what it resolves to out.

use axum::extract::State;
use axum::http::Uri;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use swarmtrack_input::{self as input, Error};
use swarmtrack_run::{CheckReport, Run, both, read_plan};

use super::App;
use crate::openapi::{BodyRefusals, Refusals};
use crate::problem::Problem;
use crate::request::{self, Upload};

/// Check a mission without flying it
///
/// It refuses every mission that `/v1/tracks` would, including one that costs more than this server allows.
#[utoipa::path(post, path = "/v1/check", operation_id = "postCheck", tag = "tracks",
    request_body(content((swarmtrack_mission::Mission = "application/json"), (swarmtrack_mission::Mission = "application/yaml"))),
    responses((status = 200, description = "The mission can be flown.", body = CheckReport), Refusals, BodyRefusals))]
pub async fn check(
    State(app): State<App>,
    uri: Uri,
    upload: Upload,
) -> Result<impl IntoResponse, Problem> {
    let limits = app.limits;
    let report = move || {
        let (plan, ()) = both(read_plan(Some(upload.parse()?), Vec::new()), no_parameters(&uri))?;
        limits.admit(&plan)?;
        // Only placing the flocks shows that they all find room.
        Ok(CheckReport::of(Run::start(plan)?.plan()).to_json())
    };
    Ok(([(CONTENT_TYPE, "application/json")], app.parse_pool.run(report).await?))
}

fn no_parameters(uri: &Uri) -> Result<(), Error> {
    let refuse = |(path, _)| input::Problem {
        path,
        message: "/v1/check takes no query parameters; remove it".into(),
    };
    let problems: Vec<_> = request::query(uri).into_iter().take(100).map(refuse).collect();
    if problems.is_empty() { Ok(()) } else { Err(Error::Invalid(problems)) }
}

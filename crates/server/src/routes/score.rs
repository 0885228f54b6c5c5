//! An answer key and a platform's alerts or tracks in, and its grade out.

use std::ops::ControlFlow;

use axum::extract::State;
use axum::http::Uri;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::IntoResponse;
use swarmtrack_input::{self as input, Error, Field, Value};
use swarmtrack_run::{Pairs, both};
use swarmtrack_score::{GradeError, Grader, Key, ReportFormat, SETTINGS, Score, Settings};
use swarmtrack_settings::{Limits, raise};

use super::App;
use crate::openapi::{BodyRefusals, Refusals, ScoreParameters, ScoreRequest};
use crate::pool::Reply;
use crate::problem::Problem;
use crate::request::{self, Upload};
use crate::telemetry::{GaugeGuard, RUNS};

/// Grade a platform
///
/// It flies the key's mission again, and grades the platform's alerts, its stored positions, or both. The status is 200 whether or not the platform passes.
#[utoipa::path(post, path = "/v1/score", operation_id = "postScore", tag = "tracks",
    params(ScoreParameters),
    request_body(content((ScoreRequest = "application/json"))),
    responses(
        (status = 200, description = "The score, in the chosen `format`.",
            content((Score = "application/json"), (String = "application/xml"), (String = "text/html"), (String = "text/plain"))),
        Refusals, BodyRefusals))]
pub async fn score(
    State(app): State<App>,
    uri: Uri,
    upload: Upload,
) -> Result<impl IntoResponse, Problem> {
    let (query, limits) = (request::query(&uri), app.limits);
    let (grader, format) = app.parse_pool.run(move || Ok(read(&upload, query, &limits)?)).await?;
    let work = move |reply: Reply<String>| {
        let _running = GaugeGuard::new(RUNS);
        let answer = match reply.while_awaited(|| {
            grader.grade(|_| {
                swarmtrack_cancel::checkpoint();
                ControlFlow::Continue(())
            })
        }) {
            Ok(Ok(score)) => Ok(format.write(&score)),
            Ok(Err(GradeError::Refused(error))) => Err(error.into()),
            Ok(Err(GradeError::Canceled)) | Err(_) => return,
        };
        let _ = reply.send(answer);
    };
    let report = app.run_pool.start(work).await?;
    Ok(([(CONTENT_TYPE, format.media_type()), (CACHE_CONTROL, "no-store")], report))
}

fn read(upload: &Upload, query: Pairs, limits: &Limits) -> Result<(Grader, ReportFormat), Error> {
    let files = input::read(&upload.parse()?, read_files).map(|reading| reading.value);
    let ((key, [alerts, tracks]), (settings, format)) = both(files, read_query(query))?;
    let key = Key::read(key.as_bytes())?;
    admit(&key, limits)?;
    let mut grader = Grader::new(key, settings)?;
    let alerts = alerts.map_or(Ok(()), |text| grader.read_alerts(&mut text.as_bytes()));
    let tracks = tracks.map_or(Ok(()), |text| grader.read_tracks(&mut text.as_bytes()));
    both(alerts, tracks)?;
    Ok((grader, format))
}

fn read_query(mut query: Pairs) -> Result<(Settings, ReportFormat), Error> {
    let names = [SETTINGS, &["format"]].concat();
    let format = input::read(&Value::from_pairs(query.clone()), |root| {
        Some(root.object(&names)?.keyword("format", ReportFormat::KEYWORDS).unwrap_or_default())
    })?;
    query.retain(|(name, _)| !input::spells(name, "format"));
    Ok((Settings::read(&Value::from_pairs(query))?, format.value))
}

/// The key, the alerts and the tracks, each as the text of a file.
fn read_files(root: Field) -> Option<(String, [Option<String>; 2])> {
    let body = root.object(&["key", "alerts", "tracks"])?;
    let text = |field: Field| match field.value() {
        Value::Text(text) => text.clone(),
        other => to_json(other).to_string(),
    };
    let files = ["alerts", "tracks"].map(|name| body.get(name).map(text));
    if files.iter().all(Option::is_none) {
        body.at("alerts").refuse("is required, unless there are tracks");
    }
    Some((text(body.require("key")?), files))
}

fn to_json(value: &Value) -> serde_json::Value {
    match value {
        Value::Null => serde_json::Value::Null,
        Value::Bool(flag) => (*flag).into(),
        // The body's reader allows spellings that JSON does not, such as `+1`.
        Value::Number(text) => text.parse().unwrap_or_else(|_| text.as_str().into()),
        Value::Text(text) => text.as_str().into(),
        Value::List(items) => items.iter().map(to_json).collect(),
        Value::Object(members) => members.iter().map(|(name, it)| (name, to_json(it))).collect(),
    }
}

/// Grading costs what the flight does, but holds all of its sectors at once.
fn admit(key: &Key, limits: &Limits) -> Result<(), Error> {
    let drones = key.plan().cost.drones;
    let message = match limits.admit_with_key(key.plan()) {
        Err(error) => format!("mission.{error}").replace("swarmtrack generate", "swarmtrack score"),
        Ok(()) if drones > limits.drones => format!(
            "the mission has {drones} drones, and this server's limit is {}; grade the key of one \
             sector, use `swarmtrack score`, or {}",
            limits.drones,
            raise("drones")
        ),
        Ok(()) => return Ok(()),
    };
    Err(Error::Invalid(vec![input::Problem { path: "key".into(), message }]))
}

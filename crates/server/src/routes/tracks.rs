//! A mission in, its tracks streamed out.

use std::io::Write;
use std::ops::ControlFlow;
use std::time::Instant;

use axum::body::Body;
use axum::extract::State;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, VARY};
use axum::http::{HeaderMap, Uri};
use axum::response::{IntoResponse, Response};
use swarmtrack_input::{Error, Value};
use swarmtrack_mission::Plan;
use swarmtrack_output::{Format, Options, Summary};
use swarmtrack_run::{
    Pairs, Progress, Run, SectorChoice, WriteError, both, check_options, read_options, read_plan,
    read_query,
};

use super::App;
use crate::openapi::{
    BodyRefusals, MissionParameters, OutputParameters, Refusals, SectorParameter, Tracks,
};
use crate::pool::Reply;
use crate::problem::Problem;
use crate::request::{self, Upload};
use crate::shutdown::Shutdown;
use crate::telemetry::{GaugeGuard, POSITIONS, RUNS, RUNS_ENDED};
use crate::{negotiate, stream};

/// Fly a mission
///
/// The tracks are streamed as they are computed. A failure after the first byte breaks the response off.
#[utoipa::path(post, path = "/v1/tracks", operation_id = "postTracks", tag = "tracks",
    params(OutputParameters, SectorParameter),
    request_body(content((swarmtrack_mission::Mission = "application/json"), (swarmtrack_mission::Mission = "application/yaml"))),
    responses(Tracks, Refusals, BodyRefusals))]
pub async fn from_body(
    State(app): State<App>,
    uri: Uri,
    headers: HeaderMap,
    upload: Upload,
) -> Result<Response, Problem> {
    answer(app, &uri, &headers, move |query, format| {
        both(
            read_plan(Some(upload.parse()?), Vec::new()),
            read_options(&Value::from_pairs(query), format),
        )
    })
    .await
}

/// Fly one flock
///
/// The same as the POST, for tools that load a URL.
#[utoipa::path(
    get,
    path = "/v1/tracks",
    operation_id = "getTracks",
    tag = "tracks",
    params(MissionParameters, OutputParameters),
    responses(Tracks, Refusals)
)]
pub async fn from_query(
    State(app): State<App>,
    uri: Uri,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    answer(app, &uri, &headers, read_query).await
}

async fn answer(
    app: App,
    uri: &Uri,
    headers: &HeaderMap,
    read: impl FnOnce(Pairs, Format) -> Result<(Plan, Options), Error> + Send + 'static,
) -> Result<Response, Problem> {
    let mut query = request::query(uri);
    let sector = SectorChoice::take(&mut query);
    let names_format = query.iter().any(|(name, _)| swarmtrack_input::spells(name, "format"));
    let format = if names_format { Format::GeoJson } else { negotiate::format(headers)? };
    let limits = app.limits;
    let admit = move || {
        let (plan, options) = read(query, format)?;
        let plan = sector.narrow(plan)?;
        limits.admit(&plan)?;
        check_options(&plan, &options)?;
        Ok((plan, options))
    };
    let (plan, options) = app.parse_pool.run(admit).await?;
    // Without a start_time, the same URL gives other times each second.
    let head = [
        (CONTENT_TYPE, options.format.media_type()),
        (VARY, "accept"),
        (CACHE_CONTROL, "no-store"),
    ];
    let work = move |reply: Reply<_>| match app.temp_disk.reserve(&plan, &options) {
        Ok(_room) => {
            let start = || limits.plan_in_time(|| Run::start_for(plan, options.needed_fields()));
            fly(start, reply, &app.shutdown, |run, out, watch| {
                run.write(&options, out, watch).map(Some)
            });
        }
        Err(problem) => _ = reply.send(Err(problem)),
    };
    let body = app.run_pool.start(work).await?;
    Ok((head, Body::new(body)).into_response())
}

type Watch<'a> = &'a dyn Fn(Progress) -> ControlFlow<()>;

/// Sends the response's head once the run has started, since nothing can be refused after that, and
/// then lets `write` stream the body. `write` returns a summary if it wrote tracks.
pub fn fly(
    start: impl FnOnce() -> Result<Run, Error>,
    reply: Reply<stream::Body>,
    shutdown: &Shutdown,
    write: impl FnOnce(Run, &mut dyn Write, Watch) -> Result<Option<Summary>, WriteError>,
) {
    let Ok(started) = reply.while_awaited(start) else { return };
    let began = Instant::now();
    let run = match started {
        Ok(run) => run,
        Err(error) => {
            let _ = reply.send(Err(error.into()));
            return;
        }
    };
    let _running = GaugeGuard::new(RUNS);
    let (sender, body) = stream::channel();
    // If the client has left, this drops the body, which the first tick notices.
    let _ = reply.send(Ok(body));
    let watch =
        |_| if sender.is_abandoned() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
    let written =
        sender.while_read(|| write(run, &mut &sender, &watch)).unwrap_or(Err(WriteError::Canceled));
    let elapsed_ms = began.elapsed().as_millis() as u64;
    let count = |outcome| metrics::counter!(RUNS_ENDED, "outcome" => outcome).increment(1);
    match written {
        Ok(summary) => {
            let counts = summary.map(|it| (it.drone_count, it.position_count));
            let (drones, positions) = counts.unzip();
            tracing::info!(drones, positions, elapsed_ms, "flown");
            count("flown");
            metrics::counter!(POSITIONS).increment(positions.unwrap_or(0));
            sender.finish();
        }
        Err(_) if sender.is_abandoned() => {
            count("abandoned");
            let cause =
                if shutdown.is_overdue() { "the server stopped" } else { "the client left" };
            tracing::info!(elapsed_ms, "{cause}");
        }
        Err(error) => {
            count("failed");
            tracing::error!(%error, elapsed_ms, "a run failed, and its response was broken off")
        }
    }
}

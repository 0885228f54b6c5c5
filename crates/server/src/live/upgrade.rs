//! Opens WebSockets. Whatever can be refused is refused here, as an ordinary HTTP problem.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::{FromRequestParts, State};
use axum::http::header::{SEC_WEBSOCKET_PROTOCOL, SEC_WEBSOCKET_VERSION, UPGRADE};
use axum::http::request::Parts;
use axum::http::{HeaderValue, Request, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use hyper::upgrade::OnUpgrade;
use hyper_util::rt::TokioIo;
use swarmtrack_live::parameters::{RUN, SOCKET, VIEW, read_run, read_subscription};
use swarmtrack_live::{
    Pace, PaceChange, Simulation, Simulations, StartOptions, Starter, Subscription,
};
use swarmtrack_mission::{OVERRIDES, is_override};
use swarmtrack_run::{Pairs, both};
use tokio::sync::OwnedSemaphorePermit;
use tokio_tungstenite::tungstenite::handshake::server::create_response;
use tracing::Instrument;

use super::openapi::{
    Messages, OneStepParameters, OtherRun, RunParameter, SimulationIdParameter, SimulationNotFound,
    SocketParameters, ViewParameters,
};
use super::read::check_flocks;
use super::session::Session;
use super::{PathSimulation, check_run, read_query};
use crate::openapi::{MissionParameters, Refusals};
use crate::problem::Problem;
use crate::request;
use crate::routes::App;

const SUBPROTOCOL: &str = "swarmtrack.v1";

/// Read a simulation on a WebSocket
///
/// The client may send commands and views on it. Close codes: 1000 mission over, 1001 server stopping, 1009 message too
/// large, 1011 failure, 4000 deleted, 4008 too slow.
#[utoipa::path(
    get,
    path = "/v1/simulations/{id}/live",
    operation_id = "getSimulationLive",
    tag = "simulations",
    params(SimulationIdParameter, ViewParameters, SocketParameters, RunParameter),
    responses(Messages, OtherRun, SimulationNotFound, Refusals)
)]
pub async fn attach(
    State(app): State<App>,
    PathSimulation(simulation): PathSimulation,
    uri: Uri,
    handshake: Handshake,
) -> Result<Response, Problem> {
    let names = [VIEW, SOCKET, RUN].concat();
    let (subscription, run) = read_query(request::query(&uri), &names, |given| {
        (read_subscription(given), read_run(given))
    })?;
    check_run(&simulation, run)?;
    handshake.accept(&app, simulation, subscription, None).await
}

/// Fly one flock on a WebSocket
///
/// It starts a simulation, sends it from frame 0, and deletes it when the socket closes.
#[utoipa::path(
    get,
    path = "/v1/live",
    operation_id = "getLive",
    tag = "simulations",
    params(MissionParameters, OneStepParameters, ViewParameters, SocketParameters),
    responses(Messages, Refusals)
)]
pub async fn start_and_attach(
    State(app): State<App>,
    uri: Uri,
    handshake: Handshake,
) -> Result<Response, Problem> {
    let (fields, options): (Pairs, Pairs) =
        request::query(&uri).into_iter().partition(|(name, _)| is_override(name));
    let limits = app.limits;
    let read = move || {
        // With all lists of names, a misspelling of any kind gets its hint.
        let names = [OVERRIDES, &["time_scale"], VIEW, SOCKET].concat();
        let options = read_query(options, &names, |given| {
            (given.number("time_scale", Pace::TIME_SCALE), read_subscription(given))
        });
        Ok(both(swarmtrack_live::plan(&limits, None, fields), options)?)
    };
    let (plan, (time_scale, subscription)) = app.parse_pool.run(read).await?;
    // It starts paused until the socket is open, so the client gets frame 0 and every later frame
    // on time.
    let pace = PaceChange { paused: Some(true), time_scale }.over(Pace::default());
    let simulations = app.simulations.clone();
    let options = StartOptions { id: None, pace, feeds: Vec::new(), starter: Starter::Socket };
    let owned =
        super::start(&app, plan, options, |simulation| OwnedSimulation { simulations, simulation });
    let owned = owned.await?;
    handshake.accept(&app, owned.simulation.clone(), subscription, Some(owned)).await
}

/// A simulation that lasts only as long as its socket.
pub(super) struct OwnedSimulation {
    simulations: Simulations,
    simulation: Arc<Simulation>,
}

impl Drop for OwnedSimulation {
    fn drop(&mut self) {
        // It is not stored, so this neither waits nor fails.
        let _ = self.simulations.delete(&self.simulation);
    }
}

/// A well-formed request for a WebSocket, with its permit under `limits.sockets`.
pub struct Handshake {
    response: Response,
    upgrade: OnUpgrade,
    permit: OwnedSemaphorePermit,
}

impl FromRequestParts<App> for Handshake {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Response> {
        let refuse = |why: String| {
            let detail = format!(
                "{} is a WebSocket: open it with a WebSocket client, at a ws:// address ({why})",
                parts.uri.path()
            );
            let wanted = [(UPGRADE, "websocket"), (SEC_WEBSOCKET_VERSION, "13")];
            (wanted, Problem::new(StatusCode::UPGRADE_REQUIRED, detail)).into_response()
        };
        let response = create_response(&Request::from_parts(parts.clone(), ()));
        let mut response = response.map_err(|error| refuse(error.to_string()))?;
        let upgrade = parts.extensions.get::<OnUpgrade>().cloned();
        let upgrade = upgrade.ok_or_else(|| refuse("it needs HTTP/1.1".into()))?;
        let offers = parts.headers.get_all(SEC_WEBSOCKET_PROTOCOL).into_iter();
        let mut offers = offers.flat_map(|list| list.to_str().unwrap_or_default().split(','));
        if offers.any(|offer| offer.trim() == SUBPROTOCOL) {
            let chosen = HeaderValue::from_static(SUBPROTOCOL);
            response.headers_mut().insert(SEC_WEBSOCKET_PROTOCOL, chosen);
        }
        let permit = app.sockets.clone().try_acquire_owned().map_err(|_| {
            let detail = format!(
                "the server is busy with its limit of {} sockets: try again shortly, or {}",
                app.limits.sockets,
                swarmtrack_settings::raise("sockets")
            );
            Problem::new(StatusCode::SERVICE_UNAVAILABLE, detail).into_response()
        })?;
        Ok(Self { response: response.map(|()| Body::empty()), upgrade, permit })
    }
}

impl Handshake {
    async fn accept(
        self,
        app: &App,
        simulation: Arc<Simulation>,
        Subscription { wanted, view, lossless, events }: Subscription,
        owned: Option<OwnedSimulation>,
    ) -> Result<Response, Problem> {
        check_flocks(&simulation, &view).await?;
        let cursor = simulation.cursor(wanted);
        let cursor = cursor.map_err(|gone| Problem::new(StatusCode::GONE, gone.to_string()))?;
        let session = Session {
            events: events.then(|| cursor.events()),
            cursor,
            channel: simulation.channel(view),
            simulation,
            lossless,
            owned,
            limits: app.limits,
            reading: app.reading.clone(),
            stopping: app.shutdown.watch(),
        };
        let Self { response, upgrade, permit } = self;
        let run_session = async move {
            if let Ok(stream) = upgrade.await {
                session.run(TokioIo::new(stream)).await;
            }
            drop(permit);
        };
        tokio::spawn(run_session.in_current_span());
        Ok(response)
    }
}

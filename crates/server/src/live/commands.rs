//! Commands, over HTTP and on the socket.

use axum::Json;
use axum::extract::State;
use serde::Serialize;
use swarmtrack_live::{Ack, CommandRequest, Simulation};
use utoipa::ToSchema;

use super::openapi::{SimulationIdParameter, SimulationNotFound};
use super::{NoQuery, PathSimulation};
use crate::openapi::{BodyRefusals, Refusals};
use crate::problem::Problem;
use crate::request::Upload;
use crate::routes::App;

/// Send a command
///
/// It applies at the next tick, and is answered at once even while paused. A repeated `id` gets the
/// first answer and is not applied again.
#[utoipa::path(post, path = "/v1/simulations/{id}/commands", operation_id = "postCommand", tag = "simulations",
    params(SimulationIdParameter),
    // Without an example, the page at /docs makes one up from every field, `at_s` included.
    request_body(content = swarmtrack_mission::Command,
        example = json!({"do": "goto", "to": {"east_m": 200, "north_m": 0}})),
    responses((status = 200, description = "It was applied.", body = Ack),
        (status = 409, description = "The simulation has ended, or holds its limit of commands.", body = Problem,
            content_type = "application/problem+json"),
        SimulationNotFound, Refusals, BodyRefusals))]
pub async fn post(
    State(app): State<App>,
    PathSimulation(simulation): PathSimulation,
    _: NoQuery,
    upload: Upload,
) -> Result<Json<Ack>, Problem> {
    let command =
        app.live_pool.run(move || Ok(CommandRequest::new(upload.parse()?).holding(upload))).await?;
    Ok(Json(simulation.command(command).await??))
}

/// A message on the socket was refused, and changed nothing.
#[derive(Debug, Serialize, ToSchema)]
pub struct ErrorMessage {
    #[schema(schema_with = crate::openapi::tags::error)]
    r#type: &'static str,
    /// The command's, if it had one that could be read.
    #[schema(required)]
    id: Option<String>,
    /// What is wrong, and what to change.
    detail: String,
}

/// An error message of at most `max_bytes`, unless its id alone is longer.
pub(super) fn error(id: Option<String>, detail: impl ToString, max_bytes: usize) -> String {
    let mut message = ErrorMessage { r#type: "error", id, detail: detail.to_string() };
    loop {
        let text = to_text(&message);
        if text.len() <= max_bytes || message.detail.is_empty() {
            return text;
        }
        message.detail.truncate(message.detail.floor_char_boundary(message.detail.len() * 3 / 4));
    }
}

/// Applies a command from a socket, and returns its ack or its error.
pub(super) async fn answer(
    simulation: &Simulation,
    command: CommandRequest,
    max_bytes: usize,
) -> String {
    let id = command.id.clone();
    match simulation.command(command).await {
        Ok(Ok(ack)) => to_text(&ack),
        Ok(Err(refused)) => error(id, refused, max_bytes),
        Err(unanswered) => error(id, unanswered, max_bytes),
    }
}

pub(super) fn to_text(message: &impl Serialize) -> String {
    serde_json::to_string(message).expect("plain data always serializes")
}

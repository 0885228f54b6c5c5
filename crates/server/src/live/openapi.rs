//! The OpenAPI description of simulations, with the socket's messages.

use swarmtrack_live::{Clock, Encoding, Pace, View, parameters};
use utoipa::openapi::path::{Parameter, ParameterIn};
use utoipa::openapi::schema::{ObjectBuilder, Type};
use utoipa::openapi::{Content, Ref, Required, ResponseBuilder};
use utoipa::{IntoParams, IntoResponses, OpenApi, ToSchema};

use super::{commands, key, manage, read, upgrade};
use crate::openapi::{
    ClientMessage, Responses, ServerMessage, keywords, output_option, problems, query, within,
};

#[derive(OpenApi)]
#[openapi(
    tags((name = "simulations", description = "Fly a mission against the clock, and command it")),
    paths(
        upgrade::start_and_attach, manage::create, manage::list, manage::status, manage::change, manage::delete,
        upgrade::attach, read::positions, read::groups, read::scene, read::mission, read::events, key::key, commands::post
    ),
    components(schemas(ServerMessage, ClientMessage))
)]
pub struct LiveApi;

/// What to change. The rest stays as it is.
#[derive(serde::Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = Pace, examples(json!({"paused": false, "time_scale": 2})))]
#[expect(dead_code, reason = "it only describes what is read")]
pub struct PaceBody {
    #[schema(nullable = false)]
    paused: Option<bool>,
    /// Simulated seconds in each real one.
    #[schema(nullable = false, minimum = 0.01, maximum = 10000)]
    time_scale: Option<f64>,
    /// Flies as fast as it can to this time or to the mission's end, and pauses.
    #[schema(nullable = false, minimum = 0, maximum = 1000000000)]
    until_s: Option<f64>,
}

macro_rules! parameters {
    ($($name:ident => $list:expr;)*) => {$(
        pub struct $name;

        impl IntoParams for $name {
            fn into_params(_: impl Fn() -> Option<ParameterIn>) -> Vec<Parameter> {
                $list.iter().map(|name| describe(name)).collect()
            }
        }
    )*};
}

// The lists of names come from the code that reads the parameters, so the two cannot drift apart.
parameters! {
    SimulationIdParameter => ["id"];
    PaceParameters => parameters::PACE;
    OneStepParameters => ["time_scale"];
    ViewParameters => parameters::VIEW;
    RunParameter => parameters::RUN;
    SocketParameters => parameters::SOCKET;
}

fn describe(name: &str) -> Parameter {
    let plain = |kind| ObjectBuilder::new().schema_type(kind);
    let (schema, description) = match name {
        "id" => {
            let id = query(name, plain(Type::String).into()).description(Some("The simulation's."));
            return id.parameter_in(ParameterIn::Path).required(Required::True).build();
        }
        "paused" => (plain(Type::Boolean), "Whether it waits at frame 0."),
        "time_scale" => (
            within(Type::Number, Pace::TIME_SCALE),
            "Simulated seconds in each real one. 1 by default.",
        ),
        "bbox" => (
            plain(Type::String).pattern(Some("^-?[0-9.]+(,-?[0-9.]+){3}$")),
            "Only drones within `west,south,east,north`, in degrees.",
        ),
        "clock" => {
            (keywords(Clock::KEYWORDS), "`wall` stamps reports with the moment that they were due.")
        }
        "every" => {
            (plain(Type::Integer).minimum(Some(1)), "Only frames whose number this divides.")
        }
        "from_frame" => {
            (plain(Type::Integer).minimum(Some(0)), "Start at this frame instead of the newest.")
        }
        "run" => {
            (plain(Type::String), "The `run` that you have followed so far. Any other gets 409.")
        }
        "events" => (plain(Type::Boolean), "Also send the answer key's events."),
        "lossless" => (plain(Type::Boolean), "Close with 4008 rather than skip a frame."),
        "max_bytes" => (
            within(Type::Integer, *View::MAX_BYTES.start() as f64..=*View::MAX_BYTES.end() as f64),
            "The largest message. 60,000 by default.",
        ),
        "encoding" => {
            (keywords(Encoding::KEYWORDS), "`binary` sends frames as columns of numbers.")
        }
        _ => return output_option(name),
    };
    query(name, schema.into()).description(Some(description)).build()
}

pub struct SimulationNotFound;

impl IntoResponses for SimulationNotFound {
    fn responses() -> Responses {
        problems(&[
            ("404", "There is no such simulation."),
            (
                "503",
                "It is catching up after a restart, or the server is busy or cannot store the change.",
            ),
        ])
    }
}

pub struct OtherRun;

impl IntoResponses for OtherRun {
    fn responses() -> Responses {
        problems(&[("409", "`run` is not the simulation's present one.")])
    }
}

pub struct Messages;

impl IntoResponses for Messages {
    fn responses() -> Responses {
        let open = ResponseBuilder::new()
            .description("The socket is open. Each text message is a `ServerMessage`. Send `ClientMessage`s.")
            .content("application/json", Content::new(Some(Ref::from_schema_name(ServerMessage::name()))));
        let mut responses = problems(&[
            ("410", "`from_frame` is no longer kept."),
            ("426", "The request does not ask for a WebSocket."),
        ]);
        responses.insert("101".into(), open.into());
        responses
    }
}

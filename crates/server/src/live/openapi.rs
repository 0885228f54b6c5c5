//! The OpenAPI description of simulations, with the socket's messages.

use swarmtrack_live::{Ack, Clock, Encoding, Pace, View, parameters};
use utoipa::openapi::path::{Parameter, ParameterIn};
use utoipa::openapi::schema::{ObjectBuilder, OneOfBuilder, Type};
use utoipa::openapi::{Content, Ref, Required, ResponseBuilder};
use utoipa::{IntoParams, IntoResponses, OpenApi, ToSchema};

use super::commands::{self, ErrorMessage};
use super::{manage, read, upgrade};
use crate::openapi::{
    EventMessage, Feature, OutputParameters, Responses, keywords, problems, query, within,
};

#[derive(OpenApi)]
#[openapi(
    tags((name = "simulations", description = "Fly a mission against the clock, and command it")),
    paths(
        upgrade::start_and_attach, manage::create, manage::list, manage::status, manage::change, manage::delete,
        upgrade::attach, read::positions, read::groups, read::scene, read::mission, read::events, commands::post
    ),
    components(schemas(FrameMessage, Ack, ErrorMessage, NamesMessage, EventMessage))
)]
pub struct LiveApi;

/// One chunk of a frame.
#[derive(ToSchema)]
#[expect(dead_code, reason = "it only describes what swarmtrack-live writes")]
pub struct FrameMessage {
    #[schema(example = "FeatureCollection")]
    r#type: String,
    /// The simulation's id.
    simulation: String,
    /// The sample's number, from 0.
    frame: u64,
    /// From 0. All chunks of a frame come in order, with no other message between them.
    chunk: u32,
    /// At least 1, even for an empty frame.
    chunks: u32,
    /// Since the mission's start.
    t_s: f64,
    /// `start_time` + `t_s`, or with `clock=wall` the moment that the frame was due.
    #[schema(format = DateTime)]
    time: String,
    /// Frames that this reader lost just before this one.
    skipped: u64,
    /// How late swarmtrack itself was.
    lag_ms: u32,
    /// A Point for each drone.
    features: Vec<Feature>,
}

/// With `encoding=binary`: additions to one of three tables, ahead of the first frame that needs them.
#[derive(ToSchema)]
#[expect(dead_code, reason = "it only describes what swarmtrack-live writes")]
pub struct NamesMessage {
    #[schema(example = "names")]
    r#type: String,
    /// Entries of the mission: `flock` (the number of the first copy), `name`, `copies`, and perhaps `user`.
    #[schema(value_type = Option<Vec<Object>>, nullable = false)]
    flocks: (),
    /// The user's own ids: `flock`, `number` and `id`.
    #[schema(value_type = Option<Vec<Object>>, nullable = false)]
    ids: (),
    /// `index`, `shape`, `color` and `flockable`.
    #[schema(value_type = Option<Vec<Object>>, nullable = false)]
    looks: (),
}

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
        "flock" => (
            plain(Type::String).min_length(Some(1)),
            "Only these flocks, with commas between their names.",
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
        "events" => (plain(Type::Boolean), "Also send the answer key's events."),
        "lossless" => (plain(Type::Boolean), "Close with 4008 rather than skip a frame."),
        "max_bytes" => (
            within(Type::Integer, *View::MAX_BYTES.start() as f64..=*View::MAX_BYTES.end() as f64),
            "The largest message. 60,000 by default.",
        ),
        "encoding" => {
            (keywords(Encoding::KEYWORDS), "`binary` sends frames as columns of numbers.")
        }
        _ => {
            let options = OutputParameters::into_params(|| None);
            return options.into_iter().find(|it| it.name == name).expect("it is an output option");
        }
    };
    query(name, schema.into()).description(Some(description)).build()
}

pub struct SimulationNotFound;

impl IntoResponses for SimulationNotFound {
    fn responses() -> Responses {
        problems(&[("404", "There is no such simulation.")])
    }
}

pub struct Messages;

impl IntoResponses for Messages {
    fn responses() -> Responses {
        let names = [
            FrameMessage::name(),
            Ack::name(),
            ErrorMessage::name(),
            NamesMessage::name(),
            EventMessage::name(),
        ];
        let any = names
            .into_iter()
            .map(Ref::from_schema_name)
            .fold(OneOfBuilder::new(), |any, it| any.item(it));
        let open = ResponseBuilder::new()
            .description("The socket is open. Each text message is one of these; ignore other types. Send `Command`s.")
            .content("application/json", Content::new(Some(any)));
        let mut responses = problems(&[
            ("410", "`from_frame` is no longer kept."),
            ("426", "The request does not ask for a WebSocket."),
        ]);
        responses.insert("101".into(), open.into());
        responses
    }
}

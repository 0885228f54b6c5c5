//! The text messages of a WebSocket, in both directions. `swarmtrack-live` writes and reads them, so
//! these types only describe them, and a test holds the two together.
#![expect(dead_code, reason = "only their schemas are used")]

use swarmtrack_live::Ack;
use swarmtrack_mission::Command;
use utoipa::ToSchema;

use super::events::EventMessage;
use super::parameters::per;
use super::tags;
use super::tracks::{PointFeature, UserProperties};
use crate::live::commands::ErrorMessage;

/// A text message from the server, by `type`. Later versions add types: ignore those that you do not know.
#[derive(ToSchema)]
#[serde(untagged)]
pub enum ServerMessage {
    Frame(FrameMessage),
    Ack(Ack),
    Error(ErrorMessage),
    Names(NamesMessage),
    Event(EventMessage),
    View(ViewAck),
}

/// A text message to the server.
#[derive(ToSchema)]
#[serde(untagged)]
pub enum ClientMessage {
    Command(Box<Command>),
    View(ViewMessage),
}

/// One chunk of a frame, as a GeoJSON FeatureCollection.
#[derive(ToSchema)]
pub struct FrameMessage {
    #[schema(schema_with = tags::feature_collection)]
    r#type: (),
    /// The simulation's id.
    simulation: String,
    /// As in the simulation's status.
    run: String,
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
    /// A Point for each drone, or with `per=flock` for each flock.
    features: Vec<PointFeature>,
}

/// With `encoding=binary`: additions to one of three tables, ahead of the first frame that needs them.
#[derive(ToSchema)]
pub struct NamesMessage {
    #[schema(schema_with = tags::names)]
    r#type: (),
    /// As in the simulation's status. Only a connection's first message of names has it.
    #[schema(required = false)]
    run: String,
    /// Entries of the mission's `flocks`.
    #[schema(inline, required = false)]
    flocks: Vec<FlockName>,
    /// The user's own ids. Any other drone's is `<flock's name>-<number>`.
    #[schema(inline, required = false)]
    ids: Vec<DroneName>,
    /// The appearances that the column `looks` refers to.
    #[schema(inline, required = false)]
    looks: Vec<NumberedAppearance>,
}

#[derive(ToSchema)]
struct FlockName {
    /// The number of the first copy. The others are numbered on from it.
    flock: u32,
    name: String,
    copies: u32,
    #[schema(required = false)]
    user: UserProperties,
}

#[derive(ToSchema)]
struct DroneName {
    flock: u32,
    /// Within its flock, from 1.
    number: u32,
    id: String,
}

#[derive(ToSchema)]
struct NumberedAppearance {
    index: u32,
    shape: String,
    color: String,
    flockable: bool,
}

/// Changes what an open socket sends. The answer is a `ViewAck`, or an `ErrorMessage` if nothing changed.
#[derive(ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ViewMessage {
    view: View,
    /// Your own label, which the answer repeats.
    #[schema(required = false, min_length = 1, max_length = 128)]
    id: String,
}

/// It replaces all four of these parameters. One that is left out or null takes its default.
#[derive(ToSchema)]
#[serde(deny_unknown_fields)]
struct View {
    /// West, south, east and north, in degrees. By default everywhere.
    #[schema(min_items = 4, max_items = 4)]
    bbox: Option<Vec<f64>>,
    #[schema(inline)]
    flock: Option<FlockNames>,
    #[schema(schema_with = per)]
    per: Option<()>,
    /// Only frames whose number this divides. 1 by default.
    #[schema(minimum = 1)]
    every: Option<u64>,
}

/// Only these flocks: a list of names, or one text with commas between them. By default all.
#[derive(ToSchema)]
#[serde(untagged)]
enum FlockNames {
    Text(String),
    List(Vec<String>),
}

/// A `ViewMessage` was accepted.
#[derive(ToSchema)]
pub struct ViewAck {
    #[schema(schema_with = tags::view)]
    r#type: (),
    /// Frames from this one on have the new view.
    from_frame: u64,
    /// The message's, if it had one.
    #[schema(required = false)]
    id: String,
}

//! The `view` message, which changes what an open socket is sent, and its answer.

use std::num::NonZeroU64;

use serde::Serialize;
use swarmtrack_input::{self as input, Error, Value};

use crate::View;
use crate::commands::{MAX_ID_CHARS, message_id};
use crate::parameters::{VIEW_CHANGE, read_view_change};

/// A `view` message that has been read.
#[derive(Clone, Debug, PartialEq)]
pub struct ViewChange {
    /// What to send of each frame.
    pub view: View,
    /// Only frames whose number is a multiple of this.
    pub every: NonZeroU64,
}

impl ViewChange {
    /// Whether a client's message is a view, valid or not. Any other is a command.
    pub fn is_meant_by(message: &Value) -> bool {
        message.member("view").is_some()
    }

    /// Reads a message on a socket that was opened with `opened`.
    pub fn read(message: &Value, opened: &View) -> Result<Self, Error> {
        let read = input::read(message, |root| {
            let members = root.object(&["view", "id"])?;
            if let Some(id) = members.get("id").filter(|_| message_id(message).is_none()) {
                id.refuse(format_args!("must be text of 1 to {MAX_ID_CHARS} characters"));
            }
            let given = members.at("view").object(VIEW_CHANGE)?;
            let (view, every) = read_view_change(&given, opened);
            Some(Self { view, every })
        });
        Ok(read?.value)
    }
}

/// A view was accepted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ViewAck {
    r#type: &'static str,
    /// Frames from this number on have the new view. They all come after this message.
    from_frame: u64,
    /// The message's, if it had one.
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<String>,
}

impl ViewAck {
    /// The answer to the message with this `id`.
    pub fn new(id: Option<String>, from_frame: u64) -> Self {
        Self { r#type: "view", from_frame, id }
    }
}

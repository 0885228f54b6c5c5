//! The names behind the numbers of binary frames. The tables only grow, so each item is sent once.

use serde_json::{Value, json};
use swarmtrack_model::{Appearance, RosterEntry};

use super::EncodeError;
use crate::PublishedFrame;

const TAIL: &str = "]}";

/// How much of each table one reader has been sent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Names {
    has_run: bool,
    entries: usize,
    appearance: usize,
}

impl Names {
    /// All that a reader of `published` must know.
    pub fn of(published: &PublishedFrame) -> Self {
        Self {
            has_run: true,
            entries: published.frame.roster.entries().len(),
            appearance: published.frame.appearances().len(),
        }
    }

    /// The messages that take a reader from these names to those of a later frame. The very first
    /// has the `run` too, for which binary frames have no place.
    pub fn news(
        self,
        published: &PublishedFrame,
        run: &str,
        max_bytes: usize,
    ) -> Result<Vec<String>, EncodeError> {
        let (entries, appearances) =
            (published.frame.roster.entries(), published.frame.appearances());
        let entries = (self.entries..entries.len()).map(|index| &entries[index]);
        let ids = entries.clone().flat_map(|entry| entry.drones_with_ids());
        let ids = ids
            .map(|(drone, id)| json!({"flock": drone.flock.0, "number": drone.number, "id": id}));
        let appearance = (self.appearance..appearances.len()).map(|index| {
            let Appearance { shape, color, flockable } = &appearances[index];
            json!({"index": index, "shape": shape, "color": color, "flockable": flockable})
        });
        let mut flocks = Vec::new();
        if !self.has_run {
            flocks.push(format!(r#"{{"type":"names","run":"{run}","flocks":[{TAIL}"#));
        }
        let mut messages = pack("flocks", entries.map(|entry| flock(entry)), max_bytes, flocks)?;
        messages.extend(pack("ids", ids, max_bytes, Vec::new())?);
        messages.extend(pack("looks", appearance, max_bytes, Vec::new())?);
        Ok(messages)
    }
}

fn flock(entry: &RosterEntry) -> Value {
    let mut item =
        json!({"flock": entry.flocks.start, "name": entry.name, "copies": entry.flocks.len()});
    if let Some(user) = entry.properties_json.as_deref().and_then(|json| json.parse().ok()) {
        item["user"] = user;
    }
    item
}

/// Adds the items to the last of a table's `messages`, and to new ones when that is full.
fn pack(
    table: &str,
    items: impl Iterator<Item = Value>,
    max_bytes: usize,
    mut messages: Vec<String>,
) -> Result<Vec<String>, EncodeError> {
    for item in items.map(|item| item.to_string()) {
        match messages.last_mut() {
            Some(open) if open.len() + 1 + item.len() <= max_bytes => {
                let comma = if open.ends_with("[]}") { "" } else { "," };
                open.insert_str(open.len() - TAIL.len(), &format!("{comma}{item}"));
            }
            _ => {
                let message = format!(r#"{{"type":"names","{table}":[{item}{TAIL}"#);
                if message.len() > max_bytes {
                    return Err(EncodeError::TooLarge { needed: message.len(), max_bytes });
                }
                messages.push(message);
            }
        }
    }
    Ok(messages)
}

//! The names behind the numbers of binary frames. The tables only grow, so each item is sent once.

use serde_json::{Value, json};
use swarmtrack_model::{Appearance, RosterEntry};

use super::EncodeError;
use crate::PublishedFrame;

/// How much of each table one reader has been sent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Names {
    entries: usize,
    appearance: usize,
}

impl Names {
    /// All that a reader of `published` must know.
    pub fn of(published: &PublishedFrame) -> Self {
        Self {
            entries: published.frame.roster.entries().len(),
            appearance: published.frame.appearances().len(),
        }
    }

    /// The messages that take a reader from these names to those of a later frame.
    pub fn news(
        self,
        published: &PublishedFrame,
        max_bytes: usize,
    ) -> Result<Vec<String>, EncodeError> {
        let entries = &published.frame.roster.entries()[self.entries..];
        let ids = entries.iter().flat_map(|entry| entry.drones_with_ids());
        let ids = ids
            .map(|(drone, id)| json!({"flock": drone.flock.0, "number": drone.number, "id": id}));
        let appearance =
            published.frame.appearances().iter().enumerate().skip(self.appearance).map(
                |(index, appearance)| {
                    let Appearance { shape, color, flockable } = appearance;
                    json!({"index": index, "shape": shape, "color": color, "flockable": flockable})
                },
            );
        let mut messages = Vec::new();
        pack("flocks", entries.iter().map(|entry| flock(entry)), max_bytes, &mut messages)?;
        pack("ids", ids, max_bytes, &mut messages)?;
        pack("looks", appearance, max_bytes, &mut messages)?;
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

fn pack(
    table: &str,
    items: impl Iterator<Item = Value>,
    max_bytes: usize,
    messages: &mut Vec<String>,
) -> Result<(), EncodeError> {
    const TAIL: &str = "]}";
    let first = messages.len();
    for item in items.map(|item| item.to_string()) {
        match messages[first..].last_mut() {
            Some(open) if open.len() + 1 + item.len() <= max_bytes => {
                open.insert_str(open.len() - TAIL.len(), &format!(",{item}"));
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
    Ok(())
}

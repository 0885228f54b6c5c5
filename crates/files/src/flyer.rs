//! What a route from a file depends on in the mission around it.
//!
//! It is looked up in the mission as written. Whatever is wrong there, the mission's reader refuses.

use swarmtrack_input::{Value, spells};

use crate::tree::{items, text_of};

/// The drones that will fly a route. The default is a multirotor with no home.
#[derive(Clone, Copy, Debug, Default)]
pub struct Flyer {
    /// The height of their ground above the origin.
    pub ground_m: f64,
    pub is_fixed_wing: bool,
    /// Whether the mission says what follows the last waypoint.
    pub has_at_end: bool,
}

impl Flyer {
    /// `owner` is the flock or the command that has the route. Of several flocks that a command may
    /// be for, the highest ground counts, so that none is sent below its own.
    pub fn of(owner: &Value, mission: &Value) -> Self {
        let spawns = items(mission, "commands").iter().filter_map(|it| it.member("flock"));
        let all = items(mission, "flocks").iter().chain(spawns);
        let flocks: Vec<&Value> = match (owner.member("do"), owner.member("select")) {
            (None, _) => vec![owner],
            (Some(_), select) => all.filter(|flock| may_select(select, flock)).collect(),
        };
        let ground_m = |flock: &&Value| {
            let up_m = flock.member("home").and_then(|home| text_of(home, "up_m"));
            up_m.and_then(|it| it.replace('−', "-").parse().ok()).unwrap_or(0.0)
        };
        let is_fixed_wing = |flock: &&Value| {
            let kind =
                text_of(flock, "airframe").or_else(|| text_of(flock.member("airframe")?, "kind"));
            kind.is_some_and(|it| spells(it, "fixed_wing"))
        };
        Self {
            ground_m: flocks.iter().map(ground_m).reduce(f64::max).unwrap_or(0.0),
            is_fixed_wing: flocks.iter().any(is_fixed_wing),
            has_at_end: text_of(owner, "at_end").is_some(),
        }
    }
}

/// Only a selection by a flock's name rules others out. A copy's name begins with its entry's.
fn may_select(select: Option<&Value>, flock: &Value) -> bool {
    let Some(chosen) = select.and_then(|it| text_of(it, "flock")) else { return true };
    match text_of(flock, "name") {
        Some(own) => {
            chosen.strip_prefix(own).is_some_and(|it| it.is_empty() || it.starts_with('-'))
        }
        None => chosen.starts_with("flock"),
    }
}

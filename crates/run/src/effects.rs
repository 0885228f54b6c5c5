//! What each verb means to a run, apart from flying.

use std::sync::Arc;

use glam::DVec3;
use swarmtrack_model::{Action, Fault, FlockSpec, RuleChanges, Thing};

/// The parts of a command that bear on a tick's cost, on faults or on the answer key.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Effects<'a> {
    /// The field to name if the command makes ticks too costly. `None` if it cannot.
    pub cost_field: Option<&'static str>,
    pub spawned: Option<&'a FlockSpec>,
    pub new_size: Option<u32>,
    pub new_rules: Option<&'a RuleChanges>,
    /// The last waypoint of a new route. Flocks that are sent to one place become one crowd.
    pub destination: Option<&'a DVec3>,
    pub added_things: &'a [Thing],
    pub added_fault: Option<&'a Arc<Fault>>,
    /// The name of a thing or of a fault.
    pub removed: Option<&'a str>,
}

impl<'a> Effects<'a> {
    pub fn of(action: &'a Action) -> Self {
        let none = Self::default();
        let costly = |field| Self { cost_field: Some(field), ..none };
        match action {
            Action::Spawn(spec) => Self { spawned: Some(spec), ..costly("flock") },
            Action::Resize(size) => Self { new_size: Some(*size), ..costly("size") },
            Action::Set(changes) if changes.rules != RuleChanges::default() => {
                Self { new_rules: Some(&changes.rules), ..costly("rules") }
            }
            Action::Route { route, .. } => Self { destination: route.last(), ..costly("select") },
            Action::Add(things) => Self { added_things: things, ..costly("do") },
            Action::AddFault(fault) => Self { added_fault: Some(fault), ..costly("fault") },
            Action::Remove(name) => Self { removed: Some(name), ..none },
            Action::Set(_)
            | Action::Hold
            | Action::Roam
            | Action::Takeoff(_)
            | Action::Land
            | Action::Return
            | Action::Resume
            | Action::Fail(_)
            | Action::Despawn
            | Action::Lead(_)
            | Action::Wind(_) => none,
        }
    }
}

//! What an alert is about, and whether it says that this began or ended.

use swarmtrack_answer_key::EventKind;

/// A state that a drone or a pair can be in, or else an event that has no end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Condition {
    InZone,
    OutsideAirspace,
    TooClose,
    LinkLost,
    OffPlan,
    Event(&'static str),
}

/// As an index, it chooses between the two kinds of a condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Edge {
    Start,
    End,
}

impl Edge {
    pub const BOTH: [Self; 2] = [Self::Start, Self::End];

    pub fn opposite(self) -> Self {
        Self::BOTH[1 - self as usize]
    }
}

const STATES: [(Condition, [&str; 2]); 5] = [
    (Condition::InZone, ["zone_entered", "zone_left"]),
    (Condition::OutsideAirspace, ["airspace_left", "airspace_entered"]),
    (Condition::TooClose, ["proximity_started", "proximity_ended"]),
    (Condition::LinkLost, ["link_lost", "link_restored"]),
    (Condition::OffPlan, ["plan_left", "plan_rejoined"]),
];

impl Condition {
    /// What a kind of event says.
    pub fn of(kind: &'static str) -> (Self, Edge) {
        let is_kind = |(condition, kinds): &(Self, [&str; 2])| {
            Some((*condition, Edge::BOTH[kinds.iter().position(|it| *it == kind)?]))
        };
        STATES.iter().find_map(is_kind).unwrap_or((Self::Event(kind), Edge::Start))
    }

    /// The kind of event that starts or ends it.
    pub fn kind(self, edge: Edge) -> Option<&'static str> {
        match self {
            Self::Event(kind) => (edge == Edge::Start).then_some(kind),
            _ => STATES.iter().find(|it| it.0 == self).map(|(_, kinds)| kinds[edge as usize]),
        }
    }

    pub fn is_state(self) -> bool {
        !matches!(self, Self::Event(_))
    }
}

/// The name that tells one drone's conditions of a kind apart. Most kinds have none.
pub(crate) fn zone_or_rule(kind: &EventKind) -> &str {
    match kind {
        EventKind::ZoneEntered { zone, .. } | EventKind::ZoneLeft { zone, .. } => zone,
        EventKind::ProximityStarted { name, .. } | EventKind::ProximityEnded { name, .. } => name,
        _ => "",
    }
}

/// A condition of certain drones. Alerts and episodes can only match within one subject.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Subject {
    pub condition: Condition,
    /// Their numbers in the fleet, the lower first. A single drone is there twice.
    pub drones: [u32; 2],
    /// The number of the zone's or the rule's name, or else that of the empty name.
    pub name: u32,
}

impl Subject {
    pub fn new(condition: Condition, [one, other]: [u32; 2], name: u32) -> Self {
        Self { condition, drones: [one.min(other), one.max(other)], name }
    }
}

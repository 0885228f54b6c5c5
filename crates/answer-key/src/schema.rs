//! The schemas of those fields of events that hold one of a few words, or a position.
//!
//! The fields themselves accept any word, so that a later version's answer key can be read.

use utoipa::openapi::{ArrayBuilder, ObjectBuilder, Ref, Type};

fn one_of(words: &[&str], description: &str) -> ObjectBuilder {
    let words = Some(words.iter().copied());
    ObjectBuilder::new().schema_type(Type::String).enum_values(words).description(Some(description))
}

fn coordinates(description: &str) -> ArrayBuilder {
    let description =
        format!("{description}: longitude, latitude, and height above the ellipsoid.");
    let numbers = ArrayBuilder::new().items(ObjectBuilder::new().schema_type(Type::Number));
    numbers.min_items(Some(3)).max_items(Some(3)).description(Some(description))
}

pub fn drone_position() -> ArrayBuilder {
    coordinates("Where the drone was")
}

pub fn pair_position() -> ArrayBuilder {
    coordinates("Halfway between the two")
}

pub fn stall_cause() -> ObjectBuilder {
    one_of(&["traffic", "zone", "no_way"], "What holds them up.")
}

pub fn zone_entry_cause() -> ObjectBuilder {
    one_of(&["spawned", "zone_added"], "Only if it did not fly in.")
}

pub fn zone_exit_cause() -> ObjectBuilder {
    one_of(&["despawned", "zone_removed"], "Only if it did not fly out.")
}

pub fn spawned() -> ObjectBuilder {
    one_of(&["spawned"], "Only if a drone appeared there.")
}

pub fn despawned() -> ObjectBuilder {
    one_of(&["despawned"], "Only if a drone disappeared there.")
}

pub fn plan_end_cause() -> ObjectBuilder {
    one_of(&["despawned", "plan_closed"], "Absent if it is inside again.")
}

pub fn tether_cause() -> ObjectBuilder {
    one_of(&["drone", "zone", "stretched", "landed", "despawn"], "What broke it.")
}

pub fn ground_position() -> ArrayBuilder {
    coordinates("Its place on the ground")
}

pub fn failsafe_cause() -> ObjectBuilder {
    one_of(&["low_battery", "critical_battery", "lost_link"], "Why they acted.")
}

pub fn failsafe_action() -> ObjectBuilder {
    one_of(&["return", "hold", "land"], "What they do.")
}

pub fn link_cause() -> ObjectBuilder {
    one_of(
        &["fail", "blackout"],
        "The command `fail`, or a `blackout` fault, which triggers no failsafe.",
    )
}

/// The mission's schema defines it.
pub fn failure() -> Ref {
    Ref::from_schema_name("Failure")
}

/// The mission's schema defines it.
pub fn verb() -> Ref {
    Ref::from_schema_name("Verb")
}

pub fn fault_effect() -> ObjectBuilder {
    one_of(&["dropped", "doubled", "delayed", "corrupted"], "What became of the reports.")
}

/// The mission's schema defines it.
pub fn fault_kind() -> Ref {
    Ref::from_schema_name("FaultKind")
}

/// The mission's schema defines it.
pub fn fault_field() -> Ref {
    Ref::from_schema_name("FaultField")
}

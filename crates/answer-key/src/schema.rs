//! The schemas of those fields of events that hold one of a few words.
//!
//! The fields themselves accept any word, so that a later version's answer key can be read.

use utoipa::openapi::{ObjectBuilder, Ref, Type};

fn one_of(words: &[&str], description: &str) -> ObjectBuilder {
    let words = Some(words.iter().copied());
    ObjectBuilder::new().schema_type(Type::String).enum_values(words).description(Some(description))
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

pub fn tether_cause() -> ObjectBuilder {
    one_of(&["drone", "zone", "stretched", "despawn"], "What broke it.")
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

//! Fields and keywords that a later version will have. Until then each is refused by name.

pub const MISSION: &[&str] = &["sectors"];

//! Fields and keywords that a later version will have. Until then each is refused by name.

pub const MISSION: &[&str] = &["sectors", "zones"];
pub const AIRSPACE: &[&str] = &["boundary"];
pub const FLOCK: &[&str] = &["pattern"];
pub const COMMAND: &[&str] = &["zone"];
/// In place of an Area or a route.
pub const SOURCE: &[&str] = &["file"];

//! Fields and keywords that a later version will have. Until then each is refused by name.

pub const MISSION: &[&str] = &[
    "commands",
    "effectors",
    "faults",
    "modifier_pads",
    "proximity",
    "sectors",
    "tethers",
    "wind",
    "zones",
];
pub const INDEX: &[&str] = &["octree"];
pub const AIRSPACE: &[&str] = &["boundary"];
pub const FLOCK: &[&str] = &["end_s", "ignores", "leader", "pattern", "stagger_s", "start_s"];
pub const RULES: &[&str] = &["leadership", "slipstream"];
pub const AIRFRAME: &[&str] = &["max_bank_deg", "min_speed_mps"];
pub const AIRFRAME_KIND: &[&str] = &["fixed_wing"];
/// In place of an Area or a route.
pub const SOURCE: &[&str] = &["file"];

//! What a command can do, and the fields that go with each.

use serde::Serialize;
use utoipa::ToSchema;

/// What a command does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verb {
    /// Fly to a Place and hold there.
    Goto,
    /// Fly a route.
    Route,
    /// Stop and stay.
    #[default]
    Hold,
    /// Fly on without a goal.
    Roam,
    /// Disappear.
    Despawn,
    /// Change speed, rules or looks.
    Set,
    /// Appoint a leader.
    Lead,
    /// Bring in a flock.
    Spawn,
    /// Change the size of flocks.
    Resize,
    /// Change the wind.
    Wind,
    /// Put a thing in the airspace.
    Add,
    /// Take a thing away.
    Remove,
}

impl Verb {
    pub(super) const KEYWORDS: &[(&str, Self)] = &[
        ("goto", Self::Goto),
        ("route", Self::Route),
        ("hold", Self::Hold),
        ("roam", Self::Roam),
        ("despawn", Self::Despawn),
        ("set", Self::Set),
        ("lead", Self::Lead),
        ("spawn", Self::Spawn),
        ("resize", Self::Resize),
        ("wind", Self::Wind),
        ("add", Self::Add),
        ("remove", Self::Remove),
    ];

    /// The fields that it takes besides `do`, `at_s` and `id`.
    pub(super) fn fields(self) -> &'static [&'static str] {
        match self {
            Self::Goto => &["select", "to"],
            Self::Route => &["select", "route", "at_end"],
            Self::Hold | Self::Roam | Self::Despawn => &["select"],
            Self::Set => &["select", "speed_mps", "rules", "shape", "color", "flockable"],
            Self::Lead => &["select", "drone"],
            Self::Spawn => &["flock"],
            Self::Resize => &["select", "size"],
            Self::Wind => &["wind"],
            Self::Add => &["zone", "effector", "modifier_pad", "tether", "fault"],
            Self::Remove => &["name"],
        }
    }
}

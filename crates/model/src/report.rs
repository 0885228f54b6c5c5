//! How a report differs from the truth.

/// What faults did to one row of a sample, apart from noise, which is in its position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Provenance {
    /// The number of the sample that it was taken from.
    pub seq: u64,
    /// When that sample was truly taken, since the mission's start.
    pub t_ms: u64,
    /// Added to its timestamp.
    pub skew_ms: i64,
    /// What is left out of it.
    pub missing: Missing,
    /// Latitude and longitude have changed places.
    pub is_swapped: bool,
    /// Its height is in feet where meters are expected.
    pub is_in_feet: bool,
}

/// A part of a report that can be left out. `seq` cannot: it is the key to the truth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is the property that `KEYWORDS` names")]
pub enum Property {
    Time,
    Drone,
    Flock,
    AltM,
    SpeedMps,
    CourseDeg,
    User,
    ClimbMps,
    Group,
    Leader,
    Shape,
    Color,
    Flockable,
    DragRelief,
}

impl Property {
    /// Each value with the word that users write for it.
    pub const KEYWORDS: &[(&str, Self)] = &[
        ("time", Self::Time),
        ("drone", Self::Drone),
        ("flock", Self::Flock),
        ("alt_m", Self::AltM),
        ("speed_mps", Self::SpeedMps),
        ("course_deg", Self::CourseDeg),
        ("user", Self::User),
        ("climb_mps", Self::ClimbMps),
        ("group", Self::Group),
        ("leader", Self::Leader),
        ("shape", Self::Shape),
        ("color", Self::Color),
        ("flockable", Self::Flockable),
        ("drag_relief", Self::DragRelief),
    ];

    /// The word that users write for it.
    pub fn keyword(self) -> &'static str {
        Self::KEYWORDS[self as usize].0
    }
}

/// A set of properties.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Missing(u16);

impl Missing {
    /// Whether this one is left out.
    pub fn contains(self, property: Property) -> bool {
        self.0 >> property as u16 & 1 == 1
    }

    /// Leaves this one out too.
    pub fn insert(&mut self, property: Property) {
        self.0 |= 1 << property as u16;
    }

    /// Whether the report is whole.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

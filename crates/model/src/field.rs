//! The table of fields: the per-drone values that the option `fields` adds to each position.
//!
//! The CSV and GeoJSON encoders, templates, the `missing_field` fault and the OpenAPI file all read
//! this table. A new value needs a column in [`Details`](crate::Details), the engine's code to fill
//! it, and a row here.

use crate::{Appearance, DetailRow, FlightMode};

/// Declares [`Field`] and [`Property`], so that every field is a property that a fault can omit.
macro_rules! fields {
    ($($(#[$doc:meta])* $name:ident $keyword:literal => $source:expr;)*) => {
        /// A value that is written only on request.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Field {
            $($(#[$doc])* $name,)*
        }

        impl Field {
            /// Each value with the word that users write for it, which is also its name in the output.
            pub const KEYWORDS: &[(&str, Self)] = &[$(($keyword, Self::$name)),*];

            /// Its type, and how it is read from a drone's row.
            pub fn source(self) -> FieldSource {
                self.with_source(|source| source)
            }

            /// Calls `work` with [`Self::source`], for hot loops. Each field has a call of its own,
            /// so an inlined `work` is compiled once for each, with a constant source.
            #[inline(always)]
            pub fn with_source<T>(self, work: impl FnOnce(FieldSource) -> T) -> T {
                match self {
                    $(Self::$name => work($source),)*
                }
            }
        }

        /// A part of a report that a fault can omit. `seq` is not one, since it ties the report
        /// to the answer key.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[allow(missing_docs, reason = "each is the property that `KEYWORDS` names")]
        pub enum Property {
            Time,
            Drone,
            Flock,
            AltM,
            SpeedMps,
            CourseDeg,
            User,
            $($name,)*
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
                $(($keyword, Self::$name),)*
            ];
        }

        impl From<Field> for Property {
            #[inline]
            fn from(field: Field) -> Self {
                match field {
                    $(Field::$name => Self::$name,)*
                }
            }
        }
    };
}

fields! {
    /// Positive upward.
    ClimbMps "climb_mps" => FieldSource::Number { decimals: 2, bytes: 4, read: |row| row.climb_mps };
    /// The id of the drone's group.
    Group "group" => FieldSource::Integer(|row| row.group);
    /// Whether it is an appointed leader or the front drone of a V.
    Leader "leader" => FieldSource::Flag(|row| row.leader);
    /// Its present shape.
    Shape "shape" => FieldSource::Appearance(|it| FieldValue::Word(&it.shape));
    /// Its present color.
    Color "color" => FieldSource::Appearance(|it| FieldValue::Word(&it.color));
    /// Whether it is willing to flock.
    Flockable "flockable" => FieldSource::Appearance(|it| FieldValue::Flag(it.flockable));
    /// The share of the wind's drag that it is spared.
    DragRelief "drag_relief" => FieldSource::Number { decimals: 3, bytes: 2, read: |row| row.drag_relief };
    /// What it is doing.
    Mode "mode" => FieldSource::Word { words: FlightMode::WORDS, read: |row| row.mode as u8 };
    /// Its charge. Without a battery it is 100.
    BatteryPct "battery_pct" => FieldSource::Number { decimals: 1, bytes: 2, read: |row| row.battery_pct };
}

impl Field {
    /// The word that users write for it.
    pub fn keyword(self) -> &'static str {
        Self::KEYWORDS[self as usize].0
    }

    /// Whether it comes from a sample's details, which the engine gives only on request.
    pub fn needs_details(self) -> bool {
        self != Self::ClimbMps
    }
}

impl Property {
    /// The word that users write for it.
    pub fn keyword(self) -> &'static str {
        Self::KEYWORDS[self as usize].0
    }
}

/// A field's type, and how it is read.
///
/// Only a number is interpolated between samples. The other types are states, and a thinned line
/// keeps each vertex at which one of them changes.
#[derive(Clone, Copy, Debug)]
pub enum FieldSource {
    /// A quantity that varies smoothly.
    Number {
        /// How many decimals are written: 1 to 3.
        decimals: u32,
        /// The size of a signed integer that holds any value, in units of its last decimal.
        bytes: usize,
        /// Its value before rounding.
        read: fn(&DetailRow) -> f32,
    },
    /// An id or a count.
    Integer(fn(&DetailRow) -> u64),
    /// True or false.
    Flag(fn(&DetailRow) -> bool),
    /// One of a fixed list of words.
    Word {
        /// The list.
        words: &'static [&'static str],
        /// A position in the list.
        read: fn(&DetailRow) -> u8,
    },
    /// A part of the drone's appearance.
    Appearance(fn(&Appearance) -> FieldValue<'_>),
}

/// One field of one drone at one time, as it is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldValue<'a> {
    /// For example, 1.50 is 150 `units` with 2 `decimals`.
    Number {
        /// The value, in units of its last decimal.
        units: i64,
        /// From 1 to 3.
        decimals: u32,
    },
    /// An id or a count.
    Integer(u64),
    /// True or false.
    Flag(bool),
    /// Text, which may be the user's own and so need escaping.
    Word(&'a str),
}

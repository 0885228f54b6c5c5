//! Declares each setting once. Its key, variable, reader and listing all follow from that line.

use std::time::Duration;

use serde_json::{Map, Value as Json, json};
use swarmtrack_mission::input::Field;

/// A type that a setting may have.
pub trait Kind: Sized {
    /// Ends the setting's key.
    const UNIT: &str = "";

    /// Returns `None` only after it has refused the field.
    fn read(field: &Field<'_>) -> Option<Self>;

    /// As the config file would have it.
    fn show(&self) -> Json;
}

/// A struct of settings, as made by [`table!`].
pub trait Table: Default {
    /// Each setting's key and value.
    fn show(&self) -> Map<String, Json>;

    /// Reads `field` into the setting that has this key.
    fn set(&mut self, key: &str, field: &Field<'_>);
}

/// Makes a struct whose every `field: Kind = default` is a setting.
macro_rules! table {
    (
        $(#[$about:meta])*
        pub struct $name:ident { $($(#[$doc:meta])* $field:ident: $kind:ty = $default:expr,)* }
    ) => {
        $(#[$about])*
        pub struct $name { $($(#[$doc])* pub $field: $kind,)* }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        impl $crate::settings::Table for $name {
            fn show(&self) -> serde_json::Map<String, serde_json::Value> {
                use $crate::settings::Kind;
                [$(([stringify!($field), <$kind>::UNIT].concat(), Kind::show(&self.$field)),)*]
                    .into_iter()
                    .collect()
            }

            fn set(&mut self, key: &str, field: &swarmtrack_mission::input::Field<'_>) {
                use $crate::settings::Kind;
                $(if key.strip_suffix(<$kind>::UNIT) == Some(stringify!($field))
                    && let Some(value) = <$kind as Kind>::read(field)
                {
                    self.$field = value;
                })*
            }
        }
    };
}

pub(crate) use table;

/// The largest count: JSON readers hold it exactly, and it fits a semaphore.
const MAX_COUNT: u64 = 1_000_000_000_000_000;

impl Kind for u64 {
    fn read(field: &Field<'_>) -> Option<Self> {
        field.whole(1..=MAX_COUNT)
    }

    fn show(&self) -> Json {
        json!(self)
    }
}

impl Kind for usize {
    fn read(field: &Field<'_>) -> Option<Self> {
        field.whole(1..=Self::try_from(MAX_COUNT).unwrap_or(Self::MAX >> 3))
    }

    fn show(&self) -> Json {
        json!(self)
    }
}

impl Kind for bool {
    fn read(field: &Field<'_>) -> Option<Self> {
        field.boolean()
    }

    fn show(&self) -> Json {
        json!(self)
    }
}

impl Kind for Duration {
    const UNIT: &str = "_s";

    /// Zero is refused, since many take it for "no limit".
    fn read(field: &Field<'_>) -> Option<Self> {
        field.number(0.001..=1e8).map(Self::from_secs_f64)
    }

    fn show(&self) -> Json {
        if self.subsec_nanos() == 0 { json!(self.as_secs()) } else { json!(self.as_secs_f64()) }
    }
}

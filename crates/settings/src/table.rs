//! Declares each setting once. Its key, variable, reader and listing all follow from that line.

use std::time::Duration;

use serde_json::{Value as Json, json};
use swarmtrack_input::{Field, Value, read};

/// A type that a setting may have.
pub trait SettingValue: Sized {
    /// The suffix of the setting's key, such as `_s`.
    const UNIT: &str = "";

    /// Returns `None` only after it has refused the field.
    fn read(field: &Field<'_>) -> Option<Self>;

    /// The value as it would be written in the config file.
    fn show(&self) -> Json;
}

/// One setting, or a table of them.
pub trait Setting {
    /// The suffix of its key, such as `_s`.
    const SUFFIX: &str = "";

    /// Applies the values in `field`, and leaves the others as they are.
    fn update(&mut self, field: &Field<'_>);

    /// The value, or table of values, as it would be written in the config file.
    fn to_config(&self) -> Json;
}

impl<T: SettingValue> Setting for T {
    const SUFFIX: &str = T::UNIT;

    fn update(&mut self, field: &Field<'_>) {
        if let Some(value) = T::read(field) {
            *self = value;
        }
    }

    fn to_config(&self) -> Json {
        self.show()
    }
}

/// Makes a struct whose every `field: Type = default` is a [`Setting`].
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

        impl $crate::Setting for $name {
            fn update(&mut self, field: &swarmtrack_input::Field<'_>) {
                let keys = [$([stringify!($field), <$kind>::SUFFIX].concat(),)*];
                let keys = keys.each_ref().map(String::as_str);
                let Some(given) = field.object(&keys) else { return };
                $(if let Some(field) = given.get(&[stringify!($field), <$kind>::SUFFIX].concat()) {
                    self.$field.update(&field);
                })*
            }

            fn to_config(&self) -> serde_json::Value {
                [$(([stringify!($field), <$kind>::SUFFIX].concat(), self.$field.to_config()),)*]
                    .into_iter()
                    .collect()
            }
        }
    };
}

pub(crate) use table;

/// The largest count: JSON readers hold it exactly, and it fits a semaphore.
const MAX_COUNT: u64 = 1_000_000_000_000_000;

impl SettingValue for u64 {
    fn read(field: &Field<'_>) -> Option<Self> {
        field.whole(1..=MAX_COUNT)
    }

    fn show(&self) -> Json {
        json!(self)
    }
}

impl SettingValue for usize {
    fn read(field: &Field<'_>) -> Option<Self> {
        field.whole(1..=Self::try_from(MAX_COUNT).unwrap_or(Self::MAX >> 3))
    }

    fn show(&self) -> Json {
        json!(self)
    }
}

impl SettingValue for bool {
    fn read(field: &Field<'_>) -> Option<Self> {
        field.boolean()
    }

    fn show(&self) -> Json {
        json!(self)
    }
}

impl SettingValue for Duration {
    const UNIT: &str = "_s";

    /// Zero is refused, since many take it for "no limit".
    fn read(field: &Field<'_>) -> Option<Self> {
        field.number(0.001..=1e8).map(Self::from_secs_f64)
    }

    fn show(&self) -> Json {
        if self.subsec_nanos() == 0 { json!(self.as_secs()) } else { json!(self.as_secs_f64()) }
    }
}

/// Text counts as a list with commas, which is how a variable gives one.
impl<T: SettingValue> SettingValue for Vec<T> {
    fn read(field: &Field<'_>) -> Option<Self> {
        let Some(text) = field.as_text() else { return field.each(|item| T::read(&item)) };
        let items = text.split([',', ' ']).filter(|item| !item.is_empty());
        let list = Value::List(items.map(|item| Value::Text(item.into())).collect());
        let error = match read(&list, |list| list.each(|item| T::read(&item))) {
            Ok(reading) => return Some(reading.value),
            Err(error) => error,
        };
        error.to_string().lines().for_each(|problem| field.refuse(problem));
        None
    }

    fn show(&self) -> Json {
        self.iter().map(T::show).collect()
    }
}

//! A field that is one number, or `[low, high]` for the seed to draw from.

use std::fmt::Display;

use serde::{Serialize, Serializer};
use serde_json::json;
use swarmtrack_input::{Field, Value};

use super::{Reader, pair, reader};

/// Both ends are included. If they are equal, it is written as one number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ValueRange<T> {
    /// At most `high`.
    pub low: T,
    /// At least `low`.
    pub high: T,
}

impl<T: Copy> From<T> for ValueRange<T> {
    fn from(only: T) -> Self {
        Self { low: only, high: only }
    }
}

impl<T: Serialize + PartialEq> Serialize for ValueRange<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { low, high } = self;
        if low == high { low.serialize(serializer) } else { [low, high].serialize(serializer) }
    }
}

/// One value, or a list of two in rising order.
pub(crate) fn value_or_range<'a, T: Copy + PartialOrd + Display>(
    value: impl Reader<'a, T>,
) -> impl Reader<'a, ValueRange<T>> {
    let ends = pair(value.clone(), "two numbers, [low, high]");
    let (own_value, own_ends) = (value.clone(), ends.clone());
    let read = move |field: &Field<'a>| {
        if !matches!(field.value(), Value::List(_)) {
            return own_value.read(field).map(ValueRange::from);
        }
        let [low, high] = own_ends.read(field)?;
        if low > high {
            return field.fail(format_args!(
                "the range [{low}, {high}] is backwards; write [{high}, {low}]"
            ));
        }
        Some(ValueRange { low, high })
    };
    reader(read, move |all| json!({"oneOf": [value.schema(all), ends.schema(all)]}))
}

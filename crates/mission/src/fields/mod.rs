//! Declares each field of a mission once: its name, type, range, default and description.
//!
//! A [`Reader`] reads one value and gives its JSON Schema. A [`Member`] adds what happens when the
//! field is left out. `record!` turns a list of members into a struct with its reader, serializer
//! and schema, and `tagged!` does the same for an enum of records. Because one declaration feeds
//! all three, the OpenAPI file cannot disagree with the reader.

mod range;
mod record;
mod schema;

use std::fmt::Display;
use std::ops::RangeInclusive;

use serde::{Serialize, Serializer};
use serde_json::{Value as Json, json};
use swarmtrack_input::{Field, Object};

pub(crate) use range::{ValueRange, value_or_range};
pub(crate) use record::{
    AlwaysWritten, Omittable, Record, Tagged, member_schema, nested, record, refuse_foreign_fields,
    tagged,
};
pub(crate) use schema::{Components, annotate, closed_object, number_schema, required, to_schema};

/// The longest name, id or word.
const MAX_CHARS: usize = 128;

/// Reads one value, and describes what it accepts.
pub(crate) trait Reader<'a, T>: Clone {
    /// `None` means that a problem has been recorded.
    fn read(&self, field: &Field<'a>) -> Option<T>;

    fn schema(&self, components: &mut Components) -> Json;

    /// Adds a keyword to the schema only, such as a default that later code applies.
    fn annotated(self, key: &'static str, value: impl Serialize + Clone) -> impl Reader<'a, T> {
        let own = self.clone();
        reader(move |field| own.read(field), move |all| annotate(self.schema(all), key, &value))
    }

    fn required(self) -> impl Member<'a, T> {
        let own = self.clone();
        member(move |it, name| own.read(&it.require(name)?), move |all| required(self.schema(all)))
    }

    fn optional(self) -> impl Member<'a, Option<T>> {
        let own = self.clone();
        member(
            move |object, name| Some(object.get(name).and_then(|field| own.read(&field))),
            move |all| self.schema(all),
        )
    }

    /// A field with a fixed default. A refused value also takes it, so that reading can go on.
    fn or<D: Into<T> + Serialize + Clone>(self, default: D) -> impl Member<'a, T> {
        self.annotated("default", default.clone()).or_else(|| default.into())
    }

    /// A field whose default the schema does not show, usually a placeholder for a derived value.
    fn or_else(self, default: impl FnOnce() -> T) -> impl Member<'a, T> {
        let own = self.clone();
        member(
            move |it, name| Some(it.get(name).and_then(|it| own.read(&it)).unwrap_or_else(default)),
            move |all| self.schema(all),
        )
    }
}

/// Reads one field of an object, which may be missing.
pub(crate) trait Member<'a, T> {
    /// `None` means that a problem has been recorded, and the object cannot be used.
    fn read(self, object: &Object<'a>, name: &str) -> Option<T>;

    fn schema(self, components: &mut Components) -> Json;
}

/// A reader made of its two halves.
pub(crate) fn reader<'a, T>(
    read: impl Fn(&Field<'a>) -> Option<T> + Clone,
    schema: impl Fn(&mut Components) -> Json + Clone,
) -> impl Reader<'a, T> {
    (read, schema)
}

impl<'a, T, R, S> Reader<'a, T> for (R, S)
where
    R: Fn(&Field<'a>) -> Option<T> + Clone,
    S: Fn(&mut Components) -> Json + Clone,
{
    fn read(&self, field: &Field<'a>) -> Option<T> {
        self.0(field)
    }

    fn schema(&self, components: &mut Components) -> Json {
        self.1(components)
    }
}

/// A member made of its two halves.
pub(crate) fn member<'a, T>(
    read: impl FnOnce(&Object<'a>, &str) -> Option<T>,
    schema: impl FnOnce(&mut Components) -> Json,
) -> impl Member<'a, T> {
    (read, schema)
}

impl<'a, T, R, S> Member<'a, T> for (R, S)
where
    R: FnOnce(&Object<'a>, &str) -> Option<T>,
    S: FnOnce(&mut Components) -> Json,
{
    fn read(self, object: &Object<'a>, name: &str) -> Option<T> {
        self.0(object, name)
    }

    fn schema(self, components: &mut Components) -> Json {
        self.1(components)
    }
}

/// A field that depends on others, so its record holds `placeholder` until later code reads it.
pub(crate) fn deferred<'a, T>(
    placeholder: T,
    schema: impl FnOnce(&mut Components) -> Json,
) -> impl Member<'a, T> {
    member(|_, _| Some(placeholder), schema)
}

pub(crate) fn number<'a>(range: RangeInclusive<f64>) -> impl Reader<'a, f64> {
    let own = range.clone();
    reader(move |field| field.number(own.clone()), move |_| number_schema(range.clone()))
}

pub(crate) fn whole<'a>(range: RangeInclusive<u32>) -> impl Reader<'a, u32> {
    let (least, most) = range.into_inner();
    reader(
        move |field| field.whole(least..=most),
        move |_| json!({"type": "integer", "format": "int32", "minimum": least, "maximum": most}),
    )
}

/// Degrees clockwise from north. 360 is read as 0.
pub(crate) fn bearing<'a>() -> impl Reader<'a, f64> {
    const DEGREES: RangeInclusive<f64> = 0.0..=360.0;
    reader(|field| Some(field.number(DEGREES)? % 360.0), |_| number_schema(DEGREES))
}

pub(crate) fn boolean<'a>() -> impl Reader<'a, bool> {
    reader(Field::boolean, |_| json!({"type": "boolean"}))
}

/// An id, exactly as it is written.
pub(crate) fn id<'a>() -> impl Reader<'a, String> {
    short_text(str::to_owned)
}

/// A name of any characters, without the spaces around it.
pub(crate) fn label<'a>() -> impl Reader<'a, String> {
    short_text(|text| text.trim().into())
}

/// A shape or a color. Letter case does not tell two apart.
pub(crate) fn word<'a>() -> impl Reader<'a, String> {
    short_text(|text| text.trim().to_lowercase())
}

fn short_text<'a>(normalize: fn(&str) -> String) -> impl Reader<'a, String> {
    let read = move |field: &Field<'a>| {
        let text = normalize(field.text()?);
        if text.trim().is_empty() || text.chars().nth(MAX_CHARS).is_some() {
            field.expected(format_args!("text of 1 to {MAX_CHARS} characters"))
        } else if text.contains(char::is_control) {
            field.expected("text with no control characters")
        } else {
            Some(text)
        }
    };
    reader(read, |_| json!({"type": "string", "minLength": 1, "maxLength": MAX_CHARS}))
}

pub(crate) fn list<'a, T>(item: impl Reader<'a, T>) -> impl Reader<'a, Vec<T>> {
    let own = item.clone();
    reader(
        move |field| field.each(|it| own.read(&it)),
        move |all| json!({"type": "array", "items": item.schema(all)}),
    )
}

/// A list of exactly two items. `wanted` completes the message "must have …".
pub(crate) fn pair<'a, T>(
    item: impl Reader<'a, T>,
    wanted: impl Display + Copy,
) -> impl Reader<'a, [T; 2]> {
    let items = list(item).annotated("minItems", 2).annotated("maxItems", 2);
    let own = items.clone();
    let read = move |field: &Field<'a>| match own.read(field)?.try_into() {
        Ok(both) => Some(both),
        Err::<_, Vec<T>>(all) => field.fail(format_args!("must have {wanted}, not {}", all.len())),
    };
    reader(read, move |all| items.schema(all))
}

/// One of a fixed set of values, with the word that a mission writes for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Keyword<T> {
    /// The standard spelling.
    pub word: &'static str,
    /// What it means.
    pub value: T,
}

impl<T> Serialize for Keyword<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.word.serialize(serializer)
    }
}

/// The reader of a [`Keyword`].
#[derive(Clone, Copy)]
pub(crate) struct Keywords<T: 'static> {
    /// Its name in the OpenAPI file.
    pub component: &'static str,
    pub description: &'static str,
    /// If the field has a default, that comes first.
    pub words: &'static [(&'static str, T)],
}

impl<T: Copy + PartialEq> Keywords<T> {
    pub fn first(self) -> Keyword<T> {
        Keyword { word: self.words[0].0, value: self.words[0].1 }
    }

    pub fn or_first<'a>(self) -> impl Member<'a, Keyword<T>> {
        self.or(self.first())
    }
}

impl<'a, T: Copy + PartialEq> Reader<'a, Keyword<T>> for Keywords<T> {
    fn read(&self, field: &Field<'a>) -> Option<Keyword<T>> {
        let value = field.keyword(self.words)?;
        self.words.iter().find(|it| it.1 == value).map(|it| Keyword { word: it.0, value })
    }

    fn schema(&self, components: &mut Components) -> Json {
        let words: Vec<_> = self.words.iter().map(|it| it.0).collect();
        let schema = json!({"type": "string", "description": self.description, "enum": words});
        components.define(self.component, schema)
    }
}

//! The members of an object, found by name.

use std::fmt::Display;
use std::ops::RangeInclusive;

use crate::spelling::{DECIMAL_COMMA, nearest, spells};
use crate::{Field, Value, quote};

/// An object whose keys have been checked.
///
/// A getter returns `None` for a member that is left out, null or refused, so
/// `object.number(..).unwrap_or(default)` is the whole job for an optional field.
#[derive(Clone, Debug)]
pub struct Object<'a> {
    field: Field<'a>,
    members: &'a [(String, Value)],
    names: &'a [&'a str],
}

impl<'a> Object<'a> {
    /// Refuses any of `names` that is given twice, under whatever spelling.
    pub(crate) fn new(
        field: Field<'a>,
        members: &'a [(String, Value)],
        names: &'a [&'a str],
    ) -> Self {
        for name in names {
            let mut given = members.iter().filter(|(key, _)| spells(key, name));
            if let (Some((key, first)), Some((again, second))) = (given.next(), given.next()) {
                let (key, again) = (quote(key), quote(again));
                field.child(name, second).refuse(format_args!(
                    "is a duplicate key, given as {key}: {first} and as {again}: {second}; keep one"
                ));
            }
        }
        Self { field, members, names }
    }

    pub(crate) fn refuse_other_keys(&self) {
        for (key, value) in self.members {
            if !self.names.iter().any(|name| spells(key, name)) {
                self.field.child(key, value).refuse_with(|| self.why_not(key, value));
            }
        }
    }

    fn why_not(&self, key: &str, value: &Value) -> String {
        // YAML reads `{lat: 1,35}` as a latitude of 1 and a key `35`.
        if *value == Value::Null && key.parse::<f64>().is_ok() {
            return format!("the number before {} {DECIMAL_COMMA}", quote(key));
        }
        let hint = match nearest(key, self.names) {
            Some(name) => format!("did you mean {name}?"),
            None => format!("the fields here are {}", self.names.join(", ")),
        };
        format!("{} is an unknown field; {hint}", quote(key))
    }

    /// The object itself.
    pub fn field(&self) -> &Field<'a> {
        &self.field
    }

    /// The place of a member, for a message. Its value is null if it was left out.
    pub fn at(&self, name: &str) -> Field<'a> {
        debug_assert!(self.names.contains(&name), "{name} was not declared");
        self.field.child(name, self.field.value().member(name).unwrap_or(&Value::Null))
    }

    /// A member that may be left out.
    pub fn get(&self, name: &str) -> Option<Field<'a>> {
        debug_assert!(self.names.contains(&name), "{name} was not declared");
        let value = self.field.value().member(name).filter(|value| **value != Value::Null)?;
        Some(self.field.child(name, value))
    }

    /// A member whose absence is refused.
    pub fn require(&self, name: &str) -> Option<Field<'a>> {
        self.get(name).or_else(|| self.at(name).fail("is required"))
    }

    /// The items of a list that may be left out. One of more than `most` is refused, with `hint`.
    pub fn entries(
        &self,
        name: &str,
        most: usize,
        hint: &str,
    ) -> impl Iterator<Item = Field<'a>> + use<'a> {
        let items = self.get(name).and_then(|field| match field.list()? {
            items if items.len() > most => field
                .fail(format_args!("has {} entries, but the most is {most}{hint}", items.len())),
            items => Some(items),
        });
        items.into_iter().flatten()
    }

    /// See [`Field::number`].
    pub fn number(&self, name: &str, range: RangeInclusive<f64>) -> Option<f64> {
        self.get(name)?.number(range)
    }

    /// See [`Field::whole`].
    pub fn whole<T>(&self, name: &str, range: RangeInclusive<T>) -> Option<T>
    where
        T: TryFrom<i128> + PartialOrd + Display,
    {
        self.get(name)?.whole(range)
    }

    /// See [`Field::boolean`].
    pub fn boolean(&self, name: &str) -> Option<bool> {
        self.get(name)?.boolean()
    }

    /// See [`Field::keyword`].
    pub fn keyword<T: Copy>(&self, name: &str, choices: &[(&str, T)]) -> Option<T> {
        self.get(name)?.keyword(choices)
    }
}

//! The tree that every syntax is read into.

use std::fmt;

use crate::spells;

/// The deepest nesting of lists and objects. It bounds every recursion over a tree.
pub(crate) const MAX_DEPTH: usize = 64;

/// The most characters of the user's text that a message repeats.
const MAX_SHOWN_CHARS: usize = 60;

/// Input as it was written, before anything is made of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    /// Read as "left out".
    Null,
    /// True or false.
    Bool(bool),
    /// A number as it was spelled, so that a 64-bit seed or an id such as `1e3` loses nothing.
    Number(String),
    /// Any other scalar.
    Text(String),
    /// Values in order.
    List(Vec<Value>),
    /// Members in order. A repeated key is kept, so that the reader can refuse it by name.
    Object(Vec<(String, Value)>),
}

impl Value {
    /// An object of texts, such as a query string or a set of flags.
    pub fn from_pairs(
        pairs: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>,
    ) -> Self {
        let members = pairs.into_iter().map(|(key, text)| (key.into(), Self::Text(text.into())));
        Self::Object(members.collect())
    }

    /// The first member whose key spells `name`, if this is an object that has one.
    pub fn member(&self, name: &str) -> Option<&Self> {
        let Self::Object(members) = self else { return None };
        members.iter().find(|(key, _)| spells(key, name)).map(|(_, value)| value)
    }
}

/// The value as a message shows it: short, and on one line.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("null"),
            Self::Bool(flag) => flag.fmt(f),
            Self::Number(spelling) => f.write_str(&clip(spelling)),
            Self::Text(text) => f.write_str(&quote(text)),
            Self::List(_) => f.write_str("a list"),
            Self::Object(_) => f.write_str("an object"),
        }
    }
}

/// The start of the user's text, with nothing in it that a terminal would obey.
pub(crate) fn clip(text: &str) -> String {
    let mut shown = String::with_capacity(text.len().min(MAX_SHOWN_CHARS));
    for (count, character) in text.chars().enumerate() {
        if count == MAX_SHOWN_CHARS {
            shown.push('…');
            break;
        } else if character.is_control() {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// The user's text for a message.
pub fn quote(text: &str) -> String {
    format!("\"{}\"", clip(text))
}

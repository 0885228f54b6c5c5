//! The payload `json`: a platform's own JSON, with placeholders in its strings.

mod placeholder;

use serde_json::Value as Json;
use swarmtrack_model::Roster;

pub use self::placeholder::Placeholder;
use self::placeholder::UserProperties;
use super::{PayloadContext, PayloadSpec};
use crate::encoder::{Encoder, message_per_report};
use crate::{Error, Field};

pub(super) const PAYLOAD: PayloadSpec = PayloadSpec {
    media_type: "application/json",
    delimiters: ["[", ",", "]"],
    has_columns: true,
    encoder,
};

fn encoder(&PayloadContext { options, template, .. }: &PayloadContext<'_>) -> Box<dyn Encoder> {
    let template = template.cloned().unwrap_or_else(|| Template::of_columns(&options.fields));
    let (mut users, mut json) = (UserProperties::default(), Vec::new());
    message_per_report(options, move |report, text| {
        json.clear();
        template.write_or_null(&mut |it| it.value(report, &mut users), &mut json)?;
        text.push(&json);
        Ok(())
    })
}

/// The shape of one report, or of a part of it.
#[derive(Clone, Debug)]
pub enum Template {
    /// JSON text with no placeholder in it.
    Fixed(String),
    /// A string that is just one placeholder. It takes the type of the placeholder's value.
    Value(Placeholder),
    /// A string of several parts.
    Joined(Vec<StringPart>),
    /// An array.
    List(Vec<Template>),
    /// An object. Each key includes its quotes and its colon.
    Object(Vec<(String, Template)>),
}

/// A part of a string in a template.
#[derive(Clone, Debug)]
pub enum StringPart {
    /// Literal text.
    Text(String),
    /// A value, written as text.
    Value(Placeholder),
}

type Lookup<'a> = dyn FnMut(&Placeholder) -> Result<Option<Json>, Error> + 'a;

impl Template {
    /// The CSV columns and `fields`, as a flat object.
    fn of_columns(fields: &[Field]) -> Self {
        let fields = fields.iter().map(|field| (field.keyword(), Placeholder::Field(*field)));
        let members = Placeholder::columns().chain(fields);
        Self::Object(members.map(|(name, it)| (format!("\"{name}\":"), Self::Value(it))).collect())
    }

    /// The fields that its placeholders need.
    pub fn fields(&self) -> Vec<Field> {
        let used = self.placeholders();
        let is_used = |field: &Field| {
            used.iter().any(|it| match it {
                Placeholder::Field(named) => named == field,
                Placeholder::RidState => *field == Field::Mode,
                Placeholder::Named(_) | Placeholder::User(_) => false,
            })
        };
        Field::KEYWORDS.iter().map(|(_, field)| *field).filter(is_used).collect()
    }

    /// The paths of its `user.*` placeholders that no flock has.
    pub fn unknown_user_values(&self, roster: &Roster) -> Vec<&str> {
        let mut users = UserProperties::default();
        let paths = self.placeholders().into_iter().filter_map(|it| match it {
            Placeholder::User(path) if !path.is_empty() => Some(path.as_str()),
            _ => None,
        });
        paths
            .filter(|path| roster.entries().iter().all(|it| users.get(it, path).is_none()))
            .collect()
    }

    /// Its JSON text, with every placeholder left out.
    pub fn fixed_text(&self) -> String {
        let mut json = Vec::new();
        self.write(&mut |_| Ok(None), &mut json).expect("only a lookup can fail");
        String::from_utf8_lossy(&json).into()
    }

    fn placeholders(&self) -> Vec<&Placeholder> {
        match self {
            Self::Fixed(_) => Vec::new(),
            Self::Value(placeholder) => vec![placeholder],
            Self::Joined(parts) => (parts.iter())
                .filter_map(|part| match part {
                    StringPart::Value(placeholder) => Some(placeholder),
                    StringPart::Text(_) => None,
                })
                .collect(),
            Self::List(items) => items.iter().flat_map(Self::placeholders).collect(),
            Self::Object(members) => members.iter().flat_map(|(_, it)| it.placeholders()).collect(),
        }
    }

    fn write_or_null(&self, lookup: &mut Lookup<'_>, json: &mut Vec<u8>) -> Result<(), Error> {
        if !self.write(lookup, json)? {
            json.extend_from_slice(b"null");
        }
        Ok(())
    }

    /// Returns false, and writes nothing, if this is a value that the report lacks.
    fn write(&self, lookup: &mut Lookup<'_>, json: &mut Vec<u8>) -> Result<bool, Error> {
        match self {
            Self::Fixed(fixed) => json.extend_from_slice(fixed.as_bytes()),
            Self::Value(placeholder) => {
                let Some(value) = lookup(placeholder)? else { return Ok(false) };
                push(&value, json);
            }
            Self::Joined(parts) => {
                let mut joined = String::new();
                for part in parts {
                    match part {
                        StringPart::Text(text) => joined += text,
                        StringPart::Value(placeholder) => match lookup(placeholder)? {
                            Some(Json::String(text)) => joined += &text,
                            Some(other) => joined += &other.to_string(),
                            None => {}
                        },
                    }
                }
                push(&joined.into(), json);
            }
            Self::List(items) => {
                json.push(b'[');
                for (index, item) in items.iter().enumerate() {
                    json.extend((index > 0).then_some(b','));
                    item.write_or_null(lookup, json)?;
                }
                json.push(b']');
            }
            Self::Object(members) => {
                json.push(b'{');
                let inside = json.len();
                for (key, value) in members {
                    let before = json.len();
                    json.extend((before > inside).then_some(b','));
                    json.extend_from_slice(key.as_bytes());
                    if !value.write(lookup, json)? {
                        json.truncate(before);
                    }
                }
                json.push(b'}');
            }
        }
        Ok(true)
    }
}

fn push(value: &Json, json: &mut Vec<u8>) {
    // Serializing a `Value` into a `Vec` cannot fail.
    let _ = serde_json::to_writer(json, value);
}

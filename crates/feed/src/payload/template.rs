//! A platform's own JSON, with placeholders in its strings.

use std::collections::HashSet;

use serde_json::Value as Json;
use swarmtrack_mission::input::{self, Syntax, Value};
use swarmtrack_model::Roster;
use swarmtrack_output::{Error, Field, Report, Text};

use super::Envelope;
use super::values::{Placeholder, Users};
use crate::placeholders::{Piece, split};

/// Stands for the reports while a batch is written out. JSON text cannot hold it raw.
const HOLE: char = '\0';

#[derive(Clone, Debug)]
enum Node {
    /// As JSON.
    Fixed(String),
    /// A string that is one placeholder, and takes its type.
    Value(Placeholder),
    /// A longer string.
    Joined(Vec<Part>),
    List(Vec<Node>),
    /// Each key has its quotes and its colon.
    Object(Vec<(String, Node)>),
}

#[derive(Clone, Debug)]
enum Part {
    Text(String),
    Value(Placeholder),
}

#[derive(Clone, Debug)]
pub struct Template {
    report: Node,
    pub(super) envelope: Envelope,
}

impl Template {
    /// The CSV columns and `fields`, as a flat object.
    pub fn of_columns(fields: &[Field]) -> Self {
        let fields = fields.iter().map(|field| (field.keyword(), Placeholder::Field(*field)));
        let members = Placeholder::columns().chain(fields);
        let members = members.map(|(name, value)| (format!("\"{name}\":"), Node::Value(value)));
        Self { report: Node::Object(members.collect()), envelope: Envelope::json("[", "]") }
    }

    pub fn parse(bytes: &[u8], syntax: Option<Syntax>) -> Result<Self, input::Error> {
        let reading = input::read(&input::parse(bytes, syntax)?, |root| {
            if matches!(root.value(), Value::Object(_)) && root.value().member("report").is_none() {
                return root
                    .fail(r#"needs the shape of one report under "report": {"report": {…}}"#);
            }
            let given = root.object(&["report", "batch"])?;
            let report =
                given.require("report").and_then(|report| read_node(&report, &mut read_string));
            let envelope = given.get("batch").map_or(Some(Envelope::json("[", "]")), read_batch);
            Some(Self { report: report?, envelope: envelope? })
        });
        Ok(reading?.value)
    }

    /// The fields that its placeholders name.
    pub fn fields(&self) -> Vec<Field> {
        let is_used = |field: &Field| {
            let mut used = self.report.placeholders().into_iter();
            used.any(|it| matches!(it, Placeholder::Field(named) if named == field))
        };
        Field::KEYWORDS.iter().map(|(_, field)| *field).filter(is_used).collect()
    }

    /// The paths of its `user.*` placeholders that no flock has.
    pub fn unknown_user_values(&self, roster: &Roster) -> Vec<&str> {
        let mut users = Users::default();
        let paths = self.report.placeholders().into_iter().filter_map(|it| match it {
            Placeholder::User(path) if !path.is_empty() => Some(path.as_str()),
            _ => None,
        });
        paths
            .filter(|path| roster.entries().iter().all(|it| users.get(it, path).is_none()))
            .collect()
    }

    pub(super) fn write(
        &self,
        report: &Report<'_>,
        users: &mut Users,
        text: &mut Text,
    ) -> Result<(), Error> {
        let mut json = Vec::with_capacity(256);
        self.report.write_or_null(&mut |it| it.value(report, users), &mut json)?;
        text.push(&json);
        Ok(())
    }
}

type Lookup<'a> = dyn FnMut(&Placeholder) -> Result<Option<Json>, Error> + 'a;

impl Node {
    fn placeholders(&self) -> Vec<&Placeholder> {
        match self {
            Self::Fixed(_) => Vec::new(),
            Self::Value(placeholder) => vec![placeholder],
            Self::Joined(parts) => (parts.iter())
                .filter_map(|part| match part {
                    Part::Value(placeholder) => Some(placeholder),
                    Part::Text(_) => None,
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

    /// False if it is a value that the report lacks.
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
                        Part::Text(text) => joined += text,
                        Part::Value(placeholder) => match lookup(placeholder)? {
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
    // Neither a value nor a vector can fail.
    let _ = serde_json::to_writer(json, value);
}

fn quoted(text: &str) -> String {
    Json::from(text).to_string()
}

type StringReader<'a> = dyn FnMut(Vec<Piece<'_>>) -> Result<Node, String> + 'a;

fn read_node(field: &input::Field, strings: &mut StringReader<'_>) -> Option<Node> {
    match field.value() {
        Value::Null => Some(Node::Fixed("null".into())),
        Value::Bool(flag) => Some(Node::Fixed(flag.to_string())),
        Value::Number(spelling) => match spelling.parse::<serde_json::Number>() {
            Ok(_) => Some(Node::Fixed(spelling.clone())),
            Err(_) => field.expected("a number as JSON writes it, or text in quotes"),
        },
        Value::Text(text) => split(text).and_then(strings).map_err(|why| field.refuse(why)).ok(),
        Value::List(_) => field.each(|item| read_node(&item, strings)).map(Node::List),
        Value::Object(members) => {
            let mut keys = HashSet::new();
            let mut read = Vec::new();
            for (key, value) in members {
                let member = field.child(key, value);
                if !keys.insert(key) {
                    member.refuse("is a duplicate key; keep one");
                } else if key.contains('{') && key.contains('}') {
                    member.refuse("is a key, and placeholders expand only in values");
                }
                read.push(read_node(&member, strings).map(|node| (quoted(key) + ":", node)));
            }
            read.into_iter().collect::<Option<_>>().map(Node::Object)
        }
    }
}

fn read_string(pieces: Vec<Piece<'_>>) -> Result<Node, String> {
    let part = |piece| match piece {
        Piece::Text(text) => Ok(Part::Text(text)),
        Piece::Name(name) => Placeholder::named(name).map(Part::Value),
    };
    let parts: Vec<_> = pieces.into_iter().map(part).collect::<Result<_, _>>()?;
    Ok(match &parts[..] {
        [Part::Text(text)] => Node::Fixed(quoted(text)),
        [Part::Value(placeholder)] => Node::Value(placeholder.clone()),
        _ => Node::Joined(parts),
    })
}

fn read_batch(field: input::Field) -> Option<Envelope> {
    let mut is_single = false;
    let node = read_node(&field, &mut |pieces| match &pieces[..] {
        [] => Ok(Node::Fixed(quoted(""))),
        [Piece::Text(text)] => Ok(Node::Fixed(quoted(text))),
        [Piece::Name("reports")] => Ok(Node::Fixed(format!("[{HOLE}]"))),
        [Piece::Name("report")] => {
            is_single = true;
            Ok(Node::Fixed(HOLE.into()))
        }
        _ => {
            Err("may have no placeholder but \"{reports}\" or \"{report}\", as a whole string"
                .into())
        }
    })?;
    let mut json = Vec::new();
    node.write(&mut |_| Ok(None), &mut json).expect("nothing is looked up");
    match String::from_utf8_lossy(&json).split(HOLE).collect::<Vec<_>>()[..] {
        [head, tail] => Some(Envelope { is_single, ..Envelope::json(head, tail) }),
        _ => field
            .fail("must have \"{reports}\" exactly once, or \"{report}\" for one in each request"),
    }
}

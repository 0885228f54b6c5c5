//! One YAML document, with anchors and merge keys, whose expansion is bounded.

use std::collections::{HashMap, HashSet};

use granit_parser::{Event, Marker, ScalarStyle, StrInput, Tag};

use crate::value::{MAX_DEPTH, clip, quote};
use crate::{SyntaxError, Value};

/// The most that anchors and aliases may copy, in values. Long texts count for more.
const MAX_COPIED_VALUES: usize = 1_000_000;

pub(crate) fn parse(text: &str) -> Result<Value, SyntaxError> {
    let mut parser = Parser {
        events: granit_parser::Parser::new_from_str(text),
        at: Marker::new(0, 1, 0),
        anchors: HashMap::new(),
        copied_values: 0,
    };
    let Some(first) = parser.event()? else {
        return Err(SyntaxError::after("", "the text holds only comments"));
    };
    let value = parser.value(first, 0)?;
    // A closing `---` opens an empty document, which loses nothing.
    while let Some(event) = parser.event()? {
        if !matches!(event, Event::Scalar { .. }) || parser.value(event, 0)? != Value::Null {
            return Err(parser.error("a second YAML document starts here; keep only one"));
        }
    }
    Ok(value)
}

struct Parser<'a> {
    events: granit_parser::Parser<'a, StrInput<'a>>,
    at: Marker,
    anchors: HashMap<usize, Value>,
    copied_values: usize,
}

impl<'a> Parser<'a> {
    /// The next event that opens, closes or is a value.
    fn event(&mut self) -> Result<Option<Event<'a>>, SyntaxError> {
        for next in self.events.by_ref() {
            swarmtrack_cancel::checkpoint();
            let (event, span) = next.map_err(|error| error_at(error.marker(), error.info()))?;
            if event.is_node()
                || matches!(event, Event::SequenceEnd { .. } | Event::MappingEnd { .. })
            {
                self.at = span.start;
                return Ok(Some(event));
            }
        }
        Ok(None)
    }

    /// The next value inside a list or a mapping, or `None` at its end.
    fn inner(&mut self, depth: usize) -> Result<Option<Value>, SyntaxError> {
        self.event()?.filter(Event::is_node).map(|event| self.value(event, depth + 1)).transpose()
    }

    fn value(&mut self, event: Event<'a>, depth: usize) -> Result<Value, SyntaxError> {
        if let Some(tag) = event.tag().filter(|tag| !tag.is_yaml_core_schema()) {
            let tag = quote(&tag.original());
            return Err(self.error(format!("the YAML tag {tag} has no meaning here; remove it")));
        }
        let value = if let Some((text, style)) = event.scalar() {
            scalar(text, style, event.tag())
        } else if let Some(anchor) = event.alias_id() {
            let value = self.anchors.get(&anchor).cloned();
            let value = value.ok_or_else(|| self.error("this alias is inside its own anchor"))?;
            self.count_copy(&value, depth)?;
            value
        } else if depth == MAX_DEPTH {
            return Err(self.too_deep());
        } else if matches!(event, Event::SequenceStart { .. }) {
            self.list(depth)?
        } else {
            self.mapping(depth)?
        };
        if let Some(anchor) = event.anchor_id() {
            self.count_copy(&value, depth)?;
            self.anchors.insert(anchor, value.clone());
        }
        Ok(value)
    }

    fn list(&mut self, depth: usize) -> Result<Value, SyntaxError> {
        // Room for the usual four would triple the memory of lists nested one in another.
        let mut items = Vec::with_capacity(1);
        while let Some(item) = self.inner(depth)? {
            items.push(item);
        }
        items.shrink_to_fit();
        Ok(Value::List(items))
    }

    fn mapping(&mut self, depth: usize) -> Result<Value, SyntaxError> {
        let (mut members, mut bases) = (Vec::new(), Vec::new());
        while let Some(key) = self.inner(depth)? {
            let key = match key {
                Value::Text(text) | Value::Number(text) => text,
                Value::Null | Value::Bool(_) => key.to_string(),
                _ => return Err(self.error(format!("a key must be a word, not {key}"))),
            };
            match self.inner(depth)?.unwrap_or(Value::Null) {
                Value::List(several) if key == "<<" => bases.extend(several),
                base if key == "<<" => bases.push(base),
                value => members.push((key, value)),
            }
        }
        if !bases.is_empty() {
            self.merge(&mut members, bases)?;
        }
        members.shrink_to_fit();
        Ok(Value::Object(members))
    }

    /// A mapping's own keys win over merged ones, and earlier merges over later ones.
    fn merge(
        &self,
        members: &mut Vec<(String, Value)>,
        bases: Vec<Value>,
    ) -> Result<(), SyntaxError> {
        let mut taken: HashSet<String> = members.iter().map(|(key, _)| key.clone()).collect();
        for base in bases {
            let Value::Object(mut merged) = base else {
                return Err(self.error(format!("<< merges mappings, not {base}")));
            };
            merged.retain(|(key, _)| !taken.contains(key));
            taken.extend(merged.iter().map(|(key, _)| key.clone()));
            members.append(&mut merged);
        }
        Ok(())
    }

    fn count_copy(&mut self, value: &Value, depth: usize) -> Result<(), SyntaxError> {
        self.copied_values += 1;
        match value {
            Value::Null | Value::Bool(_) => {}
            Value::Number(text) | Value::Text(text) => self.count_text(text),
            _ if depth == MAX_DEPTH => return Err(self.too_deep()),
            Value::List(items) => {
                items.iter().try_for_each(|item| self.count_copy(item, depth + 1))?;
            }
            Value::Object(members) => members.iter().try_for_each(|(key, member)| {
                self.count_text(key);
                self.count_copy(member, depth + 1)
            })?,
        }
        if self.copied_values > MAX_COPIED_VALUES {
            return Err(self.error(format!(
                "YAML aliases expand to more than {MAX_COPIED_VALUES} values; use fewer"
            )));
        }
        Ok(())
    }

    fn count_text(&mut self, text: &str) {
        self.copied_values += text.len() / size_of::<Value>();
    }

    fn too_deep(&self) -> SyntaxError {
        self.error(format!("nested more than {MAX_DEPTH} levels deep"))
    }

    fn error(&self, message: impl Into<String>) -> SyntaxError {
        error_at(&self.at, message.into())
    }
}

fn error_at(marker: &Marker, message: String) -> SyntaxError {
    // The scanner may repeat the character that it stopped at.
    let message = if message.contains(char::is_control) { clip(&message) } else { message };
    SyntaxError { line: marker.line(), column: marker.col() + 1, message }
}

/// YAML 1.2's core schema, except that `007` and `0x1F` stay text: they are ids far more often.
fn scalar(text: &str, style: ScalarStyle, tag: Option<&Tag>) -> Value {
    if !matches!(style, ScalarStyle::Plain { .. })
        || tag.is_some_and(|tag| tag.is_yaml_core_schema_tag("str"))
    {
        return Value::Text(text.into());
    }
    let is_number = match text.trim_start_matches(['+', '-']).as_bytes() {
        [b'0', b'0'..=b'9', ..] => false,
        [b'0'..=b'9' | b'.', ..] => text.parse::<f64>().is_ok(),
        _ => false,
    };
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => Value::Bool(true),
        "false" | "False" | "FALSE" => Value::Bool(false),
        _ if is_number => Value::Number(text.into()),
        _ => Value::Text(text.into()),
    }
}

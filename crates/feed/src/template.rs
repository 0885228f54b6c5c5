//! Reads a template file: the shape of one report, and the shape of an HTTP request's batch.

use std::collections::HashSet;

use serde_json::Value as Json;
use swarmtrack_input::{self as input, Syntax, Value, nearest};
use swarmtrack_output::Payload;
use swarmtrack_output::template::{Placeholder, StringPart, Template};

use crate::payload::Envelope;
use crate::placeholders::{Piece, split};

/// Marks the place of the reports in a batch's text. JSON cannot hold this character unescaped.
const HOLE: char = '\0';

pub fn parse(bytes: &[u8], syntax: Option<Syntax>) -> Result<(Template, Envelope), input::Error> {
    let reading = input::read(&input::parse(bytes, syntax)?, |root| {
        if matches!(root.value(), Value::Object(_)) && root.value().member("report").is_none() {
            return root.fail(r#"needs the shape of one report under "report": {"report": {…}}"#);
        }
        let given = root.object(&["report", "batch"])?;
        let report =
            given.require("report").and_then(|report| read_node(&report, &mut read_string));
        let envelope = given.get("batch").map_or(Some(Envelope::of(Payload::Json)), read_batch);
        report.zip(envelope)
    });
    Ok(reading?.value)
}

fn quoted(text: &str) -> String {
    Json::from(text).to_string()
}

type StringReader<'a> = dyn FnMut(Vec<Piece<'_>>) -> Result<Template, String> + 'a;

fn read_node(field: &input::Field, strings: &mut StringReader<'_>) -> Option<Template> {
    match field.value() {
        Value::Null => Some(Template::Fixed("null".into())),
        Value::Bool(flag) => Some(Template::Fixed(flag.to_string())),
        Value::Number(spelling) => match spelling.parse::<serde_json::Number>() {
            Ok(_) => Some(Template::Fixed(spelling.clone())),
            Err(_) => field.expected("a number as JSON writes it, or text in quotes"),
        },
        Value::Text(text) => split(text).and_then(strings).map_err(|why| field.refuse(why)).ok(),
        Value::List(_) => field.each(|item| read_node(&item, strings)).map(Template::List),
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
            read.into_iter().collect::<Option<_>>().map(Template::Object)
        }
    }
}

fn read_string(pieces: Vec<Piece<'_>>) -> Result<Template, String> {
    let part = |piece| match piece {
        Piece::Text(text) => Ok(StringPart::Text(text)),
        Piece::Name(name) => {
            Placeholder::named(name).map(StringPart::Value).ok_or_else(|| unknown_placeholder(name))
        }
    };
    let parts: Vec<_> = pieces.into_iter().map(part).collect::<Result<_, _>>()?;
    Ok(match &parts[..] {
        [StringPart::Text(text)] => Template::Fixed(quoted(text)),
        [StringPart::Value(placeholder)] => Template::Value(placeholder.clone()),
        _ => Template::Joined(parts),
    })
}

fn unknown_placeholder(name: &str) -> String {
    let names: Vec<&str> = Placeholder::all().map(|(name, _)| name).collect();
    let hint = match nearest(name, &names) {
        _ if matches!(name, "report" | "reports") => "it belongs in batch".into(),
        Some(near) => format!("did you mean {{{near}}}?"),
        None => format!("there are {} and user.NAME", names.join(", ")),
    };
    format!("{{{name}}} is not a placeholder; {hint}")
}

fn read_batch(field: input::Field) -> Option<Envelope> {
    let mut is_single = false;
    let node = read_node(&field, &mut |pieces| match &pieces[..] {
        [] => Ok(Template::Fixed(quoted(""))),
        [Piece::Text(text)] => Ok(Template::Fixed(quoted(text))),
        [Piece::Name("reports")] => Ok(Template::Fixed(format!("[{HOLE}]"))),
        [Piece::Name("report")] => {
            is_single = true;
            Ok(Template::Fixed(HOLE.into()))
        }
        _ => {
            Err("may have no placeholder but \"{reports}\" or \"{report}\", as a whole string"
                .into())
        }
    })?;
    match node.fixed_text().split(HOLE).collect::<Vec<_>>()[..] {
        [head, tail] => Some(Envelope {
            head: head.into(),
            tail: tail.into(),
            is_single,
            ..Envelope::of(Payload::Json)
        }),
        _ => field
            .fail("must have \"{reports}\" exactly once, or \"{report}\" for one in each request"),
    }
}

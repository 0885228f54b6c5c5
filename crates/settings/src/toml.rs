//! TOML to the tree that every syntax is read into.

use swarmtrack_input::{SyntaxError, Value, decode};
use toml::de::{DeTable, DeValue};

/// The parser bounds the nesting, and its messages quote none of the text, which may hold the token.
pub fn parse(bytes: &[u8]) -> Result<Value, SyntaxError> {
    let text = decode(bytes)?;
    match DeTable::parse(&text) {
        Ok(root) => Ok(table(root.get_ref())),
        Err(error) => {
            let start = error.span().map_or(0, |span| span.start);
            let before = &text[..text.floor_char_boundary(start)];
            let mut refusal = SyntaxError::after(before, error.message());
            let line = text.lines().nth(refusal.line - 1).unwrap_or_default();
            if let Some(hint) = hint(line) {
                refusal.message += &format!("; {hint}");
            }
            Err(refusal)
        }
    }
}

/// The usual causes, which the parser's own words do not name.
fn hint(line: &str) -> Option<&'static str> {
    let value = line.split_once('=').map(|(_, value)| value.trim());
    if line.contains('\u{a0}') {
        Some("the line has a no-break space, so retype it")
    } else if line.contains(['“', '”', '‘', '’']) {
        Some("the line has curly quotes, so retype them as \"")
    } else if let Some(value) = value {
        let is_bare = !value.starts_with(['"', '\'', '[', '{']);
        if is_bare && value.contains(',') {
            Some("write a number with a decimal point and no commas, and a list in [ ]")
        } else {
            (is_bare && value.contains(':')).then_some("write text in quotes")
        }
    } else {
        line.contains([':', '{']).then_some("the file is TOML, so write key = value")
    }
}

fn table(members: &DeTable<'_>) -> Value {
    let members =
        members.iter().map(|(key, item)| (key.get_ref().to_string(), value(item.get_ref())));
    Value::Object(members.collect())
}

fn value(item: &DeValue<'_>) -> Value {
    match item {
        DeValue::String(text) => Value::Text(text.to_string()),
        DeValue::Integer(whole) => Value::Number(
            i128::from_str_radix(whole.as_str(), whole.radix())
                .map_or_else(|_| whole.to_string(), |whole| whole.to_string()),
        ),
        DeValue::Float(number) => Value::Number(number.to_string()),
        DeValue::Boolean(flag) => Value::Bool(*flag),
        DeValue::Datetime(time) => Value::Text(time.to_string()),
        DeValue::Array(items) => {
            Value::List(items.iter().map(|item| value(item.get_ref())).collect())
        }
        DeValue::Table(members) => table(members),
    }
}

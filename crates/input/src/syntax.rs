//! Which syntax a text is in.

use std::borrow::Cow;
use std::path::Path;

use crate::{SyntaxError, Value, encoding, json, yaml};

/// A way to write a [`Value`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// With comments and trailing commas.
    Json,
    /// One document of YAML 1.2, with merge keys.
    Yaml,
}

impl Syntax {
    /// The syntax that a file's extension names, if it names one.
    pub fn of_path(path: &Path) -> Option<Self> {
        Self::named(path.extension()?.to_str()?)
    }

    /// The syntax that a `Content-Type` names, if it names one.
    pub fn of_content_type(content_type: &str) -> Option<Self> {
        let media_type = content_type.split(';').next()?.trim();
        Self::named(media_type.rsplit(['/', '+', '-']).next()?)
    }

    fn named(word: &str) -> Option<Self> {
        match word.to_ascii_lowercase().as_str() {
            "json" | "jsonc" | "geojson" => Some(Self::Json),
            "yaml" | "yml" => Some(Self::Yaml),
            _ => None,
        }
    }

    /// Broken JSON is often valid YAML with another meaning, so the opening alone decides.
    fn shown_by(text: &str) -> Self {
        let text = text.trim_start();
        let is_json = match text.strip_prefix('{') {
            Some(inside) => !inside.trim_start().starts_with(|first: char| {
                first.is_alphanumeric() || first == '\'' || first == '#'
            }),
            None => text.starts_with(['[', '/']),
        };
        if is_json { Self::Json } else { Self::Yaml }
    }
}

/// Parses JSON or YAML. Without a `syntax`, the text shows which it is.
pub fn parse(bytes: &[u8], syntax: Option<Syntax>) -> Result<Value, SyntaxError> {
    let text = text_of(bytes)?;
    match syntax.unwrap_or_else(|| Syntax::shown_by(&text)) {
        Syntax::Json => json::parse(&text, false),
        Syntax::Yaml => yaml::parse(&text).map_err(|error| blame_no_break_space(error, &text)),
    }
}

/// Parses JSON that a program wrote from a table. Python writes an empty cell as `NaN`, so that and
/// `Infinity` are read as null.
pub fn parse_exported_json(bytes: &[u8]) -> Result<Value, SyntaxError> {
    json::parse(&text_of(bytes)?, true)
}

fn text_of(bytes: &[u8]) -> Result<Cow<'_, str>, SyntaxError> {
    let text = encoding::decode(bytes)?;
    if text.trim().is_empty() {
        return Err(SyntaxError::after("", "the text is empty"));
    }
    // The YAML scanner takes a zero for the end, and would drop the rest in silence.
    if let Some((before, _)) = text.split_once('\0') {
        return Err(SyntaxError::after(before, "found a zero byte, so this is not a text"));
    }
    Ok(text)
}

/// Text that is copied from a web page has these, and YAML trips on them a line or more later.
fn blame_no_break_space(mut error: SyntaxError, text: &str) -> SyntaxError {
    if let Some(index) = text.lines().take(error.line).position(|line| line.contains('\u{a0}')) {
        error.message += &format!("; line {} has a no-break space, so retype it", index + 1);
    }
    error
}

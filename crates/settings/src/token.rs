//! The secret that clients must present.

use std::fmt;

use serde_json::{Value as Json, json};
use subtle::ConstantTimeEq;
use swarmtrack_input::Field;

use crate::SettingValue;

const MIN_CHARS: usize = 16;

/// The secret. No message, listing or debug output shows it.
#[derive(Clone)]
pub struct Token(String);

impl Token {
    /// Compares in constant time, so that the time taken reveals nothing about the secret.
    pub fn matches(&self, offered: &str) -> bool {
        offered.as_bytes().ct_eq(self.0.as_bytes()).into()
    }

    /// Hides the token in text that may quote a client, since a client may put it anywhere.
    pub fn redact(&self, text: &str) -> String {
        text.replace(&self.0, "[token]")
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Token")
    }
}

impl SettingValue for Option<Token> {
    fn read(field: &Field<'_>) -> Option<Self> {
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || "._~-".contains(c);
        // A secret that was read from a file tends to end in a line break.
        let fault = match field.as_text().map(str::trim) {
            Some("") => return Some(None),
            Some(text) if !text.chars().all(is_allowed) => "has another character",
            Some(text) if text.len() < MIN_CHARS => "is shorter",
            Some(text) => return Some(Some(Token(text.into()))),
            None => "is not text",
        };
        field.fail(format_args!(
            "must be {MIN_CHARS} or more of A-Z, a-z, 0-9 and ._~- but {fault}; `openssl rand -hex 16` makes one"
        ))
    }

    fn show(&self) -> Json {
        json!(if self.is_some() { "[token]" } else { "" })
    }
}

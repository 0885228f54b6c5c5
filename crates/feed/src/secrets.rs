//! `${NAME}` in an address or a header, and keeping what it stood for out of every message.

use std::{env, fmt};

/// Shorter text, such as a port, is no secret, and hiding it would garble every message.
const LEAST_SECRET_BYTES: usize = 6;

/// The most characters of a platform's answer that a message repeats.
const MAX_ANSWER_CHARS: usize = 300;

/// What no message may show.
#[derive(Clone, Default)]
pub struct Secrets(Vec<String>);

impl Secrets {
    pub fn add(&mut self, secret: &str) {
        if secret.len() >= LEAST_SECRET_BYTES {
            self.0.push(secret.into());
            // Longest first, since one secret may contain another.
            self.0.sort_by_key(|secret| usize::MAX - secret.len());
        }
    }

    /// Puts each variable's value in the place of its `${NAME}`, and passes the rest through `literal`.
    pub fn expand(&mut self, text: &str, literal: fn(&str) -> String) -> Result<String, String> {
        let (mut expanded, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once("${") {
            let is_name = |(name, _): &(&str, &str)| {
                !name.is_empty() && name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_')
            };
            let (name, after) = after.split_once('}').filter(is_name).ok_or(
                "has a ${ that names no variable; write ${NAME}, with letters, digits and _",
            )?;
            let value = env::var(name).unwrap_or_default();
            // A value that was read from a file often ends with its line break.
            let value = value.trim_end_matches(['\r', '\n']);
            if value.is_empty() {
                return Err(format!("needs the variable {name}, which is unset or empty; set it"));
            }
            self.add(value);
            expanded += &(literal(before) + value);
            rest = after;
        }
        Ok(expanded + &literal(rest))
    }

    pub fn hide(&self, text: &str) -> String {
        self.0.iter().fold(text.into(), |text, secret| text.replace(secret, "***"))
    }

    /// A platform's answer as one line for the log, with any secret that it echoed hidden.
    pub fn quote(&self, answer: &str) -> String {
        let hidden = self.hide(answer);
        let words = hidden.split(|c: char| c.is_whitespace() || c.is_control());
        let line = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
        match line.char_indices().nth(MAX_ANSWER_CHARS) {
            Some((end, _)) => format!("{}…", &line[..end]),
            None => line,
        }
    }
}

impl fmt::Debug for Secrets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secrets")
    }
}

//! `${NAME}` in an address or a header, and keeping what it stood for out of every message.

use std::{env, fmt};

use percent_encoding::percent_decode_str;

/// Shorter text, such as a port, is no secret, and hiding it would garble every message.
const LEAST_SECRET_BYTES: usize = 6;

/// The most characters of a platform's answer that a message repeats.
const MAX_ANSWER_CHARS: usize = 300;

/// What no message may show.
#[derive(Clone, Default)]
pub struct Secrets(Vec<String>);

impl Secrets {
    /// Adds it as it is, and as a platform that has decoded a path or a query would echo it.
    pub fn add(&mut self, secret: &str) {
        for form in
            [secret.into(), percent_decode(secret), percent_decode(&secret.replace('+', " "))]
        {
            if form.len() >= LEAST_SECRET_BYTES && !self.0.contains(&form) {
                self.0.push(form);
            }
        }
        // Longest first, since one secret may contain another.
        self.0.sort_by_key(|secret| usize::MAX - secret.len());
    }

    /// A variable may hold a whole address, of which a message or a platform repeats only a part.
    /// So this adds each part of a secret that is in the address's path or query.
    pub fn add_parts_in(&mut self, path: &str) {
        for secret in self.0.clone() {
            let parts = secret.split(['/', '?', '&', '=']);
            parts.filter(|part| path.contains(part)).for_each(|part| self.add(part));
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

    /// Also finds secrets that are percent-encoded, or in JSON strings up to two deep. The text
    /// loses its escapes only if that finds any.
    fn hide_escaped(&self, text: &str) -> String {
        let mut shown = self.hide(text);
        let mut decoded = shown.clone();
        for decode in [json_unescape, json_unescape, percent_decode] {
            let plain = decode(&decoded);
            decoded = self.hide(&plain);
            if decoded != plain {
                shown.clone_from(&decoded);
            }
        }
        shown
    }

    /// A platform's answer as one line for the log, with any secret that it echoed hidden.
    pub fn quote(&self, answer: &str) -> String {
        let hidden = self.hide_escaped(answer);
        let words = hidden.split(|c: char| c.is_whitespace() || c.is_control());
        let line = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
        match line.char_indices().nth(MAX_ANSWER_CHARS) {
            Some((end, _)) => format!("{}…", &line[..end]),
            None => line,
        }
    }
}

fn percent_decode(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into()
}

/// Replaces each of JSON's escapes, in text that need not be JSON.
fn json_unescape(mut text: &str) -> String {
    let mut plain = String::new();
    while let Some(start) = text.find('\\') {
        let (before, escape) = text.split_at(start);
        // As `\n`, as `\u00e9`, or as a surrogate pair.
        let read = |length| {
            let json = format!("\"{}\"", escape.get(..length)?);
            Some((serde_json::from_str::<char>(&json).ok()?, length))
        };
        let (character, length) = [2, 6, 12].into_iter().find_map(read).unwrap_or(('\\', 1));
        plain.push_str(before);
        plain.push(character);
        text = &escape[length..];
    }
    plain + text
}

impl fmt::Debug for Secrets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secrets")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_hidden_however_a_platform_echoes_it() {
        for (secret, echo) in [
            ("ab/cd+ef=", r"ab\/cd\u002Bef="),
            ("ab/cd+ef=", "ab%2Fcd%2bef%3D"),
            (r#"a"b\cdé🦆"#, r#"a\"b\\cd\u00e9\ud83e\udd86"#),
            (r#"a"bcdef"#, r#"a\\\"bcdef"#),
            ("ab%2Fcd%20ef", "ab/cd ef"),
            ("ab%2Fcd+ef", r"ab\/cd ef"),
        ] {
            let mut secrets = Secrets::default();
            secrets.add(secret);
            assert_eq!(secrets.quote(&format!("no: {echo}!")), "no: ***!", "{echo}");
            assert_eq!(secrets.quote(r"a%20b \n \u12 \"), r"a%20b \n \u12 \");
        }
    }
}

//! The prefix under which a reverse proxy serves the server.

use std::fmt;
use std::sync::Arc;

use serde_json::{Value as Json, json};
use swarmtrack_input::Field;

use crate::SettingValue;

/// Empty, or a path such as `/sim` with no slash at its end. It displays as that text, so a route
/// can follow it directly.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BasePath(Arc<str>);

impl BasePath {
    /// Whether clients use the server's routes as they are.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The path goes into headers and links unescaped. A link that began with two slashes would
    /// name another host.
    fn parse(text: &str) -> Option<Self> {
        let path = text.strip_suffix('/').unwrap_or(text);
        let is_plain = |segment: &str| {
            !["", ".", ".."].contains(&segment)
                && segment.chars().all(|it| it.is_ascii_alphanumeric() || "._~-".contains(it))
        };
        (path.is_empty() || path.strip_prefix('/')?.split('/').all(is_plain))
            .then(|| Self(path.into()))
    }
}

impl fmt::Display for BasePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl SettingValue for BasePath {
    fn read(field: &Field<'_>) -> Option<Self> {
        field.as_text().and_then(|text| Self::parse(text.trim())).or_else(|| {
            field.expected(
                "a path such as /sim or /tools/sim, with no scheme or host: one slash before each \
                 name, and names of A-Za-z0-9._~-",
            )
        })
    }

    fn show(&self) -> Json {
        json!(*self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slash_at_the_end_is_dropped() {
        for (text, path) in [("", ""), ("/", ""), ("/sim/", "/sim"), ("/a/v1.2", "/a/v1.2")] {
            assert_eq!(BasePath::parse(text).unwrap().to_string(), path);
        }
    }

    #[test]
    fn what_would_lead_a_link_elsewhere_is_refused() {
        for text in
            ["sim", "//", "//a", "/a//b", "/..", "/a?b", "/a#b", "/a b", "/\\a", "http://a/b"]
        {
            assert_eq!(BasePath::parse(text), None, "{text}");
        }
    }
}

//! The shared secret, and where a request may carry it.

use std::fmt;

use axum::http::HeaderMap;
use axum::http::header::{AUTHORIZATION, SEC_WEBSOCKET_PROTOCOL, UPGRADE};
use serde_json::{Value as Json, json};
use subtle::ConstantTimeEq;
use swarmtrack_mission::input::Field;

use crate::settings::Kind;

const MIN_CHARS: usize = 16;

/// No message, listing or debug output shows it.
#[derive(Clone)]
pub struct Token(String);

impl Token {
    /// Why the request does not get in, if it does not.
    pub(super) fn refusal(&self, headers: &HeaderMap) -> Option<&'static str> {
        let all = |name| headers.get_all(name).into_iter().filter_map(|value| value.to_str().ok());
        let in_header = all(AUTHORIZATION).filter_map(|value| {
            let (scheme, token) = value.split_once(' ')?;
            scheme.eq_ignore_ascii_case("bearer").then_some(token.trim())
        });
        // A browser cannot set a header on a WebSocket.
        let in_protocols = all(SEC_WEBSOCKET_PROTOCOL)
            .filter(|_| headers.contains_key(UPGRADE))
            .flat_map(|list| list.split(','))
            .filter_map(|protocol| protocol.trim().strip_prefix("bearer."));
        // Only the first counts, so that one request is one guess.
        match in_header.chain(in_protocols).next() {
            Some(offered) if offered.as_bytes().ct_eq(self.0.as_bytes()).into() => None,
            Some(_) => {
                Some("the token is not this server's: send the value of its SWARMTRACK_TOKEN")
            }
            None => Some(
                "this server needs its token: send the header `Authorization: Bearer TOKEN`, or from \
                 a browser's WebSocket offer the subprotocols `swarmtrack.v1, bearer.TOKEN`",
            ),
        }
    }

    /// For text that a client had a hand in, since a client may put the token anywhere.
    pub(crate) fn redact(&self, text: &str) -> String {
        text.replace(&self.0, "[token]")
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Token")
    }
}

impl Kind for Option<Token> {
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

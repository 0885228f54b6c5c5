//! Finds the token in a request, and checks it.

use axum::http::HeaderMap;
use axum::http::header::{AUTHORIZATION, SEC_WEBSOCKET_PROTOCOL, UPGRADE};
use swarmtrack_settings::Token;

/// Why the request is refused, or `None` if it carries the token.
pub fn refusal(token: &Token, headers: &HeaderMap) -> Option<&'static str> {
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
        Some(offered) if token.matches(offered) => None,
        Some(_) => Some("the token is not this server's: send the value of its SWARMTRACK_TOKEN"),
        None => Some(
            "this server needs its token: send the header `Authorization: Bearer TOKEN`, or from \
                 a browser's WebSocket offer the subprotocols `swarmtrack.v1, bearer.TOKEN`",
        ),
    }
}

//! Gives each request an id, a line in the log and a count.

use std::hash::{BuildHasher, RandomState};
use std::time::Instant;

use axum::extract::{MatchedPath, Request};
use axum::http::header::X_CONTENT_TYPE_OPTIONS;
use axum::http::{HeaderName, HeaderValue};
use axum::middleware::Next;
use axum::response::Response;
use tracing::Instrument;

use crate::telemetry::{REQUEST_SECONDS, REQUESTS};

const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");

const MAX_ID_BYTES: usize = 128;
const MAX_LOGGED_PATH_BYTES: usize = 512;

/// These paths are polled every few seconds, so they are logged only at the debug level.
const PROBES: [&str; 3] = ["/healthz", "/readyz", "/metrics"];

pub async fn observe(request: Request, next: Next) -> Response {
    let began = Instant::now();
    let id = id_of(&request);
    // The query stays out of the log: a mission's location is private.
    let (method, path) = (request.method().clone(), request.uri().path().to_owned());
    // Label by the route's pattern, not the path, so that clients cannot create unlimited series.
    let route = request.extensions().get().map_or("other", MatchedPath::as_str).to_owned();
    // An error-level span is enabled at every log level, so every line carries the id.
    let span = tracing::error_span!("request", request_id = id);
    let mut response = next.run(request).instrument(span.clone()).await;

    let (status, elapsed) = (response.status().as_u16(), began.elapsed());
    let elapsed_ms = elapsed.as_millis() as u64;
    // A long path is left out rather than truncated, since half a token would escape redaction.
    let path = if path.len() > MAX_LOGGED_PATH_BYTES { "(too long)" } else { &path };
    span.in_scope(|| match status {
        200 if PROBES.contains(&path) => {
            tracing::debug!(%method, path, status, elapsed_ms, "answered")
        }
        ..400 => tracing::info!(%method, path, status, elapsed_ms, "answered"),
        400..500 => tracing::info!(%method, path, status, elapsed_ms, "refused"),
        500.. => tracing::warn!(%method, path, status, elapsed_ms, "refused"),
    });
    metrics::counter!(REQUESTS, "route" => route.clone(), "status" => status.to_string())
        .increment(1);
    metrics::histogram!(REQUEST_SECONDS, "route" => route).record(elapsed);

    let headers = response.headers_mut();
    headers.extend(HeaderValue::try_from(id).map(|id| (REQUEST_ID, id)));
    // Answers quote users' text, which a browser must never take for a page.
    headers.insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}

/// The client's own id if it is a plain one, so that its log and ours can be joined.
fn id_of(request: &Request) -> String {
    let is_plain = |id: &&str| {
        (1..=MAX_ID_BYTES).contains(&id.len())
            && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._:-".contains(&byte))
    };
    let given = request.headers().get(REQUEST_ID).and_then(|id| id.to_str().ok()).filter(is_plain);
    given.map_or_else(|| format!("{:016x}", RandomState::new().hash_one(())), str::to_owned)
}

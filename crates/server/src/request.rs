//! A request's query and body, read within bounds of size, time and memory.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::{FromRequest, Request};
use axum::http::header::{CONTENT_ENCODING, CONTENT_TYPE};
use axum::http::{StatusCode, Uri};
use http_body::Body as _;
use http_body_util::BodyExt;
use swarmtrack_input::{self as input, Syntax, Value};
use swarmtrack_run::Pairs;
use swarmtrack_settings::raise;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

use crate::problem::Problem;
use crate::reading::{self, ReadingPermit};
use crate::routes::App;

/// The query's names and values in order, repeats included.
pub fn query(uri: &Uri) -> Pairs {
    form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes()).into_owned().collect()
}

/// A whole body. While it lives, it counts against the memory that all bodies share, and a
/// large one keeps others from being read. So drop it with its tree.
#[derive(Debug)]
pub struct Upload {
    bytes: Vec<u8>,
    syntax: Option<Syntax>,
    share: Option<OwnedSemaphorePermit>,
    turn: Option<ReadingPermit>,
}

impl Upload {
    /// It is CPU-bound, so run it on a thread pool.
    pub fn parse(&self) -> Result<Value, input::Error> {
        Ok(input::parse(&self.bytes, self.syntax)?)
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    async fn fill(
        &mut self,
        mut body: Body,
        max_bytes: usize,
        memory: &Arc<Semaphore>,
    ) -> Result<(), Problem> {
        // The hint is the declared length, so a body that is too large is refused unread.
        while (self.bytes.len() as u64).saturating_add(body.size_hint().lower()) <= max_bytes as u64
        {
            let Some(frame) = body.frame().await else { return Ok(()) };
            let frame = frame.map_err(|error| {
                Problem::new(StatusCode::BAD_REQUEST, format!("the body broke off: {error}"))
            })?;
            let Some(data) = frame.data_ref() else { continue };
            let more = u32::try_from(data.len())
                .ok()
                .and_then(|length| memory.clone().try_acquire_many_owned(length).ok());
            let more = more.ok_or_else(|| {
                Problem::new(
                    StatusCode::SERVICE_UNAVAILABLE,
                    format!(
                        "the server is busy with other uploads: try again shortly, or {}",
                        raise("all_bodies_bytes")
                    ),
                )
            })?;
            match &mut self.share {
                Some(share) => share.merge(more),
                None => self.share = Some(more),
            }
            self.bytes.extend_from_slice(data);
        }
        let detail = format!(
            "the body is larger than this server's limit of {max_bytes} bytes: use `swarmtrack generate`, or {}",
            raise("body_bytes")
        );
        Err(Problem::new(StatusCode::PAYLOAD_TOO_LARGE, detail))
    }
}

impl FromRequest<App> for Upload {
    type Rejection = Problem;

    async fn from_request(request: Request, app: &App) -> Result<Self, Problem> {
        let headers = request.headers();
        if let Some(encoding) =
            headers.get(CONTENT_ENCODING).filter(|encoding| *encoding != "identity")
        {
            let detail =
                format!("Content-Encoding {encoding:?} is not read: send the body as it is");
            return Err(Problem::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, detail));
        }
        // With any other type, such as the form type that `curl -d` sends, the syntax is detected
        // from the text.
        let syntax =
            headers.get(CONTENT_TYPE).and_then(|name| Syntax::of_content_type(name.to_str().ok()?));
        let mut upload = Self { bytes: Vec::new(), syntax, share: None, turn: None };
        let max_wait = app.limits.body_timeout;
        let filled = timeout(
            max_wait,
            upload.fill(request.into_body(), app.limits.body_bytes, &app.upload_memory),
        )
        .await;
        filled.map_err(|_| {
            Problem::new(
                StatusCode::REQUEST_TIMEOUT,
                format!(
                    "the body did not arrive within {max_wait:?}: send it faster, or {}",
                    raise("body_timeout_s")
                ),
            )
        })??;
        upload.turn = Some(app.reading.reserve(upload.bytes.len()).await.map_err(reading::busy)?);
        Ok(upload)
    }
}

//! The viewer at `/`. Its files and its gallery come from the binary, and hold nothing private.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::Uri;
use axum::http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, REFERRER_POLICY};
use axum::response::{Html, IntoResponse, Response};
use serde_json::{Value, json};
use swarmtrack_settings::{MapStyle, Settings};
use swarmtrack_viewer::{ABSENT, BUNDLE, File, MISSIONS};

use super::App;
use crate::problem::Problem;

/// The viewer's settings.
#[derive(Clone, Debug)]
pub struct Viewer {
    pub map_style: Option<Arc<str>>,
    /// A Content-Security-Policy that lets the page reach only this server and the map's, and lets
    /// only the `frame_ancestors` embed it.
    policy: Arc<str>,
}

impl Viewer {
    pub fn new(settings: &Settings) -> Self {
        let style = settings.map_style.as_ref();
        let origins = style.map(MapStyle::origin).into_iter().chain(&settings.map_origins);
        let maps: String = origins.map(|origin| format!(" {}", origin.as_str())).collect();
        let ancestors: Vec<_> = settings.frame_ancestors.iter().map(|it| it.0.as_str()).collect();
        let ancestors = if ancestors.is_empty() { "'none'".into() } else { ancestors.join(" ") };
        let policy = format!(
            "default-src 'none'; script-src 'self'; worker-src 'self'; style-src 'self'; \
             font-src 'self'; img-src 'self' data: blob:{maps}; connect-src 'self'{maps}; \
             base-uri 'none'; form-action 'none'; frame-ancestors {ancestors}"
        );
        Self { map_style: style.map(|style| style.url().into()), policy: policy.into() }
    }
}

fn find(path: &str) -> Option<&'static File> {
    BUNDLE.iter().find(|file| file.path == path)
}

pub async fn page(State(app): State<App>) -> impl IntoResponse {
    let page = find("index.html").map_or(ABSENT.as_bytes(), |file| file.bytes);
    let head = [(CACHE_CONTROL, "no-cache"), (REFERRER_POLICY, "strict-origin")];
    ([(CONTENT_SECURITY_POLICY, app.viewer.policy.to_string())], head, Html(page))
}

/// A file's name holds its hash, so a browser may keep it for good.
pub async fn asset(app: State<App>, uri: Uri) -> Result<Response, Problem> {
    let Some(file) = find(uri.path().trim_start_matches('/')) else {
        return Err(super::not_found(app, uri).await);
    };
    let kind = match file.path.rsplit('.').next() {
        Some("js" | "mjs") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        Some("woff2") => "font/woff2",
        _ => "text/plain; charset=utf-8",
    };
    let keep = if file.path.ends_with(".txt") { "no-cache" } else { "max-age=31536000, immutable" };
    Ok(([(CONTENT_TYPE, kind), (CACHE_CONTROL, keep)], file.bytes).into_response())
}

pub async fn gallery() -> impl IntoResponse {
    let example =
        |file: &File| json!({"file": file.path, "text": String::from_utf8_lossy(file.bytes)});
    ([(CACHE_CONTROL, "no-cache")], Json(MISSIONS.iter().map(example).collect::<Value>()))
}

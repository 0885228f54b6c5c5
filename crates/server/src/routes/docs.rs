//! The API's description, and a page that shows it. Every file of the page comes from the binary.

use std::sync::{Arc, OnceLock};

use axum::body::Bytes;
use axum::extract::State;
use axum::http::Uri;
use axum::http::header::{CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::{Html, IntoResponse, Redirect, Response};
use utoipa_swagger_ui::Config;

use super::App;
use crate::openapi::openapi_json_under;
use crate::problem::Problem;

/// Stops the page from contacting any other site.
const POLICY: &str = "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'";

/// Its links are relative, so that it works below a proxy's prefix too.
const PAGE: &str = r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>swarmtrack API</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="docs/swagger-ui.css">
<div id="swagger-ui"></div>
<script src="docs/swagger-ui-bundle.js"></script>
<script src="docs/swagger-ui-standalone-preset.js"></script>
<script src="docs/swagger-initializer.js"></script>
</html>
"#;

/// The text of `/openapi.json`, which is built when it is first asked for.
#[derive(Clone, Debug, Default)]
pub struct Description(Arc<OnceLock<Bytes>>);

/// This description
#[utoipa::path(get, path = "/openapi.json", operation_id = "getOpenApi", tag = "service",
    responses((status = 200, description = "OpenAPI 3.1.", body = BTreeMap<String, serde_json::Value>)))]
pub async fn spec(State(app): State<App>) -> impl IntoResponse {
    let text = app.description.0.get_or_init(|| openapi_json_under(&app.base_path).into());
    ([(CONTENT_TYPE, "application/json")], text.clone())
}

/// The page's relative links only resolve from `/docs`, with no slash at its end.
pub async fn redirect(State(App { base_path, .. }): State<App>) -> Redirect {
    // Without a `base_path`, a relative address still survives a proxy's prefix.
    let prefix = if base_path.is_empty() { "..".into() } else { base_path.to_string() };
    Redirect::temporary(&format!("{prefix}/docs"))
}

pub async fn page() -> impl IntoResponse {
    ([(CONTENT_SECURITY_POLICY, POLICY)], Html(PAGE))
}

pub async fn asset(app: State<App>, uri: Uri) -> Result<Response, Problem> {
    // Highlighting the megabytes of a real answer freezes the browser.
    let config = Config::new(["openapi.json"])
        .use_base_layout()
        .validator_url("none")
        .with_syntax_highlight(false);
    let name = uri.path().trim_start_matches("/docs/");
    let is_linked = PAGE.contains(&format!("\"docs/{name}\""));
    match is_linked.then(|| utoipa_swagger_ui::serve(name, Arc::new(config)).ok()?).flatten() {
        Some(file) => Ok(([(CONTENT_TYPE, file.content_type)], file.bytes).into_response()),
        None => Err(super::not_found(app, uri).await),
    }
}

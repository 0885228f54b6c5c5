//! A zone or route file in, and the parts of a mission that it stands for out.

use axum::extract::State;
use axum::http::Uri;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use swarmtrack_input::Value;

use super::App;
use crate::openapi::{BodyRefusals, Import, ImportParameters, Refusals, UploadedFile};
use crate::problem::Problem;
use crate::request::{self, Upload};

/// Convert a zone or route file
///
/// The body is GeoJSON, ED-318, ED-269, KML, KMZ, GPX, a QGroundControl plan, a waypoints file, DJI WPML or CSV. Its contents show which. Nothing is stored, and no link in it is followed.
#[utoipa::path(post, path = "/v1/import", operation_id = "postImport", tag = "tracks",
    params(ImportParameters),
    request_body(content((inline(UploadedFile) = "application/octet-stream"))),
    responses((status = 200, description = "The file has a zone, a fence or a route.", body = Import), Refusals, BodyRefusals))]
pub async fn import(
    State(app): State<App>,
    uri: Uri,
    upload: Upload,
) -> Result<impl IntoResponse, Problem> {
    let parameters = Value::from_pairs(request::query(&uri));
    // An archive may unpack to no more than could have been sent.
    let max_unpacked_bytes = app.limits.body_bytes as u64;
    let convert = move || {
        let import = swarmtrack_files::import(upload.bytes(), &parameters, max_unpacked_bytes)?;
        Ok(serde_json::to_string(&import).expect("plain data always serializes"))
    };
    Ok(([(CONTENT_TYPE, "application/json")], app.parse_pool.run(convert).await?))
}

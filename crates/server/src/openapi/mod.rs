//! The OpenAPI description, generated from the handlers and the types that they use.

mod events;
mod geojson;
mod geojson_input;
mod import;
mod mission;
mod parameters;
mod responses;
mod scene;
mod score;
mod security;
mod socket;
pub mod tags;
mod tracks;

use swarmtrack_settings::BasePath;
use utoipa::OpenApi;
use utoipa::openapi::Server;

pub use events::{AnswerKey, EventList, KindsParameter};
pub use import::{Import, ImportParameters, UploadedFile};
pub use parameters::{
    MissionParameters, OutputParameters, SectorParameter, keywords, output_option, query, within,
};
pub use responses::{BodyRefusals, Refusals, Responses, Tracks, problems};
pub use scene::Scene;
pub use score::{ScoreParameters, ScoreRequest};
pub use socket::{ClientMessage, FrameMessage, ServerMessage};

use crate::problem::Problem;
use crate::routes;

#[derive(OpenApi)]
#[openapi(
    info(
        title = "swarmtrack",
        description = "Flyable, repeatable drone swarm tracks as GeoJSON: test traffic for drone-fleet platforms. \
                       Later versions add fields, so ignore those that you do not know.",
        license(name = "MIT OR Apache-2.0", identifier = "MIT OR Apache-2.0"),
    ),
    tags((name = "tracks", description = "Fly or check a mission, and grade a platform"), (name = "service", description = "The server itself")),
    paths(routes::tracks::from_body, routes::tracks::from_query, routes::events::answer_key, routes::check::check, routes::import::import, routes::score::score, routes::health::alive, routes::health::ready,
        routes::about::info, routes::about::metrics, routes::docs::spec),
    components(schemas(Problem, tracks::FeatureCollection, tracks::Properties, tracks::RemoteIdFlights,
        geojson_input::FeatureCollectionInput))
)]
struct Api;

/// The text of `/openapi.json` on a server with no `base_path`.
pub fn openapi_json() -> String {
    openapi_json_under(&BasePath::default())
}

pub fn openapi_json_under(base_path: &BasePath) -> String {
    let mut api = Api::openapi().merge_from(crate::live::openapi::LiveApi::openapi());
    api.merge(crate::jobs::openapi::JobsApi::openapi());
    // The derive makes an empty one from the manifest's authors.
    api.info.contact = None;
    api.servers = (!base_path.is_empty()).then(|| vec![Server::new(base_path.to_string())]);
    let components = api.components.get_or_insert_default();
    tracks::describe_fields(components);
    mission::narrow(components);
    security::describe(&mut api);
    api.to_pretty_json().expect("plain data with text for keys always serializes") + "\n"
}

#[cfg(test)]
mod tests {
    use serde_json::Value;
    use swarmtrack_run::OPTIONS;

    use super::*;

    fn spec() -> Value {
        serde_json::from_str(&openapi_json()).unwrap()
    }

    #[test]
    fn the_stored_file_is_current() {
        let stored = std::fs::read_to_string(concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/../../openapi/swarmtrack.json"
        ));
        assert!(
            stored.unwrap() == openapi_json(),
            "it is stale: cargo run -p swarmtrack-server --example openapi > openapi/swarmtrack.json"
        );
    }

    #[test]
    fn every_reference_leads_to_a_schema() {
        let (text, spec) = (openapi_json(), spec());
        let names: Vec<_> =
            text.split('"').filter_map(|word| word.strip_prefix("#/components/schemas/")).collect();
        assert!(names.contains(&"Mission"));
        for name in names {
            assert!(spec["components"]["schemas"][name].is_object(), "{name}");
        }
    }

    #[test]
    fn it_lists_the_parameters_that_are_read() {
        let spec = spec();
        let listed = spec["paths"]["/v1/tracks"]["get"]["parameters"].as_array().unwrap();
        let names: Vec<_> =
            listed.iter().map(|parameter| parameter["name"].as_str().unwrap()).collect();
        assert_eq!(names, [swarmtrack_mission::OVERRIDES, OPTIONS].concat());
    }
}

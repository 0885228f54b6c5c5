//! The OpenAPI description, generated from the handlers and the types that they use.

mod events;
mod parameters;
mod responses;
mod security;
mod tracks;

use utoipa::OpenApi;

pub use events::{AnswerKey, EventList, EventMessage, KindsParameter};
pub use parameters::{
    MissionParameters, OutputParameters, SectorParameter, keywords, query, within,
};
pub use responses::{BodyRefusals, Refusals, Responses, Tracks, problems};
pub use tracks::Feature;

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
    tags((name = "tracks", description = "Fly or check a mission"), (name = "service", description = "The server itself")),
    paths(routes::tracks::from_body, routes::tracks::from_query, routes::events::answer_key, routes::check::check, routes::health::alive, routes::health::ready,
        routes::about::info, routes::about::metrics, routes::docs::spec),
    components(schemas(Problem, tracks::FeatureCollection))
)]
struct Api;

/// The text of `/openapi.json`.
pub fn openapi_json() -> String {
    let mut api = Api::openapi().merge_from(crate::live::openapi::LiveApi::openapi());
    api.merge(crate::jobs::openapi::JobsApi::openapi());
    // The derive makes an empty one from the manifest's authors.
    api.info.contact = None;
    security::describe(&mut api);
    api.to_pretty_json().expect("plain data with text for keys always serializes") + "\n"
}

#[cfg(test)]
mod tests {
    use std::ops::ControlFlow;

    use serde_json::Value;
    use swarmtrack_output::Format;
    use swarmtrack_run::{OPTIONS, Run, read_query};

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

    #[test]
    fn it_describes_every_member_that_the_writer_writes() {
        let spec = spec();
        let assert_described = |object: &Value, name: &str| {
            let (schema, members) =
                (&spec["components"]["schemas"][name], object.as_object().unwrap());
            for key in members.keys() {
                assert!(schema["properties"][key].is_object(), "{name} lacks {key}");
            }
            for key in schema["required"].as_array().unwrap() {
                assert!(members.contains_key(key.as_str().unwrap()), "{name} requires {key}");
            }
        };
        for (option, properties) in [
            (("times", "datetimes"), "LineProperties"),
            (("times", "coordTimes"), "LineProperties"),
            (("times", "kepler"), "LineProperties"),
            (("geometry", "points"), "PointProperties"),
        ] {
            let query = [("lat", "1"), ("lon", "2"), ("duration_s", "2"), option]
                .map(|(name, value)| (name.into(), value.into()));
            let (plan, options) = read_query(query.into(), Format::GeoJson).unwrap();
            let mut text = Vec::new();
            Run::start(plan)
                .unwrap()
                .write(&options, &mut text, |_| ControlFlow::Continue(()))
                .unwrap();
            let tracks: Value = serde_json::from_slice(&text).unwrap();
            assert_described(&tracks, "FeatureCollection");
            assert_described(&tracks["summary"], "Summary");
            assert_described(&tracks["features"][0], "Feature");
            assert_described(&tracks["features"][0]["properties"], properties);
        }
    }
}

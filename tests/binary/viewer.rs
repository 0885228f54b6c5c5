//! What the server does for the viewer. The page itself is tested in a browser, under viewer/tests.

use std::fs;

use crate::product::{Server, json, refusal, repository, swarmtrack};

#[test]
fn the_gallery_holds_every_example_as_it_is_stored() {
    let folder = repository().join("config/missions");
    let gallery = json(&Server::start().get("/viewer/missions.json").text);
    let examples = gallery.as_array().unwrap();
    let stored = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path());
    let is_mission = |end: &str| ["json", "yaml", "yml"].contains(&end);
    let missions =
        stored.filter(|path| path.extension().and_then(|it| it.to_str()).is_some_and(is_mission));
    assert_eq!(examples.len(), missions.count());
    for example in examples {
        let file = folder.join(example["file"].as_str().unwrap());
        assert_eq!(example["text"], fs::read_to_string(file).unwrap());
    }
}

#[test]
fn the_page_may_reach_only_this_server_and_the_map() {
    let server = Server::start();
    let page = server.get("/");
    assert!(page.text.contains("<title>swarmtrack</title>"), "{}", page.text);
    let policy = page.headers["content-security-policy"].to_str().unwrap();
    assert!(policy.starts_with("default-src 'none'; script-src 'self';"), "{policy}");
    assert!(policy.contains("connect-src 'self' https://tiles.openfreemap.org;"), "{policy}");
    let style = &json(&server.get("/v1/info").text)["map_style"];
    assert_eq!(style, "https://tiles.openfreemap.org/styles/dark");
    server.get("/viewer/nothing.js").problem(404);
}

#[test]
fn a_map_style_must_be_a_web_address() {
    for style in ["style.json", "file:///style.json", "http://localhost;sandbox/style.json"] {
        let mut command = swarmtrack("serve --listen 127.0.0.1:0");
        let message = refusal(command.env("SWARMTRACK_MAP_STYLE", style), "");
        assert!(message.contains(style) && message.contains("https://"), "{message}");
    }
}

#[test]
fn the_example_command_of_the_docs_page_is_accepted() {
    let server = Server::start();
    let api = json(&server.get("/openapi.json").text);
    let body = &api["paths"]["/v1/simulations/{id}/commands"]["post"]["requestBody"];
    let example = body["content"]["application/json"]["example"].to_string();
    server.post("/v1/simulations?id=docs&paused=true", r#"{"lat": 1.3521, "lon": 103.8198}"#);
    let ack = json(&server.post("/v1/simulations/docs/commands", &example).text);
    assert_eq!(ack["drone_count"], 25, "{example}: {ack}");
}

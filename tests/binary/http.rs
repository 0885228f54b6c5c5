//! The routes, through an independent HTTP client.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;

use crate::product::{LONG, SMALL, Server, json, printed, repository};

#[test]
fn a_body_is_read_whatever_its_content_type() {
    let server = Server::start();
    let tracks = printed("generate -", SMALL);
    let yaml = "origin: {lat: 1.3521, lon: 103.8198}\nstart_time: 2027-01-01T00:00:00Z\ndrones: 3\nduration_s: 5\n";
    let form = [("content-type", "application/x-www-form-urlencoded")];
    for (headers, body) in [
        (&form[..], SMALL),
        (&[], SMALL),
        (&form, yaml),
        (&[("content-type", "application/yaml")], yaml),
    ] {
        assert_eq!(server.call("POST", "/v1/tracks", headers, body).text, tracks, "{headers:?}");
    }
}

#[test]
fn accept_chooses_the_format_unless_the_query_does() {
    let server = Server::start();
    for (query, accept, format, media_type) in [
        ("", "*/*", "geojson", "application/geo+json"),
        ("", "application/geo+json-seq", "geojsonseq", "application/geo+json-seq"),
        ("", "application/json;q=0.5, application/x-ndjson", "ndjson", "application/x-ndjson"),
        ("", "text/csv", "csv", "text/csv; charset=utf-8"),
        ("", "application/czml+json", "czml", "application/czml+json"),
        ("", "application/vnd.google-earth.kml+xml", "kml", "application/vnd.google-earth.kml+xml"),
        ("", "application/x-rid+json", "rid", "application/x-rid+json"),
        ("?format=geojson", "application/x-ndjson", "geojson", "application/geo+json"),
    ] {
        let answer =
            server.call("POST", &format!("/v1/tracks{query}"), &[("accept", accept)], SMALL);
        assert_eq!(answer.headers["content-type"], media_type);
        assert_eq!(answer.text, printed(&format!("generate - --format {format}"), SMALL));
    }
    server.call("POST", "/v1/tracks", &[("accept", "image/png")], SMALL).problem(406);
}

#[test]
fn every_bad_field_is_listed_by_its_path() {
    let server = Server::start();
    let paths = |answer: crate::product::Answer| -> Vec<String> {
        let errors = answer.problem(422)["errors"].as_array().unwrap().clone();
        let mut paths: Vec<_> =
            errors.iter().map(|error| error["path"].as_str().unwrap().to_owned()).collect();
        paths.sort();
        paths
    };
    let mission = r#"{"origin": {"lat": 91, "lon": 100}, "flocks": [{"size": -3}]}"#;
    assert_eq!(
        paths(server.post("/v1/tracks?decimals=12", mission)),
        ["decimals", "flocks[0].size", "origin.lat"]
    );
    assert_eq!(paths(server.post("/v1/check", mission)), ["flocks[0].size", "origin.lat"]);
    assert_eq!(paths(server.post("/v1/check?flock=nobody", SMALL)), ["flock"]);
    assert_eq!(paths(server.get("/v1/tracks?lat=1&lon=2&dronez=3&crs=SVY21")), ["crs", "dronez"]);
    assert_eq!(paths(server.get("/v1/tracks?lat=1&lon=2&seed=1&seed=2")), ["seed"]);
}

#[test]
fn every_error_is_a_problem_that_says_why() {
    let server = Server::start();
    let from = |name, value| server.call("POST", "/v1/tracks", &[(name, value)], SMALL);
    for (answer, status, expected) in [
        (server.post("/v1/tracks", "{\n  \"lat\": 1,,\n}"), 400, "line 2"),
        (server.post("/v1/tracks", ""), 400, "empty"),
        (from("origin", "https://other.example"), 403, "other.example"),
        (from("host", "other.example"), 403, "other.example"),
        (server.get("/v1/track"), 404, "/v1/tracks"),
        (server.get("/docs/nothing.js"), 404, "nothing.js"),
        (server.get("/v1/jobs/abc"), 404, "no job"),
        (server.get("/v1/check"), 405, "GET"),
        (server.post("/v1/tracks", &" ".repeat(20 << 20)), 413, "bytes"),
        (from("content-encoding", "gzip"), 415, "gzip"),
        (server.get("/v1/tracks"), 422, "lat"),
        (server.get("/v1/tracks?lat=1&lon=2&drones=100000&duration_s=100000"), 422, "drone_ticks"),
    ] {
        assert!(
            answer.problem(status)["detail"].as_str().unwrap().contains(expected),
            "{}",
            answer.text
        );
    }
    assert_eq!(server.get("/v1/check").headers["allow"], "POST");
    assert_eq!(from("origin", &format!("http://{}", server.address)).status, 200);
}

#[test]
fn the_docs_page_needs_only_this_server() {
    let server = Server::start();
    let page = server.get("/docs").text;
    let links: Vec<_> =
        page.split('"').filter(|word| word.ends_with(".js") || word.ends_with(".css")).collect();
    assert_eq!(links.len(), 4, "{page}");
    for link in links {
        assert_eq!(server.get(&format!("/{link}")).status, 200, "{link}");
    }
    assert_eq!(
        server.get("/openapi.json").text,
        fs::read_to_string(repository().join("openapi/swarmtrack.json")).unwrap()
    );
}

#[test]
fn a_signal_stops_a_busy_server_and_breaks_its_response_off() {
    let mut server = Server::start();
    // In HTTP/1.0 only a reset can tell half a body from a whole one.
    let mut client = TcpStream::connect(&server.address).unwrap();
    write!(client, "POST /v1/tracks HTTP/1.0\r\nContent-Length: {}\r\n\r\n{LONG}", LONG.len())
        .unwrap();
    let mut status = [0; 12];
    client.read_exact(&mut status).unwrap();
    assert_eq!(&status, b"HTTP/1.0 200");
    assert_eq!(json(&server.get("/healthz").text)["status"], "ok");
    server.process.signal("TERM");
    assert!(client.read_to_end(&mut Vec::new()).is_err());
    assert!(server.process.ended().success());
    assert!(!server.log_with("outlasted limits.drain_s").contains("the client left"));
}

#[test]
fn ctrl_c_stops_an_idle_server() {
    let mut server = Server::start();
    server.process.signal("INT");
    assert!(server.process.ended().success());
}

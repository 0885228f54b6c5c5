//! The settings and checks for running behind a proxy. `tests/test_nginx.py` uses a real one.

use crate::product::{SMALL, Server, json, refusal, swarmtrack};

#[test]
fn base_path_leads_every_link_but_no_route() {
    let server = Server::with(&[("SWARMTRACK_BASE_PATH", "/tools/sim/")]);
    for kind in ["simulations", "jobs"] {
        let made = server.post(&format!("/v1/{kind}"), SMALL);
        let body = json(&made.text);
        let route = format!("/v1/{kind}/{}", body["id"].as_str().unwrap());
        let itself = format!("/tools/sim{route}");
        assert_eq!(made.headers["location"], itself);
        let listed = json(&server.get(&format!("/v1/{kind}")).text)[kind][0].take();
        for status in [body, json(&server.get(&route).text), listed] {
            let links = status["links"].as_object().unwrap();
            assert!(links.len() >= 3);
            assert!(links.values().all(|link| link.as_str().unwrap().starts_with(&itself)));
        }
        let unstripped = server.get(&itself).problem(404);
        assert!(unstripped["detail"].as_str().unwrap().contains("must strip the base_path"));
    }
    assert_eq!(json(&server.get("/openapi.json").text)["servers"][0]["url"], "/tools/sim");
}

#[test]
fn a_bad_prefix_or_ancestor_is_refused_by_name() {
    for (variable, value, advice) in [
        ("SWARMTRACK_BASE_PATH", "sim", "such as /sim"),
        ("SWARMTRACK_BASE_PATH", "https://a.example/sim", "no scheme or host"),
        ("SWARMTRACK_FRAME_ANCESTORS", "*", "no path or wildcard"),
        ("SWARMTRACK_FRAME_ANCESTORS", "https://a.example;sandbox", "letters, digits"),
    ] {
        let message = refusal(swarmtrack("serve --listen 127.0.0.1:0").env(variable, value), "");
        assert!(message.contains(variable) && message.contains(advice), "{message}");
    }
}

#[test]
fn frame_ancestors_lets_the_viewer_be_embedded_and_nothing_else() {
    let framed = [("sec-fetch-site", "cross-site"), ("sec-fetch-dest", "iframe")];
    let policy = |server: &Server, path| {
        let policy = server.get(path).headers["content-security-policy"].clone();
        policy.to_str().unwrap().split_once("frame-ancestors ").unwrap().1.to_owned()
    };

    let closed = Server::start();
    assert_eq!(policy(&closed, "/"), "'none'");
    let refused = closed.call("GET", "/", &framed, "").problem(403);
    assert!(refused["detail"].as_str().unwrap().contains("frame_ancestors"));

    let sites = "https://Console.example/, http://localhost:3000";
    let open = Server::with(&[("SWARMTRACK_FRAME_ANCESTORS", sites)]);
    assert_eq!(policy(&open, "/"), "https://console.example http://localhost:3000");
    assert_eq!(policy(&open, "/docs"), "'none'");
    assert_eq!(open.call("GET", "/", &framed, "").status, 200);
    open.call("GET", "/v1/tracks?lat=1&lon=2", &framed, "").problem(403);
    open.call("GET", "/v1/info", &[("origin", "https://console.example")], "").problem(403);
}

#[test]
fn a_dropped_port_does_not_let_a_rebound_name_in() {
    let server = Server::start();
    let post = |host: &str| {
        let origin = format!("http://{host}:8081");
        let headers = [("host", host), ("origin", &origin), ("sec-fetch-site", "same-origin")];
        server.call("POST", "/v1/check", &headers, SMALL).status
    };
    assert_eq!([post("localhost"), post("rebound.example")], [200, 403]);
}

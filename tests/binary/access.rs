//! Who gets in: the token, other sites, and host names.

use crate::product::{SMALL, Server, refusal, swarmtrack};

const TOKEN: &str = "0123456789abcdef";
const BEARER: (&str, &str) = ("authorization", "Bearer 0123456789abcdef");

#[test]
fn the_token_guards_the_api_and_the_metrics_but_not_probes_or_docs() {
    let server = Server::with(&[("SWARMTRACK_TOKEN", &format!("{TOKEN}\n"))]);
    for path in ["/v1/tracks?lat=1&lon=2&duration_s=1", "/v1/info", "/metrics"] {
        let refused = server.get(path);
        refused.problem(401);
        assert!(refused.headers["www-authenticate"].to_str().unwrap().starts_with("Bearer"));
        for wrong in ["Bearer 0123456789abcde", "Bearer 0123456789abcdef0", "Bearer", TOKEN] {
            server.call("GET", path, &[("authorization", wrong)], "").problem(401);
        }
        for right in [BEARER.1, "bearer  0123456789abcdef"] {
            assert_eq!(server.call("GET", path, &[("authorization", right)], "").status, 200);
        }
    }
    server.get("/v1/nothing").problem(401);
    for path in ["/healthz", "/readyz", "/docs", "/openapi.json"] {
        assert_eq!(server.get(path).status, 200, "{path}");
    }
}

#[test]
fn only_an_upgrade_may_offer_the_token_as_a_subprotocol() {
    let server = Server::with(&[("SWARMTRACK_TOKEN", TOKEN)]);
    let status = |headers: &[_]| server.call("GET", "/v1/info", headers, "").status;
    let upgrade = ("upgrade", "websocket");
    let offer = ("sec-websocket-protocol", "swarmtrack.v1, bearer.0123456789abcdef");
    assert_eq!(status(&[upgrade, offer]), 200);
    assert_eq!(status(&[offer]), 401);
    assert_eq!(status(&[upgrade, (offer.0, "swarmtrack.v1, bearer.no")]), 401);
}

#[test]
fn a_weak_token_is_refused_and_not_repeated() {
    for token in [&TOKEN[1..], "0123456789abcdef/+="] {
        let message =
            refusal(swarmtrack("serve --listen 127.0.0.1:0").env("SWARMTRACK_TOKEN", token), "");
        assert!(message.contains("SWARMTRACK_TOKEN") && !message.contains("6789"), "{message}");
    }
}

#[test]
fn an_empty_token_is_no_decision_to_listen_beyond_loopback() {
    let message = refusal(swarmtrack("serve --listen 0.0.0.0:0").env("SWARMTRACK_TOKEN", ""), "");
    assert!(message.contains("SWARMTRACK_TOKEN") && message.contains("--allow-anonymous"));
}

#[test]
fn a_token_holds_even_where_anyone_is_allowed() {
    let server =
        Server::with(&[("SWARMTRACK_TOKEN", TOKEN), ("SWARMTRACK_ALLOW_ANONYMOUS", "yes")]);
    server.get("/v1/info").problem(401);
    server.log_with("allow_anonymous has no effect");
}

#[test]
fn a_listed_site_gets_a_preflight_and_can_read_every_answer() {
    let listed = ("SWARMTRACK_ALLOWED_ORIGINS", "HTTPS://Map.example:443/, http://localhost:3000");
    let server = Server::with(&[("SWARMTRACK_TOKEN", TOKEN), listed]);
    let asks = [
        ("access-control-request-method", "POST"),
        ("access-control-request-headers", "authorization,content-type"),
    ];
    for site in ["https://map.example", "http://localhost:3000"] {
        let origin = ("origin", site);
        let preflight = server.call("OPTIONS", "/v1/tracks", &[origin, asks[0], asks[1]], "");
        assert_eq!(preflight.headers["access-control-allow-headers"], asks[1].1);
        for (answer, status) in [
            (preflight, 204),
            (server.call("POST", "/v1/tracks", &[origin], SMALL), 401),
            (server.call("POST", "/v1/tracks", &[origin, BEARER], SMALL), 200),
        ] {
            assert_eq!(answer.status, status);
            assert_eq!(answer.headers["access-control-allow-origin"], site);
            assert!(answer.headers.get_all("vary").iter().any(|name| name == "origin"));
        }
    }
    for site in ["http://map.example", "https://map.example.org", "http://localhost:3001", "null"] {
        for method in ["OPTIONS", "GET"] {
            let answer = server.call(method, "/v1/info", &[("origin", site), asks[0], BEARER], "");
            answer.problem(403);
            assert!(!answer.headers.contains_key("access-control-allow-origin"));
        }
    }
}

#[test]
fn listed_host_names_keep_the_others_out_of_an_anonymous_server() {
    let server = Server::with(&[
        ("SWARMTRACK_ALLOW_ANONYMOUS", "1"),
        ("SWARMTRACK_ALLOWED_HOSTS", "swarmtrack"),
    ]);
    let status = |host| server.call("GET", "/v1/info", &[("host", host)], "").status;
    let hosts = ["swarmtrack:8080", "localhost:9000", "192.0.2.1:8080", "other.example:8080"];
    assert_eq!(hosts.map(status), [200, 200, 200, 403]);
}

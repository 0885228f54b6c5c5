//! Feeds over HTTP and HTTPS.

use std::fs;
use std::time::Duration;

use serde_json::json;
use tempfile::tempdir;

use super::platform::{Platform, certify};
use super::{ENDLESS, Ending, Feeding, SMALL_COUNT, fed, feed, free_port, points};
use crate::product::{SMALL, json, output_of, repository, shell, succeeded, wait_until};

#[test]
fn passing_failures_lose_nothing_and_keep_the_order() {
    let platform = Platform::start(|n| ["503 Busy", "204 Fine", "429 Slow", "200 OK"][n.min(3)]);
    let ending = fed(&format!("--to http://{}/in --batch-size 4", platform.address), SMALL);
    assert_eq!(ending.counts(), (SMALL_COUNT, 0));
    assert_eq!(platform.features(), points(SMALL));
    for request in platform.requests() {
        assert!(
            request.head.starts_with("POST /in ") && request.head.contains("application/geo+json")
        );
        assert!(json(&request.body)["features"].as_array().unwrap().len() <= 4);
    }
    ending.says("resent");
}

#[test]
fn retry_after_is_honored() {
    let platform =
        Platform::start(|n| if n == 0 { "429 Slow\r\nretry-after: 1" } else { "200 OK" });
    assert_eq!(fed(&format!("--to http://{}", platform.address), SMALL).counts().1, 0);
    let requests = platform.requests();
    assert!(requests[1].came - requests[0].came >= Duration::from_secs(1));
}

#[test]
fn a_batch_is_dropped_after_its_retries_and_the_rest_go_on() {
    let platform = Platform::start(|n| if (1..4).contains(&n) { "500 Oops" } else { "200 OK" });
    let ending =
        fed(&format!("--to http://{} --batch-size 1 --retries 2", platform.address), SMALL);
    assert_eq!(ending.counts(), (SMALL_COUNT - 1, 1));
    let mut expected = points(SMALL);
    expected.remove(1);
    assert_eq!(platform.features(), expected);
}

#[test]
fn a_rejected_batch_is_not_tried_again() {
    let platform = Platform::start(|n| if n == 0 { "422 Dirty" } else { "200 OK" });
    let ending = fed(&format!("--to http://{} --batch-size 1", platform.address), SMALL);
    assert_eq!(ending.counts(), (SMALL_COUNT - 1, 1));
    ending.says("422 Unprocessable Entity not for us");
}

#[test]
fn a_denial_ends_an_endless_feed_with_the_address_and_the_answer_but_no_secret() {
    let platform = Platform::start(|_| "401 No");
    let mut command =
        feed(&format!("--to http://{}/in?key=${{KEY}} --method put", platform.address));
    command.args(["--header", "Authorization: Bearer ${TOKEN}", "--header", "X-Key: typed-secret"]);
    command.envs([("TOKEN", "header-secret"), ("KEY", "query-secret")]);
    let ending = Ending::from(output_of(&mut command, ENDLESS));
    assert_eq!(ending.counts().0, 0);
    ending.says(&format!("http://{}/in: 401 Unauthorized not for us", platform.address));
    assert!(!ending.said.contains("secret"), "{}", ending.said);
    let [request] = &platform.requests()[..] else { panic!("it was tried again") };
    for sent in ["PUT /in?key=query-secret ", "Bearer header-secret", "x-key: typed-secret"] {
        assert!(request.head.contains(sent), "{}", request.head);
    }
}

#[test]
fn an_address_that_is_all_in_a_variable_keeps_its_path_secret() {
    let platform = Platform::start(|_| "401 No");
    for (to, value) in [
        ("${HOOK}", format!("http://{}/in/path-secret?query-secret", platform.address)),
        ("http://${HOOK}/more", format!("{}/in/path-secret", platform.address)),
    ] {
        let ending = Ending::from(output_of(feed(&format!("--to {to}")).env("HOOK", value), SMALL));
        ending.says(&format!("http://{}/in/***", platform.address));
        ending.says("not for us: POST /in/***");
        assert!(!ending.said.contains("secret"), "{}", ending.said);
    }
}

#[test]
fn the_worst_lag_counts_reports_that_were_never_sent() {
    let platform =
        Platform::start(|n| if n == 0 { "503 Busy\r\nretry-after: 1" } else { "401 No" });
    let ending = fed(&format!("--to http://{}", platform.address), SMALL);
    assert_eq!(ending.counts().0, 0);
    let lag_ms = ending.said.split_once("lag at most ").unwrap().1.split(' ').next().unwrap();
    assert!(lag_ms.parse::<u64>().unwrap() >= 1000, "{}", ending.said);
}

#[test]
fn a_login_becomes_basic_authentication() {
    let platform = Platform::start(|_| "403 No");
    let mut command = feed(&format!("--to http://Aladdin:${{PASSWORD}}@{}", platform.address));
    let ending = Ending::from(output_of(command.env("PASSWORD", "open sesame"), SMALL));
    // The example of RFC 7617.
    assert!(platform.requests()[0].head.contains("Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ=="));
    ending.says("Basic ***");
}

#[test]
fn a_platform_that_is_down_is_named_and_may_come_up_late() {
    let port = free_port();
    let ending = fed(&format!("--to http://127.0.0.1:{port}/in --retries 0"), SMALL);
    assert_eq!(ending.counts(), (0, SMALL_COUNT));
    ending.says(&format!("http://127.0.0.1:{port}/in: connection refused"));

    let feeding = Feeding::start(&format!("--to http://127.0.0.1:{port} --retries 50"), ENDLESS);
    feeding.said.wait_for("connection refused");
    let platform = Platform::on(port, None, |_| "200 OK");
    feeding.said.wait_for("is taking reports");
    assert_eq!(feeding.stop("TERM").counts(), (platform.features().len(), 0));
}

#[test]
fn a_full_queue_drops_its_oldest_and_counts_them() {
    let platform =
        Platform::start(|n| if n == 0 { "503 Busy\r\nretry-after: 2" } else { "200 OK" });
    let mut command = crate::product::swarmtrack("feed - --time-scale 10 --queue-size 3 --to");
    let ending =
        Ending::from(output_of(command.arg(format!("http://{}", platform.address)), SMALL));
    let (features, all) = (platform.features(), points(SMALL));
    assert_eq!(ending.counts(), (features.len(), SMALL_COUNT - features.len()));
    assert!(features.len() < SMALL_COUNT && features.ends_with(&all[SMALL_COUNT - 3..]));
    ending.says("is full");
}

#[test]
fn a_signal_does_not_wait_out_a_long_retry_after() {
    let platform = Platform::start(|_| "503 Busy\r\nretry-after: 200");
    let feeding = Feeding::start(&format!("--to http://{}", platform.address), ENDLESS);
    wait_until("a request", || !platform.requests().is_empty());
    let (sent, dropped) = feeding.stop("INT").counts();
    assert!(sent == 0 && dropped >= 3);
}

#[test]
fn https_needs_a_certificate_that_is_trusted() {
    let folder = tempdir().unwrap();
    certify(folder.path());
    let platform = Platform::on(0, Some(folder.path()), |_| "200 OK");
    let to = format!("--to https://{}", platform.address);
    let ending = fed(&to, SMALL);
    assert_eq!((ending.counts().0, platform.requests().len()), (0, 0));
    ending.says("--ca-file");

    let authority = folder.path().join("ca.pem");
    let ending = fed(&format!("{to} --ca-file {}", authority.display()), SMALL);
    assert_eq!((ending.counts().1, platform.features()), (0, points(SMALL)));
    let ending = Ending::from(output_of(feed(&to).env("SSL_CERT_FILE", authority), SMALL));
    assert_eq!(ending.counts(), (SMALL_COUNT, 0));
}

#[test]
fn the_flight_blender_template_posts_observations() {
    let platform = Platform::start(|_| "201 Created");
    let template = repository().join("config/templates/flight-blender.json");
    fed(&format!("--to http://{} --template {}", platform.address, template.display()), SMALL)
        .counts();
    let position = &points(SMALL)[0]["geometry"]["coordinates"];
    let altitude_mm = (position[2].as_f64().unwrap() * 1e3).round() as i64;
    let expected = json!({"icao_address": "swarm-1", "lat_dd": position[1], "lon_dd": position[0],
        "altitude_mm": altitude_mm, "timestamp": 1_798_761_600_000_i64, "traffic_source": 12, "source_type": 0,
        "metadata": {"flock": "swarm", "seq": 0, "simulated": true}});
    assert_eq!(json(&platform.requests()[0].body)["observations"][0], expected);
}

#[test]
fn a_batch_of_one_report_makes_a_request_for_each() {
    let (platform, folder) = (Platform::start(|_| "200 OK"), tempdir().unwrap());
    let template = folder.path().join("one.yaml");
    fs::write(&template, "report: {id: '{drone}'}\nbatch: '{report}'").unwrap();
    fed(&format!("--to http://{} --template {}", platform.address, template.display()), SMALL)
        .counts();
    let requests = platform.requests();
    assert_eq!((requests.len(), requests[1].body.as_str()), (SMALL_COUNT, r#"{"id":"swarm-2"}"#));
}

#[test]
fn a_self_signed_certificate_is_refused_with_the_way_to_make_one_that_works() {
    let folder = tempdir().unwrap();
    let feed_to_own = |extensions: &str| {
        let new = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=platform";
        succeeded(shell(
            &format!("{new} -keyout server.key -out server.pem {extensions}"),
            folder.path(),
        ));
        let platform = Platform::on(0, Some(folder.path()), |_| "200 OK");
        let mut command = feed(&format!("--to https://{} --ca-file server.pem", platform.address));
        Ending::from(output_of(command.current_dir(&folder), SMALL))
    };
    let advice = "-addext basicConstraints=CA:FALSE -addext subjectAltName=";
    feed_to_own("").says(advice);
    assert_eq!(feed_to_own(&format!("{advice}IP:127.0.0.1")).counts(), (SMALL_COUNT, 0));
    assert_eq!(feed_to_own(&format!("{advice}IP:127.0.0.2")).counts().0, 0);
}

#[test]
fn the_proxy_is_chosen_by_the_scheme_and_no_proxy_is_obeyed() {
    let [platform, plain, secure] = [(); 3].map(|()| Platform::start(|_| "200 OK"));
    // This is loopback too, but only its usual spellings are kept from a proxy.
    let to = format!("http://{}/in", platform.address.replace("127.0.0.1", "127.1"));
    let feed_with = |no_proxy: &str| {
        let mut command = feed(&format!("--to {to} --retries 0"));
        for (name, value) in
            [("http", &*plain.address), ("https", &secure.address), ("no", no_proxy), ("all", "")]
        {
            command
                .env_remove(format!("{name}_proxy"))
                .env(format!("{}_PROXY", name.to_uppercase()), value);
        }
        assert_eq!(Ending::from(output_of(&mut command, SMALL)).counts(), (SMALL_COUNT, 0));
        [&platform, &plain, &secure].map(|it| it.features().len())
    };
    assert_eq!(feed_with(""), [0, SMALL_COUNT, 0]);
    assert!(plain.requests()[0].head.starts_with(&format!("POST http://{}/in ", platform.address)));
    assert_eq!(feed_with("localhost, 127.0.0.0/8"), [SMALL_COUNT, SMALL_COUNT, 0]);
}

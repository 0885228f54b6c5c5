//! Every way in gives the same bytes.

use std::fs;

use swarmtrack::{Mission, Options};

use crate::product::{Server, json, output_of, printed, repository, succeeded, swarmtrack};

const MISSION: &str = r#"{"origin": {"lat": -33.86, "lon": -70.65}, "drones": 120, "seed": 42, "duration_s": 20,
    "start_time": "2027-01-01T00:00:00Z"}"#;
const QUERY: &str =
    "lat=-33.86&lon=-70.65&drones=120&seed=42&duration_s=20&start_time=2027-01-01T00:00:00Z";

fn flags(query: &str) -> String {
    query
        .split_terminator('&')
        .map(|pair| format!(" --{}", pair.replace('_', "-").replace('=', " ")))
        .collect()
}

#[test]
fn the_command_line_post_get_and_the_library_agree() {
    let server = Server::start();
    let mut seen = Vec::new();
    for options in [
        "",
        "tolerance_m=2&times=coordTimes",
        "format=ndjson&geometry=points&decimals=9",
        "format=geojsonseq&window_s=7&altitude=msl",
    ] {
        let tracks = printed(&format!("generate - {}", flags(options)), MISSION);
        assert!(
            printed(&format!("generate {} {}", flags(QUERY), flags(options)), "") == tracks,
            "flags, {options}"
        );
        assert!(
            server.post(&format!("/v1/tracks?{options}"), MISSION).text == tracks,
            "POST, {options}"
        );
        assert!(
            server.get(&format!("/v1/tracks?{QUERY}&{options}")).text == tracks,
            "GET, {options}"
        );

        let pairs = options.split('&').filter_map(|pair| pair.split_once('='));
        let mut written = Vec::new();
        Mission::parse(MISSION)
            .unwrap()
            .write_tracks(&Options::from_pairs(pairs).unwrap(), &mut written)
            .unwrap();
        assert!(written == tracks.as_bytes(), "library, {options}");

        assert!(!seen.contains(&tracks), "{options} changed nothing");
        seen.push(tracks);
    }
}

#[test]
fn the_thread_count_changes_nothing_and_the_seed_does() {
    let tracks = printed("generate - --threads 1", MISSION);
    assert!(printed("generate - --threads 5", MISSION) == tracks);
    assert!(printed("generate - --threads 0", MISSION) == tracks, "0 is one for each core");
    assert!(
        json(&printed("generate - --seed 43", MISSION))["features"] != json(&tracks)["features"]
    );
}

#[test]
fn the_resolved_mission_repeats_its_tracks() {
    let tracks = printed("generate --lat 1 --lon 2 --duration-s 10", "");
    assert!(printed("generate -", &json(&tracks)["mission"].to_string()) == tracks);
}

#[test]
fn check_says_the_same_everywhere() {
    let report = json(&printed("check -", MISSION));
    assert_eq!(json(&Server::start().post("/v1/check", MISSION).text), report);
    assert_eq!(report["mission"], json(&printed("generate -", MISSION))["mission"]);
    assert_eq!(report["mission"], json(&Mission::parse(MISSION).unwrap().to_json()));
    assert!(report["cost"].is_object() && report["warnings"].is_array());

    let waypoints = json(&printed("check - --format csv --per flock --max-waypoints 3", MISSION));
    let path = "/v1/check?format=csv&per=flock&max_waypoints=3";
    assert_eq!(json(&Server::start().post(path, MISSION).text), waypoints);
    assert!(waypoints["cost"]["bytes"].as_u64() < report["cost"]["bytes"].as_u64());
}

#[test]
fn the_library_writes_the_servers_answer_key() {
    let mut key = Vec::new();
    Mission::parse(MISSION).unwrap().write_answer_key(&mut key).unwrap();
    assert!(key == Server::start().post("/v1/events", MISSION).text.as_bytes());
}

#[test]
fn every_example_mission_flies_without_a_warning() {
    let examples: Vec<_> = fs::read_dir(repository().join("config/missions"))
        .unwrap()
        .map(|file| file.unwrap().path())
        .collect();
    assert!(!examples.is_empty());
    for example in examples {
        // Two minutes of its 44,000 drones would be hundreds of megabytes.
        let shortened = if example.ends_with("singapore.yaml") { " --duration-s 2" } else { "" };
        let mut generate = swarmtrack(&format!("generate --truth true{shortened}"));
        let tracks = json(&succeeded(output_of(generate.arg(&example), "")));
        let (mission, summary) = (&tracks["mission"], &tracks["summary"]);
        assert!(
            summary["position_count"].as_u64() > summary["drone_count"].as_u64(),
            "{example:?}"
        );
        assert_eq!(summary["warnings"], json("[]"), "{example:?}");
        let closest_m = summary["closest_m"].as_f64().unwrap_or(f64::INFINITY);
        let is_staged = mission["flocks"]
            .as_array()
            .unwrap()
            .iter()
            .any(|it| it["ignores"].to_string().contains("drones"));
        assert!(
            is_staged || closest_m >= mission["min_separation_m"].as_f64().unwrap(),
            "{example:?}"
        );
    }
}

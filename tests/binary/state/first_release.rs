//! A state folder as the first release with `--state` left it, which every later one must open.
//!
//! Its server flew `state.yaml` as `default`, and `mission.yaml` as `commanded`, both paused. It had
//! done one job, and was killed in the last sector of a second. `state.json` has what it answered.

use std::fs;

use serde_json::{Value, json};

use super::State;
use crate::product::{json, printed, repository, shell, succeeded, swarmtrack, wait_until};

#[test]
fn the_first_state_folder_still_opens_whole() {
    let (state, files) = (State::new(), repository().join("tests/compatibility"));
    succeeded(shell(&format!("cp -R state/. '{}'", state.path().display()), &files));
    for file in fs::read_dir(state.path().join("records")).unwrap().map(|it| it.unwrap().path()) {
        let mut record = json(&fs::read_to_string(&file).unwrap());
        if let Some(changed) = record.get_mut("changed_unix_ms") {
            // With its own date, the job would have expired long ago.
            *changed = jiff::Timestamp::now().as_millisecond().into();
        }
        fs::write(file, record.to_string()).unwrap();
    }
    let expected = json(&fs::read_to_string(files.join("state.json")).unwrap());
    let server = state.serve_with(swarmtrack("serve --mission state.yaml").current_dir(&files));

    for (id, stored) in expected["simulations"].as_object().unwrap() {
        let path = format!("/v1/simulations/{id}");
        let status = server.json(&path);
        for member in ["state", "t_s", "time_scale", "frame", "drone_count"] {
            assert_eq!(status[member], stored["status"][member], "{member} of {id}");
        }
        for ack in stored["acks"].as_array().unwrap() {
            assert_eq!(
                &server.ack(&path, &json!({"id": ack["id"], "do": "hold"}).to_string()),
                ack
            );
        }
        assert!(!status["warnings"].to_string().contains("changed nothing"), "{status}");
    }
    server.assert_flies_on("/v1/simulations/default");

    let jobs = || server.json("/v1/jobs")["jobs"].as_array().unwrap().clone();
    wait_until("the jobs", || jobs().iter().all(|job| job["state"] == "done"));
    let tracks = |job: &Value| server.get(job["links"]["tracks"].as_str().unwrap()).text;
    let [done, resumed] = &jobs()[..] else { panic!("there are two") };
    assert_eq!(tracks(done), expected["tracks"]);
    let order = format!("state/store/jobs/{}/order.json", resumed["id"].as_str().unwrap());
    let order = json(&fs::read_to_string(files.join(order)).unwrap());
    let flown =
        printed("generate - --format ndjson --per flock", order["mission"].as_str().unwrap());
    assert_eq!(tracks(resumed), flown);
}

//! The routes, on a server with no broker.

use std::fs;

use super::{BULKY, ENDLESS, Job, QUICK, QUICK_RESULTS, generated};
use crate::product::{SMALL, Server, json, wait_until};

#[test]
fn a_job_gives_the_bytes_of_generate_in_each_format() {
    let server = Server::start();
    let key = json(&QUICK_RESULTS.events);
    assert!(key["summary"]["event_count"].as_u64().unwrap() > 50, "there are events to join");
    for (mission, query, flags) in [
        (QUICK, "", "--format ndjson"),
        (QUICK, "format=csv&fields=group&kinds=fault", "--format csv --fields group --kinds fault"),
        (QUICK, "format=geojsonseq&kinds=arrived", "--format geojsonseq --kinds arrived"),
        (SMALL, "format=csv", "--format csv"),
        (BULKY, "geometry=points", "--format ndjson --geometry points"),
    ] {
        Job::submit(&server, query, mission).gives(&server, &generated(mission, flags));
    }
}

#[test]
fn one_sector_is_a_document_of_its_own() {
    let server = Server::start();
    let job = Job::submit(&server, "format=csv", QUICK);
    job.ends_as(&server, "done");
    let expected = generated(QUICK, "--format csv --sector 6");
    assert_eq!(job.get(&server, "/tracks?sector=6"), expected.tracks);
    assert_eq!(job.get(&server, "/events?sector=6"), expected.events);
    for query in ["sector=7", "sector=-1", "sector=1&sector=2", "format=csv"] {
        server.get(&format!("{}/tracks?{query}", job.0)).problem(422);
    }
}

#[test]
fn without_its_key_a_job_has_the_same_tracks() {
    let server = Server::start();
    let job = Job::submit(&server, "events=false", QUICK);
    assert_eq!(job.ends_as(&server, "done")["bytes"], QUICK_RESULTS.tracks.len());
    assert!(job.get(&server, "/tracks") == QUICK_RESULTS.tracks);
    server.get(&format!("{}/events", job.0)).problem(409);
}

#[test]
fn delete_cancels_and_then_removes() {
    let server = Server::start();
    let (endless, next) = (Job::submit(&server, "", ENDLESS), Job::submit(&server, "", QUICK));
    wait_until("the job to start", || endless.status(&server)["state"] == "running");
    let listed = json(&server.get("/v1/jobs").text);
    assert_eq!([&listed["jobs"][0]["id"], &listed["jobs"][1]["id"]], [endless.id(), next.id()]);
    assert_eq!(listed["jobs"][1]["state"], "queued");
    for rest in ["tracks", "events", "tracks?sector=0"] {
        server.get(&format!("{}/{rest}", endless.0)).problem(409);
    }
    assert_eq!(endless.delete(&server), 200);
    endless.ends_as(&server, "canceled");
    next.gives(&server, &QUICK_RESULTS);
    assert_eq!((endless.delete(&server), endless.delete(&server)), (204, 404));
    assert_eq!(json(&server.get("/v1/jobs").text)["jobs"].as_array().unwrap().len(), 1);
}

#[test]
fn results_leave_the_disk_when_they_expire_or_the_server_stops() {
    let folder = tempfile::tempdir().unwrap();
    let temp = ("TMPDIR", folder.path().to_str().unwrap());
    let mut server = Server::with(&[temp, ("SWARMTRACK_LIMITS_KEEP_JOBS_S", "0.2")]);
    let job = Job::submit(&server, "", SMALL);
    server.log_with("stored");
    wait_until("the job to expire", || server.get(&job.0).status == 404);
    let store = fs::read_dir(&folder).unwrap().next().unwrap().unwrap().path().join("jobs");
    wait_until("its files to go", || fs::read_dir(&store).unwrap().count() == 0);

    let lost = Job::submit(&server, "", ENDLESS);
    server.log_with(&format!("{}\" sector=0}}: taken", lost.id()));
    server.process.signal("TERM");
    assert!(server.process.ended().success());
    server.log_with(&format!("ends with the server job=\"{}\"", lost.id()));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

#[test]
fn a_bad_submission_is_refused_by_name() {
    let server = Server::with(&[("SWARMTRACK_LIMITS_DRONES", "12")]);
    let crowded = QUICK.replace(r#""sectors": 7"#, r#""sectors": 5"#);
    for (query, mission, path) in [
        ("format=geojson", SMALL, "format"),
        ("events=false&kinds=fault", SMALL, "kinds"),
        ("sector=0", SMALL, "sector"),
        ("", r#"{"lat": 91, "lon": 0}"#, "lat"),
        ("", &crowded, "flocks"),
    ] {
        let problem = server.post(&format!("/v1/jobs?{query}"), mission).problem(422);
        assert_eq!(problem["errors"][0]["path"], path, "{problem}");
    }
    // Its 64 drones pass the limit, but no sector has more than three flocks of four.
    Job::submit(&server, "", QUICK);
}

#[test]
fn each_bound_on_jobs_names_its_setting() {
    let refusal = |server: &Server, mission, status| {
        server.post("/v1/jobs", mission).problem(status)["detail"].to_string()
    };
    let server =
        Server::with(&[("SWARMTRACK_LIMITS_JOBS", "2"), ("SWARMTRACK_LIMITS_QUEUED_SECTORS", "3")]);
    assert!(refusal(&server, QUICK, 422).contains("limits.queued_sectors"));
    Job::submit(&server, "", ENDLESS);
    assert!(refusal(&server, ENDLESS, 503).contains("limits.queued_sectors"));
    Job::submit(&server, "", SMALL);
    assert!(refusal(&server, SMALL, 503).contains("limits.jobs "));

    let server = Server::with(&[
        ("SWARMTRACK_LIMITS_JOB_BYTES", "2000"),
        ("SWARMTRACK_LIMITS_ALL_JOBS_BYTES", "3000"),
    ]);
    let in_mid_sector = Job::submit(&server, "format=csv", ENDLESS);
    assert!(in_mid_sector.fails(&server).contains("limits.job_bytes"));
    let at_a_sectors_end = Job::submit(&server, "", QUICK);
    assert!(at_a_sectors_end.fails(&server).contains("limits.job_bytes"));
    assert!(refusal(&server, SMALL, 503).contains("limits.all_jobs_bytes"));
    at_a_sectors_end.delete(&server);
    Job::submit(&server, "", SMALL);
}

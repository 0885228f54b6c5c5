//! A job that the first release stored, which every later one must serve.
//!
//! `tests/compatibility/job` holds what that release wrote: its NATS `records`, each named after the
//! end of its subject; the job's folder in the `store`; and the two results as it served them.

use std::fs;
use std::process::Command;

use super::cluster::Cluster;
use super::{Job, Results};
use crate::product::{json, output_of, repository, succeeded};

#[test]
fn a_job_of_the_first_release_is_still_served() {
    let files = repository().join("tests/compatibility/job");
    let read = |name: &str| fs::read_to_string(files.join(name)).unwrap();
    let cluster = Cluster::start();
    // The server creates the streams.
    let server = cluster.server(&[]);
    for entry in fs::read_dir(files.join("records")).unwrap() {
        let key = entry.unwrap().file_name().into_string().unwrap();
        let mut record = json(&read(&format!("records/{key}")));
        if let Some(changed) = record.get_mut("changed_unix_ms") {
            // With its own date, the job would have expired long ago.
            *changed = jiff::Timestamp::now().as_millisecond().into();
        }
        let reply = cluster.request(&format!("swarmtrack.record.{key}"), &record.to_string());
        assert_eq!(reply["stream"], "SWARMTRACK_RECORDS", "{reply}");
    }
    let id = json(&read("store/order.json"))["job"]["id"].as_str().unwrap().to_owned();
    let folder = cluster.store().join("jobs");
    fs::create_dir(&folder).unwrap();
    let mut copy = Command::new("cp");
    succeeded(output_of(copy.arg("-R").arg(files.join("store")).arg(folder.join(&id)), ""));

    let job = Job(format!("/v1/jobs/{id}"));
    job.gives(&server, &Results { tracks: read("tracks.csv"), events: read("events.json") });
    let status = job.status(&server);
    assert_eq!([&status["sectors"], &status["drone_count"]], [2, 4]);
}

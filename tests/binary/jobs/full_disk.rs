//! Jobs on a disk that fills up.

use super::cluster::Cluster;
use super::outages::wait_for_readiness;
use super::{Job, QUICK, QUICK_RESULTS, SLOW, SLOW_RESULTS};
use crate::product::{SMALL, Server};
use crate::state::SmallDisk;

#[test]
#[ignore = "mounts a small disk with `unshare`; tests/run runs it"]
fn a_server_with_a_full_store_is_not_ready_but_serves_and_deletes() {
    let (cluster, disk) = (Cluster::start(), SmallDisk::mount());
    let store = format!("file://{}", disk.path().display());
    let command =
        |words| cluster.configure(disk.swarmtrack(words), &[("SWARMTRACK_STORE", &store)]);
    let server = Server::of(&mut command("serve --listen 127.0.0.1:0"));
    let _worker = super::cluster::Logged::start(&mut command("worker"));
    let job = Job::submit(&server, "", QUICK);
    job.ends_as(&server, "done");
    disk.fill();
    wait_for_readiness(&server, 503);
    assert!(server.get("/metrics").text.contains("swarmtrack_jobs_ready 0"));
    job.gives(&server, &QUICK_RESULTS);
    assert_eq!(job.delete(&server), 204);
    wait_for_readiness(&server, 200);
}

#[test]
#[ignore = "mounts a small disk with `unshare`; tests/run runs it"]
fn a_job_waits_for_room_in_a_full_state_folder_and_deleting_makes_it() {
    let disk = SmallDisk::mount();
    let server = disk.serve();
    let done = Job::submit(&server, "", QUICK);
    let waiting = Job::submit(&server, "", SLOW);
    done.ends_as(&server, "done");
    drop(server);
    disk.fill();

    let server = disk.serve();
    wait_for_readiness(&server, 503);
    server.post("/v1/jobs", SMALL).problem(503);
    done.gives(&server, &QUICK_RESULTS);
    assert_eq!(done.delete(&server), 204);
    wait_for_readiness(&server, 200);
    disk.empty();
    waiting.gives(&server, &SLOW_RESULTS);
}

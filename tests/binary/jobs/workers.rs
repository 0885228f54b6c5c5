//! Workers that come, go, stall and fail.

use std::process::Command;

use super::cluster::{Cluster, Logged, SHORT_LEASE};
use super::{BULKY, ENDLESS, Job, QUICK, QUICK_RESULTS, SLOW, SLOW_RESULTS};
use crate::product::{BINARY, json, wait_until};

/// What a job of two sectors stores, with nothing left of other attempts.
const TWO_SECTORS: [&str; 5] = ["events", "events", "order.json", "tracks", "tracks"];

#[test]
fn one_two_and_five_workers_give_the_same_bytes_from_any_server() {
    let cluster = Cluster::start();
    let mut workers = vec![cluster.worker(&[])];
    let (first, second) = (cluster.server(&[]), cluster.server(&[]));
    assert!(
        json(&first.get("/v1/info").text)["features"].as_array().unwrap().contains(&"nats".into())
    );
    let jobs = [1, 2, 5].map(|count| {
        workers.resize_with(count, || cluster.worker(&[]));
        let job = Job::submit(&first, "", QUICK);
        job.gives(&second, &QUICK_RESULTS);
        let takes = |worker: &Logged| {
            worker.log().lines().filter(|it| it.contains(job.id()) && it.contains("taken")).count()
        };
        wait_until("each sector to be taken once", || {
            workers.iter().map(takes).sum::<usize>() == 7
        });
        assert!(workers.iter().filter(|it| takes(it) > 0).count() >= count.min(2), "they share");
        job
    });
    assert_eq!(jobs[1].delete(&second), 204);
    assert_eq!((cluster.files(&jobs[1]).len(), cluster.count("RECORDS")), (0, 2 * (1 + 7)));
    jobs[0].gives(&first, &QUICK_RESULTS);
    jobs[2].gives(&first, &QUICK_RESULTS);
    wait_until("the queue to empty", || cluster.count("TICKETS") == 0);
}

#[test]
fn a_worker_takes_a_sector_for_each_slot_and_keeps_it_past_the_lease() {
    let mut cluster = Cluster::start();
    cluster.set(&[("SWARMTRACK_JOBS_LEASE_S", "3")]);
    let (server, busy) = (cluster.server(&[]), cluster.worker(&[("SWARMTRACK_JOBS_SLOTS", "2")]));
    let endless = Job::submit(&server, "", ENDLESS);
    wait_until("both to be taken", || busy.log().matches("taken").count() == 2);
    // A sector that is taken later is given up later, so its takeover proves that a lease has passed.
    let (probe, killed) = (Job::submit(&server, "", ENDLESS), cluster.worker(&[]));
    killed.log_with("taken");
    drop(killed);
    let idle = cluster.worker(&[("SWARMTRACK_JOBS_SLOTS", "4")]);
    let log = idle.log_with(&format!("{}\" sector=0}}: taken attempt=2", probe.id()));
    assert!(!log.contains(endless.id()), "{log}");
}

#[test]
fn the_sector_of_a_killed_worker_is_taken_over() {
    let mut cluster = Cluster::start();
    cluster.set(&[SHORT_LEASE]);
    let (server, killed) = (cluster.server(&[]), cluster.worker(&[]));
    let job = Job::submit(&server, "", SLOW);
    killed.log_with("taken");
    drop(killed);
    assert_eq!(job.status(&server)["sectors_done"], 0, "it was killed in mid-sector");
    let successor = cluster.worker(&[]);
    job.gives(&server, &SLOW_RESULTS);
    successor.log_with("sector=0}: taken attempt=2");
}

#[test]
fn a_worker_that_wakes_past_its_deadline_cannot_acknowledge_its_successors_task() {
    let mut cluster = Cluster::start();
    cluster.set(&[SHORT_LEASE]);
    let (server, sleeper) = (cluster.server(&[]), cluster.worker(&[]));
    let job = Job::submit(&server, "", SLOW);
    sleeper.log_with("taken");
    sleeper.process.signal("STOP");
    let successor = cluster.worker(&[]);
    successor.log_with("sector=0}: taken attempt=2");
    // Had the sleeper acknowledged the task, nobody would now be asked for this sector.
    drop(successor);
    sleeper.process.signal("CONT");
    sleeper.log_with("another worker has taken it over");
    job.gives(&server, &SLOW_RESULTS);
    assert!(!server.log_with("accepted").contains("queued again"));
    assert_eq!(cluster.files(&job), TWO_SECTORS);
}

#[test]
fn sigterm_hands_a_sector_over_at_once_and_costs_no_attempt() {
    let mut cluster = Cluster::start();
    cluster.set(&[("SWARMTRACK_JOBS_ATTEMPTS", "1")]);
    let (server, mut leaving) = (cluster.server(&[]), cluster.worker(&[]));
    let job = Job::submit(&server, "", SLOW);
    leaving.log_with("taken");
    leaving.process.signal("TERM");
    assert!(leaving.process.ended().success());
    leaving.log_with("sector=0}: handed over");
    let _successor = cluster.worker(&[]);
    job.gives(&server, &SLOW_RESULTS);
    assert_eq!(cluster.files(&job), TWO_SECTORS);
}

#[test]
fn a_sector_that_kills_every_worker_fails_its_job() {
    let mut cluster = Cluster::start();
    cluster.set(&[SHORT_LEASE, ("SWARMTRACK_JOBS_ATTEMPTS", "2")]);
    let server = cluster.server(&[]);
    let job = Job::submit(&server, "", &ENDLESS.replace(r#""sectors": 2"#, r#""sectors": 1"#));
    for attempt in 1..=2 {
        cluster.worker(&[]).log_with(&format!("taken attempt={attempt}"));
    }
    let _last = cluster.worker(&[]);
    let reason = job.fails(&server);
    assert!(reason.contains("sector 0") && reason.contains("fell silent"), "{reason}");
    wait_until("the queue to empty", || cluster.count("TICKETS") == 0);
}

#[test]
fn a_sector_that_cannot_start_fails_its_job_with_the_reason() {
    let cluster = Cluster::start();
    let (server, _worker) = (cluster.server(&[]), cluster.worker(&[]));
    let same_spot = r#"{"lat": 1, "lon": 2, "sectors": 2, "airspace": {"radius_m": 2000}, "flocks": [
        {"size": 1, "start": {"east_m": 700, "north_m": 700}},
        {"size": 1, "start": {"east_m": 700, "north_m": 700}}]}"#;
    let reason = Job::submit(&server, "", same_spot).fails(&server);
    assert!(reason.starts_with("sector ") && reason.contains("flocks[1].start"), "{reason}");
}

#[test]
fn a_full_store_fails_the_job_and_leaves_no_half_file() {
    let mut cluster = Cluster::start();
    cluster.set(&[SHORT_LEASE, ("SWARMTRACK_JOBS_ATTEMPTS", "2")]);
    let server = cluster.server(&[]);
    // A limit on a file's size fails writes as a full disk does, and needs no root.
    let mut command = Command::new("bash");
    command.args(["-c", "ulimit -f 2000; exec $0 worker", BINARY]);
    let _worker = Logged::start(&mut cluster.configure(command, &[]));
    let job = Job::submit(&server, "geometry=points&events=false", BULKY);
    let reason = job.fails(&server);
    assert!(reason.contains("last attempt of 2") && reason.contains("too large"), "{reason}");
    Job::submit(&server, "", QUICK).gives(&server, &QUICK_RESULTS);
    assert_eq!(cluster.files(&job), ["order.json"]);
}

#[test]
fn a_worker_of_another_version_leaves_a_job_alone() {
    let cluster = Cluster::start();
    let other = [("SWARMTRACK_JOBS_BUILD", "next")];
    let (server, next_server) = (cluster.server(&[]), cluster.server(&other));
    let _next_worker = cluster.worker(&other);
    let job = Job::submit(&server, "", QUICK);
    Job::submit(&next_server, "", QUICK).gives(&server, &QUICK_RESULTS);
    assert_eq!(job.status(&next_server)["state"], "queued", "though it was first in the queue");
    let _worker = cluster.worker(&[]);
    job.gives(&next_server, &QUICK_RESULTS);
}

#[test]
fn a_job_that_no_worker_takes_fails_in_the_end() {
    let cluster = Cluster::start();
    let server = cluster.server(&[("SWARMTRACK_LIMITS_JOB_IDLE_S", "0.2")]);
    let reason = Job::submit(&server, "", QUICK).fails(&server);
    assert!(
        reason.contains(concat!("workers of the version ", env!("CARGO_PKG_VERSION"))),
        "{reason}"
    );
    wait_until("its tasks to be deleted", || cluster.count("TICKETS") == 0);
}

#[test]
fn canceling_frees_the_worker_for_the_next_job() {
    let cluster = Cluster::start();
    let (server, worker) = (cluster.server(&[SHORT_LEASE]), cluster.worker(&[]));
    let (endless, next) = (Job::submit(&server, "", ENDLESS), Job::submit(&server, "", QUICK));
    worker.log_with("taken");
    assert_eq!(endless.delete(&server), 200);
    next.gives(&server, &QUICK_RESULTS);
    assert_eq!(endless.ends_as(&server, "canceled")["sectors_done"], 0);
    assert_eq!(cluster.files(&endless), ["order.json"]);
    wait_until("the queue to empty", || cluster.count("TICKETS") == 0);
}

//! A broker or a store that is missing, goes away, or loses what it held.

use std::fs;
use std::net::TcpListener;

use super::cluster::{Cluster, SHORT_LEASE, Variables};
use super::{Job, QUICK, QUICK_RESULTS, SLOW, SLOW_RESULTS};
use crate::feeds::platform::certify;
use crate::product::{SMALL, Server, output_of, refusal, swarmtrack, wait_until};

pub fn wait_for_readiness(server: &Server, status: u16) {
    wait_until("/readyz to change", || server.get("/readyz").status == status);
}

/// What a server and a worker both say when they cannot start.
#[track_caller]
pub fn failure_to_start(cluster: &Cluster, variables: Variables) -> String {
    let [server, worker] = ["serve --listen 127.0.0.1:0", "worker"].map(|words| {
        let output = output_of(&mut cluster.configure(swarmtrack(words), variables), "");
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(1), "{message}");
        message
    });
    assert_eq!(server.split(": ").nth(1), worker.split(": ").nth(1));
    server + &worker
}

#[test]
fn what_cannot_be_used_is_named_at_the_start() {
    let mut cluster = Cluster::with("");
    assert!(failure_to_start(&cluster, &[]).contains("nats-server -js"));
    cluster.stop_nats();
    let address = format!("cannot use NATS at nats://127.0.0.1:{}", cluster.port);
    assert!(failure_to_start(&cluster, &[]).contains(&address));
    fs::remove_dir_all(cluster.store()).unwrap();
    assert!(failure_to_start(&cluster, &[]).contains("make or mount the folder"));
    for (words, expected) in [
        ("worker", "both --nats"),
        ("serve --store file:///tmp", "both --nats"),
        ("worker --nats 127.0.0.1:1 --store file:///tmp", "--nats: must be nats://"),
        ("worker --nats nats://127.0.0.1:1 --store /tmp", "--store: must be file:///"),
    ] {
        let message = refusal(&mut swarmtrack(words), "");
        assert!(message.contains(expected), "{words}: {message}");
    }
}

#[test]
fn a_login_is_used_and_never_logged() {
    let mut cluster = Cluster::with("-js --user me --pass hunter2/hunter2");
    let address = |password| format!("nats://me:{password}@127.0.0.1:{}", cluster.port);
    let (right, wrong, unescaped) =
        (address("hunter2%2Fhunter2"), address("hunter2"), address("hunter2/hunter2"));
    cluster.set(&[("SWARMTRACK_NATS", &right), ("SWARMTRACK_LOG_LEVEL", "debug")]);
    let (server, worker) = (cluster.server(&[]), cluster.worker(&[]));
    Job::submit(&server, "", SMALL).ends_as(&server, "done");
    let denied = failure_to_start(&cluster, &[("SWARMTRACK_NATS", &wrong)]);
    assert!(denied.contains("authorization"), "{denied}");
    cluster.stop_nats();
    for text in [
        denied,
        refusal(&mut swarmtrack(&format!("worker --nats {unescaped}")), ""),
        server.log_with("cannot use NATS"),
        worker.log_with("cannot use NATS"),
        server.get("/v1/jobs").text,
    ] {
        assert!(!text.contains("hunter2"), "{text}");
    }
}

#[test]
fn tls_is_spoken_only_with_a_server_that_is_trusted() {
    let folder = tempfile::tempdir().unwrap();
    certify(folder.path());
    let file = |name| folder.path().join(name).display().to_string();
    let mut cluster = Cluster::with(&format!(
        "-js --tls --tlscert {} --tlskey {}",
        file("server.pem"),
        file("server.key")
    ));
    cluster.set(&[("SWARMTRACK_NATS", &format!("tls://127.0.0.1:{}", cluster.port))]);
    let refused = failure_to_start(&cluster, &[]);
    assert!(refused.contains("certificate"), "{refused}");
    let server = cluster.server(&[("SSL_CERT_FILE", &file("ca.pem"))]);
    Job::submit(&server, "", SMALL);
}

#[test]
fn without_keys_no_metadata_service_is_asked() {
    let (cluster, trap) = (Cluster::start(), TcpListener::bind("127.0.0.1:0").unwrap());
    let address = format!("http://{}", trap.local_addr().unwrap());
    let variables = [
        ("SWARMTRACK_STORE", "s3://bucket"),
        ("AWS_ENDPOINT_URL", &address),
        ("AWS_METADATA_ENDPOINT", &address),
        ("AWS_ACCESS_KEY_ID", ""),
    ];
    assert!(failure_to_start(&cluster, &variables).contains("set AWS_ACCESS_KEY_ID"));
    trap.set_nonblocking(true).unwrap();
    assert!(trap.accept().is_err());

    let asked = [&variables[..], &[("SWARMTRACK_JOBS_MACHINE_CREDENTIALS", "true")]].concat();
    let _worker =
        super::cluster::Logged::start(&mut cluster.configure(swarmtrack("worker"), &asked));
    wait_until("a request for credentials", || trap.accept().is_ok());
}

#[test]
fn a_job_outlives_a_restart_of_nats() {
    let mut cluster = Cluster::start();
    cluster.set(&[SHORT_LEASE]);
    let (server, worker) = (cluster.server(&[]), cluster.worker(&[]));
    let job = Job::submit(&server, "", SLOW);
    worker.log_with("taken");
    cluster.stop_nats();
    wait_for_readiness(&server, 503);
    for answer in [server.get(&job.0), server.get("/v1/jobs"), server.post("/v1/jobs", SMALL)] {
        assert!(answer.problem(503)["detail"].to_string().contains("NATS"));
    }
    assert_eq!(server.post("/v1/tracks", SMALL).status, 200);
    assert!(server.get("/metrics").text.contains("swarmtrack_jobs_ready 0"));
    cluster.start_nats("-js");
    wait_for_readiness(&server, 200);
    job.gives(&server, &SLOW_RESULTS);
    wait_until("a sweep", || {
        server.get("/metrics").text.contains(r#"swarmtrack_jobs{state="done"} 1"#)
    });
}

#[test]
fn a_job_that_nats_has_lost_says_so() {
    let mut cluster = Cluster::start();
    let server = cluster.server(&[]);
    let lost = Job::submit(&server, "", QUICK);
    let other = [("SWARMTRACK_JOBS_BUILD", "other")];
    let (other_server, _idle) = (cluster.server(&other), cluster.worker(&other));
    cluster.stop_nats();
    wait_for_readiness(&server, 503);
    wait_for_readiness(&other_server, 503);
    fs::remove_dir_all(cluster.folder.path().join("nats")).unwrap();
    cluster.start_nats("-js");
    wait_for_readiness(&server, 200);
    wait_for_readiness(&other_server, 200);
    assert!(lost.fails(&server).contains("NATS has lost"));
    Job::submit(&other_server, "", QUICK).gives(&server, &QUICK_RESULTS);
}

#[test]
fn lost_tasks_are_queued_again() {
    let cluster = Cluster::start();
    let server = cluster.server(&[SHORT_LEASE]);
    let job = Job::submit(&server, "", QUICK);
    assert_eq!(cluster.ask_nats("STREAM.PURGE.SWARMTRACK_TICKETS")["purged"], 7);
    let _worker = cluster.worker(&[]);
    job.gives(&server, &QUICK_RESULTS);
}

#[test]
fn a_store_that_is_away_costs_no_attempt() {
    let mut cluster = Cluster::start();
    cluster.set(&[("SWARMTRACK_JOBS_ATTEMPTS", "1")]);
    let (server, worker) = (cluster.server(&[]), cluster.worker(&[]));
    let job = Job::submit(&server, "", SLOW);
    worker.log_with("stored");
    worker.process.signal("STOP");
    let away = cluster.folder.path().join("away");
    fs::rename(cluster.store(), &away).unwrap();
    worker.process.signal("CONT");
    worker.log_with("taking no sector until it is back");
    wait_for_readiness(&server, 503);
    assert!(server.post("/v1/jobs", SMALL).problem(503)["detail"].to_string().contains("store"));
    fs::rename(&away, cluster.store()).unwrap();
    wait_for_readiness(&server, 200);
    job.gives(&server, &SLOW_RESULTS);
}

#[test]
fn a_result_that_was_cut_short_in_the_store_is_never_served_as_whole() {
    let cluster = Cluster::start();
    let (server, _worker) = (cluster.server(&[]), cluster.worker(&[]));
    let job = Job::submit(&server, "", QUICK);
    job.ends_as(&server, "done");
    let mut folders = fs::read_dir(cluster.store().join("jobs").join(job.id())).unwrap().flatten();
    let last = folders.find(|it| it.file_name().to_string_lossy().starts_with("6-")).unwrap();
    fs::write(last.path().join("tracks"), "{}\n").unwrap();
    let problem = server.get(&format!("{}/tracks?sector=6", job.0)).problem(500);
    assert!(problem["detail"].to_string().contains("has been changed"));
    let agent = ureq::Agent::config_builder().proxy(None).build().new_agent();
    let whole = agent.get(format!("http://{}{}/tracks", server.address, job.0)).call();
    assert!(whole.and_then(|mut it| it.body_mut().read_to_string()).is_err());
    server.log_with("a result was broken off");
}

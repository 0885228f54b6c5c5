//! NATS as operators set it up: as a cluster, with limits, or in a later version.

use std::net::TcpListener;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{env, fs};

use serde_json::json;

use super::cluster::{Cluster, Logged, SHORT_LEASE};
use super::{Job, QUICK, QUICK_RESULTS, SLOW, SLOW_RESULTS};
use crate::feeds::platform::certify;
use crate::product::{SMALL, wait_until};
use crate::relay::{from_text, relay};

/// Three nodes, with their ports for clients. They are named `n0` to `n2`.
fn three_nodes(cluster: &Cluster) -> ([Logged; 3], Vec<u16>) {
    let held = [(); 6].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    let ports = held.map(|listener| listener.local_addr().unwrap().port());
    let routes: Vec<_> = ports[3..].iter().map(|port| format!("nats://127.0.0.1:{port}")).collect();
    let start = |n: usize| {
        let flags = format!(
            "-js -a 127.0.0.1 -p {} -sd n{n} -n n{n} --cluster_name tests --cluster {} --routes {}",
            ports[n],
            routes[n],
            routes.join(",")
        );
        let mut command = Command::new("nats-server");
        command.env("PATH", env::var("PATH").unwrap() + ":/usr/sbin").current_dir(&cluster.folder);
        Logged::start(command.args(flags.split(' ')))
    };
    let nodes = [0, 1, 2].map(start);
    wait_until("a leader", || nodes.iter().any(|it| it.log().contains("metadata leader")));
    (nodes, ports[..3].into())
}

#[test]
fn a_job_outlives_the_leader_of_three_nats_nodes() {
    let mut cluster = Cluster::start();
    cluster.stop_nats();
    let (mut nodes, ports) = three_nodes(&cluster);
    let addresses: Vec<_> = ports.iter().map(|port| format!("nats://127.0.0.1:{port}")).collect();
    cluster.set(&[("SWARMTRACK_NATS", &addresses.join(",")), SHORT_LEASE]);
    cluster.port = ports[0].to_string();
    for (name, mut config) in [
        ("RECORDS", json!({"subjects": ["swarmtrack.record.>"], "max_msgs_per_subject": 1})),
        ("TICKETS", json!({"subjects": ["swarmtrack.ticket.>"], "retention": "workqueue"})),
    ] {
        (config["name"], config["num_replicas"]) = (format!("SWARMTRACK_{name}").into(), 3.into());
        let create = format!("$JS.API.STREAM.CREATE.SWARMTRACK_{name}");
        wait_until("a stream", || cluster.request(&create, &config.to_string())["error"].is_null());
    }

    let (server, worker) = (cluster.server(&[]), cluster.worker(&[]));
    let log = nodes[0].log();
    let version = log.split_once("Version:").unwrap().1.split_whitespace().next().unwrap();
    let version: Vec<u32> = version.split('.').map_while(|it| it.parse().ok()).collect();
    assert_eq!(worker.log().contains("upgrade to 2.9.21"), version < vec![2, 9, 21], "{version:?}");

    let info = cluster.ask_nats("STREAM.INFO.SWARMTRACK_RECORDS");
    let leader: usize = info["cluster"]["leader"].as_str().unwrap()[1..].parse().unwrap();
    let job = Job::submit(&server, "", SLOW);
    worker.log_with("taken");
    nodes[leader].process.0.kill().unwrap();
    wait_until("the job to end", || server.get(&job.0).text.contains(r#""state":"done""#));
    super::outages::wait_for_readiness(&server, 200);
    job.gives(&server, &SLOW_RESULTS);
}

#[test]
fn a_limit_on_pending_acks_only_limits_the_sectors_in_flight() {
    let folder = tempfile::tempdir().unwrap();
    let config = folder.path().join("nats.conf");
    fs::write(&config, "jetstream {limits {max_ack_pending: 2000}}").unwrap();
    let cluster = Cluster::with(&format!("-js -c {}", config.display()));
    let (server, worker) = (cluster.server(&[]), cluster.worker(&[]));
    worker.log_with("at most 2000 sectors");
    Job::submit(&server, "", QUICK).gives(&server, &QUICK_RESULTS);
}

#[test]
fn a_lost_swap_is_no_outage_under_the_code_of_nats_2_11() {
    let cluster = Cluster::start();
    let [has_lost, has_answered] = [(); 2].map(|()| Arc::new(AtomicBool::new(false)));
    let answered = has_answered.clone();
    // The worker's first claim expects a revision that never was, and so loses.
    let edit = move |bytes: &mut [u8]| {
        let header = "Subject-Sequence: 0";
        if let Some(rest) = from_text(bytes, header)
            && !has_lost.swap(true, Ordering::SeqCst)
        {
            rest[header.len() - 1] = b'9';
        }
        if let Some(rest) = from_text(bytes, r#""err_code":10071"#) {
            rest[11..16].copy_from_slice(b"10164");
            answered.store(true, Ordering::SeqCst);
        }
    };
    let address = format!("nats://127.0.0.1:{}", relay(cluster.port.parse().unwrap(), None, edit));
    let (server, worker) = (cluster.server(&[]), cluster.worker(&[("SWARMTRACK_NATS", &address)]));
    Job::submit(&server, "", SMALL).ends_as(&server, "done");
    assert!(has_answered.load(Ordering::SeqCst) && !worker.log().contains("WARN"));
}

#[test]
fn nats_may_want_tls_before_it_greets() {
    let cluster = Cluster::start();
    certify(cluster.folder.path());
    let port = relay(cluster.port.parse().unwrap(), Some(cluster.folder.path()), |_| ());
    let server = cluster.server(&[
        ("SWARMTRACK_NATS", &format!("tls://127.0.0.1:{port}")),
        ("SSL_CERT_FILE", cluster.folder.path().join("ca.pem").to_str().unwrap()),
    ]);
    Job::submit(&server, "", SMALL);
    assert_eq!(cluster.count("TICKETS"), 1);
}

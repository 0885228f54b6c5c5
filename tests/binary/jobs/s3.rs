//! `s3://` against SeaweedFS, which checks signatures as S3 does.

use std::fs;
use std::net::TcpListener;
use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use super::cluster::{Cluster, Logged};
use super::outages::{failure_to_start, wait_for_readiness};
use super::{BULKY, Job, QUICK, QUICK_RESULTS, generated};
use crate::product::{SMALL, json, wait_until};
use crate::relay::{from_text, relay};

const IDENTITIES: &str = r#"{"identities": [{"name": "tests", "actions": ["Admin", "Read", "Write", "List"],
    "credentials": [{"accessKey": "tests", "secretKey": "a-secret-of-the-tests"}]}]}"#;

/// With its ports for S3 and for its own view of the files.
fn seaweedfs(cluster: &Cluster) -> (Logged, u16, u16) {
    let folder = cluster.store();
    fs::write(folder.join("identities.json"), IDENTITIES).unwrap();
    let held = [(); 8].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    let ports = held.map(|listener| listener.local_addr().unwrap().port());
    let mut command = cluster.configure(Command::new("weed"), &[]);
    let flags = "server -s3 -ip=127.0.0.1 -dir=. -s3.config=identities.json -s3.port.iceberg=0 \
                 -master.telemetry=false -master.volumeSizeLimitMB=128 -volume.max=32 -volume.minFreeSpace=0 \
                 -filer.localSocket=filer.sock -s3.localSocket=s3.sock";
    command.current_dir(&folder).args(flags.split_whitespace());
    for (part, ports) in ["s3", "filer", "master", "volume"].iter().zip(ports.chunks(2)) {
        command
            .arg(format!("-{part}.port={}", ports[0]))
            .arg(format!("-{part}.port.grpc={}", ports[1]));
    }
    let weed = Logged::start(&mut command);
    wait_until("SeaweedFS", || std::net::TcpStream::connect(("127.0.0.1", ports[0])).is_ok());
    (weed, ports[0], ports[2])
}

#[test]
#[ignore = "needs SeaweedFS's `weed`, which tests/run installs"]
fn jobs_are_kept_in_seaweedfs() {
    let mut cluster = Cluster::start();
    let (weed, s3_port, filer_port) = seaweedfs(&cluster);
    cluster.set(&[
        ("SWARMTRACK_STORE", "s3://bucket/a ~prefix"),
        ("AWS_ENDPOINT_URL", &format!("http://127.0.0.1:{s3_port}")),
        ("AWS_METADATA_ENDPOINT", &format!("http://127.0.0.1:{s3_port}")),
        ("AWS_ACCESS_KEY_ID", "tests"),
        ("AWS_SECRET_ACCESS_KEY", "a-secret-of-the-tests"),
    ]);
    let agent = ureq::Agent::config_builder().proxy(None).build().new_agent();
    let bucket = format!("http://127.0.0.1:{filer_port}/buckets/bucket/");
    agent.post(&bucket).send_empty().unwrap();
    let denied = failure_to_start(&cluster, &[("AWS_SECRET_ACCESS_KEY", "a-wrong-secret")]);
    assert!(denied.contains("403") && !denied.contains("a-wrong-secret"), "{denied}");

    // Longer than the client's own time-out.
    let delay = |bytes: &mut [u8]| {
        if from_text(bytes, "/tracks HTTP/1.1").is_some() {
            sleep(Duration::from_secs(32));
        }
    };
    let slow_link = format!("http://127.0.0.1:{}", relay(s3_port, None, delay));
    let far = [("SWARMTRACK_JOBS_BUILD", "far"), ("SWARMTRACK_JOBS_ATTEMPTS", "1")];
    let _far_worker = cluster.worker(&[far[0], far[1], ("AWS_ENDPOINT_URL", &slow_link)]);
    let slow = Job::submit(&cluster.server(&far), "", SMALL);

    // These are the keys that the first release gave the prefix above.
    let encoded =
        [("SWARMTRACK_STORE", "s3://bucket/a %257Eprefix"), ("SWARMTRACK_JOBS_BUILD", "old")];
    let (old_server, old_worker) = (cluster.server(&encoded), cluster.worker(&encoded));
    let old = Job::submit(&old_server, "", QUICK);
    old.ends_as(&old_server, "done");
    drop((old_server, old_worker));

    let (server, _workers) = (cluster.server(&[]), [cluster.worker(&[]), cluster.worker(&[])]);
    let (quick, bulky) =
        (Job::submit(&server, "", QUICK), Job::submit(&server, "geometry=points", BULKY));
    quick.gives(&server, &QUICK_RESULTS);
    bulky.gives(&server, &generated(BULKY, "--format ndjson --geometry points"));
    slow.gives(&server, &generated(SMALL, "--format ndjson"));
    old.gives(&server, &QUICK_RESULTS);
    let has_order = |prefix, job: &Job| {
        agent.get(format!("{bucket}{prefix}/jobs/{}/order.json", job.id())).call().is_ok()
    };
    for (prefix, job) in [("a%20~prefix", &bulky), ("a%20%257Eprefix", &old)] {
        assert!(has_order(prefix, job));
        assert_eq!(job.delete(&server), 204);
        assert!(!has_order(prefix, job));
    }
    assert!(has_order("a%20~prefix", &quick));
    assert_eq!(json(&server.get("/v1/jobs").text)["jobs"].as_array().unwrap().len(), 2);

    drop(weed);
    server.get(&format!("{}/tracks", quick.0)).problem(503);
    wait_for_readiness(&server, 503);
}

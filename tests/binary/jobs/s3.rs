//! `s3://` against SeaweedFS, which checks signatures as S3 does.

use std::fs;
use std::net::TcpListener;
use std::process::Command;

use super::cluster::{Cluster, Logged};
use super::outages::{failure_to_start, wait_for_readiness};
use super::{BULKY, Job, QUICK, QUICK_RESULTS, generated};
use crate::product::{json, wait_until};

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
        ("SWARMTRACK_STORE", "s3://bucket/a prefix"),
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

    let (server, _workers) = (cluster.server(&[]), [cluster.worker(&[]), cluster.worker(&[])]);
    let (quick, bulky) =
        (Job::submit(&server, "", QUICK), Job::submit(&server, "geometry=points", BULKY));
    quick.gives(&server, &QUICK_RESULTS);
    bulky.gives(&server, &generated(BULKY, "--format ndjson --geometry points"));
    let has_order = |job: &Job| {
        agent.get(format!("{bucket}a%20prefix/jobs/{}/order.json", job.id())).call().is_ok()
    };
    assert_eq!(bulky.delete(&server), 204);
    assert_eq!((has_order(&quick), has_order(&bulky)), (true, false));
    assert_eq!(json(&server.get("/v1/jobs").text)["jobs"].as_array().unwrap().len(), 1);

    drop(weed);
    server.get(&format!("{}/tracks", quick.0)).problem(503);
    wait_for_readiness(&server, 503);
}

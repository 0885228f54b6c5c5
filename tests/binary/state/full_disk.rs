//! A state folder on a real file system that is full.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::json;
use tempfile::{TempDir, tempdir};

use super::{MANY_SNAPSHOTS, busy, goto};
use crate::product::{BINARY, Running, Server, wait_until};

/// A small tmpfs in a mount namespace of its own, which ends with the test.
pub struct SmallDisk {
    holder: Running,
    mount_point: TempDir,
}

impl SmallDisk {
    pub fn mount() -> Self {
        let (mount_point, mut command) = (tempdir().unwrap(), Command::new("unshare"));
        let script = r#"mount -t tmpfs -o size=8m tmpfs "$0" && echo && exec sleep 600"#;
        command.args(["--map-root-user", "--mount", "sh", "-c", script]).arg(mount_point.path());
        let mut holder = Running::start(command.stdout(Stdio::piped()), "");
        holder.0.stdout.take().unwrap().read_exact(&mut [0]).expect("a mounted disk");
        Self { holder, mount_point }
    }

    /// As the commands of [`Self::swarmtrack`] see it.
    pub fn path(&self) -> &Path {
        self.mount_point.path()
    }

    pub fn swarmtrack(&self, words: &str) -> Command {
        let mut command = Command::new("nsenter");
        command.args(["--user", "--mount", "--preserve-credentials", "--target"]);
        command.arg(self.holder.0.id().to_string()).arg(BINARY).args(words.split(' '));
        command
    }

    pub fn serve(&self) -> Server {
        let mut command = self.swarmtrack("serve --listen 127.0.0.1:0 --state");
        Server::of(command.arg(self.path()).envs([MANY_SNAPSHOTS]))
    }

    fn filler(&self) -> PathBuf {
        format!("/proc/{}/root{}/filler", self.holder.0.id(), self.path().display()).into()
    }

    /// It keeps at it for a moment, since a server's probe may hold some room and then free it.
    pub fn fill(&self) {
        let mut file = File::create(self.filler()).unwrap();
        for _ in 0..5 {
            let error = io::copy(&mut io::repeat(0), &mut file).unwrap_err();
            assert_eq!(error.kind(), io::ErrorKind::StorageFull);
            std::thread::sleep(std::time::Duration::from_millis(50));
        }
    }

    pub fn empty(&self) {
        fs::remove_file(self.filler()).unwrap();
    }
}

#[test]
#[ignore = "mounts a small disk with `unshare`; tests/run runs it"]
fn what_cannot_be_stored_is_refused_and_the_flight_goes_on() {
    let disk = SmallDisk::mount();
    let server = disk.serve();
    let [simulation, other] = ["a", "other"].map(|id| server.commanded(id));
    disk.fill();
    wait_until("/readyz", || server.get("/readyz").status == 503);
    server.post("/v1/simulations", &busy()).problem(503);
    // The file's last block still has room for some.
    let send = |n: &usize| server.post(&format!("{simulation}/commands"), &goto(&format!("c{n}")));
    let refused = (0..1000).find(|n| send(n).status != 200).unwrap();
    assert!(send(&refused).problem(503)["detail"].to_string().contains("changed nothing"));
    server.assert_flies_on(&simulation);
    let before = server.seen(&simulation);
    drop(server);

    let server = disk.serve();
    let commands = || server.json(&format!("{simulation}/mission"))["commands"].take();
    assert_eq!(
        (server.seen(&simulation), commands().as_array().unwrap().len()),
        (before, 2 + refused)
    );
    assert_eq!(server.call("DELETE", &other, &[], "").status, 204);
    wait_until("/readyz", || server.get("/readyz").status == 200);
    disk.empty();
    let id = format!("c{refused}");
    server.ack(&simulation, &goto(&id));
    assert_eq!(commands()[2 + refused]["id"], json!(id));
    drop(server);
    disk.serve().assert_flies_on(&simulation);
}

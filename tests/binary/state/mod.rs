//! Simulations that outlive their server. The right flight is always the one that `/v1/tracks` gives
//! for the simulation's mission, unbroken.

mod damage;
mod first_release;
mod full_disk;
mod kills;
mod restarts;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

pub use full_disk::SmallDisk;
use serde_json::{Value, json};
use tempfile::{TempDir, tempdir, tempdir_in};

use crate::live::client::mission;
use crate::product::{Server, json, shell, succeeded, swarmtrack, wait_until};

/// So that even the short flights of tests have snapshots.
const MANY_SNAPSHOTS: (&str, &str) = ("SWARMTRACK_LIMITS_SNAPSHOT_WORK_S", "0.002");

/// A state folder. Dropping a [`Server`] kills it with SIGKILL.
pub struct State(TempDir);

impl State {
    pub fn new() -> Self {
        Self(tempdir().unwrap())
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn serve(&self, variables: &[(&str, &str)]) -> Server {
        self.serve_with(swarmtrack("serve").envs(variables.iter().copied()))
    }

    pub fn serve_with(&self, serve: &mut Command) -> Server {
        Server::of(serve.args(["--listen", "127.0.0.1:0", "--state"]).arg(self.path()))
    }

    /// A file in the folder of the one simulation with this id.
    fn file(&self, id: &str, name: &str) -> PathBuf {
        let mut folders = fs::read_dir(self.path().join("simulations")).unwrap().flatten();
        let folder = folders.find(|it| it.path().file_stem().unwrap() == id).expect(id);
        folder.path().join(name)
    }

    /// The contents of the copies of damaged files.
    pub fn damaged(&self) -> Vec<Vec<u8>> {
        let copies = fs::read_dir(self.path().join("damaged")).into_iter().flatten().flatten();
        copies.map(|copy| fs::read(copy.path()).unwrap()).collect()
    }
}

/// `serve` of a program that differs from the one under test by a byte at its end.
pub fn another_build() -> (Command, TempDir) {
    let folder = tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    succeeded(shell(r#"cp "$0" other && echo >> other"#, folder.path()));
    let mut command = Command::new(folder.path().join("other"));
    command.env_clear().arg("serve");
    (command, folder)
}

/// Returns what is left of the file.
pub fn cut_in_half(file: &Path) -> Vec<u8> {
    let mut bytes = fs::read(file).unwrap();
    bytes.truncate(bytes.trim_ascii_end().len() / 2);
    fs::write(file, &bytes).unwrap();
    bytes
}

/// Endless, with something for each part of a snapshot to keep.
fn busy() -> String {
    mission(
        r#""airspace": {"radius_m": 900}, "proximity": [{"name": "near", "distance_m": 12}],
        "flocks": [{"name": "a", "size": 8}, {"name": "b", "size": 4, "leader": true}],
        "zones": [{"area": {"center": {"east_m": 0, "north_m": 600}, "radius_m": 50}}],
        "faults": [{"kind": "delay", "min_s": 0, "max_s": 2}, {"kind": "drop", "probability": 0.1}]"#,
    )
}

fn goto(id: &str) -> String {
    json!({"id": id, "do": "goto", "to": {"east_m": 300, "north_m": 0}}).to_string()
}

impl Server {
    /// Starts [`busy`] under this id, gives it the commands `one` and `two` on its way, and pauses
    /// it. Returns its path.
    fn commanded(&self, id: &str) -> String {
        let made =
            self.post(&format!("/v1/simulations?id={id}&paused=true&time_scale=200"), &busy());
        assert_eq!(made.status, 201, "{}", made.text);
        let path = format!("/v1/simulations/{id}");
        for command in ["one", "two"] {
            self.fly_for(&path, 10.0);
            self.ack(&path, &goto(command));
        }
        self.fly_for(&path, 10.0);
        path
    }

    /// Flies at least this much further, pauses, and returns the status.
    fn fly_for(&self, simulation: &str, seconds: f64) -> Value {
        let goal_s = self.pause(simulation, false)["t_s"].as_f64().unwrap() + seconds;
        wait_until("the flight", || self.json(simulation)["t_s"].as_f64().unwrap() >= goal_s);
        self.pause(simulation, true)
    }

    #[track_caller]
    fn ack(&self, simulation: &str, command: &str) -> Value {
        let answer = self.post(&format!("{simulation}/commands"), command);
        assert_eq!(answer.status, 200, "{}", answer.text);
        json(&answer.text)
    }

    /// What a reader can see of a paused simulation, less what depends on the wall clock.
    fn seen(&self, simulation: &str) -> Value {
        let part = |name| self.json(&format!("{simulation}{name}"));
        let status = part("");
        json!({
            "status": (["state", "t_s", "time_scale", "frame", "warnings"].map(|it| &status[it])),
            "features": part("/positions")["features"],
            "others": (["/events", "/mission", "/scene", "/groups"].map(part)),
        })
    }

    /// Flies on for a while, and checks that it is where the unbroken flight would be.
    fn assert_flies_on(&self, simulation: &str) {
        let frame = self.fly_for(simulation, 10.0)["frame"].as_u64().unwrap();
        let flown = self.get(&format!("{simulation}/mission")).text;
        let features = &self.json(&format!("{simulation}/positions?truth=true"))["features"];
        assert_eq!(features, &json!(self.samples(&flown, "truth=true")[&frame]));
    }
}

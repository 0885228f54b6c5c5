//! Jobs, in the server's own process and on real NATS servers and workers. The right answer is
//! always what `generate` writes.

mod api;
mod cluster;
mod first_release;
mod full_disk;
mod nats;
mod outages;
mod restarts;
mod s3;
mod workers;

use std::fs;
use std::sync::LazyLock;

use serde_json::Value;

use crate::product::{Server, json, output_of, succeeded, swarmtrack, wait_until};

/// Seven sectors of a moment each, with events in all of them and a warning that resolving loses.
const QUICK: &str = r#"{"lat": 1.35, "lon": 103.82, "start_time": "2027-01-01T00:00:00.0004Z",
    "duration_s": 70, "sample_hz": 0.2, "sectors": 7, "airspace": {"radius_m": 1500},
    "proximity": [{"name": "near", "distance_m": 11}], "faults": [{"kind": "drop", "probability": 0.1}],
    "flocks": [{"name": "f", "size": 4, "copies": 16}]}"#;

/// Two sectors that each last long enough for a signal to find them in flight.
const SLOW: &str = r#"{"lat": 1.35, "lon": 103.82, "start_time": "2027-01-01T00:00:00Z",
    "duration_s": 100, "sample_hz": 0.05, "sectors": 2, "airspace": {"radius_m": 4000},
    "flocks": [{"name": "f", "size": 10, "copies": 200}]}"#;

/// Two sectors that no test waits for.
const ENDLESS: &str = r#"{"lat": 1, "lon": 2, "duration_s": 500000, "sample_hz": 0.01, "sectors": 2,
    "airspace": {"radius_m": 2000}, "flocks": [{"name": "f", "size": 10, "copies": 20}]}"#;

/// As points, each of its two sectors is too large to be uploaded in one part.
const BULKY: &str = r#"{"lat": 1.35, "lon": 103.82, "start_time": "2027-01-01T00:00:00Z",
    "duration_s": 20, "sample_hz": 50, "sectors": 2, "airspace": {"radius_m": 2000},
    "flocks": [{"name": "f", "size": 10, "copies": 20}]}"#;

static QUICK_RESULTS: LazyLock<Results> = LazyLock::new(|| generated(QUICK, "--format ndjson"));
static SLOW_RESULTS: LazyLock<Results> = LazyLock::new(|| generated(SLOW, "--format ndjson"));

struct Results {
    tracks: String,
    events: String,
}

fn generated(mission: &str, flags: &str) -> Results {
    let folder = tempfile::tempdir().unwrap();
    let mut command = swarmtrack(&format!("generate - --events key.json {flags}"));
    let tracks = succeeded(output_of(command.current_dir(&folder), mission));
    Results { tracks, events: fs::read_to_string(folder.path().join("key.json")).unwrap() }
}

/// A job, by its path.
struct Job(String);

impl Job {
    #[track_caller]
    fn submit(server: &Server, query: &str, mission: &str) -> Self {
        let answer = server.post(&format!("/v1/jobs?{query}"), mission);
        assert_eq!(answer.status, 202, "{}", answer.text);
        Self(answer.headers["location"].to_str().unwrap().into())
    }

    fn id(&self) -> &str {
        self.0.rsplit('/').next().unwrap()
    }

    #[track_caller]
    fn get(&self, server: &Server, rest: &str) -> String {
        let answer = server.get(&format!("{}{rest}", self.0));
        assert_eq!(answer.status, 200, "{}", answer.text);
        answer.text
    }

    #[track_caller]
    fn status(&self, server: &Server) -> Value {
        json(&self.get(server, ""))
    }

    #[track_caller]
    fn ends_as(&self, server: &Server, state: &str) -> Value {
        wait_until("the job to end", || !self.status(server)["ended"].is_null());
        let status = self.status(server);
        assert_eq!(status["state"], state, "{status}");
        status
    }

    /// The reason. Whatever was stored is not served as the whole.
    #[track_caller]
    fn fails(&self, server: &Server) -> String {
        let status = self.ends_as(server, "failed");
        server.get(&format!("{}/tracks", self.0)).problem(409);
        status["error"].as_str().unwrap().into()
    }

    #[track_caller]
    fn gives(&self, server: &Server, expected: &Results) {
        let status = self.ends_as(server, "done");
        assert_eq!(status["sectors_done"], status["sectors"]);
        assert!(self.get(server, "/tracks") == expected.tracks, "the tracks differ");
        assert!(self.get(server, "/events") == expected.events, "the answer key differs");
    }

    fn delete(&self, server: &Server) -> u16 {
        server.call("DELETE", &self.0, &[], "").status
    }
}

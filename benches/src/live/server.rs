//! A server of the benchmark's own, which ends with it.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::thread;

use serde_json::Value;
use ureq::Agent;

use crate::Outcome;

pub struct Server {
    pub address: String,
    process: Child,
    agent: Agent,
}

impl Server {
    pub fn start(binary: &str) -> Outcome<Self> {
        let mut command = Command::new(binary);
        command.args(["serve", "--listen", "127.0.0.1:0"]).env_clear().stderr(Stdio::piped());
        let agent = Agent::config_builder().proxy(None).build().new_agent();
        let mut server = Self { address: String::new(), process: command.spawn()?, agent };
        let mut log = BufReader::new(server.process.stderr.take().ok_or("no log")?).lines();
        let first = log.next().ok_or("the server did not start")??;
        let address = first.split("http://").nth(1).and_then(|rest| rest.split(' ').next());
        server.address = address.ok_or(first.as_str())?.into();
        thread::spawn(move || log.map_while(Result::ok).count());
        Ok(server)
    }

    /// Creates a paused simulation, and returns its path.
    pub fn create(&self, mission: &str, time_scale: u32) -> Outcome<String> {
        let url = self.url(&format!("/v1/simulations?paused=true&time_scale={time_scale}"));
        let made = self.agent.post(url).send(mission)?;
        Ok(made.headers()["location"].to_str()?.into())
    }

    pub fn resume(&self, simulation: &str) -> Outcome<()> {
        self.agent.patch(self.url(simulation)).send(r#"{"paused": false}"#)?;
        Ok(())
    }

    pub fn get(&self, path: &str) -> Outcome<String> {
        Ok(self.agent.get(self.url(path)).call()?.body_mut().read_to_string()?)
    }

    pub fn t_s(&self, simulation: &str) -> Outcome<f64> {
        let text = self.get(simulation)?;
        let status: Value = text.parse()?;
        Ok(status["t_s"].as_f64().filter(|_| status["state"] == "running").ok_or(text)?)
    }

    /// A line of the process's status on Linux.
    pub fn memory_mb(&self, label: &str) -> Outcome<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.process.id()))?;
        let kib = status.split(label).nth(1).and_then(|rest| rest.split_whitespace().next());
        Ok(kib.ok_or(label)?.parse::<f64>()? * 1024.0 / 1e6)
    }

    fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

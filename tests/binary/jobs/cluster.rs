//! A NATS server and a store on loopback, and the processes that use them.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fs};

use serde_json::Value;
use tempfile::{NamedTempFile, TempDir, tempdir};

use super::Job;
use crate::product::{Running, Server, json, swarmtrack, wait_until};

pub type Variables<'a> = &'a [(&'a str, &'a str)];

/// For tests in which a worker falls silent. The others keep a lease that they could not outwait.
pub const SHORT_LEASE: (&str, &str) = ("SWARMTRACK_JOBS_LEASE_S", "2");

/// A process whose log can be read.
pub struct Logged {
    pub process: Running,
    log: NamedTempFile,
}

impl Logged {
    pub fn start(command: &mut Command) -> Self {
        let log = NamedTempFile::new().unwrap();
        let process =
            Running::start(command.stderr(log.reopen().unwrap()).stdout(Stdio::null()), "");
        Self { process, log }
    }

    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.log).unwrap()).into()
    }

    pub fn log_with(&self, text: &str) -> String {
        wait_until(text, || self.log().contains(text));
        self.log()
    }
}

impl Drop for Logged {
    fn drop(&mut self) {
        eprintln!("{}", self.log());
    }
}

pub struct Cluster {
    nats: Option<Logged>,
    pub port: String,
    pub folder: TempDir,
    /// Of every server and worker.
    pub variables: Vec<(String, String)>,
}

impl Cluster {
    pub fn start() -> Self {
        Self::with("-js")
    }

    pub fn with(flags: &str) -> Self {
        let folder = tempdir().unwrap();
        let mut cluster = Self { nats: None, port: "-1".into(), folder, variables: Vec::new() };
        fs::create_dir(cluster.store()).unwrap();
        cluster.start_nats(flags);
        cluster.set(&[
            ("SWARMTRACK_NATS", &format!("nats://127.0.0.1:{}", cluster.port)),
            ("SWARMTRACK_STORE", &format!("file://{}", cluster.store().display())),
            ("SWARMTRACK_JOBS_LEASE_S", "600"),
        ]);
        cluster
    }

    pub fn set(&mut self, variables: Variables) {
        self.variables.extend(variables.iter().map(|&(name, value)| (name.into(), value.into())));
    }

    pub fn store(&self) -> PathBuf {
        self.folder.path().join("store")
    }

    /// The names of all of a job's files in the store.
    pub fn files(&self, job: &Job) -> Vec<String> {
        fn below(path: &Path) -> Vec<String> {
            let Ok(entries) = fs::read_dir(path) else {
                let name =
                    path.is_file().then(|| path.file_name().unwrap().to_string_lossy().into());
                return name.into_iter().collect();
            };
            entries.flatten().flat_map(|entry| below(&entry.path())).collect()
        }
        let mut names = below(&self.store().join("jobs").join(job.id()));
        names.sort();
        names
    }

    pub fn start_nats(&mut self, flags: &str) {
        let mut command = Command::new("nats-server");
        command.env("PATH", env::var("PATH").unwrap() + ":/usr/sbin").current_dir(&self.folder);
        command.args(["-a", "127.0.0.1", "-p", &self.port, "-sd", "nats"]);
        let nats = Logged::start(command.args(flags.split_whitespace()));
        let log = nats.log_with("Server is ready");
        let port = log.split("client connections on 127.0.0.1:").nth(1).unwrap().lines().next();
        (self.port, self.nats) = (port.unwrap().into(), Some(nats));
    }

    pub fn stop_nats(&mut self) {
        let mut nats = self.nats.take().unwrap();
        nats.process.signal("INT");
        nats.process.ended();
    }

    /// Calls JetStream's API, as an operator's tool would.
    pub fn ask_nats(&self, call: &str) -> Value {
        self.request(&format!("$JS.API.{call}"), "")
    }

    /// Publishes a message, and returns JetStream's reply.
    pub fn request(&self, subject: &str, body: &str) -> Value {
        let mut socket = TcpStream::connect(format!("127.0.0.1:{}", self.port)).unwrap();
        socket.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        let length = body.len();
        write!(
            socket,
            "CONNECT {{}}\r\nSUB answer 1\r\nPUB {subject} answer {length}\r\n{body}\r\n"
        )
        .unwrap();
        let mut lines = BufReader::new(socket).lines().map(Result::unwrap);
        json(&lines.find(|line| line.starts_with('{')).unwrap())
    }

    pub fn count(&self, stream: &str) -> u64 {
        let info = self.ask_nats(&format!("STREAM.INFO.SWARMTRACK_{stream}"));
        info["state"]["messages"].as_u64().unwrap()
    }

    /// Gives a command the cluster's settings, and none that could lead it to another host.
    pub fn configure(&self, mut command: Command, variables: Variables) -> Command {
        for (name, _) in env::vars_os() {
            let upper = name.to_string_lossy().to_ascii_uppercase();
            if upper.starts_with("AWS_")
                || upper.starts_with("SWARMTRACK_")
                || upper.ends_with("_PROXY")
            {
                command.env_remove(name);
            }
        }
        command.envs(self.variables.iter().cloned()).envs(variables.iter().copied());
        command
    }

    pub fn server(&self, variables: Variables) -> Server {
        Server::of(&mut self.configure(swarmtrack("serve --listen 127.0.0.1:0"), variables))
    }

    pub fn worker(&self, variables: Variables) -> Logged {
        let worker =
            Logged::start(&mut self.configure(swarmtrack("worker --threads 1"), variables));
        worker.log_with("waiting for sectors");
        worker
    }
}

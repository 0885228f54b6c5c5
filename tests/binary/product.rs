//! Starts the binary, and stops it again whatever becomes of the test.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Output, Stdio};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;
use ureq::http::{HeaderMap, Request};

pub const BINARY: &str = env!("CARGO_BIN_EXE_swarmtrack");

pub const SMALL: &str = r#"{"origin": {"lat": 1.3521, "lon": 103.8198}, "start_time": "2027-01-01T00:00:00Z", "drones": 3, "duration_s": 5}"#;

/// Far more work than any test waits for, and within the server's limits.
pub const LONG: &str =
    r#"{"lat": 1, "lon": 2, "drones": 2000, "duration_s": 10000, "sample_hz": 0.1}"#;

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// A child process that does not outlive its test.
pub struct Running(pub Child);

impl Running {
    pub fn start(command: &mut Command, stdin: &str) -> Self {
        let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(stdin.as_bytes()).unwrap();
        Self(child)
    }

    pub fn signal(&self, name: &str) {
        assert!(shell(&format!("kill -s {name} {}", self.0.id()), Path::new(".")).status.success());
    }

    pub fn ended(&mut self) -> ExitStatus {
        wait_until("the process to end", || self.0.try_wait().unwrap().is_some());
        self.0.wait().unwrap()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !condition() {
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        thread::sleep(Duration::from_millis(10));
    }
}

pub fn swarmtrack(words: &str) -> Command {
    let mut command = Command::new(BINARY);
    command.args(words.split_whitespace());
    for (name, _) in std::env::vars_os() {
        if name.to_string_lossy().starts_with("SWARMTRACK_") {
            command.env_remove(name);
        }
    }
    command
}

pub fn output_of(command: &mut Command, stdin: &str) -> Output {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // A command that refuses its arguments does not read its input.
    let _ = child.stdin.take().unwrap().write_all(stdin.as_bytes());
    child.wait_with_output().unwrap()
}

/// Runs a script in which `$0` is the binary.
pub fn shell(script: &str, folder: &Path) -> Output {
    Command::new("bash").args(["-c", script, BINARY]).current_dir(folder).output().unwrap()
}

#[track_caller]
pub fn succeeded(output: Output) -> String {
    assert!(
        output.status.success(),
        "{}: {}",
        output.status,
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

/// What a successful command prints.
#[track_caller]
pub fn printed(words: &str, stdin: &str) -> String {
    succeeded(output_of(&mut swarmtrack(words), stdin))
}

/// What a command says when it refuses its input, having written nothing.
#[track_caller]
pub fn refusal(command: &mut Command, stdin: &str) -> String {
    let output = output_of(command, stdin);
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0), "{message}");
    message
}

#[track_caller]
pub fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

pub struct Server {
    pub process: Running,
    pub address: String,
    log: Arc<Mutex<String>>,
}

pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

impl Answer {
    /// The body of a well-formed problem with this status.
    #[track_caller]
    pub fn problem(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.text);
        assert_eq!(self.headers["content-type"], "application/problem+json");
        let problem = json(&self.text);
        assert_eq!(problem["status"], status);
        assert_ne!(problem["detail"].as_str().unwrap(), "");
        problem
    }
}

impl Server {
    pub fn start() -> Self {
        Self::with(&[])
    }

    pub fn with(variables: &[(&str, &str)]) -> Self {
        Self::of(swarmtrack("serve --listen 127.0.0.1:0").envs(variables.iter().copied()))
    }

    pub fn of(command: &mut Command) -> Self {
        let mut process = Running::start(command.stderr(Stdio::piped()), "");
        let mut log =
            BufReader::new(process.0.stderr.take().unwrap()).lines().map_while(Result::ok);
        let first = log.next().expect("a line that says where it listens");
        let address = first
            .split("http://")
            .nth(1)
            .and_then(|rest| rest.split(' ').next())
            .expect(&first)
            .to_owned();
        let kept = Arc::new(Mutex::new(first + "\n"));
        let server = Self { process, address, log: kept.clone() };
        thread::spawn(move || {
            for line in log {
                eprintln!("{line}");
                *kept.lock().unwrap() += &(line + "\n");
            }
        });
        server
    }

    /// The log so far, once it holds `text`.
    pub fn log_with(&self, text: &str) -> String {
        wait_until(text, || self.log.lock().unwrap().contains(text));
        self.log.lock().unwrap().clone()
    }

    pub fn call(&self, method: &str, path: &str, headers: &[(&str, &str)], body: &str) -> Answer {
        let config = ureq::Agent::config_builder().proxy(None).http_status_as_error(false);
        let agent = config.timeout_global(Some(Duration::from_secs(120))).build().new_agent();
        let request =
            Request::builder().method(method).uri(format!("http://{}{path}", self.address));
        let request =
            headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let response = match method {
            "POST" | "PATCH" => agent.run(request.body(body).unwrap()),
            _ => agent.run(request.body(()).unwrap()),
        };
        let (head, body) = response.unwrap().into_parts();
        let text = body.into_with_config().read_to_string().unwrap();
        Answer { status: head.status.as_u16(), headers: head.headers, text }
    }

    pub fn get(&self, path: &str) -> Answer {
        self.call("GET", path, &[], "")
    }

    pub fn post(&self, path: &str, body: &str) -> Answer {
        self.call("POST", path, &[("content-type", "application/json")], body)
    }
}

//! What an operator sees: the log, the metrics, the health check, and faults.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread;
use std::time::Duration;

use crate::product::{
    BINARY, Running, SMALL, Server, json, output_of, printed, shell, succeeded, swarmtrack,
};

#[test]
fn a_json_log_ties_a_run_to_its_request() {
    let server = Server::with(&[("SWARMTRACK_LOG_FORMAT", "json")]);
    let answer = server.call("POST", "/v1/tracks", &[("x-request-id", "job-7")], SMALL);
    assert_eq!(answer.headers["x-request-id"], "job-7");
    server.log_with("flown");
    let lines: Vec<_> = server.log_with("answered").lines().map(json).collect();
    let line = |message| lines.iter().find(|line| line["message"] == message).unwrap();
    assert_eq!([&line("flown")["positions"], &line("answered")["status"]], [18, 200]);
    for message in ["flown", "answered"] {
        assert_eq!(line(message)["span"]["request_id"], "job-7");
    }
}

#[test]
fn a_request_without_a_plain_id_gets_a_new_one() {
    let server = Server::start();
    let id = |given| {
        server.call("GET", "/v1/info", &[("x-request-id", given)], "").headers["x-request-id"]
            .clone()
    };
    let (first, second) = (id("a} status=500"), id(""));
    assert!(first != second && first.len() == 16);
    assert!(!server.log_with(second.to_str().unwrap()).contains("status=500"));
}

#[test]
fn the_log_holds_neither_the_token_nor_the_query() {
    let token = "0123456789abcdef";
    let server = Server::with(&[("SWARMTRACK_TOKEN", token), ("SWARMTRACK_LOG_LEVEL", "debug")]);
    let headers = [("authorization", &*format!("Bearer {token}")), ("x-request-id", token)];
    server.call("GET", &format!("/v1/{token}/last?lat=47.123"), &headers, "");
    let log = server.log_with("/last");
    assert!(!log.contains(token) && !log.contains("47.123"), "{log}");
}

#[test]
fn metrics_count_what_was_served() {
    let server = Server::start();
    for body in [SMALL, SMALL, "{}"] {
        server.post("/v1/tracks", body);
    }
    server.get("/no/such/path");
    let metrics = server.get("/metrics").text;
    for line in [
        r#"swarmtrack_http_requests_total{route="/v1/tracks",status="200"} 2"#,
        r#"swarmtrack_http_requests_total{route="/v1/tracks",status="422"} 1"#,
        r#"swarmtrack_http_requests_total{route="other",status="404"} 1"#,
        r#"swarmtrack_http_request_duration_seconds_bucket{route="/v1/tracks",le="+Inf"} 3"#,
        r#"swarmtrack_runs_total{outcome="flown"} 2"#,
        r#"swarmtrack_runs_total{outcome="failed"} 0"#,
        "swarmtrack_run_positions_total 36",
    ] {
        assert!(metrics.lines().any(|found| found == line), "{line} is not in {metrics}");
    }
    if cfg!(target_os = "linux") {
        let value = |name: &str| -> f64 {
            let line = metrics.lines().find_map(|line| line.strip_prefix(name));
            line.expect(name).trim().parse().unwrap()
        };
        // At least the main thread, the log's and two of the runtime; three streams and the port.
        assert!(value("process_threads") >= 4.0 && value("process_open_fds") >= 4.0);
        assert!((1e6..1e10).contains(&value("process_resident_memory_bytes")));
    }
}

#[test]
fn health_tells_whether_the_server_of_the_same_settings_is_ready() {
    let mut server = Server::with(&[("SWARMTRACK_TOKEN", "0123456789abcdef")]);
    let everywhere = server.address.replace("127.0.0.1", "0.0.0.0");
    let health = || output_of(swarmtrack("health").env("SWARMTRACK_LISTEN", &everywhere), "");
    assert_eq!(succeeded(health()), "");
    server.process.signal("STOP");
    assert_eq!(health().status.code(), Some(1));
    server.process.signal("CONT");
    server.process.signal("TERM");
    assert!(server.process.ended().success());
    server.log_with("stopping");
}

#[test]
fn health_asks_only_its_own_address_whatever_the_proxy_or_the_answer() {
    let [server, proxy] = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    let [address, elsewhere] = [&server, &proxy].map(|it| it.local_addr().unwrap());
    let redirect = thread::spawn(move || {
        let (mut client, _) = server.accept().unwrap();
        let lines = BufReader::new(&client).lines().map(Result::unwrap);
        let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        write!(
            client,
            "HTTP/1.1 302 Found\r\nLocation: http://{elsewhere}/\r\nContent-Length: 0\r\n\r\n"
        )
        .unwrap();
        head
    });
    let mut health = swarmtrack(&format!("health --listen {address}"));
    for name in ["ALL_PROXY", "all_proxy", "HTTP_PROXY", "http_proxy"] {
        health.env(name, format!("http://{elsewhere}"));
    }
    let output = output_of(health.env_remove("NO_PROXY").env_remove("no_proxy"), "");
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.code() == Some(1) && message.contains("answered 302"), "{message}");
    let head = redirect.join().unwrap();
    assert_eq!(head[0], "GET /readyz HTTP/1.1");
    assert!(head.iter().any(|line| line.eq_ignore_ascii_case("host: localhost")), "{head:?}");
    proxy.set_nonblocking(true).unwrap();
    assert!(proxy.accept().is_err(), "it connected to the proxy");
}

#[test]
fn a_full_temporary_disk_breaks_off_its_own_run_alone() {
    let folder = tempfile::tempdir().unwrap();
    // The size limit stands in for a full disk. Its lists take this track to a temporary file.
    let script = "ulimit -f 64; exec \"$0\" serve --listen 127.0.0.1:0";
    let long = r#"{"lat": 1, "lon": 2, "drones": 1, "duration_s": 4000, "sample_hz": 50}"#;
    let server =
        Server::of(Command::new("bash").args(["-c", script, BINARY]).env("TMPDIR", folder.path()));
    let mut client = TcpStream::connect(&server.address).unwrap();
    write!(client, "POST /v1/tracks HTTP/1.0\r\nContent-Length: {}\r\n\r\n{long}", long.len())
        .unwrap();
    assert!(client.read_to_end(&mut Vec::new()).is_err());
    server.log_with("TMPDIR");
    assert_eq!(server.post("/v1/tracks", SMALL).text, printed("generate -", SMALL));
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn bash_completes_a_flag() {
    let script = r#"source /dev/stdin <<< "$("$0" completions bash)"
        COMP_WORDS=(swarmtrack serve --allow); COMP_CWORD=2
        _swarmtrack swarmtrack --allow serve; echo "${COMPREPLY[*]}""#;
    assert_eq!(succeeded(shell(script, Path::new("."))), "--allow-anonymous\n");
}

#[test]
fn a_log_that_nobody_reads_stops_neither_the_server_nor_its_exit() {
    // Standard output shares the pipe, so any last word there would block too.
    let script = "exec \"$0\" serve --listen 127.0.0.1:0 >&2";
    let mut process = Running::start(
        Command::new("bash").args(["-c", script, BINARY]).stderr(Stdio::piped()),
        "",
    );
    let mut first = String::new();
    BufReader::new(process.0.stderr.as_mut().unwrap()).read_line(&mut first).unwrap();
    let address = first.split([' ', '/']).find(|word| word.starts_with("127.")).unwrap();
    let get = |path: &str| {
        let (mut client, mut answer) = (TcpStream::connect(address).unwrap(), String::new());
        client.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        client.write_all(format!("GET {path} HTTP/1.0\r\n\r\n").as_bytes()).unwrap();
        client.read_to_string(&mut answer).unwrap();
        answer
    };
    // More lines than the pipe and the queue hold together.
    (0..5000).for_each(|_| drop(get(&"/long".repeat(100))));
    let metrics = get("/metrics");
    let dropped =
        metrics.lines().find_map(|line| line.strip_prefix("swarmtrack_log_lines_dropped_total "));
    assert_ne!(dropped.unwrap(), "0");
    process.signal("TERM");
    assert!(process.ended().success());
}

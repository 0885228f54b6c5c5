//! Feeds to mosquitto and nats-server, which `tests/run` installs.

use std::collections::BTreeSet;
use std::io::Write;
use std::net::TcpStream;
use std::process::{Command, Stdio};
use std::{env, fs};

use serde_json::Value;
use tempfile::{TempDir, tempdir};

use super::platform::certify;
use super::{ENDLESS, Ending, Feeding, Lines, SMALL_COUNT, fed, feed, free_port, points};
use crate::product::{Running, SMALL, json, output_of, shell, succeeded, wait_until};

/// Ids that would be levels or wildcards if they went into a topic as they are.
const ODD_IDS: &str = r#"{"lat": 1, "lon": 2, "duration_s": 0.5, "start_time": "2027-01-01T00:00:00Z",
    "flocks": [{"name": "鳥", "ids": ["a/b+#", "c.d *>", "100%"]}]}"#;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Mqtt,
    Nats,
}

struct Broker {
    kind: Kind,
    port: u16,
    folder: TempDir,
    process: Option<Running>,
}

impl Broker {
    fn new(kind: Kind) -> Self {
        Self { kind, port: free_port(), folder: tempdir().unwrap(), process: None }
    }

    fn start(&mut self, more_config: &str) {
        let port = self.port;
        let (program, config) = match self.kind {
            // As root it would become a user who cannot read the test's folder.
            Kind::Mqtt => {
                ("mosquitto", format!("user root\nlistener {port} 127.0.0.1\nallow_anonymous true"))
            }
            Kind::Nats => ("nats-server", format!("listen: 127.0.0.1:{port}")),
        };
        fs::write(self.folder.path().join("broker.conf"), format!("{config}\n{more_config}\n"))
            .unwrap();
        let mut command = Command::new(program);
        command.env("PATH", env::var("PATH").unwrap() + ":/usr/sbin").args(["-c", "broker.conf"]);
        self.process =
            Some(Running::start(command.current_dir(&self.folder).stderr(Stdio::null()), ""));
        wait_until(program, || TcpStream::connect(("127.0.0.1", port)).is_ok());
    }

    fn stop(&mut self) {
        let mut process = self.process.take().unwrap();
        process.signal("TERM");
        process.ended();
    }

    fn address(&self, login: &str) -> String {
        match self.kind {
            Kind::Mqtt => format!("mqtt://{login}127.0.0.1:{}/uas/{{flock}}/{{drone}}", self.port),
            Kind::Nats => format!("nats://{login}127.0.0.1:{}/uas.{{flock}}.{{drone}}", self.port),
        }
    }

    /// It takes topics of exactly three levels.
    fn subscribe(&self) -> Subscriber {
        if self.kind == Kind::Nats {
            let mut socket = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
            socket.write_all(b"CONNECT {\"verbose\":false}\r\nSUB uas.*.* 1\r\nPING\r\n").unwrap();
            let lines = Lines::of(socket);
            lines.wait_for("PONG");
            return Subscriber { lines, _process: None };
        }
        let place = format!("-h 127.0.0.1 -p {} -t ready", self.port);
        succeeded(shell(&format!("mosquitto_pub {place} -q 1 -r -m yes"), self.folder.path()));
        let mut command = Command::new("mosquitto_sub");
        command.args(["-t", "uas/+/+", "-F", "MSG %t 1 %l\\n%p"]).args(place.split(' '));
        let mut process = Running::start(command.stdout(Stdio::piped()), "");
        let lines = Lines::of(process.0.stdout.take().unwrap());
        lines.wait_for("yes");
        Subscriber { lines, _process: Some(process) }
    }
}

/// Either kind gives `MSG topic 1 length`, and the payload on the next line.
struct Subscriber {
    lines: Lines,
    _process: Option<Running>,
}

impl Subscriber {
    fn messages(&self) -> Vec<(String, Value)> {
        let message = |pair: &[String]| {
            let topic = pair[0].strip_prefix("MSG ")?.rsplitn(3, ' ').last()?;
            topic.starts_with("uas").then(|| (topic.into(), json(&pair[1])))
        };
        self.lines.so_far().windows(2).filter_map(message).collect()
    }

    fn at_least(&self, count: usize) -> Vec<(String, Value)> {
        wait_until("the messages", || self.messages().len() >= count);
        self.messages()
    }
}

#[test]
fn each_report_is_a_message_and_each_name_fills_one_level() {
    for (kind, expected) in [
        (Kind::Mqtt, ["uas/鳥/a%2Fb%2B%23", "uas/鳥/c.d *>", "uas/鳥/100%25"]),
        (Kind::Nats, ["uas.鳥.a/b+#", "uas.鳥.c%2Ed%20%2A%3E", "uas.鳥.100%25"]),
    ] {
        let mut broker = Broker::new(kind);
        broker.start("");
        let subscriber = broker.subscribe();
        assert_eq!(fed(&format!("--to {}", broker.address("")), ODD_IDS).counts(), (3, 0));
        let (topics, bodies): (Vec<String>, Vec<Value>) =
            subscriber.at_least(3).into_iter().unzip();
        assert_eq!((topics, bodies), (expected.map(String::from).into(), points(ODD_IDS)));
    }
}

#[test]
fn a_broker_that_restarts_mid_feed_gets_every_report() {
    for kind in [Kind::Mqtt, Kind::Nats] {
        let mut broker = Broker::new(kind);
        broker.start("");
        let before = broker.subscribe();
        let feeding = Feeding::start(&format!("--to {} --retries 50", broker.address("")), ENDLESS);
        before.at_least(9);
        // The feed is held still whenever the broker is up and nobody might be subscribed.
        feeding.process.signal("STOP");
        broker.stop();
        feeding.process.signal("CONT");
        feeding.said.wait_for("trying again");
        feeding.process.signal("STOP");
        broker.start("");
        let after = broker.subscribe();
        feeding.process.signal("CONT");
        after.at_least(30);

        let (sent, dropped) = feeding.stop("INT").counts();
        let distinct = || {
            let all = [before.messages(), after.messages()].concat().into_iter();
            all.map(|(topic, it)| (topic, it["properties"]["seq"].as_u64()))
                .collect::<BTreeSet<_>>()
                .len()
        };
        wait_until("every report", || distinct() >= sent);
        assert_eq!((distinct(), dropped), (sent, 0), "{kind:?}");
    }
}

#[test]
fn a_broker_that_stays_away_is_named_and_the_rest_is_dropped() {
    for kind in [Kind::Mqtt, Kind::Nats] {
        let mut broker = Broker::new(kind);
        broker.start("");
        let subscriber = broker.subscribe();
        let feeding = Feeding::start(&format!("--to {} --retries 0", broker.address("")), ENDLESS);
        subscriber.at_least(9);
        broker.stop();
        feeding.said.wait_for("dropping");
        let ending = feeding.stop("TERM");
        let (sent, dropped) = ending.counts();
        assert!(sent > 0 && dropped > 0);
        ending.says(&broker.address(""));
    }
}

#[test]
fn brokers_take_a_password_from_the_environment_over_tls() {
    let mosquitto =
        "allow_anonymous false\npassword_file users\ncertfile server.pem\nkeyfile server.key";
    let nats = "authorization {user: ann, password: \"s3cret/@#\"}\n\
                tls {cert_file: server.pem, key_file: server.key, timeout: 30}";
    for (kind, config, refusal) in
        [(Kind::Mqtt, mosquitto, "not authorized"), (Kind::Nats, nats, "Authorization Violation")]
    {
        let mut broker = Broker::new(kind);
        certify(broker.folder.path());
        succeeded(shell("mosquitto_passwd -c -b users ann 's3cret/@#'", broker.folder.path()));
        broker.start(config);
        let to = broker.address("ann:${PASSWORD}@").replace("mqtt:", "mqtts:");
        let log_in = |password| {
            let mut command = feed(&format!("--to {to} --ca-file ca.pem"));
            Ending::from(output_of(
                command.env("PASSWORD", password).current_dir(&broker.folder),
                SMALL,
            ))
        };
        assert_eq!(log_in("s3cret/@#").counts(), (SMALL_COUNT, 0));
        let ending = log_in("s3cret-not");
        assert_eq!(ending.counts().0, 0);
        ending.says(refusal);
        assert!(!ending.said.contains("s3cret"));
    }
}

#[test]
fn nats_may_want_tls_before_it_greets() {
    let mut broker = Broker::new(Kind::Nats);
    certify(broker.folder.path());
    broker.start("");
    let subscriber = broker.subscribe();
    let port = crate::relay::relay(broker.port, Some(broker.folder.path()), |_| ());
    let to = format!("--to nats://127.0.0.1:{port}/uas.{{flock}}.{{drone}}");
    fed(&to, SMALL).says("private authority");
    let mut command = feed(&format!("{to} --ca-file ca.pem"));
    let ending = Ending::from(output_of(command.current_dir(&broker.folder), SMALL));
    assert_eq!(ending.counts(), (SMALL_COUNT, 0));
    assert_eq!(subscriber.at_least(SMALL_COUNT).len(), SMALL_COUNT);
}

#[test]
fn what_nats_discards_is_not_counted_as_sent() {
    let mut broker = Broker::new(Kind::Nats);
    broker.start(
        "authorization {users: [{user: ann, password: pw, permissions: {publish: {deny: uas.swarm.swarm-2}}}]}",
    );
    let ending = fed(&format!("--to {}", broker.address("ann:pw@")), SMALL);
    assert_eq!(ending.counts(), (12, 6));
    ending.says("Permissions Violation");

    broker.stop();
    broker.start("max_payload: 100");
    let ending = fed(&format!("--to {}", broker.address("")), SMALL);
    assert_eq!(ending.counts(), (0, SMALL_COUNT));
    ending.says("max_payload of 100 bytes");
}

#[test]
fn nats_takes_the_scheme_tls_and_then_insists_on_it() {
    let mut broker = Broker::new(Kind::Nats);
    certify(broker.folder.path());
    let to = format!("--to {}", broker.address("").replace("nats:", "tls:"));
    broker.start("");
    let ending = fed(&to, SMALL);
    assert_eq!(ending.counts().0, 0);
    ending.says("does not offer TLS");
    broker.stop();
    broker.start("tls {cert_file: server.pem, key_file: server.key, timeout: 30}");
    let mut command = feed(&to);
    let output =
        output_of(command.env("SSL_CERT_FILE", broker.folder.path().join("ca.pem")), SMALL);
    assert_eq!(Ending::from(output).counts(), (SMALL_COUNT, 0));
}

#[test]
fn a_report_that_is_too_large_for_mosquitto_takes_no_other_with_it() {
    let mut broker = Broker::new(Kind::Mqtt);
    broker.start("max_packet_size 1000");
    let subscriber = broker.subscribe();
    let large = serde_json::json!({"size": 1, "properties": {"note": "x".repeat(2000)}});
    let mission =
        format!("{{lat: 1, lon: 2, duration_s: 2, flocks: [{{size: 2}}, {large}, {{size: 3}}]}}");
    let ending = fed(&format!("--to {}", broker.address("")), &mission);
    assert_eq!(ending.counts(), (15, 3));
    ending.says("max_packet_size");
    assert_eq!(subscriber.at_least(15).len(), 15);
}

#[test]
fn a_sample_that_may_overflow_mosquittos_queue_gets_a_warning_whose_advice_works() {
    let mut broker = Broker::new(Kind::Mqtt);
    broker.start("max_queued_messages 3000");
    let (subscriber, to) = (broker.subscribe(), format!("--to {}", broker.address("")));
    let ending = fed(&to, "{lat: 1, lon: 2, duration_s: 1, drones: 1500}");
    ending.says("max_queued_messages to at least 3000");
    assert_eq!(subscriber.at_least(3000).len(), ending.counts().0);
    assert!(!fed(&to, SMALL).said.contains("max_queued_messages"));
}

//! The flags of `swarmtrack feed`. They stay text, so that one reader judges them and the config.

use std::path::PathBuf;

use clap::Args;
use swarmtrack_input::Value;

use crate::cli::arguments::{Source, fields_help, given};

pub const EXAMPLES: &str = r#"Examples:
  swarmtrack feed --lat 1.3521 --lon 103.8198 --to -
  swarmtrack feed mission.yaml --to http://localhost:9000/ingest --clock wall
  swarmtrack feed mission.yaml --to 'mqtt://localhost/drones/{drone}' --payload json
  swarmtrack feed mission.yaml --to udp://localhost:4242 --payload cot --clock wall
  swarmtrack feed fleet.yaml --to udp://127.0.0.1:14550 --payload mavlink
  swarmtrack feed mission.yaml --to tcp-listen://127.0.0.1:30003 --payload sbs --clock wall
  swarmtrack feed mission.yaml --to https://localhost:8443/traffic --template platform.json \
      --header 'Authorization: Bearer ${PLATFORM_TOKEN}'

${NAME} in an address or a header is read from the environment, and never shown.
Without a duration it runs until Ctrl-C. The exit status is 1 if any report was dropped."#;

#[derive(Debug, Args)]
pub struct Arguments {
    /// http(s)://host/path, mqtt(s)://host/topic, nats://host/subject, tls://host/subject,
    /// udp://host:port, tcp://host:port, tcp-listen://host:port, or - for standard output
    #[arg(long, value_name = "URL")]
    to: String,
    /// Simulated seconds in each real one, 0.01 to 10000 [default: 1]
    #[arg(long, value_name = "FACTOR")]
    time_scale: Option<String>,
    /// Fly this one of the mission's sectors, from 0; each replica takes another
    #[arg(long, value_name = "I")]
    sector: Option<String>,
    #[command(flatten)]
    reports: Reports,
    #[command(flatten)]
    delivery: Delivery,
    #[command(flatten)]
    mavlink: Mavlink,
    /// Also write the answer key here: the events that a platform should notice
    #[arg(long, value_name = "FILE", help_heading = "Answer key")]
    pub events: Option<PathBuf>,
    /// Only these kinds of event, such as zone_entered,fault [default: all]
    #[arg(long, value_name = "KIND,…", requires = "events", help_heading = "Answer key")]
    kinds: Option<String>,
    #[command(flatten)]
    pub source: Source,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Reports")]
struct Reports {
    /// geojson, json, cot, rid, sbs or mavlink [default: geojson, or json with a template]
    #[arg(long)]
    payload: Option<String>,
    /// The platform's own JSON, with placeholders such as {lat}
    #[arg(long, value_name = "FILE")]
    template: Option<String>,
    /// mission (from its start time) or wall (when each report was due) [default: mission]
    #[arg(long)]
    clock: Option<String>,
    /// Send only these flocks
    #[arg(long, value_name = "NAME,…")]
    flock: Vec<String>,
    /// It exists so that `flock` is refused with the reason
    #[arg(long, hide = true)]
    per: Option<String>,
    /// Leave out the mission's faults
    #[arg(long, value_name = "BOOL", num_args = 0..=1, default_missing_value = "true")]
    truth: Option<String>,
    /// Heights above the ellipsoid, msl or origin [default: ellipsoid]
    #[arg(long)]
    altitude: Option<String>,
    /// Decimals of a degree, 5 to 9; heights get five fewer [default: 7]
    #[arg(long, value_name = "N")]
    decimals: Option<String>,
    #[arg(long, value_name = "NAME,…", help = fields_help())]
    fields: Option<String>,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Delivery")]
struct Delivery {
    /// POST, PUT or PATCH [default: POST]
    #[arg(long)]
    method: Option<String>,
    /// An HTTP header; it may repeat
    #[arg(long, value_name = "NAME: VALUE")]
    header: Vec<String>,
    /// The most reports that go out at once [default: 250 for HTTP, else 4000]
    #[arg(long, value_name = "N")]
    batch_size: Option<String>,
    /// How often a batch is tried again before it is dropped [default: 8]
    #[arg(long, value_name = "N")]
    retries: Option<String>,
    /// How long to wait for a connection or an answer [default: 10]
    #[arg(long, value_name = "SECONDS")]
    timeout_s: Option<String>,
    /// The most reports that wait; past it the oldest are dropped [default: 1000000]
    #[arg(long, value_name = "N")]
    queue_size: Option<String>,
    /// Trust the certificate authorities in this PEM file instead of the system's
    #[arg(long, value_name = "FILE")]
    ca_file: Option<String>,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "MAVLink")]
struct Mavlink {
    /// px4 or ardupilot: whose modes and habits the vehicles show [default: px4]
    #[arg(long)]
    autopilot: Option<String>,
    /// System ids count from 1, and each further lot uses the next port [default: 200]
    #[arg(long, value_name = "N")]
    vehicles_per_port: Option<String>,
}

impl Arguments {
    /// The flags that were given, by their keys in the config. Headers have a line each.
    pub fn pairs(&self) -> Vec<(String, String)> {
        let Self { reports, delivery, mavlink, .. } = self;
        let joined = |all: &[String], between| (!all.is_empty()).then(|| all.join(between));
        given([
            ("to", &Some(self.to.clone())),
            ("time_scale", &self.time_scale),
            ("sector", &self.sector),
            ("kinds", &self.kinds),
            ("payload", &reports.payload),
            ("template", &reports.template),
            ("clock", &reports.clock),
            ("flock", &joined(&reports.flock, ",")),
            ("per", &reports.per),
            ("truth", &reports.truth),
            ("altitude", &reports.altitude),
            ("decimals", &reports.decimals),
            ("fields", &reports.fields),
            ("method", &delivery.method),
            ("header", &joined(&delivery.header, "\n")),
            ("batch_size", &delivery.batch_size),
            ("retries", &delivery.retries),
            ("timeout_s", &delivery.timeout_s),
            ("queue_size", &delivery.queue_size),
            ("ca_file", &delivery.ca_file),
            ("autopilot", &mavlink.autopilot),
            ("vehicles_per_port", &mavlink.vehicles_per_port),
        ])
    }

    /// The same flags as a tree, in the shape of a feed in the config file.
    pub fn tree(&self) -> Value {
        let member = |(key, text): (String, String)| match key.as_str() {
            "header" => {
                (key, Value::List(self.delivery.header.iter().cloned().map(Value::Text).collect()))
            }
            _ => (key, Value::Text(text)),
        };
        Value::Object(self.pairs().into_iter().map(member).collect())
    }
}

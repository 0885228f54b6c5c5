//! A feed's settings. The flags of `swarmtrack feed` and `[feeds.NAME]` are both read here.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::net::{IpAddr, Ipv4Addr};
use std::path::Path;
use std::time::Duration;

use http::{HeaderMap, Method};
use swarmtrack_input::{self as input, Field, Object, Problem, Syntax};
use swarmtrack_mavlink::{self as mavlink, Autopilot};
use swarmtrack_mission::Plan;
use swarmtrack_output::template::Template;
use swarmtrack_output::{Options, Payload, Per};
use swarmtrack_run::{Delivery, read_flocks, read_point_options, unknown_flocks, whole_roster};

use crate::address::{Address, Transport};
use crate::link::Trust;
use crate::payload::Envelope;
use crate::secrets::Secrets;
use crate::{headers, template};

/// The keys that [`Settings::read`] reads.
pub const KEYS: &[&str] = &[
    "to",
    "payload",
    "template",
    "clock",
    "flock",
    "per",
    "truth",
    "altitude",
    "decimals",
    "fields",
    "method",
    "header",
    "batch_size",
    "retries",
    "timeout_s",
    "queue_size",
    "ca_file",
    "autopilot",
    "vehicles_per_port",
];

/// A batch of this many Points stays under 100 kB, above which some web frameworks refuse a body.
const HTTP_BATCH_SIZE: usize = 250;
/// Enough that the wait for a broker's answer does not set the rate.
const STREAM_BATCH_SIZE: usize = 4000;
const MAX_BATCH_SIZE: usize = 10_000;

const MAVLINK: &str = "mavlink";

/// Ground stations take the system ids from 245 up, and 255 most of all.
const VEHICLES_PER_PORT: u8 = 200;
const MAX_VEHICLES_PER_PORT: u8 = 254;

/// Far above any template or bundle of certificates.
const MAX_FILE_BYTES: u64 = 4 << 20;

/// Where a feed goes, and what it sends. Names in it must still pass [`Self::check`].
#[derive(Clone)]
pub struct Settings {
    pub(crate) address: Address,
    pub(crate) secrets: Secrets,
    /// Set for the payload `mavlink`, which is no encoding of reports. `payload` is then unused.
    pub(crate) vehicles: Option<mavlink::Options>,
    pub(crate) payload: Payload,
    pub(crate) template: Option<Template>,
    pub(crate) envelope: Envelope,
    pub(crate) options: Options,
    pub(crate) has_wall_clock: bool,
    /// Empty is all.
    pub(crate) flocks: Vec<String>,
    pub(crate) method: Method,
    pub(crate) headers: HeaderMap,
    pub(crate) batch_size: usize,
    pub(crate) retries: u32,
    pub(crate) timeout: Duration,
    pub(crate) queue_size: usize,
    pub(crate) trust: Trust,
}

impl Settings {
    /// Reads [`KEYS`]. Files are looked for from `folder`, and `${NAME}` in the environment.
    pub fn read(given: &Object, folder: &Path) -> Option<Self> {
        let mut secrets = Secrets::default();
        let address = given.require("to").and_then(|to| {
            Address::parse(to.text()?, &mut secrets)
                .map_err(|why| to.refuse(secrets.hide(&why)))
                .ok()
        });
        let mut options = read_point_options(given);
        let payload = read_payload(given, folder, &mut options);
        let login = address.as_ref().filter(|it| it.is_http()).and_then(|it| it.login.as_ref());
        let headers = headers::read(given.get("header"), login, &mut secrets);
        let methods = [("POST", &Method::POST), ("PUT", &Method::PUT), ("PATCH", &Method::PATCH)];
        let method = given.keyword("method", &methods).cloned().unwrap_or(Method::POST);
        let clock = given.keyword("clock", &[("mission", false), ("wall", true)]);
        let flocks = given.get("flock").and_then(|flock| read_flocks(&flock)).unwrap_or_default();
        if given.keyword("per", Per::KEYWORDS) == Some(Per::Flock) {
            given.at("per").refuse(
                "must be drone, since a feed sends what each drone reports; for flocks' centers, \
                 read a simulation's socket or use `swarmtrack generate`",
            );
        }
        let batch_size = given.whole("batch_size", 1..=MAX_BATCH_SIZE);
        let retries = given.whole("retries", 0..=1_000_000).unwrap_or(8);
        let timeout_s = given.number("timeout_s", 0.01..=3600.0).unwrap_or(10.0);
        let queue_size = given.whole("queue_size", 1..=100_000_000).unwrap_or(1_000_000);
        let trust = given.get("ca_file").and_then(|file| read_file(&file, folder, Trust::from_pem));

        let (address, (payload, template, envelope)) = (address?, payload?);
        refuse_ineffective(given, &address, payload);
        let vehicles =
            payload.is_none().then(|| read_vehicles(given, &address, &flocks, options.truth));
        let is_single = address.is_http() && envelope.is_single;
        let usual = if address.is_http() { HTTP_BATCH_SIZE } else { STREAM_BATCH_SIZE };
        if is_single && batch_size.is_some_and(|size| size > 1) {
            given
                .at("batch_size")
                .expected::<()>("1, since the template's batch holds one {report}");
        }
        Some(Self {
            address,
            secrets,
            vehicles,
            payload: payload.unwrap_or_default(),
            template,
            envelope,
            options,
            has_wall_clock: clock.unwrap_or(false),
            flocks,
            method,
            headers,
            batch_size: batch_size.unwrap_or(if is_single { 1 } else { usual }),
            retries,
            timeout: Duration::from_secs_f64(timeout_s),
            queue_size,
            trust: trust.unwrap_or_default(),
        })
    }

    /// The address, without its secrets.
    pub fn destination(&self) -> &str {
        &self.address.shown
    }

    /// Whether it writes to standard output.
    pub fn is_standard_output(&self) -> bool {
        matches!(self.address.transport, Transport::Stdout)
    }

    /// Whether it wants its reports without faults.
    pub fn wants_truth(&self) -> bool {
        self.options.truth
    }

    /// What an answer key says of its reports.
    pub fn delivery(&self) -> Delivery {
        Delivery {
            clock: Some(if self.has_wall_clock { "wall" } else { "mission" }.into()),
            flock: Some(self.flocks.clone()),
            truth: Some(self.options.truth),
            ..Delivery::of(&self.options)
        }
    }

    /// Whether the platform can command the drones through it.
    pub fn is_two_way(&self) -> bool {
        self.vehicles.is_some()
    }

    /// What its frames must hold. Remote ID and SBS tell from the mode whether a drone is airborne.
    pub fn fields(&self) -> &[swarmtrack_output::Field] {
        if matches!(self.payload, Payload::Rid | Payload::Sbs) {
            &[swarmtrack_output::Field::Mode]
        } else {
            &self.options.fields
        }
    }

    /// Refuses names that mean nothing in this mission.
    pub fn check(&self, plan: &Plan) -> Result<(), input::Error> {
        let roster = whole_roster(plan);
        let mut problems = unknown_flocks(&roster, &self.flocks);
        if let Some(template) = &self.template {
            problems.extend(template.unknown_user_values(&roster).into_iter().map(|name| {
                Problem {
                    path: "template".into(),
                    message: format!(
                        "has {{user.{name}}}, but no flock has {name} in its properties"
                    ),
                }
            }));
        }
        problems.extend(self.vehicles.as_ref().and_then(|it| lack_of_ports(it, plan)));
        if problems.is_empty() { Ok(()) } else { Err(input::Error::Invalid(problems)) }
    }
}

impl fmt::Debug for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a feed to {}", self.destination())
    }
}

/// Reads `payload` and `template`. The payload `mavlink` is `None`. A template's placeholders set the
/// options' `fields`.
fn read_payload(
    given: &Object,
    folder: &Path,
    options: &mut Options,
) -> Option<(Option<Payload>, Option<Template>, Envelope)> {
    let file = given.get("template");
    let encodings = Payload::KEYWORDS.iter().map(|&(word, payload)| (word, Some(payload)));
    let choices = Vec::from_iter(encodings.chain([(MAVLINK, None)]));
    let payload = match given.get("payload") {
        Some(payload) if payload.as_text() == Some("parquet") => {
            return payload.fail(
                "cannot be parquet, which is readable only as a whole file; use `swarmtrack generate`",
            );
        }
        Some(payload) => payload.keyword(&choices)?,
        None if file.is_some() => Some(Payload::Json),
        None => Some(Payload::default()),
    };
    let Some(file) = file else {
        return Some((payload, None, Envelope::of(payload.unwrap_or_default())));
    };
    if payload != Some(Payload::Json) {
        let word = payload.map_or(MAVLINK, Payload::keyword);
        return file.fail(format_args!("shapes only the payload json, not {word}; remove one"));
    }
    let name = file.text()?;
    let syntax = Syntax::of_path(name.as_ref());
    let refuse = |error: input::Error| {
        error.to_string().lines().for_each(|line| file.refuse(format_args!("{name}: {line}")));
    };
    let read = read_file(&file, folder, |bytes| Ok(template::parse(bytes, syntax)))?;
    let (template, envelope) = read.map_err(refuse).ok()?;
    options.fields = template.fields();
    Some((payload, Some(template), envelope))
}

fn lack_of_ports(options: &mavlink::Options, plan: &Plan) -> Option<Problem> {
    let room = u64::from(options.lots) * u64::from(options.vehicles_per_port);
    let message = format!(
        "has ports for only {room} vehicles, and the mission has {} drones; lower the port, or raise vehicles_per_port",
        plan.cost.drones
    );
    (options.flocks.is_empty() && plan.cost.drones > room)
        .then(|| Problem { path: "to".into(), message })
}

fn read_vehicles(
    given: &Object,
    address: &Address,
    flocks: &[String],
    truth: bool,
) -> mavlink::Options {
    let is_group =
        |ip: IpAddr| ip.is_multicast() || ip.is_unspecified() || ip == Ipv4Addr::BROADCAST;
    if !matches!(address.transport, Transport::Udp) || address.host.parse().is_ok_and(is_group) {
        given.at("to").refuse(
            "must name one ground station for the payload mavlink, as udp://127.0.0.1:14550 does",
        );
    }
    mavlink::Options {
        autopilot: given.keyword("autopilot", Autopilot::KEYWORDS).unwrap_or_default(),
        vehicles_per_port: given
            .whole("vehicles_per_port", 1..=MAX_VEHICLES_PER_PORT)
            .unwrap_or(VEHICLES_PER_PORT),
        lots: (u16::MAX - address.port).saturating_add(1),
        flocks: flocks.to_vec(),
        truth,
    }
}

fn read_file<T>(file: &Field, folder: &Path, read: impl Fn(&[u8]) -> io::Result<T>) -> Option<T> {
    let path = folder.join(file.text()?);
    let mut bytes = Vec::new();
    let size = File::open(&path).and_then(|it| it.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
    let value = size.and_then(|size| match size as u64 {
        ..=MAX_FILE_BYTES => read(&bytes),
        _ => Err(io::Error::other(format!("it is larger than {} MiB", MAX_FILE_BYTES >> 20))),
    });
    value.map_err(|error| file.refuse(format_args!("cannot read {}: {error}", path.display()))).ok()
}

fn refuse_ineffective(given: &Object, address: &Address, payload: Option<Payload>) {
    let refuse = |keys: &[&str], reason: &str| {
        for field in keys.iter().filter_map(|key| given.get(key)) {
            field.refuse(format_args!("would have no effect, since {reason}; remove it"));
        }
    };
    if !address.is_http() {
        refuse(&["method", "header"], "the address is not HTTP");
    }
    if !address.is_secure && !matches!(address.transport, Transport::Nats(_)) {
        refuse(&["ca_file"], "the address is not https, mqtts, nats or tls");
    }
    if matches!(address.transport, Transport::TcpListen) {
        refuse(&["retries"], "a feed that listens sends nothing again");
    }
    match payload {
        Some(_) => refuse(&["autopilot", "vehicles_per_port"], "the payload is not mavlink"),
        None => refuse(&["decimals", "retries", "timeout_s"], "the payload is mavlink"),
    }
    if !payload.is_some_and(Payload::has_columns) {
        refuse(&["altitude", "fields"], "this payload's standard says what a report holds");
    } else if given.get("template").is_some() {
        refuse(&["fields"], "the template's placeholders choose the fields");
    }
}

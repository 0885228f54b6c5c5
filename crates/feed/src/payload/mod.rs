//! What a report looks like on the wire. No payload has a line break in it.

mod cot;
mod template;
mod values;

use std::time::Duration;

use swarmtrack_output::{Error, Frame, Options, PointWriter, Report, Text, remote_id};
pub use template::Template;
use values::Users;

use crate::Settings;
use crate::link::Message;

#[derive(Clone, Debug)]
pub enum Payload {
    GeoJson,
    Json(Template),
    Cot,
    Rid,
}

/// What goes around the reports of an HTTP request.
#[derive(Clone, Debug)]
pub struct Envelope {
    pub media_type: &'static str,
    head: String,
    separator: u8,
    tail: String,
    /// Whether it has room for only one.
    pub is_single: bool,
}

impl Envelope {
    fn json(head: &str, tail: &str) -> Self {
        let (head, tail) = (head.into(), tail.into());
        Self { media_type: "application/json", head, separator: b',', tail, is_single: false }
    }

    pub fn wrap(&self, messages: &[Message]) -> Vec<u8> {
        let bodies: Vec<&[u8]> = messages.iter().map(|message| &message.body[..]).collect();
        [self.head.as_bytes(), &bodies.join(&self.separator), self.tail.as_bytes()].concat()
    }
}

impl Payload {
    pub fn envelope(&self) -> Envelope {
        match self {
            Self::GeoJson => Envelope {
                media_type: "application/geo+json",
                ..Envelope::json(r#"{"type":"FeatureCollection","features":["#, "]}")
            },
            Self::Json(template) => template.envelope.clone(),
            Self::Cot => Envelope {
                media_type: "application/xml",
                separator: b'\n',
                ..Envelope::json("<events>", "</events>")
            },
            Self::Rid => Envelope::json("[", "]"),
        }
    }
}

/// Turns the rows of one run's frames into messages.
pub struct Writer<'a> {
    settings: &'a Settings,
    points: PointWriter,
    users: Users,
    sample_period: Duration,
    text: Text,
}

impl<'a> Writer<'a> {
    pub fn new(settings: &'a Settings, sample_period: Duration) -> Result<Self, Error> {
        // Each report comes with its own time.
        let points = PointWriter::new(&settings.options, 0)?;
        Ok(Self { settings, points, users: Users::default(), sample_period, text: Text::default() })
    }

    /// The message of a row that was taken at `unix_ms`.
    pub fn write(&mut self, frame: &Frame, row: usize, unix_ms: i64) -> Result<Message, Error> {
        let options: &Options = &self.settings.options;
        let report = || Report::new(frame, row, unix_ms, options);
        let text = &mut self.text;
        text.clear();
        match &self.settings.payload {
            Payload::GeoJson => self.points.write_at(frame, row, unix_ms, text)?,
            Payload::Json(template) => template.write(&report()?, &mut self.users, text)?,
            Payload::Cot => cot::write(&report()?, self.sample_period, text),
            Payload::Rid => write_flight(&report()?, text),
        }
        // A fault alters what a drone says, and not where it publishes.
        let (roster, drone) = (&frame.roster, frame.drones()[row]);
        let topic = self.settings.address.topic();
        let topic =
            topic.map(|it| it.expand(&roster.drone_name(drone), &roster.flock_name(drone.flock)));
        Ok(Message { topic: topic.unwrap_or_default(), body: text.as_bytes().into() })
    }
}

/// A `RIDFlight` of ASTM F3411-22a, and its serial number.
fn write_flight(report: &Report<'_>, text: &mut Text) {
    text.push(b"{");
    if let Some(name) = report.drone_name() {
        let (serial, id) = (remote_id::serial_number(&name), serde_json::Value::from(name));
        text.push(format!(r#""id":{id},"serial_number":"{serial}","#).as_bytes());
    }
    let kind = remote_id::aircraft_type(report.entry());
    text.push(format!(r#""aircraft_type":"{kind}","simulated":true,"current_state":"#).as_bytes());
    remote_id::write_state(report, remote_id::Timestamp::Object, text);
    text.push(b"}");
}

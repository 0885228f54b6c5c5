//! Network Remote ID. A file is InterUSS's `FlightRecordCollection`: a record for each drone, with
//! its states in order of delivery. A feed's message is a `RIDFlight` of ASTM F3411-22a.

mod spill_buffer;
mod state;

use std::mem;
use std::sync::Arc;

use swarmtrack_model::{DroneId, Roster};

use self::spill_buffer::SpillBuffer;
use self::state::{Timestamp, aircraft_type, serial_number, write_state};
use super::{FileContext, FileEncoders, FileSpec, PayloadSpec, PointsSpec};
use crate::document::Sink;
use crate::encoder::{Batch, Encoder, Output, message_per_report};
use crate::rounding::Rounding;
use crate::time::TimeFormatter;
use crate::{Altitude, Buffer, Error, Row};

/// A report's `RIDAircraftState`, for a template.
pub(super) fn state_json(report: &Row<'_>) -> Option<serde_json::Value> {
    let mut text = Buffer::default();
    write_state(report, Timestamp::Object, &mut text);
    serde_json::from_slice(text.as_bytes()).ok()
}

pub(super) const FILE: FileSpec = FileSpec {
    altitude: Some(Altitude::Ellipsoid),
    head: |_, _| r#"{"flights":["#.into(),
    tail: |_| "\n]}\n".into(),
    has_leading_commas: true,
    ..FileSpec::new("application/x-rid+json", &["rid"], FileEncoders::Points(RECORDS))
};

const RECORDS: PointsSpec = PointsSpec {
    encoder: file_encoder,
    keeps_state: true,
    always_reads_details: true,
    held_bytes_per_report: 400,
};

pub(super) const PAYLOAD: PayloadSpec = PayloadSpec {
    media_type: "application/json",
    delimiters: ["[", ",", "]"],
    has_columns: false,
    encoder: |context| message_per_report(context.options, write_flight),
};

/// Holds every state until the sector ends, and then writes them drone by drone.
struct RecordEncoder {
    context: FileContext,
    rounding: Rounding,
    roster: Arc<Roster>,
    /// Each state starts with a comma.
    states: SpillBuffer,
    text: Buffer,
}

fn file_encoder(context: &FileContext) -> Box<dyn Encoder> {
    Box::new(RecordEncoder {
        context: context.clone(),
        rounding: Rounding::new(&context.options),
        roster: Arc::default(),
        states: SpillBuffer::new(context.memory_bytes),
        text: Buffer::default(),
    })
}

impl Encoder for RecordEncoder {
    fn encode(&mut self, batch: &Batch<'_>, _: &mut Output) -> Result<(), Error> {
        for &row in batch.rows {
            let report = Row::new(batch, row, &self.rounding)?;
            self.text.clear();
            self.text.push(b",\n");
            write_state(&report, Timestamp::Text, &mut self.text);
            self.states.add(report.drone(), self.text.as_bytes()).map_err(Error::Spill)?;
        }
        self.roster = batch.frame.roster.clone();
        Ok(())
    }

    fn end_sector(&mut self, _is_last: bool, sink: &mut Sink<'_>) -> Result<(), Error> {
        let reference_time = TimeFormatter::new(self.context.start_unix_ms).text(0);
        let held = mem::replace(&mut self.states, SpillBuffer::new(self.context.memory_bytes));
        let mut open = None;
        held.drain(|drone, mut states| {
            if open != Some(drone) {
                self.text.clear();
                if open.replace(drone).is_some() {
                    self.text.push(b"]}");
                }
                open_record(&self.roster, drone, &reference_time, &mut self.text);
                sink.write(self.text.as_bytes())?;
                states = &states[1..];
            }
            sink.write(states)
        })?;
        open.map_or(Ok(()), |_| sink.write(b"]}"))
    }
}

/// A `RIDFlight`, with its serial number added.
fn write_flight(report: &Row<'_>, text: &mut Buffer) -> Result<(), Error> {
    text.push(b"{");
    if let Some(name) = report.drone_name() {
        let (serial, id) = (serial_number(&name), serde_json::Value::from(name));
        text.push(format!(r#""id":{id},"serial_number":"{serial}","#).as_bytes());
    }
    let kind = aircraft_type(report.entry());
    text.push(format!(r#""aircraft_type":"{kind}","simulated":true,"current_state":"#).as_bytes());
    write_state(report, Timestamp::Object, text);
    text.push(b"}");
    Ok(())
}

/// Writes a record up to the inside of its `states`.
fn open_record(roster: &Roster, drone: DroneId, reference_time: &str, text: &mut Buffer) {
    let name = roster.drone_name(drone);
    let (kind, serial) = (aircraft_type(roster.entry(drone.flock)), serial_number(&name));
    text.push(format!(",\n{{\"reference_time\":\"{reference_time}\",").as_bytes());
    text.push(format!(r#""aircraft_type":"{kind}","simulated":true,"flight_details":"#).as_bytes());
    text.push(br#"{"id":"#);
    text.push_quoted(&name);
    text.push(br#","operation_description":"#);
    text.push_quoted(&format!("Simulated flight of the flock {}", roster.flock_name(drone.flock)));
    // The standard's 2019 edition has the first, and its 2022 edition the second.
    let serials = format!(r#","serial_number":"{serial}","uas_id":{{"serial_number":"{serial}"}}"#);
    text.push(serials.as_bytes());
    text.push(br#"},"states":["#);
}

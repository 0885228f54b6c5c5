//! Reports as InterUSS's `FlightRecordCollection`: a record for each drone, with its Remote ID
//! states in order of delivery.

mod pile;

use std::sync::Arc;

use swarmtrack_geodesy::LocalFrame;
use swarmtrack_model::{DroneId, Roster, Sample};

use self::pile::Pile;
use crate::clock::Clock;
use crate::document::Sink;
use crate::remote_id::{Timestamp, aircraft_type, serial_number, write_state};
use crate::waves::JOB_POSITIONS;
use crate::{Error, Frame, Options, Report, Text};

pub(crate) const HEAD: &str = r#"{"flights":["#;
pub(crate) const TAIL: &str = "\n]}\n";

/// The most that one state takes in the temporary file.
pub(crate) const STATE_BYTES: u64 = 400;

#[derive(Debug)]
pub(crate) struct Flights {
    options: Options,
    start_unix_ms: i64,
    roster: Arc<Roster>,
    /// Each state follows a comma.
    states: Pile,
    frame: Frame,
    text: Text,
}

impl Flights {
    pub fn new(options: &Options, start_unix_ms: i64, memory_bytes: usize) -> Self {
        let (roster, frame, text) = Default::default();
        let states = Pile::new(memory_bytes);
        Self { options: options.clone(), start_unix_ms, roster, states, frame, text }
    }

    pub fn push(&mut self, local: &LocalFrame, sample: &Sample) -> Result<(), Error> {
        let count = sample.drones.len();
        for first in (0..count).step_by(JOB_POSITIONS) {
            self.frame.refill(local, sample, first..count.min(first + JOB_POSITIONS))?;
            self.frame.add_fields(sample);
            for (row, &drone) in self.frame.drones().iter().enumerate() {
                let unix_ms =
                    self.start_unix_ms.saturating_add_unsigned(self.frame.provenance(row).t_ms);
                self.text.clear();
                self.text.push(b",\n");
                write_state(
                    &Report::new(&self.frame, row, unix_ms, &self.options)?,
                    Timestamp::Text,
                    &mut self.text,
                );
                self.states.add(drone, self.text.as_bytes()).map_err(Error::Spill)?;
            }
        }
        self.roster = sample.roster.clone();
        Ok(())
    }

    pub fn finish(mut self, sink: &mut Sink<'_>) -> Result<(), Error> {
        let reference_time = Clock::new(self.start_unix_ms).text(0);
        let mut open = None;
        self.states.drain(|drone, mut states| {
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

/// Writes a record up to the inside of its `states`.
fn open_record(roster: &Roster, drone: DroneId, reference_time: &str, text: &mut Text) {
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

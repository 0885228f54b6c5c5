//! One drone or flock at one time, as a Point Feature.

use swarmtrack_model::{DroneId, Property, Provenance, Roster};

use super::feature::{Coordinates, Identity};
use super::framing::Framing;
use crate::encoder::{Batch, Encoder, Output};
use crate::lines::{TrackFields, Vertex};
use crate::rounding::{RoundedExtent, RoundedState, Rounding};
use crate::{Buffer, Error, Field, Options};

/// Writes Points into a file, or as one message each.
pub(super) struct PointEncoder {
    pub writer: PointWriter,
    /// `None` for messages.
    pub framing: Option<Framing>,
}

impl Encoder for PointEncoder {
    fn encode(&mut self, batch: &Batch<'_>, output: &mut Output) -> Result<(), Error> {
        self.writer.set_start(batch.start_unix_ms);
        for &row in batch.rows {
            if let Some(framing) = &self.framing {
                framing.before_feature(&mut output.buffer);
            }
            self.writer.write(batch, row, &mut output.buffer)?;
            match &self.framing {
                Some(framing) => framing.after_feature(&mut output.buffer),
                None => output.end_message(),
            }
        }
        Ok(())
    }
}

/// Writes Point Features, with nothing between them.
#[derive(Debug)]
pub(super) struct PointWriter {
    rounding: Rounding,
    coordinates: Coordinates,
    identity: Identity,
    /// Each with the text that goes before its value, such as `,"group":`.
    fields: Vec<(Field, String)>,
    /// For faulty reports, each of which has a time of its own.
    faulty_coordinates: Coordinates,
    /// The `seq` and `t_ms` that `stamp_text` was written for. All rows of a true frame share them.
    stamp: Option<(u64, u64)>,
    stamp_text: Buffer,
}

impl PointWriter {
    pub fn new(options: &Options, start_unix_ms: i64) -> Self {
        let with_key = |&field: &Field| (field, format!(r#","{}":"#, field.keyword()));
        Self {
            rounding: Rounding::new(options),
            coordinates: Coordinates::new(options, start_unix_ms),
            identity: Identity::default(),
            fields: options.fields.iter().map(with_key).collect(),
            faulty_coordinates: Coordinates::new(options, start_unix_ms),
            stamp: None,
            stamp_text: Buffer::default(),
        }
    }

    /// Changes the moment that times count from.
    fn set_start(&mut self, start_unix_ms: i64) {
        if self.coordinates.clock.unix_ms(0) != start_unix_ms {
            self.coordinates.clock.restart(start_unix_ms);
            self.stamp = None;
        }
    }

    /// Appends the Feature of one row. The batch has the writer's `start_unix_ms`.
    #[inline]
    pub fn write(&mut self, batch: &Batch<'_>, row: usize, text: &mut Buffer) -> Result<(), Error> {
        let frame = batch.frame;
        if frame.is_faulty() || !batch.taken_unix_ms.is_empty() {
            return self.write_faulty(batch, row, text);
        }
        let state = self.rounding.in_crs(self.rounding.state(frame, row), false)?;
        self.open(&frame.roster, frame.drones()[row], (frame.seq, frame.t_ms), &state, text)?;
        if let Some(extent) = frame.extent(row) {
            write_extent(extent, text);
        }
        for (field, key) in &self.fields {
            text.push(key.as_bytes());
            frame.write_field(*field, row, text, Buffer::push_quoted)?;
        }
        self.close(text);
        Ok(())
    }

    /// The slower path, for a row that may have a time of its own or lack some properties.
    fn write_faulty(
        &mut self,
        batch: &Batch<'_>,
        row: usize,
        text: &mut Buffer,
    ) -> Result<(), Error> {
        let frame = batch.frame;
        let Provenance { seq, t_ms, missing, is_swapped, .. } = frame.provenance(row);
        let has = |property| !missing.contains(property);
        let state = self.rounding.in_crs(self.rounding.state(frame, row), is_swapped)?;
        self.faulty_coordinates.clock.restart(batch.unix_ms(row).saturating_sub_unsigned(t_ms));
        self.faulty_coordinates.clock.check(t_ms)?;

        self.identity.open_id(&frame.roster, frame.drones()[row], text);
        text.push(br#"","geometry":{"type":"Point","coordinates":"#);
        text.write(|out| self.faulty_coordinates.write_without(missing, &state, t_ms, out));
        self.identity.open_properties_without(missing, text);
        text.write(|out| {
            out.put(br#""seq":"#);
            out.unsigned(seq);
            out.put(br#","simulated":true"#);
            if has(Property::Time) {
                out.put(br#","time":""#);
                self.faulty_coordinates.clock.write(t_ms, out);
                out.put(b"\"");
            }
        });
        text.write(|out| {
            if has(Property::SpeedMps) {
                out.put(br#","speed_mps":"#);
                state.write_speed(out);
            }
            if has(Property::CourseDeg) {
                out.put(br#","course_deg":"#);
                state.write_course(out);
            }
        });
        for (field, key) in self.fields.iter().filter(|(field, _)| has((*field).into())) {
            text.push(key.as_bytes());
            frame.write_field(*field, row, text, Buffer::push_quoted)?;
        }
        if has(Property::User) {
            self.close(text)
        } else {
            text.push(b"}}")
        }
        Ok(())
    }

    /// Writes a Feature up to where its fields go. `state` is already in the `crs`.
    #[inline]
    pub fn open(
        &mut self,
        roster: &Roster,
        drone: DroneId,
        (seq, t_ms): (u64, u64),
        state: &RoundedState,
        text: &mut Buffer,
    ) -> Result<(), Error> {
        if self.stamp != Some((seq, t_ms)) {
            self.restamp(seq, t_ms)?;
        }
        self.identity.open_id(roster, drone, text);
        text.push(br#"","geometry":{"type":"Point","coordinates":"#);
        text.write(|out| self.coordinates.write(state, t_ms, out));
        self.identity.open_properties(text);
        text.push(self.stamp_text.as_bytes());
        text.write(|out| {
            out.put(br#","speed_mps":"#);
            state.write_speed(out);
            out.put(br#","course_deg":"#);
            state.write_course(out);
        });
        Ok(())
    }

    /// Writes the fields of a track that has only this vertex.
    pub fn write_fields(&self, fields: &TrackFields, vertex: Vertex, text: &mut Buffer) {
        if let Some(extent) = fields.extent_at(&vertex) {
            write_extent(extent, text);
        }
        for (index, (_, key)) in self.fields.iter().enumerate() {
            text.push(key.as_bytes());
            fields.write_list(index, &[vertex], false, text, Buffer::push_quoted);
        }
    }

    #[inline]
    pub fn close(&self, text: &mut Buffer) {
        self.identity.close(text);
    }

    fn restamp(&mut self, seq: u64, t_ms: u64) -> Result<(), Error> {
        self.coordinates.clock.check(t_ms)?;
        self.stamp = Some((seq, t_ms));
        self.stamp_text.clear();
        self.stamp_text.write(|out| {
            out.put(br#"","seq":"#);
            out.unsigned(seq);
            out.put(br#","simulated":true,"time":""#);
            self.coordinates.clock.write(t_ms, out);
            out.put(b"\"");
        });
        Ok(())
    }
}

fn write_extent(extent: RoundedExtent, text: &mut Buffer) {
    text.write(|out| {
        out.put(br#","drone_count":"#);
        extent.write_drone_count(out);
        out.put(br#","radius_m":"#);
        extent.write_radius(out);
    });
}

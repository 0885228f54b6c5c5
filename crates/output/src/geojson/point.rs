//! One drone at one time, as a Point Feature.

use swarmtrack_model::{Appearance, DroneId, Property, Provenance, Roster};

use super::feature::{Coordinates, Identity};
use crate::fields::Extras;
use crate::fix::{Fix, Rounding};
use crate::{Error, Field, Frame, Options, Text};

/// Writes the rows of one run's frames as Point Features, with nothing between them.
#[derive(Clone, Debug)]
pub struct PointWriter {
    rounding: Rounding,
    coordinates: Coordinates,
    identity: Identity,
    fields: Vec<Field>,
    start_unix_ms: i64,
    /// Its clock starts anew for each report that has a time of its own.
    marked: Coordinates,
    /// The `seq` and `t_ms` that `stamp_text` was written for. A frame's rows share it.
    stamp: Option<(u64, u64)>,
    stamp_text: Text,
}

impl PointWriter {
    /// Of the options it heeds `altitude`, `decimals`, `times`, `fields` and `crs`.
    pub fn new(options: &Options, start_unix_ms: i64) -> Result<Self, Error> {
        options.check()?;
        Ok(Self {
            rounding: Rounding::new(options),
            coordinates: Coordinates::new(options, start_unix_ms),
            identity: Identity::default(),
            fields: options.fields.clone(),
            start_unix_ms,
            marked: Coordinates::new(options, start_unix_ms),
            stamp: None,
            stamp_text: Text::default(),
        })
    }

    /// Appends the Feature of one row.
    #[inline]
    pub fn write(&mut self, frame: &Frame, row: usize, text: &mut Text) -> Result<(), Error> {
        if let Some(provenance) = frame.provenance.get(row) {
            let unix_ms = self.start_unix_ms.saturating_add_unsigned(provenance.t_ms);
            return self.write_at(frame, row, unix_ms, text);
        }
        let fix = self.rounding.fix(frame, row);
        self.open(&frame.roster, frame.drones()[row], (frame.seq, frame.t_ms), &fix, text)?;
        if !self.fields.is_empty() {
            self.write_fields(&frame.extras[row], frame.appearances(&self.fields)?, text);
        }
        self.close(text);
        Ok(())
    }

    /// The same for a row that was taken at `unix_ms`, to which its clock's skew is added.
    pub fn write_at(
        &mut self,
        frame: &Frame,
        row: usize,
        unix_ms: i64,
        text: &mut Text,
    ) -> Result<(), Error> {
        let Provenance { seq, t_ms, skew_ms, missing, is_swapped, .. } = frame.provenance(row);
        let has = |property| !missing.contains(property);
        let fix = self.rounding.in_crs(self.rounding.fix(frame, row), is_swapped)?;
        self.marked.clock.restart(unix_ms.saturating_add(skew_ms).saturating_sub_unsigned(t_ms));
        self.marked.clock.check(t_ms)?;

        self.identity.open_id(&frame.roster, frame.drones()[row], text);
        text.push(br#"","geometry":{"type":"Point","coordinates":"#);
        text.write(|pen| self.marked.write_without(missing, &fix, t_ms, pen));
        self.identity.open_properties_without(missing, text);
        text.write(|pen| {
            pen.put(br#""seq":"#);
            pen.unsigned(seq);
            pen.put(br#","simulated":true"#);
            if has(Property::Time) {
                pen.put(br#","time":""#);
                self.marked.clock.write(t_ms, pen);
                pen.put(b"\"");
            }
        });
        text.write(|pen| {
            if has(Property::SpeedMps) {
                pen.put(br#","speed_mps":"#);
                fix.write_speed(pen);
            }
            if has(Property::CourseDeg) {
                pen.put(br#","course_deg":"#);
                fix.write_course(pen);
            }
        });
        for &field in self.fields.iter().filter(|field| has(field.property())) {
            write_field(field, &frame.extras[row], frame.appearances(&self.fields)?, text);
        }
        if has(Property::User) {
            self.close(text)
        } else {
            text.push(b"}}")
        }
        Ok(())
    }

    /// Writes a Feature up to where its fields go.
    #[inline]
    pub(crate) fn open(
        &mut self,
        roster: &Roster,
        drone: DroneId,
        (seq, t_ms): (u64, u64),
        fix: &Fix,
        text: &mut Text,
    ) -> Result<(), Error> {
        let fix = &self.rounding.in_crs(*fix, false)?;
        if self.stamp != Some((seq, t_ms)) {
            self.restamp(seq, t_ms)?;
        }
        self.identity.open_id(roster, drone, text);
        text.push(br#"","geometry":{"type":"Point","coordinates":"#);
        text.write(|pen| self.coordinates.write(fix, t_ms, pen));
        self.identity.open_properties(text);
        text.push(self.stamp_text.as_bytes());
        text.write(|pen| {
            pen.put(br#","speed_mps":"#);
            fix.write_speed(pen);
            pen.put(br#","course_deg":"#);
            fix.write_course(pen);
        });
        Ok(())
    }

    pub(crate) fn write_fields(
        &self,
        extras: &Extras,
        appearances: &[Appearance],
        text: &mut Text,
    ) {
        for &field in &self.fields {
            write_field(field, extras, appearances, text);
        }
    }

    #[inline]
    pub(crate) fn close(&self, text: &mut Text) {
        self.identity.close(text);
    }

    fn restamp(&mut self, seq: u64, t_ms: u64) -> Result<(), Error> {
        self.coordinates.clock.check(t_ms)?;
        self.stamp = Some((seq, t_ms));
        self.stamp_text.clear();
        self.stamp_text.write(|pen| {
            pen.put(br#"","seq":"#);
            pen.unsigned(seq);
            pen.put(br#","simulated":true,"time":""#);
            self.coordinates.clock.write(t_ms, pen);
            pen.put(b"\"");
        });
        Ok(())
    }
}

fn write_field(field: Field, extras: &Extras, appearances: &[Appearance], text: &mut Text) {
    for piece in [",\"", field.keyword(), "\":"] {
        text.push(piece.as_bytes());
    }
    field.write(extras, appearances, text);
}

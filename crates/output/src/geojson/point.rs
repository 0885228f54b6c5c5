//! One drone at one time, as a Point Feature.

use swarmtrack_model::{DroneId, Roster};

use super::feature::{Coordinates, Identity, write_course, write_speed};
use crate::fix::{Fix, Rounding};
use crate::{Error, Frame, Options, Text};

/// Writes the rows of one run's frames as Point Features, with nothing between them.
#[derive(Clone, Debug)]
pub struct PointWriter {
    rounding: Rounding,
    coordinates: Coordinates,
    identity: Identity,
    /// The `seq` and `t_ms` that `stamp_text` was written for. A frame's rows share it.
    stamp: Option<(u64, u64)>,
    stamp_text: Text,
}

impl PointWriter {
    /// Of the options it heeds `altitude`, `decimals` and `times`.
    pub fn new(options: &Options, start_unix_ms: i64) -> Result<Self, Error> {
        options.check()?;
        Ok(Self {
            rounding: Rounding::new(options),
            coordinates: Coordinates::new(options, start_unix_ms),
            identity: Identity::default(),
            stamp: None,
            stamp_text: Text::default(),
        })
    }

    /// Appends the Feature of one row.
    #[inline]
    pub fn write(&mut self, frame: &Frame, row: usize, text: &mut Text) -> Result<(), Error> {
        let fix = self.rounding.fix(frame, row);
        self.write_fix(&frame.roster, frame.drones()[row], (frame.seq, frame.t_ms), &fix, text)
    }

    #[inline]
    pub(crate) fn write_fix(
        &mut self,
        roster: &Roster,
        drone: DroneId,
        (seq, t_ms): (u64, u64),
        fix: &Fix,
        text: &mut Text,
    ) -> Result<(), Error> {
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
            write_speed(fix, pen);
            pen.put(br#","course_deg":"#);
            write_course(fix, pen);
        });
        self.identity.close(text);
        Ok(())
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

//! Reports as comma-separated values, which a spreadsheet can open without running any of them.

use swarmtrack_model::Property;

use crate::clock::Clock;
use crate::fix::{Digits, Rounding};
use crate::{Error, Field, Frame, Options, Text};

/// The line of headings.
pub(crate) fn head(options: &Options) -> String {
    let is_projected = options.crs.is_some_and(|crs| !crs.is_geographic);
    let position = if is_projected { "y,x" } else { "lat,lon" };
    let fields: String = options.fields.iter().flat_map(|field| [",", field.keyword()]).collect();
    format!("time,seq,drone,flock,{position},alt_m,speed_mps,course_deg{fields}\n")
}

/// Writes rows with the digits that their Points have. What a fault left out is an empty cell.
#[derive(Clone, Debug)]
pub(crate) struct RowWriter {
    rounding: Rounding,
    digits: Digits,
    fields: Vec<Field>,
    start_unix_ms: i64,
    clock: Clock,
    name: String,
}

impl RowWriter {
    pub fn new(options: &Options, start_unix_ms: i64) -> Self {
        Self {
            rounding: Rounding::new(options),
            digits: Digits::new(options),
            fields: options.fields.clone(),
            start_unix_ms,
            clock: Clock::new(start_unix_ms),
            name: String::new(),
        }
    }

    pub fn write(&mut self, frame: &Frame, row: usize, text: &mut Text) -> Result<(), Error> {
        let (provenance, drone) = (frame.provenance(row), frame.drones()[row]);
        let has = |property| !provenance.missing.contains(property);
        let fix = self.rounding.in_crs(self.rounding.fix(frame, row), provenance.is_swapped)?;
        self.clock.restart(self.start_unix_ms.saturating_add(provenance.skew_ms));
        self.clock.check(provenance.t_ms)?;
        text.write(|pen| {
            if has(Property::Time) {
                self.clock.write(provenance.t_ms, pen);
            }
            pen.put(b",");
            pen.unsigned(provenance.seq);
        });
        for property in [Property::Drone, Property::Flock] {
            self.name.clear();
            match property {
                _ if !has(property) => {}
                Property::Drone => frame.roster.write_drone_name(drone, &mut self.name),
                _ => frame.roster.write_flock_name(drone.flock, &mut self.name),
            }
            text.push(b",");
            write_words(&self.name, text);
        }
        text.write(|pen| {
            for coordinate in [fix.lat, fix.lon] {
                pen.put(b",");
                self.digits.horizontal(coordinate, pen);
            }
            pen.put(b",");
            if has(Property::AltM) {
                self.digits.height(fix.height, pen);
            }
            pen.put(b",");
            if has(Property::SpeedMps) {
                fix.write_speed(pen);
            }
            pen.put(b",");
            if has(Property::CourseDeg) {
                fix.write_course(pen);
            }
        });
        for field in &self.fields {
            let (extras, appearances) = (&frame.extras[row], frame.appearances(&self.fields)?);
            text.push(b",");
            match field {
                _ if !has(field.property()) => {}
                Field::Shape => write_words(&appearances[extras.appearance as usize].shape, text),
                Field::Color => write_words(&appearances[extras.appearance as usize].color, text),
                _ => field.write(extras, appearances, text),
            }
        }
        text.push(b"\n");
        Ok(())
    }
}

/// Appends a cell of the user's own text.
///
/// A spreadsheet takes some first letters for a formula, quoted or not, unless an apostrophe comes
/// before them. Text that begins with an apostrophe gets one too, so dropping one always undoes it.
fn write_words(words: &str, text: &mut Text) {
    const FORMULA_STARTS: [char; 9] = ['=', '+', '-', '@', '＝', '＋', '－', '＠', '\''];
    let is_formula = words.trim_start().starts_with(FORMULA_STARTS);
    let guard = if is_formula || words.starts_with(['\t', '\r']) { "'" } else { "" };
    // In some countries, spreadsheets split at semicolons or tabs.
    if words.bytes().any(|byte| matches!(byte, b',' | b'"' | b';' | ..b' ')) {
        text.push(format!("\"{guard}{}\"", words.replace('"', "\"\"")).as_bytes());
    } else {
        text.push(guard.as_bytes());
        text.push(words.as_bytes());
    }
}

//! Reports as comma-separated values, which a spreadsheet can open without running any of them.

use swarmtrack_model::Property;

use super::{FileContext, FileEncoders, FileSpec, PointsSpec};
use crate::encoder::{Batch, Encoder, Output};
use crate::rounding::{Digits, Rounding};
use crate::time::TimeFormatter;
use crate::{Buffer, Error, Field, Options};

pub(super) const FILE: FileSpec = FileSpec {
    has_columns: true,
    head: |options, _| headings(options),
    // Without a charset, many clients read text as Latin-1.
    ..FileSpec::new(
        "text/csv; charset=utf-8",
        &["csv"],
        FileEncoders::Points(PointsSpec::stateless(|context| Box::new(RowEncoder::new(context)))),
    )
};

fn headings(options: &Options) -> String {
    let is_projected = options.crs.is_some_and(|crs| !crs.is_geographic);
    let position = if is_projected { "y,x" } else { "lat,lon" };
    let fields: String = options.fields.iter().flat_map(|field| [",", field.keyword()]).collect();
    format!("time,seq,drone,flock,{position},alt_m,speed_mps,course_deg{fields}\n")
}

/// Writes rows with the digits that their Points have. What a fault left out is an empty cell.
struct RowEncoder {
    rounding: Rounding,
    digits: Digits,
    fields: Vec<Field>,
    clock: TimeFormatter,
    name: String,
}

impl Encoder for RowEncoder {
    fn encode(&mut self, batch: &Batch<'_>, output: &mut Output) -> Result<(), Error> {
        batch.rows.iter().try_for_each(|&row| self.write(batch, row, &mut output.buffer))
    }
}

impl RowEncoder {
    fn new(FileContext { options, start_unix_ms, .. }: &FileContext) -> Self {
        Self {
            rounding: Rounding::new(options),
            digits: Digits::new(options),
            fields: options.fields.clone(),
            clock: TimeFormatter::new(*start_unix_ms),
            name: String::new(),
        }
    }

    fn write(&mut self, batch: &Batch<'_>, row: usize, text: &mut Buffer) -> Result<(), Error> {
        let frame = batch.frame;
        let (provenance, drone) = (frame.provenance(row), frame.drones()[row]);
        let has = |property| !provenance.missing.contains(property);
        let state = self.rounding.in_crs(self.rounding.state(frame, row), provenance.is_swapped)?;
        self.clock.restart(batch.unix_ms(row).saturating_sub_unsigned(provenance.t_ms));
        self.clock.check(provenance.t_ms)?;
        text.write(|out| {
            if has(Property::Time) {
                self.clock.write(provenance.t_ms, out);
            }
            out.put(b",");
            out.unsigned(provenance.seq);
        });
        for property in [Property::Drone, Property::Flock] {
            self.name.clear();
            match property {
                _ if !has(property) => {}
                Property::Drone => frame.roster.write_drone_name(drone, &mut self.name),
                _ => frame.roster.write_flock_name(drone.flock, &mut self.name),
            }
            text.push(b",");
            write_text(text, &self.name);
        }
        text.write(|out| {
            for coordinate in [state.lat, state.lon] {
                out.put(b",");
                self.digits.horizontal(coordinate, out);
            }
            out.put(b",");
            if has(Property::AltM) {
                self.digits.height(state.height, out);
            }
            out.put(b",");
            if has(Property::SpeedMps) {
                state.write_speed(out);
            }
            out.put(b",");
            if has(Property::CourseDeg) {
                state.write_course(out);
            }
        });
        for &field in &self.fields {
            text.push(b",");
            if has(field.into()) {
                frame.write_field(field, row, text, write_text)?;
            }
        }
        text.push(b"\n");
        Ok(())
    }
}

/// Appends a cell of the user's own text.
///
/// A spreadsheet runs a cell that starts with `=` or a similar character as a formula, even in quotes,
/// so such text gets a leading apostrophe. So does text that already starts with one: a reader can
/// then always remove one leading apostrophe to get the original.
fn write_text(text: &mut Buffer, value: &str) {
    const FORMULA_STARTS: [char; 9] = ['=', '+', '-', '@', '＝', '＋', '－', '＠', '\''];
    let is_formula = value.trim_start().starts_with(FORMULA_STARTS);
    let guard = if is_formula || value.starts_with(['\t', '\r']) { "'" } else { "" };
    // In some countries, spreadsheets split at semicolons or tabs.
    if value.bytes().any(|byte| matches!(byte, b',' | b'"' | b';' | ..b' ')) {
        text.push(format!("\"{guard}{}\"", value.replace('"', "\"\"")).as_bytes());
    } else {
        text.push(guard.as_bytes());
        text.push(value.as_bytes());
    }
}

//! Reports or waypoints as comma-separated values, which a spreadsheet can open without running any of them.

use swarmtrack_model::{DroneId, Missing, Property, Roster};

use super::{FileContext, FileEncoders, FileSpec, PointsSpec};
use crate::encoder::{Batch, Encoder, Output};
use crate::lines::{LineId, Piece, Restore, TrackEncoder};
use crate::rounding::{Digits, RoundedExtent, RoundedState, Rounding};
use crate::time::TimeFormatter;
use crate::{Buffer, Error, Field, Options, table};

pub(super) const FILE: FileSpec = FileSpec {
    has_columns: true,
    head: |options, _| headings(options),
    // Without a charset, many clients read text as Latin-1.
    ..FileSpec::new(
        "text/csv; charset=utf-8",
        &["csv"],
        FileEncoders::PointsOrWaypoints(
            PointsSpec::stateless(|context| Box::new(RowEncoder::new(context))),
            |context| Box::new(WaypointEncoder::new(context)),
        ),
    )
};

fn headings(options: &Options) -> String {
    let mut names = Vec::from_iter(table::layout(options).into_iter().map(|(name, _)| name));
    names.extend(options.is_thinned().then_some("leg_speed_mps"));
    names.join(",") + "\n"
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
        write_names(&frame.roster, drone, provenance.missing, &mut self.name, text);
        write_state(&state, frame.extent(row), provenance.missing, self.digits, text);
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

/// Writes a thinned line as a row for each waypoint.
#[derive(Debug)]
struct WaypointEncoder {
    digits: Digits,
    field_count: usize,
    clock: TimeFormatter,
    /// The cells that name the line's drone and flock.
    names: Buffer,
}

impl WaypointEncoder {
    fn new(FileContext { options, start_unix_ms, .. }: &FileContext) -> Self {
        Self {
            digits: Digits::new(options),
            field_count: options.fields.len(),
            clock: TimeFormatter::new(*start_unix_ms),
            names: Buffer::default(),
        }
    }
}

impl TrackEncoder for WaypointEncoder {
    fn open(&mut self, LineId { roster, drone, .. }: LineId<'_>, _: &mut Buffer) {
        self.names.clear();
        write_names(roster, drone, Missing::default(), &mut String::new(), &mut self.names);
    }

    fn extend(&mut self, piece: Piece<'_>, text: &mut Buffer) {
        for (index, vertex) in piece.vertices.iter().enumerate() {
            text.write(|out| {
                self.clock.write(vertex.t_ms, out);
                out.put(b",");
                out.unsigned(piece.seq(vertex));
            });
            text.push(self.names.as_bytes());
            let extent = piece.fields.extent_at(vertex);
            write_state(&vertex.state, extent, Missing::default(), self.digits, text);
            for field in 0..self.field_count {
                piece.fields.write_list(field, &[*vertex], true, text, write_text);
            }
            text.write(|out| {
                out.put(b",");
                if let Some(speed) = piece.leg_speed_to(index) {
                    out.fixed::<2>(speed, 2);
                }
                out.put(b"\n");
            });
        }
    }

    fn close(&mut self, _: Option<i64>, _: &mut Buffer, _: &mut Restore<'_>) -> Result<(), Error> {
        Ok(())
    }
}

/// Appends the cells `drone` and `flock`, or only `flock` for a whole one. `name` is scratch memory.
#[inline(always)]
fn write_names(
    roster: &Roster,
    drone: DroneId,
    missing: Missing,
    name: &mut String,
    text: &mut Buffer,
) {
    if !drone.is_whole_flock() {
        name.clear();
        if !missing.contains(Property::Drone) {
            roster.write_drone_name(drone, name);
        }
        text.push(b",");
        write_text(text, name);
    }
    name.clear();
    if !missing.contains(Property::Flock) {
        roster.write_flock_name(drone.flock, name);
    }
    text.push(b",");
    write_text(text, name);
}

/// Appends the cells from the position to the course, and then a whole flock's size.
#[inline(always)]
fn write_state(
    state: &RoundedState,
    extent: Option<RoundedExtent>,
    missing: Missing,
    digits: Digits,
    text: &mut Buffer,
) {
    text.write(|out| {
        for coordinate in [state.lat, state.lon] {
            out.put(b",");
            digits.horizontal(coordinate, out);
        }
        out.put(b",");
        if !missing.contains(Property::AltM) {
            digits.height(state.height, out);
        }
        out.put(b",");
        if !missing.contains(Property::SpeedMps) {
            state.write_speed(out);
        }
        out.put(b",");
        if !missing.contains(Property::CourseDeg) {
            state.write_course(out);
        }
    });
    if let Some(extent) = extent {
        text.write(|out| {
            out.put(b",");
            extent.write_drone_count(out);
            out.put(b",");
            extent.write_radius(out);
        });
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

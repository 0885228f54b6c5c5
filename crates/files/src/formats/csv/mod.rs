//! A table with latitude and longitude columns, as a spreadsheet or a logger saves it.

mod columns;

use std::collections::HashMap;

use csv::{ReaderBuilder, StringRecord, Trim};
use swarmtrack_input::{Tally, quote, spells};

use self::columns::{Column, Columns};
use crate::contents::{Contents, Feature, Line, Position, Source, Waypoint, parse_number};
use crate::tree::{circle, number};

/// How many rows of titles and notes may come before the header.
const MAX_TITLE_ROWS: usize = 100;

/// A slower leg is a hover, which as a speed would never end.
const LEAST_SPEED_MPS: f64 = 0.1;

/// Reads a table. It is `None` if no row is a header with both columns.
pub fn read(text: &str) -> Result<Option<Contents>, String> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let mut start = 0;
    for (line, line_number) in text.split_inclusive('\n').zip(1..).take(MAX_TITLE_ROWS) {
        for delimiter in *b",;\t|" {
            let Some(Ok(header)) = records(line, delimiter).next() else { continue };
            let columns =
                Columns::find(&header).map_err(|why| Source::line(line_number).says(why))?;
            if let Some(columns) = columns {
                let table = Table { columns, header, line_number };
                return table.read(&text[start + line.len()..], delimiter).map(Some);
            }
        }
        start += line.len();
    }
    Ok(None)
}

fn records(text: &str, delimiter: u8) -> impl Iterator<Item = csv::Result<StringRecord>> {
    let mut builder = ReaderBuilder::new();
    builder.has_headers(false).flexible(true).trim(Trim::All).delimiter(delimiter);
    builder.from_reader(text.as_bytes()).into_records()
}

struct Table {
    columns: Columns,
    header: StringRecord,
    /// The header's.
    line_number: usize,
}

/// The rows of one drone, or of a table that names none.
#[derive(Default)]
struct Track {
    name: String,
    waypoints: Vec<Waypoint>,
    without_position: Tally,
    /// The speed of the leg that starts at its last waypoint.
    next_speed_mps: Option<f64>,
}

impl Table {
    fn read(&self, rows: &str, delimiter: u8) -> Result<Contents, String> {
        let (mut tracks, mut indexes) = (Vec::<Track>::new(), HashMap::new());
        let (mut features, mut totals) = (Vec::new(), None);
        for record in records(rows, delimiter) {
            let cells = record.map_err(|error| format!("is broken CSV: {error}"))?;
            // The library places a record at the start of the blank lines before it.
            let (line, byte) = cells.position().map_or((1, 0), |it| (it.line(), it.byte()));
            let blank_lines =
                rows.as_bytes().iter().skip(byte as usize).take_while(|it| **it == b'\n').count();
            let source = Source::line(self.line_number + line as usize + blank_lines);
            let is_comment = cells.get(0).is_some_and(|it| it.starts_with("# "));
            if cells.iter().all(str::is_empty) || cells == self.header || is_comment {
                continue;
            }
            totals = cells.iter().any(|it| spells(it, "total")).then(|| source.clone());
            let row = Row { table: self, cells: &cells };
            let name = row.text(self.columns.drone).unwrap_or_default();
            let index = *indexes.entry(name.to_owned()).or_insert(tracks.len());
            if index == tracks.len() {
                tracks.push(Track { name: name.into(), ..Track::default() });
            }
            row.add_to(&mut tracks[index], &mut features, &source)
                .map_err(|why| source.says(why))?;
        }
        if let Some(last_row) = totals {
            return Err(last_row.says("the last row looks like totals; remove it"));
        }
        for Track { name, waypoints, without_position, .. } in tracks {
            let source =
                waypoints.first().map_or(Source::line(self.line_number), |it| it.source.clone());
            let mut line = Line::recorded(waypoints, without_position);
            line.warnings.extend(self.columns.warnings.iter().cloned());
            let mut feature =
                Feature::of_line(source, Some(&*name).filter(|it| !it.is_empty()), line);
            if self.columns.radius.is_some() {
                feature.geometries.clear();
            }
            features.push(feature);
        }
        Ok(Contents::new("csv", features))
    }
}

struct Row<'r> {
    table: &'r Table,
    cells: &'r StringRecord,
}

impl Row<'_> {
    /// Adds its waypoint to a track, and its circle, if it has a radius, to `circles`.
    fn add_to(
        &self,
        track: &mut Track,
        circles: &mut Vec<Feature>,
        source: &Source,
    ) -> Result<(), String> {
        let (columns, width) = (&self.table.columns, self.table.header.len());
        if self.cells.iter().skip(width).any(|cell| !cell.is_empty()) {
            return Err(format!(
                "has {} cells, but the header has {width}; with decimal commas, save it with \
                 semicolons between the cells",
                self.cells.len()
            ));
        }
        let position = match (self.number(Some(columns.lon))?, self.number(Some(columns.lat))?) {
            (Some(lon), Some(lat)) => Position::new(lon, lat)?,
            (None, None) => {
                track.without_position.add(source);
                return Ok(());
            }
            _ => return Err("has only one of latitude and longitude".into()),
        };
        let height = self.number(columns.height)?.map(columns.above);
        let mut waypoint = Waypoint::new(source.clone(), position, height);
        waypoint.speed_mps = self.number(columns.speed)?.filter(|it| *it >= LEAST_SPEED_MPS);
        if columns.speed_is_onward {
            std::mem::swap(&mut waypoint.speed_mps, &mut track.next_speed_mps);
        }
        waypoint.wait_s = self.number(columns.wait)?.unwrap_or_default();
        for &(kind, parameter) in &columns.actions {
            if self.number(Some(kind))? == Some(0.0) {
                waypoint.wait_s += self.number(Some(parameter))?.unwrap_or_default();
            }
        }
        track.waypoints.push(waypoint);
        if let Some(radius_m) = self.number(columns.radius)? {
            let geometries = vec![circle(position.flat(), number(radius_m))];
            circles.push(Feature {
                geometries,
                ..Feature::named(source.clone(), self.text(columns.name))
            });
        }
        Ok(())
    }

    /// A cell that is not blank. An apostrophe before it only keeps a spreadsheet from changing it.
    fn text(&self, column: Option<Column>) -> Option<&str> {
        let cell = self.cells.get(column?.index)?;
        Some(cell.strip_prefix('\'').unwrap_or(cell)).filter(|it| !it.is_empty())
    }

    /// A cell's number in degrees, meters or seconds, with a decimal point or a decimal comma.
    fn number(&self, column: Option<Column>) -> Result<Option<f64>, String> {
        const BLANKS: [&str; 6] = ["nan", "na", "n/a", "#n/a", "null", "none"];
        let (Some(cell), Some(column)) = (self.text(column), column) else { return Ok(None) };
        if BLANKS.iter().any(|it| cell.eq_ignore_ascii_case(it)) {
            return Ok(None);
        }
        let refuse = |why| {
            format!("{} under {} {why}", quote(cell), quote(&self.table.header[column.index]))
        };
        let columns = &self.table.columns;
        let is_degrees = column == columns.lat || column == columns.lon;
        // The row's position shows which mark is the decimal one.
        let has_decimal_commas = [columns.lat, columns.lon]
            .iter()
            .any(|it| self.text(Some(*it)).is_some_and(|it| it.contains(',')));
        let other_mark = if has_decimal_commas { '.' } else { ',' };
        if !is_degrees && cell.rsplit_once(other_mark).is_some_and(|(_, digits)| digits.len() == 3)
        {
            return Err(refuse("may have a thousands separator; write it without one"));
        }
        match parse_number(&cell.trim_end_matches('°').replacen(',', ".", 1)) {
            Ok(number) => Ok(Some(number * column.scale)),
            Err(_) if is_degrees => Err(refuse("is not in decimal degrees, such as -47.3769")),
            Err(_) => Err(refuse(
                "is not a plain number; leave out thousands separators, and put a unit in the header",
            )),
        }
    }
}

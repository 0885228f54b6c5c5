//! CSV and its relatives. The header is the first line that names the columns, so a title above it
//! does no harm, and that line also shows which separator is used.

use std::io::Read;

use csv::{ByteRecord, Reader, ReaderBuilder, Terminator};

use super::{Column, Header, Layout, Row, Rows};

const SEPARATORS: [u8; 4] = *b",;\t|";

/// The header is among this many first rows.
const MAX_TITLE_ROWS: usize = 30;

/// A row is held in memory, and a quote that is never closed would make one of the whole file.
const MAX_CELL_BYTES: usize = 4096;

struct Dialect {
    separator: u8,
    /// How many rows come before the header.
    title_rows: usize,
    headings: Vec<String>,
    header: Header,
}

fn reader<R: Read>(source: R, separator: u8, line_end: u8) -> Reader<R> {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(separator).terminator(Terminator::Any(line_end));
    builder.has_headers(false).flexible(true).from_reader(source)
}

/// The row and the separator that give the most of the required columns.
fn find_dialect(head: &[u8], line_end: u8, layout: &Layout) -> Result<Dialect, String> {
    let mut candidates = Vec::new();
    for separator in SEPARATORS {
        let records = reader(head, separator, line_end).into_byte_records().take(MAX_TITLE_ROWS);
        for (title_rows, record) in records.map_while(Result::ok).enumerate() {
            let heading = |cell| unquoted(String::from_utf8_lossy(cell).trim()).to_owned();
            let headings: Vec<_> = record.iter().map(heading).collect();
            let header = Header::find(&headings, layout)?;
            candidates.push(Dialect { separator, title_rows, headings, header });
        }
    }
    let rank =
        |it: &Dialect| (it.header.missing(layout).len(), it.headings.len() < 2, it.title_rows);
    let best = candidates.into_iter().min_by_key(rank).ok_or("has no header row")?;
    best.header.check(&best.headings, layout)?;
    Ok(best)
}

/// The library keeps the quotes of a cell that has a space before them.
fn unquoted(cell: &str) -> &str {
    cell.strip_prefix('"').and_then(|inside| inside.strip_suffix('"')).unwrap_or(cell)
}

pub(super) fn read(
    head: &[u8],
    rest: impl Read,
    layout: &Layout,
    rows: &mut Rows,
) -> Result<Header, String> {
    // With one byte for a line's end, and one after the last line, the library's count of lines is
    // right after each row. The CR of a CRLF is trimmed with its cell.
    let line_end = [if head.contains(&b'\n') { b'\n' } else { b'\r' }];
    let dialect = find_dialect(head, line_end[0], layout)?;
    let mut reader = reader(head.chain(rest).chain(&line_end[..]), dialect.separator, line_end[0]);
    let (mut record, mut to_skip) = (ByteRecord::new(), dialect.title_rows + 1);
    while !rows.is_full()
        && reader.read_byte_record(&mut record).map_err(|it| format!("cannot be read: {it}"))?
    {
        if to_skip > 0 {
            to_skip -= 1;
        } else if !record.as_slice().trim_ascii().is_empty() {
            let line = (reader.position().line() - 1).max(reader.position().record());
            if let Err(message) = dialect.row(&record, line).and_then(|row| (rows.take)(&row)) {
                rows.problems.push(format!("line {line}: {message}"));
            }
        }
    }
    Ok(dialect.header)
}

impl Dialect {
    fn row<'a>(&self, record: &'a ByteRecord, number: u64) -> Result<Row<'a>, String> {
        let width = self.headings.len();
        if record.iter().skip(width).any(|cell| !cell.trim_ascii().is_empty()) {
            return Err(format!(
                "has {} cells, but the header has {width}; put a cell that holds the separator \
                 or a decimal comma in double quotes",
                record.len()
            ));
        }
        let mut cells = [""; Column::COUNT];
        for (column, place) in self.header.places.iter().enumerate() {
            let Some(bytes) = place.and_then(|place| record.get(place)) else { continue };
            let name = Column::NAMES[column];
            if bytes.len() > MAX_CELL_BYTES {
                return Err(format!(
                    "{name} has over {MAX_CELL_BYTES} bytes; is a quote left open?"
                ));
            }
            let text = str::from_utf8(bytes)
                .map_err(|_| format!("{name} is not UTF-8; save the file as UTF-8"))?;
            cells[column] = if text.starts_with(' ') { unquoted(text.trim()) } else { text.trim() };
        }
        Ok(Row { number, cells, has_decimal_commas: self.separator == b';' })
    }
}

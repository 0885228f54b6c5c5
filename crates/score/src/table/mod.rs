//! Reads the rows that a platform exported, as CSV, JSON or NDJSON, one at a time.

mod delimited;
mod json;
mod times;

use std::io::{self, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use swarmtrack_input::{Error, Problem, quote, spells};

pub(crate) use self::times::TimeReader;
use crate::clock::Time;
use crate::refusal;

/// A file's format and header must show within this much of it.
const HEAD_BYTES: u64 = 64 * 1024;

/// Reading stops at this many bad rows.
const MAX_PROBLEMS: usize = 10;

/// How databases and spreadsheets write that a number or a time is absent.
const NULLS: [&str; 6] = ["", "null", "\\N", "NA", "N/A", "NaN"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Column {
    Kind,
    Time,
    FlightTime,
    Drone,
    OtherDrone,
    Zone,
    Name,
    Lat,
    Lon,
    AltM,
}

impl Column {
    const COUNT: usize = 10;
    pub const NAMES: [&str; Self::COUNT] =
        ["kind", "time", "t_s", "drone", "other_drone", "zone", "name", "lat", "lon", "alt_m"];
    const ALL: [Self; Self::COUNT] = {
        use Column::*;
        [Kind, Time, FlightTime, Drone, OtherDrone, Zone, Name, Lat, Lon, AltM]
    };

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    /// The column that has this name of ours.
    pub fn named(word: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|column| spells(word, column.name()))
    }
}

/// A heading or a kind in the form that is compared: `Other Drone` becomes `other_drone`.
pub(crate) fn plain_word(text: &str) -> String {
    text.trim().to_lowercase().replace([' ', '-', '\u{a0}'], "_")
}

/// UTF-8, or UTF-16 with a byte order mark, as UTF-8.
pub(crate) fn text_reader(source: impl Read) -> impl Read {
    let mut decoder = DecodeReaderBytesBuilder::new();
    BufReader::new(decoder.utf8_passthru(true).strip_bom(true).build(source))
}

/// What a file is expected to hold.
pub(crate) struct Layout<'a> {
    /// `alerts` or `tracks`.
    pub path: &'static str,
    /// Besides one of the two columns of time.
    pub required: &'a [Column],
    /// The platform's own names for columns.
    pub renamed: &'a [(Column, String)],
}

/// Which of a file's headings holds each column.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Header {
    places: [Option<usize>; Column::COUNT],
    is_renamed: [bool; Column::COUNT],
}

impl Header {
    fn find(headings: &[impl AsRef<str>], layout: &Layout) -> Result<Self, String> {
        let words: Vec<String> = headings.iter().map(|it| plain_word(it.as_ref())).collect();
        let mut header = Self::default();
        let only = |is_meant: &dyn Fn(&str) -> bool| {
            let mut places = (0..words.len()).filter(|&place| is_meant(&words[place]));
            match [places.next(), places.next()] {
                [Some(first), Some(second)] => {
                    let [first, second] = [first, second].map(|it| quote(headings[it].as_ref()));
                    Err(format!("the columns {first} and {second} mean the same; remove one"))
                }
                [place, _] => Ok(place),
            }
        };
        for (column, theirs) in layout.renamed {
            let theirs = plain_word(theirs);
            if let Some(place) = only(&|word| word == theirs)? {
                header.places[*column as usize] = Some(place);
                header.is_renamed[*column as usize] = true;
            }
        }
        let renamed = header.places;
        for column in Column::ALL.into_iter().filter(|&it| renamed[it as usize].is_none()) {
            // With `drone=name`, the heading `name` is not also the name of a rule.
            header.places[column as usize] = only(&|word| spells(word, column.name()))?
                .filter(|place| !renamed.contains(&Some(*place)));
        }
        if header.is_renamed(Column::Time) && !header.is_renamed(Column::FlightTime) {
            header.places[Column::FlightTime as usize] = None;
        }
        Ok(header)
    }

    pub fn has(&self, column: Column) -> bool {
        self.places[column as usize].is_some()
    }

    /// Whether the file has it under the platform's own name.
    pub fn is_renamed(&self, column: Column) -> bool {
        self.is_renamed[column as usize]
    }

    fn missing(&self, layout: &Layout) -> Vec<&'static str> {
        let absent = layout.required.iter().filter(|&&it| !self.has(it)).map(|it| it.name());
        let has_time = self.has(Column::Time) || self.has(Column::FlightTime);
        absent.chain((!has_time).then_some("time")).collect()
    }

    /// Says what is missing from these headings, if anything is.
    fn check(&self, headings: &[impl AsRef<str>], layout: &Layout) -> Result<(), String> {
        let missing = self.missing(layout);
        let Some(first) = missing.first() else { return Ok(()) };
        let found = Vec::from_iter(headings.iter().take(20).map(|it| quote(it.as_ref())));
        Err(format!(
            "has no column {} among {}; name yours with the setting columns, as in {first}=my_{first}",
            missing.join(" or "),
            found.join(", ")
        ))
    }
}

/// One row's cells, trimmed. One that is absent is empty.
pub(crate) struct Row<'a> {
    /// Its line in a CSV file, or its position among JSON objects, from 1.
    pub number: u64,
    cells: [&'a str; Column::COUNT],
    /// Whether `1,234` is a decimal fraction, as it is between semicolons.
    has_decimal_commas: bool,
}

impl Row<'_> {
    pub fn text(&self, column: Column) -> &str {
        self.cells[column as usize]
    }

    fn value(&self, column: Column) -> Option<&str> {
        Some(self.text(column)).filter(|text| !NULLS.iter().any(|it| it.eq_ignore_ascii_case(text)))
    }

    pub fn number(&self, column: Column) -> Result<Option<f64>, String> {
        let Some(text) = self.value(column) else { return Ok(None) };
        self.parse_number(text).map(Some).ok_or_else(|| {
            format!("{} must be a number such as 1234.5, not {}", column.name(), quote(text))
        })
    }

    fn parse_number(&self, text: &str) -> Option<f64> {
        let respelled = || {
            let may_be_thousands = text.rsplit_once(',').is_some_and(|(_, end)| end.len() == 3);
            let plain = text.replace(',', ".").replace('−', "-");
            plain.parse().ok().filter(|_| self.has_decimal_commas || !may_be_thousands)
        };
        text.parse().ok().or_else(respelled).filter(|number: &f64| number.is_finite())
    }

    /// From `t_s` if the row has it, and else from `time`.
    pub fn time(&self, reader: &mut TimeReader) -> Result<Option<Time>, String> {
        if let Some(t_s) = self.number(Column::FlightTime)? {
            return Ok(Some(Time::Flight(t_s)));
        }
        let read = |text| reader.unix_s(text, || self.parse_number(text)).map(Time::Unix);
        self.value(Column::Time).map(read).transpose()
    }
}

/// Hands each row to the caller, and collects what is wrong with them.
struct Rows<'a> {
    take: &'a mut dyn FnMut(&Row) -> Result<(), String>,
    problems: Vec<String>,
}

impl Rows<'_> {
    fn is_full(&self) -> bool {
        self.problems.len() >= MAX_PROBLEMS
    }
}

/// Calls `take` with each row that is not empty. Returns the columns that were found.
pub(crate) fn read(
    source: impl Read,
    layout: &Layout,
    take: &mut dyn FnMut(&Row) -> Result<(), String>,
) -> Result<Header, Error> {
    let (mut rest, mut head) = (text_reader(source), Vec::new());
    let unreadable = |error: io::Error| refusal(layout.path, format!("cannot be read: {error}"));
    rest.by_ref().take(HEAD_BYTES).read_to_end(&mut head).map_err(unreadable)?;
    let mut rows = Rows { take, problems: Vec::new() };
    let header = match head.trim_ascii_start() {
        [] if head.len() < HEAD_BYTES as usize => Ok(Header::default()),
        [b'P', b'K', 3, 4, ..] => Err("is a workbook or an archive; export it as CSV".into()),
        [b'P', b'A', b'R', b'1', 0x15, ..] => {
            Err("is Parquet; export it as CSV, or give its table to swarmtrack.score in Python"
                .into())
        }
        [0x1f, 0x8b, ..] => Err("is compressed; unpack it first".into()),
        [b'`', b'`', b'`', ..] => {
            Err("is in a Markdown code block; remove the lines with ```".into())
        }
        [b'/', b'/' | b'*', ..] => Err("begins with a comment; remove it".into()),
        [b'[' | b'{', ..] => json::read(head.as_slice().chain(rest), layout, &mut rows),
        _ => delimited::read(&head, rest, layout, &mut rows),
    };
    let messages = match header {
        Ok(header) if rows.problems.is_empty() => return Ok(header),
        Ok(_) => rows.problems,
        Err(message) => vec![message],
    };
    let problem = |message| Problem { path: layout.path.into(), message };
    Err(Error::Invalid(messages.into_iter().map(problem).collect()))
}

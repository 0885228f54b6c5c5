//! How a platform's files are read, and how strictly it is graded.

use swarmtrack_input::{self as input, Error, Field, Value, nearest, quote};
use swarmtrack_run::{KINDS, Kinds};

use crate::clock::ClockKind;
use crate::table::{Column, plain_word};

/// The name of each setting in a query. A flag has hyphens for the underscores.
pub const SETTINGS: &[&str] = &[
    "columns",
    "kind_names",
    "kinds",
    "clock",
    "early_s",
    "within_s",
    "min_recall",
    "min_precision",
    "gate_m",
];

/// How a platform's files are read, and how strictly it is graded.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The platform's own name for each of these columns.
    pub(crate) columns: Vec<(Column, String)>,
    /// The platform's own words for kinds of event.
    kind_names: Vec<(String, &'static str)>,
    pub(crate) kinds: Kinds,
    pub(crate) clock: Option<ClockKind>,
    pub(crate) window: Window,
    pub(crate) min_recall: f64,
    pub(crate) min_precision: f64,
    pub(crate) gate_m: f64,
}

/// When an alert is on time, in flight seconds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Window {
    /// Before the episode starts.
    pub early_s: f64,
    /// After the first report that shows it.
    pub within_s: f64,
}

impl Settings {
    /// Reads an object that holds any of [`SETTINGS`].
    pub fn read(tree: &Value) -> Result<Self, Error> {
        let read = |root: Field| {
            let given = root.object(SETTINGS)?;
            Some(Self {
                columns: given.get("columns").and_then(read_columns).unwrap_or_default(),
                kind_names: given.get("kind_names").and_then(read_kind_names).unwrap_or_default(),
                kinds: Kinds::read(given.get("kinds")),
                clock: given.keyword("clock", ClockKind::KEYWORDS),
                window: Window {
                    early_s: given.number("early_s", 0.0..=3600.0).unwrap_or(1.0),
                    within_s: given.number("within_s", 0.0..=3600.0).unwrap_or(5.0),
                },
                min_recall: given.number("min_recall", 0.0..=1.0).unwrap_or(1.0),
                min_precision: given.number("min_precision", 0.0..=1.0).unwrap_or(1.0),
                gate_m: given.number("gate_m", 0.01..=1000.0).unwrap_or(10.0),
            })
        };
        Ok(input::read(tree, read)?.value)
    }

    /// The kind of event that a platform's word means.
    pub(crate) fn kind_of(&self, word: &str) -> Option<&'static str> {
        let word = plain_word(word);
        let renamed = self.kind_names.iter().find(|(theirs, _)| *theirs == word);
        renamed.map(|(_, kind)| *kind).or_else(|| known_kind(&word))
    }
}

fn known_kind(word: &str) -> Option<&'static str> {
    KINDS.iter().copied().find(|kind| *kind == word)
}

fn read_columns(field: Field) -> Option<Vec<(Column, String)>> {
    let column = |(ours, theirs): (&str, &str)| match Column::named(&plain_word(ours)) {
        Some(column) => Some((column, theirs.to_owned())),
        None => field.fail(format_args!(
            "{} is not one of {}; write ours first and then yours, as in drone=uav_id",
            quote(ours),
            Column::NAMES.join(", ")
        )),
    };
    pairs(&field, "drone=uav_id,time=ts")?.into_iter().map(column).collect()
}

fn read_kind_names(field: Field) -> Option<Vec<(String, &'static str)>> {
    let kind = |(theirs, ours): (&str, &str)| match known_kind(&plain_word(ours)) {
        Some(kind) => Some((plain_word(theirs), kind)),
        None => {
            let hint = nearest(ours, KINDS).map_or_else(
                || "write your word first and then the kind, as in ENTER=zone_entered".into(),
                |kind| format!("did you mean {kind}?"),
            );
            field.fail(format_args!("{} is not a kind of event; {hint}", quote(ours)))
        }
    };
    pairs(&field, "ENTER=zone_entered,EXIT=zone_left")?.into_iter().map(kind).collect()
}

/// Splits `a=b,c=d`.
fn pairs<'a>(field: &Field<'a>, example: &str) -> Option<Vec<(&'a str, &'a str)>> {
    let pair = |item: &'a str| match item.split_once('=').map(|(a, b)| (a.trim(), b.trim())) {
        Some(pair) if !pair.0.is_empty() && !pair.1.is_empty() => Some(pair),
        _ => field.expected(format_args!("pairs such as {example}")),
    };
    field.text()?.split(',').filter(|item| !item.trim().is_empty()).map(pair).collect()
}

//! Writes a score for a program, a CI server, a terminal or a browser.

mod charts;
mod figures;
mod junit;
mod map;
mod page;
mod text;

pub(crate) use figures::{Figures, Mark, MarkKind};

use crate::Score;
use crate::score::{FalseAlert, KindScore, Miss, TrackScore};

/// The JUnit file and the page list this many misses and this many false alerts. JSON has them all.
const MAX_LISTED: usize = 200;

/// How a score is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ReportFormat {
    /// All of it, for programs.
    #[default]
    Json,
    /// A test case for each kind, for CI servers.
    Junit,
    /// One page that loads nothing from elsewhere.
    Html,
    /// A short table.
    Text,
}

impl ReportFormat {
    /// Each format, with the word that users write for it.
    pub const KEYWORDS: &[(&str, Self)] =
        &[("json", Self::Json), ("junit", Self::Junit), ("html", Self::Html), ("text", Self::Text)];

    /// The format that a file's extension stands for.
    pub fn of_extension(extension: &str) -> Option<Self> {
        match extension.to_ascii_lowercase().as_str() {
            "json" => Some(Self::Json),
            "xml" => Some(Self::Junit),
            "html" | "htm" => Some(Self::Html),
            "txt" => Some(Self::Text),
            _ => None,
        }
    }

    /// Its `Content-Type`.
    pub fn media_type(self) -> &'static str {
        match self {
            Self::Json => "application/json",
            Self::Junit => "application/xml",
            Self::Html => "text/html; charset=utf-8",
            Self::Text => "text/plain; charset=utf-8",
        }
    }

    /// The whole report.
    pub fn write(self, score: &Score) -> String {
        match self {
            Self::Json => {
                serde_json::to_string(score).expect("plain data always serializes") + "\n"
            }
            Self::Junit => junit::write(score),
            Self::Html => page::write(score),
            Self::Text => text::write(score),
        }
    }
}

const KIND_HEADINGS: [&str; 12] = [
    "expected",
    "detected",
    "missed",
    "excused",
    "late",
    "duplicates",
    "explained",
    "false",
    "recall",
    "precision",
    "p50, s",
    "p95, s",
];

/// The values under [`KIND_HEADINGS`].
fn kind_cells(it: &KindScore) -> Vec<String> {
    let counts = [
        it.expected,
        it.detected,
        it.missed,
        it.excused,
        it.late,
        it.duplicates,
        it.explained,
        it.false_count,
    ];
    let shares = [it.recall, it.precision].map(share);
    let latencies = [it.latency_s.p50, it.latency_s.p95].map(decimal);
    counts.iter().map(u64::to_string).chain(shares).chain(latencies).collect()
}

fn track_cells(it: &TrackScore) -> [(&'static str, String); 8] {
    [
        ("completeness", share(it.completeness)),
        ("error p50, m", decimal(it.error_m.p50)),
        ("error p95, m", decimal(it.error_m.p95)),
        ("error max, m", decimal(it.error_m.max)),
        ("id switches", it.id_switches.to_string()),
        ("ghosts", it.ghosts.to_string()),
        ("MOTA", share(it.mota)),
        ("IDF1", share(it.idf1)),
    ]
}

/// Rounded down, so that only a perfect share reads as 1.
fn share(value: Option<f64>) -> String {
    value.map_or("-".into(), |value| format!("{:.3}", (value * 1e3 + 1e-9).floor() / 1e3))
}

fn decimal(value: Option<f64>) -> String {
    value.map_or("-".into(), |value| format!("{value:.2}"))
}

fn describe_miss(Miss { incident, seq, latency_s }: &Miss) -> String {
    let late = latency_s.map(|it| format!(", alert after {it:.1} s")).unwrap_or_default();
    format!("missed at {} s: {} (shown by seq {seq}{late})", incident.t_s, incident.subject())
}

fn describe_false_alert(FalseAlert { incident, row }: &FalseAlert) -> String {
    format!("false at {} s: {} (row {row})", incident.t_s, incident.subject())
}

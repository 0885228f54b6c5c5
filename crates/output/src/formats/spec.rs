//! What a format declares in order to be used in a file, a feed or a socket.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;

use super::template::Template;
use super::{Encoding, Format, Payload};
use crate::encoder::Encoder;
use crate::lines::TrackEncoder;
use crate::time::TimeFormatter;
use crate::{Altitude, Error, Frame, Geometry, Options, Summary};

/// How a format is written as a file. The methods of [`Format`] explain the first fields.
#[derive(Debug)]
pub(crate) struct FileSpec {
    pub media_type: &'static str,
    pub media_type_aliases: &'static [&'static str],
    pub extensions: &'static [&'static str],
    pub altitude: Option<Altitude>,
    pub has_columns: bool,
    pub is_geojson: bool,
    pub is_sequence: bool,
    /// The start of the file, from the options and the resolved mission's JSON.
    pub head: fn(&Options, &str) -> String,
    /// The rest of the head, if it must say when the flight ends. It precedes the first line.
    pub late_head: Option<LateHead>,
    pub tail: fn(&Summary) -> String,
    /// Whether every item starts with a comma, so that a worker need not know if it has the first
    /// one. The file then drops the first comma.
    pub has_leading_commas: bool,
    pub encoders: FileEncoders,
}

/// It is given the `t_ms` of the last sample.
pub(crate) type LateHead = fn(&mut TimeFormatter, u64) -> String;

pub(crate) type NewTrackEncoder = fn(&FileContext) -> Box<dyn TrackEncoder>;

/// The geometries that a format can hold, each with its encoder.
#[derive(Clone, Copy, Debug)]
pub(crate) enum FileEncoders {
    Points(PointsSpec),
    Lines(NewTrackEncoder),
    Both(PointsSpec, NewTrackEncoder),
    /// Points, unless the options thin the tracks.
    PointsOrWaypoints(PointsSpec, NewTrackEncoder),
}

/// The encoder of one file.
#[derive(Clone, Copy, Debug)]
pub(crate) enum FileEncoder {
    Points(PointsSpec),
    Lines(NewTrackEncoder),
}

impl Options {
    pub(crate) fn encoder(&self) -> FileEncoder {
        let (points, lines, wants_lines) = match self.format.spec().encoders {
            FileEncoders::Points(points) => return FileEncoder::Points(points),
            FileEncoders::Lines(lines) => return FileEncoder::Lines(lines),
            FileEncoders::Both(points, lines) => (points, lines, self.geometry == Geometry::Lines),
            FileEncoders::PointsOrWaypoints(points, lines) => (points, lines, self.is_thinned()),
        };
        if wants_lines { FileEncoder::Lines(lines) } else { FileEncoder::Points(points) }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct PointsSpec {
    pub encoder: fn(&FileContext) -> Box<dyn Encoder>,
    /// If so, one encoder sees the whole file in order. Otherwise several work in parallel.
    pub keeps_state: bool,
    /// Whether it reads a frame's details even if the option `fields` is empty.
    pub always_reads_details: bool,
    /// The most that it holds back for one report until the sector ends, in memory or on disk.
    pub held_bytes_per_report: u64,
}

/// What a file's encoders are made from.
#[derive(Clone, Debug)]
pub(crate) struct FileContext {
    pub options: Options,
    pub start_unix_ms: i64,
    /// Past this, waiting data moves to a temporary file.
    pub memory_bytes: usize,
}

impl FileSpec {
    /// A format with no head, no tail and no special features.
    pub const fn new(
        media_type: &'static str,
        extensions: &'static [&'static str],
        encoders: FileEncoders,
    ) -> Self {
        Self {
            media_type,
            media_type_aliases: &[],
            extensions,
            altitude: None,
            has_columns: false,
            is_geojson: false,
            is_sequence: false,
            head: |_, _| String::new(),
            late_head: None,
            tail: |_| String::new(),
            has_leading_commas: false,
            encoders,
        }
    }
}

impl PointsSpec {
    /// For an encoder that writes each report at once, whatever came before it.
    pub const fn stateless(encoder: fn(&FileContext) -> Box<dyn Encoder>) -> Self {
        Self { encoder, keeps_state: false, always_reads_details: false, held_bytes_per_report: 0 }
    }
}

impl Format {
    /// The format that a file's extension names.
    pub fn of_path(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        let is_named = |format: &Self| {
            format.extensions().iter().any(|known| extension.eq_ignore_ascii_case(known))
        };
        Self::KEYWORDS.iter().map(|&(_, format)| format).find(is_named)
    }

    /// Its `Content-Type`.
    pub fn media_type(self) -> &'static str {
        self.spec().media_type
    }

    /// Other media types that clients ask for it by.
    pub fn media_type_aliases(self) -> &'static [&'static str] {
        self.spec().media_type_aliases
    }

    /// The extensions of such files, the usual one first.
    pub fn extensions(self) -> &'static [&'static str] {
        self.spec().extensions
    }

    /// Whether it is a stream of Features, with no room for the mission or a summary.
    pub fn is_sequence(self) -> bool {
        self.spec().is_sequence
    }

    /// Whether its file starts with the resolved mission.
    pub fn holds_mission(self) -> bool {
        self.is_geojson() && !self.is_sequence()
    }

    /// Whether it is made of Features.
    pub fn is_geojson(self) -> bool {
        self.spec().is_geojson
    }

    /// Whether it has room for more `fields`, and for coordinates in another `crs`.
    pub fn has_columns(self) -> bool {
        self.spec().has_columns
    }

    /// The only geometry that it can hold unthinned, if there is no choice.
    pub fn geometry(self) -> Option<Geometry> {
        match self.spec().encoders {
            FileEncoders::Points(_) | FileEncoders::PointsOrWaypoints(..) => Some(Geometry::Points),
            FileEncoders::Lines(_) => Some(Geometry::Lines),
            FileEncoders::Both(..) => None,
        }
    }

    /// Whether it can hold thinned lines.
    pub fn has_waypoints(self) -> bool {
        !matches!(self.spec().encoders, FileEncoders::Points(_))
    }

    /// What its readers measure heights from, if they cannot be told otherwise.
    pub fn altitude(self) -> Option<Altitude> {
        self.spec().altitude
    }
}

/// How a format is sent by a feed. The methods of [`Payload`] explain the fields.
///
/// The encoder writes at least one message for each report. TCP and standard output put a line
/// break after each message, so no message may contain one.
pub(crate) struct PayloadSpec {
    pub media_type: &'static str,
    pub delimiters: [&'static str; 3],
    pub has_columns: bool,
    pub encoder: fn(&PayloadContext<'_>) -> Box<dyn Encoder>,
}

/// What a feed's encoder is made from.
#[derive(Clone, Copy, Debug)]
pub struct PayloadContext<'a> {
    /// Only `altitude`, `decimals` and `fields` apply.
    pub options: &'a Options,
    /// The time between two samples.
    pub sample_period: Duration,
    /// The user's own shape for the payload `json`.
    pub template: Option<&'a Template>,
}

impl Payload {
    /// The `Content-Type` of an HTTP request.
    pub fn media_type(self) -> &'static str {
        self.spec().media_type
    }

    /// What goes before, between and after the messages of an HTTP request.
    pub fn delimiters(self) -> [&'static str; 3] {
        self.spec().delimiters
    }

    /// Whether the options `altitude` and `fields` apply to it.
    pub fn has_columns(self) -> bool {
        self.spec().has_columns
    }

    /// An encoder for all reports of one feed.
    pub fn encoder(self, context: &PayloadContext<'_>) -> Result<Box<dyn Encoder>, Error> {
        context.options.check()?;
        Ok((self.spec().encoder)(context))
    }
}

/// How a format is sent on a socket. The methods of [`Encoding`] explain the fields.
///
/// The encoder writes a batch as one frame: one or more messages, none larger than `max_bytes`.
pub(crate) struct SocketSpec {
    pub estimate_bytes: fn(&Frame, &[usize]) -> usize,
    pub with_skipped: fn(&[u8], u64) -> Bytes,
    pub encoder: fn(SocketContext) -> Box<dyn Encoder>,
}

/// What the encoder of one frame on a socket is made from.
#[derive(Clone, Debug)]
pub struct SocketContext {
    /// Only `altitude`, `decimals` and `fields` apply.
    pub options: Options,
    /// The simulation's id.
    pub simulation: Arc<str>,
    /// The word that names its present run.
    pub run: Arc<str>,
    /// The size of one message.
    pub max_bytes: usize,
    /// How late the frame was published.
    pub lag: Duration,
    /// When the first reader asked for the frame.
    pub asked: Instant,
}

impl SocketContext {
    /// The time lost in publishing the frame and in encoding it. It leaves out the time between
    /// the two, when the frame was waiting for a reader.
    pub(crate) fn lag_ms(&self) -> u32 {
        (self.lag + self.asked.elapsed()).as_millis().try_into().unwrap_or(u32::MAX)
    }
}

impl Encoding {
    /// About how large these rows of a frame are.
    pub fn estimate_bytes(self, frame: &Frame, rows: &[usize]) -> usize {
        (self.spec().estimate_bytes)(frame, rows)
    }

    /// A copy of a message, for a reader that has skipped frames.
    pub fn with_skipped(self, message: &[u8], skipped: u64) -> Bytes {
        (self.spec().with_skipped)(message, skipped)
    }

    /// An encoder for one frame. Frames are encoded in any order and shared among readers, so it
    /// cannot keep state from one to the next.
    pub fn encoder(self, context: SocketContext) -> Result<Box<dyn Encoder>, Error> {
        context.options.check()?;
        Ok((self.spec().encoder)(context))
    }
}

//! What stands around and between the Features.

use std::io::Write;

use serde_json::json;

use crate::{Error, Format, Options, Summary, Text};

/// What each Feature is wrapped in.
///
/// In a collection every Feature follows a comma, so that a worker need not know whether it has
/// the first. The [`Sink`] drops the first comma.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Framing(Format);

impl Framing {
    pub fn of(format: Format) -> Self {
        Self(format)
    }

    #[inline]
    pub fn before_feature(self, text: &mut Text) {
        match self.0 {
            Format::GeoJson => text.push(b",\n"),
            Format::GeoJsonSeq => text.push(b"\x1e"),
            Format::NdJson => {}
        }
    }

    #[inline]
    pub fn after_feature(self, text: &mut Text) {
        if self.0.is_sequence() {
            text.push(b"\n");
        }
    }
}

/// How far the output has come.
#[derive(Debug)]
pub(crate) struct Document {
    format: Format,
    /// Until it is written.
    head: Option<String>,
    drops_comma: bool,
}

impl Document {
    pub fn new(options: &Options, mission_json: &str) -> Self {
        let is_collection = !options.format.is_sequence();
        let head = is_collection.then(|| {
            format!(
                "{{\"type\":\"FeatureCollection\",\"generator\":\"swarmtrack {}\",\
                 \"altitude\":\"{}\",\n\"mission\":{mission_json},\n\"features\":[",
                env!("CARGO_PKG_VERSION"),
                options.altitude.keyword(),
            )
        });
        Self { format: options.format, head, drops_comma: is_collection }
    }

    pub fn is_sequence(&self) -> bool {
        self.format.is_sequence()
    }
}

/// A document that is open for Features.
pub(crate) struct Sink<'a> {
    document: &'a mut Document,
    out: &'a mut dyn Write,
}

impl<'a> Sink<'a> {
    pub fn open(document: &'a mut Document, out: &'a mut dyn Write) -> Result<Self, Error> {
        if let Some(head) = document.head.take() {
            out.write_all(head.as_bytes()).map_err(Error::Write)?;
        }
        Ok(Self { document, out })
    }

    /// Writes the next bytes of framed Features.
    pub fn features(&mut self, mut bytes: &[u8]) -> Result<(), Error> {
        if self.document.drops_comma && !bytes.is_empty() {
            self.document.drops_comma = false;
            bytes = &bytes[1..];
        }
        self.out.write_all(bytes).map_err(Error::Write)
    }

    pub fn flush(&mut self) -> Result<(), Error> {
        self.out.flush().map_err(Error::Write)
    }

    pub fn close(mut self, summary: &Summary) -> Result<(), Error> {
        if !self.document.is_sequence() {
            let summary = json!({
                "drone_count": summary.drone_count,
                "position_count": summary.position_count,
                // Down, so that it never promises more room than there was.
                "closest_m": summary.closest_m.map(|meters| (meters * 1e3).floor() / 1e3),
                "guard_share": summary.guard_share,
                "warnings": summary.warnings,
            });
            let tail = format!("\n],\n\"summary\":{summary}}}\n");
            self.out.write_all(tail.as_bytes()).map_err(Error::Write)?;
        }
        self.flush()
    }
}

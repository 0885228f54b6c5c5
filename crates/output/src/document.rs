//! The start and the end of a file, in any format.

use std::io::Write;

use crate::{Error, Format, Options, Summary, csv, czml, geojson, kml, rid};

/// How far the output has come.
#[derive(Debug)]
pub(crate) struct Document {
    pub format: Format,
    /// Until it is written.
    head: Option<String>,
    drops_comma: bool,
}

impl Document {
    pub fn new(options: &Options, mission_json: &str) -> Self {
        let format = options.format;
        let head = match format {
            Format::GeoJson => Some(geojson::head(options, mission_json)),
            Format::GeoJsonSeq | Format::NdJson => None,
            Format::Csv => Some(csv::head(options)),
            Format::Czml => Some(czml::head()),
            Format::Kml => Some(kml::head()),
            Format::Rid => Some(rid::HEAD.into()),
        };
        Self { format, head, drops_comma: matches!(format, Format::GeoJson | Format::Rid) }
    }
}

/// A document whose head has been written.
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

    /// Writes the next bytes, without the comma before the first Feature or flight record.
    pub fn write(&mut self, mut bytes: &[u8]) -> Result<(), Error> {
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
        let tail = match self.document.format {
            Format::GeoJson => &geojson::tail(summary),
            Format::GeoJsonSeq | Format::NdJson | Format::Csv => "",
            Format::Czml => czml::TAIL,
            Format::Kml => kml::TAIL,
            Format::Rid => rid::TAIL,
        };
        self.out.write_all(tail.as_bytes()).map_err(Error::Write)?;
        self.flush()
    }
}

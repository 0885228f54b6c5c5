//! The start and the end of a file, in any format.

use std::io::Write;

use crate::{Error, Options};

/// What must still happen at the start of the file.
#[derive(Debug)]
pub(crate) struct Document {
    /// `None` once it is written.
    head: Option<String>,
    drops_comma: bool,
}

impl Document {
    pub fn new(options: &Options, mission_json: &str) -> Self {
        let spec = options.format.spec();
        Self {
            head: Some((spec.head)(options, mission_json)),
            drops_comma: spec.has_leading_commas,
        }
    }
}

/// A file whose head has been written.
pub struct Sink<'a> {
    document: &'a mut Document,
    out: &'a mut dyn Write,
}

impl<'a> Sink<'a> {
    pub(crate) fn open(document: &'a mut Document, out: &'a mut dyn Write) -> Result<Self, Error> {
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

    pub fn close(mut self, tail: &str) -> Result<(), Error> {
        self.out.write_all(tail.as_bytes()).map_err(Error::Write)?;
        self.flush()
    }
}

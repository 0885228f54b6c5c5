//! Where the lists of a very long line wait while its coordinates are written.

use std::io::{Read, Seek, Write};

use tempfile::SpooledTempFile;

use crate::document::Sink;
use crate::{Buffer, Error};

/// Past this, a list moves from memory to a temporary file.
const MEMORY_BYTES: usize = 4 << 20;
const COPY_BYTES: usize = 256 << 10;

pub(super) struct ListSpill<'a, 'b> {
    sink: &'a mut Sink<'b>,
    lists: Vec<Option<SpooledTempFile>>,
}

impl<'a, 'b> ListSpill<'a, 'b> {
    pub fn new(sink: &'a mut Sink<'b>) -> Self {
        Self { sink, lists: Vec::new() }
    }

    /// Empties the text into the sink, and the lists into their files.
    pub fn take(&mut self, text: &mut Buffer, lists: &mut [Buffer]) -> Result<(), Error> {
        self.lists.resize_with(lists.len(), || None);
        for (list, file) in lists.iter_mut().zip(&mut self.lists) {
            let file = file.get_or_insert_with(|| SpooledTempFile::new(MEMORY_BYTES));
            file.write_all(list.as_bytes()).map_err(Error::Spill)?;
            list.clear();
        }
        self.send(text)
    }

    /// Empties the text into the sink, and after it what was taken from one list.
    pub fn restore(&mut self, list: usize, text: &mut Buffer) -> Result<(), Error> {
        self.send(text)?;
        let Some(mut file) = self.lists.get_mut(list).and_then(Option::take) else { return Ok(()) };
        file.rewind().map_err(Error::Spill)?;
        let mut buffer = vec![0; COPY_BYTES];
        loop {
            match file.read(&mut buffer).map_err(Error::Spill)? {
                0 => return Ok(()),
                count => self.sink.write(&buffer[..count])?,
            }
        }
    }

    fn send(&mut self, text: &mut Buffer) -> Result<(), Error> {
        self.sink.write(text.as_bytes())?;
        text.clear();
        Ok(())
    }
}

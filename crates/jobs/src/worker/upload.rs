//! Writes one object from a thread that may block, in bounded memory and with no disk of its own.

use std::io::{self, Write};
use std::mem;
use std::sync::atomic::{AtomicU64, Ordering};

use object_store::WriteMultipart;
use tokio::runtime::Handle;

use crate::Error;
use crate::store::Store;
use crate::stored::Layout;

/// S3 takes 10,000 parts, so an object may have 156 GiB.
const PART_BYTES: usize = 16 << 20;

/// How many parts are being uploaded while the next is filled.
const CONCURRENT_PARTS: usize = 2;

/// The object appears only at [`Self::finish`].
pub struct ObjectUpload<'a> {
    runtime: &'a Handle,
    store: &'a Store,
    path: String,
    /// The bytes written so far, which the attempt checks against the job's limit.
    written: &'a AtomicU64,
    /// A small object goes in one request, so the first part waits here.
    first: Vec<u8>,
    parts: Option<WriteMultipart>,
    lines: Lines,
}

impl<'a> ObjectUpload<'a> {
    pub fn new(
        runtime: &'a Handle,
        store: &'a Store,
        path: String,
        written: &'a AtomicU64,
    ) -> Self {
        let (first, lines) = (Vec::new(), Lines::default());
        Self { runtime, store, path, written, first, parts: None, lines }
    }

    pub fn finish(mut self) -> Result<Layout, Error> {
        self.runtime.block_on(async {
            match self.parts.take() {
                Some(parts) => parts.finish().await.map(drop).map_err(|it| self.store.failed(it)),
                None => self.store.put(&self.path, mem::take(&mut self.first)).await,
            }
        })?;
        Ok(self.lines.layout)
    }

    async fn send(&mut self, bytes: &[u8]) -> Result<(), Error> {
        if let Some(parts) = &mut self.parts {
            parts
                .wait_for_capacity(CONCURRENT_PARTS)
                .await
                .map_err(|error| self.store.failed(error))?;
            parts.write(bytes);
            return Ok(());
        }
        self.first.extend_from_slice(bytes);
        if self.first.len() >= PART_BYTES {
            let upload = self.store.put_in_parts(&self.path).await?;
            let parts = self.parts.insert(WriteMultipart::new_with_chunk_size(upload, PART_BYTES));
            parts.put(mem::take(&mut self.first).into());
        }
        Ok(())
    }
}

impl Write for ObjectUpload<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let (bytes, runtime) = (&bytes[..bytes.len().min(PART_BYTES)], self.runtime);
        runtime.block_on(self.send(bytes)).map_err(io::Error::other)?;
        self.lines.note(bytes);
        self.written.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for ObjectUpload<'_> {
    /// Aborts an unfinished upload, whose parts S3 would otherwise keep and bill for.
    fn drop(&mut self) {
        if let Some(parts) = self.parts.take() {
            let _ = self.runtime.block_on(parts.abort());
        }
    }
}

#[derive(Default)]
struct Lines {
    layout: Layout,
    /// The offset just past the last line break so far.
    open_line: u64,
}

impl Lines {
    fn note(&mut self, bytes: &[u8]) {
        let start = self.layout.bytes;
        let mut breaks =
            (0..bytes.len()).filter(|&at| bytes[at] == b'\n').map(|at| start + at as u64 + 1);
        if self.layout.second_line == 0 {
            self.layout.second_line = breaks.clone().next().unwrap_or(0);
        }
        if let Some(last) = breaks.next_back() {
            self.layout.last_line = breaks.next_back().unwrap_or(self.open_line);
            self.open_line = last;
        }
        self.layout.bytes += bytes.len() as u64;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_layout_does_not_depend_on_how_the_text_arrives() {
        let text = b"head\none\ntwo\ntail\n";
        for size in 1..=text.len() {
            let mut lines = Lines::default();
            text.chunks(size).for_each(|chunk| lines.note(chunk));
            assert_eq!(lines.layout, Layout { bytes: 18, second_line: 5, last_line: 13 }, "{size}");
        }
    }
}

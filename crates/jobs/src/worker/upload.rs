//! Writes one object from a thread that may block, in bounded memory and with no disk of its own.

use std::io::{self, Write};
use std::mem;
use std::sync::atomic::{AtomicU64, Ordering};

use object_store::MultipartUpload;
use tokio::runtime::Handle;
use tokio::task::JoinSet;

use crate::Error;
use crate::store::Store;
use crate::stored::Layout;

/// The size of a part, by its number from 0. S3 takes 10,000 parts, so the last 2,000 double in size
/// eight times, which lets an object have 2 TiB. Only an object past 125 GiB pays for that in memory.
fn part_bytes(number: usize) -> usize {
    let doublings = number.checked_sub(8000).map_or(0, |past| 1 + past / 250);
    usize::try_from(16_u64 << (20 + doublings.min(8))).unwrap_or(usize::MAX)
}

/// How many parts are being uploaded while the next is filled.
const CONCURRENT_PARTS: usize = 2;

/// The object appears only at [`Self::finish`].
pub struct ObjectUpload<'a> {
    runtime: &'a Handle,
    store: &'a Store,
    path: String,
    /// The bytes written so far, which the attempt checks against the job's limit.
    written: &'a AtomicU64,
    /// The part that is being filled. If it is the only one, it goes in a plain request.
    open_part: Vec<u8>,
    full_parts: usize,
    multipart: Option<Box<dyn MultipartUpload>>,
    in_flight: JoinSet<object_store::Result<()>>,
    lines: Lines,
}

impl<'a> ObjectUpload<'a> {
    pub fn new(
        runtime: &'a Handle,
        store: &'a Store,
        path: String,
        written: &'a AtomicU64,
    ) -> Self {
        let (open_part, in_flight, lines) = (Vec::new(), JoinSet::new(), Lines::default());
        Self {
            runtime,
            store,
            path,
            written,
            open_part,
            full_parts: 0,
            multipart: None,
            in_flight,
            lines,
        }
    }

    pub fn finish(mut self) -> Result<Layout, Error> {
        self.runtime.block_on(async {
            if self.multipart.is_none() {
                return self.store.upload(&self.path, mem::take(&mut self.open_part)).await;
            }
            if !self.open_part.is_empty() {
                self.send_part().await?;
            }
            self.wait_for_parts(0).await?;
            if let Some(multipart) = &mut self.multipart {
                multipart.complete().await.map_err(|error| self.store.failed(error))?;
            }
            self.multipart = None;
            Ok(())
        })?;
        Ok(self.lines.layout)
    }

    async fn send_part(&mut self) -> Result<(), Error> {
        self.wait_for_parts(CONCURRENT_PARTS - 1).await?;
        let multipart = match &mut self.multipart {
            Some(multipart) => multipart,
            none => none.insert(self.store.put_in_parts(&self.path).await?),
        };
        self.in_flight.spawn(multipart.put_part(mem::take(&mut self.open_part).into()));
        self.full_parts += 1;
        Ok(())
    }

    /// Waits until at most this many are on their way.
    async fn wait_for_parts(&mut self, most: usize) -> Result<(), Error> {
        while self.in_flight.len() > most
            && let Some(sent) = self.in_flight.join_next().await
        {
            sent.map_err(|error| self.store.failed(error))?.map_err(|it| self.store.failed(it))?;
        }
        Ok(())
    }
}

impl Write for ObjectUpload<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let room = part_bytes(self.full_parts) - self.open_part.len();
        let bytes = &bytes[..bytes.len().min(room)];
        self.open_part.extend_from_slice(bytes);
        if bytes.len() == room {
            self.runtime.block_on(self.send_part()).map_err(io::Error::other)?;
        }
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
        if let Some(mut multipart) = self.multipart.take() {
            self.runtime.block_on(self.in_flight.shutdown());
            let _ = self.runtime.block_on(multipart.abort());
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
    fn the_parts_that_s3_takes_hold_the_largest_job() {
        let sizes = || (0..10_000).map(|number| part_bytes(number) as u64);
        assert!(sizes().all(|bytes| (5 << 20..=5 << 30).contains(&bytes)));
        assert!(sizes().sum::<u64>() >= swarmtrack_settings::Limits::default().all_jobs_bytes);
    }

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

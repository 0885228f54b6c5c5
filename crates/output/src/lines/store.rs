//! Where a window's positions wait: it takes them sample by sample and gives them track by track.
//!
//! The newest samples are in memory, as they came. When they outgrow the budget they go to a
//! temporary file as one page, which holds their stamps and then their records track by track.
//! Tracks are always read in the mission's order, so a cursor for each page and for each sample in
//! memory finds every record, and no index is kept.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use swarmtrack_model::Sample;

use super::spans::Span;
use crate::Error;
use crate::parallel::JOB_POSITIONS;
use crate::rounding::{Packed, RECORD_BYTES};

const STAMP_BYTES: usize = size_of::<Stamp>();
/// A sample's stamp, its start in `records`, and a reader's cursor.
pub(crate) const SAMPLE_BYTES: usize = STAMP_BYTES + 2 * size_of::<usize>();

/// A sample's `seq` and `t_ms`, in the form that goes to disk.
pub(super) type Stamp = [[u8; 8]; 2];

#[derive(Debug)]
pub(super) struct Store {
    memory_bytes: usize,
    /// It is unlinked, so it is removed even if the process is killed.
    file: Option<Mutex<File>>,
    pages: Vec<Page>,
    /// The samples in memory.
    recent: Range<u32>,
    stamps: Vec<Stamp>,
    starts: Vec<usize>,
    records: Vec<Packed>,
}

#[derive(Debug)]
struct Page {
    samples: Range<u32>,
    offset: u64,
}

impl Store {
    pub fn new(memory_bytes: usize) -> Self {
        let (pages, stamps, starts, records) = Default::default();
        Self { memory_bytes, file: None, pages, recent: 0..0, stamps, starts, records }
    }

    pub fn sample_count(&self) -> u32 {
        self.recent.end
    }

    pub fn samples_of(&self, span: &Span) -> Range<u32> {
        span.first..span.end.min(self.sample_count())
    }

    /// Makes room for a sample's records. `spans` describes the samples before it.
    pub fn add_sample(&mut self, sample: &Sample, spans: &[Span]) -> Result<&mut [Packed], Error> {
        if self.sample_count() == Span::OPEN - 1 {
            return Err(Error::WindowTooLong);
        }
        let rows = sample.drones.len();
        let bytes = (self.records.len() + rows) * RECORD_BYTES + self.stamps.len() * SAMPLE_BYTES;
        if bytes > self.memory_bytes && !self.recent.is_empty() {
            self.spill(spans).map_err(Error::Spill)?;
        }
        let start = self.records.len();
        // Growing by doubling would hold two copies for a moment. Untouched memory costs nothing.
        let budget = self.memory_bytes / RECORD_BYTES;
        if start + rows > self.records.capacity().max(budget / 64) {
            self.records.reserve_exact(rows.max(budget.saturating_sub(start)));
        }
        self.recent.end += 1;
        self.stamps.push([sample.seq, sample.t_ms].map(u64::to_le_bytes));
        self.starts.push(start);
        self.records.resize(start + rows, [0; RECORD_BYTES]);
        Ok(&mut self.records[start..])
    }

    /// Forgets all but the last sample, which is always in memory.
    pub fn carry_over(&mut self) {
        let last = self.stamps.len() - 1;
        self.records.drain(..self.starts[last]);
        self.stamps.drain(..last);
        self.starts.truncate(1);
        self.pages.clear();
        (self.file, self.recent) = (None, 0..1);
    }

    fn spill(&mut self, spans: &[Span]) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(Mutex::new(tempfile::tempfile()?)),
        };
        let file = file.get_mut().unwrap_or_else(PoisonError::into_inner);
        let offset = file.seek(SeekFrom::End(0))?;
        let mut out = BufWriter::with_capacity(256 << 10, file);
        out.write_all(self.stamps.as_flattened().as_flattened())?;
        for span in spans {
            for cursor in &mut self.starts[within(&(span.first..span.end), &self.recent)] {
                out.write_all(&self.records[*cursor])?;
                *cursor += 1;
            }
        }
        out.flush()?;
        self.pages.push(Page { samples: self.recent.clone(), offset });
        self.recent.start = self.recent.end;
        self.stamps.clear();
        self.starts.clear();
        self.records.clear();
        Ok(())
    }

    fn read_at(&self, offset: u64, bytes: &mut [u8]) -> Result<(), Error> {
        let file = self.file.as_ref().expect("only a page is read, and a page is in the file");
        let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(offset))
            .and_then(|_| file.read_exact(bytes))
            .map_err(Error::Spill)
    }
}

/// The part of `samples` that lies in `whole`, counted from the start of `whole`.
fn within(samples: &Range<u32>, whole: &Range<u32>) -> Range<usize> {
    let place = |sample: u32| (sample.clamp(whole.start, whole.end) - whole.start) as usize;
    place(samples.start)..place(samples.end)
}

/// Hands out a window's tracks in order, as batches that any thread can load.
pub(super) struct BatchReader<'a> {
    store: &'a Store,
    /// Where each page's next record is in the file.
    page_cursors: Vec<u64>,
    /// Where each recent sample's next record is in memory.
    cursors: Vec<usize>,
}

/// Where some consecutive tracks are.
#[derive(Clone)]
pub(super) struct TrackBatch {
    /// From the earliest of their samples to the latest.
    covered: Range<u32>,
    track_count: usize,
    size: usize,
    /// The index of a page, and their bytes in the file.
    extents: Vec<(usize, Range<u64>)>,
    /// For the recent samples in `covered`.
    cursors: Vec<usize>,
}

impl TrackBatch {
    pub fn samples(&self) -> Range<u32> {
        self.covered.clone()
    }

    pub fn track_count(&self) -> usize {
        self.track_count
    }

    /// In positions.
    pub fn size(&self) -> usize {
        self.size
    }
}

impl<'a> BatchReader<'a> {
    pub fn new(store: &'a Store) -> Self {
        let first_record = |page: &Page| page.offset + (page.samples.len() * STAMP_BYTES) as u64;
        let page_cursors = store.pages.iter().map(first_record).collect();
        Self { store, page_cursors, cursors: store.starts.clone() }
    }

    /// As many of the next tracks as make one job, and at least one.
    pub fn next_batch(&mut self, spans: &[Span]) -> Option<TrackBatch> {
        let store = self.store;
        let tracks = spans.iter().map(|span| store.samples_of(span));
        let mut covered = tracks.clone().next()?;
        let (mut count, mut size) = (1, covered.len());
        for track in tracks.clone().skip(1) {
            let wider = covered.start.min(track.start)..covered.end.max(track.end);
            if (size + track.len()).max(wider.len()) > JOB_POSITIONS {
                break;
            }
            (covered, count, size) = (wider, count + 1, size + track.len());
        }
        Some(self.claim(covered, tracks.take(count)))
    }

    /// The next samples of the next track.
    pub fn batch_of(&mut self, samples: Range<u32>) -> TrackBatch {
        self.claim(samples.clone(), std::iter::once(samples))
    }

    fn claim(
        &mut self,
        covered: Range<u32>,
        tracks: impl Iterator<Item = Range<u32>>,
    ) -> TrackBatch {
        let Store { pages, recent, .. } = self.store;
        let first_page = pages.partition_point(|page| page.samples.end <= covered.start);
        let end_page = pages.partition_point(|page| page.samples.start < covered.end);
        let unread = |page: usize| (page, self.page_cursors[page]..self.page_cursors[page]);
        let extents = (first_page..end_page).map(unread).collect();
        let cursors = self.cursors[within(&covered, recent)].to_vec();
        let mut batch = TrackBatch { covered, track_count: 0, size: 0, extents, cursors };
        for track in tracks {
            batch.track_count += 1;
            batch.size += track.len();
            for (page, bytes) in &mut batch.extents {
                bytes.end += (within(&track, &pages[*page].samples).len() * RECORD_BYTES) as u64;
                self.page_cursors[*page] = bytes.end;
            }
            self.cursors[within(&track, recent)].iter_mut().for_each(|cursor| *cursor += 1);
        }
        batch
    }
}

/// A batch that has been fetched from disk, and gives its tracks one after another.
#[derive(Clone, Debug, Default)]
pub(super) struct LoadedBatch {
    covered: Range<u32>,
    stamps: Vec<Stamp>,
    spilled: Vec<Packed>,
    /// A page's samples, and where its next record is in `spilled`.
    pages: Vec<(Range<u32>, usize)>,
    cursors: Vec<usize>,
}

impl LoadedBatch {
    pub fn load(&mut self, store: &Store, batch: TrackBatch) -> Result<(), Error> {
        (self.covered, self.cursors) = (batch.covered, batch.cursors);
        self.stamps.clear();
        self.spilled.clear();
        self.pages.clear();
        for (page, bytes) in batch.extents {
            let page = &store.pages[page];
            let (wanted, at) = (within(&self.covered, &page.samples), self.stamps.len());
            self.stamps.resize(at + wanted.len(), Stamp::default());
            let offset = page.offset + (wanted.start * STAMP_BYTES) as u64;
            store.read_at(offset, self.stamps[at..].as_flattened_mut().as_flattened_mut())?;

            let at = self.spilled.len();
            self.spilled
                .resize(at + (bytes.end - bytes.start) as usize / RECORD_BYTES, [0; RECORD_BYTES]);
            store.read_at(bytes.start, self.spilled[at..].as_flattened_mut())?;
            self.pages.push((page.samples.clone(), at));
        }
        self.stamps.extend(&store.stamps[within(&self.covered, &store.recent)]);
        Ok(())
    }

    /// The `seq` of the batch's last sample at or before a time.
    pub fn seq_at(&self, t_ms: u64) -> u64 {
        let count = self.stamps.partition_point(|&[_, at_ms]| u64::from_le_bytes(at_ms) <= t_ms);
        u64::from_le_bytes(self.stamps[count.saturating_sub(1)][0])
    }

    /// Appends the next track, which has these samples. `unpack` is given each one's `t_ms` too.
    pub fn next_track<T>(
        &mut self,
        store: &Store,
        samples: &Range<u32>,
        track: &mut Vec<T>,
        unpack: impl Fn(u64, &Packed) -> T,
    ) {
        let vertex = |packed: &Packed, [_, t_ms]: &Stamp| unpack(u64::from_le_bytes(*t_ms), packed);
        let mut stamps = &self.stamps[within(samples, &self.covered)];
        for (page, cursor) in &mut self.pages {
            let count = within(samples, page).len();
            let records = &self.spilled[*cursor..*cursor + count];
            track.extend(records.iter().zip(stamps).map(|(state, stamp)| vertex(state, stamp)));
            (*cursor, stamps) = (*cursor + count, &stamps[count..]);
        }
        let recent =
            store.recent.start.clamp(self.covered.start, self.covered.end)..self.covered.end;
        let cursors = &mut self.cursors[within(samples, &recent)];
        track.extend(cursors.iter_mut().zip(stamps).map(|(cursor, stamp)| {
            *cursor += 1;
            vertex(&store.records[*cursor - 1], stamp)
        }));
    }
}

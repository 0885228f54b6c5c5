//! Groups text by drone, in bounded memory.
//!
//! Faults drop, double and delay reports, so they do not fit the grid of samples that lines wait
//! in. This is a merge sort: when memory is full, its text goes to a temporary file as a sorted run.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::mem;
use std::ops::Range;

use swarmtrack_model::{DroneId, FlockId};

use crate::Error;

/// In a run, each drone's text follows its flock, its number and the text's length.
type Label = [[u8; 4]; 3];

/// A run's next drone, that run, and the length of the drone's text. A heap gives the least first.
type Next = Reverse<(DroneId, usize, usize)>;

#[derive(Debug)]
pub(super) struct SpillBuffer {
    /// Growing lists may take twice what they hold, so this is half of the memory.
    limit_bytes: usize,
    held_bytes: usize,
    held: BTreeMap<DroneId, Vec<u8>>,
    /// It is unlinked, so it is removed even if the process is killed.
    file: Option<File>,
    /// The unread bytes of each run, the oldest first.
    runs: Vec<Range<u64>>,
}

impl SpillBuffer {
    pub fn new(memory_bytes: usize) -> Self {
        // A label holds a length in 32 bits.
        let limit_bytes = (memory_bytes / 2).min(1 << 30);
        Self { limit_bytes, held_bytes: 0, held: BTreeMap::new(), file: None, runs: Vec::new() }
    }

    pub fn add(&mut self, drone: DroneId, text: &[u8]) -> io::Result<()> {
        self.held.entry(drone).or_default().extend_from_slice(text);
        self.held_bytes += text.len();
        if self.held_bytes > self.limit_bytes { self.spill() } else { Ok(()) }
    }

    /// Gives the drones in the mission's order, and each one's text in the order in which it came.
    pub fn drain(
        mut self,
        mut take: impl FnMut(DroneId, &[u8]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if self.runs.is_empty() {
            return self.held.iter().try_for_each(|(&drone, text)| take(drone, text));
        }
        self.spill().map_err(Error::Spill)?;
        let (mut next, mut text) = (BinaryHeap::new(), Vec::new());
        for run in 0..self.runs.len() {
            next.extend(self.read_label(run)?);
        }
        while let Some(Reverse((drone, run, length))) = next.pop() {
            text.resize(length, 0);
            self.read(run, &mut text)?;
            take(drone, &text)?;
            next.extend(self.read_label(run)?);
        }
        Ok(())
    }

    fn spill(&mut self) -> io::Result<()> {
        let start = self.runs.last().map_or(0, |run| run.end);
        let held = mem::take(&mut self.held);
        let mut out = BufWriter::with_capacity(256 << 10, self.file()?);
        for (drone, text) in held {
            let label: Label =
                [drone.flock.0, drone.number, text.len() as u32].map(u32::to_le_bytes);
            out.write_all(label.as_flattened())?;
            out.write_all(&text)?;
        }
        let end = out.stream_position()?;
        drop(out);
        self.runs.push(start..end);
        self.held_bytes = 0;
        Ok(())
    }

    fn read_label(&mut self, run: usize) -> Result<Option<Next>, Error> {
        if self.runs[run].is_empty() {
            return Ok(None);
        }
        let mut label = Label::default();
        self.read(run, label.as_flattened_mut())?;
        let [flock, number, length] = label.map(u32::from_le_bytes);
        Ok(Some(Reverse((DroneId { flock: FlockId(flock), number }, run, length as usize))))
    }

    fn read(&mut self, run: usize, bytes: &mut [u8]) -> Result<(), Error> {
        let offset = self.runs[run].start;
        self.runs[run].start += bytes.len() as u64;
        let file = self.file().map_err(Error::Spill)?;
        file.seek(SeekFrom::Start(offset))
            .and_then(|_| file.read_exact(bytes))
            .map_err(Error::Spill)
    }

    fn file(&mut self) -> io::Result<&mut File> {
        Ok(match &mut self.file {
            Some(file) => file,
            none => none.insert(tempfile::tempfile()?),
        })
    }
}

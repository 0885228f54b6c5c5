//! Reads tracks from the store, whole or in chunks, and reads ahead in a long one.

use std::ops::Range;

use super::antimeridian::{Cut, Cutter};
use super::store::{LoadedBatch, TrackBatch};
use super::{TrackFields, Vertex, Window};
use crate::Error;

/// Loads batches of tracks, and holds the fields of the current track.
#[derive(Clone, Debug)]
pub(super) struct TrackReader {
    pub loaded: LoadedBatch,
    pub fields: TrackFields,
}

impl TrackReader {
    pub fn load(&mut self, window: Window<'_>, batch: TrackBatch) -> Result<(), Error> {
        self.fields.load(window, &batch)?;
        self.loaded.load(window.store, batch)
    }

    /// Replaces `track` with the batch's next track. A chunk of a long one starts with `continues`,
    /// the last vertex of the chunk before.
    pub fn next_track(
        &mut self,
        window: Window<'_>,
        samples: &Range<u32>,
        continues: Option<Vertex>,
        track: &mut Vec<Vertex>,
    ) {
        track.clear();
        track.extend(continues);
        self.loaded.next_track(window.store, samples, track, Vertex::unpack);
        self.fields.next_track(window, samples, continues.is_some());
    }
}

/// The chunks of a long track after the one that `reader` is at.
pub(super) struct LaterChunks<'a> {
    pub window: Window<'a>,
    pub batches: &'a [TrackBatch],
    pub reader: &'a TrackReader,
    pub cutter: Cutter,
}

impl LaterChunks<'_> {
    /// Gives `take` each further chunk of the line that has come as far as `last`. The line ends
    /// with the track, or at the antimeridian.
    pub fn read_line(
        self,
        mut last: Vertex,
        mut take: impl FnMut(&[Vertex], &TrackFields),
    ) -> Result<(), Error> {
        let (mut reader, mut track, mut has_ended) = (self.reader.clone(), Vec::new(), false);
        for batch in self.batches {
            reader.load(self.window, batch.clone())?;
            reader.next_track(self.window, &batch.samples(), Some(last), &mut track);
            self.cutter.split(&mut track, false, |part, cut| {
                if !has_ended {
                    take(part, &reader.fields);
                    (last, has_ended) = (part[part.len() - 1], cut == Cut::Here);
                }
                Ok(())
            })?;
            if has_ended {
                break;
            }
        }
        Ok(())
    }
}

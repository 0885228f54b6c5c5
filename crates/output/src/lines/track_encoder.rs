//! The interface of a format that can write lines.

use std::fmt::Debug;

use swarmtrack_model::{DroneId, Roster};

use super::chunks::TrackReader;
use super::store::LoadedBatch;
use super::{TrackFields, Vertex};
use crate::{Buffer, Error};

/// Writes out what was taken from the list with this index. See [`TrackEncoder::lists`].
pub(crate) type Restore<'a> = dyn FnMut(usize, &mut Buffer) -> Result<(), Error> + 'a;

/// Which line is being written.
#[derive(Clone, Copy)]
pub(crate) struct LineId<'a> {
    pub roster: &'a Roster,
    pub drone: DroneId,
    /// From 0. A track is cut into parts at the end of a window and at the antimeridian.
    pub part: u32,
}

/// The next vertices of a line, with all that is known of them.
#[derive(Clone, Copy)]
pub(crate) struct Piece<'a> {
    /// At least one.
    pub vertices: &'a [Vertex],
    /// On a thinned line, the speed of the leg that leads to each vertex, in hundredths of a meter
    /// a second. No leg leads to the line's first vertex, so the first piece has one fewer.
    pub leg_speeds: &'a [i64],
    pub fields: &'a TrackFields,
    samples: &'a LoadedBatch,
}

impl<'a> Piece<'a> {
    pub(super) fn new(
        vertices: &'a [Vertex],
        leg_speeds: &'a [i64],
        from: &'a TrackReader,
    ) -> Self {
        Self { vertices, leg_speeds, fields: &from.fields, samples: &from.loaded }
    }

    /// The speed of the leg that leads to the vertex with this index, if there is one.
    pub fn leg_speed_to(&self, index: usize) -> Option<i64> {
        let leg = (index + self.leg_speeds.len()).checked_sub(self.vertices.len())?;
        Some(self.leg_speeds[leg])
    }

    /// The number of a vertex's sample.
    pub fn seq(&self, vertex: &Vertex) -> u64 {
        self.samples.seq_at(vertex.t_ms)
    }
}

/// Writes one line at a time: `open`, then `extend` once or more, then `close`.
///
/// It is apart from [`Encoder`](crate::encoder::Encoder) because its input is one drone at many
/// times, which only a file has.
pub(crate) trait TrackEncoder: Debug + Send {
    fn open(&mut self, line: LineId<'_>, text: &mut Buffer);

    fn extend(&mut self, piece: Piece<'_>, text: &mut Buffer);

    /// Text that belongs after the line's last vertex, such as its list of speeds. For a very long
    /// line the caller moves this text to disk after each `extend`.
    fn lists(&mut self) -> &mut [Buffer] {
        &mut []
    }

    /// Ends the line. It must call `restore` just before it writes the rest of each list.
    /// Only a thinned line has an error.
    fn close(
        &mut self,
        error_mm: Option<i64>,
        text: &mut Buffer,
        restore: &mut Restore<'_>,
    ) -> Result<(), Error>;

    /// Writes a whole track that has only one vertex.
    fn write_single(
        &mut self,
        line: LineId<'_>,
        piece: Piece<'_>,
        text: &mut Buffer,
    ) -> Result<(), Error> {
        self.open(line, text);
        self.extend(piece, text);
        self.close(None, text, &mut |_, _| Ok(()))
    }
}

//! The interface of a format that can write lines.

use std::fmt::Debug;

use swarmtrack_model::{DroneId, Roster};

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

/// Writes one line at a time: `open`, then `extend` once or more, then `close`.
///
/// It is apart from [`Encoder`](crate::encoder::Encoder) because its input is one drone at many
/// times, which only a file has.
pub(crate) trait TrackEncoder: Debug + Send {
    fn open(&mut self, line: LineId<'_>, text: &mut Buffer);

    fn extend(&mut self, vertices: &[Vertex], fields: &TrackFields, text: &mut Buffer);

    /// Text that belongs after the line's last vertex, such as its list of speeds. For a very long
    /// line the caller moves this text to disk after each `extend`.
    fn lists(&mut self) -> &mut [Buffer] {
        &mut []
    }

    /// Ends the line. It must call `restore` just before it writes the rest of each list.
    fn close(&mut self, text: &mut Buffer, restore: &mut Restore<'_>) -> Result<(), Error>;

    /// Writes a whole track that has only one vertex, which is from the sample `seq`.
    fn write_single(
        &mut self,
        line: LineId<'_>,
        _seq: u64,
        vertex: Vertex,
        fields: &TrackFields,
        text: &mut Buffer,
    ) -> Result<(), Error> {
        self.open(line, text);
        self.extend(&[vertex], fields, text);
        self.close(text, &mut |_, _| Ok(()))
    }
}

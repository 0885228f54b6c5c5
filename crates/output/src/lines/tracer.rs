//! One worker's way from stored fixes to Features: load, cut, thin, write.

use super::antimeridian::{self, Cut};
use super::lives::Life;
use super::notes::Notes;
use super::overflow::Overflow;
use super::store::{Batch, Loaded};
use super::thin::Thinner;
use super::{Vertex, Window};
use crate::fix::Rounding;
use crate::geojson::{Framing, LineWriter};
use crate::{Error, Options, PointWriter, Text};

#[derive(Clone, Debug)]
pub(super) struct Tracer {
    /// The Features so far.
    pub text: Text,
    loaded: Loaded,
    track: Vec<Vertex>,
    notes: Notes,
    rounding: Rounding,
    thinner: Option<Thinner>,
    framing: Framing,
    lines: LineWriter,
    points: PointWriter,
    /// The last vertex of a line that awaits another helping.
    open_at: Option<Vertex>,
}

impl Tracer {
    pub fn new(options: &Options, start_unix_ms: i64) -> Result<Self, Error> {
        Ok(Self {
            text: Text::default(),
            loaded: Loaded::default(),
            track: Vec::new(),
            notes: Notes::default(),
            rounding: Rounding::new(options),
            thinner: options.tolerance_m.map(Thinner::new),
            framing: Framing::of(options.format),
            lines: LineWriter::new(options, start_unix_ms),
            points: PointWriter::new(options, start_unix_ms)?,
            open_at: None,
        })
    }

    /// Replaces `text` with the Features of a batch of tracks.
    pub fn write_whole(
        &mut self,
        window: Window<'_>,
        batch: Batch,
        lives: &mut [Life],
    ) -> Result<(), Error> {
        self.text.clear();
        self.notes.load(window, &batch)?;
        self.loaded.load(window.store, batch)?;
        for life in lives {
            let samples = window.store.samples_of(life);
            self.track.clear();
            self.loaded.next_track(window.store, &samples, &mut self.track, Vertex::unpack);
            self.notes.next_track(window, &samples, false);
            if samples.len() > 1 {
                self.trace(window, life, true, |_, _| Ok(()))?;
            } else if life.part == 0 && (window.is_last || !life.is_aloft()) {
                // Any other lone vertex has ended the last window's line, or will start the next.
                let (stamp, fix) = (self.loaded.stamp(life.first), &self.track[0].fix);
                self.framing.before_feature(&mut self.text);
                self.points.open(window.roster, life.drone, stamp, fix, &mut self.text)?;
                self.points.write_fields(
                    &self.notes.at(stamp.1),
                    window.looks_table,
                    &mut self.text,
                );
                self.points.close(&mut self.text);
                self.framing.after_feature(&mut self.text);
            }
        }
        Ok(())
    }

    /// Sends the next samples of one long track on their way.
    pub fn write_helping(
        &mut self,
        window: Window<'_>,
        batch: Batch,
        life: &mut Life,
        is_last: bool,
        overflow: &mut Overflow<'_, '_>,
    ) -> Result<(), Error> {
        let samples = batch.samples();
        self.notes.load(window, &batch)?;
        self.notes.next_track(window, &samples, self.open_at.is_some());
        self.loaded.load(window.store, batch)?;
        self.track.clear();
        self.track.extend(self.open_at);
        self.loaded.next_track(window.store, &samples, &mut self.track, Vertex::unpack);
        self.trace(window, life, is_last, |list, text| overflow.hand_back(list, text))?;
        overflow.take(&mut self.text, &mut self.lines.lists)
    }

    /// Writes `track`, which has at least two vertices, as one line or several.
    fn trace(
        &mut self,
        window: Window<'_>,
        life: &mut Life,
        ends_track: bool,
        mut hand_back: impl FnMut(usize, &mut Text) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let Window { roster, fields, looks_table, .. } = window;
        let is_fresh = self.open_at.is_none();
        antimeridian::split(&mut self.track, is_fresh, &self.rounding, |part, cut| {
            let jumps = |vertex: &Vertex| self.notes.jumps_at(vertex.t_ms, fields, looks_table);
            let part = self.thinner.as_mut().map_or(part, |thinner| thinner.thin(part, jumps));
            let already_written = usize::from(self.open_at.is_some());
            if self.open_at.take().is_none() {
                self.framing.before_feature(&mut self.text);
                self.lines.open(roster, life.drone, life.part, &mut self.text);
                life.part += 1;
            }
            let extras = |t_ms| self.notes.at(t_ms);
            self.lines.extend(&part[already_written..], extras, looks_table, &mut self.text);
            if cut == Cut::Here || ends_track {
                self.lines.close(&mut self.text, &mut hand_back)?;
                self.framing.after_feature(&mut self.text);
            } else {
                self.open_at = part.last().copied();
            }
            Ok(())
        })
    }
}

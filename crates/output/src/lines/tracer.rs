//! One worker's way from stored fixes to text: load, cut, thin, write.

use super::antimeridian::{self, Cut};
use super::lives::Life;
use super::notes::Notes;
use super::overflow::Overflow;
use super::store::{Batch, Loaded};
use super::thin::Thinner;
use super::writer::Writer;
use super::{Vertex, Window};
use crate::fix::Rounding;
use crate::{Error, Options, PointWriter, Text};

#[derive(Clone, Debug)]
pub(super) struct Tracer {
    /// The lines so far.
    pub text: Text,
    loaded: Loaded,
    track: Vec<Vertex>,
    notes: Notes,
    rounding: Rounding,
    thinner: Option<Thinner>,
    /// Globes and other systems draw across the antimeridian without help.
    cuts: bool,
    /// A part in the system that was asked for.
    in_crs: Vec<Vertex>,
    lines: Writer,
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
            cuts: options.format.is_geojson() && options.crs.is_none(),
            in_crs: Vec::new(),
            lines: Writer::new(options, start_unix_ms),
            points: PointWriter::new(options, start_unix_ms)?,
            open_at: None,
        })
    }

    /// Replaces `text` with the lines of a batch of tracks.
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
            // Only GeoJSON has no line of one vertex.
            let (Writer::GeoJson(framing, _), 1) = (&self.lines, samples.len()) else {
                self.trace(window, life, true, |_, _| Ok(()))?;
                continue;
            };
            if life.part == 0 && (window.is_last || !life.is_aloft()) {
                // Any other lone vertex has ended the last window's line, or will start the next.
                let (stamp, fix) = (self.loaded.stamp(life.first), &self.track[0].fix);
                framing.before_feature(&mut self.text);
                self.points.open(window.roster, life.drone, stamp, fix, &mut self.text)?;
                self.points.write_fields(
                    &self.notes.at(stamp.1),
                    window.appearances,
                    &mut self.text,
                );
                self.points.close(&mut self.text);
                framing.after_feature(&mut self.text);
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
        overflow.take(&mut self.text, self.lines.lists())
    }

    /// Writes `track` as one line or several.
    fn trace(
        &mut self,
        window: Window<'_>,
        life: &mut Life,
        ends_track: bool,
        mut hand_back: impl FnMut(usize, &mut Text) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let Window { roster, fields, appearances, .. } = window;
        let is_fresh = self.open_at.is_none();
        let mut write = |part: &[Vertex], cut| {
            let jumps = |vertex: &Vertex| self.notes.jumps_at(vertex.t_ms, fields, appearances);
            let part = self.thinner.as_mut().map_or(part, |thinner| thinner.thin(part, jumps));
            let already_written = usize::from(self.open_at.is_some());
            if self.open_at.take().is_none() {
                self.lines.open(roster, life.drone, life.part, &mut self.text);
                life.part += 1;
            }
            let mut vertices = &part[already_written..];
            if self.rounding.has_crs() {
                self.in_crs.clear();
                for &Vertex { t_ms, fix } in vertices {
                    self.in_crs.push(Vertex { t_ms, fix: self.rounding.in_crs(fix, false)? });
                }
                vertices = &self.in_crs;
            }
            let extras = |t_ms| self.notes.at(t_ms);
            self.lines.extend(vertices, extras, appearances, &mut self.text);
            if cut == Cut::Here || ends_track {
                self.lines.close(&mut self.text, &mut hand_back)?;
            } else {
                self.open_at = part.last().copied();
            }
            Ok(())
        };
        if self.cuts {
            antimeridian::split(&mut self.track, is_fresh, &self.rounding, write)
        } else {
            write(&self.track, Cut::None)
        }
    }
}

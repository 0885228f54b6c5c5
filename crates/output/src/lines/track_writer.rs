//! One worker's steps from stored records to text: load, cut at the antimeridian, thin, encode.

use super::antimeridian::{self, Cut};
use super::list_spill::ListSpill;
use super::spans::Span;
use super::store::{LoadedBatch, TrackBatch};
use super::thin::Thinner;
use super::{LineId, Restore, TrackEncoder, TrackFields, Vertex, Window};
use crate::fields::FieldLayout;
use crate::formats::{FileContext, NewTrackEncoder};
use crate::rounding::Rounding;
use crate::{Buffer, Error};

#[derive(Debug)]
pub(super) struct TrackWriter {
    /// The lines so far.
    pub text: Buffer,
    loaded: LoadedBatch,
    track: Vec<Vertex>,
    fields: TrackFields,
    rounding: Rounding,
    thinner: Option<Thinner>,
    /// Only GeoJSON in WGS 84 needs it. Globes and projected systems draw across the antimeridian.
    cuts_at_antimeridian: bool,
    /// The current part, projected into the `crs`.
    in_crs: Vec<Vertex>,
    encoder: Box<dyn TrackEncoder>,
    /// The last vertex of a line that goes on in the next chunk.
    open_at: Option<Vertex>,
}

impl TrackWriter {
    pub fn new(new_encoder: NewTrackEncoder, context: &FileContext) -> Self {
        let options = &context.options;
        Self {
            text: Buffer::default(),
            loaded: LoadedBatch::default(),
            track: Vec::new(),
            fields: TrackFields::new(FieldLayout::new(&options.fields)),
            rounding: Rounding::new(options),
            thinner: options.tolerance_m.map(Thinner::new),
            cuts_at_antimeridian: options.format.is_geojson() && options.crs.is_none(),
            in_crs: Vec::new(),
            encoder: new_encoder(context),
            open_at: None,
        }
    }

    /// Replaces `text` with the lines of a batch of tracks.
    pub fn write_whole(
        &mut self,
        window: Window<'_>,
        batch: TrackBatch,
        spans: &mut [Span],
    ) -> Result<(), Error> {
        self.text.clear();
        self.fields.load(window, &batch)?;
        self.loaded.load(window.store, batch)?;
        for span in spans {
            let samples = window.store.samples_of(span);
            self.track.clear();
            self.loaded.next_track(window.store, &samples, &mut self.track, Vertex::unpack);
            self.fields.next_track(window, &samples, false);
            let [Vertex { t_ms, state }] = self.track[..] else {
                self.write_track(window, span, true, &mut |_, _| Ok(()))?;
                continue;
            };
            // Otherwise this vertex already ended the last window's line, or will start the next.
            if span.part == 0 && (window.is_last || !span.is_open()) {
                let line = LineId { roster: window.roster, drone: span.drone, part: 0 };
                let vertex = Vertex { t_ms, state: self.rounding.in_crs(state, false)? };
                let seq = self.loaded.seq(span.first);
                self.encoder.write_single(line, seq, vertex, &self.fields, &mut self.text)?;
            }
        }
        Ok(())
    }

    /// Writes the next chunk of one long track.
    pub fn write_chunk(
        &mut self,
        window: Window<'_>,
        batch: TrackBatch,
        span: &mut Span,
        is_last: bool,
        spill: &mut ListSpill<'_, '_>,
    ) -> Result<(), Error> {
        let samples = batch.samples();
        self.fields.load(window, &batch)?;
        self.fields.next_track(window, &samples, self.open_at.is_some());
        self.loaded.load(window.store, batch)?;
        self.track.clear();
        self.track.extend(self.open_at);
        self.loaded.next_track(window.store, &samples, &mut self.track, Vertex::unpack);
        self.write_track(window, span, is_last, &mut |list, text| spill.restore(list, text))?;
        spill.take(&mut self.text, self.encoder.lists())
    }

    /// Writes `track` as one line or several.
    fn write_track(
        &mut self,
        window: Window<'_>,
        span: &mut Span,
        ends_track: bool,
        restore: &mut Restore<'_>,
    ) -> Result<(), Error> {
        let is_fresh = self.open_at.is_none();
        let mut write = |part: &[Vertex], cut| {
            let must_stay = |vertex: &Vertex| self.fields.changes_at(vertex.t_ms);
            let part = self.thinner.as_mut().map_or(part, |thinner| thinner.thin(part, must_stay));
            let already_written = usize::from(self.open_at.is_some());
            if self.open_at.take().is_none() {
                let line = LineId { roster: window.roster, drone: span.drone, part: span.part };
                self.encoder.open(line, &mut self.text);
                span.part += 1;
            }
            let mut vertices = &part[already_written..];
            if self.rounding.has_crs() {
                self.in_crs.clear();
                for &Vertex { t_ms, state } in vertices {
                    self.in_crs.push(Vertex { t_ms, state: self.rounding.in_crs(state, false)? });
                }
                vertices = &self.in_crs;
            }
            self.encoder.extend(vertices, &self.fields, &mut self.text);
            if cut == Cut::Here || ends_track {
                self.encoder.close(&mut self.text, restore)?;
            } else {
                self.open_at = part.last().copied();
            }
            Ok(())
        };
        if self.cuts_at_antimeridian {
            antimeridian::split(&mut self.track, is_fresh, &self.rounding, write)
        } else {
            write(&self.track, Cut::None)
        }
    }
}

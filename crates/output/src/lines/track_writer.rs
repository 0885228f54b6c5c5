//! One worker's steps from stored records to text: load, cut at the antimeridian, thin, encode.

use std::mem;

use super::antimeridian::{Cut, Cutter};
use super::chunks::{LaterChunks, TrackReader};
use super::list_spill::ListSpill;
use super::spans::Span;
use super::store::{LoadedBatch, TrackBatch};
use super::thin::{Thinner, ThinningReport};
use super::{LineId, Piece, Restore, TrackEncoder, TrackFields, Vertex, Window};
use crate::fields::FieldLayout;
use crate::formats::{FileContext, NewTrackEncoder};
use crate::rounding::Rounding;
use crate::{Buffer, Error};

#[derive(Debug)]
pub(super) struct TrackWriter {
    /// The lines so far.
    pub text: Buffer,
    reader: TrackReader,
    track: Vec<Vertex>,
    rounding: Rounding,
    thinner: Option<Thinner>,
    cutter: Cutter,
    /// The current part, projected into the `crs`.
    in_crs: Vec<Vertex>,
    encoder: Box<dyn TrackEncoder>,
    /// The last vertex of a line that goes on in the next chunk.
    open_at: Option<Vertex>,
}

impl TrackWriter {
    pub fn new(new_encoder: NewTrackEncoder, context: &FileContext) -> Self {
        let options = &context.options;
        let fields = TrackFields::new(FieldLayout::new(options));
        Self {
            text: Buffer::default(),
            reader: TrackReader { loaded: LoadedBatch::default(), fields },
            track: Vec::new(),
            rounding: Rounding::new(options),
            thinner: Thinner::new(options),
            cutter: Cutter::new(options),
            in_crs: Vec::new(),
            encoder: new_encoder(context),
            open_at: None,
        }
    }

    /// What thinning has done since the last call.
    pub fn take_report(&mut self) -> ThinningReport {
        self.thinner.as_mut().map(|thinner| mem::take(&mut thinner.report)).unwrap_or_default()
    }

    /// Replaces `text` with the lines of a batch of tracks.
    pub fn write_whole(
        &mut self,
        window: Window<'_>,
        batch: TrackBatch,
        spans: &mut [Span],
    ) -> Result<(), Error> {
        self.text.clear();
        self.reader.load(window, batch)?;
        for span in spans {
            self.reader.next_track(window, &window.store.samples_of(span), None, &mut self.track);
            let [Vertex { t_ms, state }] = self.track[..] else {
                self.write_track(window, span, &[], &mut |_, _| Ok(()))?;
                continue;
            };
            // Otherwise this vertex already ended the last window's line, or will start the next.
            if span.part == 0 && (window.is_last || !span.is_open()) {
                let line = LineId { roster: window.roster, drone: span.drone, part: 0 };
                let vertices = &[Vertex { t_ms, state: self.rounding.in_crs(state, false)? }];
                let piece = Piece::new(vertices, &[], &self.reader);
                self.encoder.write_single(line, piece, &mut self.text)?;
            }
        }
        Ok(())
    }

    /// Writes one chunk of a long track. `later` has the chunks after it.
    pub fn write_chunk(
        &mut self,
        window: Window<'_>,
        batch: &TrackBatch,
        later: &[TrackBatch],
        span: &mut Span,
        spill: &mut ListSpill<'_, '_>,
    ) -> Result<(), Error> {
        self.reader.load(window, batch.clone())?;
        self.reader.next_track(window, &batch.samples(), self.open_at, &mut self.track);
        self.write_track(window, span, later, &mut |list, text| spill.restore(list, text))?;
        spill.take(&mut self.text, self.encoder.lists())
    }

    /// Writes `track` as one line or several. The last stays open if there are `later` chunks.
    fn write_track(
        &mut self,
        window: Window<'_>,
        span: &mut Span,
        later: &[TrackBatch],
        restore: &mut Restore<'_>,
    ) -> Result<(), Error> {
        let (mut track, cutter) = (mem::take(&mut self.track), self.cutter);
        cutter.split(&mut track, self.open_at.is_none(), |part, cut| {
            let later = if cut == Cut::Here { &[] } else { later };
            self.write_part(window, span, part, later, restore)
        })?;
        self.track = track;
        Ok(())
    }

    /// Writes as much of one line as the current chunk has.
    fn write_part(
        &mut self,
        window: Window<'_>,
        span: &mut Span,
        part: &[Vertex],
        later: &[TrackBatch],
        restore: &mut Restore<'_>,
    ) -> Result<(), Error> {
        let line = LineId { roster: window.roster, drone: span.drone, part: span.part };
        let (reader, begins) = (&self.reader, self.open_at.take().is_none());
        if begins {
            self.encoder.open(line, &mut self.text);
        }
        let (mut vertices, mut leg_speeds) = (&part[usize::from(!begins)..], &[][..]);
        if let Some(thinner) = &mut self.thinner {
            if begins && !later.is_empty() {
                let later = LaterChunks { window, batches: later, reader, cutter: self.cutter };
                thinner.begin_long_line(part, &reader.fields, later)?;
            }
            thinner.thin(part, &reader.fields);
            (vertices, leg_speeds) = (&thinner.waypoints, &thinner.leg_speeds);
        }
        if self.rounding.has_crs() {
            self.in_crs.clear();
            for &Vertex { t_ms, state } in vertices {
                self.in_crs.push(Vertex { t_ms, state: self.rounding.in_crs(state, false)? });
            }
            vertices = &self.in_crs;
        }
        if !vertices.is_empty() {
            self.encoder.extend(Piece::new(vertices, leg_speeds, reader), &mut self.text);
        }
        if later.is_empty() {
            span.part += 1;
            let error_mm = self.thinner.as_mut().map(|thinner| thinner.end_line(line));
            self.encoder.close(error_mm, &mut self.text, restore)
        } else {
            self.open_at = part.last().copied();
            Ok(())
        }
    }
}

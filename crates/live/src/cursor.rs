//! One reader's position among a simulation's frames. Every frame that it selects is either
//! delivered, in order, or counted as skipped.

use std::num::NonZeroU64;
use std::sync::Arc;

use tokio::sync::watch;

use crate::ring::Ring;
use crate::simulation::SharedState;
use crate::{EndReason, EventCursor, PublishedFrame};

/// Which frames a reader wants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FrameSelection {
    /// The first frame to deliver. By default, the newest.
    pub from_frame: Option<u64>,
    /// Only frames whose number is a multiple of this.
    pub every: NonZeroU64,
}

/// The frame that was asked for is no longer kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "frame {asked} is no longer kept: the oldest is {first_frame}; leave out from_frame to start at the newest"
)]
pub struct FrameExpired {
    asked: u64,
    first_frame: u64,
}

/// What a [`Cursor`] delivers.
#[derive(Clone, Debug)]
pub enum CursorItem {
    /// The next frame.
    Frame {
        /// The frame.
        frame: Arc<PublishedFrame>,
        /// How many selected frames the reader missed just before this one.
        skipped: u64,
    },
    /// No more frames will come.
    End {
        /// Why the simulation ended.
        end: EndReason,
        /// How many selected frames the reader missed just before the end.
        skipped: u64,
    },
}

/// Follows a simulation's frames for one reader.
#[derive(Debug)]
pub struct Cursor {
    shared: watch::Receiver<SharedState>,
    every: u64,
    next_frame: u64,
    /// No frame before this one may be delivered, whatever `every` becomes.
    earliest_frame: u64,
    /// The first frame, held from the start so that it cannot be evicted between accepting
    /// `from_frame` and sending it.
    first: Option<Arc<PublishedFrame>>,
}

impl Cursor {
    pub(crate) fn new(
        shared: watch::Receiver<SharedState>,
        wanted: FrameSelection,
    ) -> Result<Self, FrameExpired> {
        let every = wanted.every.get();
        let (next_frame, first) = {
            let ring = &shared.borrow().ring;
            let next_frame = match wanted.from_frame {
                Some(asked) => asked.div_ceil(every).saturating_mul(every),
                None => newest_wanted(ring, every),
            };
            let first_frame = ring.first_frame();
            if let Some(asked) = wanted.from_frame.filter(|_| next_frame < first_frame) {
                return Err(FrameExpired { asked, first_frame });
            }
            (next_frame, ring.get(next_frame).cloned())
        };
        let earliest_frame = wanted.from_frame.unwrap_or(0);
        Ok(Self { shared, every, next_frame, earliest_frame, first })
    }

    /// Selects the multiples of `every` from now on, and returns the number of the frame where that
    /// begins. Every earlier frame that was selected has been delivered or counted as skipped.
    ///
    /// Frames that were published and not selected stay that way. Going back for them could find
    /// them evicted, and would put them after later events.
    pub fn set_every(&mut self, every: NonZeroU64) -> u64 {
        let ring = &self.shared.borrow().ring;
        let unpublished = ring.newest().frame.seq + 1;
        let from_frame = self.next_frame.min(unpublished.max(self.earliest_frame));
        (self.every, self.earliest_frame) = (every.get(), from_frame);
        self.next_frame = from_frame.div_ceil(self.every).saturating_mul(self.every);
        self.first.take_if(|first| first.frame.seq != self.next_frame);
        from_frame
    }

    /// Starts reading events, from the time of the frame that it takes next.
    pub fn events(&self) -> EventCursor {
        EventCursor::new(self.shared.clone(), self.next_frame)
    }

    /// Waits for the next frame, or for the end. It is safe to cancel.
    pub async fn next(&mut self) -> CursorItem {
        loop {
            if let Some(step) = self.take() {
                return step;
            }
            if self.shared.changed().await.is_err() {
                return CursorItem::End { end: EndReason::Deleted, skipped: 0 };
            }
        }
    }

    fn take(&mut self) -> Option<CursorItem> {
        let shared = self.shared.borrow_and_update();
        let SharedState { ring, end, .. } = &*shared;
        if *end == Some(EndReason::Deleted) {
            return Some(CursorItem::End { end: EndReason::Deleted, skipped: 0 });
        }
        let is_behind = self.first.is_none() && self.next_frame < ring.first_frame();
        let frame = if is_behind { newest_wanted(ring, self.every) } else { self.next_frame };
        let skipped = (frame - self.next_frame) / self.every;
        let Some(next) = self.first.take().or_else(|| ring.get(frame).cloned()) else {
            return end.map(|end| CursorItem::End { end, skipped });
        };
        self.next_frame = frame.saturating_add(self.every);
        Some(CursorItem::Frame { frame: next, skipped })
    }
}

/// The newest kept frame whose number is a multiple of `every`, or else the next such frame to
/// come.
fn newest_wanted(ring: &Ring, every: u64) -> u64 {
    let frame = ring.newest().frame.seq / every * every;
    if frame < ring.first_frame() { frame + every } else { frame }
}

//! One reader's place among a simulation's frames. Every frame that it wants is either handed
//! over, in order, or counted as skipped.

use std::num::NonZeroU64;
use std::sync::Arc;

use tokio::sync::watch;

use crate::ring::Ring;
use crate::simulation::Board;
use crate::{End, EventCursor, Shot};

/// Which frames a reader wants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wanted {
    /// Without it, the newest.
    pub from_frame: Option<u64>,
    /// Only frames whose number this divides.
    pub every: NonZeroU64,
}

/// A frame that has left the ring.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "frame {asked} is no longer kept: the oldest is {first_frame}; leave out from_frame to start at the newest"
)]
pub struct Gone {
    asked: u64,
    first_frame: u64,
}

/// What a reader does next.
#[derive(Clone, Debug)]
pub enum Step {
    /// It takes a frame.
    Frame {
        /// The frame.
        shot: Arc<Shot>,
        /// Wanted frames that it lost just before this one.
        skipped: u64,
    },
    /// No more will come.
    End {
        /// Why.
        end: End,
        /// Wanted frames that it lost just before the end.
        skipped: u64,
    },
}

/// See the module.
#[derive(Debug)]
pub struct Cursor {
    board: watch::Receiver<Board>,
    every: u64,
    next_frame: u64,
    /// Taken at the start, so that an accepted `from_frame` cannot leave the ring unsent.
    first: Option<Arc<Shot>>,
}

impl Cursor {
    pub(crate) fn new(board: watch::Receiver<Board>, wanted: Wanted) -> Result<Self, Gone> {
        let every = wanted.every.get();
        let (next_frame, first) = {
            let ring = &board.borrow().ring;
            let next_frame = match wanted.from_frame {
                Some(asked) => asked.div_ceil(every).saturating_mul(every),
                None => newest_wanted(ring, every),
            };
            let first_frame = ring.first_frame();
            if let Some(asked) = wanted.from_frame.filter(|_| next_frame < first_frame) {
                return Err(Gone { asked, first_frame });
            }
            (next_frame, ring.get(next_frame).cloned())
        };
        Ok(Self { board, every, next_frame, first })
    }

    /// Starts reading events, from the time of the frame that it takes next.
    pub fn events(&self) -> EventCursor {
        EventCursor::new(self.board.clone(), self.next_frame)
    }

    /// Waits for the next step. It is safe to cancel.
    pub async fn next(&mut self) -> Step {
        loop {
            if let Some(step) = self.take() {
                return step;
            }
            if self.board.changed().await.is_err() {
                return Step::End { end: End::Deleted, skipped: 0 };
            }
        }
    }

    fn take(&mut self) -> Option<Step> {
        let board = self.board.borrow_and_update();
        let Board { ring, end, .. } = &*board;
        if *end == Some(End::Deleted) {
            return Some(Step::End { end: End::Deleted, skipped: 0 });
        }
        let is_behind = self.first.is_none() && self.next_frame < ring.first_frame();
        let frame = if is_behind { newest_wanted(ring, self.every) } else { self.next_frame };
        let skipped = (frame - self.next_frame) / self.every;
        let Some(shot) = self.first.take().or_else(|| ring.get(frame).cloned()) else {
            return end.map(|end| Step::End { end, skipped });
        };
        self.next_frame = frame.saturating_add(self.every);
        Some(Step::Frame { shot, skipped })
    }
}

/// The newest kept frame whose number `every` divides, or else the next to come.
fn newest_wanted(ring: &Ring, every: u64) -> u64 {
    let frame = ring.newest().frame.seq / every * every;
    if frame < ring.first_frame() { frame + every } else { frame }
}

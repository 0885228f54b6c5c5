//! Which drones are in a window, and for which of its samples.

use std::sync::Arc;

use swarmtrack_model::DroneId;

/// The samples of the window that have one drone. They are numbered from the window's first.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    pub drone: DroneId,
    pub first: u32,
    /// The first sample without it, or [`Self::OPEN`] while it still flies.
    pub end: u32,
    /// The number of its next line.
    pub part: u32,
}

impl Span {
    pub const OPEN: u32 = u32::MAX;

    pub fn is_open(&self) -> bool {
        self.end == Self::OPEN
    }
}

/// The window's drones in the mission's order, which is also the order of each sample's rows.
#[derive(Debug, Default)]
pub(super) struct Spans {
    spans: Vec<Span>,
    present: Arc<[DroneId]>,
}

impl Spans {
    pub fn all(&self) -> &[Span] {
        &self.spans
    }

    pub fn all_mut(&mut self) -> &mut [Span] {
        &mut self.spans
    }

    /// Opens and closes spans to match `drones`, who are in the newest of `sample_count` samples.
    pub fn update(&mut self, drones: &Arc<[DroneId]>, sample_count: u32) {
        if Arc::ptr_eq(&self.present, drones) {
            return;
        }
        self.present = drones.clone();
        let now = sample_count - 1;
        let open_span = |&drone: &DroneId| Span { drone, first: now, end: Span::OPEN, part: 0 };
        let mut present = drones.iter().peekable();
        let mut newcomers = Vec::new();
        for span in self.spans.iter_mut().filter(|span| span.is_open()) {
            while let Some(drone) = present.next_if(|&&drone| drone < span.drone) {
                newcomers.push(open_span(drone));
            }
            if present.next_if_eq(&&span.drone).is_none() {
                span.end = now;
            }
        }
        // Two sorted runs, which a stable sort merges in one pass.
        self.spans.extend(newcomers.into_iter().chain(present.map(open_span)));
        if !self.spans.is_sorted_by_key(|span| span.drone) {
            self.spans.sort_by_key(|span| span.drone);
        }
    }

    /// Keeps those in the window's last sample, which becomes the next window's first.
    pub fn carry_over(&mut self) {
        self.spans.retain_mut(|span| {
            span.first = 0;
            span.is_open()
        });
    }
}

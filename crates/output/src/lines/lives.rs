//! Which drones are in a window, and for which of its samples.

use std::sync::Arc;

use swarmtrack_model::DroneId;

/// One drone's stay in the window. Samples count from the window's first.
#[derive(Clone, Copy, Debug)]
pub(super) struct Life {
    pub drone: DroneId,
    pub first: u32,
    /// The first sample without it, or [`Self::ALOFT`].
    pub end: u32,
    /// The number of its next line.
    pub part: u32,
}

impl Life {
    pub const ALOFT: u32 = u32::MAX;

    pub fn is_aloft(&self) -> bool {
        self.end == Self::ALOFT
    }
}

/// The window's drones in the mission's order, which is also the order of each sample's rows.
#[derive(Debug, Default)]
pub(super) struct Lives {
    lives: Vec<Life>,
    aloft: Arc<[DroneId]>,
}

impl Lives {
    pub fn all(&self) -> &[Life] {
        &self.lives
    }

    pub fn all_mut(&mut self) -> &mut [Life] {
        &mut self.lives
    }

    /// Notes who is in the newest of `sample_count` samples.
    pub fn note(&mut self, drones: &Arc<[DroneId]>, sample_count: u32) {
        if Arc::ptr_eq(&self.aloft, drones) {
            return;
        }
        self.aloft = drones.clone();
        let now = sample_count - 1;
        let born = |&drone: &DroneId| Life { drone, first: now, end: Life::ALOFT, part: 0 };
        let mut present = drones.iter().peekable();
        let mut newcomers = Vec::new();
        for life in self.lives.iter_mut().filter(|life| life.is_aloft()) {
            while let Some(drone) = present.next_if(|&&drone| drone < life.drone) {
                newcomers.push(born(drone));
            }
            if present.next_if_eq(&&life.drone).is_none() {
                life.end = now;
            }
        }
        // Two sorted runs, which a stable sort merges in one pass.
        self.lives.extend(newcomers.into_iter().chain(present.map(born)));
        if !self.lives.is_sorted_by_key(|life| life.drone) {
            self.lives.sort_by_key(|life| life.drone);
        }
    }

    /// Keeps those in the window's last sample, which becomes the next window's first.
    pub fn carry_over(&mut self) {
        self.lives.retain_mut(|life| {
            life.first = 0;
            life.is_aloft()
        });
    }
}

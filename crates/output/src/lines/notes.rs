//! One track's `fields`. They travel beside its vertices and are found by time, so a line without
//! them pays nothing, and cutting and thinning need not carry them.

use std::ops::Range;

use swarmtrack_model::Appearance;

use super::Window;
use super::store::{Batch, Loaded};
use crate::fields::Extras;
use crate::{Error, Field};

#[derive(Clone, Debug, Default)]
pub(super) struct Notes {
    loaded: Loaded,
    /// Each sample's `t_ms` and values.
    samples: Vec<(u64, Extras)>,
}

impl Notes {
    /// Fetches what belongs to a batch of fixes.
    pub fn load(&mut self, window: Window<'_>, batch: &Batch) -> Result<(), Error> {
        window.extras.map_or(Ok(()), |store| self.loaded.load(store, batch.clone()))
    }

    /// Turns to the batch's next track. One that `continues` keeps the last sample before it.
    pub fn next_track(&mut self, window: Window<'_>, samples: &Range<u32>, continues: bool) {
        if let Some(store) = window.extras {
            self.samples.drain(..self.samples.len() - usize::from(continues));
            let note = |t_ms, packed: &_| (t_ms, Extras::unpack(packed));
            self.loaded.next_track(store, samples, &mut self.samples, note);
        }
    }

    /// The values at a vertex of the track, which on the antimeridian lies between two samples.
    pub fn at(&self, t_ms: u64) -> Extras {
        match self.samples[self.last_by(t_ms)..] {
            [(from_ms, from), (to_ms, to), ..] if from_ms < t_ms => {
                from.toward(&to, (t_ms - from_ms) as f64 / (to_ms - from_ms) as f64)
            }
            [(_, extras), ..] => extras,
            [] => Extras::default(),
        }
    }

    /// Whether one of these fields takes a new state at this time.
    pub fn jumps_at(&self, t_ms: u64, fields: &[Field], appearances: &[Appearance]) -> bool {
        let at = self.last_by(t_ms);
        at > 0
            && (fields.iter())
                .any(|field| field.jumps(&self.samples[at - 1].1, &self.samples[at].1, appearances))
    }

    fn last_by(&self, t_ms: u64) -> usize {
        self.samples.partition_point(|&(sample_ms, _)| sample_ms <= t_ms).saturating_sub(1)
    }
}

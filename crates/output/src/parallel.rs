//! A parallel map that delivers its results in order, in bounded memory.

use std::mem;

use rayon::prelude::*;

use crate::Error;

/// A job of about this many positions makes text that fits a core's own cache.
pub(crate) const JOB_POSITIONS: usize = 2048;

/// One writer cannot keep up with more workers than this.
const MAX_JOBS: usize = 32;
/// A round of long tracks ends early, at this many positions.
const MAX_POSITIONS: usize = 100_000;

/// Runs jobs in rounds on the current rayon pool. While one round is computed, the calling
/// thread delivers the one before, so a slow reader never holds up a worker.
///
/// Each job in flight has a worker `W`, which keeps its buffers from round to round.
#[derive(Debug)]
pub(crate) struct OrderedParMap<W> {
    busy: Vec<W>,
    done: Vec<W>,
}

impl<W: Send> OrderedParMap<W> {
    pub fn new() -> Self {
        Self { busy: Vec::new(), done: Vec::new() }
    }

    /// Each job comes with its number of positions. The first error in their order ends the run.
    pub fn run<J: Send>(
        &mut self,
        mut jobs: impl Iterator<Item = (J, usize)>,
        new_worker: impl Fn() -> W,
        work: impl Fn(&mut W, J) -> Result<(), Error> + Sync,
        mut deliver: impl FnMut(&mut W) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let threads = rayon::current_num_threads();
        let width = if threads == 1 { 1 } else { MAX_JOBS.min(3 * threads) };
        let mut ready = 0;
        loop {
            let mut round = next_round(&mut jobs, width);
            let count = round.len();
            self.busy.resize_with(count.max(self.busy.len()), &new_worker);
            let mut deliver_ready = || self.done[..ready].iter_mut().try_for_each(&mut deliver);
            match count {
                0 => return deliver_ready(),
                // Waking another thread would cost a small mission more than its work.
                1 if ready == 0 || threads == 1 => {
                    deliver_ready()?;
                    work(&mut self.busy[0], round.remove(0))?;
                }
                _ => {
                    let mut failure = None;
                    rayon::in_place_scope(|scope| {
                        scope.spawn(|_| {
                            let pairs = self.busy.par_iter_mut().zip(round);
                            failure = pairs.find_map_first(|(worker, job)| work(worker, job).err());
                        });
                        deliver_ready()
                    })?;
                    failure.map_or(Ok(()), Err)?;
                }
            }
            mem::swap(&mut self.busy, &mut self.done);
            ready = count;
        }
    }
}

fn next_round<J>(jobs: &mut impl Iterator<Item = (J, usize)>, width: usize) -> Vec<J> {
    let (mut round, mut positions) = (Vec::new(), 0);
    while round.len() < width && positions < MAX_POSITIONS {
        let Some((job, size)) = jobs.next() else { break };
        round.push(job);
        positions += size;
    }
    round
}

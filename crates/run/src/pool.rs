//! The threads that a run computes on.

use rayon::{ThreadPool, ThreadPoolBuilder};
use swarmtrack_cancel::Scope;

use crate::Run;

/// The engine does not divide fewer drones than this among threads.
const DRONES_PER_THREAD: usize = 512;

/// Threads for one run alone. They start with its next tick, and end with its last.
#[derive(Debug, Default)]
pub(crate) struct OwnPool(Option<ThreadPool>);

impl Run {
    /// Gives its steps and live commands threads of their own: as many as its drones can use, up to
    /// the size of the current pool.
    ///
    /// Rayon never interrupts a job, so on a shared pool one long tick or command of another run
    /// would stop this run's clock. Between pools, the operating system shares the processor fairly.
    pub fn use_own_pool(&mut self) {
        self.own_pool.get_or_insert_default();
    }

    /// Does `work` on its own pool if it has one, or else on the current pool.
    pub(crate) fn compute<T: Send>(&mut self, work: impl FnOnce(&mut Self) -> T + Send) -> T {
        let Some(OwnPool(pool)) = &mut self.own_pool else { return on_pool(|| work(self)) };
        let wanted =
            (1 + self.world.drone_count() / DRONES_PER_THREAD).min(rayon::current_num_threads());
        let pool = match pool.take() {
            Some(pool) if pool.current_num_threads() >= wanted => Some(pool),
            smaller => {
                let builder = ThreadPoolBuilder::new().thread_name(|_| "ticks".into());
                builder.num_threads(wanted).build().ok().or(smaller)
            }
        };
        // If no thread can be started, sharing is better than failing.
        let Some(pool) = pool else { return on_pool(|| work(self)) };
        let scope = Scope::current();
        let result = pool.install(|| scope.enter(|| work(self)));
        self.own_pool = Some(OwnPool((!self.is_over()).then_some(pool)));
        result
    }
}

/// Runs `work` on a thread of the current rayon pool. Its serial parts then count against
/// `--threads` too, and its parallel parts do not each wait for a pool thread to wake.
pub(crate) fn on_pool<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let scope = Scope::current();
    rayon::scope(|_| scope.enter(work))
}

//! Internal to swarmtrack, and free to change: stops work that nobody waits for any more.
//!
//! [`run`] runs some work under a condition, such as "the client has left". Every loop that can take
//! long calls [`checkpoint`], which unwinds back to `run` once the condition holds. So the functions
//! in between need no token and no extra error, and cannot mistake a cancellation for a result, such
//! as "there is no path". Salsa cancels its queries in the same way.
//!
//! Whatever the work was changing is left half changed, so the caller must drop it.
//!
//! ```
//! use swarmtrack_cancel::{Canceled, checkpoint, run};
//!
//! assert_eq!(run(|| false, || 7), Ok(7));
//! assert_eq!(run(|| true, || loop { checkpoint() }), Err::<(), _>(Canceled));
//! ```

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

/// The work was stopped at a checkpoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Canceled;

/// The condition under which some work stops. The default never does.
#[derive(Clone, Default)]
pub struct Scope(Option<Arc<dyn Fn() -> bool + Send + Sync>>);

thread_local! {
    static CURRENT: RefCell<Scope> = RefCell::default();
}

/// Runs `work` until it ends, or until it reaches a checkpoint while `is_canceled` holds.
///
/// Calls may nest. If the outer condition holds, the outer call is the one that returns the error.
pub fn run<T>(
    is_canceled: impl Fn() -> bool + Send + Sync + 'static,
    work: impl FnOnce() -> T,
) -> Result<T, Canceled> {
    let outer = Scope::current();
    let scope = Scope(Some(Arc::new(move || is_canceled() || outer.is_canceled())));
    catch_unwind(AssertUnwindSafe(|| scope.enter(work))).map_err(|payload| {
        if !payload.is::<Canceled>() {
            resume_unwind(payload);
        }
        checkpoint();
        Canceled
    })
}

/// Stops the work that this thread is doing, if it has been canceled.
///
/// Never call it from a parallel iterator's closure, since a pool thread that waits in one run helps
/// with others. Take [`Scope::current`] before the loop, and call [`Scope::checkpoint`] inside.
pub fn checkpoint() {
    CURRENT.with_borrow(Scope::checkpoint);
}

impl Scope {
    /// That of the work that this thread is doing.
    pub fn current() -> Self {
        CURRENT.with_borrow(Self::clone)
    }

    /// Does `work` in this scope, for work that is handed to another thread.
    pub fn enter<T>(self, work: impl FnOnce() -> T) -> T {
        struct Restore(Scope);
        impl Drop for Restore {
            fn drop(&mut self) {
                CURRENT.set(std::mem::take(&mut self.0));
            }
        }
        let _restore = Restore(CURRENT.replace(self));
        work()
    }

    /// Stops the work if this scope has been canceled. In a program that aborts on a panic, nothing
    /// can unwind, so the work goes on.
    pub fn checkpoint(&self) {
        if cfg!(panic = "unwind") && self.is_canceled() {
            // Unlike `panic!`, this prints nothing.
            resume_unwind(Box::new(Canceled));
        }
    }

    fn is_canceled(&self) -> bool {
        self.0.as_ref().is_some_and(|is_canceled| is_canceled())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cancellation_ends_at_the_call_whose_condition_holds() {
        assert_eq!(run(|| false, || run(|| true, checkpoint)), Ok(Err(Canceled)));
        assert_eq!(run(|| true, || run(|| false, checkpoint)), Err(Canceled));
        // Nothing is left behind on the thread.
        assert!(!Scope::current().is_canceled());
    }

    #[test]
    fn a_scope_can_follow_its_work_to_another_thread() {
        let hand_over = || {
            let scope = Scope::current();
            let thread = std::thread::spawn(|| scope.enter(checkpoint));
            thread.join().unwrap_or_else(|payload| resume_unwind(payload));
        };
        assert_eq!(run(|| true, hand_over), Err(Canceled));
    }

    #[test]
    fn a_panic_is_not_taken_for_a_cancellation() {
        assert!(catch_unwind(|| run(|| true, || panic!("on purpose"))).is_err());
    }
}

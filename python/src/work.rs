//! Runs long work off the calling thread, which meanwhile releases the GIL and watches for Ctrl-C.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process;
use std::rc::Rc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use swarmtrack::CancelToken;

/// How often Python gets to run its signal handlers.
const SIGNAL_PERIOD: Duration = Duration::from_millis(50);

/// As large as a main thread's, on which the command reads its missions.
const STACK_BYTES: usize = 8 << 20;

thread_local! {
    /// Each Python thread has a pool of its own, so that no call waits behind another thread's.
    static POOL: RefCell<Option<ProcessPool>> = const { RefCell::new(None) };
}

/// A forked child inherits the pool but not its threads, and would wait for them for ever.
struct ProcessPool {
    process_id: u32,
    pool: Rc<ThreadPool>,
}

/// Does `work`. If a signal handler raises an exception, the work is canceled, and the exception
/// is returned once the work has stopped. A panic becomes a `RuntimeError`.
pub fn run<T: Send>(py: Python<'_>, work: impl FnOnce(&CancelToken) -> T + Send) -> PyResult<T> {
    let (_, nothing) = mpsc::channel::<()>();
    run_streaming(py, work, nothing, Ok)
}

/// The same, and calls `receive` with each item that the work sends, until it drops its sender.
pub fn run_streaming<T: Send, Item: Send>(
    py: Python<'_>,
    work: impl FnOnce(&CancelToken) -> T + Send,
    mut items: Receiver<Item>,
    mut receive: impl FnMut(Item) -> PyResult<()>,
) -> PyResult<T> {
    let token = &CancelToken::new();
    let (sender, mut outcome) = mpsc::channel();
    pool()?.in_place_scope(move |scope| {
        scope.spawn(move |_| drop(sender.send(catch_unwind(AssertUnwindSafe(|| work(token))))));
        let mut wait = || {
            while let Some(item) = next(py, &mut items)? {
                receive(item)?;
            }
            next(py, &mut outcome)
        };
        match wait() {
            Ok(Some(Ok(value))) => Ok(value),
            Ok(_) => Err(PyRuntimeError::new_err(
                "swarmtrack has a bug: please report the message on standard error with your input",
            )),
            Err(raised) => {
                token.cancel();
                // This frees work that is waiting to send.
                drop(items);
                py.detach(move || drop(outcome.recv()));
                Err(raised)
            }
        }
    })
}

/// Waits for the next item, or returns `None` once there will be no more.
fn next<Item: Send>(py: Python<'_>, items: &mut Receiver<Item>) -> PyResult<Option<Item>> {
    loop {
        // A receiver cannot be shared between threads, but it can be lent.
        let lent = &mut *items;
        match py.detach(move || lent.recv_timeout(SIGNAL_PERIOD)) {
            Ok(item) => return Ok(Some(item)),
            Err(RecvTimeoutError::Disconnected) => return Ok(None),
            Err(RecvTimeoutError::Timeout) => py.check_signals()?,
        }
    }
}

fn pool() -> PyResult<Rc<ThreadPool>> {
    POOL.with_borrow_mut(|kept| {
        let process_id = process::id();
        // Dropping a parent's pool would take locks that its threads may have held at the fork.
        std::mem::forget(kept.take_if(|it| it.process_id != process_id));
        if let Some(kept) = kept {
            return Ok(Rc::clone(&kept.pool));
        }
        let pool = ThreadPoolBuilder::new().stack_size(STACK_BYTES).build();
        let pool =
            pool.map_err(|it| PyRuntimeError::new_err(format!("cannot start threads: {it}")))?;
        Ok(Rc::clone(&kept.insert(ProcessPool { process_id, pool: Rc::new(pool) }).pool))
    })
}

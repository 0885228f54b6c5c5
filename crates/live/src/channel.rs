//! Encodes each frame once for all readers of a view, away from both the tick and the sockets.

use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::thread::available_parallelism;
use std::time::Instant;

use metrics::counter;
use swarmtrack_geodesy::LocalFrame;
use swarmtrack_output::{Per, SocketContext};
use tokio::runtime::Handle;
use tokio::sync::{OnceCell, Semaphore};
use tokio::task::spawn_blocking;

use crate::flocks::SharedPoints;
use crate::view::Selection;
use crate::wire::{self, EncodeError, Encoded};
use crate::{PublishedFrame, View, telemetry};

/// A view's frame up to this size is encoded on the reader's task, which is quicker than using another
/// thread. It is cached until the next one, and needs no memory permit, since each reader holds at
/// most one.
const SMALL_BYTES: usize = 128 * 1024;

/// How many large frames may wait for their turn on threads of their own. The next one then starts
/// as soon as one is done, however busy the async runtime is with sending those before it.
const QUEUED_FRAMES: usize = 64;

/// Bounds the threads and the memory that all simulations use to encode large frames.
#[derive(Debug)]
pub(crate) struct EncoderPool {
    /// A permit for each large frame that may be being encoded.
    threads: Semaphore,
    /// A permit for each large frame that is being encoded or waits on a thread.
    queue: Arc<Semaphore>,
    /// A permit for each KiB of large frames that readers may hold. Past it, encoding waits, at
    /// worst until a stalled reader is cut off, and the wait shows as lag.
    memory: Arc<Semaphore>,
    memory_kib: u32,
}

impl EncoderPool {
    pub fn new(memory_bytes: usize) -> Self {
        let memory_kib = u32::try_from(memory_bytes / 1024).unwrap_or(u32::MAX);
        let threads = available_parallelism().map_or(1, usize::from);
        Self {
            threads: Semaphore::new(threads),
            queue: Semaphore::new(threads + QUEUED_FRAMES).into(),
            memory: Semaphore::new(memory_kib as usize).into(),
            memory_kib,
        }
    }
}

/// The views that one simulation is being read in.
#[derive(Debug)]
pub(crate) struct Channels {
    simulation: Arc<str>,
    run: Arc<str>,
    local: Arc<LocalFrame>,
    start_unix_ms: i64,
    pool: Arc<EncoderPool>,
    open: Vec<Weak<Channel>>,
}

impl Channels {
    pub fn new(
        simulation: Arc<str>,
        run: Arc<str>,
        local: LocalFrame,
        start_unix_ms: i64,
        pool: Arc<EncoderPool>,
    ) -> Self {
        Self { simulation, run, local: local.into(), start_unix_ms, pool, open: Vec::new() }
    }

    /// A channel lasts as long as it has a reader, so views that were left behind take no memory.
    pub fn of(&mut self, view: View) -> Arc<Channel> {
        self.open.retain(|channel| channel.strong_count() > 0);
        let shared = self.open.iter().filter_map(Weak::upgrade).find(|open| open.view == view);
        shared.unwrap_or_else(|| {
            let channel = Arc::new(Channel {
                view,
                simulation: self.simulation.clone(),
                run: self.run.clone(),
                local: self.local.clone(),
                start_unix_ms: self.start_unix_ms,
                pool: self.pool.clone(),
                slots: Mutex::default(),
            });
            self.open.push(Arc::downgrade(&channel));
            channel
        })
    }
}

/// One view of one simulation.
#[derive(Debug)]
pub struct Channel {
    view: View,
    simulation: Arc<str>,
    run: Arc<str>,
    local: Arc<LocalFrame>,
    start_unix_ms: i64,
    pool: Arc<EncoderPool>,
    slots: Mutex<Slots>,
}

type Slot = OnceCell<Result<Encoded, EncodeError>>;

#[derive(Debug, Default)]
struct Slots {
    /// The frames that some reader holds, by number.
    held: Vec<(u64, Weak<Slot>)>,
    /// The newest small frame. One reader may finish with it before the next wakes, and without
    /// this it would be encoded again.
    small: Option<(u64, Arc<Slot>)>,
}

/// An encoded frame. While one reader holds it, others get the same bytes.
#[derive(Debug)]
pub struct SharedEncoded(Arc<Slot>);

impl std::ops::Deref for SharedEncoded {
    type Target = Encoded;

    fn deref(&self) -> &Encoded {
        self.0.get().and_then(|made| made.as_ref().ok()).expect("only a filled slot is handed out")
    }
}

impl Channel {
    /// What it shows.
    pub fn view(&self) -> &View {
        &self.view
    }

    /// The run of its simulation.
    pub fn run(&self) -> &Arc<str> {
        &self.run
    }

    /// The frame's messages.
    pub async fn encode(
        self: &Arc<Self>,
        published: &Arc<PublishedFrame>,
    ) -> Result<SharedEncoded, EncodeError> {
        let frame = published.frame.seq;
        let slot = self.slot(frame);
        let make = || async {
            let made = self.make(published).await;
            if made.as_ref().is_ok_and(|encoded| !encoded.is_charged()) {
                let small = &mut self.slots.lock().unwrap_or_else(PoisonError::into_inner).small;
                if small.as_ref().is_none_or(|(number, _)| *number < frame) {
                    *small = Some((frame, slot.clone()));
                }
            }
            made
        };
        slot.get_or_init(make).await.as_ref().map_err(EncodeError::clone)?;
        Ok(SharedEncoded(slot))
    }

    fn slot(&self, frame: u64) -> Arc<Slot> {
        let mut slots = self.slots.lock().unwrap_or_else(PoisonError::into_inner);
        slots.held.retain(|(_, slot)| slot.strong_count() > 0);
        let held = slots.held.iter().find(|(number, _)| *number == frame);
        held.and_then(|(_, slot)| slot.upgrade()).unwrap_or_else(|| {
            let slot = Arc::new(Slot::new());
            slots.held.push((frame, Arc::downgrade(&slot)));
            slot
        })
    }

    async fn make(
        self: &Arc<Self>,
        published: &Arc<PublishedFrame>,
    ) -> Result<Encoded, EncodeError> {
        let asked = Instant::now();
        counter!(telemetry::FRAMES_ENCODED).increment(1);
        let selection = self.view.select(published, &self.local).await?;
        let bytes = self.view.encoding.estimate_bytes(selection.frame(), &selection.rows);
        if bytes <= SMALL_BYTES {
            return self.write(&selection, None, asked);
        }
        // Zoomed-out maps overlap, though no two have the same view. This is taken before any wait,
        // so that those in the queue find each other.
        let points = match self.view.options.per {
            Per::Drone => None,
            Per::Flock => Some(published.flocks().points(&self.view)),
        };
        let EncoderPool { queue, memory, memory_kib, .. } = &*self.pool;
        let kib = u32::try_from(bytes / 1024).unwrap_or(u32::MAX).min(*memory_kib);
        let share = memory.clone().acquire_many_owned(kib).await.ok();
        let place = queue.clone().acquire_owned().await;
        let channel = self.clone();
        let write = move || {
            let _place = place;
            let _turn = Handle::current().block_on(channel.pool.threads.acquire());
            channel.write(&selection, points, asked)
        };
        Ok(spawn_blocking(write).await??.charged_to(share))
    }

    fn write(
        &self,
        selection: &Selection,
        shared_points: Option<Arc<SharedPoints>>,
        asked: Instant,
    ) -> Result<Encoded, EncodeError> {
        let view = &self.view;
        let context = SocketContext {
            options: view.options.clone(),
            simulation: self.simulation.clone(),
            run: self.run.clone(),
            max_bytes: view.max_bytes,
            lag: selection.published().lag,
            asked,
        };
        wire::encode(view, selection, shared_points, self.start_unix_ms, context)
    }
}

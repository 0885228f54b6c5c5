//! Encodes each frame once for all readers of a view, away from both the tick and the sockets.

use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::thread::available_parallelism;
use std::time::Instant;

use metrics::counter;
use swarmtrack_output::SocketContext;
use tokio::sync::{OnceCell, Semaphore};
use tokio::task::spawn_blocking;

use crate::wire::{self, EncodeError, Encoded};
use crate::{PublishedFrame, View, telemetry};

/// A frame up to this size is encoded on the reader's task, which is quicker than using another
/// thread. It is cached until the next one, and needs no memory permit, since each reader holds at
/// most one.
const SMALL_BYTES: usize = 128 * 1024;

/// Bounds the threads and the memory that all simulations use to encode large frames.
#[derive(Debug)]
pub(crate) struct EncoderPool {
    /// A permit for each large frame that may be being encoded.
    threads: Semaphore,
    /// A permit for each KiB of large frames that readers may hold. Past it, encoding waits, at
    /// worst until a stalled reader is cut off, and the wait shows as lag.
    memory: Arc<Semaphore>,
    memory_kib: u32,
}

impl EncoderPool {
    pub fn new(memory_bytes: usize) -> Self {
        let memory_kib = u32::try_from(memory_bytes / 1024).unwrap_or(u32::MAX);
        Self {
            threads: Semaphore::new(available_parallelism().map_or(1, usize::from)),
            memory: Semaphore::new(memory_kib as usize).into(),
            memory_kib,
        }
    }
}

/// The views that one simulation is being read in.
#[derive(Debug)]
pub(crate) struct Channels {
    simulation: Arc<str>,
    start_unix_ms: i64,
    pool: Arc<EncoderPool>,
    open: Vec<Weak<Channel>>,
}

impl Channels {
    pub fn new(simulation: Arc<str>, start_unix_ms: i64, pool: Arc<EncoderPool>) -> Self {
        Self { simulation, start_unix_ms, pool, open: Vec::new() }
    }

    pub fn of(&mut self, view: View) -> Arc<Channel> {
        self.open.retain(|channel| channel.strong_count() > 0);
        let shared = self.open.iter().filter_map(Weak::upgrade).find(|open| open.view == view);
        shared.unwrap_or_else(|| {
            let channel = Arc::new(Channel {
                view,
                simulation: self.simulation.clone(),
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

    /// The frame's messages.
    pub async fn encode(
        self: &Arc<Self>,
        published: &Arc<PublishedFrame>,
    ) -> Result<SharedEncoded, EncodeError> {
        let bytes = self.view.encoding.estimate_bytes(&published.frame);
        let slot = self.slot(published.frame.seq, bytes <= SMALL_BYTES);
        let made = slot.get_or_init(|| self.make(published, bytes)).await;
        made.as_ref().map_err(EncodeError::clone)?;
        Ok(SharedEncoded(slot))
    }

    fn slot(&self, frame: u64, is_small: bool) -> Arc<Slot> {
        let mut slots = self.slots.lock().unwrap_or_else(PoisonError::into_inner);
        slots.held.retain(|(_, slot)| slot.strong_count() > 0);
        let held = slots.held.iter().find(|(number, _)| *number == frame);
        held.and_then(|(_, slot)| slot.upgrade()).unwrap_or_else(|| {
            let slot = Arc::new(Slot::new());
            slots.held.push((frame, Arc::downgrade(&slot)));
            if is_small && slots.small.as_ref().is_none_or(|(number, _)| *number < frame) {
                slots.small = Some((frame, slot.clone()));
            }
            slot
        })
    }

    async fn make(
        self: &Arc<Self>,
        published: &Arc<PublishedFrame>,
        bytes: usize,
    ) -> Result<Encoded, EncodeError> {
        let asked = Instant::now();
        counter!(telemetry::FRAMES_ENCODED).increment(1);
        if bytes <= SMALL_BYTES {
            return self.write(published, asked);
        }
        let EncoderPool { threads, memory, memory_kib } = &*self.pool;
        let kib = u32::try_from(bytes / 1024).unwrap_or(u32::MAX).min(*memory_kib);
        let share = memory.clone().acquire_many_owned(kib).await.ok();
        let _thread = threads.acquire().await;
        let (channel, published) = (self.clone(), published.clone());
        let written = spawn_blocking(move || channel.write(&published, asked)).await;
        let encoded = written.map_err(|error| EncodeError::Failed(error.to_string()))??;
        Ok(encoded.charged_to(share))
    }

    fn write(&self, published: &PublishedFrame, asked: Instant) -> Result<Encoded, EncodeError> {
        let view = &self.view;
        let published = if view.options.truth { published.truth() } else { published };
        let context = SocketContext {
            options: view.options.clone(),
            simulation: self.simulation.clone(),
            max_bytes: view.max_bytes,
            lag: published.lag,
            asked,
        };
        wire::encode(view, published, self.start_unix_ms, context)
    }
}

//! A table of records with compare-and-swap, and a queue of tasks.

mod files;
mod memory;
mod nats;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use async_nats::jetstream::{AckKind, Message};
use bytes::Bytes;
pub use memory::Memory;
pub use nats::Nats;

use crate::Error;
use crate::stored::Task;

/// How long one poll for a task lasts, and so how long an idle worker takes to stop.
const POLL_TIME: Duration = Duration::from_secs(1);

/// Rises with each write. A record that does not exist has 0.
pub type Revision = u64;

/// A record's key is words with dots between, such as `sector.ID.3`, so that it can be a NATS
/// subject.
#[derive(Debug)]
pub enum Broker {
    Memory(Arc<Memory>),
    Nats(Box<Nats>),
}

/// A task that a worker has taken. NATS redelivers it to another worker if no [`TaskAck`] comes
/// within the lease.
#[derive(Debug)]
pub struct Delivery {
    pub task: Task,
    message: Option<Message>,
}

/// What a worker tells the broker about its task.
#[derive(Clone, Copy, Debug)]
pub enum TaskAck {
    InProgress,
    Done,
    /// Puts the task back, for any worker to take after this delay.
    Requeue(Duration),
}

impl Broker {
    pub async fn probe(&self) -> Result<(), Error> {
        match self {
            Self::Memory(_) => Ok(()),
            Self::Nats(nats) => nats.probe().await,
        }
    }

    pub async fn read(&self, key: &str) -> Result<Option<(Revision, Bytes)>, Error> {
        match self {
            Self::Memory(memory) => Ok(memory.read(key)),
            Self::Nats(nats) => nats.read(key).await,
        }
    }

    /// Writes the record if it is still at revision `expected`, and returns whether it was. After
    /// an error, the write may or may not have happened.
    pub async fn swap(&self, key: &str, expected: Revision, value: Bytes) -> Result<bool, Error> {
        match self {
            Self::Memory(memory) => memory.swap(key, expected, value).await,
            Self::Nats(nats) => nats.swap(key, expected, value).await,
        }
    }

    /// The last word of each key that is one word below `parent`, in order.
    pub async fn children(&self, parent: &str) -> Result<Vec<String>, Error> {
        match self {
            Self::Memory(memory) => Ok(memory.children(parent)),
            Self::Nats(nats) => nats.children(parent).await,
        }
    }

    /// Removes a key. A pattern whose last word is `*` removes all keys that match.
    pub async fn remove(&self, pattern: &str) -> Result<(), Error> {
        match self {
            Self::Memory(memory) => memory.remove(pattern).await,
            Self::Nats(nats) => nats.remove(pattern).await,
        }
    }

    pub async fn enqueue(&self, version: &str, tasks: Vec<Task>) -> Result<(), Error> {
        match self {
            Self::Memory(memory) => memory.enqueue(tasks),
            Self::Nats(nats) => nats.enqueue(version, tasks).await?,
        }
        Ok(())
    }

    /// Maps the id of each job that has tasks, taken or not, to the handle that
    /// [`Self::delete_tasks`] takes.
    pub async fn queued_jobs(&self) -> Result<BTreeMap<String, String>, Error> {
        match self {
            Self::Memory(memory) => Ok(memory.queued_jobs()),
            Self::Nats(nats) => nats.queued_jobs().await,
        }
    }

    pub async fn delete_tasks(&self, tasks: &str) -> Result<(), Error> {
        match self {
            Self::Memory(memory) => memory.delete_tasks(tasks),
            Self::Nats(nats) => nats.delete_tasks(tasks).await?,
        }
        Ok(())
    }

    /// Subscribes to the tasks of this version. Call it before [`Self::take`].
    pub async fn join(&self, version: &str, lease: Duration) -> Result<(), Error> {
        match self {
            Self::Memory(_) => Ok(()),
            Self::Nats(nats) => nats.join(version, lease).await,
        }
    }

    /// Waits briefly for one task. Prefetching more would keep them from idle workers.
    pub async fn take(&self) -> Result<Option<Delivery>, Error> {
        match self {
            Self::Memory(memory) => {
                Ok(memory.take().await.map(|task| Delivery { task, message: None }))
            }
            Self::Nats(nats) => nats.take().await,
        }
    }

    /// A lost acknowledgement costs only time, since the task is delivered again.
    pub async fn ack(&self, delivery: &Delivery, ack: TaskAck) {
        match self {
            Self::Memory(memory) => memory.ack(&delivery.task, ack).await,
            Self::Nats(nats) => {
                let kind = match ack {
                    TaskAck::InProgress => AckKind::Progress,
                    TaskAck::Done => AckKind::Ack,
                    TaskAck::Requeue(delay) => AckKind::Nak(Some(delay).filter(|it| !it.is_zero())),
                };
                if let Some(message) = &delivery.message {
                    nats.ack(message, kind).await;
                }
            }
        }
    }
}

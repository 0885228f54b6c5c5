//! A table of records with compare-and-swap, and a queue of tickets.

mod memory;
mod nats;

use std::collections::BTreeMap;
use std::time::Duration;

use async_nats::jetstream::{AckKind, Message};
use bytes::Bytes;
pub use memory::Memory;
pub use nats::Nats;

use crate::Error;
use crate::record::Ticket;

/// How long one wait for a ticket lasts, and so how long an idle worker takes to stop.
const WAIT: Duration = Duration::from_secs(1);

/// Rises with each write. A record that does not exist has 0.
pub type Revision = u64;

/// Keys are words with dots between.
#[derive(Debug)]
pub enum Broker {
    Memory(Memory),
    Nats(Box<Nats>),
}

/// A ticket in a worker's hands. NATS gives it to another unless it is kept, settled or given back.
#[derive(Debug)]
pub struct Delivery {
    pub ticket: Ticket,
    message: Option<Message>,
}

/// What a worker says of its ticket.
#[derive(Clone, Copy, Debug)]
pub enum Answer {
    Keep,
    Settle,
    /// Anyone may take it after this long.
    GiveBack(Duration),
}

impl Broker {
    pub async fn probe(&self) -> Result<(), Error> {
        match self {
            Self::Memory(_) => Ok(()),
            Self::Nats(nats) => nats.prepare().await,
        }
    }

    pub async fn read(&self, key: &str) -> Result<Option<(Revision, Bytes)>, Error> {
        match self {
            Self::Memory(memory) => Ok(memory.read(key)),
            Self::Nats(nats) => nats.read(key).await,
        }
    }

    /// Returns whether the record was still at `expected`, and so was written. After an error, it may have been.
    pub async fn swap(&self, key: &str, expected: Revision, value: Bytes) -> Result<bool, Error> {
        match self {
            Self::Memory(memory) => Ok(memory.swap(key, expected, value)),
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

    /// Removes a key, or with `*` as its last word, all that fit.
    pub async fn remove(&self, pattern: &str) -> Result<(), Error> {
        match self {
            Self::Memory(memory) => memory.remove(pattern),
            Self::Nats(nats) => nats.remove(pattern).await?,
        }
        Ok(())
    }

    pub async fn enqueue(&self, version: &str, tickets: Vec<Ticket>) -> Result<(), Error> {
        match self {
            Self::Memory(memory) => memory.enqueue(tickets),
            Self::Nats(nats) => nats.enqueue(version, tickets).await?,
        }
        Ok(())
    }

    /// For each job with tickets, taken or not, what [`Self::withdraw`] knows them by.
    pub async fn queued_jobs(&self) -> Result<BTreeMap<String, String>, Error> {
        match self {
            Self::Memory(memory) => Ok(memory.queued_jobs()),
            Self::Nats(nats) => nats.queued_jobs().await,
        }
    }

    pub async fn withdraw(&self, tickets: &str) -> Result<(), Error> {
        match self {
            Self::Memory(memory) => memory.withdraw(tickets),
            Self::Nats(nats) => nats.withdraw(tickets).await?,
        }
        Ok(())
    }

    /// Readies the queue of this version for [`Self::take`].
    pub async fn join(&self, version: &str, lease: Duration) -> Result<(), Error> {
        match self {
            Self::Memory(_) => Ok(()),
            Self::Nats(nats) => nats.join(version, lease).await,
        }
    }

    /// Waits briefly for one ticket. More would be kept from other workers.
    pub async fn take(&self) -> Result<Option<Delivery>, Error> {
        match self {
            Self::Memory(memory) => {
                Ok(memory.take().await.map(|ticket| Delivery { ticket, message: None }))
            }
            Self::Nats(nats) => nats.take().await,
        }
    }

    /// An answer that is lost costs only time: the ticket comes again.
    pub async fn answer(&self, delivery: &Delivery, answer: Answer) {
        match self {
            Self::Memory(memory) => memory.answer(&delivery.ticket, answer).await,
            Self::Nats(nats) => {
                let kind = match answer {
                    Answer::Keep => AckKind::Progress,
                    Answer::Settle => AckKind::Ack,
                    Answer::GiveBack(delay) => AckKind::Nak(Some(delay).filter(|it| !it.is_zero())),
                };
                if let Some(message) = &delivery.message {
                    nats.answer(message, kind).await;
                }
            }
        }
    }
}

//! The broker of a server that has none. Its workers cannot die apart from it, so tickets have no deadline.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Mutex, MutexGuard, PoisonError};

use bytes::Bytes;
use tokio::sync::Notify;
use tokio::time::{sleep, timeout};

use super::{Answer, Revision, WAIT};
use crate::record::Ticket;

#[derive(Debug, Default)]
pub struct Memory {
    held: Mutex<Held>,
    arrival: Notify,
}

#[derive(Debug, Default)]
struct Held {
    records: BTreeMap<String, (Revision, Bytes)>,
    waiting: VecDeque<Ticket>,
    taken: Vec<Ticket>,
}

impl Memory {
    fn held(&self) -> MutexGuard<'_, Held> {
        self.held.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn read(&self, key: &str) -> Option<(Revision, Bytes)> {
        self.held().records.get(key).cloned()
    }

    pub fn swap(&self, key: &str, expected: Revision, value: Bytes) -> bool {
        let records = &mut self.held().records;
        let is_current = records.get(key).map_or(0, |(revision, _)| *revision) == expected;
        if is_current {
            records.insert(key.into(), (expected + 1, value));
        }
        is_current
    }

    pub fn children(&self, parent: &str) -> Vec<String> {
        let (held, start) = (self.held(), format!("{parent}."));
        let from_start = held.records.range(start.clone()..);
        from_start.map_while(|(key, _)| key.strip_prefix(&start)).map(String::from).collect()
    }

    pub fn remove(&self, pattern: &str) {
        let records = &mut self.held().records;
        match pattern.strip_suffix('*') {
            Some(start) => records.retain(|key, _| !key.starts_with(start)),
            None => drop(records.remove(pattern)),
        }
    }

    pub fn enqueue(&self, tickets: Vec<Ticket>) {
        self.held().waiting.extend(tickets);
        self.arrival.notify_waiters();
    }

    pub fn queued_jobs(&self) -> BTreeMap<String, String> {
        let held = self.held();
        let tickets = held.waiting.iter().chain(&held.taken);
        tickets.map(|ticket| (ticket.job.clone(), ticket.job.clone())).collect()
    }

    pub fn withdraw(&self, job: &str) {
        let mut held = self.held();
        held.waiting.retain(|ticket| ticket.job != job);
        held.taken.retain(|ticket| ticket.job != job);
    }

    pub async fn take(&self) -> Option<Ticket> {
        let arrival = self.arrival.notified();
        if self.held().waiting.is_empty() {
            let _ = timeout(WAIT, arrival).await;
        } else {
            // Nothing else may yield while void tickets are thrown away.
            tokio::task::yield_now().await;
        }
        let mut held = self.held();
        let ticket = held.waiting.pop_front()?;
        held.taken.push(ticket.clone());
        Some(ticket)
    }

    pub async fn answer(&self, ticket: &Ticket, answer: Answer) {
        match answer {
            Answer::Keep => return,
            Answer::Settle => {}
            Answer::GiveBack(delay) => {
                sleep(delay).await;
                self.held().waiting.push_front(ticket.clone());
            }
        }
        self.held().taken.retain(|it| (&it.job, it.sector) != (&ticket.job, ticket.sector));
    }
}

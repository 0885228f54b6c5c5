//! The in-process broker of a server without NATS. Its workers cannot die while it lives, so tasks
//! need no lease.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Mutex, MutexGuard, PoisonError};

use bytes::Bytes;
use tokio::sync::Notify;
use tokio::time::{sleep, timeout};

use super::{POLL_TIME, Revision, TaskAck};
use crate::stored::Task;

#[derive(Debug, Default)]
pub struct Memory {
    contents: Mutex<Contents>,
    arrival: Notify,
}

#[derive(Debug, Default)]
struct Contents {
    records: BTreeMap<String, (Revision, Bytes)>,
    waiting: VecDeque<Task>,
    taken: Vec<Task>,
}

impl Memory {
    fn contents(&self) -> MutexGuard<'_, Contents> {
        self.contents.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn read(&self, key: &str) -> Option<(Revision, Bytes)> {
        self.contents().records.get(key).cloned()
    }

    pub fn swap(&self, key: &str, expected: Revision, value: Bytes) -> bool {
        let records = &mut self.contents().records;
        let is_current = records.get(key).map_or(0, |(revision, _)| *revision) == expected;
        if is_current {
            records.insert(key.into(), (expected + 1, value));
        }
        is_current
    }

    pub fn children(&self, parent: &str) -> Vec<String> {
        let (contents, start) = (self.contents(), format!("{parent}."));
        let from_start = contents.records.range(start.clone()..);
        from_start.map_while(|(key, _)| key.strip_prefix(&start)).map(String::from).collect()
    }

    pub fn remove(&self, pattern: &str) {
        let records = &mut self.contents().records;
        match pattern.strip_suffix('*') {
            Some(start) => records.retain(|key, _| !key.starts_with(start)),
            None => drop(records.remove(pattern)),
        }
    }

    pub fn enqueue(&self, tasks: Vec<Task>) {
        self.contents().waiting.extend(tasks);
        self.arrival.notify_waiters();
    }

    pub fn queued_jobs(&self) -> BTreeMap<String, String> {
        let contents = self.contents();
        let tasks = contents.waiting.iter().chain(&contents.taken);
        tasks.map(|task| (task.job.clone(), task.job.clone())).collect()
    }

    pub fn delete_tasks(&self, job: &str) {
        let mut contents = self.contents();
        contents.waiting.retain(|task| task.job != job);
        contents.taken.retain(|task| task.job != job);
    }

    pub async fn take(&self) -> Option<Task> {
        let arrival = self.arrival.notified();
        if self.contents().waiting.is_empty() {
            let _ = timeout(POLL_TIME, arrival).await;
        } else {
            // A worker that discards many obsolete tasks in a row would otherwise never yield.
            tokio::task::yield_now().await;
        }
        let mut contents = self.contents();
        let task = contents.waiting.pop_front()?;
        contents.taken.push(task.clone());
        Some(task)
    }

    pub async fn ack(&self, task: &Task, ack: TaskAck) {
        match ack {
            TaskAck::InProgress => return,
            TaskAck::Done => {}
            TaskAck::Requeue(delay) => {
                sleep(delay).await;
                self.contents().waiting.push_front(task.clone());
            }
        }
        self.contents().taken.retain(|it| (&it.job, it.sector) != (&task.job, task.sector));
    }
}

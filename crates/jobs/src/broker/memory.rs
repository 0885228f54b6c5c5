//! The in-process broker of a server without NATS. Its workers cannot die while it lives, so tasks
//! need no lease.
//!
//! With a state folder, each change of a record reaches its file before anyone can read it. Tasks are
//! not stored, since they follow from the records.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytes::Bytes;
use swarmtrack_state::StateFolder;
use tokio::sync::Notify;
use tokio::task::spawn_blocking;
use tokio::time::{sleep, timeout};

use super::files::RecordFiles;
use super::{POLL_TIME, Revision, TaskAck};
use crate::Error;
use crate::stored::Task;

#[derive(Debug, Default)]
pub struct Memory {
    contents: Mutex<Contents>,
    arrival: Notify,
    /// Held throughout each change of a record, so that readers need not wait for the disk.
    files: Mutex<Option<RecordFiles>>,
}

#[derive(Debug, Default)]
struct Contents {
    records: BTreeMap<String, (Revision, Bytes)>,
    waiting: VecDeque<Task>,
    taken: Vec<Task>,
}

impl Memory {
    pub fn new(state: Option<Arc<StateFolder>>) -> Self {
        Self { files: state.map(RecordFiles::new).into(), ..Self::default() }
    }

    /// Runs a change on a thread that may block. It runs to its end even if the future is dropped,
    /// so the records in memory and on disk stay the same.
    async fn change<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self, Option<&RecordFiles>) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let memory = self.clone();
        let change = move || {
            work(&memory, memory.files.lock().unwrap_or_else(PoisonError::into_inner).as_ref())
        };
        spawn_blocking(change).await.unwrap_or(Err(Error::Contended))
    }

    /// Reads the records that an earlier server left.
    pub async fn load(self: &Arc<Self>) -> Result<(), Error> {
        self.change(|memory, files| {
            let found = files.map_or(Ok(Vec::new()), RecordFiles::read_all)?.into_iter();
            memory.contents().records.extend(found.map(|(key, value)| (key, (1, value.into()))));
            Ok(())
        })
        .await
    }

    fn contents(&self) -> MutexGuard<'_, Contents> {
        self.contents.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn read(&self, key: &str) -> Option<(Revision, Bytes)> {
        self.contents().records.get(key).cloned()
    }

    pub async fn swap(
        self: &Arc<Self>,
        key: &str,
        expected: Revision,
        value: Bytes,
    ) -> Result<bool, Error> {
        let key = key.to_owned();
        self.change(move |memory, files| {
            let is_current = memory.read(&key).map_or(0, |(revision, _)| revision) == expected;
            if is_current {
                files.map_or(Ok(()), |files| files.write(&key, &value))?;
                memory.contents().records.insert(key, (expected + 1, value));
            }
            Ok(is_current)
        })
        .await
    }

    pub fn children(&self, parent: &str) -> Vec<String> {
        let (contents, start) = (self.contents(), format!("{parent}."));
        let from_start = contents.records.range(start.clone()..);
        from_start.map_while(|(key, _)| key.strip_prefix(&start)).map(String::from).collect()
    }

    pub async fn remove(self: &Arc<Self>, pattern: &str) -> Result<(), Error> {
        let keys = match pattern.strip_suffix(".*") {
            Some(parent) => {
                self.children(parent).iter().map(|it| format!("{parent}.{it}")).collect()
            }
            None => vec![pattern.to_owned()],
        };
        self.change(move |memory, files| {
            files.map_or(Ok(()), |files| files.remove(&keys))?;
            let records = &mut memory.contents().records;
            keys.iter().for_each(|key| drop(records.remove(key)));
            Ok(())
        })
        .await
    }

    /// The tasks that workers have taken, and not acknowledged yet.
    pub fn taken(&self) -> Vec<Task> {
        self.contents().taken.clone()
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

//! What a server does for its clients: accepts, shows, cancels and removes jobs.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Mutex, Semaphore, watch};

use crate::record::{Job, State, decode, encode, is_id, new_id, now_unix_ms};
use crate::store::{job_path, order_path};
use crate::{Backend, Error, Order, Status};

const LOST: &str = "NATS has lost this job's records, as it does when its own disk is lost or \
                    was not synced; submit the job again";

/// Each is a setting under `[limits]`.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    /// Kept at once, ended or not.
    pub jobs: usize,
    /// Not yet done, in all jobs.
    pub queued_sectors: u64,
    /// In one job's results.
    pub job_bytes: u64,
    /// In all jobs' results.
    pub all_jobs_bytes: u64,
    /// Results that are being sent at once.
    pub downloads: usize,
    /// How long a job is kept after its end.
    pub keep: Duration,
    /// How long a job may go without progress.
    pub idle: Duration,
}

/// All jobs, whichever server accepted them.
#[derive(Debug)]
pub struct Jobs {
    pub(crate) backend: Backend,
    pub(crate) bounds: Bounds,
    /// What the last probe found.
    pub(crate) outage: watch::Sender<Option<Error>>,
    pub(crate) downloads: Arc<Semaphore>,
    /// Held from counting the jobs to adding one. Other servers do not wait for it.
    admitting: Mutex<()>,
}

impl Jobs {
    /// Nothing happens by itself until [`Self::look_after`] runs.
    pub fn new(backend: Backend, bounds: Bounds) -> Self {
        let downloads = Semaphore::new(bounds.downloads).into();
        Self {
            backend,
            bounds,
            outage: watch::Sender::new(None),
            downloads,
            admitting: Mutex::new(()),
        }
    }

    /// Whether its jobs end with this process.
    pub fn is_local(&self) -> bool {
        self.backend.is_local()
    }

    /// Whether the broker and the store answered when they were last asked.
    pub fn check_ready(&self) -> Result<(), Error> {
        self.outage.borrow().clone().map_or(Ok(()), Err)
    }

    /// Once it succeeds, the job is stored and all its sectors are queued. It should not be
    /// canceled, or the job waits for a sweep.
    pub async fn submit(&self, mut order: Order) -> Result<Status, Error> {
        self.check_ready()?;
        let (broker, store) = (&self.backend.broker, self.backend.store()?);
        let admitting = self.admitting.lock().await;
        self.check_room(&order.job).await?;
        let now = now_unix_ms();
        let job = Job {
            id: new_id(),
            version: self.backend.terms.version.clone(),
            max_bytes: self.bounds.job_bytes.min(self.bounds.all_jobs_bytes),
            created_unix_ms: now,
            changed_unix_ms: now,
            ..order.job
        };
        order.job = job.clone();
        // The record is first, so that an order without one always means a loss.
        if !broker.swap_job(0, &job).await? {
            return Err(Error::Contended);
        }
        drop(admitting);
        let queue = async {
            store.put(&order_path(&job.id), encode(&order)).await?;
            broker.queue_sectors(&job).await
        };
        if let Err(error) = queue.await {
            let _ = self.remove(&job.id).await;
            return Err(error);
        }
        tracing::info!(
            job = job.id,
            sectors = job.sectors,
            drones = job.drone_count,
            "job accepted"
        );
        Ok(self.show(job))
    }

    async fn check_room(&self, new: &Job) -> Result<(), Error> {
        let (jobs, bounds) = (self.backend.broker.jobs().await?, self.bounds);
        let sum = |of: fn(&Job) -> u64| jobs.iter().map(|(_, job)| of(job)).sum::<u64>();
        let (waiting, bytes) = (sum(|job| job.sectors_left().into()), sum(|job| job.bytes));
        let (limit, reason) = if jobs.len() >= bounds.jobs {
            ("jobs", format!("the limit of {} jobs is reached: delete some", bounds.jobs))
        } else if waiting + u64::from(new.sectors) > bounds.queued_sectors {
            let most = bounds.queued_sectors;
            (
                "queued_sectors",
                format!("{waiting} sectors are queued, and the limit is {most}: try again later"),
            )
        } else if bytes >= bounds.all_jobs_bytes {
            let most = bounds.all_jobs_bytes;
            (
                "all_jobs_bytes",
                format!("jobs hold {bytes} bytes, and the limit is {most}: delete some"),
            )
        } else {
            return Ok(());
        };
        Err(Error::Full { reason, limit })
    }

    fn show(&self, job: Job) -> Status {
        Status::of(job, self.bounds.keep)
    }

    /// Oldest first.
    pub async fn list(&self) -> Result<Vec<Status>, Error> {
        let jobs = self.backend.broker.jobs().await?.into_iter();
        Ok(jobs.filter(|(_, job)| !job.is_removed).map(|(_, job)| self.show(job)).collect())
    }

    /// How one stands.
    pub async fn status(&self, id: &str) -> Result<Status, Error> {
        Ok(self.show(self.find(id).await?))
    }

    pub(crate) async fn find(&self, id: &str) -> Result<Job, Error> {
        self.find_any(id).await?.filter(|job| !job.is_removed).ok_or(Error::NoSuchJob)
    }

    /// Even one that is being removed.
    pub(crate) async fn find_any(&self, id: &str) -> Result<Option<Job>, Error> {
        match self.backend.broker.job(id).await? {
            None if is_id(id) => self.recover(id).await,
            found => Ok(found),
        }
    }

    /// If the store has the order of a job that has no record, gives it one that says so.
    async fn recover(&self, id: &str) -> Result<Option<Job>, Error> {
        let Some(store) = self.backend.used_store() else { return Ok(None) };
        let Some(order) = store.get(&order_path(id)).await? else { return Ok(None) };
        let mut job = Job { id: id.into(), ..decode::<Order>("order", &order)?.job };
        job.enter(State::Failed, Some(LOST));
        if self.backend.broker.swap_job(0, &job).await? {
            tracing::error!(job = id, "{LOST}");
        }
        self.backend.broker.job(id).await
    }

    /// Cancels a job and gives its status, or removes one that had ended.
    pub async fn delete(&self, id: &str) -> Result<Option<Status>, Error> {
        if self.find(id).await?.has_ended() {
            return self.remove(id).await.map(|()| None);
        }
        // One that has just been done keeps its results.
        let job =
            self.backend.broker.change_job(id, |job| job.enter(State::Canceled, None)).await?;
        Ok(job.map(|job| self.show(job)))
    }

    /// Once the record is marked, a sweep finishes whatever is left.
    pub(crate) async fn remove(&self, id: &str) -> Result<(), Error> {
        let mark = |job: &mut Job| {
            job.enter(State::Canceled, None);
            !std::mem::replace(&mut job.is_removed, true)
        };
        self.backend.broker.change_job(id, mark).await?;
        if let Err(error) = self.erase(id).await {
            tracing::warn!(job = id, "{error}; the job's results will be deleted later");
        }
        Ok(())
    }

    pub(crate) async fn erase(&self, id: &str) -> Result<(), Error> {
        self.backend.store()?.clear(&job_path(id)).await?;
        self.backend.broker.forget(id).await
    }
}

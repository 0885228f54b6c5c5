//! The job service: accepts, shows, cancels and removes jobs for a server's clients.

use std::sync::Arc;

use swarmtrack_settings::{Limits, Settings};
use swarmtrack_state::StateFolder;
use tokio::sync::{Mutex, Semaphore, watch};

use crate::store::{job_path, spec_path};
use crate::stored::{JobRecord, JobState, decode, encode, is_id, new_id, now_unix_ms};
use crate::{Backend, ConnectError, Error, JobSpec, JobStatus};

const LOST: &str = "NATS has lost this job's records, as it does when its own disk is lost or \
                    was not synced; submit the job again";

const DAMAGED: &str = "this job's record in the state folder is damaged or missing, as the server's \
                       log says; submit the job again";

/// All jobs, whichever server accepted them.
#[derive(Debug)]
pub struct Jobs {
    pub(crate) backend: Backend,
    pub(crate) limits: Limits,
    /// The error of the last probe of the broker and the store, if it failed.
    pub(crate) outage: watch::Sender<Option<Error>>,
    /// The same, for the last probe that wrote to the store.
    pub(crate) write_failure: watch::Sender<Option<Error>>,
    pub(crate) downloads: Arc<Semaphore>,
    /// Held from counting the jobs until the new one is added, so that this server cannot overshoot
    /// a limit. Other servers do not wait for it.
    admitting: Mutex<()>,
}

impl Jobs {
    /// Connects to the broker and the store of the settings, if they name any. Nothing expires or
    /// is repaired until [`Self::run_background`] runs.
    pub async fn open(
        settings: &Settings,
        state: Option<Arc<StateFolder>>,
    ) -> Result<Self, ConnectError> {
        let (backend, mut limits) = (Backend::open(settings, state).await?, settings.limits);
        if backend.is_temporary() {
            // The results are then kept on the temporary disk.
            limits.all_jobs_bytes = limits.all_jobs_bytes.min(limits.temp_bytes);
        }
        Ok(Self {
            backend,
            limits,
            outage: watch::Sender::new(None),
            write_failure: watch::Sender::new(None),
            downloads: Semaphore::new(limits.downloads).into(),
            admitting: Mutex::new(()),
        })
    }

    /// Whether its jobs end with this process.
    pub fn end_with_server(&self) -> bool {
        self.backend.is_temporary()
    }

    /// Whether its jobs run in this process.
    pub fn is_local(&self) -> bool {
        self.backend.is_local()
    }

    /// Whether the broker and the store answered when they were last asked.
    pub fn check_ready(&self) -> Result<(), Error> {
        self.outage.borrow().clone().map_or(Ok(()), Err)
    }

    /// Whether the store took the last probe that was written to it.
    pub fn check_writable(&self) -> Result<(), Error> {
        self.write_failure.borrow().clone().map_or(Ok(()), Err)
    }

    /// Stores the job and queues all its sectors. Do not cancel the future: a half-submitted job
    /// would wait for a reconcile pass to repair it.
    pub async fn submit(&self, mut spec: JobSpec) -> Result<JobStatus, Error> {
        self.check_ready()?;
        let (broker, store) = (&self.backend.broker, self.backend.store()?);
        let admitting = self.admitting.lock().await;
        self.check_capacity(&spec.job).await?;
        let now = now_unix_ms();
        let job = JobRecord {
            id: new_id(),
            version: self.backend.params.version.clone(),
            build: self.build(),
            max_bytes: self.limits.job_bytes.min(self.limits.all_jobs_bytes),
            created_unix_ms: now,
            changed_unix_ms: now,
            ..spec.job
        };
        spec.job = job.clone();
        // The record is written before the spec, so a spec without a record always means that the
        // broker has lost data.
        if !broker.swap_job(0, &job).await? {
            return Err(Error::Contended);
        }
        drop(admitting);
        let queue = async {
            store.put(&spec_path(&job.id), encode(&spec)).await?;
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

    async fn check_capacity(&self, new: &JobRecord) -> Result<(), Error> {
        let (jobs, limits) = (self.backend.broker.jobs().await?, self.limits);
        let sum = |of: fn(&JobRecord) -> u64| jobs.iter().map(|(_, job)| of(job)).sum::<u64>();
        let (waiting, bytes) = (sum(|job| job.sectors_left().into()), sum(|job| job.bytes));
        let (limit, reason) = if jobs.len() >= limits.jobs {
            ("jobs", format!("the limit of {} jobs is reached: delete some", limits.jobs))
        } else if waiting + u64::from(new.sectors) > limits.queued_sectors {
            let most = limits.queued_sectors;
            (
                "queued_sectors",
                format!("{waiting} sectors are queued, and the limit is {most}: try again later"),
            )
        } else if bytes >= limits.all_jobs_bytes {
            let most = limits.all_jobs_bytes;
            (
                "all_jobs_bytes",
                format!("jobs hold {bytes} bytes, and the limit is {most}: delete some"),
            )
        } else {
            return Ok(());
        };
        Err(Error::Full { reason, limit })
    }

    fn show(&self, job: JobRecord) -> JobStatus {
        JobStatus::of(job, self.limits.keep_jobs)
    }

    /// Oldest first.
    pub async fn list(&self) -> Result<Vec<JobStatus>, Error> {
        let jobs = self.backend.broker.jobs().await?.into_iter();
        Ok(jobs.filter(|(_, job)| !job.is_removed).map(|(_, job)| self.show(job)).collect())
    }

    /// The status of one job.
    pub async fn status(&self, id: &str) -> Result<JobStatus, Error> {
        Ok(self.show(self.find(id).await?))
    }

    pub(crate) async fn find(&self, id: &str) -> Result<JobRecord, Error> {
        self.find_any(id).await?.filter(|job| !job.is_removed).ok_or(Error::NoSuchJob)
    }

    /// Like [`Self::find`], but it also finds a job that is being removed.
    pub(crate) async fn find_any(&self, id: &str) -> Result<Option<JobRecord>, Error> {
        match self.backend.broker.job(id).await? {
            None if is_id(id) => self.recover(id).await,
            found => Ok(found),
        }
    }

    /// If the store has a job's spec but the broker has no record of it, writes a record that marks
    /// the job as failed, so that its client learns of the loss.
    async fn recover(&self, id: &str) -> Result<Option<JobRecord>, Error> {
        let Some(store) = self.backend.existing_store() else { return Ok(None) };
        let Some(spec) = store.get(&spec_path(id)).await? else { return Ok(None) };
        let mut job = JobRecord { id: id.into(), ..decode::<JobSpec>("job spec", &spec)?.job };
        let reason = if self.is_local() { DAMAGED } else { LOST };
        job.enter(JobState::Failed, Some(reason));
        if self.backend.broker.swap_job(0, &job).await? {
            tracing::error!(job = id, "{reason}");
        }
        self.backend.broker.job(id).await
    }

    /// Cancels a job and gives its status, or removes one that had ended.
    pub async fn delete(&self, id: &str) -> Result<Option<JobStatus>, Error> {
        if self.find(id).await?.has_ended() {
            return self.remove(id).await.map(|()| None);
        }
        // A job that finished since the check above stays done, and keeps its results.
        let job =
            self.backend.broker.change_job(id, |job| job.enter(JobState::Canceled, None)).await?;
        Ok(job.map(|job| self.show(job)))
    }

    /// Marks the record first, so that a reconcile pass can finish a removal that is cut short.
    pub(crate) async fn remove(&self, id: &str) -> Result<(), Error> {
        let mark = |job: &mut JobRecord| {
            job.enter(JobState::Canceled, None);
            !std::mem::replace(&mut job.is_removed, true)
        };
        match self.backend.broker.change_job(id, mark).await {
            // A full state folder has no room for the mark, and deleting is how users make room.
            Err(Error::Store { .. }) => return self.erase(id).await,
            marked => marked?,
        };
        if let Err(error) = self.erase(id).await {
            tracing::warn!(job = id, "{error}; the job's results will be deleted later");
        }
        Ok(())
    }

    pub(crate) async fn erase(&self, id: &str) -> Result<(), Error> {
        self.backend.store()?.clear(&job_path(id)).await?;
        self.backend.broker.delete_records(id).await
    }
}

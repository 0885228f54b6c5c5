//! A server's background work: it probes the broker and the store, removes expired jobs, and
//! repairs what a crash has left behind.
//!
//! Every server does all of it, so each step is safe to repeat and to run concurrently.

use std::collections::BTreeSet;
use std::future::pending;
use std::time::Duration;

use metrics::{describe_gauge, gauge};
use tokio::time::sleep;

use crate::broker::Revision;
use crate::stored::{JobRecord, JobState, now_unix_ms};
use crate::worker::work;
use crate::{Error, Jobs};

const PROBE_PERIOD: Duration = Duration::from_secs(2);
/// Each write to a bucket is billed.
const BUCKET_WRITE_PERIOD: Duration = Duration::from_secs(30);
const MAX_RECONCILE_PERIOD: Duration = Duration::from_secs(10);
const MIN_RECONCILE_PERIOD: Duration = Duration::from_millis(200);

/// If a job's sectors are not queued by then, the server that accepted it has died.
const ENQUEUE_TIMEOUT: Duration = Duration::from_secs(120);

const JOBS: &str = "swarmtrack_jobs";
const SECTORS: &str = "swarmtrack_job_sectors_queued";
const BYTES: &str = "swarmtrack_job_stored_bytes";
const READY: &str = "swarmtrack_jobs_ready";

impl Jobs {
    /// Runs the background work, and never returns. Without NATS, it also flies the sectors.
    pub async fn run_background(&self) {
        describe_gauge!(JOBS, "Jobs of all servers, by state.");
        describe_gauge!(SECTORS, "Sectors that wait for a worker or are being flown.");
        describe_gauge!(BYTES, "Bytes in the results of all jobs.");
        describe_gauge!(READY, "1 while the broker answers and the store can be written.");
        if self.is_local() {
            let work = work(&self.backend, pending());
            let _ = tokio::join!(self.keep_reconciling(), self.keep_probing_writes(), work);
        } else {
            tokio::join!(self.keep_reconciling(), self.keep_probing_writes(), self.keep_probing());
        }
    }

    async fn keep_probing(&self) {
        loop {
            let outage = self.backend.probe().await.err();
            match (self.outage.send_replace(outage.clone()), outage) {
                (None, Some(error)) => tracing::error!("{error}"),
                (Some(_), None) => tracing::info!("NATS and the store answer again"),
                _ => {}
            }
            self.show_readiness();
            sleep(PROBE_PERIOD).await;
        }
    }

    /// A full store is no outage: downloads go on, and so do the deletions that make room.
    async fn keep_probing_writes(&self) {
        loop {
            let failure = self.backend.check_writable().await.err();
            let is_bucket = self.backend.existing_store().is_some_and(|store| store.is_bucket());
            let period =
                if is_bucket && failure.is_none() { BUCKET_WRITE_PERIOD } else { PROBE_PERIOD };
            match (self.write_failure.send_replace(failure.clone()), failure) {
                (None, Some(error)) => tracing::error!("cannot write: {error}"),
                (Some(_), None) => tracing::info!("the store can be written again"),
                _ => {}
            }
            self.show_readiness();
            sleep(period).await;
        }
    }

    fn show_readiness(&self) {
        gauge!(READY)
            .set(u8::from(self.check_ready().and_then(|()| self.check_writable()).is_ok()));
    }

    async fn keep_reconciling(&self) {
        let shortest =
            self.limits.keep_jobs.min(self.limits.job_idle).min(self.backend.params.lease);
        loop {
            if self.check_ready().is_ok()
                && let Err(error) = self.reconcile().await
            {
                tracing::warn!("cannot look after the jobs: {error}");
            }
            sleep((shortest / 2).clamp(MIN_RECONCILE_PERIOD, MAX_RECONCILE_PERIOD)).await;
        }
    }

    async fn reconcile(&self) -> Result<(), Error> {
        let broker = &self.backend.broker;
        // Records are read before the queue. If a job's last task completes in between, its
        // revision has changed, so the swap that would queue it again fails.
        let jobs = broker.jobs().await?;
        let queued = broker.queued_jobs().await?;
        let stored_bytes = measure(&jobs);
        let known: BTreeSet<String> = jobs.iter().map(|(_, job)| job.id.clone()).collect();
        for (revision, job) in jobs {
            let (has_tasks, id) = (queued.contains_key(&job.id), job.id.clone());
            // One job that cannot be deleted must not keep the others waiting.
            if let Err(error) = self.reconcile_job(revision, job, has_tasks, stored_bytes).await {
                tracing::warn!(job = id, "cannot look after the job: {error}");
            }
        }
        for (id, tasks) in queued {
            if matches!(broker.job(&id).await, Ok(job) if job.as_ref().is_none_or(JobRecord::has_ended))
            {
                broker.delete_tasks(&tasks).await?;
            }
        }
        let Some(store) = self.backend.existing_store() else { return Ok(()) };
        for id in store.job_ids().await?.iter().filter(|id| !known.contains(*id)) {
            // With neither a record nor a spec, these files were written by a worker after its job
            // was removed.
            if matches!(self.find_any(id).await, Ok(None)) {
                self.erase(id).await?;
            }
        }
        Ok(())
    }

    async fn reconcile_job(
        &self,
        revision: Revision,
        mut job: JobRecord,
        has_tasks: bool,
        stored_bytes: u64,
    ) -> Result<(), Error> {
        let (broker, limits) = (&self.backend.broker, self.limits);
        if job.has_ended() {
            let is_due = job.is_removed || job.age() >= limits.keep_jobs;
            return if is_due { self.remove(&job.id).await } else { Ok(()) };
        }
        if self.is_of_another_build(&job) {
            return self.resume(&job).await;
        }
        let failure = if stored_bytes > limits.all_jobs_bytes && job.state == JobState::Running {
            Some(format!(
                "all jobs together pass the limit of {} bytes; delete some, or raise the setting \
                 limits.all_jobs_bytes (without NATS or --state, limits.temp_bytes too)",
                limits.all_jobs_bytes
            ))
        } else {
            (job.age() >= limits.job_idle).then(|| {
                format!(
                    "no sector was done in {:?}; start workers of the version {}, or raise the \
                     setting limits.job_idle_s",
                    limits.job_idle, job.version
                )
            })
        };
        let lacks_tasks = if job.is_queued { !has_tasks } else { job.age() >= ENQUEUE_TIMEOUT };
        if let Some(reason) = failure {
            job.enter(JobState::Failed, Some(&reason));
            if broker.swap_job(revision, &job).await? {
                tracing::error!(job = job.id, "the job has failed: {reason}");
            }
        } else if lacks_tasks {
            (job.round, job.is_queued, job.changed_unix_ms) = (job.round + 1, false, now_unix_ms());
            if broker.swap_job(revision, &job).await? {
                tracing::warn!(
                    job = job.id,
                    "its sectors were missing from the queue, and are queued again"
                );
                broker.queue_sectors(&job).await?;
            }
        }
        Ok(())
    }
}

/// Updates the gauges, and returns the size of all results in bytes.
fn measure(jobs: &[(Revision, JobRecord)]) -> u64 {
    let kept = || jobs.iter().map(|(_, job)| job).filter(|job| !job.is_removed);
    for state in JobState::ALL {
        let count = kept().filter(|job| job.state == state).count();
        gauge!(JOBS, "state" => state.keyword()).set(count as f64);
    }
    gauge!(SECTORS).set(kept().map(|job| u64::from(job.sectors_left())).sum::<u64>() as f64);
    let bytes = kept().map(|job| job.bytes).sum();
    gauge!(BYTES).set(bytes as f64);
    bytes
}

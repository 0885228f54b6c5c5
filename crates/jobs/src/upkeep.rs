//! What a server does unasked: probes, removes what has expired, and mends what a crash has left.
//!
//! Every server does all of it. Each step is safe to repeat, and to race.

use std::collections::BTreeSet;
use std::future::pending;
use std::time::Duration;

use metrics::{describe_gauge, gauge};
use tokio::time::sleep;

use crate::broker::Revision;
use crate::record::{Job, State, now_unix_ms};
use crate::{Error, Jobs, work};

const PROBE_PERIOD: Duration = Duration::from_secs(2);
const MAX_SWEEP_PERIOD: Duration = Duration::from_secs(10);
const MIN_SWEEP_PERIOD: Duration = Duration::from_millis(200);

/// A server that has not queued a job's sectors by then has died.
const QUEUEING_TIME: Duration = Duration::from_secs(120);

const JOBS: &str = "swarmtrack_jobs";
const SECTORS: &str = "swarmtrack_job_sectors_queued";
const BYTES: &str = "swarmtrack_job_stored_bytes";
const READY: &str = "swarmtrack_jobs_ready";

impl Jobs {
    /// Never ends. Without a broker, it also flies the sectors.
    pub async fn look_after(&self) {
        describe_gauge!(JOBS, "Jobs of all servers, by state.");
        describe_gauge!(SECTORS, "Sectors that wait for a worker or are being flown.");
        describe_gauge!(BYTES, "Bytes in the results of all jobs.");
        describe_gauge!(READY, "1 while the broker and the store answer.");
        if self.is_local() {
            gauge!(READY).set(1);
            let _ = tokio::join!(self.keep_sweeping(), work(&self.backend, pending()));
        } else {
            tokio::join!(self.keep_sweeping(), self.keep_probing());
        }
    }

    /// Call it last. Without a broker, it names each job that is lost, and deletes their results.
    pub async fn close(&self) {
        if self.is_local() {
            for (_, job) in self.backend.broker.jobs().await.unwrap_or_default() {
                let state = job.state.keyword();
                tracing::warn!(job = job.id, state, "without NATS, this job ends with the server");
            }
            self.backend.remove_temporary_store();
        }
    }

    async fn keep_probing(&self) {
        loop {
            let outage = self.backend.probe().await.err();
            gauge!(READY).set(u8::from(outage.is_none()));
            match (self.outage.send_replace(outage.clone()), outage) {
                (None, Some(error)) => tracing::error!("{error}"),
                (Some(_), None) => tracing::info!("NATS and the store answer again"),
                _ => {}
            }
            sleep(PROBE_PERIOD).await;
        }
    }

    async fn keep_sweeping(&self) {
        let shortest = self.bounds.keep.min(self.bounds.idle).min(self.backend.terms.lease);
        loop {
            if self.check_ready().is_ok()
                && let Err(error) = self.sweep().await
            {
                tracing::warn!("cannot look after the jobs: {error}");
            }
            sleep((shortest / 2).clamp(MIN_SWEEP_PERIOD, MAX_SWEEP_PERIOD)).await;
        }
    }

    async fn sweep(&self) -> Result<(), Error> {
        let broker = &self.backend.broker;
        // In this order, a job whose last ticket is settled in between has a newer revision.
        let jobs = broker.jobs().await?;
        let queued = broker.queued_jobs().await?;
        let stored_bytes = measure(&jobs);
        let known: BTreeSet<String> = jobs.iter().map(|(_, job)| job.id.clone()).collect();
        for (revision, job) in jobs {
            let (has_tickets, id) = (queued.contains_key(&job.id), job.id.clone());
            // One job that cannot be deleted must not keep the others waiting.
            if let Err(error) = self.tend(revision, job, has_tickets, stored_bytes).await {
                tracing::warn!(job = id, "cannot look after the job: {error}");
            }
        }
        for (id, tickets) in queued {
            if matches!(broker.job(&id).await, Ok(job) if job.as_ref().is_none_or(Job::has_ended)) {
                broker.withdraw(&tickets).await?;
            }
        }
        let Some(store) = self.backend.used_store() else { return Ok(()) };
        for id in store.job_ids().await?.iter().filter(|id| !known.contains(*id)) {
            // With no order either, these are the files of a worker that outlasted its job.
            if matches!(self.find_any(id).await, Ok(None)) {
                self.erase(id).await?;
            }
        }
        Ok(())
    }

    async fn tend(
        &self,
        revision: Revision,
        mut job: Job,
        has_tickets: bool,
        stored_bytes: u64,
    ) -> Result<(), Error> {
        let (broker, bounds) = (&self.backend.broker, self.bounds);
        if job.has_ended() {
            let is_due = job.is_removed || job.age() >= bounds.keep;
            return if is_due { self.remove(&job.id).await } else { Ok(()) };
        }
        let failure = if stored_bytes > bounds.all_jobs_bytes && job.state == State::Running {
            Some(format!(
                "all jobs together pass the limit of {} bytes; delete some, or raise the setting \
                 limits.all_jobs_bytes (without NATS, limits.temp_bytes too)",
                bounds.all_jobs_bytes
            ))
        } else {
            (job.age() >= bounds.idle).then(|| {
                format!(
                    "no sector was done in {:?}; start workers of the version {}, or raise the \
                     setting limits.job_idle_s",
                    bounds.idle, job.version
                )
            })
        };
        let lacks_tickets = if job.is_queued { !has_tickets } else { job.age() >= QUEUEING_TIME };
        if let Some(reason) = failure {
            job.enter(State::Failed, Some(&reason));
            if broker.swap_job(revision, &job).await? {
                tracing::error!(job = job.id, "the job has failed: {reason}");
            }
        } else if lacks_tickets {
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

/// Returns the bytes of all results.
fn measure(jobs: &[(Revision, Job)]) -> u64 {
    let kept = || jobs.iter().map(|(_, job)| job).filter(|job| !job.is_removed);
    for state in State::ALL {
        let count = kept().filter(|job| job.state == state).count();
        gauge!(JOBS, "state" => state.keyword()).set(count as f64);
    }
    gauge!(SECTORS).set(kept().map(|job| u64::from(job.sectors_left())).sum::<u64>() as f64);
    let bytes = kept().map(|job| job.bytes).sum();
    gauge!(BYTES).set(bytes as f64);
    bytes
}

//! What becomes of the jobs of a server without NATS when it stops, and when the next one starts.

use crate::broker::Broker;
use crate::store::{attempt_path, spec_path};
use crate::stored::{JobRecord, SectorRecord, now_unix_ms};
use crate::{Error, Jobs};

impl Jobs {
    /// Reads the jobs in the state folder, and queues the sectors that they still lack. Call it
    /// before any request.
    pub async fn restore(&self) -> Result<(), Error> {
        let Broker::Memory(memory) = &self.backend.broker else { return Ok(()) };
        memory.load().await?;
        self.backend.reopen_store()?;
        for (_, job) in self.backend.broker.jobs().await? {
            // If this fails, as on a full disk, a reconcile pass tries again.
            if let Err(error) = self.resume(&job).await {
                tracing::warn!(job = job.id, "cannot resume the job yet: {error}");
            }
        }
        Ok(())
    }

    /// Whether another build has flown a part of a job that only this process can finish.
    pub(crate) fn is_of_another_build(&self, job: &JobRecord) -> bool {
        self.backend.state.as_ref().is_some_and(|state| job.build.as_deref() != Some(state.build()))
    }

    pub(crate) async fn resume(&self, job: &JobRecord) -> Result<(), Error> {
        if job.has_ended() {
            return Ok(());
        }
        let (broker, store) = (&self.backend.broker, self.backend.store()?);
        if !job.is_queued && store.get(&spec_path(&job.id)).await?.is_none() {
            // The server was killed before it could answer the submission.
            return self.remove(&job.id).await;
        }
        // Builds may fly a mission differently, and a job's result must be that of one of them.
        let starts_over = self.is_of_another_build(job);
        if starts_over {
            tracing::warn!(job = job.id, "another build began the job, so it starts over");
            for sector in 0..job.sectors {
                let SectorRecord { claim, .. } = broker.sector(&job.id, sector).await?;
                if !claim.is_empty() {
                    store.clear(&attempt_path(&job.id, sector, &claim)).await?;
                }
            }
            broker.delete_sector_records(&job.id).await?;
        }
        let renew = |job: &mut JobRecord| {
            if starts_over {
                (job.done, job.bytes, job.build) = (Vec::new(), 0, self.build());
            }
            // The time without a server does not count against `limits.job_idle_s`.
            (job.version, job.changed_unix_ms) =
                (self.backend.params.version.clone(), now_unix_ms());
            !job.has_ended()
        };
        match broker.change_job(&job.id, renew).await? {
            Some(job) => broker.queue_sectors(&job).await,
            None => Ok(()),
        }
    }

    /// See [`JobRecord::build`].
    pub(crate) fn build(&self) -> Option<String> {
        self.backend.state.as_ref().map(|state| state.build().into())
    }

    /// Call it at shutdown. With neither NATS nor a state folder, it logs each job that is lost, and
    /// deletes the results.
    pub async fn close(&self) {
        let broker @ Broker::Memory(memory) = &self.backend.broker else { return };
        if self.backend.is_temporary() {
            for (_, job) in broker.jobs().await.unwrap_or_default() {
                let state = job.state.keyword();
                tracing::warn!(
                    job = job.id,
                    state,
                    "without NATS or --state, this job ends with the server"
                );
            }
            return self.backend.remove_temporary_store();
        }
        // An orderly stop uses no attempt. A kill does, so a sector that kills its server fails.
        let give_back = |sector: &mut SectorRecord| {
            let is_in_flight =
                sector.attempts > 0 && sector.result.is_none() && sector.error.is_none();
            sector.attempts -= u32::from(is_in_flight);
            is_in_flight
        };
        for task in memory.taken() {
            let _ = broker.change_sector(&task, give_back).await;
        }
    }
}

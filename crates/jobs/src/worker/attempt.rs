//! One attempt at one sector: claim it, fly it, and commit the result or report the failure.
//!
//! NATS accepts an acknowledgement even from a worker whose task has since gone to another worker,
//! and then deletes the task. So holding a task proves nothing. The right to a sector is the claim
//! in its record, a fencing token, and a worker that has lost the claim never acknowledges the task.

use std::time::{Duration, Instant};

use tokio::time::sleep;

use super::thread::{SectorError, SectorThread};
use super::{HEARTBEAT, StopFlag, stopped};
use crate::broker::{Broker, Delivery, TaskAck};
use crate::store::attempt_path;
use crate::stored::{JobRecord, JobState, SectorRecord, SectorResult, Task, new_id};
use crate::{Backend, Error};

/// How long a finished sector waits for the broker to come back, before it is left to be flown again.
const COMMIT_TIMEOUT: Duration = Duration::from_secs(600);

/// Why an attempt stopped flying.
enum StopReason {
    Flown(Result<SectorResult, SectorError>),
    Stopping,
    /// Another worker has claimed the sector.
    Fenced,
    /// The job no longer wants the sector.
    Obsolete,
}

pub struct Attempt<'a> {
    backend: &'a Backend,
    delivery: &'a Delivery,
    claim: String,
}

impl<'a> Attempt<'a> {
    pub fn new(backend: &'a Backend, delivery: &'a Delivery) -> Self {
        Self { backend, delivery, claim: new_id() }
    }

    fn broker(&self) -> &Broker {
        &self.backend.broker
    }

    fn task(&self) -> &Task {
        &self.delivery.task
    }

    fn folder(&self, claim: &str) -> String {
        attempt_path(&self.task().job, self.task().sector, claim)
    }

    async fn ack(&self, ack: TaskAck) -> Result<(), Error> {
        self.broker().ack(self.delivery, ack).await;
        Ok(())
    }

    /// The job's record, if the job still needs this task.
    async fn job_if_needed(&self) -> Result<Option<JobRecord>, Error> {
        let Task { job, sector, round } = self.task();
        let wants = |job: &JobRecord| {
            !job.has_ended()
                && job.round == *round
                && *sector < job.sectors
                && !job.has_done(*sector)
        };
        Ok(self.broker().job(job).await?.filter(wants))
    }

    /// An error means that the broker or the store is down, and not that the sector failed.
    pub async fn run(&self, stop: &mut StopFlag) -> Result<(), Error> {
        if *stop.borrow() {
            return self.ack(TaskAck::Requeue(Duration::ZERO)).await;
        }
        if self.job_if_needed().await?.is_none() {
            return self.ack(TaskAck::Done).await;
        }
        let (before, sector) = self.take_claim().await?;
        if let Some(stored) = sector.result {
            // An earlier worker stored the result, but died before it updated the job's record.
            return self.count(stored).await;
        }
        if sector.claim != self.claim {
            let silence = "its worker fell silent, as when it is killed for lack of memory";
            return self.give_up(sector.attempts, sector.error.as_deref().unwrap_or(silence)).await;
        }
        self.broker()
            .change_job(&self.task().job, |job| job.enter(JobState::Running, None))
            .await?;
        tracing::info!(attempt = sector.attempts, "taken");

        let began = Instant::now();
        let (store, last_plan) = (self.backend.store()?.clone(), self.backend.last_plan.clone());
        let mut thread =
            SectorThread::start(store, last_plan, self.task().clone(), self.folder(&self.claim));
        let written = thread.written();
        let watch = async {
            let (_, end) = tokio::join!(self.discard(&before.claim), self.watch(written));
            end
        };
        let end = tokio::select! {
            outcome = thread.outcome() => StopReason::Flown(outcome),
            end = watch => end,
            () = stopped(stop) => StopReason::Stopping,
        };
        let outcome = match end {
            StopReason::Flown(Ok(stored)) => return self.commit(stored, began, stop).await,
            StopReason::Flown(Err(failure)) => self.fail(failure, sector.attempts).await,
            StopReason::Stopping => self.requeue().await,
            StopReason::Fenced => {
                tracing::warn!("dropped, since another worker has taken it over");
                Ok(())
            }
            StopReason::Obsolete => {
                tracing::info!("dropped, since its job no longer wants it");
                self.ack(TaskAck::Done).await
            }
        };
        thread.cancel().await;
        self.discard(&self.claim).await;
        outcome
    }

    /// Claims the sector, unless it is done or out of attempts. Returns its record before and
    /// after.
    async fn take_claim(&self) -> Result<(SectorRecord, SectorRecord), Error> {
        let mut before = SectorRecord::default();
        let take = |sector: &mut SectorRecord| {
            before = sector.clone();
            let is_open = sector.result.is_none() && sector.attempts < self.backend.params.attempts;
            if is_open {
                let (claim, attempts) = (self.claim.clone(), sector.attempts + 1);
                *sector = SectorRecord { claim, attempts, error: None, result: None };
            }
            is_open
        };
        let after = self.broker().change_sector(self.task(), take).await?;
        Ok((before, after))
    }

    /// Changes the sector's record only if this attempt still holds the claim, and returns whether
    /// it does.
    async fn if_held(&self, edit: impl Fn(&mut SectorRecord)) -> Result<bool, Error> {
        let edit = |sector: &mut SectorRecord| {
            let is_held = sector.claim == self.claim;
            if is_held {
                edit(sector);
            }
            is_held
        };
        Ok(self.broker().change_sector(self.task(), edit).await?.claim == self.claim)
    }

    /// Sends heartbeats, and returns once there is a reason to stop flying.
    async fn watch(&self, written_bytes: impl Fn() -> u64) -> StopReason {
        let Task { job, sector, .. } = self.task();
        loop {
            sleep(HEARTBEAT.min(self.backend.params.lease / 4)).await;
            // Keep flying while the broker is down, since the claim may well still hold.
            let Ok(needed_by) = self.job_if_needed().await else { continue };
            let Ok(record) = self.broker().sector(job, *sector).await else { continue };
            match needed_by {
                _ if record.claim != self.claim && !record.claim.is_empty() => {
                    return StopReason::Fenced;
                }
                None => return StopReason::Obsolete,
                Some(job) => {
                    if let Some(excess) = job.excess(written_bytes()) {
                        return StopReason::Flown(Err(SectorError::Permanent(excess)));
                    }
                }
            }
            self.broker().ack(self.delivery, TaskAck::InProgress).await;
        }
    }

    async fn commit(
        &self,
        stored: SectorResult,
        began: Instant,
        stop: &StopFlag,
    ) -> Result<(), Error> {
        let (elapsed_ms, flown) = (began.elapsed().as_millis() as u64, Instant::now());
        let is_held = loop {
            match self.if_held(|sector| sector.result = Some(stored)).await {
                Ok(is_held) => break is_held,
                // The record may have been written after all, so the files must stay.
                Err(error) if *stop.borrow() || flown.elapsed() > COMMIT_TIMEOUT => {
                    return Err(error);
                }
                Err(_) => sleep(HEARTBEAT).await,
            }
        };
        if !is_held {
            tracing::warn!("dropped, since another worker has taken it over");
            self.discard(&self.claim).await;
            return Ok(());
        }
        tracing::info!(bytes = stored.bytes(), elapsed_ms, "stored");
        self.count(stored).await
    }

    async fn count(&self, stored: SectorResult) -> Result<(), Error> {
        let Task { job, sector, .. } = self.task();
        self.broker().change_job(job, |job| job.count(*sector, stored.bytes())).await?;
        self.ack(TaskAck::Done).await
    }

    async fn fail(&self, failure: SectorError, attempts: u32) -> Result<(), Error> {
        let (SectorError::Permanent(reason) | SectorError::Transient(reason)) = &failure;
        let is_permanent = matches!(failure, SectorError::Permanent(_));
        if !is_permanent && !self.backend.is_local() {
            // An outage of the store must not use up the sector's attempts.
            if let Err(outage) = self.backend.store()?.probe().await {
                return self.requeue().await.and(Err(outage));
            }
        }
        tracing::warn!(attempt = attempts, "failed: {reason}");
        if !self.if_held(|sector| sector.error = Some(reason.clone())).await? {
            return Ok(());
        }
        if is_permanent {
            self.fail_job(&format!("sector {}: {reason}", self.task().sector)).await
        } else if attempts >= self.backend.params.attempts {
            self.give_up(attempts, reason).await
        } else {
            self.ack(TaskAck::Requeue(self.backend.params.lease / 10 * attempts.min(10))).await
        }
    }

    async fn give_up(&self, attempts: u32, reason: &str) -> Result<(), Error> {
        let sector = self.task().sector;
        self.fail_job(&format!(
            "sector {sector} failed at its last attempt of {attempts}: {reason}"
        ))
        .await
    }

    async fn fail_job(&self, reason: &str) -> Result<(), Error> {
        tracing::error!("the job has failed: {reason}");
        let fail = |job: &mut JobRecord| job.enter(JobState::Failed, Some(reason));
        self.broker().change_job(&self.task().job, fail).await?;
        self.ack(TaskAck::Done).await
    }

    /// Returns the task to the queue at once, without using up an attempt.
    async fn requeue(&self) -> Result<(), Error> {
        if self.if_held(|sector| sector.attempts -= 1).await? {
            self.ack(TaskAck::Requeue(Duration::ZERO)).await?;
            tracing::info!("handed over");
        }
        Ok(())
    }

    /// Deletes the files of an attempt that can no longer commit. If that fails, they are deleted
    /// with their job.
    async fn discard(&self, claim: &str) {
        if let Some(store) = self.backend.existing_store().filter(|_| !claim.is_empty()) {
            let _ = tokio::time::timeout(HEARTBEAT, store.clear(&self.folder(claim))).await;
        }
    }
}

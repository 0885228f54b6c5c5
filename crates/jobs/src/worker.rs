//! Takes tickets, and sees each sector through.
//!
//! NATS accepts the acknowledgement of a worker whose ticket has long gone to another, and deletes
//! the ticket. So the right to a sector is the claim in its record, and a worker that has lost the
//! claim says nothing more about the ticket.

use std::time::{Duration, Instant};

use futures_util::future::join_all;
use tokio::sync::watch;
use tokio::time::sleep;
use tracing::Instrument;

use crate::broker::{Answer, Broker, Delivery};
use crate::flight::{Failure, Flight};
use crate::record::{Job, Sector, State, Stored, Ticket, new_id};
use crate::store::attempt_path;
use crate::{Backend, Error};

/// The longest time between two signs of life, between two looks for a cancellation, and between two
/// tries to reach what is gone.
const BEAT: Duration = Duration::from_secs(1);

/// How long a finished sector waits for the broker to come back, before it is left to be flown again.
const COMMIT_TIME: Duration = Duration::from_secs(600);

/// Turns true once the worker is to stop.
type Stop = watch::Receiver<bool>;

/// Flies sectors until `stop` is ready, and then hands over those in flight. It fails only at the
/// start: later, it waits for a broker or a store that is gone.
pub async fn work(backend: &Backend, stop: impl Future<Output = ()>) -> Result<(), Error> {
    backend.broker.join(&backend.terms.version, backend.terms.lease).await?;
    if !backend.is_local() {
        tracing::info!(
            version = backend.terms.version,
            slots = backend.terms.slots,
            "waiting for sectors"
        );
    }
    let (tell, told) = watch::channel(false);
    let slots = join_all((0..backend.terms.slots).map(|_| fill_slot(backend, told.clone())));
    let relay = async {
        stop.await;
        tell.send_replace(true);
    };
    tokio::join!(slots, relay);
    Ok(())
}

async fn fill_slot(backend: &Backend, mut stop: Stop) {
    while !*stop.borrow() {
        // The wait is not cut short by a stop, since a ticket on its way would then lie for a lease.
        let outcome = match backend.broker.take().await {
            Ok(Some(delivery)) => {
                let Ticket { job, sector, .. } = &delivery.ticket;
                let span = tracing::error_span!("sector", job, sector);
                let attempt = Attempt { backend, delivery: &delivery, claim: new_id() };
                attempt.see_through(&mut stop).instrument(span).await
            }
            other => other.map(drop),
        };
        if let Err(error) = outcome {
            tracing::warn!("{error}; taking no sector until it is back");
            tokio::select! {
                () = wait_for_return(backend) => tracing::info!("taking sectors again"),
                () = stopped(&mut stop) => {}
            }
        }
    }
}

async fn wait_for_return(backend: &Backend) {
    let terms = &backend.terms;
    loop {
        sleep(BEAT).await;
        let rejoin = || backend.broker.join(&terms.version, terms.lease);
        if backend.probe().await.is_ok() && rejoin().await.is_ok() {
            return;
        }
    }
}

async fn stopped(stop: &mut Stop) {
    let _ = stop.wait_for(|&is_told| is_told).await;
}

/// How the flying ended.
enum End {
    Flown(Result<Stored, Failure>),
    Stopping,
    /// The claim is another's.
    Fenced,
    /// The job no longer wants the sector.
    Void,
}

struct Attempt<'a> {
    backend: &'a Backend,
    delivery: &'a Delivery,
    claim: String,
}

impl Attempt<'_> {
    fn broker(&self) -> &Broker {
        &self.backend.broker
    }

    fn ticket(&self) -> &Ticket {
        &self.delivery.ticket
    }

    fn folder(&self, claim: &str) -> String {
        attempt_path(&self.ticket().job, self.ticket().sector, claim)
    }

    async fn answer(&self, answer: Answer) -> Result<(), Error> {
        self.broker().answer(self.delivery, answer).await;
        Ok(())
    }

    /// The job, if it still wants this ticket flown.
    async fn wanting_job(&self) -> Result<Option<Job>, Error> {
        let Ticket { job, sector, round } = self.ticket();
        let wants = |job: &Job| {
            !job.has_ended()
                && job.round == *round
                && *sector < job.sectors
                && !job.has_done(*sector)
        };
        Ok(self.broker().job(job).await?.filter(wants))
    }

    async fn see_through(&self, stop: &mut Stop) -> Result<(), Error> {
        if *stop.borrow() {
            return self.answer(Answer::GiveBack(Duration::ZERO)).await;
        }
        if self.wanting_job().await?.is_none() {
            return self.answer(Answer::Settle).await;
        }
        let (before, sector) = self.take_claim().await?;
        if let Some(stored) = sector.result {
            // Its worker died between its two writes.
            return self.count(stored).await;
        }
        if sector.claim != self.claim {
            let silence = "its worker fell silent, as when it is killed for lack of memory";
            return self.give_up(sector.attempts, sector.error.as_deref().unwrap_or(silence)).await;
        }
        self.broker().change_job(&self.ticket().job, |job| job.enter(State::Running, None)).await?;
        tracing::info!(attempt = sector.attempts, "taken");

        let began = Instant::now();
        let (store, last_plan) = (self.backend.store()?.clone(), self.backend.last_plan.clone());
        let mut flight =
            Flight::start(store, last_plan, self.ticket().clone(), self.folder(&self.claim));
        let written = flight.written();
        let watch = async {
            let (_, end) = tokio::join!(self.discard(&before.claim), self.watch(written));
            end
        };
        let end = tokio::select! {
            outcome = flight.outcome() => End::Flown(outcome),
            end = watch => end,
            () = stopped(stop) => End::Stopping,
        };
        let outcome = match end {
            End::Flown(Ok(stored)) => return self.commit(stored, began, stop).await,
            End::Flown(Err(failure)) => self.fail(failure, sector.attempts).await,
            End::Stopping => self.hand_over().await,
            End::Fenced => {
                tracing::warn!("dropped, since another worker has taken it over");
                Ok(())
            }
            End::Void => {
                tracing::info!("dropped, since its job no longer wants it");
                self.answer(Answer::Settle).await
            }
        };
        flight.call_off().await;
        self.discard(&self.claim).await;
        outcome
    }

    /// Gives the record before and after. It stays as it is if the sector is done or out of attempts.
    async fn take_claim(&self) -> Result<(Sector, Sector), Error> {
        let mut before = Sector::default();
        let take = |sector: &mut Sector| {
            before = sector.clone();
            let is_open = sector.result.is_none() && sector.attempts < self.backend.terms.attempts;
            if is_open {
                let (claim, attempts) = (self.claim.clone(), sector.attempts + 1);
                *sector = Sector { claim, attempts, error: None, result: None };
            }
            is_open
        };
        let after = self.broker().change_sector(self.ticket(), take).await?;
        Ok((before, after))
    }

    /// Changes the record only while the claim is this attempt's, and returns whether it was.
    async fn if_held(&self, edit: impl Fn(&mut Sector)) -> Result<bool, Error> {
        let edit = |sector: &mut Sector| {
            let is_held = sector.claim == self.claim;
            if is_held {
                edit(sector);
            }
            is_held
        };
        Ok(self.broker().change_sector(self.ticket(), edit).await?.claim == self.claim)
    }

    /// Keeps the ticket, and is ready once there is a reason to stop flying.
    async fn watch(&self, written_bytes: impl Fn() -> u64) -> End {
        let Ticket { job, sector, .. } = self.ticket();
        loop {
            sleep(BEAT.min(self.backend.terms.lease / 4)).await;
            // While the broker is gone the flight goes on: the claim may well hold.
            let Ok(wanting) = self.wanting_job().await else { continue };
            let Ok(record) = self.broker().sector(job, *sector).await else { continue };
            match wanting {
                _ if record.claim != self.claim && !record.claim.is_empty() => return End::Fenced,
                None => return End::Void,
                Some(job) => {
                    if let Some(excess) = job.excess(written_bytes()) {
                        return End::Flown(Err(Failure::Lasting(excess)));
                    }
                }
            }
            self.broker().answer(self.delivery, Answer::Keep).await;
        }
    }

    async fn commit(&self, stored: Stored, began: Instant, stop: &Stop) -> Result<(), Error> {
        let (elapsed_ms, flown) = (began.elapsed().as_millis() as u64, Instant::now());
        let is_held = loop {
            match self.if_held(|sector| sector.result = Some(stored)).await {
                Ok(is_held) => break is_held,
                // The write may have arrived, so the files stay.
                Err(error) if *stop.borrow() || flown.elapsed() > COMMIT_TIME => return Err(error),
                Err(_) => sleep(BEAT).await,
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

    async fn count(&self, stored: Stored) -> Result<(), Error> {
        let Ticket { job, sector, .. } = self.ticket();
        self.broker().change_job(job, |job| job.count(*sector, stored.bytes())).await?;
        self.answer(Answer::Settle).await
    }

    async fn fail(&self, failure: Failure, attempts: u32) -> Result<(), Error> {
        let (Failure::Lasting(reason) | Failure::Passing(reason)) = &failure;
        let is_lasting = matches!(failure, Failure::Lasting(_));
        if !is_lasting && !self.backend.is_local() {
            // A store that is gone is not the sector's fault.
            if let Err(outage) = self.backend.store()?.probe().await {
                return self.hand_over().await.and(Err(outage));
            }
        }
        tracing::warn!(attempt = attempts, "failed: {reason}");
        if !self.if_held(|sector| sector.error = Some(reason.clone())).await? {
            return Ok(());
        }
        if is_lasting {
            self.fail_job(&format!("sector {}: {reason}", self.ticket().sector)).await
        } else if attempts >= self.backend.terms.attempts {
            self.give_up(attempts, reason).await
        } else {
            self.answer(Answer::GiveBack(self.backend.terms.lease / 10 * attempts.min(10))).await
        }
    }

    async fn give_up(&self, attempts: u32, reason: &str) -> Result<(), Error> {
        let sector = self.ticket().sector;
        self.fail_job(&format!(
            "sector {sector} failed at its last attempt of {attempts}: {reason}"
        ))
        .await
    }

    async fn fail_job(&self, reason: &str) -> Result<(), Error> {
        tracing::error!("the job has failed: {reason}");
        let fail = |job: &mut Job| job.enter(State::Failed, Some(reason));
        self.broker().change_job(&self.ticket().job, fail).await?;
        self.answer(Answer::Settle).await
    }

    /// Gives the ticket back now, at no cost to the sector's attempts.
    async fn hand_over(&self) -> Result<(), Error> {
        if self.if_held(|sector| sector.attempts -= 1).await? {
            self.answer(Answer::GiveBack(Duration::ZERO)).await?;
            tracing::info!("handed over");
        }
        Ok(())
    }

    /// Deletes the files of an attempt that can no longer count. Any that stay go with their job.
    async fn discard(&self, claim: &str) {
        if let Some(store) = self.backend.used_store().filter(|_| !claim.is_empty()) {
            let _ = tokio::time::timeout(BEAT, store.clear(&self.folder(claim))).await;
        }
    }
}

//! The records of jobs and sectors, which any process may read and change at any time.

use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Error;
use crate::broker::{Broker, Revision};
use crate::record::{Job, Sector, Ticket, decode, encode, is_id, random};

/// Records that are asked for at once.
pub const READING: usize = 32;

/// Each lost try means that another process got through.
const MAX_TRIES: u64 = 100;

fn job_key(id: &str) -> String {
    format!("job.{id}")
}

fn sector_key(id: &str, sector: u32) -> String {
    format!("sector.{id}.{sector}")
}

impl Broker {
    async fn record<T: DeserializeOwned>(&self, key: &str) -> Result<Option<(Revision, T)>, Error> {
        let Some((revision, bytes)) = self.read(key).await? else { return Ok(None) };
        Ok(Some((revision, decode(key, &bytes)?)))
    }

    /// Gives the record as it is afterward. `edit` says whether it changed it, and starts from
    /// `blank` if there is none.
    async fn change<T: Clone + Serialize + DeserializeOwned>(
        &self,
        key: &str,
        blank: Option<T>,
        mut edit: impl FnMut(&mut T) -> bool,
    ) -> Result<Option<T>, Error> {
        for tries in 1..=MAX_TRIES {
            let found = self.record(key).await?.or_else(|| Some((0, blank.clone()?)));
            let Some((revision, mut record)) = found else { return Ok(None) };
            if !edit(&mut record) || self.swap(key, revision, encode(&record).into()).await? {
                return Ok(Some(record));
            }
            tokio::time::sleep(Duration::from_millis(random() % (2 * tries))).await;
        }
        Err(Error::Contended)
    }

    pub async fn job(&self, id: &str) -> Result<Option<Job>, Error> {
        if !is_id(id) {
            return Ok(None);
        }
        Ok(self.record(&job_key(id)).await?.map(|(_, job)| job))
    }

    /// Oldest first. Those of a later format are left to the servers that can read them.
    pub async fn jobs(&self) -> Result<Vec<(Revision, Job)>, Error> {
        let read = |id: String| async move {
            match self.record(&job_key(&id)).await {
                Err(Error::Unreadable(_)) => Ok(None),
                other => other,
            }
        };
        let found = stream::iter(self.children("job").await?).map(read).buffered(READING);
        Ok(found.try_collect::<Vec<_>>().await?.into_iter().flatten().collect())
    }

    pub async fn swap_job(&self, expected: Revision, job: &Job) -> Result<bool, Error> {
        self.swap(&job_key(&job.id), expected, encode(job).into()).await
    }

    pub async fn change_job(
        &self,
        id: &str,
        edit: impl FnMut(&mut Job) -> bool,
    ) -> Result<Option<Job>, Error> {
        self.change(&job_key(id), None, edit).await
    }

    pub async fn sector(&self, id: &str, sector: u32) -> Result<Sector, Error> {
        Ok(self.record(&sector_key(id, sector)).await?.map(|(_, it)| it).unwrap_or_default())
    }

    pub async fn change_sector(
        &self,
        ticket: &Ticket,
        edit: impl FnMut(&mut Sector) -> bool,
    ) -> Result<Sector, Error> {
        let key = sector_key(&ticket.job, ticket.sector);
        Ok(self.change(&key, Some(Sector::default()), edit).await?.unwrap_or_default())
    }

    /// Queues each sector that is not done, and notes that all have arrived.
    pub async fn queue_sectors(&self, job: &Job) -> Result<(), Error> {
        let ticket = |sector| Ticket { job: job.id.clone(), sector, round: job.round };
        let tickets = (0..job.sectors).filter(|&sector| !job.has_done(sector)).map(ticket);
        self.enqueue(&job.version, tickets.collect()).await?;
        let note = |now: &mut Job| {
            now.is_queued |= now.round == job.round;
            true
        };
        self.change_job(&job.id, note).await.map(drop)
    }

    /// The job's own record goes last, so that a removal that is cut short can be finished.
    pub async fn forget(&self, id: &str) -> Result<(), Error> {
        self.remove(&format!("sector.{id}.*")).await?;
        self.remove(&job_key(id)).await
    }
}

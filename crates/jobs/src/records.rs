//! Reads and changes the records of jobs and sectors. Any process may change one at any time, so
//! every change is a compare-and-swap.

use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Error;
use crate::broker::{Broker, Revision};
use crate::stored::{JobRecord, SectorRecord, Task, decode, encode, is_id, random};

/// How many records are being read at once.
pub const CONCURRENT_READS: usize = 32;

/// Bounds the retries of a compare-and-swap. Each failed try means that another process succeeded.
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

    /// Applies `edit` until the swap succeeds, and returns the resulting record. `edit` returns
    /// whether it changed anything. If there is no record, it edits `blank`.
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

    pub async fn job(&self, id: &str) -> Result<Option<JobRecord>, Error> {
        if !is_id(id) {
            return Ok(None);
        }
        Ok(self.record(&job_key(id)).await?.map(|(_, job)| job))
    }

    /// All jobs, oldest first. Records in a later format are skipped, and left to the servers that
    /// can read them.
    pub async fn jobs(&self) -> Result<Vec<(Revision, JobRecord)>, Error> {
        let read = |id: String| async move {
            match self.record(&job_key(&id)).await {
                Err(Error::Unreadable(_)) => Ok(None),
                other => other,
            }
        };
        let found = stream::iter(self.children("job").await?).map(read).buffered(CONCURRENT_READS);
        Ok(found.try_collect::<Vec<_>>().await?.into_iter().flatten().collect())
    }

    pub async fn swap_job(&self, expected: Revision, job: &JobRecord) -> Result<bool, Error> {
        self.swap(&job_key(&job.id), expected, encode(job).into()).await
    }

    pub async fn change_job(
        &self,
        id: &str,
        edit: impl FnMut(&mut JobRecord) -> bool,
    ) -> Result<Option<JobRecord>, Error> {
        self.change(&job_key(id), None, edit).await
    }

    pub async fn sector(&self, id: &str, sector: u32) -> Result<SectorRecord, Error> {
        Ok(self.record(&sector_key(id, sector)).await?.map(|(_, it)| it).unwrap_or_default())
    }

    pub async fn change_sector(
        &self,
        task: &Task,
        edit: impl FnMut(&mut SectorRecord) -> bool,
    ) -> Result<SectorRecord, Error> {
        let key = sector_key(&task.job, task.sector);
        Ok(self.change(&key, Some(SectorRecord::default()), edit).await?.unwrap_or_default())
    }

    /// Queues a task for each sector that is not done, and then marks the job as queued.
    pub async fn queue_sectors(&self, job: &JobRecord) -> Result<(), Error> {
        let task = |sector| Task { job: job.id.clone(), sector, round: job.round };
        let tasks = (0..job.sectors).filter(|&sector| !job.has_done(sector)).map(task);
        self.enqueue(&job.version, tasks.collect()).await?;
        let note = |now: &mut JobRecord| {
            now.is_queued |= now.round == job.round;
            true
        };
        self.change_job(&job.id, note).await.map(drop)
    }

    /// The job's own record goes last, so that a removal that is cut short can be finished.
    pub async fn delete_records(&self, id: &str) -> Result<(), Error> {
        self.delete_sector_records(id).await?;
        self.remove(&job_key(id)).await
    }

    pub async fn delete_sector_records(&self, id: &str) -> Result<(), Error> {
        self.remove(&format!("sector.{id}.*")).await
    }
}

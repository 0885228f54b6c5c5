//! The broker and the object store, which servers and workers both connect to.

use std::sync::{Arc, OnceLock};
use std::time::Duration;
use std::{env, fs};

use swarmtrack_settings::{Settings, StoreAddress};
use tempfile::TempDir;

use crate::broker::{Broker, Memory, Nats};
use crate::store::Store;
use crate::worker::LastPlan;
use crate::{ConnectError, Error};

/// How workers share the sectors of jobs.
#[derive(Clone, Debug)]
pub struct WorkerParams {
    /// A worker flies only jobs that a server of the same version accepted, since versions may fly
    /// a mission differently.
    pub version: String,
    /// Sectors that one worker flies at once.
    pub slots: usize,
    /// How long a worker keeps its sector without sending a heartbeat.
    pub lease: Duration,
    /// How often one sector is tried before its job fails.
    pub attempts: u32,
}

/// Where jobs are kept.
#[derive(Debug)]
pub struct Backend {
    pub broker: Broker,
    pub params: WorkerParams,
    pub last_plan: LastPlan,
    /// Without NATS, the store is a temporary folder that is made for the first job, so a server
    /// that gets no jobs needs no disk.
    store: OnceLock<(Arc<Store>, Option<TempDir>)>,
}

impl Backend {
    /// Connects to the broker and the store of the settings, and checks that both work. If the
    /// settings name neither, jobs are kept in this process and end with it.
    pub async fn open(settings: &Settings) -> Result<Self, ConnectError> {
        let jobs = &settings.jobs;
        let (broker, store) = match (&settings.nats, &settings.store) {
            (Some(nats), Some(store)) => {
                let store = Store::open(store, jobs.machine_credentials)?;
                store.check_writable().await?;
                let broker = Broker::Nats(Nats::connect(nats).await?.into());
                (broker, OnceLock::from((store.into(), None)))
            }
            (None, None) => (Broker::Memory(Memory::default()), OnceLock::new()),
            (Some(_), None) | (None, Some(_)) => return Err(ConnectError::IncompleteSettings),
        };
        let params = WorkerParams {
            version: jobs.version(),
            slots: jobs.slots.0.into(),
            lease: jobs.lease.0,
            attempts: jobs.attempts.0.into(),
        };
        Ok(Self { broker, params, last_plan: LastPlan::default(), store })
    }

    /// Whether its jobs end with this process.
    pub fn is_local(&self) -> bool {
        matches!(self.broker, Broker::Memory(_))
    }

    pub fn existing_store(&self) -> Option<&Arc<Store>> {
        self.store.get().map(|(store, _)| store)
    }

    pub fn store(&self) -> Result<&Arc<Store>, Error> {
        if let Some(store) = self.existing_store() {
            return Ok(store);
        }
        let folder = TempDir::with_prefix("swarmtrack-jobs-").map_err(|error| Error::Store {
            address: env::temp_dir().display().to_string(),
            reason: format!("{error}; set TMPDIR to a folder with room"),
        })?;
        let store = Store::open(&StoreAddress::Folder(folder.path().into()), false)?;
        Ok(&self.store.get_or_init(|| (store.into(), Some(folder))).0)
    }

    pub async fn probe(&self) -> Result<(), Error> {
        self.broker.probe().await?;
        match self.existing_store() {
            Some(store) => store.probe().await,
            None => Ok(()),
        }
    }

    /// Dropping the backend would also remove it, but a connection that outlasts the shutdown may
    /// keep the backend alive until the process exits.
    pub fn remove_temporary_store(&self) {
        if let Some((_, Some(folder))) = self.store.get() {
            let _ = fs::remove_dir_all(folder);
        }
    }
}

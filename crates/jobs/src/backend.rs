//! The broker and the object store, which servers and workers both connect to.

use std::sync::{Arc, OnceLock};
use std::time::Duration;
use std::{env, fs};

use swarmtrack_settings::{Settings, StoreAddress};
use swarmtrack_state::{StateFolder, TemporaryFolder, create_folder};

use crate::broker::{Broker, Memory, Nats};
use crate::store::Store;
use crate::worker::LastPlan;
use crate::{ConnectError, Error};

/// Without NATS, the store's folder in the state folder.
const STORE: &str = "store";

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
    /// Where jobs are kept without NATS, unless they end with this process.
    pub state: Option<Arc<StateFolder>>,
    /// Without NATS, the store is a folder that is made for the first job, so a server that gets no
    /// jobs needs no disk.
    store: OnceLock<(Arc<Store>, Option<TemporaryFolder>)>,
}

impl Backend {
    /// Connects to the broker and the store of the settings, and checks that both work. If the
    /// settings name neither, jobs run in this process, and only `state` makes them outlive it.
    pub async fn open(
        settings: &Settings,
        state: Option<Arc<StateFolder>>,
    ) -> Result<Self, ConnectError> {
        let (jobs, state) = (&settings.jobs, state.filter(|_| settings.nats.is_none()));
        let (broker, store) = match (&settings.nats, &settings.store) {
            (Some(nats), Some(store)) => {
                let store = Store::open(store, jobs.machine_credentials)?;
                store.check_writable().await?;
                let broker = Broker::Nats(Nats::connect(nats).await?.into());
                (broker, OnceLock::from((store.into(), None)))
            }
            (None, None) => (Broker::Memory(Memory::new(state.clone()).into()), OnceLock::new()),
            (Some(_), None) | (None, Some(_)) => return Err(ConnectError::IncompleteSettings),
        };
        let params = WorkerParams {
            version: jobs.version(),
            slots: jobs.slots.0.into(),
            lease: jobs.lease.0,
            attempts: jobs.attempts.0.into(),
        };
        Ok(Self { broker, params, last_plan: LastPlan::default(), state, store })
    }

    /// Whether its jobs run in this process.
    pub fn is_local(&self) -> bool {
        matches!(self.broker, Broker::Memory(_))
    }

    pub fn is_temporary(&self) -> bool {
        self.is_local() && self.state.is_none()
    }

    /// Opens the store that an earlier server made in the state folder, if any.
    pub fn reopen_store(&self) -> Result<(), Error> {
        let is_there = self.state.as_ref().is_some_and(|state| state.path().join(STORE).is_dir());
        if is_there { self.store().map(drop) } else { Ok(()) }
    }

    pub fn existing_store(&self) -> Option<&Arc<Store>> {
        self.store.get().map(|(store, _)| store)
    }

    pub fn store(&self) -> Result<&Arc<Store>, Error> {
        if let Some(store) = self.existing_store() {
            return Ok(store);
        }
        if let Some(state) = &self.state {
            let folder = state.path().join(STORE);
            create_folder(&folder).map_err(|error| Error::of_folder(&folder, error))?;
            let store = Store::open(&StoreAddress::Folder(folder), false)?;
            return Ok(&self.store.get_or_init(|| (store.into(), None)).0);
        }
        let folder = TemporaryFolder::create().map_err(|error| Error::Store {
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

    /// Checks that the store has room, if there is one yet.
    pub async fn check_writable(&self) -> Result<(), Error> {
        match self.existing_store() {
            Some(store) => store.check_writable().await,
            None => Ok(()),
        }
    }

    /// Dropping the backend would also remove it, but a connection that outlasts the shutdown may
    /// keep the backend alive until the process exits.
    pub fn remove_temporary_store(&self) {
        if let Some((_, Some(folder))) = self.store.get() {
            let _ = fs::remove_dir_all(folder.path());
        }
    }
}

//! The broker and the store, as a server and a worker both hold them.

use std::sync::{Arc, OnceLock};
use std::time::Duration;
use std::{env, fs};

use tempfile::TempDir;

use crate::broker::{Broker, Memory, Nats};
use crate::flight::LastPlan;
use crate::store::Store;
use crate::{Error, NatsAddress, StoreAddress};

/// How work is shared out.
#[derive(Clone, Debug)]
pub struct Terms {
    /// A worker flies only jobs that were accepted under its own.
    pub version: String,
    /// Sectors that one worker flies at once.
    pub slots: usize,
    /// How long a silent worker keeps its sector.
    pub lease: Duration,
    /// At one sector, before its job fails.
    pub attempts: u32,
}

/// Where jobs are kept.
#[derive(Debug)]
pub struct Backend {
    pub(crate) broker: Broker,
    pub(crate) terms: Terms,
    pub(crate) last_plan: LastPlan,
    /// A server on its own makes it at its first job, so that it needs no disk otherwise.
    store: OnceLock<(Arc<Store>, Option<TempDir>)>,
}

impl Backend {
    /// Jobs that live and end with this process.
    pub fn local(terms: Terms) -> Self {
        Self {
            broker: Broker::Memory(Memory::default()),
            terms,
            last_plan: LastPlan::default(),
            store: OnceLock::new(),
        }
    }

    /// Jobs that outlive it. Both the broker and the store are tried now.
    pub async fn connect(
        nats: &NatsAddress,
        store: &StoreAddress,
        machine_credentials: bool,
        terms: Terms,
    ) -> Result<Self, Error> {
        let store = Store::open(store, machine_credentials)?;
        store.try_out().await?;
        let broker = Broker::Nats(Nats::connect(nats).await?.into());
        Ok(Self {
            broker,
            terms,
            last_plan: LastPlan::default(),
            store: OnceLock::from((store.into(), None)),
        })
    }

    /// Whether its jobs end with this process.
    pub fn is_local(&self) -> bool {
        matches!(self.broker, Broker::Memory(_))
    }

    pub(crate) fn used_store(&self) -> Option<&Arc<Store>> {
        self.store.get().map(|(store, _)| store)
    }

    pub(crate) fn store(&self) -> Result<&Arc<Store>, Error> {
        if let Some(store) = self.used_store() {
            return Ok(store);
        }
        let folder = TempDir::with_prefix("swarmtrack-jobs-").map_err(|error| Error::Store {
            address: env::temp_dir().display().to_string(),
            reason: format!("{error}; set TMPDIR to a folder with room"),
        })?;
        let store = Store::open(&StoreAddress::Folder(folder.path().into()), false)?;
        Ok(&self.store.get_or_init(|| (store.into(), Some(folder))).0)
    }

    pub(crate) async fn probe(&self) -> Result<(), Error> {
        self.broker.probe().await?;
        match self.used_store() {
            Some(store) => store.probe().await,
            None => Ok(()),
        }
    }

    /// Dropping would do it too, but a connection that outlasts the drain may still hold this.
    pub(crate) fn remove_temporary_store(&self) {
        if let Some((_, Some(folder))) = self.store.get() {
            let _ = fs::remove_dir_all(folder);
        }
    }
}

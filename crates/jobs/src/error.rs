//! Why something could not be done with a job.

use std::fmt::Display;
use std::path::Path;

/// Why an operation on a job failed. No message holds a secret.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// The broker is gone, or refuses.
    #[error("cannot use NATS at {address}: {reason}")]
    Broker {
        /// Its address, without the login.
        address: String,
        /// In the client's words.
        reason: String,
    },
    /// The store is gone, full, or refuses.
    #[error("cannot use the store {address}: {reason}")]
    Store {
        /// As it was given.
        address: String,
        /// In the client's words.
        reason: String,
    },
    /// A limit is reached for now.
    #[error("{reason}")]
    Full {
        /// What is full, and what frees it.
        reason: String,
        /// The key of the limit.
        limit: &'static str,
    },
    /// Other processes changed a record at every try.
    #[error("the job's record is changing too fast: try again shortly")]
    Contended,
    /// No job has the id.
    #[error("there is no such job")]
    NoSuchJob,
    /// The sector that was asked for does not exist, since the job has only this many.
    #[error("must be a whole number from 0 to {}, since the job has {} sectors", .0 - 1, .0)]
    NoSuchSector(u32),
    /// The result is not complete yet, or the job does not keep it.
    #[error("{0}")]
    Incomplete(String),
    /// Something stored is missing, altered, or of a later release.
    #[error("{0}")]
    Unreadable(String),
}

impl Error {
    /// A failure of a folder that stands in for the broker or the store.
    pub(crate) fn of_folder(folder: &Path, reason: impl Display) -> Self {
        Self::Store { address: folder.display().to_string(), reason: reason.to_string() }
    }
}

/// Why a server or a worker cannot use the broker and the store of its settings.
#[derive(Clone, Debug, thiserror::Error)]
pub enum ConnectError {
    /// The settings lack the broker or the store. Only a server can do without both.
    #[error(
        "jobs on many machines need both --nats nats://HOST:PORT and --store, which is \
         file:///FOLDER or s3://BUCKET (or SWARMTRACK_NATS and SWARMTRACK_STORE)"
    )]
    IncompleteSettings,
    /// One of them is unreachable, or refuses.
    #[error(transparent)]
    Unusable(#[from] Error),
}

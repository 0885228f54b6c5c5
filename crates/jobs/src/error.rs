//! Why something could not be done with a job.

/// No message holds a secret.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// The broker is gone, or refuses.
    #[error("cannot use NATS at {address}: {reason}")]
    Broker {
        /// Without its login.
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
    /// A bound is reached for now.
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
    /// The job has only this many.
    #[error("must be a whole number from 0 to {}, since the job has {} sectors", .0 - 1, .0)]
    NoSuchSector(u32),
    /// What was asked for is not whole, or was never to be kept.
    #[error("{0}")]
    NotWhole(String),
    /// Something stored is missing, altered, or of a later release.
    #[error("{0}")]
    Unreadable(String),
}

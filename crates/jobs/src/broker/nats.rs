//! NATS JetStream 2.9 or later: one stream with a subject for each record, and one work queue.
//!
//! The records are a plain stream since this client cannot make a key-value bucket on 2.9.

use std::collections::BTreeMap;
use std::error::Error as _;
use std::fmt::Display;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use async_nats::connection::State;
use async_nats::jetstream::consumer::{AckPolicy, PullConsumer, pull};
use async_nats::jetstream::context::{PublishError, PublishErrorKind};
use async_nats::jetstream::message::{PublishMessage, StreamMessage};
use async_nats::jetstream::stream::{
    Config, ConsumerError, ConsumerErrorKind, RawMessageError, RawMessageErrorKind,
    RetentionPolicy, Stream,
};
use async_nats::jetstream::{self, AckKind, Context, ErrorCode, Message};
use async_nats::{Client, ConnectError, ConnectErrorKind, ConnectOptions};
use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream};
use swarmtrack_settings::NatsAddress;
use tokio::time::timeout;

use super::{Delivery, POLL_TIME, Revision};
use crate::Error;
use crate::stored::{Task, decode, encode};

const RECORDS_STREAM: &str = "SWARMTRACK_RECORDS";
const RECORD_SUBJECT: &str = "swarmtrack.record";
const TASKS_STREAM: &str = "SWARMTRACK_TICKETS";
const TASK_SUBJECT: &str = "swarmtrack.ticket";

/// For each request to NATS.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(5);

/// How many tasks are being published at once.
const CONCURRENT_PUBLISHES: usize = 64;

/// The most slots that all workers of one version may have together.
const MAX_SLOTS: i64 = 100_000;

/// A server, an account and a stream may each have a lower limit on that.
const LIMITS_ON_SLOTS: usize = 3;

/// The most tasks of one job that one reconcile pass deletes. The next pass deletes the rest.
const MAX_DELETED_TASKS: usize = 10_000;

#[derive(Debug)]
pub struct Nats {
    address: String,
    client: Client,
    context: Context,
    records: Stream<()>,
    tasks: Stream<()>,
    /// The handle holds only the consumer's name, so it stays valid if the consumer is created
    /// again.
    consumer: OnceLock<PullConsumer>,
    has_warned_of_replicas: AtomicBool,
}

impl Nats {
    /// Once it has connected, it reconnects by itself without end.
    pub async fn connect(address: &NatsAddress) -> Result<Self, Error> {
        let failed = |reason: &dyn Display| Error::Broker {
            address: address.to_string(),
            reason: reason.to_string(),
        };
        let client = connect(address).await.map_err(|error| failed(&error))?;
        let mut context = jetstream::new(client.clone());
        context.set_timeout(REQUEST_TIMEOUT);
        let stream = async |name| context.get_stream_no_info(name).await.map_err(|it| failed(&it));
        let (records, tasks) = (stream(RECORDS_STREAM).await?, stream(TASKS_STREAM).await?);
        let (address, consumer) = (address.to_string(), OnceLock::new());
        let has_warned_of_replicas = AtomicBool::new(false);
        let nats =
            Self { address, client, context, records, tasks, consumer, has_warned_of_replicas };
        nats.prepare().await?;
        Ok(nats)
    }

    fn failed(&self, reason: impl Display) -> Error {
        Error::Broker { address: self.address.clone(), reason: reason.to_string() }
    }

    /// The client would hold a request until it has reconnected, and send it long after we gave up.
    fn check_connection(&self) -> Result<(), Error> {
        match self.client.connection_state() {
            State::Connected => Ok(()),
            _ => Err(self.failed("the connection is lost")),
        }
    }

    /// Checks that NATS answers, and warns once if its compare-and-swap cannot be trusted.
    pub async fn probe(&self) -> Result<(), Error> {
        if self.prepare().await? > 1
            && !self.client.is_server_compatible(2, 9, 21)
            && !self.has_warned_of_replicas.swap(true, Ordering::Relaxed)
        {
            tracing::warn!(
                "NATS {} can lose changes to a stream with replicas, so a canceled job may run on and \
                 a sector may be flown twice; upgrade to 2.9.21 or later, or give {RECORDS_STREAM} one \
                 replica",
                self.client.server_info().version
            );
        }
        Ok(())
    }

    /// Makes the streams if they are missing, and returns how many replicas the records have. Those
    /// that exist stay as the operator has set them.
    async fn prepare(&self) -> Result<usize, Error> {
        self.check_connection()?;
        let config = |name: &str, subject| Config {
            name: name.into(),
            subjects: vec![format!("{subject}.>")],
            ..Config::default()
        };
        let make = async |config| {
            self.context.get_or_create_stream(config).await.map_err(|error| {
                self.failed(format_args!("{error}; it needs JetStream, as with `nats-server -js`"))
            })
        };
        let records =
            make(Config { max_messages_per_subject: 1, ..config(RECORDS_STREAM, RECORD_SUBJECT) })
                .await?;
        make(Config {
            retention: RetentionPolicy::WorkQueue,
            ..config(TASKS_STREAM, TASK_SUBJECT)
        })
        .await?;
        Ok(records.cached_info().config.num_replicas)
    }

    pub async fn read(&self, key: &str) -> Result<Option<(Revision, Bytes)>, Error> {
        self.check_connection()?;
        self.found(
            self.records.get_last_raw_message_by_subject(&format!("{RECORD_SUBJECT}.{key}")).await,
        )
    }

    fn found(
        &self,
        answer: Result<StreamMessage, RawMessageError>,
    ) -> Result<Option<(u64, Bytes)>, Error> {
        match answer {
            Ok(message) => Ok(Some((message.sequence, message.payload))),
            Err(error) if error.kind() == RawMessageErrorKind::NoMessageFound => Ok(None),
            Err(error) => Err(self.failed(error)),
        }
    }

    pub async fn swap(&self, key: &str, expected: Revision, value: Bytes) -> Result<bool, Error> {
        let message =
            PublishMessage::build().payload(value).expected_last_subject_sequence(expected);
        self.publish(format!("{RECORD_SUBJECT}.{key}"), message).await
    }

    /// Returns whether the message's expectation held.
    async fn publish(&self, subject: String, message: PublishMessage) -> Result<bool, Error> {
        self.check_connection()?;
        match async { self.context.send_publish(subject, message).await?.await }.await {
            Ok(_) => Ok(true),
            Err(error) if is_lost_swap(&error) => Ok(false),
            Err(error) => Err(self.failed(error)),
        }
    }

    pub async fn children(&self, parent: &str) -> Result<Vec<String>, Error> {
        Ok(self
            .subjects(&self.records, format!("{RECORD_SUBJECT}.{parent}.*"))
            .await?
            .into_keys()
            .collect())
    }

    /// The subjects that match `filter` and hold messages, keyed by their last word.
    async fn subjects(
        &self,
        of: &Stream<()>,
        filter: String,
    ) -> Result<BTreeMap<String, String>, Error> {
        self.check_connection()?;
        let subjects = of.info_with_subjects(filter).await.map_err(|error| self.failed(error))?;
        let by_last_word = |(subject, _): (String, usize)| {
            (subject.rsplit('.').next().unwrap_or_default().to_owned(), subject)
        };
        subjects.map_ok(by_last_word).try_collect().await.map_err(|error| self.failed(error))
    }

    pub async fn remove(&self, pattern: &str) -> Result<(), Error> {
        self.check_connection()?;
        let purged = self.records.purge().filter(format!("{RECORD_SUBJECT}.{pattern}")).await;
        purged.map(drop).map_err(|error| self.failed(error))
    }

    pub async fn enqueue(&self, version: &str, tasks: Vec<Task>) -> Result<(), Error> {
        let publish = |task: Task| {
            let Task { job, sector, round } = &task;
            let message = PublishMessage::build().message_id(format!("{job}.{sector}.{round}"));
            let subject = format!("{TASK_SUBJECT}.{}.{job}", word(version));
            self.publish(subject, message.payload(encode(&task).into()))
        };
        let published = stream::iter(tasks).map(publish).buffered(CONCURRENT_PUBLISHES);
        published.map_ok(drop).try_collect().await
    }

    pub async fn queued_jobs(&self) -> Result<BTreeMap<String, String>, Error> {
        self.subjects(&self.tasks, format!("{TASK_SUBJECT}.*.*")).await
    }

    /// Deletes the tasks one by one, since a purge would also move the consumer, which other jobs
    /// share.
    pub async fn delete_tasks(&self, subject: &str) -> Result<(), Error> {
        for _ in 0..MAX_DELETED_TASKS {
            self.check_connection()?;
            // Oldest first, since NATS 2.9 loses track of a subject whose newest message is
            // deleted.
            let first = self.tasks.get_next_raw_message_by_subject(subject).await;
            let Some((sequence, _)) = self.found(first)? else { break };
            // Workers discard obsolete tasks too, and one may have been quicker.
            if self.tasks.delete_message(sequence).await.is_err() {
                break;
            }
        }
        Ok(())
    }

    /// The consumer has no limit on deliveries: a task that reached it would vanish and leave its
    /// job hanging. Attempts are counted in the sector's record instead.
    pub async fn join(&self, version: &str, lease: Duration) -> Result<(), Error> {
        self.probe().await?;
        let config = |max_ack_pending| pull::Config {
            durable_name: Some(format!("workers_{}", word(version))),
            filter_subject: format!("{TASK_SUBJECT}.{}.*", word(version)),
            ack_policy: AckPolicy::Explicit,
            ack_wait: lease,
            max_ack_pending,
            max_waiting: MAX_SLOTS,
            ..pull::Config::default()
        };
        let mut created = self.tasks.create_consumer(config(MAX_SLOTS)).await;
        for _ in 0..LIMITS_ON_SLOTS {
            let Some(limit) = created.as_ref().err().and_then(limit_on_slots) else { break };
            tracing::warn!("NATS limits max_ack_pending, so at most {limit} sectors fly at once");
            created = self.tasks.create_consumer(config(limit)).await;
        }
        let _ = self.consumer.set(created.map_err(|error| self.failed(error))?);
        Ok(())
    }

    pub async fn take(&self) -> Result<Option<Delivery>, Error> {
        self.check_connection()?;
        let consumer = self.consumer.get().ok_or_else(|| self.failed("the queue is not joined"))?;
        let batch = consumer.batch().max_messages(1).expires(POLL_TIME).messages().await;
        let mut batch = batch.map_err(|error| self.failed(error))?;
        // The server ends each wait itself. Silence means that it, or the consumer, is gone.
        let next = timeout(POLL_TIME + REQUEST_TIMEOUT / 2, batch.next()).await;
        let next = next.map_err(|_| self.failed("the queue does not answer"))?;
        let Some(message) = next.transpose().map_err(|error| self.failed(error))? else {
            return Ok(None);
        };
        match decode("task", &message.payload) {
            Ok(task) => Ok(Some(Delivery { task, message: Some(message) })),
            Err(error) => {
                self.ack(&message, AckKind::Term).await;
                Err(error)
            }
        }
    }

    /// Waits for NATS to confirm, so that an acknowledgement just before the exit is not lost.
    pub async fn ack(&self, message: &Message, kind: AckKind) {
        if self.check_connection().is_ok() {
            let _ = timeout(POLL_TIME, message.double_ack_with(kind)).await;
        }
    }
}

async fn connect(address: &NatsAddress) -> Result<Client, ConnectError> {
    let options = || {
        let options = match address.login.clone() {
            Some((user, Some(password))) => ConnectOptions::with_user_and_password(user, password),
            Some((token, None)) => ConnectOptions::with_token(token),
            None => ConnectOptions::new(),
        };
        options
            .name("swarmtrack")
            .ping_interval(REQUEST_TIMEOUT)
            .connection_timeout(REQUEST_TIMEOUT)
    };
    match options().connect(&address.servers).await {
        // A server with `handshake_first` says nothing until the client has begun TLS, and hangs up
        // if that takes too long.
        Err(error)
            if error.kind() == ConnectErrorKind::TimedOut
                || error.to_string().contains("got nothing") =>
        {
            options().tls_first().connect(&address.servers).await
        }
        connected => connected,
    }
}

/// From 2.11, a stream with replicas has a second code for it, which the client does not know.
fn is_lost_swap(error: &PublishError) -> bool {
    let answer = error.source().and_then(|source| source.downcast_ref::<jetstream::Error>());
    error.kind() == PublishErrorKind::WrongLastSequence
        || answer
            .is_some_and(|it| it.error_code() == ErrorCode::STREAM_WRONG_LAST_SEQUENCE_CONSTANT)
}

/// The limit on `max_ack_pending` for which a consumer was refused. Only the error's text has it.
fn limit_on_slots(error: &ConsumerError) -> Option<i64> {
    let ConsumerErrorKind::JetStream(answer) = error.kind() else { return None };
    let is_excess = answer.error_code() == ErrorCode::CONSUMER_MAX_PENDING_ACK_EXCESS;
    answer.to_string().split(' ').find_map(|word| word.parse().ok()).filter(|_| is_excess)
}

/// A version as one word of a subject.
fn word(version: &str) -> String {
    version.replace(['.', '+'], "_")
}

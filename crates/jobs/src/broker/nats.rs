//! NATS JetStream 2.9 or later: one stream with a subject for each record, and one work queue.
//!
//! The records are a plain stream since this client cannot make a key-value bucket on 2.9.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::OnceLock;
use std::time::Duration;

use async_nats::connection::State;
use async_nats::jetstream::consumer::{AckPolicy, PullConsumer, pull};
use async_nats::jetstream::context::PublishErrorKind;
use async_nats::jetstream::message::{PublishMessage, StreamMessage};
use async_nats::jetstream::stream::{
    Config, RawMessageError, RawMessageErrorKind, RetentionPolicy, Stream,
};
use async_nats::jetstream::{self, AckKind, Context, Message};
use async_nats::{Client, ConnectOptions};
use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream};
use tokio::time::timeout;

use super::{Delivery, Revision, WAIT};
use crate::record::{Ticket, decode, encode};
use crate::{Error, NatsAddress};

const RECORDS: &str = "SWARMTRACK_RECORDS";
const RECORD: &str = "swarmtrack.record";
const TICKETS: &str = "SWARMTRACK_TICKETS";
const TICKET: &str = "swarmtrack.ticket";

/// For each request.
const PATIENCE: Duration = Duration::from_secs(5);

/// Tickets that are on their way at once.
const PUBLISHING: usize = 64;

/// Of all workers of one version together.
const MAX_SLOTS: i64 = 100_000;

/// Of one job at one sweep. The next sweep takes any more.
const MAX_WITHDRAWN: usize = 10_000;

#[derive(Debug)]
pub struct Nats {
    address: String,
    client: Client,
    context: Context,
    records: Stream<()>,
    tickets: Stream<()>,
    /// Only a name, so it outlasts the consumer's being made again.
    consumer: OnceLock<PullConsumer>,
}

impl Nats {
    /// Once it has connected, it reconnects by itself without end.
    pub async fn connect(address: &NatsAddress) -> Result<Self, Error> {
        let failed = |reason: &dyn Display| Error::Broker {
            address: address.to_string(),
            reason: reason.to_string(),
        };
        let options = match address.login.clone() {
            Some((user, Some(password))) => ConnectOptions::with_user_and_password(user, password),
            Some((token, None)) => ConnectOptions::with_token(token),
            None => ConnectOptions::new(),
        };
        let options =
            options.name("swarmtrack").ping_interval(PATIENCE).connection_timeout(PATIENCE);
        let client = options.connect(&address.servers).await.map_err(|error| failed(&error))?;
        let mut context = jetstream::new(client.clone());
        context.set_timeout(PATIENCE);
        let stream = async |name| context.get_stream_no_info(name).await.map_err(|it| failed(&it));
        let (records, tickets) = (stream(RECORDS).await?, stream(TICKETS).await?);
        let (address, consumer) = (address.to_string(), OnceLock::new());
        let nats = Self { address, client, context, records, tickets, consumer };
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

    /// Makes the streams if they are missing. Those that exist stay as the operator has set them.
    pub async fn prepare(&self) -> Result<(), Error> {
        self.check_connection()?;
        let config = |name: &str, subject| Config {
            name: name.into(),
            subjects: vec![format!("{subject}.>")],
            ..Config::default()
        };
        for config in [
            Config { max_messages_per_subject: 1, ..config(RECORDS, RECORD) },
            Config { retention: RetentionPolicy::WorkQueue, ..config(TICKETS, TICKET) },
        ] {
            self.context.get_or_create_stream(config).await.map_err(|error| {
                self.failed(format_args!("{error}; it needs JetStream, as with `nats-server -js`"))
            })?;
        }
        Ok(())
    }

    pub async fn read(&self, key: &str) -> Result<Option<(Revision, Bytes)>, Error> {
        self.check_connection()?;
        self.found(self.records.get_last_raw_message_by_subject(&format!("{RECORD}.{key}")).await)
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
        self.publish(format!("{RECORD}.{key}"), message).await
    }

    /// Returns whether the message's expectation held.
    async fn publish(&self, subject: String, message: PublishMessage) -> Result<bool, Error> {
        self.check_connection()?;
        match async { self.context.send_publish(subject, message).await?.await }.await {
            Ok(_) => Ok(true),
            Err(error) if error.kind() == PublishErrorKind::WrongLastSequence => Ok(false),
            Err(error) => Err(self.failed(error)),
        }
    }

    pub async fn children(&self, parent: &str) -> Result<Vec<String>, Error> {
        Ok(self
            .subjects(&self.records, format!("{RECORD}.{parent}.*"))
            .await?
            .into_keys()
            .collect())
    }

    /// Those that have messages, by their last words.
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
        let purged = self.records.purge().filter(format!("{RECORD}.{pattern}")).await;
        purged.map(drop).map_err(|error| self.failed(error))
    }

    pub async fn enqueue(&self, version: &str, tickets: Vec<Ticket>) -> Result<(), Error> {
        let publish = |ticket: Ticket| {
            let Ticket { job, sector, round } = &ticket;
            let message = PublishMessage::build().message_id(format!("{job}.{sector}.{round}"));
            let subject = format!("{TICKET}.{}.{job}", word(version));
            self.publish(subject, message.payload(encode(&ticket).into()))
        };
        let published = stream::iter(tickets).map(publish).buffered(PUBLISHING);
        published.map_ok(drop).try_collect().await
    }

    pub async fn queued_jobs(&self) -> Result<BTreeMap<String, String>, Error> {
        self.subjects(&self.tickets, format!("{TICKET}.*.*")).await
    }

    /// One by one, since a purge also moves the consumers, which serve other jobs.
    pub async fn withdraw(&self, subject: &str) -> Result<(), Error> {
        for _ in 0..MAX_WITHDRAWN {
            self.check_connection()?;
            // From the first, since NATS 2.9 loses track of a subject whose last message is deleted.
            let first = self.tickets.get_next_raw_message_by_subject(subject).await;
            let Some((sequence, _)) = self.found(first)? else { break };
            // Workers throw void tickets away too, and one may have been quicker.
            if self.tickets.delete_message(sequence).await.is_err() {
                break;
            }
        }
        Ok(())
    }

    /// Deliveries are not limited here: a ticket that had used them up would leave its job hanging.
    pub async fn join(&self, version: &str, lease: Duration) -> Result<(), Error> {
        self.check_connection()?;
        let config = pull::Config {
            durable_name: Some(format!("workers_{}", word(version))),
            filter_subject: format!("{TICKET}.{}.*", word(version)),
            ack_policy: AckPolicy::Explicit,
            ack_wait: lease,
            max_ack_pending: MAX_SLOTS,
            max_waiting: MAX_SLOTS,
            ..pull::Config::default()
        };
        let consumer = self.tickets.create_consumer(config).await.map_err(|it| self.failed(it))?;
        let _ = self.consumer.set(consumer);
        Ok(())
    }

    pub async fn take(&self) -> Result<Option<Delivery>, Error> {
        self.check_connection()?;
        let consumer = self.consumer.get().ok_or_else(|| self.failed("the queue is not joined"))?;
        let batch = consumer.batch().max_messages(1).expires(WAIT).messages().await;
        let mut batch = batch.map_err(|error| self.failed(error))?;
        // The server ends each wait itself. Silence means that it, or the consumer, is gone.
        let next = timeout(WAIT + PATIENCE / 2, batch.next()).await;
        let next = next.map_err(|_| self.failed("the queue does not answer"))?;
        let Some(message) = next.transpose().map_err(|error| self.failed(error))? else {
            return Ok(None);
        };
        match decode("ticket", &message.payload) {
            Ok(ticket) => Ok(Some(Delivery { ticket, message: Some(message) })),
            Err(error) => {
                self.answer(&message, AckKind::Term).await;
                Err(error)
            }
        }
    }

    /// It waits for the server, so that an answer just before the exit arrives.
    pub async fn answer(&self, message: &Message, kind: AckKind) {
        if self.check_connection().is_ok() {
            let _ = timeout(WAIT, message.double_ack_with(kind)).await;
        }
    }
}

/// A version as one word of a subject.
fn word(version: &str) -> String {
    version.replace(['.', '+'], "_")
}

//! MQTT 3.1.1 at QoS 1. A report is sent once the broker has acknowledged it.
//!
//! rumqttc reads and writes the packets. Its client is not used, since it keeps a queue and sends
//! again by itself, and would so hide what was delivered.

use std::hash::{BuildHasher, RandomState};

use bytes::BytesMut;
use rumqttc::mqttbytes::{Error, QoS};
use rumqttc::{Connect, ConnectReturnCode, Packet, Publish};

use super::stream::Stream;
use super::{Cause, Failure, Link, Message};
use crate::Settings;

/// A publisher is sent only acknowledgments.
const MAX_INCOMING_BYTES: usize = 1024;
const MAX_OUTGOING_BYTES: usize = (256 << 20) - 1;
const KEEP_ALIVE_S: u16 = 60;

pub struct Mqtt {
    connection: Connection,
    settings: Settings,
    /// The size of the largest message that the broker has taken, and of the smallest that it would not.
    taken_bytes: usize,
    refused_bytes: usize,
}

impl Mqtt {
    pub fn open(settings: &Settings) -> Result<Self, Failure> {
        let (connection, settings) = (Connection::open(settings)?, settings.clone());
        Ok(Self { connection, settings, taken_bytes: 0, refused_bytes: usize::MAX })
    }

    /// A broker refuses a message by hanging up, and the others that are on their way go with it. So
    /// one that is larger than any before goes alone. Two hang-ups in a row count as a refusal.
    fn send_largest(&mut self, message: &Message) -> Result<(), Failure> {
        let size = bytes_of(message);
        let tries = if size < self.refused_bytes { 2 } else { 0 };
        for _ in 0..tries {
            match self.connection.publish(std::slice::from_ref(message)) {
                Ok(()) => {
                    self.taken_bytes = size;
                    return Ok(());
                }
                Err(failure) if failure.is_hang_up => {
                    self.connection = Connection::open(&self.settings)?
                }
                Err(failure) => return Err(failure),
            }
        }
        // If it has taken nothing yet, the cause may be another, such as a topic that is forbidden.
        if self.taken_bytes > 0 {
            self.refused_bytes = self.refused_bytes.min(size);
        }
        let answer = format!(
            "it hangs up on a report of {size} bytes; raise its limit on size, such as Mosquitto's \
             max_packet_size, or check that it allows the topic"
        );
        Err(Failure::new(Cause::Rejected { count: 1 }, answer))
    }
}

fn bytes_of(message: &Message) -> usize {
    message.topic.len() + message.body.len()
}

impl Link for Mqtt {
    fn send(&mut self, messages: &[Message]) -> Result<(), Failure> {
        let mut sent = 0;
        while sent < messages.len() {
            let usual =
                messages[sent..].iter().take_while(|it| bytes_of(it) <= self.taken_bytes).count();
            let outcome = match usual {
                0 => self.send_largest(&messages[sent]),
                _ => self.connection.publish(&messages[sent..][..usual]),
            };
            outcome.map_err(|failure| Failure { sent: sent + failure.sent, ..failure })?;
            sent += usual.max(1);
        }
        Ok(())
    }

    fn idle(&mut self) -> Result<(), Failure> {
        self.connection.write([Packet::PingReq])?;
        self.connection.read().map(drop)
    }

    fn close(&mut self) -> Result<(), Failure> {
        // Everything has been acknowledged, so a failure here loses nothing.
        let _ = self.connection.write([Packet::Disconnect]);
        Ok(())
    }
}

struct Connection {
    stream: Stream,
}

impl Connection {
    fn open(settings: &Settings) -> Result<Self, Failure> {
        let mut link = Self { stream: Stream::open(settings)? };
        if settings.address.is_secure {
            link.stream.secure(settings)?;
        }
        // A broker drops the older of two clients with one id. Every broker takes 23 characters.
        let id = format!("swarmtrack{:013x}", RandomState::new().hash_one(()) >> 12);
        let mut connect = Connect { keep_alive: KEEP_ALIVE_S, ..Connect::new(id) };
        if let Some(login) = &settings.address.login {
            connect.set_login(&login.user, login.password.as_deref().unwrap_or_default());
        }
        link.write([Packet::Connect(connect)])?;
        let Packet::ConnAck(answer) = link.read()? else { return Err(not_mqtt()) };
        let refusal = match answer.code {
            ConnectReturnCode::Success => return Ok(link),
            ConnectReturnCode::ServiceUnavailable => return Err(Failure::down("unavailable")),
            ConnectReturnCode::RefusedProtocolVersion => "it does not speak MQTT 3.1.1",
            ConnectReturnCode::BadClientId => "client identifier rejected",
            ConnectReturnCode::BadUserNamePassword => "bad user name or password",
            ConnectReturnCode::NotAuthorized => "not authorized",
        };
        Err(Failure::new(Cause::Denied, refusal))
    }

    fn write(&mut self, packets: impl IntoIterator<Item = Packet>) -> Result<(), Failure> {
        let mut bytes = BytesMut::new();
        for packet in packets {
            let written = packet.write(&mut bytes, MAX_OUTGOING_BYTES);
            written.map_err(|error| Failure::new(Cause::Denied, error.to_string()))?;
        }
        Ok(self.stream.write(&bytes)?)
    }

    fn read(&mut self) -> Result<Packet, Failure> {
        loop {
            match Packet::read(&mut self.stream.received, MAX_INCOMING_BYTES) {
                Ok(packet) => return Ok(packet),
                Err(Error::InsufficientBytes(_)) => self.stream.read_more()?,
                Err(_) => return Err(not_mqtt()),
            }
        }
    }

    fn publish(&mut self, messages: &[Message]) -> Result<(), Failure> {
        // The limit on `batch_size` keeps the ids distinct, and their acknowledgments within the
        // socket's buffer while this is still writing.
        self.write(messages.iter().zip(1..).map(|(Message { topic, body, .. }, pkid)| {
            Packet::Publish(Publish { pkid, ..Publish::new(topic, QoS::AtLeastOnce, &body[..]) })
        }))?;
        // The standard requires acknowledgments in order, but clustered brokers reorder them.
        let mut acknowledged = vec![false; messages.len()];
        let mut sent = 0;
        while sent < messages.len() {
            if let Packet::PubAck(ack) = self.read().map_err(|failure| failure.after(sent))?
                && let Some(slot) = acknowledged.get_mut(usize::from(ack.pkid).wrapping_sub(1))
            {
                *slot = true;
                sent += acknowledged[sent..].iter().take_while(|is| **is).count();
            }
        }
        Ok(())
    }
}

fn not_mqtt() -> Failure {
    Failure::new(
        Cause::Denied,
        "its answer is not MQTT; check the port, and mqtt:// against mqtts://",
    )
}

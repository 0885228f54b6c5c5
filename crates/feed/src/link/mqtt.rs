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
    stream: Stream,
}

impl Mqtt {
    pub fn open(settings: &Settings) -> Result<Self, Failure> {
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
}

impl Link for Mqtt {
    fn send(&mut self, messages: &[Message]) -> Result<(), Failure> {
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

    fn idle(&mut self) -> Result<(), Failure> {
        self.write([Packet::PingReq])?;
        self.read().map(drop)
    }

    fn close(&mut self) -> Result<(), Failure> {
        // Everything has been acknowledged, so a failure here loses nothing.
        let _ = self.write([Packet::Disconnect]);
        Ok(())
    }
}

fn not_mqtt() -> Failure {
    Failure::new(
        Cause::Denied,
        "its answer is not MQTT; check the port, and mqtt:// against mqtts://",
    )
}

//! Turns reports into messages with the payload's encoder, and messages into an HTTP body.

use std::time::Duration;

use swarmtrack_output::encoder::{Batch, Encoder, Output};
use swarmtrack_output::{Error, Frame, Payload, PayloadContext};

use crate::Settings;
use crate::feed::Shared;
use crate::link::Message;
use crate::queue::QueuedRows;
use crate::topic::Topic;

/// What goes around the messages of an HTTP request.
#[derive(Clone, Debug)]
pub struct Envelope {
    pub media_type: &'static str,
    pub head: String,
    pub separator: &'static str,
    pub tail: String,
    /// Whether it has room for only one report.
    pub is_single: bool,
}

impl Envelope {
    pub fn of(payload: Payload) -> Self {
        let (media_type, [head, separator, tail]) = (payload.media_type(), payload.delimiters());
        Self { media_type, head: head.into(), separator, tail: tail.into(), is_single: false }
    }

    pub fn wrap(&self, messages: &[Message]) -> Vec<u8> {
        let bodies: Vec<&[u8]> = messages.iter().map(|message| &message.body[..]).collect();
        [self.head.as_bytes(), &bodies.join(self.separator.as_bytes()), self.tail.as_bytes()]
            .concat()
    }
}

/// Turns the rows of one run's frames into messages.
pub struct MessageWriter<'a> {
    topic: Option<&'a Topic>,
    encoder: Box<dyn Encoder>,
    output: Output,
}

impl<'a> MessageWriter<'a> {
    pub fn new(settings: &'a Settings, sample_period: Duration) -> Result<Self, Error> {
        let (options, template) = (&settings.options, settings.template.as_ref());
        let encoder =
            settings.payload.encoder(&PayloadContext { options, sample_period, template })?;
        Ok(Self { topic: settings.address.topic(), encoder, output: Output::default() })
    }

    /// The messages of these reports. One that cannot be written is counted as dropped.
    pub fn write_all(&mut self, entries: &[QueuedRows], feed: &Shared) -> Vec<Message> {
        let mut messages = Vec::with_capacity(entries.iter().map(|it| it.rows.len()).sum());
        for QueuedRows { frame, rows, .. } in entries {
            for &(row, unix_ms) in rows {
                if let Err(error) = self.write((**frame).as_ref(), row, unix_ms, &mut messages) {
                    feed.queue.record_outcome(0, 1);
                    feed.log_failure(&error.to_string(), "dropping the report");
                }
            }
        }
        messages
    }

    /// Appends the messages of a row that was taken at `unix_ms`. Rows are encoded one at a time,
    /// so that a report which cannot be written loses no others.
    fn write(
        &mut self,
        frame: &Frame,
        row: usize,
        unix_ms: i64,
        messages: &mut Vec<Message>,
    ) -> Result<(), Error> {
        let start_unix_ms = unix_ms.saturating_sub_unsigned(frame.provenance(row).t_ms);
        let batch = Batch { frame, rows: &[row], start_unix_ms, taken_unix_ms: &[] };
        self.output.clear();
        self.encoder.encode(&batch, &mut self.output)?;
        // The topic has the true names, even if a fault has left them out of the report.
        let (roster, drone) = (&frame.roster, frame.drones()[row]);
        let expand =
            |it: &Topic| it.expand(&roster.drone_name(drone), &roster.flock_name(drone.flock));
        let mut bodies = self.output.drain_messages();
        while let Some(body) = bodies.next() {
            let topic = self.topic.map(expand).unwrap_or_default();
            messages.push(Message { topic, body, ends_report: bodies.len() == 0 });
        }
        Ok(())
    }
}

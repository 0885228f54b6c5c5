//! The half of a WebSocket that writes: frames, events, replies and pings.
//!
//! Frames and events go out in order of time, and no other message comes between a frame's chunks.

use std::sync::Arc;
use std::time::Duration;

use futures_util::SinkExt;
use futures_util::stream::SplitSink;
use metrics::{Counter, counter};
use swarmtrack_live::{
    Channel, Cursor, CursorItem, EncodeError, Encoding, EndReason, EventCursor, Names,
    PublishedFrame, ViewAck, telemetry,
};
use tokio::sync::mpsc;
use tokio::task::spawn_blocking;
use tokio::time::{Instant, sleep_until, timeout};
use tokio_tungstenite::tungstenite::Message;

use super::{Reply, WebSocket};
use crate::live::close_reason::CloseReason;
use crate::live::commands;
use crate::shutdown::ShutdownWatch;

/// Waits for the next frame or the end, or returns `None` when there are only events to send. A
/// frame that is ready wins, and `send_item` sends the events before it first.
async fn next_item(cursor: &mut Cursor, events: &mut Option<EventCursor>) -> Option<CursorItem> {
    let Some(events) = events else { return Some(cursor.next().await) };
    tokio::select! {
        biased;
        step = cursor.next() => Some(step),
        () = events.ready() => None,
    }
}

pub struct Outbound {
    sink: SplitSink<WebSocket, Message>,
    channel: Arc<Channel>,
    events: Option<EventCursor>,
    names: Names,
    write_timeout: Duration,
    ping_period: Duration,
    next_ping: Instant,
    sent: Counter,
}

impl Outbound {
    pub fn new(
        sink: SplitSink<WebSocket, Message>,
        channel: Arc<Channel>,
        events: Option<EventCursor>,
        write_timeout: Duration,
        ping_period: Duration,
    ) -> Self {
        let (next_ping, sent) = (Instant::now() + ping_period, counter!(telemetry::FRAMES_SENT));
        Self {
            sink,
            channel,
            events,
            names: Names::default(),
            write_timeout,
            ping_period,
            next_ping,
            sent,
        }
    }

    pub fn into_sink(self) -> SplitSink<WebSocket, Message> {
        self.sink
    }

    /// Sends until the session ends, and returns why. `None` means that the inbound half ended
    /// first, and has the reason.
    pub async fn run(
        &mut self,
        cursor: &mut Cursor,
        lossless: bool,
        replies: &mut mpsc::Receiver<Reply>,
        stopping: &mut ShutdownWatch,
    ) -> Option<CloseReason> {
        loop {
            // Unbiased, so that neither frames nor replies can starve the other.
            let sent = tokio::select! {
                () = stopping.requested() => Err(CloseReason::Stopping),
                reply = replies.recv() => self.reply(reply?, cursor).await,
                () = sleep_until(self.next_ping) => self.ping().await,
                item = next_item(cursor, &mut self.events) => self.send_item(item, lossless).await,
            };
            if let Err(reason) = sent {
                return Some(reason);
            }
        }
    }

    /// Sends a reply. A view takes effect here, so every frame before its answer has the old view
    /// and every frame after it the new one. Names cover all flocks, so a view leaves them alone.
    pub async fn reply(&mut self, reply: Reply, cursor: &mut Cursor) -> Result<(), CloseReason> {
        let text = match reply {
            Reply::Text(text) => text,
            Reply::View { id, channel, every } => {
                self.channel = channel;
                commands::to_text(&ViewAck::new(id, cursor.set_every(every)))
            }
        };
        self.send(Message::text(text)).await
    }

    /// Sends the events that come before `item`, and then the item. With `None`, it sends one batch
    /// of events.
    async fn send_item(
        &mut self,
        item: Option<CursorItem>,
        lossless: bool,
    ) -> Result<(), CloseReason> {
        match item {
            None => self.send_events(f64::INFINITY, lossless).await.map(drop),
            Some(
                CursorItem::Frame { skipped: 1.., .. }
                | CursorItem::End { skipped: 1.., end: EndReason::Finished },
            ) if lossless => Err(CloseReason::TooSlow),
            Some(CursorItem::Frame { frame, skipped }) => {
                while self.send_events(frame.t_s(), lossless).await? {}
                self.send_frame(frame, skipped).await
            }
            Some(CursorItem::End { end, skipped }) => {
                counter!(telemetry::FRAMES_SKIPPED).increment(skipped);
                while end != EndReason::Deleted && self.send_events(f64::INFINITY, lossless).await?
                {
                }
                Err(end.into())
            }
        }
    }

    /// Sends some of the events from before `t_s`, and says whether there were any.
    async fn send_events(&mut self, t_s: f64, lossless: bool) -> Result<bool, CloseReason> {
        let taken = self.events.as_mut().and_then(|cursor| cursor.take(t_s));
        let Some((events, has_lost)) = taken else { return Ok(false) };
        if has_lost && lossless {
            return Err(CloseReason::TooSlow);
        }
        if Instant::now() >= self.next_ping {
            self.ping().await?;
        }
        let max_bytes = self.channel.view().max_bytes;
        self.encode_and_send(move || events.to_messages(max_bytes)).await.map(|()| true)
    }

    async fn send_frame(
        &mut self,
        frame: Arc<PublishedFrame>,
        skipped: u64,
    ) -> Result<(), CloseReason> {
        let encoded = match self.channel.encode(&frame).await {
            Ok(encoded) => encoded,
            Err(error) => return Err(self.report_error(&error).await),
        };
        let encoding = self.channel.view().encoding;
        if encoding == Encoding::Binary && self.names != Names::of(&frame) {
            self.send_names(frame.clone()).await?;
        }
        drop(frame);
        for chunk in encoded.chunks(skipped) {
            if Instant::now() >= self.next_ping {
                self.ping().await?;
            }
            let message = match encoding {
                Encoding::GeoJson => {
                    Message::Text(chunk.try_into().map_err(|_| CloseReason::Failed)?)
                }
                Encoding::Binary => Message::Binary(chunk),
            };
            self.send(message).await?;
        }
        self.sent.increment(1);
        if skipped > 0 {
            counter!(telemetry::FRAMES_SKIPPED).increment(skipped);
        }
        Ok(())
    }

    async fn send_names(&mut self, frame: Arc<PublishedFrame>) -> Result<(), CloseReason> {
        let known = std::mem::replace(&mut self.names, Names::of(&frame));
        let (run, max_bytes) = (self.channel.run().clone(), self.channel.view().max_bytes);
        self.encode_and_send(move || known.news(&frame, &run, max_bytes)).await
    }

    /// Encodes messages off the async runtime, since that may take long, and sends them.
    async fn encode_and_send(
        &mut self,
        write: impl FnOnce() -> Result<Vec<String>, EncodeError> + Send + 'static,
    ) -> Result<(), CloseReason> {
        match spawn_blocking(write).await.map_err(|_| CloseReason::Failed)? {
            Ok(messages) => {
                for message in messages {
                    self.send(Message::text(message)).await?;
                }
                Ok(())
            }
            Err(error) => Err(self.report_error(&error).await),
        }
    }

    /// Sends the error as a message first, since a Close frame is too short for its details.
    async fn report_error(&mut self, error: &EncodeError) -> CloseReason {
        if let EncodeError::Failed(_) = error {
            tracing::error!(%error, "a socket failed");
        }
        let message = commands::error(None, error, self.channel.view().max_bytes);
        self.send(Message::text(message)).await.err().unwrap_or(error.into())
    }

    async fn ping(&mut self) -> Result<(), CloseReason> {
        self.next_ping = Instant::now() + self.ping_period;
        self.send(Message::Ping(Default::default())).await
    }

    async fn send(&mut self, message: Message) -> Result<(), CloseReason> {
        Ok(timeout(self.write_timeout, self.sink.send(message))
            .await
            .map_err(|_| CloseReason::Stalled)??)
    }
}

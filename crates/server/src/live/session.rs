//! One open WebSocket.
//!
//! It listens and speaks at once, so a reader that is behind can still send commands. A frame's
//! chunks are never parted by another message. Every write, and every silence, has a deadline.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::stream::{SplitSink, SplitStream};
use futures_util::{SinkExt, StreamExt};
use hyper::upgrade::Upgraded;
use hyper_util::rt::TokioIo;
use metrics::{Counter, counter, gauge};
use swarmtrack_live::{
    Channel, Cursor, EncodeError, Encoding, End, EventCursor, Names, PaceChange, Shot, Simulation,
    Step, meters,
};
use tokio::io::AsyncWriteExt;
use tokio::sync::{mpsc, watch};
use tokio::task::spawn_blocking;
use tokio::time::{Instant, sleep_until, timeout};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};

use super::commands;
use super::farewell::Farewell;
use super::upgrade::Owned;
use crate::Limits;
use crate::shutdown::ShutdownWatch;

type Wire = WebSocketStream<TokioIo<Upgraded>>;

/// With this many answers unsent, the client's further messages wait unread.
const QUEUED_REPLIES: usize = 32;

const PING_PERIOD: Duration = Duration::from_secs(15);

/// How long a stopping server waits for a client to answer its Close.
const LAST_WORDS: Duration = Duration::from_secs(1);

/// Room for pongs beside the one message that is being written.
const CONTROL_BYTES: usize = 64 * 1024;

pub struct Session {
    pub simulation: Arc<Simulation>,
    pub cursor: Cursor,
    pub events: Option<EventCursor>,
    pub channel: Arc<Channel>,
    pub lossless: bool,
    pub owned: Option<Owned>,
    pub limits: Limits,
    pub stopping: ShutdownWatch,
}

impl Session {
    pub async fn run(self, stream: TokioIo<Upgraded>) {
        let Self { simulation, cursor, events, channel, lossless, owned, limits, mut stopping } =
            self;
        let (max_bytes, patience) = (channel.view().max_bytes, limits.write_timeout);
        let config = WebSocketConfig::default()
            .read_buffer_size(4096)
            .write_buffer_size(0)
            .max_write_buffer_size(max_bytes + CONTROL_BYTES)
            .max_message_size(Some(limits.message_bytes))
            .max_frame_size(Some(limits.message_bytes));
        let (sink, mut source) =
            Wire::from_raw_socket(stream, Role::Server, Some(config)).await.split();
        gauge!(meters::SOCKETS).increment(1);
        if owned.is_some() {
            // If it is gone already, the cursor says so.
            let _ =
                simulation.change_pace(PaceChange { paused: Some(false), time_scale: None }).await;
        }

        let ping_period = PING_PERIOD.min(patience / 4);
        let mut speaker = Speaker {
            sink,
            channel,
            events,
            names: Names::default(),
            patience,
            ping_period,
            next_ping: Instant::now() + ping_period,
            sent: counter!(meters::FRAMES_SENT),
        };
        let (replies, mut unsent) = mpsc::channel(QUEUED_REPLIES);
        let closing = watch::Sender::new(false);
        let farewell = {
            let silence = patience + ping_period;
            let mut listening =
                pin!(listen(&mut source, &simulation, replies, &closing, max_bytes, silence));
            let speaking = async {
                let farewell = speaker.speak(cursor, lossless, &mut unsent, &mut stopping).await;
                // A command that has been taken is answered before the Close.
                closing.send_replace(true);
                while farewell.is_none_or(|it| it.close_frame().is_some())
                    && let Some(reply) = unsent.recv().await
                    && speaker.send(Message::text(reply)).await.is_ok()
                {}
                farewell
            };
            let mut speaking = pin!(speaking);
            tokio::select! {
                spoken = &mut speaking => spoken,
                heard = &mut listening => match heard {
                    Some(farewell) if farewell.close_frame().is_none() => Some(farewell),
                    _ => speaking.await.or(heard),
                },
            }
        };
        let farewell = farewell.unwrap_or(Farewell::ClientVanished);
        drop(owned);
        gauge!(meters::SOCKETS).decrement(1);
        counter!(meters::CLOSES, "reason" => farewell.label()).increment(1);
        tracing::info!(simulation = simulation.id(), reason = farewell.label(), "a socket closed");
        drop(simulation);

        let Ok(wire) = speaker.sink.reunite(source) else { return };
        let hurry = async {
            stopping.requested().await;
            tokio::time::sleep(LAST_WORDS).await;
        };
        tokio::select! {
            _ = timeout(patience, close(wire, farewell)) => {}
            () = hurry => {}
        }
    }
}

/// Answers the client's messages in order, until it ends the talk or, with `None`, we do.
async fn listen(
    source: &mut SplitStream<Wire>,
    simulation: &Simulation,
    replies: mpsc::Sender<String>,
    closing: &watch::Sender<bool>,
    max_bytes: usize,
    silence: Duration,
) -> Option<Farewell> {
    let mut closing = closing.subscribe();
    loop {
        let heard = tokio::select! {
            biased;
            _ = closing.wait_for(|&is_closing| is_closing) => return None,
            heard = timeout(silence, source.next()) => heard,
        };
        let reply = match heard {
            Ok(Some(Ok(Message::Text(text)))) => {
                commands::answer(simulation, text, max_bytes).await
            }
            Ok(Some(Ok(Message::Binary(_)))) => {
                commands::error(None, "send a command as a text message, not binary", max_bytes)
            }
            Ok(Some(Ok(Message::Close(_)))) => return Some(Farewell::ClientClosed),
            Ok(Some(Ok(_))) => continue,
            Ok(Some(Err(error))) => return Some(error.into()),
            Ok(None) => return Some(Farewell::ClientVanished),
            Err(_) => return Some(Farewell::Silent),
        };
        replies.send(reply).await.ok()?;
    }
}

/// The next step, or `None` for events. A step that is waiting goes first, and takes the events
/// before it along, so that the two stay in order of time.
async fn next_news(cursor: &mut Cursor, events: &mut Option<EventCursor>) -> Option<Step> {
    let Some(events) = events else { return Some(cursor.next().await) };
    tokio::select! {
        biased;
        step = cursor.next() => Some(step),
        () = events.ready() => None,
    }
}

struct Speaker {
    sink: SplitSink<Wire, Message>,
    channel: Arc<Channel>,
    events: Option<EventCursor>,
    names: Names,
    patience: Duration,
    ping_period: Duration,
    next_ping: Instant,
    sent: Counter,
}

impl Speaker {
    /// Sends frames and replies. `None` says that the listener has ended, and knows why.
    async fn speak(
        &mut self,
        mut cursor: Cursor,
        lossless: bool,
        replies: &mut mpsc::Receiver<String>,
        stopping: &mut ShutdownWatch,
    ) -> Option<Farewell> {
        loop {
            // Unbiased, so that neither frames nor replies can starve the other.
            let sent = tokio::select! {
                () = stopping.requested() => Err(Farewell::Stopping),
                reply = replies.recv() => self.send(Message::text(reply?)).await,
                () = sleep_until(self.next_ping) => self.ping().await,
                news = next_news(&mut cursor, &mut self.events) => self.pass_on(news, lossless).await,
            };
            if let Err(farewell) = sent {
                return Some(farewell);
            }
        }
    }

    /// Sends a frame or the end after the events before it; or, with `None`, some events.
    async fn pass_on(&mut self, news: Option<Step>, lossless: bool) -> Result<(), Farewell> {
        match news {
            None => self.send_events(f64::INFINITY, lossless).await.map(drop),
            Some(
                Step::Frame { skipped: 1.., .. } | Step::End { skipped: 1.., end: End::Finished },
            ) if lossless => Err(Farewell::TooSlow),
            Some(Step::Frame { shot, skipped }) => {
                while self.send_events(shot.t_s(), lossless).await? {}
                self.send_frame(shot, skipped).await
            }
            Some(Step::End { end, skipped }) => {
                counter!(meters::FRAMES_SKIPPED).increment(skipped);
                while end != End::Deleted && self.send_events(f64::INFINITY, lossless).await? {}
                Err(end.into())
            }
        }
    }

    /// Sends some of the events from before `t_s`, and says whether there were any.
    async fn send_events(&mut self, t_s: f64, lossless: bool) -> Result<bool, Farewell> {
        let taken = self.events.as_mut().and_then(|cursor| cursor.take(t_s));
        let Some((events, has_lost)) = taken else { return Ok(false) };
        if has_lost && lossless {
            return Err(Farewell::TooSlow);
        }
        if Instant::now() >= self.next_ping {
            self.ping().await?;
        }
        let max_bytes = self.channel.view().max_bytes;
        self.send_written(move || events.to_messages(max_bytes)).await.map(|()| true)
    }

    async fn send_frame(&mut self, shot: Arc<Shot>, skipped: u64) -> Result<(), Farewell> {
        let parcel = match self.channel.encode(&shot).await {
            Ok(parcel) => parcel,
            Err(error) => return Err(self.give_up(&error).await),
        };
        let encoding = self.channel.view().encoding;
        if encoding == Encoding::Binary && self.names != Names::of(&shot) {
            self.send_names(shot.clone()).await?;
        }
        drop(shot);
        for chunk in parcel.chunks(skipped) {
            if Instant::now() >= self.next_ping {
                self.ping().await?;
            }
            let message = match encoding {
                Encoding::GeoJson => Message::Text(chunk.try_into().map_err(|_| Farewell::Failed)?),
                Encoding::Binary => Message::Binary(chunk),
            };
            self.send(message).await?;
        }
        self.sent.increment(1);
        if skipped > 0 {
            counter!(meters::FRAMES_SKIPPED).increment(skipped);
        }
        Ok(())
    }

    async fn send_names(&mut self, shot: Arc<Shot>) -> Result<(), Farewell> {
        let known = std::mem::replace(&mut self.names, Names::of(&shot));
        let max_bytes = self.channel.view().max_bytes;
        self.send_written(move || known.news(&shot, max_bytes)).await
    }

    /// Sends messages that may take long to write.
    async fn send_written(
        &mut self,
        write: impl FnOnce() -> Result<Vec<String>, EncodeError> + Send + 'static,
    ) -> Result<(), Farewell> {
        match spawn_blocking(write).await.map_err(|_| Farewell::Failed)? {
            Ok(messages) => {
                for message in messages {
                    self.send(Message::text(message)).await?;
                }
                Ok(())
            }
            Err(error) => Err(self.give_up(&error).await),
        }
    }

    /// A Close has no room for the numbers, so a message goes first.
    async fn give_up(&mut self, error: &EncodeError) -> Farewell {
        if let EncodeError::Failed(_) = error {
            tracing::error!(%error, "a socket failed");
        }
        let message = commands::error(None, error, self.channel.view().max_bytes);
        self.send(Message::text(message)).await.err().unwrap_or(error.into())
    }

    async fn ping(&mut self) -> Result<(), Farewell> {
        self.next_ping = Instant::now() + self.ping_period;
        self.send(Message::Ping(Default::default())).await
    }

    async fn send(&mut self, message: Message) -> Result<(), Farewell> {
        Ok(timeout(self.patience, self.sink.send(message))
            .await
            .map_err(|_| Farewell::Stalled)??)
    }
}

/// A socket that is dropped while its client still sends is reset, and the client loses what it
/// has not read yet. So this waits for the client's own Close.
async fn close(mut wire: Wire, farewell: Farewell) {
    match farewell.close_frame() {
        Some(frame) => drop(wire.close(Some(frame)).await),
        None if farewell == Farewell::ClientClosed => drop(wire.flush().await),
        None => return,
    }
    while let Some(Ok(_)) = wire.next().await {}
    let _ = wire.get_mut().shutdown().await;
}

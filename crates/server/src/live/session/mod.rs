//! One open WebSocket, from its upgrade to its close.
//!
//! It reads and writes at once, so a client that is behind can still send commands. Every write,
//! and every wait for the client, has a deadline.

mod inbound;
mod outbound;

use std::num::NonZeroU64;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use hyper::upgrade::Upgraded;
use hyper_util::rt::TokioIo;
use metrics::{counter, gauge};
use swarmtrack_live::{Channel, Cursor, EventCursor, PaceChange, Simulation, telemetry};
use swarmtrack_settings::Limits;
use tokio::io::AsyncWriteExt;
use tokio::sync::{mpsc, watch};
use tokio::time::timeout;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};

use self::outbound::Outbound;
use super::close_reason::CloseReason;
use super::upgrade::OwnedSimulation;
use crate::reading::ReadingBudget;
use crate::shutdown::ShutdownWatch;

type WebSocket = WebSocketStream<TokioIo<Upgraded>>;

/// With this many replies unsent, the server stops reading the client's messages.
const QUEUED_REPLIES: usize = 32;

const PING_PERIOD: Duration = Duration::from_secs(15);

/// How long a stopping server waits for a client to answer its Close.
const SHUTDOWN_CLOSE_TIMEOUT: Duration = Duration::from_secs(1);

/// Room for pongs beside the one message that is being written.
const CONTROL_BYTES: usize = 64 * 1024;

/// What the reading half hands to the writing half, for each message of the client.
enum Reply {
    /// An ack or an error.
    Text(String),
    /// A valid view. The writing half switches to it between two frames, and only then knows the
    /// frame to answer with.
    View { id: Option<String>, channel: Arc<Channel>, every: NonZeroU64 },
}

pub struct Session {
    pub simulation: Arc<Simulation>,
    pub cursor: Cursor,
    pub events: Option<EventCursor>,
    pub channel: Arc<Channel>,
    pub lossless: bool,
    pub owned: Option<OwnedSimulation>,
    pub limits: Limits,
    pub reading: ReadingBudget,
    pub stopping: ShutdownWatch,
}

impl Session {
    pub async fn run(self, stream: TokioIo<Upgraded>) {
        let Self {
            simulation,
            cursor,
            events,
            channel,
            lossless,
            owned,
            limits,
            reading,
            mut stopping,
        } = self;
        let (opened, write_timeout) = (channel.view().clone(), limits.write_timeout);
        let config = WebSocketConfig::default()
            .read_buffer_size(4096)
            .write_buffer_size(0)
            .max_write_buffer_size(opened.max_bytes + CONTROL_BYTES)
            .max_message_size(Some(limits.message_bytes))
            .max_frame_size(Some(limits.message_bytes));
        let (sink, mut source) =
            WebSocket::from_raw_socket(stream, Role::Server, Some(config)).await.split();
        gauge!(telemetry::SOCKETS).increment(1);
        if owned.is_some() {
            // The simulation was started paused. If it is gone already, the cursor reports that.
            let _ =
                simulation.change_pace(PaceChange { paused: Some(false), time_scale: None }).await;
        }

        let ping_period = PING_PERIOD.min(write_timeout / 4);
        let mut outbound = Outbound::new(sink, channel, events, write_timeout, ping_period);
        let (replies, mut unsent) = mpsc::channel(QUEUED_REPLIES);
        let closing = watch::Sender::new(false);
        let reason = {
            let idle_timeout = write_timeout + ping_period;
            let mut receiving = pin!(inbound::receive(
                &mut source,
                &simulation,
                replies,
                &closing,
                (&opened, &reading),
                idle_timeout
            ));
            let sending = async {
                let mut cursor = cursor;
                let reason = outbound.run(&mut cursor, lossless, &mut unsent, &mut stopping).await;
                // A message that was read gets its reply before the Close.
                closing.send_replace(true);
                while reason.is_none_or(|it| it.close_frame().is_some())
                    && let Some(reply) = unsent.recv().await
                    && outbound.reply(reply, &mut cursor).await.is_ok()
                {}
                reason
            };
            let mut sending = pin!(sending);
            tokio::select! {
                sent = &mut sending => sent,
                received = &mut receiving => match received {
                    Some(reason) if reason.close_frame().is_none() => Some(reason),
                    _ => sending.await.or(received),
                },
            }
        };
        let reason = reason.unwrap_or(CloseReason::ClientVanished);
        drop(owned);
        gauge!(telemetry::SOCKETS).decrement(1);
        counter!(telemetry::CLOSES, "reason" => reason.label()).increment(1);
        tracing::info!(simulation = simulation.id(), reason = reason.label(), "a socket closed");
        drop(simulation);

        let Ok(socket) = outbound.into_sink().reunite(source) else { return };
        let shutdown_deadline = async {
            stopping.requested().await;
            tokio::time::sleep(SHUTDOWN_CLOSE_TIMEOUT).await;
        };
        tokio::select! {
            _ = timeout(write_timeout, close(socket, reason)) => {}
            () = shutdown_deadline => {}
        }
    }
}

/// A socket that is dropped while its client still sends is reset, and the client loses what it
/// has not read yet. So this waits for the client's own Close.
async fn close(mut socket: WebSocket, reason: CloseReason) {
    match reason.close_frame() {
        Some(frame) => drop(socket.close(Some(frame)).await),
        None if reason == CloseReason::ClientClosed => drop(socket.flush().await),
        None => return,
    }
    while let Some(Ok(_)) = socket.next().await {}
    let _ = socket.get_mut().shutdown().await;
}

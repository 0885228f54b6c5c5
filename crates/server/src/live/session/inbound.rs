//! The half of a WebSocket that reads: it takes commands and queues their replies.

use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::SplitStream;
use swarmtrack_live::Simulation;
use tokio::sync::{mpsc, watch};
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::Message;

use super::WebSocket;
use crate::live::close_reason::CloseReason;
use crate::live::commands;

/// Answers the client's messages in order. Returns why the client ended the session, or `None` if
/// the server is closing it.
pub async fn receive(
    source: &mut SplitStream<WebSocket>,
    simulation: &Simulation,
    replies: mpsc::Sender<String>,
    closing: &watch::Sender<bool>,
    max_bytes: usize,
    idle_timeout: Duration,
) -> Option<CloseReason> {
    let mut closing = closing.subscribe();
    loop {
        let received = tokio::select! {
            biased;
            _ = closing.wait_for(|&is_closing| is_closing) => return None,
            received = timeout(idle_timeout, source.next()) => received,
        };
        let reply = match received {
            Ok(Some(Ok(Message::Text(text)))) => {
                commands::answer(simulation, text, max_bytes).await
            }
            Ok(Some(Ok(Message::Binary(_)))) => {
                commands::error(None, "send a command as a text message, not binary", max_bytes)
            }
            Ok(Some(Ok(Message::Close(_)))) => return Some(CloseReason::ClientClosed),
            Ok(Some(Ok(Message::Ping(_) | Message::Pong(_) | Message::Frame(_)))) => continue,
            Ok(Some(Err(error))) => return Some(error.into()),
            Ok(None) => return Some(CloseReason::ClientVanished),
            Err(_) => return Some(CloseReason::Silent),
        };
        replies.send(reply).await.ok()?;
    }
}

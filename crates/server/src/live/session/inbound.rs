//! The half of a WebSocket that reads: it takes commands and views, and queues their replies.

use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::SplitStream;
use swarmtrack_input as input;
use swarmtrack_live::{CommandRequest, Simulation, View, ViewChange, message_id};
use tokio::sync::{mpsc, watch};
use tokio::task::spawn_blocking;
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::{Message, Utf8Bytes};

use super::{Reply, WebSocket};
use crate::live::close_reason::CloseReason;
use crate::live::commands;
use crate::live::read::find_unknown_flock;
use crate::reading::ReadingBudget;

/// Answers the client's messages in order. Returns why the client ended the session, or `None` if
/// the server is closing it.
pub async fn receive(
    source: &mut SplitStream<WebSocket>,
    simulation: &Simulation,
    replies: mpsc::Sender<Reply>,
    closing: &watch::Sender<bool>,
    (opened, reading): (&View, &ReadingBudget),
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
            Ok(Some(Ok(Message::Text(text)))) => answer(simulation, text, opened, reading).await,
            Ok(Some(Ok(Message::Binary(_)))) => {
                let detail = "send a command as a text message, not binary";
                Reply::Text(commands::error(None, detail, opened.max_bytes))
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

/// The reply to one text message, on a socket that was opened with the view `opened`.
async fn answer(
    simulation: &Simulation,
    text: Utf8Bytes,
    opened: &View,
    reading: &ReadingBudget,
) -> Reply {
    let refuse = |id, detail: String| Reply::Text(commands::error(id, detail, opened.max_bytes));
    let turn = match reading.reserve(text.len()).await {
        Ok(turn) => turn,
        Err(busy) => return refuse(None, busy),
    };
    let message = match spawn_blocking(move || input::parse(text.as_bytes(), None)).await {
        Ok(Ok(message)) => message,
        Ok(Err(refusal)) => return refuse(None, refusal.to_string()),
        Err(_) => return refuse(None, "the server failed: see its log".into()),
    };
    if !ViewChange::is_meant_by(&message) {
        let command = CommandRequest::new(message).holding(turn);
        return Reply::Text(commands::answer(simulation, command, opened.max_bytes).await);
    }
    let id = message_id(&message);
    let change = match ViewChange::read(&message, opened) {
        Ok(change) => change,
        Err(refusal) => return refuse(id, refusal.to_string()),
    };
    match find_unknown_flock(simulation, &change.view, "view.flock").await {
        Ok(None) => {
            let channel = simulation.channel(change.view);
            Reply::View { id, channel, every: change.every }
        }
        Ok(Some(refusal)) => refuse(id, refusal.to_string()),
        Err(unanswered) => refuse(id, unanswered.to_string()),
    }
}

//! A reader that takes every byte and parses only the heads, since it shares the server's cores.

use std::net::TcpStream;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::Value;
use tokio_tungstenite::tungstenite::{self, Message, WebSocket};

use crate::Outcome;

pub struct Frame {
    pub skipped: u64,
    pub lag_ms: u64,
    /// How long after the frame's `time` it arrived.
    pub arrival_ms: u64,
    pub bytes: usize,
}

pub struct Reader(WebSocket<TcpStream>);

impl Reader {
    pub fn open(address: &str, path: &str) -> Outcome<Self> {
        let stream = TcpStream::connect(address)?;
        stream.set_read_timeout(Some(Duration::from_secs(60)))?;
        Ok(Self(tungstenite::client(format!("ws://{address}{path}"), stream)?.0))
    }

    pub fn read_to_close(mut self) -> Outcome<Vec<Frame>> {
        let (mut frames, mut bytes) = (Vec::new(), 0);
        loop {
            let message = self.0.read()?;
            bytes += message.len();
            let head = match &message {
                Message::Text(text) => text_head(text),
                Message::Binary(data) => binary_head(data),
                Message::Close(_) => return Ok(frames),
                _ => None,
            };
            if let Some([chunk, chunks, skipped, lag_ms, unix_ms]) = head
                && chunk + 1 == chunks
            {
                let arrival_ms = (Timestamp::now().as_millisecond() as u64).saturating_sub(unix_ms);
                frames.push(Frame {
                    skipped,
                    lag_ms,
                    arrival_ms,
                    bytes: std::mem::take(&mut bytes),
                });
            }
        }
    }
}

fn text_head(text: &str) -> Option<[u64; 5]> {
    let head: Value = format!("{}}}", text.split_once(r#","features""#)?.0).parse().ok()?;
    let unix_ms = head["time"].as_str()?.parse::<Timestamp>().ok()?.as_millisecond() as u64;
    let number = |name: &str| head[name].as_u64();
    Some([number("chunk")?, number("chunks")?, number("skipped")?, number("lag_ms")?, unix_ms])
}

fn binary_head(data: &[u8]) -> Option<[u64; 5]> {
    let word = |at: usize| Some(u32::from_le_bytes(*data.get(at..)?.first_chunk()?).into());
    let double = |at: usize| Some(f64::from_le_bytes(*data.get(at..)?.first_chunk()?) as u64);
    Some([word(12)?, word(16)?, double(56)?, word(24)?, double(48)?])
}

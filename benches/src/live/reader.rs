//! A reader that takes every byte and parses only the heads, since it shares the server's cores.

use std::net::TcpStream;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::{self, Message, WebSocket};

use crate::Outcome;

pub struct Frame {
    pub number: u64,
    pub skipped: u64,
    pub lag_ms: u64,
    /// How long after the frame's `time` it arrived.
    pub arrival_ms: u64,
    pub bytes: usize,
}

/// The value that this share of the frames do not exceed.
pub fn quantile(frames: &[Frame], share: f64, value: fn(&Frame) -> u64) -> u64 {
    let mut values: Vec<u64> = frames.iter().map(value).collect();
    values.sort_unstable();
    values.get(((values.len() as f64 * share).ceil() as usize).max(1) - 1).copied().unwrap_or(0)
}

pub struct Reader(WebSocket<TcpStream>);

impl Reader {
    pub fn open(address: &str, path: &str) -> Outcome<Self> {
        let stream = TcpStream::connect(address)?;
        stream.set_read_timeout(Some(Duration::from_secs(60)))?;
        Ok(Self(tungstenite::client(format!("ws://{address}{path}"), stream)?.0))
    }

    pub fn change_view(&mut self, view: &Value) -> Outcome<()> {
        Ok(self.0.send(Message::text(json!({"view": view}).to_string()))?)
    }

    pub fn read_to_close(mut self) -> Outcome<Vec<Frame>> {
        std::iter::from_fn(|| self.next_frame().transpose()).collect()
    }

    /// `None` at the close. An error message from the server fails the benchmark.
    pub fn next_frame(&mut self) -> Outcome<Option<Frame>> {
        let mut bytes = 0;
        loop {
            let message = self.0.read()?;
            bytes += message.len();
            let head = match &message {
                Message::Text(text) if text.starts_with(r#"{"type":"error""#) => {
                    return Err(text.as_str().into());
                }
                Message::Text(text) => text_head(text),
                Message::Binary(data) => binary_head(data),
                Message::Close(_) => return Ok(None),
                _ => None,
            };
            if let Some([number, chunk, chunks, skipped, lag_ms, unix_ms]) = head
                && chunk + 1 == chunks
            {
                let arrival_ms = (Timestamp::now().as_millisecond() as u64).saturating_sub(unix_ms);
                return Ok(Some(Frame { number, skipped, lag_ms, arrival_ms, bytes }));
            }
        }
    }
}

fn text_head(text: &str) -> Option<[u64; 6]> {
    let head: Value = format!("{}}}", text.split_once(r#","features""#)?.0).parse().ok()?;
    let unix_ms = head["time"].as_str()?.parse::<Timestamp>().ok()?.as_millisecond() as u64;
    let number = |name: &str| head[name].as_u64();
    Some([
        number("frame")?,
        number("chunk")?,
        number("chunks")?,
        number("skipped")?,
        number("lag_ms")?,
        unix_ms,
    ])
}

fn binary_head(data: &[u8]) -> Option<[u64; 6]> {
    let word = |at: usize| Some(u32::from_le_bytes(*data.get(at..)?.first_chunk()?).into());
    let double = |at: usize| Some(f64::from_le_bytes(*data.get(at..)?.first_chunk()?) as u64);
    Some([double(32)?, word(12)?, word(16)?, double(56)?, word(24)?, double(48)?])
}

//! Carries bytes from a run's thread to a response, in bounded memory.
//!
//! The body ends normally only after [`Sender::finish`]. If the thread fails or panics, the
//! response is aborted instead, so that half an answer never looks whole.

use std::io::{self, Write};
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use axum::body::Bytes;
use http_body::Frame;
use swarmtrack_cancel::Canceled;
use tokio::sync::mpsc;

const CHUNK_BYTES: usize = 256 * 1024;

/// With this many chunks unsent, the run waits for its client.
const QUEUED_CHUNKS: usize = 4;

enum BodyChunk {
    Data(Bytes),
    End,
}

pub fn channel() -> (Sender, Body) {
    let (sender, receiver) = mpsc::channel(QUEUED_CHUNKS);
    (Sender(sender), Body { receiver, ended: false })
}

/// The writing end. It blocks, so it must stay off the runtime's threads.
#[derive(Debug)]
pub struct Sender(mpsc::Sender<BodyChunk>);

impl Sender {
    /// Whether the response was dropped, as it is when its client leaves.
    pub fn is_abandoned(&self) -> bool {
        self.0.is_closed()
    }

    /// Does `work`, but stops it if the response is dropped.
    pub fn while_read<T>(&self, work: impl FnOnce() -> T) -> Result<T, Canceled> {
        let sender = self.0.clone();
        swarmtrack_cancel::run(move || sender.is_closed(), work)
    }

    pub fn finish(self) {
        let _ = self.0.blocking_send(BodyChunk::End);
    }
}

impl Write for &Sender {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let chunk = &bytes[..bytes.len().min(CHUNK_BYTES)];
        self.0
            .blocking_send(BodyChunk::Data(Bytes::copy_from_slice(chunk)))
            .map_err(|_| io::ErrorKind::BrokenPipe)?;
        Ok(chunk.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The reading end, which is the response's body.
#[derive(Debug)]
pub struct Body {
    receiver: mpsc::Receiver<BodyChunk>,
    ended: bool,
}

impl http_body::Body for Body {
    type Data = Bytes;
    type Error = io::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<io::Result<Frame<Bytes>>>> {
        if self.ended {
            return Poll::Ready(None);
        }
        Poll::Ready(match ready!(self.receiver.poll_recv(cx)) {
            Some(BodyChunk::Data(bytes)) => Some(Ok(Frame::data(bytes))),
            Some(BodyChunk::End) => {
                self.ended = true;
                None
            }
            None => Some(Err(io::Error::other("the run failed"))),
        })
    }
}

#[cfg(test)]
mod tests {
    use http_body_util::BodyExt;

    use super::*;

    async fn body_of(produce: fn(Sender)) -> io::Result<Bytes> {
        let (sender, body) = channel();
        std::thread::spawn(move || produce(sender));
        Ok(body.collect().await?.to_bytes())
    }

    #[tokio::test]
    async fn a_finished_body_arrives_whole() {
        const LENGTH: usize = 3 * QUEUED_CHUNKS * CHUNK_BYTES + 1;
        let body = body_of(|sender| {
            (&sender).write_all(&vec![7; LENGTH]).unwrap();
            sender.finish();
        });
        assert!(body.await.unwrap() == vec![7; LENGTH]);
    }

    #[tokio::test]
    async fn a_producer_that_panics_breaks_the_body_off() {
        let body = body_of(|sender| {
            (&sender).write_all(b"half").unwrap();
            panic!("on purpose");
        });
        assert!(body.await.is_err());
    }

    #[test]
    fn a_dropped_body_tells_its_producer() {
        let (sender, body) = channel();
        assert!(!sender.is_abandoned());
        drop(body);
        assert!(sender.is_abandoned());
        assert_eq!((&sender).write(b"x").unwrap_err().kind(), io::ErrorKind::BrokenPipe);
    }
}

//! A client's TCP stream, with a deadline on every write and a close that tells the truth.

use std::io::{self, IoSlice};
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite, Interest, ReadBuf};
use tokio::net::TcpStream;
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::{Instant, Sleep, sleep};

use crate::measures::{CONNECTIONS, Presence};

/// How long a close waits for the client to stop sending.
const LINGER: Duration = Duration::from_secs(2);

/// How often to look whether the client is still there.
const PRESENCE_PERIOD: Duration = Duration::from_secs(1);

/// Marks a connection as broken, so that it ends in a reset. An HTTP/1.0 body has no end marker,
/// so there an orderly close would make half a response look whole.
#[derive(Clone, Debug, Default)]
pub struct Breaker(Arc<AtomicBool>);

impl Breaker {
    pub fn trip(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

#[derive(Debug)]
pub struct Socket {
    stream: TcpStream,
    breaker: Breaker,
    write_timeout: Duration,
    /// Runs while the client takes no bytes.
    stall: Option<Pin<Box<Sleep>>>,
    /// Runs until the next look at whether the client is still there.
    presence: Pin<Box<Sleep>>,
    /// Runs once our side is closed.
    linger: Option<Pin<Box<Sleep>>>,
    /// Held here, so that a connection still counts after it has become a WebSocket.
    _place: (OwnedSemaphorePermit, Presence),
}

impl Socket {
    pub fn new(
        stream: TcpStream,
        write_timeout: Duration,
        breaker: Breaker,
        place: OwnedSemaphorePermit,
    ) -> Self {
        // Without it a short last chunk waits for the client's delayed acknowledgment.
        let _ = stream.set_nodelay(true);
        let presence = Box::pin(sleep(PRESENCE_PERIOD));
        Self {
            stream,
            breaker,
            write_timeout,
            stall: None,
            presence,
            linger: None,
            _place: (place, Presence::new(CONNECTIONS)),
        }
    }

    /// hyper notices a departure by reading, and does not read while it holds bytes past the
    /// request, such as a stray line break. The run would then go on for nobody.
    fn client_has_left(&mut self, cx: &mut Context<'_>) -> bool {
        let mut has_left = false;
        while self.presence.as_mut().poll(cx).is_ready() {
            self.presence.as_mut().reset(Instant::now() + PRESENCE_PERIOD);
            let readiness = pin!(self.stream.ready(Interest::READABLE)).poll(cx);
            has_left |= matches!(readiness, Poll::Ready(Ok(ready)) if ready.is_read_closed());
        }
        has_left
    }

    fn within_deadline<T>(
        &mut self,
        cx: &mut Context<'_>,
        write: Poll<io::Result<T>>,
    ) -> Poll<io::Result<T>> {
        if write.is_ready() {
            self.stall = None;
            return write;
        }
        let timeout = self.write_timeout;
        ready!(self.stall.get_or_insert_with(|| Box::pin(sleep(timeout))).as_mut().poll(cx));
        self.breaker.trip();
        Poll::Ready(Err(io::Error::new(io::ErrorKind::TimedOut, "the client stopped reading")))
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        if self.breaker.0.load(Ordering::Relaxed) {
            let _ = self.stream.set_zero_linger();
        }
    }
}

impl AsyncRead for Socket {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buf: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(cx, buf)
    }
}

impl AsyncWrite for Socket {
    fn poll_write(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buf: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(cx, &[IoSlice::new(buf)])
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bufs: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let write = Pin::new(&mut self.stream).poll_write_vectored(cx, bufs);
        self.within_deadline(cx, write)
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        // hyper flushes whenever it is woken, with or without anything to send.
        if self.linger.is_none() && self.client_has_left(cx) {
            return Poll::Ready(Err(io::ErrorKind::ConnectionAborted.into()));
        }
        Pin::new(&mut self.stream).poll_flush(cx)
    }

    /// Closing on unread input resets the connection, which would cost a client that is still
    /// uploading the refusal that we have just sent. So its input is discarded for a moment first.
    fn poll_shutdown(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        let this = self.get_mut();
        if this.linger.is_none() {
            ready!(Pin::new(&mut this.stream).poll_shutdown(cx))?;
        }
        let linger = this.linger.get_or_insert_with(|| Box::pin(sleep(LINGER)));
        let mut scratch = [0; 16 * 1024];
        while linger.as_mut().poll(cx).is_pending() {
            let mut unread = ReadBuf::new(&mut scratch);
            let read = ready!(Pin::new(&mut this.stream).poll_read(cx, &mut unread));
            if read.is_err() || unread.filled().is_empty() {
                break;
            }
        }
        Poll::Ready(Ok(()))
    }
}

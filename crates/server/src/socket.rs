//! A client's TCP stream, with a deadline on every write. A broken response ends in a reset, so
//! that it never looks complete.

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

use crate::telemetry::{CONNECTIONS, GaugeGuard};

/// How long a close waits for the client to stop sending.
const LINGER: Duration = Duration::from_secs(2);

/// How often to look whether the client is still there.
const DISCONNECT_CHECK_PERIOD: Duration = Duration::from_secs(1);

/// Marks a connection as broken, so that it ends in a reset. An HTTP/1.0 body has no end marker,
/// so there an orderly close would make half a response look whole.
#[derive(Clone, Debug, Default)]
pub struct ResetFlag(Arc<AtomicBool>);

impl ResetFlag {
    pub fn set(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

#[derive(Debug)]
pub struct Socket {
    stream: TcpStream,
    reset: ResetFlag,
    write_timeout: Duration,
    /// Runs while the client takes no bytes.
    stall: Option<Pin<Box<Sleep>>>,
    /// Runs until the next check of whether the client is still there.
    disconnect_check: Pin<Box<Sleep>>,
    /// Runs once our side is closed.
    linger: Option<Pin<Box<Sleep>>>,
    /// Held here, so that a connection still counts after it has become a WebSocket.
    _permit: (OwnedSemaphorePermit, GaugeGuard),
}

impl Socket {
    pub fn new(
        stream: TcpStream,
        write_timeout: Duration,
        reset: ResetFlag,
        permit: OwnedSemaphorePermit,
    ) -> Self {
        // Without it a short last chunk waits for the client's delayed acknowledgment.
        let _ = stream.set_nodelay(true);
        let disconnect_check = Box::pin(sleep(DISCONNECT_CHECK_PERIOD));
        Self {
            stream,
            reset,
            write_timeout,
            stall: None,
            disconnect_check,
            linger: None,
            _permit: (permit, GaugeGuard::new(CONNECTIONS)),
        }
    }

    /// hyper notices a disconnect only by reading, and it stops reading while it holds bytes past
    /// the request, such as a stray line break. Without this check, the run would go on for nobody.
    fn client_has_left(&mut self, cx: &mut Context<'_>) -> bool {
        let mut has_left = false;
        while self.disconnect_check.as_mut().poll(cx).is_ready() {
            self.disconnect_check.as_mut().reset(Instant::now() + DISCONNECT_CHECK_PERIOD);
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
        self.reset.set();
        Poll::Ready(Err(io::Error::new(io::ErrorKind::TimedOut, "the client stopped reading")))
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        if self.reset.0.load(Ordering::Relaxed) {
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

    /// Discards input for a moment before closing. Closing with unread input resets the connection,
    /// and a client that is still uploading would lose the refusal that was just sent.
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

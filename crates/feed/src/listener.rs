//! `tcp-listen`: a line for each report, to every reader that is connected.
//!
//! The feed keeps pace with its fastest reader. One that falls far behind that is disconnected, so
//! no reader gets a stream with a gap in it.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use crate::Settings;
use crate::feed::Shared;
use crate::link::join_lines;
use crate::payload::MessageWriter;
use crate::sender::report_count;

const MAX_READERS: usize = 64;
const MAX_BEHIND_BYTES: usize = 16 << 20;

/// How soon a new reader is noticed, and how soon a busy one is tried again.
const IDLE_POLL: Duration = Duration::from_millis(20);
const BUSY_POLL: Duration = Duration::from_millis(1);

/// Between two tries of a port that is taken.
const RETRY: Duration = Duration::from_secs(1);

pub struct Listener {
    socket: Option<TcpListener>,
    last_try: Instant,
    readers: Vec<Reader>,
}

struct Reader {
    stream: TcpStream,
    address: SocketAddr,
    unsent: VecDeque<u8>,
    /// When it last took something, or had nothing to take.
    last_progress: Instant,
}

impl Listener {
    pub fn open(feed: &Shared) -> io::Result<Self> {
        feed.has_audience.store(false, Ordering::SeqCst);
        let socket = feed.open_or_postpone(bind(&feed.settings))?;
        Ok(Self { socket, last_try: Instant::now(), readers: Vec::new() })
    }

    /// Returns when the feed is closed and its readers have everything, or it is given up.
    pub fn run(mut self, feed: &Shared, mut writer: MessageWriter<'_>) {
        while let Some(entries) = feed.queue.take(feed.settings.batch_size, IDLE_POLL) {
            let messages = writer.write_all(&entries, feed);
            let bytes = join_lines(&messages);
            self.readers.iter_mut().for_each(|reader| reader.unsent.extend(&bytes));
            if !self.serve_until(feed, |readers| readers.iter().any(Reader::is_done)) {
                return;
            }
            feed.queue.record_outcome(report_count(&messages), 0);
        }
        self.serve_until(feed, |readers| readers.iter().all(Reader::is_done));
    }

    /// Returns false if the feed ends first. A reader that takes nothing is disconnected, so this ends.
    fn serve_until(&mut self, feed: &Shared, is_done: impl Fn(&[Reader]) -> bool) -> bool {
        loop {
            self.readers.retain_mut(|reader| reader.serve(feed).is_ok());
            let is_done = self.readers.is_empty() || is_done(&self.readers);
            if is_done {
                self.accept(feed);
            }
            feed.has_audience.store(!self.readers.is_empty(), Ordering::SeqCst);
            if is_done || !feed.queue.pause(BUSY_POLL) {
                return is_done;
            }
        }
    }

    fn accept(&mut self, feed: &Shared) {
        if self.socket.is_none() && self.last_try.elapsed() >= RETRY {
            self.last_try = Instant::now();
            self.socket = feed.open_or_postpone(bind(&feed.settings)).ok().flatten();
        }
        let Some(socket) = &self.socket else { return };
        for (stream, address) in (0..MAX_READERS).map_while(|_| socket.accept().ok()) {
            if self.readers.len() == MAX_READERS {
                let error = format!(
                    "{} has its limit of {MAX_READERS} readers",
                    feed.settings.destination()
                );
                feed.log_failure(&error, &format!("turning {address} away"));
            } else if stream.set_nonblocking(true).and(stream.set_nodelay(true)).is_ok() {
                self.readers.push(Reader {
                    stream,
                    address,
                    unsent: VecDeque::new(),
                    last_progress: Instant::now(),
                });
            }
        }
    }
}

fn bind(settings: &Settings) -> io::Result<TcpListener> {
    let socket = TcpListener::bind((settings.address.host.as_str(), settings.address.port));
    let socket = socket.and_then(|socket| socket.set_nonblocking(true).map(|()| socket));
    socket.map_err(|error| {
        io::Error::other(format!("cannot listen on {}: {error}", settings.destination()))
    })
}

impl Reader {
    fn is_done(&self) -> bool {
        self.unsent.is_empty()
    }

    /// Writes what the socket will take. An error means that the reader is to be disconnected.
    fn serve(&mut self, feed: &Shared) -> io::Result<()> {
        // Closing a socket that has unread input would reset it, and lose the last lines. The end of
        // the input means nothing, since `nc` half-closes at once.
        let _ = self.stream.read(&mut [0; 4096]);
        while !self.is_done() {
            match self.stream.write(self.unsent.as_slices().0) {
                Ok(0) => return Err(ErrorKind::WriteZero.into()),
                Ok(count) => self.unsent.drain(..count),
                Err(error)
                    if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) =>
                {
                    break;
                }
                Err(error) => return Err(error),
            };
            self.last_progress = Instant::now();
        }
        if self.is_done() {
            self.last_progress = Instant::now();
        } else if self.unsent.len() > MAX_BEHIND_BYTES
            || self.last_progress.elapsed() > feed.settings.timeout
        {
            feed.log_failure(
                &format!("the reader {} is too slow", self.address),
                "disconnecting it",
            );
            return Err(ErrorKind::TimedOut.into());
        }
        Ok(())
    }
}

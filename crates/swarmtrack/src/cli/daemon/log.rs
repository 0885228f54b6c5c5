//! The log on standard error. Whatever is logged, an event is one line and never holds the token.
//!
//! A thread of its own does the writing, so that a blocked standard error never stalls the server.
//! `tracing-appender` has such a thread, but when its queue is full at the exit, it prints a
//! complaint on standard output. That would corrupt a feed there, and with `2>&1` it would block
//! the exit for good.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::mpsc::{self, SyncSender};
use std::time::Duration;
use std::{panic, thread};

use swarmtrack_settings::{LogFormat, Settings, Token};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

/// With this many lines unwritten, more are dropped and counted: a log that nobody reads must not
/// stop the server.
const QUEUED_LINES: usize = 4096;

/// How long the last lines may delay the exit.
const FLUSH_TIME: Duration = Duration::from_millis(500);

const DROPPED_LINES: &str = "swarmtrack_log_lines_dropped_total";

/// Makes the count of dropped lines show from zero. Call it once the server has its recorder.
pub fn register_metrics() {
    metrics::describe_counter!(
        DROPPED_LINES,
        "Lines of the log that were dropped because nobody read it."
    );
    metrics::counter!(DROPPED_LINES).increment(0);
}

enum Entry {
    Line(String),
    /// The writer drops this once all earlier lines are written, which wakes whoever waits for the
    /// flush.
    Flush(#[expect(dead_code, reason = "only its drop matters")] mpsc::Sender<()>),
}

/// Writes out what is queued when it is dropped.
pub struct Log(SyncSender<Entry>);

impl Log {
    /// Takes over the process's log and its reports of panics.
    pub fn start(settings: &Settings) -> io::Result<Self> {
        let (queue, entries) = mpsc::sync_channel(QUEUED_LINES);
        thread::Builder::new().name("log".into()).spawn(move || {
            for entry in entries {
                if let Entry::Line(line) = entry {
                    let _ = io::stderr().write_all(line.as_bytes());
                }
            }
        })?;
        let lines = Arc::new(Lines { queue: queue.clone(), token: settings.token.clone() });
        let format = tracing_subscriber::fmt()
            .with_writer(lines)
            .with_max_level(settings.log_level)
            .with_target(false);
        // Libraries log what they send, which may be a mission or a credential.
        let ours = Targets::new().with_target("swarmtrack", settings.log_level);
        match settings.log_format {
            LogFormat::Text => format.finish().with(ours).try_init(),
            LogFormat::Json => format
                .json()
                .flatten_event(true)
                .with_span_list(false)
                .finish()
                .with(ours)
                .try_init(),
        }
        .map_err(io::Error::other)?;
        panic::set_hook(Box::new(|panic| tracing::error!(%panic, "a fault in swarmtrack")));
        Ok(Self(queue))
    }
}

impl Drop for Log {
    fn drop(&mut self) {
        let (flushed, written) = mpsc::channel();
        drop(self.0.try_send(Entry::Flush(flushed)));
        let _ = written.recv_timeout(FLUSH_TIME);
    }
}

/// The writer that `tracing` formats into. Each write is one whole event.
struct Lines {
    queue: SyncSender<Entry>,
    token: Option<Token>,
}

impl Write for &Lines {
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        let mut line = one_line(&String::from_utf8_lossy(event));
        if let Some(token) = &self.token {
            line = token.redact(&line);
        }
        if self.queue.try_send(Entry::Line(line)).is_err() {
            metrics::counter!(DROPPED_LINES).increment(1);
        }
        Ok(event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Escapes line breaks and terminal control codes, in a form that is valid in JSON too.
fn one_line(event: &str) -> String {
    let mut line = String::with_capacity(event.len());
    for character in event.trim_end_matches('\n').chars() {
        if character.is_control() || matches!(character, '\u{2028}' | '\u{2029}') {
            line += &format!("\\u{:04x}", u32::from(character));
        } else {
            line.push(character);
        }
    }
    line + "\n"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_event_stays_one_line_of_plain_text() {
        assert_eq!(one_line("a\nb\u{1b}[2J\u{85}é\n"), "a\\u000ab\\u001b[2J\\u0085é\n");
    }
}

//! What a feed says on standard error: one live status line on a terminal, else a line every few seconds.

use std::io::{self, IsTerminal};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use swarmtrack_feed::{Notice, Status};

use crate::cli::failure::{Failure, say};

const STATUS_INTERVAL: Duration = Duration::from_secs(5);

pub struct Console {
    line: ProgressBar,
    last_shown: Mutex<Instant>,
    is_pipe_closed: AtomicBool,
}

impl Console {
    pub fn new(has_reports_on_stdout: bool) -> Self {
        // Reports on the same terminal would tear the line apart.
        let is_shared = has_reports_on_stdout && io::stdout().is_terminal();
        let line = if is_shared { ProgressBar::hidden() } else { ProgressBar::no_length() };
        let style = ProgressStyle::with_template("{elapsed_precise} {wide_msg}");
        line.set_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()));
        Self { line, last_shown: Instant::now().into(), is_pipe_closed: false.into() }
    }

    pub fn show(&self, status: &Status) {
        let mut last_shown = self.last_shown.lock().unwrap_or_else(PoisonError::into_inner);
        if !self.line.is_hidden() {
            self.line.set_message(status.to_string());
        } else if last_shown.elapsed() >= STATUS_INTERVAL {
            *last_shown = Instant::now();
            say("feed", status);
        }
    }

    pub fn print_notice(&self, notice: Notice) {
        match notice {
            Notice::Trouble(text) => self.line.suspend(|| say("warning", text)),
            Notice::Recovered(text) => self.line.suspend(|| say("feed", text)),
            Notice::ClosedPipe => self.is_pipe_closed.store(true, Ordering::SeqCst),
            Notice::Finished(_) => {}
        }
    }

    /// Gives the totals, and fails if anything was lost.
    pub fn finish(&self, status: &Status, destination: &str) -> Result<(), Failure> {
        self.line.finish_and_clear();
        if self.is_pipe_closed.load(Ordering::SeqCst) {
            return Err(Failure::ClosedPipe);
        }
        say("feed", status);
        let Status { offered, dropped, last_error, .. } = status;
        if *dropped == 0 {
            return Ok(());
        }
        let why =
            last_error.clone().unwrap_or(format!("{destination} had not taken them at the stop"));
        Err(Failure::Failed(format!("dropped {dropped} of {offered} reports: {why}")))
    }
}

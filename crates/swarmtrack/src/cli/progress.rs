//! The progress bar. It shows only on a terminal, and only once a run has taken a while.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

const QUIET_START: Duration = Duration::from_millis(300);

/// Dropping it clears the line.
pub struct Bar {
    bar: ProgressBar,
    /// When to show it. `None` once it is shown, or if it never will be.
    due: Option<Instant>,
}

impl Bar {
    pub fn new(wanted: bool) -> Self {
        let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}%, {eta} left");
        let bar = ProgressBar::hidden()
            .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
            .with_message("flying")
            .with_finish(ProgressFinish::AndClear);
        Self { bar, due: wanted.then(|| Instant::now() + QUIET_START) }
    }

    pub fn show(&mut self, ticks_flown: u64, tick_count: u64) {
        if self.due.take_if(|due| *due <= Instant::now()).is_some() {
            // This target draws nothing unless standard error is a terminal.
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
            self.bar.set_length(tick_count);
        }
        self.bar.set_position(ticks_flown);
        if ticks_flown == tick_count {
            // A whole FeatureCollection is written only now, which can take a while.
            self.bar.set_message("writing");
        }
    }
}

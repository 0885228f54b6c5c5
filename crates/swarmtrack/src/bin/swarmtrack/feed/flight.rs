//! Flies a mission against the clock, and offers each sample's reports to a feed when they are due.

use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use swarmtrack_feed::Feed;
use swarmtrack_output::Frame;
use swarmtrack_run::{KeyWriter, Run, Step, Taken};

use crate::failure::Failure;

/// Closes the feed however the flight ends, so that nobody waits for more.
struct Closing<'a>(&'a Feed);

impl Drop for Closing<'_> {
    fn drop(&mut self) {
        self.0.close();
    }
}

/// Stops early if the feed is closed. A tick is computed ahead of its time, and every due time is
/// counted from the first, so neither the work nor a late waking adds up.
pub fn fly(
    run: &mut Run,
    feed: &Feed,
    time_scale: f64,
    mut key: Option<KeyWriter<'_>>,
) -> Result<(), Failure> {
    let _closing = Closing(feed);
    let key_failure = |error: io::Error| Failure::writing("the answer key", &error);
    let real = |t_s: f64| Duration::from_secs_f64(t_s / time_scale);
    let mut next = run.step();
    let began = Instant::now();
    let began_unix_ms =
        SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis();
    let due_unix_ms = |t_ms: u64| began_unix_ms as i64 + (t_ms as f64 / time_scale).round() as i64;
    'flight: while let Some(Step { samples, events }) = next {
        // The key must not run ahead to the next sample, which a signal may keep from being sent.
        let tick_s =
            if key.is_some() { run.tick_start_s(run.progress().ticks_flown - 1) } else { 0.0 };
        if !feed.is_open_at(began + real(tick_s)) {
            break;
        }
        for Taken { truth, faulty } in samples {
            let sample = faulty.filter(|_| !feed.settings().wants_truth()).unwrap_or(truth);
            let frame = Frame::new(&run.plan().frame, &sample)
                .map_err(|error| Failure::Failed(error.to_string()))?;
            let (frame, due) = (Arc::new(frame), began + real(sample.t_ms as f64 / 1e3));
            if !feed.is_open_at(due) {
                break 'flight;
            }
            feed.offer(frame.clone(), due, |row| due_unix_ms(frame.mark(row).t_ms));
        }
        key.as_mut().map_or(Ok(()), |key| key.push(run, &events)).map_err(key_failure)?;
        next = run.step();
    }
    key.map_or(Ok(()), |key| key.finish(run)).map_err(key_failure)
}

//! Flies a mission against the clock, and offers each sample's reports to a feed when they are due.

use std::io;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use swarmtrack_feed::Feed;
use swarmtrack_input::Value;
use swarmtrack_live::{Action, Pace, Pacer, Tick};
use swarmtrack_output::Frame;
use swarmtrack_run::{ClockMark, KeyWriter, ReportedSample, Run, TickOutput};

use crate::cli::failure::Failure;

/// How soon a flight that waits for orders notices that its feed is closed.
const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// How long orders may delay a step that is due.
const ORDER_BUDGET: Duration = Duration::from_millis(5);

/// Closes the feed however the flight ends, so that nobody waits for more.
struct CloseOnDrop<'a>(&'a Feed);

impl Drop for CloseOnDrop<'_> {
    fn drop(&mut self) {
        self.0.close();
    }
}

/// Flies to the end of the mission, or until the feed is closed.
pub fn fly(
    run: &mut Run,
    feed: &Feed,
    time_scale: f64,
    mut key: Option<KeyWriter<'_>>,
) -> Result<(), Failure> {
    let _close = CloseOnDrop(feed);
    let key_failure = |error: io::Error| Failure::writing("the answer key", &error);
    let TickOutput { samples, mut events } = run.step().unwrap_or_default();
    let first = frames_of(run, feed, samples)?;
    let mut pacer = Pacer::new(Pace { paused: false, time_scale }, Instant::now(), first);
    let began_unix_ms =
        SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis();
    let due_unix_ms = |t_ms: u64| began_unix_ms as i64 + (t_ms as f64 / time_scale).round() as i64;
    if let Some(vehicles) = feed.vehicles() {
        let flight = thread::current();
        vehicles.connect(run, move || {
            flight.unpark();
            true
        });
    }
    let mut has_sent_tick = false;
    // The start of the last tick that is in the key, until the mission has ended.
    let mut stopped_s = Some(0.0);
    while let Some(due) = pacer.next_due() {
        match pacer.take() {
            Action::Publish(frame) => {
                if !wait(run, feed, due) {
                    break;
                }
                feed.offer(frame.clone(), due, |row| due_unix_ms(frame.provenance(row).t_ms));
                has_sent_tick = true;
            }
            action @ (Action::ComputeTick | Action::Finish) => {
                // Between frames, only orders and the key need pacing. An order must apply at once,
                // and if a signal stops the feed, the key must not hold ticks that had not begun.
                let is_paced = key.is_some() || feed.vehicles().is_some();
                if is_paced && !has_sent_tick && !wait(run, feed, due) {
                    break;
                }
                if let Some(key) = &mut key {
                    key.push(run, &events).map_err(key_failure)?;
                    stopped_s = Some(run.tick_start_s(run.progress().ticks_flown - 1));
                }
                if matches!(action, Action::Finish) {
                    stopped_s = None;
                    break;
                }
                let step = run.step().unwrap_or_default();
                (events, has_sent_tick) = (step.events, false);
                feed.vehicles().into_iter().for_each(|vehicles| vehicles.observe(run, &events));
                pacer.load(frames_of(run, feed, step.samples)?);
            }
        }
    }
    let Some(mut key) = key else { return Ok(()) };
    key.set_timing(vec![ClockMark { t_s: 0.0, unix_ms: due_unix_ms(0), time_scale }], stopped_s);
    key.finish(run).map_err(key_failure)
}

/// Applies the vehicles' orders until `due`. Returns false at once if the feed is closed first.
fn wait(run: &mut Run, feed: &Feed, due: Instant) -> bool {
    let Some(vehicles) = feed.vehicles() else { return feed.is_open_at(due) };
    let until = due.max(Instant::now() + ORDER_BUDGET);
    while feed.is_open_at(Instant::now()) {
        let had_order = vehicles.obey(run, apply);
        let now = Instant::now();
        if now >= if had_order { until } else { due } {
            return true;
        }
        if !had_order {
            thread::park_timeout(POLL_INTERVAL.min(due - now));
        }
    }
    false
}

fn apply(run: &mut Run, command: &Value) -> Result<usize, String> {
    if run.is_over() {
        return Err("the mission has ended".into());
    }
    let applied = run.read_command(command).and_then(|command| run.apply(command));
    applied.map(|applied| applied.drone_count).map_err(|error| error.to_string())
}

/// The samples of the tick that `run` has just computed, as the feed is to send them.
fn frames_of(
    run: &Run,
    feed: &Feed,
    samples: Vec<ReportedSample>,
) -> Result<Tick<Arc<Frame>>, Failure> {
    let frames = samples.into_iter().map(|ReportedSample { truth, faulty }| {
        let sample = faulty.filter(|_| !feed.settings().wants_truth()).unwrap_or(truth);
        let frame = Frame::new(&run.plan().frame, &sample)
            .map_err(|error| Failure::Failed(error.to_string()))?;
        Ok((sample.t_ms as f64 / 1e3, Arc::new(frame)))
    });
    Ok(Tick::last_of(run, frames.collect::<Result<_, Failure>>()?))
}

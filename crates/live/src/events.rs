//! A simulation's newest events, and each reader's position among them.

use std::collections::VecDeque;
use std::sync::Arc;

use serde::Serializer;
use swarmtrack_answer_key::{Event, EventKind, EventRecord};
use swarmtrack_model::Roster;
use swarmtrack_run::Kinds;
use tokio::sync::watch;

use crate::EncodeError;
use crate::simulation::SharedState;

/// How many events the log keeps. Large events use it up faster: one that names 160 drones counts
/// as 11, and each volume of a flight plan counts as one more.
pub const KEPT_EVENTS: usize = 100_000;
const DRONES_PER_EVENT: usize = 16;

/// A socket takes about this many events at a time, so that frames do not wait long behind them.
const BATCH_EVENTS: usize = 256;

/// Consecutive events, whose time has come.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct EventLog {
    events: VecDeque<Arc<Event>>,
    weight: usize,
    /// The number of the last event that was evicted to make room.
    evicted: u64,
    /// A snapshot has it with the run.
    #[serde(skip)]
    roster: Arc<Roster>,
    start_unix_ms: i64,
}

impl EventLog {
    pub fn new(start_unix_ms: i64) -> Self {
        Self { start_unix_ms, ..Self::default() }
    }

    /// Moves the events up to `t_s` from `ahead` into the log, and returns whether there were any.
    pub fn take_due(
        &mut self,
        ahead: &mut VecDeque<Event>,
        t_s: f64,
        roster: &Arc<Roster>,
    ) -> bool {
        let due = ahead.partition_point(|event| event.t_s <= t_s);
        self.roster = Arc::clone(roster);
        for event in ahead.drain(..due) {
            self.weight += weight(&event);
            self.events.push_back(event.into());
            while self.weight > KEPT_EVENTS && self.events.len() > 1 {
                self.weight -= self.events.pop_front().map_or(0, |oldest| weight(&oldest));
                self.evicted += 1;
            }
        }
        due > 0
    }

    /// The kept events after this number, or all that are kept.
    pub fn after(&self, after: Option<u64>) -> Result<Events, EventsExpired> {
        match after {
            Some(after) if after < self.evicted => {
                Err(EventsExpired { after, first: self.evicted + 1 })
            }
            _ => Ok(self.copy(self.following(after.unwrap_or(0)))),
        }
    }

    fn following(&self, after: u64) -> impl Iterator<Item = &Arc<Event>> {
        let passed = after.saturating_sub(self.evicted).min(self.events.len() as u64);
        self.events.range(passed as usize..)
    }

    fn copy<'a>(&self, events: impl Iterator<Item = &'a Arc<Event>>) -> Events {
        let (roster, start_unix_ms) = (Arc::clone(&self.roster), self.start_unix_ms);
        Events { events: events.cloned().collect(), roster, start_unix_ms }
    }
}

fn weight(event: &Event) -> usize {
    let volumes =
        if let EventKind::PlanFiled { volumes } = &event.kind { volumes.len() } else { 0 };
    1 + event.drones.len() / DRONES_PER_EVENT + volumes
}

/// Some of the events that were asked for are no longer kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "some events after {after} are no longer kept: the oldest is {first}; leave out after to get all that are kept"
)]
pub struct EventsExpired {
    after: u64,
    first: u64,
}

/// Events copied out of the log, so that they can be encoded without holding its lock.
#[derive(Debug)]
pub struct Events {
    events: Vec<Arc<Event>>,
    roster: Arc<Roster>,
    start_unix_ms: i64,
}

#[derive(serde::Serialize)]
struct EventEnvelope<'a> {
    r#type: &'static str,
    #[serde(flatten)]
    event: &'a EventRecord,
    #[serde(flatten)]
    chunk: Option<ChunkIndex>,
}

#[derive(serde::Serialize)]
struct ChunkIndex {
    chunk: usize,
    chunks: usize,
}

impl Events {
    /// Those of these kinds, as `{"events": […]}`.
    pub fn to_json(&self, kinds: &Kinds) -> serde_json::Result<Vec<u8>> {
        let wanted = self.events.iter().filter(|event| kinds.admit(event));
        // One record at a time, since those of a full log would take much more memory than their text.
        let mut text = br#"{"events":"#.to_vec();
        serde_json::Serializer::new(&mut text).collect_seq(wanted.map(|it| self.record(it)))?;
        text.push(b'}');
        Ok(text)
    }

    /// One socket message for each event. An event whose drones do not fit in `max_bytes` is split
    /// into chunks.
    pub fn to_messages(&self, max_bytes: usize) -> Result<Vec<String>, EncodeError> {
        let mut messages = Vec::new();
        for event in &self.events {
            messages.extend(split(self.record(event), max_bytes)?);
        }
        Ok(messages)
    }

    fn record(&self, event: &Event) -> EventRecord {
        event.to_record(&self.roster, self.start_unix_ms)
    }
}

/// Encodes an event, with fewer drones in each chunk until every chunk fits in `max_bytes`.
fn split(mut event: EventRecord, max_bytes: usize) -> Result<Vec<String>, EncodeError> {
    let encode = |event: &EventRecord, chunk| {
        serde_json::to_string(&EventEnvelope { r#type: "event", event, chunk })
            .map_err(|error| EncodeError::Failed(error.to_string()))
    };
    let mut messages = vec![encode(&event, None)?];
    let drones = std::mem::take(&mut event.drones);
    let mut per_chunk = drones.len();
    while let Some(needed) = messages.iter().map(String::len).max().filter(|&it| it > max_bytes) {
        if per_chunk <= 1 {
            return Err(EncodeError::TooLarge { needed, max_bytes });
        }
        per_chunk = (per_chunk * max_bytes / needed).min(per_chunk * 9 / 10).max(1);
        let chunks = drones.len().div_ceil(per_chunk);
        messages.clear();
        for (chunk, drones) in drones.chunks(per_chunk).enumerate() {
            event.drones = drones.to_vec();
            messages.push(encode(&event, Some(ChunkIndex { chunk, chunks }))?);
        }
    }
    Ok(messages)
}

/// One reader's position in the event log.
#[derive(Debug)]
pub struct EventCursor {
    shared: watch::Receiver<SharedState>,
    after: u64,
}

impl EventCursor {
    /// It starts with the events at the time of `frame`.
    pub(crate) fn new(shared: watch::Receiver<SharedState>, frame: u64) -> Self {
        let after = {
            let SharedState { ring, events: log, .. } = &*shared.borrow();
            let from_s = ring.get(frame).unwrap_or(ring.newest()).t_s();
            log.evicted + log.events.partition_point(|event| event.t_s < from_s) as u64
        };
        Self { shared, after }
    }

    /// Waits until there is something to take. It is safe to cancel.
    pub async fn ready(&mut self) {
        let after = self.after;
        let has_more = |shared: &SharedState| shared.events.following(after).next().is_some();
        if self.shared.wait_for(has_more).await.is_err() {
            std::future::pending::<()>().await;
        }
    }

    /// The next few events from before `t_s`, and whether some were lost just before them.
    pub fn take(&mut self, before_s: f64) -> Option<(Events, bool)> {
        let log = &self.shared.borrow().events;
        let mut room = BATCH_EVENTS;
        let events = log.copy(log.following(self.after).take_while(|event| {
            let has_room = room > 0;
            room = room.saturating_sub(weight(event));
            has_room && event.t_s < before_s
        }));
        let has_lost = self.after < log.evicted;
        self.after = events.events.last()?.n;
        Some((events, has_lost))
    }
}

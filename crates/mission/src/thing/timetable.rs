//! Turns the times of a mission's zones into the `add` and `remove` that they stand for.

use std::collections::HashMap;
use std::ops::Range;

use swarmtrack_input::{Field, Object, Tally, quote};
use swarmtrack_model::{Action, Command, Selection, Thing};

use super::Zone;
use super::applicability::{Applicability, SCHEDULED_S, written};
use crate::limits::MAX_COMMANDS;

/// A zone that comes into force or ends, by its own times.
#[derive(Clone, Debug, PartialEq)]
pub struct ZoneChange {
    /// It applies at the first tick that is not before this, ahead of that tick's commands.
    pub at_s: f64,
    /// An `add` or a `remove`.
    pub command: Command,
}

/// The changes of all of a mission's zones.
#[derive(Debug)]
pub(crate) struct Timetable {
    start_unix_ms: i64,
    duration_s: f64,
    changes: Vec<ZoneChange>,
    /// Each zone that is in force at some time, but not at the start.
    later: Vec<Thing>,
    /// The layers in all the changes so far.
    layer_count: usize,
}

impl Timetable {
    pub fn new(start_unix_ms: i64, duration_s: Option<f64>) -> Self {
        let duration_s = duration_s.unwrap_or(f64::INFINITY);
        Self { start_unix_ms, duration_s, changes: Vec::new(), later: Vec::new(), layer_count: 0 }
    }

    /// Schedules the zones that one entry makes, and returns those in force at the start.
    /// `features` are where the Features of its Area were written.
    pub fn schedule(
        &mut self,
        zone: &Zone,
        (entry, features): &(Object, Vec<Field>),
        layers: Vec<Thing>,
    ) -> Vec<Thing> {
        let published = zone.names_and_features().zip(features);
        let times: HashMap<&str, Field> = published
            .filter(|((_, feature), _)| feature.times.is_some())
            .filter_map(|((name, _), field)| Some((name, written(field)?)))
            .collect();
        let stated = zone.from_s..zone.until_s.unwrap_or(f64::INFINITY);
        let (mut at_start, mut notes) = (Vec::new(), Notes::default());
        for layers in layers.chunk_by(|one, next| one.name() == next.name()) {
            let name = layers[0].name();
            let windows = match times.get(name) {
                None => vec![stated.clone()],
                Some(times) => {
                    let Some(own) = Applicability::read(times, self.start_unix_ms) else {
                        continue;
                    };
                    notes.record(name, &own, self.duration_s);
                    merged(own.windows, &stated)
                }
            };
            let windows: Vec<_> =
                windows.into_iter().filter(|it| it.start <= self.duration_s).collect();
            match windows.first() {
                None => notes.never.add(quote(name)),
                Some(first) if first.start > 0.0 => self.later.extend_from_slice(layers),
                Some(_) => at_start.extend_from_slice(layers),
            }
            for window in windows {
                if window.start > 0.0 {
                    self.layer_count += layers.len();
                    if self.layer_count > MAX_COMMANDS {
                        entry.field().refuse(format_args!(
                            "takes the mission past {MAX_COMMANDS} times that a zone comes into \
                             force; crop the file, or shorten duration_s"
                        ));
                        return at_start;
                    }
                    self.push(window.start, Action::Add(layers.to_vec()));
                }
                if window.end.is_finite() {
                    self.push(window.end, Action::Remove(name.into()));
                }
            }
        }
        notes.warn(entry.field());
        at_start
    }

    fn push(&mut self, at_s: f64, action: Action) {
        let command = Command { select: Selection::Everyone, action };
        self.changes.push(ZoneChange { at_s, command });
    }

    /// The changes in order of time, and each zone that is not there from the start.
    pub fn finish(mut self) -> (Vec<ZoneChange>, Vec<Thing>) {
        self.changes.sort_by(|one, other| one.at_s.total_cmp(&other.at_s));
        (self.changes, self.later)
    }
}

/// What the windows cover of `bounds`, in order and with gaps between.
fn merged(mut windows: Vec<Range<f64>>, bounds: &Range<f64>) -> Vec<Range<f64>> {
    windows.sort_by(|one, other| one.start.total_cmp(&other.start));
    let within = windows.into_iter().map(|it| it.start.max(bounds.start)..it.end.min(bounds.end));
    let mut merged: Vec<Range<f64>> = Vec::new();
    for window in within.filter(|it| !it.is_empty()) {
        match merged.last_mut() {
            Some(last) if window.start <= last.end => last.end = last.end.max(window.end),
            _ => merged.push(window),
        }
    }
    merged
}

/// The zones of one entry that the user should hear of.
#[derive(Default)]
struct Notes {
    never: Tally,
    by_the_sun: Tally,
    outlasting: Tally,
}

impl Notes {
    fn record(&mut self, name: &str, applicability: &Applicability, duration_s: f64) {
        if applicability.follows_the_sun {
            self.by_the_sun.add(quote(name));
        }
        if applicability.outlasts_schedule && duration_s > SCHEDULED_S {
            self.outlasting.add(quote(name));
        }
    }

    fn warn(&self, entry: &Field) {
        if let Some(names) = self.never.any() {
            entry.warn(format_args!(
                "zones that are not in force during the mission have no effect ({names}); check \
                 their times against start_time and duration_s"
            ));
        }
        if let Some(names) = self.by_the_sun.any() {
            entry.warn(format_args!(
                "sunrise, sunset and twilight are not computed, so hours that begin or end with \
                 them run from or to midnight UTC ({names})"
            ));
        }
        if let Some(names) = self.outlasting.any() {
            entry.warn(format_args!(
                "daily hours are followed for a mission's first 7 days, and after that the zone is \
                 in force all day ({names})"
            ));
        }
    }
}

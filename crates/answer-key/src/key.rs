//! The answer key of one run, a tick at a time.

use std::sync::Arc;

use swarmtrack_model::{Airspace, DroneId, FindGroup, Motion, ProximityRule, Roster, Zone};

use crate::encounters::Encounters;
use crate::visits::Visits;
use crate::{Cause, Event, Happening, MAX_PAIRS};

/// One tick of a flight.
#[derive(Clone, Copy)]
pub struct Tick<'a> {
    /// Since the mission's start.
    pub start_s: f64,
    /// Less than a whole tick at the mission's end.
    pub length_s: f64,
    /// Every drone's path.
    pub motion: &'a Motion,
    /// Those in force. The layers of one zone share their name.
    pub zones: &'a [Arc<Zone>],
    /// The drones' names.
    pub roster: &'a Roster,
    /// For rules between groups.
    pub find_group: FindGroup<'a>,
    /// No two drones come closer than this, so rules within it need no search. 0 assumes nothing.
    pub assured_m: f64,
}

/// Finds the events of a flight. It remembers only who is in which zone or encounter now, and
/// computes on the ambient rayon pool, whose size changes nothing.
#[derive(Debug)]
pub struct Key {
    visits: Visits,
    rules: Vec<Encounters>,
    drones: Arc<[DroneId]>,
    count: u64,
}

impl Key {
    /// A key with no events yet.
    pub fn new(airspace: &Airspace, rules: &[ProximityRule]) -> Self {
        let rules = rules.iter().cloned().map(Encounters::new).collect();
        Self { visits: Visits::new(airspace), rules, drones: Arc::default(), count: 0 }
    }

    /// Numbers its events from the one after this.
    pub fn after(self, count: u64) -> Self {
        Self { count, ..self }
    }

    /// The tick's events, in order and numbered: those that are `known`, and those that follow
    /// from its paths.
    pub fn tick(&mut self, tick: &Tick<'_>, known: Vec<Event>) -> Vec<Event> {
        let mut events = known;
        self.visits.tick(tick, &mut events);
        for rule in &mut self.rules {
            rule.tick(tick, &self.drones, &mut events);
        }
        self.drones = Arc::clone(&tick.motion.drones);
        // A drone's last event is that it vanished. Other ties keep the order of their finding.
        let is_later = |event: &Event| event.cause != Some(Cause::Despawned);
        events.sort_by(|one, other| {
            one.t_s.total_cmp(&other.t_s).then(is_later(one).cmp(&is_later(other)))
        });
        for event in &mut events {
            self.count += 1;
            event.n = self.count;
        }
        events
    }

    /// The encounters that have not ended, each as the event that would end it, without a number.
    pub fn open_encounters(&self) -> impl Iterator<Item = Event> {
        self.rules.iter().flat_map(|Encounters { rule, open, .. }| {
            open.iter().map(|&(pair, approach)| {
                let happening = Happening::ProximityEnded(Arc::clone(rule), approach);
                Event::new(approach.t_s, pair.into(), happening)
            })
        })
    }

    /// One for each rule that could not be followed to the end.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.rules.iter().filter_map(|Encounters { rule, abandoned_s, .. }| {
            Some(format!(
                "the proximity rule {} has no events from {} s on, since over {MAX_PAIRS} pairs of \
                 drones were within it at once; make it smaller, or narrow it with between",
                rule.name,
                (*abandoned_s)?
            ))
        })
    }
}

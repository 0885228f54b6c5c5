//! Finds the events of one run, a tick at a time.

use std::sync::Arc;

use swarmtrack_model::{
    Airspace, DroneId, FindGroup, FlightEvent, FlightEventKind, Motion, PlanVolume, ProximityRule,
    Roster, Zone,
};

use crate::conformance::Conformance;
use crate::encounters::Encounters;
use crate::visits::Visits;
use crate::{Cause, Event, MAX_PAIRS, OpenEncounter};

/// Lists the pairs of rows that can come within so many meters in so many seconds, and perhaps more,
/// each once and with the lower row first. It returns `None` if there are more than the given number.
pub type NearPairs<'a> = &'a (dyn Fn(f64, f64, usize) -> Option<Vec<(u32, u32)>> + Sync);

/// One tick of a flight.
#[derive(Clone, Copy)]
pub struct Tick<'a> {
    /// Since the mission's start.
    pub start_s: f64,
    /// Less than a whole tick at the mission's end.
    pub length_s: f64,
    /// Who each row is, in rising order. It is the same list for as long as no drone comes or goes.
    pub drones: &'a Arc<[DroneId]>,
    /// The path of a row's drone. Most drones are far from everything, and are seldom asked for.
    pub motion: &'a (dyn Fn(usize) -> Motion + Sync),
    /// For each row, whether the drone is exempt from the floor. It may be empty if none is.
    pub may_be_low: &'a [bool],
    /// Those in force. The layers of one zone share their name.
    pub zones: &'a [Arc<Zone>],
    /// The drones' names.
    pub roster: &'a Roster,
    /// Resolves a proximity rule's selection of a group.
    pub find_group: FindGroup<'a>,
    /// A quicker search than the detector's own, if the caller has one.
    pub near_pairs: Option<NearPairs<'a>>,
    /// No two drones come closer than this, so a smaller rule needs no search. 0 assumes nothing.
    pub guaranteed_separation_m: f64,
}

/// Finds the events of a flight. It remembers only the visits, encounters and plans that are open.
/// It computes on the current rayon pool, and gives the same events on any number of threads.
#[derive(Debug, Serialize, Deserialize)]
pub struct EventDetector {
    visits: Visits,
    rules: Vec<Encounters>,
    plans: Conformance,
    #[serde(with = "swarmtrack_model::snapshot::shared")]
    drones: Arc<[DroneId]>,
    count: u64,
}

impl EventDetector {
    /// A detector that has seen no tick yet.
    pub fn new(airspace: &Airspace, rules: &[ProximityRule]) -> Self {
        let rules = rules.iter().cloned().map(Encounters::new).collect();
        Self {
            visits: Visits::new(airspace),
            rules,
            plans: Conformance::default(),
            drones: Arc::default(),
            count: 0,
        }
    }

    /// Numbers its events from `count + 1`, so that each sector has its own range.
    pub fn numbering_after(self, count: u64) -> Self {
        Self { count, ..self }
    }

    /// Follows the flight plans that the engine files and closes. Returns the events that are to
    /// come before this one, for drones whose plan closes while they are off it.
    pub fn follow_plans(&mut self, event: &FlightEvent, t_s: f64) -> Vec<Event> {
        match &event.kind {
            FlightEventKind::PlanFiled(volumes) => self.plans.file(&event.drones, volumes),
            FlightEventKind::PlanClosed => return self.plans.close(&event.drones, t_s),
            _ => {}
        }
        Vec::new()
    }

    /// The volumes of a drone's open flight plan.
    pub fn plan_of(&self, drone: DroneId) -> Option<&Arc<[PlanVolume]>> {
        self.plans.volumes_of(drone)
    }

    /// Adds the crossings of this tick to the events that are already `known`, and returns them
    /// all, sorted by time and numbered.
    pub fn tick(&mut self, tick: &Tick<'_>, known: Vec<Event>) -> Vec<Event> {
        let mut events = known;
        self.visits.tick(tick, &mut events);
        for rule in &mut self.rules {
            rule.tick(tick, &self.drones, &mut events);
        }
        self.plans.tick(tick, &mut events);
        self.drones = Arc::clone(tick.drones);
        // At equal times, the visits and encounters that a despawn ends come first, so that
        // `despawned` is a drone's last event. The sort is stable for all other ties.
        let is_later = |event: &Event| event.kind.cause() != Some(Cause::Despawned);
        events.sort_by(|one, other| {
            one.t_s.total_cmp(&other.t_s).then(is_later(one).cmp(&is_later(other)))
        });
        for event in &mut events {
            self.count += 1;
            event.n = self.count;
        }
        events
    }

    /// The encounters that have not ended, each with its closest approach so far.
    pub fn open_encounters(&self, roster: &Roster) -> Vec<OpenEncounter> {
        self.rules.iter().flat_map(|rule| rule.open_encounters(roster)).collect()
    }

    /// A warning for each rule that was abandoned because it had too many pairs.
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

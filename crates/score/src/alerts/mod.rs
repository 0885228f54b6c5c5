//! Grades alerts.
//!
//! Each subject, such as one drone in one zone, has a [`Timeline`]. While the mission is flown again,
//! it collects the true events and what each delivered report said. Afterward its alerts are matched
//! with its episodes. Only subjects that have an event or an alert are followed, so nothing is
//! searched for.

mod condition;
mod matching;
mod observations;
mod read;
mod shapes;
mod tally;
mod timeline;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use rayon::prelude::*;
use swarmtrack_answer_key::{Event, EventKind, KINDS};
use swarmtrack_input::Error;
use swarmtrack_run::Run;

pub(crate) use self::condition::zone_or_rule;
use self::condition::{Condition, Edge, Subject};
use self::observations::Observer;
pub(crate) use self::read::{AlertFile, MissionNames, read};
use self::shapes::Shapes;
use self::timeline::{Alert, Change, Timeline};
use crate::clock::Clock;
use crate::fleet::Fleet;
use crate::settings::Window;
use crate::{Key, Settings, refusal};

const ALWAYS_GRADED: [&str; 2] = ["zone_entered", "proximity_started"];

/// They take about 2 GB.
const MAX_EVENTS: usize = 5_000_000;

/// An alert fits a clock if by that clock it comes at most this long after its event.
const FITS_WITHIN_S: f64 = 15.0;

#[derive(Debug)]
pub(crate) struct AlertGrader {
    graded: BTreeSet<&'static str>,
    /// How many alerts had each kind that is not graded.
    ungraded: BTreeMap<String, u64>,
    unknown_kinds: BTreeMap<String, u64>,
    mission_names: MissionNames,
    shapes: Shapes,
    timelines: Vec<Timeline>,
    places: HashMap<Subject, usize>,
    event_count: usize,
    window: Window,
}

impl AlertFile {
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty() && self.unknown_kinds.is_empty()
    }

    /// The first of the clocks, unless the alerts fit the key's events far better by another. With
    /// the default `start_time`, both clocks begin at about the same instant.
    pub fn choose_clock<'a>(&self, key: &Key, clocks: &'a [Clock]) -> Result<&'a Clock, Error> {
        let fit = |clock: &Clock| {
            let fits = |row: &&read::AlertRow| {
                let t_s = clock.flight_s(row.time);
                key.has_event([row.kind, &row.drone, &row.name], (t_s - FITS_WITHIN_S, t_s + 1.0))
            };
            self.rows.iter().filter(fits).count()
        };
        let fitting = Clock::that_fit(clocks, "alerts", self.rows.iter().map(|row| row.time))?;
        Ok(match fitting[..] {
            [first, second] if 2 * fit(second) > 3 * fit(first) => second,
            _ => fitting[0],
        })
    }
}

impl AlertGrader {
    pub fn new(
        (file, mission_names): (AlertFile, MissionNames),
        (key, clock): (&Key, &Clock),
        settings: &Settings,
        fleet: &mut Fleet,
    ) -> Self {
        let graded = match settings.kinds.listed() {
            Some(kinds) => kinds.iter().copied().collect(),
            None => file.rows.iter().map(|row| row.kind).chain(ALWAYS_GRADED).collect(),
        };
        let mut grader = Self {
            graded,
            ungraded: BTreeMap::new(),
            unknown_kinds: file.unknown_kinds,
            mission_names,
            shapes: Shapes::new(key),
            timelines: Vec::new(),
            places: HashMap::new(),
            event_count: 0,
            window: settings.window,
        };
        for row in file.rows {
            if !grader.graded.contains(row.kind) {
                *grader.ungraded.entry(row.kind.into()).or_default() += 1;
                continue;
            }
            let (condition, edge) = Condition::of(row.kind);
            let drones = [&row.drone, row.other_drone.as_ref().unwrap_or(&row.drone)];
            let drones = drones.map(|name| fleet.number_of_name(name));
            grader.timeline(condition, drones, &row.name).alerts[edge as usize].push(Alert {
                row: row.number,
                t_s: clock.flight_s(row.time),
                position: None,
                is_explained: false,
                contradicted: None,
            });
        }
        for alerts in grader.timelines.iter_mut().flat_map(|timeline| &mut timeline.alerts) {
            alerts.sort_by(|one, other| one.t_s.total_cmp(&other.t_s));
        }
        grader
    }

    fn timeline(&mut self, condition: Condition, drones: [u32; 2], name: &str) -> &mut Timeline {
        let subject = Subject::new(condition, drones, self.shapes.names.number(name));
        let place = *self.places.entry(subject).or_insert_with(|| {
            self.timelines.push(Timeline::new(subject));
            self.timelines.len() - 1
        });
        &mut self.timelines[place]
    }

    fn grades(graded: &BTreeSet<&str>, condition: Condition, edge: Edge) -> bool {
        condition.kind(edge).is_some_and(|kind| graded.contains(kind))
    }

    /// Takes in the tick that a sector has just flown, before that tick's samples.
    pub fn note_tick(
        &mut self,
        (sector, run): (usize, &Run),
        events: &[Event],
        fleet: &mut Fleet,
    ) -> Result<(), Error> {
        // Every sector has all the zones.
        if sector == 0 {
            self.shapes.set_zones(run.zones(), run.tick_start_s(run.progress().ticks_flown - 1));
        }
        let grades_plans =
            Edge::BOTH.iter().any(|&it| Self::grades(&self.graded, Condition::OffPlan, it));
        for event in events {
            if grades_plans
                && matches!(event.kind, EventKind::PlanFiled { .. } | EventKind::PlanClosed {})
            {
                for &drone in &event.drones {
                    let number = fleet.number_of(sector, drone, run.roster());
                    self.shapes.set_plan(number, run.flight_plan(drone).cloned(), event.t_s);
                }
            }
            let Some(kind) = KINDS.iter().find(|&&kind| kind == event.kind.keyword()) else {
                continue;
            };
            let (condition, edge) = Condition::of(kind);
            if Edge::BOTH.iter().any(|&edge| Self::grades(&self.graded, condition, edge)) {
                let number = |&drone| fleet.number_of(sector, drone, run.roster());
                let mut drones: Vec<u32> = event.drones.iter().map(number).collect();
                if drones.is_empty() {
                    drones.push(fleet.number_of_name(""));
                }
                self.note_event(event, (condition, edge), &drones);
            }
        }
        if self.event_count > MAX_EVENTS {
            let message = format!(
                "the flight has over {MAX_EVENTS} events of the graded kinds; grade fewer kinds, \
                 one sector, or a shorter mission"
            );
            return Err(refusal("kinds", message));
        }
        Ok(())
    }

    fn note_event(&mut self, event: &Event, (condition, edge): (Condition, Edge), drones: &[u32]) {
        let (name, stated_position) = (zone_or_rule(&event.kind), event.kind.position());
        let can_be_shown = edge == Edge::Start || event.kind.cause().is_none();
        let change = Change {
            edge,
            t_s: event.t_s,
            stated_position,
            position: None,
            can_be_shown,
            shown: None,
        };
        for own in drones.chunks(if condition == Condition::TooClose { 2 } else { 1 }) {
            self.timeline(condition, [own[0], own[own.len() - 1]], name).add(change.clone());
            self.event_count += 1;
        }
    }

    /// Takes in the fleet's present sample. No report of a sample before `settled` is still to come.
    pub fn note_sample(&mut self, fleet: &Fleet, (settled_seq, settled_s): (u64, f64)) {
        let observer = Observer { fleet, shapes: &self.shapes, settled_seq };
        let (graded, window) = (&self.graded, self.window);
        let ends = graded.iter().map(|kind| Condition::of(kind)).filter(|it| it.1 == Edge::End);
        let with_graded_ends = Vec::from_iter(ends.map(|(condition, _)| condition));
        self.timelines.par_iter_mut().with_min_len(1024).for_each(|timeline| {
            let grades_ends = with_graded_ends.contains(&timeline.subject.condition);
            if timeline.needs_reports(settled_s, grades_ends) {
                timeline.advance(&observer, window);
            }
        });
    }
}

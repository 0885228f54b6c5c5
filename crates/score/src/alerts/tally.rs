//! Sums the timelines up into a score.

use std::collections::BTreeMap;

use glam::DVec3;
use swarmtrack_answer_key::to_thousandths;
use swarmtrack_geodesy::Geodetic;
use swarmtrack_run::coordinates;

use super::AlertGrader;
use super::condition::{Condition, Edge};
use super::matching::{Episode, Outcome, Role, match_alerts};
use super::timeline::Timeline;
use crate::clock::format_time;
use crate::fleet::Fleet;
use crate::report::{Mark, MarkKind};
use crate::score::{FalseAlert, Incident, KindScore, Miss, Spread, ratio};
use crate::{Key, Score};

struct Tally<'a> {
    grader: &'a AlertGrader,
    key: &'a Key,
    fleet: &'a Fleet,
    score: &'a mut Score,
    latencies_s: BTreeMap<&'static str, Vec<f64>>,
}

impl AlertGrader {
    /// Adds its results to the score, after the last sample.
    pub fn finish(mut self, key: &Key, fleet: &Fleet, score: &mut Score) {
        for timeline in &mut self.timelines {
            let position = fleet.drone(timeline.subject.drones[0]).position;
            timeline.finish(key.end_s(), position, self.window);
        }
        score.kinds = self.graded.iter().map(|&kind| (kind, KindScore::default())).collect();
        let mut tally = Tally { grader: &self, key, fleet, score, latencies_s: BTreeMap::new() };
        for timeline in &self.timelines {
            tally.count_unknown_names(timeline);
            Edge::BOTH.into_iter().for_each(|edge| tally.add(timeline, edge));
        }
        let mut latencies_s = tally.latencies_s;
        for (kind, it) in &mut score.kinds {
            it.expected = it.detected + it.missed + it.excused;
            it.recall = ratio(it.detected, it.detected + it.missed);
            it.precision = ratio(it.detected, it.detected + it.false_count);
            let mut own = latencies_s.remove(kind).unwrap_or_default();
            it.latency_s = Spread::of(&mut own);
            score.figures.latencies_s.extend(own);
        }
        score.misses.sort_by(|one, other| one.incident.t_s.total_cmp(&other.incident.t_s));
        score.false_alerts.sort_by(|one, other| one.incident.t_s.total_cmp(&other.incident.t_s));
        score.figures.zones = self.shapes.all_zones().cloned().collect();
        (score.unknown.kinds, score.ungraded.kinds) = (self.unknown_kinds, self.ungraded);
    }
}

impl Tally<'_> {
    fn add(&mut self, timeline: &Timeline, edge: Edge) {
        let graded = |kind: &&str| self.grader.graded.contains(kind);
        let Some(kind) = timeline.subject.condition.kind(edge).filter(graded) else { return };
        let (episodes, roles) = match_alerts(timeline, edge, self.key.end_s(), self.grader.window);
        episodes.iter().for_each(|episode| self.add_episode(timeline, kind, episode));
        for (alert, role) in timeline.alerts[edge as usize].iter().zip(roles) {
            let counts = self.score.kinds.entry(kind).or_default();
            match role {
                Role::OnTime => {}
                Role::Late => counts.late += 1,
                Role::Duplicate => counts.duplicates += 1,
                Role::Explained => counts.explained += 1,
                // The flight may have gone on after the key was taken.
                Role::False if self.key.stopped_s.is_some_and(|it| alert.t_s > it) => {
                    self.score.ungraded.after_key += 1;
                }
                Role::False => {
                    counts.false_count += 1;
                    let incident = self.incident(timeline, kind, alert.t_s, alert.position);
                    self.score.false_alerts.push(FalseAlert { incident, row: alert.row });
                    self.mark(MarkKind::False, kind, alert.t_s, alert.position);
                }
            }
        }
    }

    fn add_episode(&mut self, timeline: &Timeline, kind: &'static str, episode: &Episode) {
        let Episode { change, outcome, alert_s, .. } = *episode;
        let latency_s = alert_s.map(|alert_s| alert_s - change.t_s);
        let stated = change.stated_position.map(|[lon_deg, lat_deg, height_m]| {
            self.key.plan.frame.to_local(Geodetic { lat_deg, lon_deg, height_m })
        });
        let position = stated.or(change.position);
        let counts = self.score.kinds.entry(kind).or_default();
        let mark = match outcome {
            Outcome::Detected => {
                counts.detected += 1;
                self.latencies_s.entry(kind).or_default().extend(latency_s);
                MarkKind::Detected
            }
            Outcome::Excused => {
                counts.excused += 1;
                MarkKind::Excused
            }
            Outcome::Missed => {
                counts.missed += 1;
                let mut incident = self.incident(timeline, kind, change.t_s, position);
                incident.position = change.stated_position.or(incident.position);
                let seq = change.shown.map_or(0, |report| report.seq);
                let latency_s = latency_s.map(to_thousandths);
                self.score.misses.push(Miss { incident, seq, latency_s });
                MarkKind::Missed
            }
        };
        self.mark(mark, kind, change.t_s, position);
    }

    fn mark(&mut self, outcome: MarkKind, kind: &'static str, t_s: f64, position: Option<DVec3>) {
        let position = position.map(DVec3::truncate);
        self.score.figures.marks.push(Mark { outcome, kind, t_s, position });
    }

    fn incident(
        &self,
        Timeline { subject, .. }: &Timeline,
        kind: &'static str,
        t_s: f64,
        position: Option<DVec3>,
    ) -> Incident {
        let drone_count = if subject.condition == Condition::TooClose { 2 } else { 1 };
        let name_if = |condition| {
            (subject.condition == condition)
                .then(|| self.grader.shapes.names.text(subject.name).into())
        };
        Incident {
            kind,
            drones: subject.drones[..drone_count]
                .iter()
                .map(|&it| self.fleet.name(it).into())
                .collect(),
            zone: name_if(Condition::InZone),
            name: name_if(Condition::TooClose),
            t_s: to_thousandths(t_s),
            time: format_time(self.key.plan.start_unix_ms as f64 / 1e3 + t_s),
            position: position.map(|it| coordinates(&self.key.plan.frame, it)),
        }
    }

    fn count_unknown_names(&mut self, Timeline { subject, alerts, changes, .. }: &Timeline) {
        let count = alerts.iter().map(Vec::len).sum::<usize>() as u64;
        if count == 0 || !changes.is_empty() {
            return;
        }
        let add = |counts: &mut BTreeMap<String, u64>, name: &str| {
            *counts.entry(name.into()).or_default() += count;
        };
        let (unknown, known) = (&mut self.score.unknown, &self.grader.mission_names);
        let [one, other] = subject.drones;
        for drone in [one].into_iter().chain((other != one).then_some(other)) {
            if self.fleet.drone(drone).position.is_none() {
                add(&mut unknown.drones, self.fleet.name(drone));
            }
        }
        let name = self.grader.shapes.names.text(subject.name);
        match subject.condition {
            Condition::InZone if !known.zones.contains(name) => add(&mut unknown.zones, name),
            Condition::TooClose if !known.rules.contains(name) => add(&mut unknown.rules, name),
            _ => {}
        }
    }
}

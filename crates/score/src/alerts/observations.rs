//! What the reports that go out with one sample tell a platform about one subject.

use std::collections::BTreeMap;

use super::condition::{Condition, Edge, Subject};
use super::shapes::{Shapes, Verdict};
use crate::fleet::{Fleet, Report};

/// What one report says about a subject. For an encounter it takes two reports, and for a lost link
/// the absence of one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Observation {
    pub seq: u64,
    /// When it was taken.
    pub sample_s: f64,
    /// What its timestamp says.
    pub stamp_s: f64,
    pub delivered_s: f64,
    pub verdict: Verdict,
    /// False if a correct platform may discard it, so that it obliges none to raise an alert.
    pub is_reliable: bool,
    /// Whether the true position would have given another verdict.
    pub is_wrong: bool,
}

impl Observation {
    fn of(report: &Report, fleet: &Fleet, verdict: Verdict) -> Self {
        Self {
            seq: report.seq,
            sample_s: report.sample_s,
            stamp_s: report.stamp_s,
            delivered_s: fleet.t_s,
            verdict,
            is_reliable: report.is_identified && !report.is_swapped,
            is_wrong: false,
        }
    }

    /// The side of the condition that it shows beyond doubt.
    pub fn shows(&self) -> Option<Edge> {
        match self.verdict {
            Verdict::Holds if self.is_reliable => Some(Edge::Start),
            Verdict::DoesNotHold if self.is_reliable => Some(Edge::End),
            _ => None,
        }
    }

    pub fn is_late(&self) -> bool {
        self.delivered_s > self.sample_s
    }

    /// Whether it could lead a correct platform to an alert that matches no episode.
    pub fn can_mislead(&self) -> bool {
        self.is_wrong || self.shows().is_none() || self.is_late() || self.stamp_s != self.sample_s
    }
}

/// The reports of a pair that wait for the other drone's report of the same sample. The key is the
/// sample's number, and which of the two drones it is.
pub(crate) type Unpaired = BTreeMap<(u64, usize), Report>;

/// The present sample, with all that is needed to read it.
pub(crate) struct Observer<'a> {
    pub fleet: &'a Fleet,
    pub shapes: &'a Shapes,
    /// Every report of an earlier sample than this has been delivered or lost.
    pub settled_seq: u64,
}

impl Observer<'_> {
    /// Calls `note` with each observation, in order of delivery. `is_true` says whether the
    /// condition really holds at the present sample.
    pub fn observe(
        &self,
        subject: &Subject,
        unpaired: &mut Unpaired,
        is_true: bool,
        mut note: impl FnMut(Observation),
    ) {
        let reports = self.fleet.delivered(subject.drones[0]);
        match subject.condition {
            Condition::TooClose => self.observe_pair(subject, unpaired, note),
            Condition::LinkLost => {
                self.silence(subject.drones[0], is_true).into_iter().for_each(note)
            }
            Condition::Event(_) => {
                reports.iter().for_each(|it| note(Observation::of(it, self.fleet, Verdict::Holds)));
            }
            _ => {
                for report in reports {
                    let judge = |position| self.shapes.judge(subject, report, position);
                    let verdict = judge(report.position);
                    let is_wrong = verdict == Verdict::Holds
                        && report.position != report.true_position
                        && judge(report.true_position) != verdict;
                    note(Observation { is_wrong, ..Observation::of(report, self.fleet, verdict) });
                }
            }
        }
    }

    /// A platform cannot miss a drone that it has never heard.
    fn silence(&self, drone: u32, is_lost: bool) -> Option<Observation> {
        let (reports, Fleet { seq, t_s, .. }) = (self.fleet.delivered(drone), self.fleet);
        let is_silent = !reports.iter().any(|report| report.is_identified);
        (!is_silent || self.fleet.drone(drone).held.is_some()).then_some(Observation {
            seq: *seq,
            sample_s: *t_s,
            stamp_s: *t_s,
            delivered_s: *t_s,
            verdict: Verdict::of(is_silent),
            is_reliable: reports.is_empty() == is_silent,
            is_wrong: is_silent != is_lost,
        })
    }

    fn observe_pair(
        &self,
        subject: &Subject,
        unpaired: &mut Unpaired,
        mut note: impl FnMut(Observation),
    ) {
        while let Some(oldest) = unpaired.first_entry().filter(|it| it.key().0 < self.settled_seq) {
            oldest.remove();
        }
        let reports = subject.drones.map(|drone| self.fleet.delivered(drone));
        if let [[one], [other]] = reports
            && one.seq == other.seq
        {
            return note(self.compare(subject, [one, other]));
        }
        let drones = subject.drones.map(|drone| self.fleet.drone(drone));
        for (side, other_side) in [(0, 1), (1, 0)] {
            // A platform that compares the last positions that it has now mixes two samples.
            let fresh = reports[other_side];
            let held = drones[other_side].held.iter().flatten();
            let known = held.chain(fresh.last()).chain(fresh.iter().max_by_key(|it| it.seq));
            let known = Vec::from_iter(known.filter(|_| drones[other_side].is_present));
            for report in reports[side] {
                for other in known.iter().filter(|other| other.seq != report.seq) {
                    note(Observation {
                        is_reliable: false,
                        ..self.compare(subject, [report, other])
                    });
                }
                match unpaired.remove(&(report.seq, other_side)) {
                    Some(other) => note(self.compare(subject, [report, &other])),
                    None => _ = unpaired.insert((report.seq, side), *report),
                }
            }
        }
    }

    fn compare(&self, subject: &Subject, [one, other]: [&Report; 2]) -> Observation {
        let judge = |offset| self.shapes.judge_pair(subject.name, [one, other], offset);
        let verdict = judge(other.position - one.position);
        let [first, second] = [one, other].map(|it| Observation::of(it, self.fleet, verdict));
        Observation {
            is_reliable: first.is_reliable && second.is_reliable,
            is_wrong: judge(other.true_position - one.true_position) != verdict,
            stamp_s: if one.stamp_s == one.sample_s { other.stamp_s } else { one.stamp_s },
            ..first
        }
    }
}

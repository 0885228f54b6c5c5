//! All that is known about one subject: what truly happened, what the reports showed of it, and
//! what the platform raised.

use glam::DVec3;

use super::condition::{Condition, Edge, Subject};
use super::observations::{Observation, Observer, Unpaired};
use super::shapes::Verdict;
use crate::settings::Window;

/// Times within this of each other are equal, whatever the rounding of their sums.
pub(crate) const SAME_TIME_S: f64 = 1e-6;

/// A report, by its sample and its delivery.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Evidence {
    pub seq: u64,
    pub sample_s: f64,
    pub delivered_s: f64,
}

/// An event of the answer key. Reports can show it until the subject's next change.
#[derive(Clone, Debug)]
pub(crate) struct Change {
    pub edge: Edge,
    pub t_s: f64,
    /// Longitude, latitude and height, if the event states them.
    pub stated_position: Option<[f64; 3]>,
    /// Where its first drone was at the next sample.
    pub position: Option<DVec3>,
    /// False for an end that no drone flew, such as that of a zone that was removed.
    pub can_be_shown: bool,
    /// The first delivered report that showed it.
    pub shown: Option<Evidence>,
}

#[derive(Clone, Debug)]
pub(crate) struct Alert {
    /// Its row in the platform's file.
    pub row: u64,
    pub t_s: f64,
    /// Where its first drone was at the next sample.
    pub position: Option<DVec3>,
    /// Whether a spoiled report could have caused it.
    pub is_explained: bool,
    /// The first delivered report, taken after the alert, that showed the opposite. Until then a
    /// platform has no reason to raise the alert again.
    pub contradicted: Option<Evidence>,
}

#[derive(Debug)]
pub(crate) struct Timeline {
    pub subject: Subject,
    /// In order of time.
    pub changes: Vec<Change>,
    /// For each edge, in order of time.
    pub alerts: [Vec<Alert>; 2],
    /// How many of the first alerts of each edge have a position, and are contradicted.
    located: [usize; 2],
    contradicted: [usize; 2],
    /// Set while a platform may think that the condition holds: the newest sample that said so.
    believed_s: Option<f64>,
    unpaired: Unpaired,
    /// How many starts have not ended. A link can be lost in a blackout and by a failure at once.
    open_starts: u32,
}

impl Timeline {
    pub fn new(subject: Subject) -> Self {
        let (changes, alerts, unpaired) = Default::default();
        let (located, contradicted) = ([0; 2], [0; 2]);
        Self {
            subject,
            changes,
            alerts,
            located,
            contradicted,
            believed_s: None,
            unpaired,
            open_starts: 0,
        }
    }

    /// Adds the next event of the answer key, unless another cause keeps the condition as it is.
    pub fn add(&mut self, change: Change) {
        let was_open = self.open_starts > 0;
        self.open_starts = match change.edge {
            Edge::Start => self.open_starts.saturating_add(1),
            Edge::End => self.open_starts.saturating_sub(1),
        };
        if !self.subject.condition.is_state() || was_open != (self.open_starts > 0) {
            self.changes.push(change);
        }
    }

    /// Whether reports that were taken from `settled_s` on can still change its grade.
    pub fn needs_reports(&self, settled_s: f64, grades_ends: bool) -> bool {
        let is_open = |last: &Change| {
            let can_be_shown = last.can_be_shown && (last.edge == Edge::Start || grades_ends);
            (can_be_shown && last.shown.is_none()) || last.t_s >= settled_s
        };
        self.alerts.iter().any(|alerts| !alerts.is_empty())
            || self.subject.condition == Condition::LinkLost
            || self.changes.last().is_some_and(is_open)
    }

    /// Takes in the reports that go out with the present sample.
    pub fn advance(&mut self, observer: &Observer, window: Window) {
        let now_s = observer.fleet.t_s;
        self.locate(now_s, observer.fleet.drone(self.subject.drones[0]).position);
        let is_true = self.subject.condition == Condition::LinkLost
            && self.change_at(now_s).is_some_and(|at| self.changes[at].edge == Edge::Start);
        let (subject, mut unpaired) = (self.subject, std::mem::take(&mut self.unpaired));
        observer.observe(&subject, &mut unpaired, is_true, |it| self.note(&it, window));
        self.unpaired = unpaired;
    }

    /// Closes the timeline after the last sample.
    pub fn finish(&mut self, end_s: f64, position: Option<DVec3>, window: Window) {
        self.locate(f64::INFINITY, position);
        if self.subject.condition == Condition::LinkLost {
            self.end_silence(end_s, window);
            // Every drone falls silent when the flight ends.
            let starts = self.alerts[Edge::Start as usize].iter_mut();
            starts.for_each(|alert| alert.is_explained |= alert.t_s >= end_s);
        }
    }

    fn locate(&mut self, now_s: f64, position: Option<DVec3>) {
        let unplaced = self.changes.iter_mut().rev().take_while(|it| it.position.is_none());
        unplaced.for_each(|change| change.position = position);
        for (alerts, located) in self.alerts.iter_mut().zip(&mut self.located) {
            while let Some(alert) = alerts.get_mut(*located).filter(|it| it.t_s <= now_s) {
                alert.position = position;
                *located += 1;
            }
        }
    }

    fn change_at(&self, t_s: f64) -> Option<usize> {
        self.changes.partition_point(|change| change.t_s <= t_s + SAME_TIME_S).checked_sub(1)
    }

    fn note(&mut self, observation: &Observation, window: Window) {
        let Observation { seq, sample_s, delivered_s, .. } = *observation;
        let evidence = Evidence { seq, sample_s, delivered_s };
        if let Some(edge) = observation.shows() {
            if (self.subject.condition, edge) == (Condition::LinkLost, Edge::End) {
                self.end_silence(delivered_s, window);
            }
            self.show(edge, evidence);
            self.contradict(edge.opposite(), evidence);
        }
        if self.subject.condition.is_state() {
            self.explain_alerts(observation, window);
        }
    }

    fn show(&mut self, edge: Edge, evidence: Evidence) {
        let Some(at) = self.change_at(evidence.sample_s) else { return };
        let (before, [change, ..]) = self.changes.split_at_mut(at) else { return };
        if change.edge != edge || change.shown.is_some() || !change.can_be_shown {
            return;
        }
        // A platform cannot see the end of what it never saw begin.
        let last_shown = || before.iter().rev().find(|it| it.shown.is_some()).map(|it| it.edge);
        if edge == Edge::Start || last_shown() == Some(Edge::Start) {
            change.shown = Some(evidence);
        }
    }

    /// A platform may take the whole window to decide that a link is lost, so a shorter silence
    /// shows nothing.
    fn end_silence(&mut self, now_s: f64, window: Window) {
        if let Some(lost) = self.changes.iter_mut().rev().find(|it| it.edge == Edge::Start) {
            lost.shown.take_if(|shown| now_s - shown.delivered_s <= window.within_s);
        }
    }

    fn contradict(&mut self, edge: Edge, evidence: Evidence) {
        let (alerts, count) =
            (&mut self.alerts[edge as usize], &mut self.contradicted[edge as usize]);
        while let Some(alert) = alerts.get_mut(*count).filter(|it| it.t_s < evidence.sample_s) {
            alert.contradicted = Some(evidence);
            *count += 1;
        }
    }

    fn explain_alerts(&mut self, observation: &Observation, window: Window) {
        let Observation { sample_s, verdict, .. } = *observation;
        let may_hold = verdict != Verdict::DoesNotHold;
        if may_hold && observation.can_mislead() {
            self.explain(Edge::Start, observation, window);
        }
        // A platform that sorts a late report into its history may find an end right after it.
        let may_end = self.believed_s.is_some() && verdict != Verdict::Holds;
        if may_end || (may_hold && observation.is_late()) {
            self.explain(Edge::End, observation, window);
        }
        if may_hold {
            self.believed_s = Some(self.believed_s.map_or(sample_s, |it| it.max(sample_s)));
        } else if observation.is_reliable {
            self.believed_s.take_if(|believed_s| *believed_s <= sample_s);
        }
    }

    /// An alert may carry the time at which it was raised, or the report's own timestamp.
    fn explain(&mut self, edge: Edge, observation: &Observation, window: Window) {
        let Observation { sample_s, stamp_s, delivered_s, .. } = *observation;
        let alerts = &mut self.alerts[edge as usize];
        for (from_s, until_s) in [(sample_s, delivered_s), (stamp_s, stamp_s)] {
            let first = alerts.partition_point(|it| it.t_s < from_s - window.early_s - SAME_TIME_S);
            let last_s = until_s + window.within_s + SAME_TIME_S;
            for alert in alerts[first..].iter_mut().take_while(|it| it.t_s <= last_s) {
                alert.is_explained = true;
            }
        }
    }
}

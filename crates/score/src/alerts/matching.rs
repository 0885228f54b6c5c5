//! Pairs the alerts of one subject and kind with its episodes.

use super::condition::Edge;
use super::timeline::{Alert, Change, SAME_TIME_S, Timeline};
use crate::settings::Window;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Detected,
    Missed,
    Excused,
}

#[derive(Debug)]
pub(crate) struct Episode<'a> {
    pub change: &'a Change,
    pub outcome: Outcome,
    /// When its alert came, whether on time or late.
    pub alert_s: Option<f64>,
    /// The last time for its alert.
    deadline_s: f64,
    /// The last time for a duplicate.
    last_s: f64,
}

/// What became of an alert.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    OnTime,
    Late,
    Duplicate,
    Explained,
    False,
}

/// The episodes of one edge, and the role of each of that edge's alerts.
pub(crate) fn match_alerts(
    timeline: &Timeline,
    edge: Edge,
    end_s: f64,
    window: Window,
) -> (Vec<Episode<'_>>, Vec<Role>) {
    let alerts = &timeline.alerts[edge as usize];
    let mut episodes = episodes_of(timeline, edge, end_s, window);
    let opens_s = |episode: &Episode| episode.change.t_s - window.early_s - SAME_TIME_S;
    let first_alert = |episode: &Episode| alerts.partition_point(|it| it.t_s < opens_s(episode));
    let mut roles = vec![Role::False; alerts.len()];

    // Where windows overlap, taking the earliest deadline first detects the most episodes. Those
    // that a report showed come before those that would be excused anyway.
    let mut order = Vec::from_iter(episodes.iter_mut());
    order.sort_by(|one, other| {
        let is_optional = |episode: &Episode| episode.change.shown.is_none();
        is_optional(one).cmp(&is_optional(other)).then(one.deadline_s.total_cmp(&other.deadline_s))
    });
    for episode in order {
        let first = first_alert(episode);
        let mut in_window =
            (first..alerts.len()).take_while(|&at| alerts[at].t_s <= episode.deadline_s);
        if let Some(at) = in_window.find(|&at| roles[at] == Role::False) {
            roles[at] = Role::OnTime;
            (episode.outcome, episode.alert_s) = (Outcome::Detected, Some(alerts[at].t_s));
        } else if timeline.subject.condition.is_state()
            && first.checked_sub(1).is_some_and(|at| still_stands(&alerts[at], episode.change))
        {
            episode.outcome = Outcome::Excused;
        }
    }

    // The episodes so far that still lack an alert, and the last time that is during any.
    let (mut waiting, mut begun, mut during_until_s) = (Vec::new(), 0, f64::NEG_INFINITY);
    for (alert, role) in alerts.iter().zip(&mut roles).filter(|(_, role)| **role == Role::False) {
        while let Some(episode) = episodes.get(begun).filter(|it| opens_s(it) <= alert.t_s) {
            waiting.extend(episode.alert_s.is_none().then_some(begun));
            during_until_s = during_until_s.max(episode.last_s);
            begun += 1;
        }
        let is_during = alert.t_s <= during_until_s;
        *role = match waiting.last() {
            Some(&at) if alert.t_s <= episodes[at].last_s || !(is_during || alert.is_explained) => {
                episodes[at].alert_s = Some(alert.t_s);
                waiting.pop();
                Role::Late
            }
            _ if is_during => Role::Duplicate,
            _ if alert.is_explained => Role::Explained,
            _ => Role::False,
        };
    }
    (episodes, roles)
}

fn episodes_of(timeline: &Timeline, edge: Edge, end_s: f64, window: Window) -> Vec<Episode<'_>> {
    let lasts = edge == Edge::Start && timeline.subject.condition.is_state();
    let changes = timeline.changes.iter().enumerate().filter(|(_, change)| change.edge == edge);
    let episodes = changes.map(|(at, change)| {
        let next_s = timeline.changes.get(at + 1).map_or(end_s, |next| next.t_s);
        let ends_s = if lasts { next_s } else { change.t_s };
        let shown_s = change.shown.map_or(ends_s, |report| report.delivered_s);
        Episode {
            change,
            outcome: if change.shown.is_some() { Outcome::Missed } else { Outcome::Excused },
            alert_s: None,
            deadline_s: shown_s + window.within_s + SAME_TIME_S,
            last_s: shown_s.max(ends_s) + window.within_s + SAME_TIME_S,
        }
    });
    episodes.collect()
}

/// Whether the platform had already raised this alert, and no report had shown otherwise since.
/// That happens when noise shows an entry early, or when no report falls between two visits.
fn still_stands(alert: &Alert, change: &Change) -> bool {
    alert.contradicted.zip(change.shown).is_none_or(|(contradiction, shown)| {
        contradiction.delivered_s >= shown.delivered_s || contradiction.sample_s > shown.sample_s
    })
}

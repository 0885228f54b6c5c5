//! The result of grading, as the JSON report has it.

use std::collections::BTreeMap;

use serde::Serialize;
use swarmtrack_answer_key::to_thousandths;
use swarmtrack_input::quote;
use utoipa::ToSchema;

use crate::report::Figures;

/// A warning names this many of the unknown words.
const NAMED_IN_WARNINGS: usize = 5;

/// How well a platform did.
#[derive(Debug, Default, Serialize, ToSchema)]
pub struct Score {
    /// Whether every graded kind has at least `min_recall` and `min_precision`.
    pub passed: bool,
    /// For each graded kind of event. It is empty without alerts.
    #[schema(value_type = BTreeMap<String, KindScore>)]
    pub(crate) kinds: BTreeMap<&'static str, KindScore>,
    /// In order of time.
    pub(crate) misses: Vec<Miss>,
    /// In order of time.
    pub(crate) false_alerts: Vec<FalseAlert>,
    /// Only if tracks were given. They never affect `passed`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub(crate) tracks: Option<TrackScore>,
    /// The words in the alerts that the flight does not have.
    pub(crate) unknown: UnknownNames,
    /// The alerts that were understood, but not graded.
    pub(crate) ungraded: UngradedAlerts,
    /// The clock by which the alerts' times were read: `mission` or `wall`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>, nullable = false)]
    pub(crate) clock: Option<&'static str>,
    /// What was accepted but may not be what was meant.
    pub warnings: Vec<String>,
    #[serde(skip)]
    pub(crate) figures: Figures,
}

/// The grade for one kind of event.
#[derive(Debug, Default, Serialize, ToSchema)]
pub struct KindScore {
    /// Whether it has at least `min_recall` and `min_precision`.
    pub passed: bool,
    /// All its episodes: detected, missed and excused.
    pub expected: u64,
    /// Episodes with an alert on time.
    pub detected: u64,
    /// Episodes without one, though a delivered report showed them.
    pub missed: u64,
    /// Episodes without one that no delivered report showed.
    pub excused: u64,
    /// Alerts that came after their episode's window.
    pub late: u64,
    /// Further alerts during an episode.
    pub duplicates: u64,
    /// Alerts that match no episode, but that a spoiled report explains.
    pub explained: u64,
    /// Alerts that match no episode, and that no spoiled report explains.
    #[serde(rename = "false")]
    pub false_count: u64,
    /// detected / (detected + missed), or null for 0 / 0.
    #[schema(required)]
    pub recall: Option<f64>,
    /// detected / (detected + false), or null for 0 / 0.
    #[schema(required)]
    pub precision: Option<f64>,
    /// From the true start of each detected episode to its alert, in flight seconds.
    pub latency_s: Spread,
}

/// Percentiles by nearest rank. They are null if there are no values.
#[derive(Clone, Copy, Debug, Default, Serialize, ToSchema)]
pub struct Spread {
    /// The median.
    #[schema(required)]
    pub p50: Option<f64>,
    /// The 95th percentile.
    #[schema(required)]
    pub p95: Option<f64>,
    /// The greatest.
    #[schema(required)]
    pub max: Option<f64>,
}

/// What an episode or an alert is about.
#[derive(Debug, Serialize, ToSchema)]
pub struct Incident {
    /// The kind of event.
    #[schema(value_type = String)]
    pub kind: &'static str,
    /// One drone, or the two of an encounter.
    pub drones: Vec<String>,
    /// For a zone event.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub zone: Option<String>,
    /// For a proximity event: the rule's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub name: Option<String>,
    /// Since the mission's start.
    pub t_s: f64,
    /// The same instant by the mission's clock.
    pub time: String,
    /// The true longitude, latitude and height above the ellipsoid. Null for a drone that had not appeared.
    #[schema(required, value_type = Option<Vec<f64>>, min_items = 3, max_items = 3)]
    pub position: Option<[f64; 3]>,
}

/// An episode that a delivered report showed, and that had no alert on time.
#[derive(Debug, Serialize, ToSchema)]
pub struct Miss {
    /// Its start.
    #[serde(flatten)]
    pub incident: Incident,
    /// The sample of the first delivered report that showed it.
    pub seq: u64,
    /// Only if its alert came late: how long after the start.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub latency_s: Option<f64>,
}

/// An alert that matches no episode, and that no spoiled report explains.
#[derive(Debug, Serialize, ToSchema)]
pub struct FalseAlert {
    /// What it claims.
    #[serde(flatten)]
    pub incident: Incident,
    /// Its line in a CSV file, or its position among JSON objects, from 1.
    pub row: u64,
}

/// How well the stored positions follow the true ones, by CLEAR MOT and IDF1.
#[derive(Debug, Default, Serialize, ToSchema)]
pub struct TrackScore {
    /// The share of true positions that a stored one matches.
    #[schema(required)]
    pub completeness: Option<f64>,
    /// The distance between matched positions. It is horizontal where no height was stored.
    pub error_m: Spread,
    /// How often a drone is matched to another id than the last time.
    pub id_switches: u64,
    /// Stored positions that match no drone.
    pub ghosts: u64,
    /// 1 − (unmatched true positions + ghosts + id switches) / true positions.
    #[schema(required)]
    pub mota: Option<f64>,
    /// The F1 score of positions, under the best one-to-one pairing of ids with drones.
    #[schema(required)]
    pub idf1: Option<f64>,
    /// The true positions of the flocks that were sent, one for each drone and sample.
    pub true_positions: u64,
    /// The rows that were graded.
    pub stored_positions: u64,
    /// Further rows of one id at one sample. Only the nearest in time is graded.
    pub repeats: u64,
    /// Rows from before or after the flight.
    pub outside_flight: u64,
    /// Rows without a time, an id, a latitude or a longitude.
    pub incomplete: u64,
}

/// Each unknown word, with the number of alerts that have it.
#[derive(Debug, Default, Serialize, ToSchema)]
pub struct UnknownNames {
    /// These alerts are not graded.
    pub kinds: BTreeMap<String, u64>,
    /// These alerts are false.
    pub drones: BTreeMap<String, u64>,
    /// These alerts are false.
    pub zones: BTreeMap<String, u64>,
    /// The names of proximity rules. These alerts are false.
    pub rules: BTreeMap<String, u64>,
}

/// Alerts that were understood, but not graded.
#[derive(Debug, Default, Serialize, ToSchema)]
pub struct UngradedAlerts {
    /// How many had each kind that the setting `kinds` leaves out.
    pub kinds: BTreeMap<String, u64>,
    /// How many match nothing and are later than the key of a flight that had not ended.
    pub after_key: u64,
}

pub(crate) fn ratio(part: u64, whole: u64) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

impl Spread {
    /// It reorders the values.
    pub(crate) fn of<T: Copy + Into<f64>>(values: &mut [T]) -> Self {
        let [p50, p95, max] = [50, 95, 100].map(|percent| {
            let rank = (values.len() * percent).div_ceil(100).checked_sub(1)?;
            let by_size = |one: &T, other: &T| (*one).into().total_cmp(&(*other).into());
            // Adding zero turns -0 into 0.
            Some(to_thousandths((*values.select_nth_unstable_by(rank, by_size).1).into()) + 0.0)
        });
        Self { p50, p95, max }
    }
}

impl Score {
    /// A sentence for each kind that did not pass.
    pub fn failures(&self) -> impl Iterator<Item = String> {
        let failed = self.kinds.iter().filter(|(_, it)| !it.passed);
        failed.map(|(kind, it)| format!("{kind}: {}", it.summary()))
    }

    /// Warns of the alerts that were counted, but could not be graded as they stand.
    pub(crate) fn warn_of_leftovers(&mut self) {
        let UnknownNames { kinds, drones, zones, rules } = &self.unknown;
        for (counts, what, consequence) in [
            (kinds, "kinds of event", "are not graded; the setting kind_names translates them"),
            (drones, "drones", "count as false"),
            (zones, "zones", "count as false"),
            (rules, "proximity rules", "count as false"),
        ] {
            if counts.is_empty() {
                continue;
            }
            let mut names =
                Vec::from_iter(counts.keys().take(NAMED_IN_WARNINGS).map(|it| quote(it)));
            names.extend((counts.len() > names.len()).then(|| "…".into()));
            let (count, names) = (counts.values().sum::<u64>(), names.join(", "));
            self.warnings
                .push(format!("alerts: {count} with unknown {what} ({names}) {consequence}"));
        }
        if let count @ 1.. = self.ungraded.after_key {
            self.warnings.push(format!(
                "alerts: {count} later than the key are not graded; take the key after the alerts"
            ));
        }
    }
}

impl KindScore {
    pub(crate) fn summary(&self) -> String {
        let Self { detected, missed, late, false_count, .. } = self;
        format!("{detected} detected, {missed} missed, {late} late, {false_count} false")
    }
}

impl Incident {
    /// Such as `a-1 and b-1, near_miss`.
    pub(crate) fn subject(&self) -> String {
        let drones = self.drones.join(" and ");
        match self.zone.as_ref().or(self.name.as_ref()) {
            Some(name) => format!("{drones}, {name}"),
            None => drones,
        }
    }
}

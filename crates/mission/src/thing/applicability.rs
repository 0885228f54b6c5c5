//! When a published zone is in force: ED-318's `limitedApplicability` and ED-269's `applicability`.

use std::ops::Range;

use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value as Json;
use swarmtrack_input::{Field, Object, Value, spells};

use crate::to_json;

const DAY_S: f64 = 86_400.0;

/// How long into a mission daily schedules are followed. An endless one has to stop somewhere, and
/// its replay must agree with it, so this does not depend on the duration.
pub(super) const SCHEDULED_S: f64 = 7.0 * DAY_S;

/// Each day's bit. Monday's is the lowest.
const DAYS: &[(&str, u8)] = &[
    ("MON", 1),
    ("TUE", 2),
    ("WED", 4),
    ("THU", 8),
    ("FRI", 16),
    ("SAT", 32),
    ("SUN", 64),
    ("ANY", 127),
];

/// A Feature's times as they were written, for the resolved mission.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Times(Box<Json>);

impl Times {
    pub const KEY: &str = "limitedApplicability";

    /// The times of a Feature, unless it is always in force.
    pub fn of(feature: &Field) -> Option<Self> {
        written(feature).map(|times| Self(to_json(times.value()).into()))
    }
}

/// The property with a Feature's times, unless the Feature is always in force.
pub(super) fn written<'a>(feature: &Field<'a>) -> Option<Field<'a>> {
    let properties = feature.value().member("properties")?;
    let (key, times) = [Times::KEY, "applicability"]
        .into_iter()
        .find_map(|key| Some((key, properties.member(key).filter(|it| !is_blank(it))?)))?;
    let has = |period: &Value, keys: &[&str]| {
        keys.iter().any(|key| period.member(key).is_some_and(|it| !is_blank(it)))
    };
    let is_limited = |period: &Value| {
        has(period, &["schedule", "dailyPeriod"])
            || (!is_permanent(period) && has(period, &["startDateTime", "endDateTime"]))
    };
    let periods = if let Value::List(all) = times { &all[..] } else { std::slice::from_ref(times) };
    let is_timed = periods.iter().all(is_limited);
    is_timed.then(|| feature.child("properties", properties).child(key, times))
}

fn is_blank(value: &Value) -> bool {
    match value {
        Value::Text(text) => text.trim().is_empty(),
        Value::List(items) => items.is_empty(),
        other => *other == Value::Null,
    }
}

fn is_permanent(period: &Value) -> bool {
    match period.member("permanent") {
        Some(Value::Text(word)) => spells(word, "yes"),
        other => other == Some(&Value::Bool(true)),
    }
}

/// The stretches of a mission in which a Feature is in force.
#[derive(Debug, Default)]
pub(super) struct Applicability {
    /// In seconds from the start, in any order. They may overlap, or be empty.
    pub windows: Vec<Range<f64>>,
    /// Whether a time of day is given by the sun, and was widened to midnight.
    pub follows_the_sun: bool,
    /// Whether a daily schedule goes on past [`SCHEDULED_S`].
    pub outlasts_schedule: bool,
}

impl Applicability {
    pub fn read(times: &Field, start_unix_ms: i64) -> Option<Self> {
        const NAMES: &[&str] = &["startDateTime", "endDateTime", "schedule", "dailyPeriod"];
        let mut all = Self::default();
        for field in one_or_many(times) {
            let period = field.open_object(NAMES)?;
            let date_s = |name, otherwise_s| match stated(&period, name) {
                Some(date) if !is_permanent(field.value()) => {
                    read_date_ms(&date).map(|unix_ms| (unix_ms - start_unix_ms) as f64 / 1000.0)
                }
                _ => Some(otherwise_s),
            };
            let dates = date_s("startDateTime", 0.0)?..date_s("endDateTime", f64::INFINITY)?;
            let Some(schedule) = stated(&period, "schedule").or(stated(&period, "dailyPeriod"))
            else {
                all.windows.push(dates);
                continue;
            };
            for daily in one_or_many(&schedule) {
                all.add_daily(&daily, &dates, start_unix_ms)?;
            }
            all.outlasts_schedule |= dates.end > SCHEDULED_S;
            all.windows.push(dates.start.max(SCHEDULED_S)..dates.end);
        }
        Some(all)
    }

    fn add_daily(&mut self, field: &Field, dates: &Range<f64>, start_unix_ms: i64) -> Option<()> {
        let daily =
            field.open_object(&["day", "startTime", "endTime", "startEvent", "endEvent"])?;
        let days = match stated(&daily, "day") {
            Some(days) => {
                one_or_many(&days).iter().try_fold(0, |all, day| Some(all | day.keyword(DAYS)?))?
            }
            None => u8::MAX,
        };
        let mut time_s = |name, event, midnight_s| match stated(&daily, name) {
            Some(time) => read_time_s(&time),
            None => {
                self.follows_the_sun |= stated(&daily, event).is_some();
                Some(midnight_s)
            }
        };
        let from_s = time_s("startTime", "startEvent", 0.0)?;
        let until_s = time_s("endTime", "endEvent", DAY_S)?;
        let until_s = if until_s <= from_s { until_s + DAY_S } else { until_s };
        let today = start_unix_ms.div_euclid(86_400_000);
        // An offset and a night's span can each bring in another day's hours.
        for day in today - 3..=today + (SCHEDULED_S / DAY_S) as i64 + 1 {
            // The first of January 1970 was a Thursday.
            if days & (1 << (day + 3).rem_euclid(7)) != 0 {
                let midnight_s = (day * 86_400_000 - start_unix_ms) as f64 / 1000.0;
                let (start_s, end_s) = (midnight_s + from_s, midnight_s + until_s);
                self.windows.push(start_s.max(dates.start)..end_s.min(dates.end));
            }
        }
        Some(())
    }
}

fn stated<'a>(object: &Object<'a>, name: &str) -> Option<Field<'a>> {
    object.get(name).filter(|field| !is_blank(field.value()))
}

/// Publishers leave out the list around a single item.
fn one_or_many<'a>(field: &Field<'a>) -> Vec<Field<'a>> {
    match field.value() {
        Value::List(_) => field.list().into_iter().flatten().collect(),
        _ => vec![field.clone()],
    }
}

/// Both standards count in UTC, so that is the zone of a time that names none.
fn in_utc(text: &str) -> Option<Timestamp> {
    ["", "Z", "T00:00Z"].iter().find_map(|ending| format!("{text}{ending}").parse().ok())
}

fn read_date_ms(field: &Field) -> Option<i64> {
    let text = field.as_text().unwrap_or_default().trim();
    // Publishers write "never" as the last day of 9999, which the library cannot hold.
    let date = if text.starts_with("9999-") { Some(Timestamp::MAX) } else { in_utc(text) };
    let unix_ms = date.map(Timestamp::as_millisecond);
    unix_ms.or_else(|| field.expected("a time such as 2027-01-01T00:00:00Z"))
}

/// Seconds after the day's midnight in UTC. With an offset they can be negative.
fn read_time_s(field: &Field) -> Option<f64> {
    let text = field.as_text().unwrap_or_default().trim();
    let text = match text.strip_prefix("24:") {
        Some(rest) => format!("1970-01-02T00:{rest}"),
        None => format!("1970-01-01T{text}"),
    };
    let time_s = in_utc(&text).map(|time| time.as_millisecond() as f64 / 1000.0);
    time_s.or_else(|| field.expected("a time of day such as 16:00:00Z"))
}

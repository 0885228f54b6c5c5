//! The instant that a mission's clock starts at.

use std::ops::RangeInclusive;
use std::time::{SystemTime, UNIX_EPOCH};

use jiff::Timestamp;
use jiff::civil::DateTime;

use serde_json::{Value as Json, json};
use swarmtrack_input::{Field, spells};

use crate::fields::{Components, annotate};

/// From 1970 to the start of 9000, so that the longest mission ends in a year of four digits.
const UNIX_S: RangeInclusive<i64> = 0..=221_845_392_000;

pub fn schema(all: &mut Components) -> Json {
    let text = json!({"type": "string", "examples": ["2027-01-01T00:00:00Z", "now"]});
    let forms = [text, json!({"type": "number", "format": "double"})];
    let description =
        "`now` (the current whole second), an RFC 3339 time with a zone, or Unix seconds.";
    annotate(all.one_of("StartTime", description, &forms), "default", "now")
}

/// The current whole second.
pub fn whole_second(now: SystemTime) -> Timestamp {
    let unix_s = now.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs());
    Timestamp::from_second(unix_s.min(*UNIX_S.end() as u64) as i64).unwrap_or_default()
}

/// Reads `now`, RFC 3339 or Unix seconds, to the millisecond.
pub fn read(field: &Field, now: SystemTime) -> Option<Timestamp> {
    let text = field.as_text().unwrap_or_default().trim();
    if spells(text, "now") {
        return Some(whole_second(now));
    }
    let unix_us = match field.as_number() {
        Some(_) if is_bare_date(text) => {
            return field.fail(format_args!(
                "{text} could be a date or Unix seconds; write a time such as 2027-01-01T00:00:00Z"
            ));
        }
        // The cast saturates, and the range is checked below.
        Some(unix_s) => (unix_s * 1e6).round() as i64,
        None => calendar_time(field, text)?.as_microsecond(),
    };
    if !UNIX_S.contains(&unix_us.div_euclid(1_000_000)) {
        let hint = field.as_number().map_or("", |_| "; a number counts seconds, not milliseconds");
        let value = field.value();
        return field.fail(format_args!("must be from 1970 to the year 9000, not {value}{hint}"));
    }
    let time = Timestamp::from_millisecond(unix_us / 1000).unwrap_or_default();
    if unix_us % 1000 != 0 {
        field.warn(format_args!("times are whole milliseconds, so the mission starts at {time}"));
    }
    Some(time)
}

/// Such as `2027` or `20270101`, which as Unix seconds would land in 1970.
fn is_bare_date(text: &str) -> bool {
    matches!(text.len(), 4 | 8)
        && (text.starts_with("19") || text.starts_with("20"))
        && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn calendar_time(field: &Field, text: &str) -> Option<Timestamp> {
    // `date` and databases put a space before the zone, and may call it UTC.
    let upper = text.to_ascii_uppercase();
    let spellings = [(" UTC", "Z"), (" GMT", "Z"), (" Z", "Z"), (" +", "+"), (" -", "-")];
    let normalized = spellings.iter().fold(upper, |text, (from, to)| text.replace(from, to));
    if let Ok(time) = normalized.parse() {
        return Some(time);
    }
    let value = field.value();
    if let Ok(local) = normalized.parse::<DateTime>() {
        return field.fail(format_args!(
            "{value} has no time zone; add Z for UTC or an offset, as in {local}Z or {local}+08:00"
        ));
    }
    if let Some((time, offset)) = normalized.rsplit_once(' ')
        && format!("{time}+{offset}").parse::<Timestamp>().is_ok()
    {
        return field.fail(format_args!("{value} has an offset with no sign; in a URL, + is %2B"));
    }
    field.expected("now, Unix seconds or a real time such as 2027-01-01T00:00:00Z")
}

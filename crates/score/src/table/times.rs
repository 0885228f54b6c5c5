//! Timestamps as databases, logs and spreadsheets write them.

use jiff::Timestamp;
use jiff::fmt::strtime;
use jiff::tz::Offset;
use swarmtrack_input::quote;

/// Besides ISO 8601. Each is followed by a time of day, and perhaps by an offset.
const DATES: [&str; 14] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%d/%m/%Y",
    "%m/%d/%Y",
    "%d.%m.%Y",
    "%d-%m-%Y",
    "%m-%d-%Y",
    "%d %b %Y",
    "%d %B %Y",
    "%d-%b-%Y",
    "%b %d %Y",
    "%B %d %Y",
    "%a %d %b %Y",
];
const TIMES: [&str; 2] = ["%H:%M:%S%.f", "%I:%M:%S%.f %p"];
const OFFSETS: [&str; 3] = ["", "%z", "%:z"];

/// Reads the timestamps of one file.
pub(crate) struct TimeReader {
    /// When the flight began, by each clock. It tells 01/02 in January from 01/02 in February.
    starts_unix_s: Vec<f64>,
    /// All positions of a sample share one timestamp, so most need no parsing.
    last: (String, f64),
    /// The patterns that fitted the last timestamp that needed any.
    patterns: Vec<String>,
    /// Whether any had no time zone, and was taken as UTC.
    pub assumed_utc: bool,
}

impl TimeReader {
    pub fn new(starts_unix_s: Vec<f64>) -> Self {
        Self { starts_unix_s, last: Default::default(), patterns: Vec::new(), assumed_utc: false }
    }

    /// `text` is not empty, and `as_number` gives its value if it is a number.
    pub fn unix_s(
        &mut self,
        text: &str,
        as_number: impl FnOnce() -> Option<f64>,
    ) -> Result<f64, String> {
        if self.last.0 != text {
            let rfc3339 = || text.parse().ok().map(seconds_of);
            let found = rfc3339().or_else(|| as_number().map(from_any_unit));
            self.last.1 = found.or_else(|| self.by_pattern(text)).ok_or_else(|| {
                format!(
                    "time must be Unix time, or a date and a time to the second such as \
                     2027-01-01T00:00:10Z, not {}",
                    quote(text)
                )
            })?;
            text.clone_into(&mut self.last.0);
        }
        Ok(self.last.1)
    }

    fn by_pattern(&mut self, text: &str) -> Option<f64> {
        let text = normalized(text);
        let parse = |pattern: &String| {
            let parts = strtime::parse(pattern, &text).ok()?;
            let time =
                parts.offset().unwrap_or(Offset::UTC).to_timestamp(parts.to_datetime().ok()?);
            Some((seconds_of(time.ok()?), parts.offset().is_none()))
        };
        let distance_s = |&(unix_s, _): &(f64, bool)| {
            self.starts_unix_s.iter().map(|it| (it - unix_s).abs()).fold(f64::INFINITY, f64::min)
        };
        let nearest = |patterns: &[String]| {
            patterns.iter().filter_map(parse).min_by(|a, b| distance_s(a).total_cmp(&distance_s(b)))
        };
        let (unix_s, has_no_zone) = match nearest(&self.patterns) {
            Some(found) => found,
            None => {
                self.patterns = all_patterns().filter(|it| parse(it).is_some()).collect();
                nearest(&self.patterns)?
            }
        };
        self.assumed_utc |= has_no_zone;
        Some(unix_s)
    }
}

fn all_patterns() -> impl Iterator<Item = String> {
    let with_times = DATES.iter().flat_map(|date| TIMES.map(|time| format!("{date} {time}")));
    with_times.flat_map(|pattern| OFFSETS.map(|offset| format!("{pattern}{offset}")))
}

/// Has a space between the date and the time, none before the offset, and digits for UTC.
fn normalized(text: &str) -> String {
    let mut text = text.to_ascii_uppercase().replace(", ", " ").replace(',', ".");
    if text.as_bytes().get(10) == Some(&b'T') {
        text.replace_range(10..11, " ");
    }
    if let Some(local) = ["UTC", "GMT", "Z"].iter().find_map(|zone| text.strip_suffix(zone)) {
        text = format!("{local}+00:00");
    }
    text.replace(" +", "+").replace(" -", "-")
}

fn seconds_of(time: Timestamp) -> f64 {
    time.as_microsecond() as f64 / 1e6
}

/// Seconds, or milli-, micro- or nanoseconds. As seconds, those would lie past the year 5000.
fn from_any_unit(count: f64) -> f64 {
    let per_s = [1.0, 1e3, 1e6].into_iter().find(|per_s| count.abs() / per_s < 1e11);
    count / per_s.unwrap_or(1e9)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// 2027-02-01T14:05:09Z
    const UNIX_S: f64 = 1_801_490_709.0;

    fn read(text: &str) -> Result<(f64, bool), String> {
        let mut reader = TimeReader::new(vec![UNIX_S - 60.0]);
        Ok((reader.unix_s(text, || text.parse().ok())?, reader.assumed_utc))
    }

    #[test]
    fn every_spelling_of_one_instant_is_that_instant() {
        for text in [
            "2027-02-01T14:05:09Z",
            "2027-02-01 22:05:09+08",
            "2027-02-01 19:35:09.000 +0530",
            "2027-02-01 14:05:09 UTC",
            "Mon, 01 Feb 2027 14:05:09 GMT",
            "1801490709",
            "1801490709000",
            "1801490709000000",
            "1801490709000000000",
        ] {
            assert_eq!(read(text), Ok((UNIX_S, false)), "{text}");
        }
        for text in [
            "2027-02-01T14:05:09",
            "2027/02/01 14:05:09",
            "01/02/2027 14:05:09",
            "2/1/2027 2:05:09 PM",
            "01.02.2027 14:05:09,000",
            "1 February 2027 14:05:09",
            "Feb 1, 2027 14:05:09",
        ] {
            assert_eq!(read(text), Ok((UNIX_S, true)), "{text}");
        }
    }

    #[test]
    fn a_time_that_has_lost_its_seconds_or_its_date_is_refused() {
        for text in ["2027-02-01", "01/02/2027 14:05", "14:05:09", "05:09.0"] {
            assert!(read(text).unwrap_err().contains(text));
        }
    }
}

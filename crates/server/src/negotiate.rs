//! Which format an `Accept` header asks for.

use axum::http::header::ACCEPT;
use axum::http::{HeaderMap, StatusCode};
use swarmtrack_output::Format;

use crate::problem::Problem;

/// The format with the highest quality; on a tie, one that is named beats one that a wildcard covers.
pub fn format(headers: &HeaderMap) -> Result<Format, Problem> {
    let lines = headers.get_all(ACCEPT).iter().map(|line| String::from_utf8_lossy(line.as_bytes()));
    let accept = lines.collect::<Vec<_>>().join(",");
    choose(&accept.to_ascii_lowercase()).ok_or_else(|| {
        let offered = Format::KEYWORDS
            .iter()
            .map(|(_, format)| format.media_type())
            .collect::<Vec<_>>()
            .join(", ");
        Problem::new(
            StatusCode::NOT_ACCEPTABLE,
            format!("Accept {accept:?} names no format of this version: use {offered}"),
        )
    })
}

fn choose(accept: &str) -> Option<Format> {
    let ranges: Vec<_> =
        accept.split(',').filter(|range| !range.trim().is_empty()).map(with_quality).collect();
    if ranges.is_empty() {
        return Some(Format::GeoJson);
    }
    let rated = Format::KEYWORDS.iter().filter_map(|&(_, format)| {
        let (media_type, _) = with_quality(format.media_type());
        let closeness = |name: &str| {
            let matches = [
                name == "*/*",
                name.strip_suffix('*')
                    .is_some_and(|kind| kind.ends_with('/') && media_type.starts_with(kind)),
                format.media_type_aliases().contains(&name),
                name == media_type,
            ];
            matches.iter().rposition(|&matched| matched)
        };
        // The closest range decides, so `*/*, x;q=0` rules x out.
        let (closeness, quality) =
            ranges.iter().filter_map(|&(name, quality)| Some((closeness(name)?, quality))).max()?;
        (quality > 0).then_some((format, (quality, closeness)))
    });
    // `max_by_key` returns the last of equals, and the earliest format should win a tie.
    rated.rev().max_by_key(|&(_, rating)| rating).map(|(format, _)| format)
}

/// A media range, and its quality in thousandths.
fn with_quality(range: &str) -> (&str, u16) {
    let mut parts = range.split(';').map(str::trim);
    let name = parts.next().unwrap_or_default();
    let quality = parts.find_map(|part| part.strip_prefix("q=")?.parse::<f32>().ok());
    (name, (quality.unwrap_or(1.0) * 1000.0).round() as u16)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_clients_preference_decides() {
        for (accept, expected) in [
            ("", Some(Format::GeoJson)),
            ("text/html,application/xml;q=0.9,*/*;q=0.8", Some(Format::GeoJson)),
            ("text/plain, application/json", Some(Format::GeoJson)),
            ("*/*, application/x-ndjson", Some(Format::NdJson)),
            (
                "application/x-ndjson; q=0.2, application/geo+json-seq; q=0.3",
                Some(Format::GeoJsonSeq),
            ),
            ("*/*, application/geo+json;q=0", Some(Format::GeoJsonSeq)),
            ("text/csv; header=present", Some(Format::Csv)),
            ("text/*", Some(Format::Csv)),
            ("image/png", None),
        ] {
            assert_eq!(choose(accept), expected, "{accept}");
        }
    }
}

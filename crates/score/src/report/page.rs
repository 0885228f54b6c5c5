//! One HTML page. It has no script and loads nothing, so it opens from a CI server's artifacts.

use swarmtrack_output::escape_attribute as escape;

use super::{KIND_HEADINGS, MAX_LISTED, MarkKind, charts, decimal, kind_cells, map, track_cells};
use crate::Score;
use crate::score::Incident;

pub(super) fn write(score: &Score) -> String {
    let (class, verdict) = if score.passed { ("passed", "Passed") } else { ("failed", "Failed") };
    let mut body = format!(
        "<h1 class=\"{class}\">{verdict}</h1>\n<p>{}</p>\n",
        escape(&score.figures.description)
    );
    if !score.warnings.is_empty() {
        let items = score.warnings.iter().map(|warning| format!("<li>{}</li>", escape(warning)));
        body += &format!("<h2>Warnings</h2>\n<ul>{}</ul>\n", String::from_iter(items));
    }
    if !score.kinds.is_empty() {
        body += &kind_table(score);
    }
    if let Some(tracks) = &score.tracks {
        let (headings, values): (Vec<_>, Vec<_>) = track_cells(tracks).into_iter().unzip();
        let headings = [&["stored positions"], &headings[..]].concat();
        let row = format!("<tr><th>{}</th>{}</tr>", tracks.stored_positions, cells("td", &values));
        body += &format!("<h2>Tracks</h2>\n{}", table("", &headings, row));
    }
    if !score.kinds.is_empty() {
        body += &figures(score);
        body += &mistakes(score);
    }
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <title>swarmtrack score: {class}</title>\n<style>\n{}</style>\n<body>\n{body}</body>\n</html>\n",
        include_str!("page.css")
    )
}

fn cells(tag: &str, texts: &[impl AsRef<str>]) -> String {
    texts.iter().map(|text| format!("<{tag}>{}</{tag}>", escape(text.as_ref()))).collect()
}

fn table(class: &str, headings: &[&str], rows: String) -> String {
    let headings = cells("th", headings);
    format!(
        "<div class=\"scroll\"><table class=\"{class}\"><thead><tr>{headings}</tr></thead>\n\
         <tbody>\n{rows}</tbody></table></div>\n"
    )
}

fn kind_table(score: &Score) -> String {
    let rows = score.kinds.iter().map(|(kind, it)| {
        let (class, sign) = if it.passed { ("passed", '✓') } else { ("failed", '✗') };
        format!(
            "<tr><th class=\"{class}\">{sign}&nbsp;{kind}</th>{}</tr>\n",
            cells("td", &kind_cells(it))
        )
    });
    let headings = [&["kind"], &KIND_HEADINGS[..]].concat();
    format!("<h2>Alerts</h2>\n{}", table("", &headings, rows.collect()))
}

fn figures(score: &Score) -> String {
    let legend = MarkKind::ALL.into_iter().rev().map(|outcome| {
        let symbol = map::symbol(outcome, [8.0, 8.0].into(), "");
        format!("<span><svg viewBox=\"0 0 16 16\">{symbol}</svg>{}</span>", outcome.word())
    });
    format!(
        "<div class=\"columns\">\n<div><h2>Map</h2>\n{}<p class=\"legend\">{}</p></div>\n\
         <div><h2>Timeline</h2>\n{}<h2>Latency of detected episodes</h2>\n{}</div>\n</div>\n",
        map::draw(score),
        String::from_iter(legend),
        charts::timeline(score),
        charts::histogram(&score.figures.latencies_s)
    )
}

fn mistakes(score: &Score) -> String {
    let misses = score
        .misses
        .iter()
        .map(|it| (&it.incident, vec![it.seq.to_string(), decimal(it.latency_s)]));
    let false_alerts = score.false_alerts.iter().map(|it| (&it.incident, vec![it.row.to_string()]));
    list("Misses", &["shown by seq", "late alert after, s"], misses)
        + &list("False alerts", &["row"], false_alerts)
}

fn list<'a>(
    title: &str,
    more_headings: &[&str],
    items: impl ExactSizeIterator<Item = (&'a Incident, Vec<String>)>,
) -> String {
    let note = match items.len() {
        0 => return String::new(),
        1..=MAX_LISTED => String::new(),
        count => {
            format!("<p>The first {MAX_LISTED} of {count}. The JSON report has them all.</p>\n")
        }
    };
    let rows = items.take(MAX_LISTED).map(|(incident, more)| {
        let place = incident
            .position
            .map(|[lon, lat, height]| format!("{lat:.6}, {lon:.6}, {height:.0} m"));
        let own = [
            decimal(Some(incident.t_s)),
            incident.kind.into(),
            incident.subject(),
            place.unwrap_or_default(),
        ];
        format!("<tr>{}{}</tr>\n", cells("td", &own), cells("td", &more))
    });
    let headings = [&["time, s", "kind", "about", "true position"], more_headings].concat();
    format!("<h2>{title}</h2>\n{note}{}", table("list", &headings, rows.collect()))
}

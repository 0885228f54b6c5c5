//! JUnit XML, with a test case for each graded kind.

use swarmtrack_output::escape_attribute as escape;

use super::{
    KIND_HEADINGS, MAX_LISTED, describe_false_alert, describe_miss, kind_cells, track_cells,
};
use crate::Score;

pub(super) fn write(score: &Score) -> String {
    let mut cases = Vec::new();
    for (&kind, it) in &score.kinds {
        let misses = score.misses.iter().filter(|it| it.incident.kind == kind).map(describe_miss);
        let false_alerts = score.false_alerts.iter().filter(|it| it.incident.kind == kind);
        let mistakes =
            misses.take(MAX_LISTED).chain(false_alerts.take(MAX_LISTED).map(describe_false_alert));
        let failure = (!it.passed).then(|| {
            format!(r#"<failure message="{}">{}</failure>"#, it.summary(), lines(mistakes))
        });
        let figures = KIND_HEADINGS.into_iter().zip(kind_cells(it));
        cases.push(test_case("alerts", kind, &failure.unwrap_or_default(), figures));
    }
    if let Some(tracks) = &score.tracks {
        cases.push(test_case("tracks", "tracks", "", track_cells(tracks).into_iter()));
    }
    let counts =
        format!(r#"tests="{}" failures="{}" errors="0""#, cases.len(), score.failures().count());
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {counts}>\n\
         <testsuite name=\"swarmtrack score\" {counts}>\n{}<system-err>{}</system-err>\n\
         </testsuite>\n</testsuites>\n",
        cases.concat(),
        lines(score.warnings.iter().cloned())
    )
}

fn test_case(
    class: &str,
    name: &str,
    failure: &str,
    figures: impl Iterator<Item = (&'static str, String)>,
) -> String {
    let figures = lines(figures.map(|(heading, value)| format!("{heading}: {value}")));
    format!(
        "<testcase classname=\"swarmtrack.{class}\" name=\"{name}\">{failure}\
         <system-out>{figures}</system-out></testcase>\n"
    )
}

fn lines(texts: impl Iterator<Item = String>) -> String {
    texts.map(|text| escape(&text) + "\n").collect()
}

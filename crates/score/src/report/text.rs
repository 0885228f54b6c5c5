//! A short table for a terminal.

use super::{KIND_HEADINGS, describe_false_alert, describe_miss, kind_cells, track_cells};
use crate::Score;

/// It names this many misses, and this many false alerts.
const MAX_NAMED: usize = 5;

pub(super) fn write(score: &Score) -> String {
    let mut lines = Vec::new();
    if !score.kinds.is_empty() {
        // A column for each kind, so that the usual few fit in 80 characters.
        let headings = [""].into_iter().chain(KIND_HEADINGS);
        lines.extend(headings.map(|heading| format!("{heading:<12}")));
        for (&kind, it) in &score.kinds {
            for (line, cell) in
                lines.iter_mut().zip([kind.into()].into_iter().chain(kind_cells(it)))
            {
                *line += &format!("  {cell:>width$}", width = kind.len().max(9));
            }
        }
        lines.push(String::new());
    }
    if let Some(tracks) = &score.tracks {
        lines.extend(
            track_cells(tracks).map(|(heading, value)| format!("{heading:<12}  {value:>9}")),
        );
        lines.push(String::new());
    }
    let misses =
        score.misses.iter().take(MAX_NAMED).map(|it| (it.incident.kind, describe_miss(it)));
    let false_alerts = score.false_alerts.iter().take(MAX_NAMED);
    let named = misses.chain(false_alerts.map(|it| (it.incident.kind, describe_false_alert(it))));
    // A name must not steer the terminal.
    lines.extend(
        named.map(|(kind, text)| format!("{kind} {}", text.replace(char::is_control, "\u{fffd}"))),
    );
    let counts = [score.misses.len(), score.false_alerts.len()];
    if let unnamed @ 1.. = counts.iter().map(|count| count.saturating_sub(MAX_NAMED)).sum::<usize>()
    {
        lines.push(format!("and {unnamed} more"));
    }
    lines.push(if score.passed { "PASSED\n" } else { "FAILED\n" }.into());
    lines.join("\n")
}

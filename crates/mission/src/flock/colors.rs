//! Gives each entry that states no color one of its own, so that entries do not merge by chance.

use std::collections::HashSet;

use super::draft::FlockDraft;

/// All are CSS colors, with the most distinct first.
const WORDS: &[&str] = &[
    "blue", "orange", "green", "red", "purple", "brown", "pink", "gray", "olive", "cyan", "gold",
    "navy", "teal", "maroon", "lime", "magenta", "coral", "indigo", "salmon", "violet",
];

pub(super) fn fill(drafts: &mut [FlockDraft]) {
    let stated: HashSet<String> = drafts.iter().map(|draft| draft.flock.color.clone()).collect();
    let free = (0..).map(nth_color).filter(|color| !stated.contains(color));
    let unstated = drafts.iter_mut().filter(|draft| draft.flock.color.is_empty());
    unstated.zip(free).for_each(|(draft, color)| draft.flock.color = color);
}

/// When the words run out they come again as `blue2`, `orange2` and so on.
fn nth_color(index: usize) -> String {
    match (WORDS[index % WORDS.len()], index / WORDS.len()) {
        (word, 0) => word.into(),
        (word, round) => format!("{word}{}", round + 1),
    }
}

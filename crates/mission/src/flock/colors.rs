//! Default colors. Drones of one color flock together, so each entry gets a different one.

use std::collections::HashSet;

/// All are CSS colors, with the most distinct first.
const WORDS: &[&str] = &[
    "blue", "orange", "green", "red", "purple", "brown", "pink", "gray", "olive", "cyan", "gold",
    "navy", "teal", "maroon", "lime", "magenta", "coral", "indigo", "salmon", "violet",
];

/// The colors that are in use.
#[derive(Clone, Debug, Default)]
pub(crate) struct Palette {
    used: HashSet<String>,
    /// Every color before this one is used.
    first_free: usize,
}

impl Palette {
    pub fn take(&mut self, color: &str) {
        self.used.insert(color.into());
        while self.used.contains(&self.free()) {
            self.first_free += 1;
        }
    }

    /// When the words run out they come again as `blue2`, `orange2` and so on.
    pub fn free(&self) -> String {
        match (WORDS[self.first_free % WORDS.len()], self.first_free / WORDS.len()) {
            (word, 0) => word.into(),
            (word, round) => format!("{word}{}", round + 1),
        }
    }
}

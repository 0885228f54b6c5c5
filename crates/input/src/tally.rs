//! Like findings, counted for one message.

use std::collections::HashSet;
use std::fmt;

/// How many different findings a message names.
const MAX_NAMED: usize = 5;

/// Counts findings, and displays the first few different ones, as in `a, b and 9 more`.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    named: Vec<String>,
    different: HashSet<String>,
    count: usize,
}

impl Tally {
    /// Records a finding by the words that name it.
    pub fn add(&mut self, name: impl fmt::Display) {
        let name = name.to_string();
        self.count += 1;
        if self.different.insert(name.clone()) && self.named.len() < MAX_NAMED {
            self.named.push(name);
        }
    }

    /// How many were recorded, repeats included.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Itself, unless nothing was recorded.
    pub fn any(&self) -> Option<&Self> {
        (self.count > 0).then_some(self)
    }
}

impl<T: fmt::Display> FromIterator<T> for Tally {
    fn from_iter<I: IntoIterator<Item = T>>(names: I) -> Self {
        let mut tally = Self::default();
        names.into_iter().for_each(|name| tally.add(name));
        tally
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.named.join(", "))?;
        match self.different.len() - self.named.len() {
            0 => Ok(()),
            more => write!(f, " and {more} more"),
        }
    }
}

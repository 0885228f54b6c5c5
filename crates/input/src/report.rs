//! Collects what a reading finds wrong, up to a bound.

use std::cell::{Cell, RefCell};

use crate::{Error, Field, Problem, Value};

/// The most problems, and the most warnings, that are listed. The rest are counted.
const MAX_LISTED: usize = 100;

/// What was read from input that had no problems.
#[derive(Clone, Debug, PartialEq)]
pub struct Reading<T> {
    /// What the input says.
    pub value: T,
    /// What the user should know, each beginning with a field's path.
    pub warnings: Vec<String>,
}

/// Walks a tree with `reader`, which returns `None` only after it has refused a field.
///
/// Any refusal fails the whole reading, so a reader may carry on with a default in its place.
pub fn read<T>(
    value: &Value,
    reader: impl FnOnce(Field<'_>) -> Option<T>,
) -> Result<Reading<T>, Error> {
    let report = Report::default();
    let value = reader(Field::root(value, &report));
    let problems = report.problems.finish("problems");
    match value {
        Some(value) if problems.is_empty() => {
            let warnings = report.warnings.finish("warnings");
            Ok(Reading { value, warnings: warnings.iter().map(Problem::to_string).collect() })
        }
        _ => {
            debug_assert!(!problems.is_empty(), "a reader gave up without saying why");
            Err(Error::Invalid(problems))
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Report {
    pub problems: Findings,
    pub warnings: Findings,
}

#[derive(Debug, Default)]
pub(crate) struct Findings {
    listed: RefCell<Vec<Problem>>,
    unlisted: Cell<usize>,
}

impl Findings {
    /// The problem is only made if it will be listed.
    pub fn add(&self, problem: impl FnOnce() -> Problem) {
        if self.listed.borrow().len() < MAX_LISTED {
            let problem = problem();
            self.listed.borrow_mut().push(problem);
        } else {
            self.unlisted.set(self.unlisted.get() + 1);
        }
    }

    pub fn count(&self) -> usize {
        self.listed.borrow().len() + self.unlisted.get()
    }

    fn finish(self, noun: &str) -> Vec<Problem> {
        let mut listed = self.listed.into_inner();
        if let unlisted @ 1.. = self.unlisted.get() {
            let message = format!("{unlisted} more {noun} are not listed");
            listed.push(Problem { path: String::new(), message });
        }
        listed
    }
}

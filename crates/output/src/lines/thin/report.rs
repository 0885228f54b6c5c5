//! What thinning did to a file's lines, for its summary.

use std::fmt::Write;

/// A warning names this many lines, and counts the rest.
const NAMED_LINES: usize = 3;

/// The outcome of thinning some lines.
#[derive(Clone, Debug, Default)]
pub(crate) struct ThinningReport {
    /// The greatest of any line.
    pub error_m: f64,
    /// The lines on which `max_waypoints` won over `tolerance_m`.
    pub over_tolerance: LineNames,
    /// The lines on which it left no room for each change of a state.
    pub lacking_changes: LineNames,
}

impl ThinningReport {
    /// Adds the outcome of later lines.
    pub fn merge(&mut self, later: Self) {
        self.error_m = self.error_m.max(later.error_m);
        self.over_tolerance.merge(later.over_tolerance);
        self.lacking_changes.merge(later.lacking_changes);
    }

    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let over_tolerance = self.over_tolerance.describe().map(|lines| {
            format!(
                "max_waypoints: too few to stay within tolerance_m on {lines}, which stray by up \
                 to {:.3} m; raise max_waypoints or tolerance_m",
                self.error_m
            )
        });
        let lacking_changes = self.lacking_changes.describe().map(|lines| {
            format!(
                "max_waypoints: too few for a waypoint at each change of a state (a field, or a \
                 flock's drone_count) on {lines}, so changes show late or not at all; raise \
                 max_waypoints"
            )
        });
        over_tolerance.into_iter().chain(lacking_changes)
    }
}

/// A count of lines, with the names of the first few.
#[derive(Clone, Debug, Default)]
pub(crate) struct LineNames {
    count: u64,
    names: Vec<String>,
}

impl LineNames {
    pub fn add(&mut self, name: impl FnOnce() -> String) {
        self.count += 1;
        if self.names.len() < NAMED_LINES {
            self.names.push(name());
        }
    }

    fn merge(&mut self, later: Self) {
        self.count += later.count;
        self.names.extend(later.names);
        self.names.truncate(NAMED_LINES);
    }

    fn describe(&self) -> Option<String> {
        let mut text = format!("the lines of {}", self.names.join(", "));
        if let unnamed @ 1.. = self.count - self.names.len() as u64 {
            // Writing to a String cannot fail.
            let _ = write!(text, " and {unnamed} more");
        }
        (self.count > 0).then_some(text)
    }
}

//! Internal to swarmtrack, and free to change: grades a platform's alerts and stored tracks.
//!
//! An answer key says what happened, but not what the platform was told. So a [`Grader`] flies the
//! key's mission again, checks that the events are the same, and notes which delivered reports
//! showed each of them. It keeps no report longer than a fault can hold one back.

mod alerts;
mod clock;
mod fleet;
mod grader;
mod key;
mod report;
mod score;
mod settings;
mod table;
mod tracks;

pub use grader::{GradeError, Grader};
pub use key::Key;
pub use report::ReportFormat;
pub use score::Score;
pub use settings::{SETTINGS, Settings};
use swarmtrack_input::{Error, Problem};

/// One problem with the input that `path` names: `key`, `alerts`, `tracks` or a setting.
fn refusal(path: &str, message: impl Into<String>) -> Error {
    Error::Invalid(vec![Problem { path: path.into(), message: message.into() }])
}

//! What can go wrong, in types that do not tie callers to the internal crates.

use std::path::Path;
use std::{fmt, io};

use swarmtrack_input as input;
use swarmtrack_run::WriteError;

/// Why input was refused, or a run failed. It displays as a line for each mistake.
///
/// ```
/// use swarmtrack::{ErrorKind, Mission};
///
/// let error = Mission::parse(r#"{"origin": {"lat": 103.8, "lon": 1.35}}"#).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Invalid);
/// assert_eq!(error.problems()[0].path, "origin.lat");
/// ```
#[derive(Debug)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    problems: Vec<Problem>,
    cause: Option<io::Error>,
}

/// The sort of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The text is neither JSON nor YAML. The message gives the line and column.
    Syntax,
    /// Fields are wrong or cannot be flown, and nothing was written. See [`Error::problems`].
    Invalid,
    /// The run failed, and its output is incomplete. If the writer failed, its [`io::Error`] is the source.
    Failed,
    /// The mission's own file cannot be read. The source is the [`io::Error`].
    Unreadable,
    /// A [`CancelToken`](crate::CancelToken) stopped the work. Any output is incomplete.
    Canceled,
}

/// What is wrong with one field of a mission or a command, or with one option.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Problem {
    /// Such as `flocks[0].size`. It is empty for the input as a whole.
    pub path: String,
    /// The value, and what is allowed instead.
    pub message: String,
}

// Conversions are functions, since a `From` would make the internal types public.
impl Error {
    /// The sort of error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Every bad field. It is empty unless the kind is [`ErrorKind::Invalid`].
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    pub(crate) fn refused(error: input::Error) -> Self {
        let message = error.to_string();
        let (kind, problems) = match error {
            input::Error::Syntax(_) => (ErrorKind::Syntax, Vec::new()),
            input::Error::Invalid(problems) => (ErrorKind::Invalid, problems),
        };
        let problems = problems
            .into_iter()
            .map(|input::Problem { path, message }| Problem { path, message })
            .collect();
        Self { kind, message, problems, cause: None }
    }

    pub(crate) fn invalid(path: &str, message: String) -> Self {
        Self::refused(input::Error::Invalid(vec![input::Problem { path: path.into(), message }]))
    }

    pub(crate) fn unreadable(path: &Path, cause: io::Error) -> Self {
        let message = format!("cannot read {}: {cause}", path.display());
        Self { cause: Some(cause), ..Self::new(ErrorKind::Unreadable, message) }
    }

    pub(crate) fn canceled() -> Self {
        Self::new(ErrorKind::Canceled, WriteError::Canceled.to_string())
    }

    pub(crate) fn new(kind: ErrorKind, message: String) -> Self {
        Self { kind, message, problems: Vec::new(), cause: None }
    }

    pub(crate) fn failed(error: WriteError) -> Self {
        let message = error.to_string();
        let cause = match error {
            WriteError::Canceled => return Self::canceled(),
            WriteError::Output(swarmtrack_output::Error::Write(cause)) | WriteError::Key(cause) => {
                Some(cause)
            }
            _ => None,
        };
        Self { cause, ..Self::new(ErrorKind::Failed, message) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.cause.as_ref().map(|cause| cause as _)
    }
}

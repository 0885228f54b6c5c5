//! Grades a platform, as `swarmtrack score` does.

use std::fs::File;
use std::io::Read;
use std::ops::ControlFlow;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use swarmtrack::{CancelToken, internal};
use swarmtrack_input::{Error, Problem, Value};
use swarmtrack_run::both;
use swarmtrack_score::{GradeError, Grader, Key, ReportFormat, Settings};

use crate::errors::{os_error, to_python};
use crate::{Pairs, Source, work};

type Input<'a> = Box<dyn Read + Send + 'a>;

/// Returns the score in each of the formats that these file extensions name.
#[pyfunction]
pub fn score(
    py: Python<'_>,
    key: Source,
    alerts: Option<Source>,
    tracks: Option<Source>,
    settings: Pairs,
    extensions: Vec<String>,
) -> PyResult<Vec<String>> {
    let refused = |error| to_python(internal::refused(error));
    let formats: Vec<_> =
        extensions.iter().map(|it| report_format(it)).collect::<Result<_, _>>().map_err(refused)?;
    let (key, [alerts, tracks]) = (open(&key)?, [&alerts, &tracks].map(|it| it.as_ref().map(open)));
    let (alerts, tracks) = (alerts.transpose()?, tracks.transpose()?);
    let grade = || {
        let (key, settings) = both(Key::read(key), Settings::read(&Value::from_pairs(settings)))?;
        let mut grader = Grader::new(key, settings)?;
        let alerts = alerts.map_or(Ok(()), |mut file| grader.read_alerts(&mut file));
        let tracks = tracks.map_or(Ok(()), |mut file| grader.read_tracks(&mut file));
        both(alerts, tracks)?;
        let score = grader.grade(|_| {
            swarmtrack_cancel::checkpoint();
            ControlFlow::Continue(())
        })?;
        Ok(formats.iter().map(|format| format.write(&score)).collect())
    };
    let until_canceled = |token: &CancelToken| {
        let token = token.clone();
        swarmtrack_cancel::run(move || token.is_canceled(), grade)
    };
    work::run(py, until_canceled)?.unwrap_or(Err(GradeError::Canceled)).map_err(|error| match error
    {
        GradeError::Refused(error) => refused(error),
        GradeError::Canceled => PyRuntimeError::new_err(error.to_string()),
    })
}

fn report_format(extension: &str) -> Result<ReportFormat, Error> {
    ReportFormat::of_extension(extension).ok_or_else(|| {
        let message = "must end in .html, .xml, .json or .txt".into();
        Error::Invalid(vec![Problem { path: "report".into(), message }])
    })
}

fn open(source: &Source) -> PyResult<Input<'_>> {
    match source {
        Source::Content(bytes) => Ok(Box::new(&bytes[..])),
        Source::Path(path) => match File::open(path) {
            Ok(file) => Ok(Box::new(file)),
            Err(error) => Err(os_error(&error, format!("cannot read {}: {error}", path.display()))),
        },
    }
}

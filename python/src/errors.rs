//! The library's errors as Python's.

use std::error::Error as _;
use std::io;

use pyo3::exceptions::{PyOSError, PyRuntimeError};
use pyo3::{PyErr, import_exception};
use swarmtrack::{Error, ErrorKind};

import_exception!(swarmtrack._errors, MissionError);

pub fn to_python(error: Error) -> PyErr {
    let message = error.to_string();
    match (error.kind(), error.source().and_then(|cause| cause.downcast_ref())) {
        (ErrorKind::Syntax | ErrorKind::Invalid, _) => {
            let problems = error.problems().iter().map(|it| (it.path.clone(), it.message.clone()));
            MissionError::new_err((message, Vec::from_iter(problems)))
        }
        (_, Some(cause)) => os_error(cause, message),
        (_, None) => PyRuntimeError::new_err(message),
    }
}

/// With its number, Python makes it the matching subclass, such as `FileNotFoundError`.
pub fn os_error(cause: &io::Error, message: String) -> PyErr {
    match cause.raw_os_error() {
        Some(number) => PyOSError::new_err((number, message)),
        None => PyOSError::new_err(message),
    }
}

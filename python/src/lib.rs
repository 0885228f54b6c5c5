//! `swarmtrack._native`: the Rust library for Python. It is internal to the package in
//! `python/swarmtrack`, which turns Python's values into the text and pairs that are taken here.

mod errors;
mod score;
mod simulation;
mod tables;
mod work;

use std::ffi::OsString;
use std::panic::catch_unwind;
use std::path::PathBuf;
use std::sync::mpsc;

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use swarmtrack::{CancelToken, EventFilter, Loader, Mission, Options, internal};

use crate::errors::to_python;

/// Names and values, as a query gives them.
type Pairs = Vec<(String, String)>;

/// How many finished tables may wait for Python to take them.
const WAITING_TABLES: usize = 2;

/// A file's content, or its path.
#[derive(FromPyObject)]
enum Source {
    Content(pyo3::pybacked::PyBackedBytes),
    Path(PathBuf),
}

fn load(
    source: &Source,
    overrides: &Pairs,
    token: &CancelToken,
) -> Result<Mission, swarmtrack::Error> {
    let loader = Loader::new().cancel_token(token.clone());
    let loader = overrides.iter().fold(loader, |loader, (name, value)| loader.set(name, value));
    match source {
        // As on the command line's standard input, its files are found from the working folder.
        Source::Content(text) => loader.folder(".").parse(text),
        Source::Path(path) => loader.load(path),
    }
}

/// A table has the options of a Parquet file.
fn table_options(options: Pairs) -> PyResult<Options> {
    Options::from_pairs(options.into_iter().chain([("format".into(), "parquet".into())]))
        .map_err(to_python)
}

/// Flies a mission, calls `receive` with each batch of reports, and returns the warnings.
#[pyfunction]
fn generate(
    py: Python<'_>,
    mission: Source,
    overrides: Pairs,
    options: Pairs,
    receive: Bound<'_, PyAny>,
) -> PyResult<Vec<String>> {
    let options = table_options(options)?;
    let (sender, finished) = mpsc::sync_channel(WAITING_TABLES);
    let fly = |token: &CancelToken| {
        // A send fails only once the flight has been canceled.
        let send = Box::new(move |table| drop(sender.send(table)));
        internal::write_tables(&load(&mission, &overrides, token)?, &options, send)
    };
    let pass_on = |table| receive.call1((tables::to_buffers(py, table)?,)).map(drop);
    work::run_streaming(py, fly, finished, pass_on)?.map_err(to_python)
}

/// Flies a mission, and returns its answer key as JSON with the warnings.
#[pyfunction]
fn answer_key<'py>(
    py: Python<'py>,
    mission: Source,
    overrides: Pairs,
    kinds: Option<&str>,
) -> PyResult<(Bound<'py, PyBytes>, Vec<String>)> {
    let filter = kinds.map_or(Ok(EventFilter::all()), EventFilter::parse).map_err(to_python)?;
    let fly = |token: &CancelToken| {
        let (mission, mut key) = (load(&mission, &overrides, token)?, Vec::new());
        internal::write_answer_key(&mission, filter, &mut key)?;
        Ok((key, mission.warnings().to_vec()))
    };
    let (key, warnings) = work::run(py, fly)?.map_err(to_python)?;
    Ok((PyBytes::new(py, &key), warnings))
}

/// Runs the `swarmtrack` command, and returns its exit status. `module` is this module's file.
#[pyfunction]
fn command(py: Python<'_>, arguments: Vec<OsString>, module: PathBuf) -> u8 {
    /// What a Rust program exits with after a panic, which has printed its message.
    const PANICKED: u8 = 101;
    swarmtrack_state::set_program(module);
    py.detach(|| catch_unwind(|| swarmtrack::cli::main(arguments)).unwrap_or(PANICKED))
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(generate, module)?)?;
    module.add_function(wrap_pyfunction!(answer_key, module)?)?;
    module.add_function(wrap_pyfunction!(score::score, module)?)?;
    module.add_function(wrap_pyfunction!(command, module)?)?;
    module.add_class::<simulation::Simulation>()
}

//! The library's `Simulation`.

use std::sync::{Mutex, TryLockError};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use swarmtrack::{Command, Error, Event, internal};

use crate::errors::to_python;
use crate::tables::{self, ArrowBatch};
use crate::{Pairs, Source, load, table_options, work};

#[pyclass(frozen, module = "swarmtrack._native")]
pub struct Simulation {
    flight: Mutex<swarmtrack::Simulation>,
    /// Those of the mission itself.
    warnings: Vec<String>,
}

impl Simulation {
    /// Does `work` with the GIL released. Ctrl-C stops it and leaves the simulation whole.
    fn with<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut swarmtrack::Simulation) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        let outcome = work::run(py, |token| match self.flight.try_lock() {
            Ok(mut flight) => {
                flight.set_cancel_token(token.clone());
                Ok(work(&mut flight))
            }
            Err(TryLockError::WouldBlock) => Err("another thread is using this simulation"),
            Err(TryLockError::Poisoned(_)) => Err("this simulation has failed; start another"),
        });
        outcome?.map_err(PyRuntimeError::new_err)?.map_err(to_python)
    }
}

#[pymethods]
impl Simulation {
    #[new]
    fn new(py: Python<'_>, mission: Source, overrides: Pairs) -> PyResult<Self> {
        let start = |token: &_| {
            let mission = load(&mission, &overrides, token)?;
            let flight = swarmtrack::Simulation::new(&mission)?.into();
            Ok(Self { flight, warnings: mission.warnings().to_vec() })
        };
        work::run(py, start)?.map_err(to_python)
    }

    fn t_s(&self, py: Python<'_>) -> PyResult<f64> {
        self.with(py, |flight| Ok(flight.t_s()))
    }

    fn has_ended(&self, py: Python<'_>) -> PyResult<bool> {
        self.with(py, |flight| Ok(flight.has_ended()))
    }

    fn run_until(&self, py: Python<'_>, until_s: f64) -> PyResult<()> {
        self.with(py, |flight| flight.run_until(until_s))
    }

    /// Returns when it applied, how many drones it was for, and its warnings.
    fn apply(&self, py: Python<'_>, command: &[u8]) -> PyResult<(f64, usize, Vec<String>)> {
        let ack = self.with(py, |flight| flight.apply(&Command::parse(command)?))?;
        Ok((ack.at_s, ack.drone_count, ack.warnings))
    }

    fn positions<'py>(&self, py: Python<'py>, options: Pairs) -> PyResult<ArrowBatch<'py>> {
        let options = table_options(options)?;
        tables::to_buffers(py, self.with(py, |flight| internal::current_table(flight, &options))?)
    }

    /// Each as JSON.
    fn events(&self, py: Python<'_>, take: bool) -> PyResult<Vec<String>> {
        let texts = |events: &[Event]| events.iter().map(Event::to_json).collect();
        self.with(py, |flight| {
            Ok(if take { texts(&flight.take_events()) } else { texts(flight.events()) })
        })
    }

    /// As JSON.
    fn mission(&self, py: Python<'_>) -> PyResult<String> {
        self.with(py, |flight| Ok(flight.mission()?.to_json()))
    }

    fn warnings(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        Ok([self.warnings.clone(), self.with(py, |flight| Ok(flight.warnings()))?].concat())
    }
}

//! `swarmtrack check`

use std::io::{self, Write};

use crate::arguments::Source;
use crate::failure::Failure;

pub fn run(source: &Source) -> Result<(), Failure> {
    let report = source.load(&[])?.and_then(|mission| mission.check());
    let report = report.map_err(|error| source.failure([error], &[]))?;
    io::stdout()
        .write_all(report.to_json().as_bytes())
        .map_err(|error| Failure::writing("standard output", &error))
}

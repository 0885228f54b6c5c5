//! `swarmtrack check`

use std::io::{self, Write};

use crate::cli::arguments::{Check, given};
use crate::cli::failure::Failure;

pub fn run(Check { source, options, sector }: &Check) -> Result<(), Failure> {
    let sector = given([("sector", sector)]);
    let flags = [options.pairs(), sector.clone()].concat();
    let report = match (source.load(&sector)?, options.read(None)) {
        (Ok(mission), Ok(options)) => mission.check_with(&options).map_err(|error| vec![error]),
        (mission, options) => Err(mission.err().into_iter().chain(options.err()).collect()),
    };
    let report = report.map_err(|errors| source.failure(errors, &flags))?;
    io::stdout()
        .write_all(report.to_json().as_bytes())
        .map_err(|error| Failure::writing("standard output", &error))
}

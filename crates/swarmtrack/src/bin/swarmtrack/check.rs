//! `swarmtrack check`

use std::io::{self, Write};

use swarmtrack_run::{Report, Run};

use crate::arguments::Source;
use crate::failure::Failure;

pub fn run(source: &Source) -> Result<(), Failure> {
    // Only placing the flocks shows that they all find room.
    let run = source.plan()?.and_then(Run::start).map_err(|error| source.refusal(error, &[]))?;
    let report = Report::of(run.plan()).to_json();
    io::stdout()
        .write_all(report.as_bytes())
        .map_err(|error| Failure::writing("standard output", &error))
}

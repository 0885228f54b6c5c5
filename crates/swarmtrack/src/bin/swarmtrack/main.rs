//! The `swarmtrack` command. Data goes to standard output, and all else to standard error.

mod arguments;
mod check;
mod destination;
mod failure;
mod generate;
mod interrupt;
mod progress;
mod serve;
mod source;

use std::process::ExitCode;

use crate::arguments::{Cli, Command};
use crate::failure::Failure;

fn main() -> ExitCode {
    run().map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}

fn run() -> Result<(), Failure> {
    let Cli { command, threads } = Cli::read()?;
    let cannot_start =
        |error: &dyn std::error::Error| Failure::Failed(format!("cannot start: {error}"));
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads.map_or(0, usize::from))
        .build_global()
        .map_err(|error| cannot_start(&error))?;
    // The server has its own handlers, which let responses finish.
    if !matches!(command, Command::Serve(_)) {
        interrupt::watch().map_err(|error| cannot_start(&error))?;
    }
    match command {
        Command::Generate(arguments) => generate::run(&arguments),
        Command::Check(arguments) => check::run(&arguments),
        Command::Serve(arguments) => serve::run(&arguments),
    }
}

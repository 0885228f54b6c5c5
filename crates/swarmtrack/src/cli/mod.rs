//! The `swarmtrack` command. Data goes to standard output, and all else to standard error.
//!
//! This module is internal to swarmtrack, and free to change.

mod arguments;
mod check;
mod daemon;
mod destination;
mod extension;
mod failure;
mod feed;
mod generate;
mod health;
mod interrupt;
mod progress;
mod score;
mod serve;
mod source;
mod worker;

use std::ffi::OsString;
use std::io::{self, Write};

use clap::{CommandFactory, Parser};

use crate::cli::arguments::{Cli, Command};
use crate::cli::failure::Failure;

/// Runs the command, whose name is the first argument, and returns its exit status. It takes over
/// the process's signals and threads, and after `--help` or a bad flag it ends the process.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let status = run(Cli::parse_from(arguments)).map_or_else(Failure::report, |()| 0);
    // Only a Rust program's own `main` does this by itself.
    let _ = io::stdout().flush();
    status
}

fn run(Cli { command, threads }: Cli) -> Result<(), Failure> {
    // These have their own settings, and their own handlers, which let them stop in good order.
    if !matches!(command, Command::Serve(_) | Command::Worker(_)) {
        start_pool(threads.unwrap_or(0))?;
        interrupt::watch().map_err(cannot_start)?;
    }
    match command {
        Command::Generate(arguments) => generate::run(&arguments),
        Command::Check(arguments) => check::run(&arguments),
        Command::Feed(arguments) => feed::run(&arguments),
        Command::Score(arguments) => score::run(&arguments),
        Command::Serve(arguments) => serve::run(&arguments, threads),
        Command::Worker(arguments) => worker::run(&arguments, threads),
        Command::Health(arguments) => health::run(&arguments),
        Command::Completions { shell } => print_completions(shell),
    }
}

/// Zero threads is one for each core.
fn start_pool(threads: u16) -> Result<(), Failure> {
    rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global().map_err(cannot_start)
}

fn cannot_start(error: impl std::error::Error) -> Failure {
    Failure::Failed(format!("cannot start: {error}"))
}

fn print_completions(shell: clap_complete::Shell) -> Result<(), Failure> {
    // The generator panics when a write fails.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "swarmtrack", &mut script);
    io::stdout().write_all(&script).map_err(|error| Failure::writing("standard output", &error))
}

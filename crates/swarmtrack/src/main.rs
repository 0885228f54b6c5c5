//! The `swarmtrack` command. Its code is in the library, since the Python package offers it too.

use std::process::ExitCode;

fn main() -> ExitCode {
    swarmtrack::cli::main(std::env::args_os()).into()
}

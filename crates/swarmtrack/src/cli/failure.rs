//! How a command ends when it does not succeed, and what it says on standard error.

use std::fmt::Display;
use std::io::{self, Write};

#[derive(Debug)]
pub enum Failure {
    /// The input is wrong, and nothing was written. One message for each mistake.
    BadInput(Vec<String>),
    /// Something went wrong while running.
    Failed(String),
    /// The reader has all that it wants, as `head` does.
    ClosedPipe,
    /// The platform was graded, and did not pass. The score has said why.
    NotPassed,
}

impl Failure {
    pub fn bad_input(message: impl Into<String>) -> Self {
        Self::BadInput(vec![message.into()])
    }

    pub fn writing(destination: impl Display, error: &io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::Failed(format!("cannot write {destination}: {error}")),
        }
    }

    /// Prints it, and returns the exit status.
    pub fn report(self) -> u8 {
        let (messages, status) = match self {
            Self::BadInput(messages) => (messages, 2),
            Self::Failed(message) => (vec![message], 1),
            Self::ClosedPipe => (Vec::new(), 0),
            Self::NotPassed => (Vec::new(), 3),
        };
        messages.iter().for_each(|message| say("error", message));
        status
    }
}

/// Prints a line on standard error. Unlike `eprintln!`, it does not panic when that is closed, and
/// control characters quoted from a mission do not reach the terminal.
pub fn say(label: &str, message: impl Display) {
    let mut line = format!("{label}: ");
    for character in message.to_string().chars() {
        if character.is_control() {
            line.extend(character.escape_default());
        } else {
            line.push(character);
        }
    }
    let _ = writeln!(io::stderr(), "{line}");
}

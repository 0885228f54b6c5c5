//! A line for each report, on TCP or standard output. It is sent once the system has taken all of it.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::time::{Duration, Instant};

use super::{Cause, Failure, Link, Message, stream};
use crate::Settings;

/// The longest time spent reading from the platform, to discard its output or to see it close.
const READ_TIMEOUT: Duration = Duration::from_secs(1);

pub struct Tcp(TcpStream);

impl Tcp {
    pub fn open(settings: &Settings) -> io::Result<Self> {
        stream::connect(settings).map(Self)
    }

    /// Discards whatever the platform has sent, as a TAK server does. Returns whether it has closed
    /// the connection.
    fn has_hung_up(&mut self) -> io::Result<bool> {
        let began = Instant::now();
        while began.elapsed() < READ_TIMEOUT {
            match self.0.read(&mut [0; 4096]) {
                Ok(0) => return Ok(true),
                Ok(_) => {}
                Err(error) => match error.kind() {
                    ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted => break,
                    _ => return Err(error),
                },
            }
        }
        Ok(false)
    }
}

impl Link for Tcp {
    fn send(&mut self, messages: &[Message]) -> Result<(), Failure> {
        // The first write to a closed connection succeeds, and is lost.
        self.idle().map_err(|failure| Failure { never_left: true, ..failure })?;
        write_lines(&mut self.0, messages).map_err(|(sent, error)| Failure::from(error).after(sent))
    }

    fn idle(&mut self) -> Result<(), Failure> {
        self.0.set_nonblocking(true)?;
        if self.has_hung_up()? {
            return Err(io::Error::from(ErrorKind::UnexpectedEof).into());
        }
        Ok(self.0.set_nonblocking(false)?)
    }

    /// Closing with unread input would reset the connection, and take the last lines with it.
    fn close(&mut self) -> Result<(), Failure> {
        let _ = self.0.shutdown(Shutdown::Write);
        self.0.set_read_timeout(Some(READ_TIMEOUT))?;
        Ok(self.has_hung_up().map(drop)?)
    }
}

pub struct Stdout;

impl Link for Stdout {
    fn send(&mut self, messages: &[Message]) -> Result<(), Failure> {
        let mut out = io::stdout().lock();
        let written = write_lines(&mut out, messages);
        written.and_then(|()| out.flush().map_err(|error| (0, error))).map_err(|(sent, error)| {
            let is_closed = error.kind() == ErrorKind::BrokenPipe;
            let cause = if is_closed { Cause::ClosedPipe } else { Cause::Denied };
            Failure::new(cause, error.to_string()).after(sent)
        })
    }
}

pub fn join_lines(messages: &[Message]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for message in messages {
        bytes.extend_from_slice(&message.body);
        bytes.push(b'\n');
    }
    bytes
}

/// The error comes with the number of whole lines before it.
fn write_lines(out: &mut impl Write, messages: &[Message]) -> Result<(), (usize, io::Error)> {
    let (bytes, mut done) = (join_lines(messages), 0);
    while done < bytes.len() {
        let error = match out.write(&bytes[done..]) {
            Ok(0) => ErrorKind::WriteZero.into(),
            Ok(count) => {
                done += count;
                continue;
            }
            Err(error) if error.kind() == ErrorKind::Interrupted => continue,
            Err(error) => error,
        };
        return Err((bytes[..done].iter().filter(|byte| **byte == b'\n').count(), error));
    }
    Ok(())
}

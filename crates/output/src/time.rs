//! Formats times as RFC 3339 text.

use std::io::Write;

use jiff::Timestamp;

use crate::buffer::Appender;
use crate::{Buffer, Error};

const YEAR_ZERO_UNIX_MS: i64 = -62_167_219_200_000;
const MINUTE_MS: i64 = 60_000;

/// Writes times, and consults the calendar only when the minute changes.
#[derive(Clone, Debug)]
pub(crate) struct TimeFormatter {
    start_unix_ms: i64,
    minute: i64,
    /// Such as `2027-01-01T00:00:`.
    minute_text: [u8; 17],
}

impl TimeFormatter {
    pub fn new(start_unix_ms: i64) -> Self {
        Self { start_unix_ms, minute: i64::MIN, minute_text: [b'0'; 17] }
    }

    /// Counts from another start.
    pub fn restart(&mut self, start_unix_ms: i64) {
        self.start_unix_ms = start_unix_ms;
    }

    /// Whether [`Self::write`] can write this time.
    pub fn check(&self, t_ms: u64) -> Result<(), Error> {
        let writable = YEAR_ZERO_UNIX_MS..=Timestamp::MAX.as_millisecond();
        if writable.contains(&self.unix_ms(t_ms)) {
            return Ok(());
        }
        Err(Error::Time { t_s: t_ms as f64 / 1e3 })
    }

    pub fn unix_ms(&self, t_ms: u64) -> i64 {
        self.start_unix_ms.saturating_add_unsigned(t_ms)
    }

    /// Writes a checked time in UTC, to the millisecond.
    #[inline(always)]
    pub fn write(&mut self, t_ms: u64, out: &mut Appender<'_>) {
        let unix_ms = self.unix_ms(t_ms);
        if unix_ms.div_euclid(MINUTE_MS) != self.minute {
            self.set_minute(unix_ms);
        }
        let ms = unix_ms.rem_euclid(MINUTE_MS) as u32;
        out.put(&self.minute_text);
        out.digits(ms / 1000, 2);
        out.put(b".");
        out.digits(ms % 1000, 3);
        out.put(b"Z");
    }

    /// The same as a string.
    pub fn text(&mut self, t_ms: u64) -> String {
        let mut text = Buffer::default();
        text.write(|out| self.write(t_ms, out));
        String::from_utf8_lossy(text.as_bytes()).into_owned()
    }

    #[cold]
    fn set_minute(&mut self, unix_ms: i64) {
        self.minute = unix_ms.div_euclid(MINUTE_MS);
        let time = Timestamp::from_millisecond(unix_ms).expect("the time was checked");
        // The slice is too short for the seconds, so the write is expected to fail there.
        let _ = write!(&mut self.minute_text[..], "{time}");
    }
}

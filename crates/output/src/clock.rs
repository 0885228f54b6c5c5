//! A mission's milliseconds as RFC 3339 text.

use std::io::Write;

use jiff::Timestamp;

use crate::text::Pen;
use crate::{Error, Text};

const YEAR_ZERO_UNIX_MS: i64 = -62_167_219_200_000;
const MINUTE_MS: i64 = 60_000;

/// Writes times, and consults the calendar only when the minute changes.
#[derive(Clone, Debug)]
pub(crate) struct Clock {
    start_unix_ms: i64,
    minute: i64,
    /// Such as `2027-01-01T00:00:`.
    minute_text: [u8; 17],
}

impl Clock {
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
    pub fn write(&mut self, t_ms: u64, pen: &mut Pen<'_>) {
        let unix_ms = self.unix_ms(t_ms);
        if unix_ms.div_euclid(MINUTE_MS) != self.minute {
            self.turn_to(unix_ms);
        }
        let ms = unix_ms.rem_euclid(MINUTE_MS) as u32;
        pen.put(&self.minute_text);
        pen.digits(ms / 1000, 2);
        pen.put(b".");
        pen.digits(ms % 1000, 3);
        pen.put(b"Z");
    }

    /// What [`Self::write`] writes.
    pub fn text(&mut self, t_ms: u64) -> String {
        let mut text = Text::default();
        text.write(|pen| self.write(t_ms, pen));
        String::from_utf8_lossy(text.as_bytes()).into_owned()
    }

    #[cold]
    fn turn_to(&mut self, unix_ms: i64) {
        self.minute = unix_ms.div_euclid(MINUTE_MS);
        let time = Timestamp::from_millisecond(unix_ms).expect("the time was checked");
        // The slice takes what fits and refuses the seconds.
        let _ = write!(&mut self.minute_text[..], "{time}");
    }
}

//! How much temporary disk an encoder may take, known before it starts.

use crate::lines::{FIX_BYTES, HELPING, SAMPLE_BYTES};
use crate::rid::STATE_BYTES;
use crate::{FileWriter, Format, Geometry, Options};

/// A vertex's time, speed and course as text, or its coordinates in KML, with room to spare.
const USUAL_TEXT_BYTES: u64 = 64;
const FIELD_TEXT_BYTES: u64 = 24;

impl Options {
    /// An upper bound, for `drones` in each of `samples`. It is zero for what fits in memory.
    pub fn temp_bytes(&self, drones: u64, samples: u64, sample_hz: f64) -> u64 {
        if self.format == Format::Rid {
            // A fault may double every report, and half of the memory is slack.
            let bytes = drones.saturating_mul(samples).saturating_mul(2 * STATE_BYTES);
            let spills = bytes > FileWriter::<Vec<u8>>::DEFAULT_MEMORY_BYTES as u64 / 2;
            return if spills { bytes } else { 0 };
        }
        if self.geometry == Geometry::Points {
            return 0;
        }
        let in_a_window = ((self.window_s * sample_hz).ceil() as u64).saturating_add(2);
        let samples = if self.format.is_sequence() { samples.min(in_a_window) } else { samples };
        let fields = self.fields.len() as u64;
        // Any fields are packed together, and take as much as the fix.
        let position_bytes = FIX_BYTES as u64 * if fields == 0 { 1 } else { 2 };
        let sample_bytes =
            drones.saturating_mul(position_bytes).saturating_add(SAMPLE_BYTES as u64);
        let window_bytes = samples.saturating_mul(sample_bytes);
        let spills = window_bytes > FileWriter::<Vec<u8>>::DEFAULT_MEMORY_BYTES as u64;
        // The lists of one long line at a time wait on disk too.
        let long_line = if samples > HELPING.into() { samples } else { 0 };
        let list_bytes = long_line.saturating_mul(USUAL_TEXT_BYTES + fields * FIELD_TEXT_BYTES);
        list_bytes.saturating_add(if spills { window_bytes } else { 0 })
    }
}

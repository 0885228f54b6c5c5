//! How much temporary disk a file may need, known before the run starts.

use crate::fields::FieldLayout;
use crate::formats::FileEncoder;
use crate::lines::{CHUNK_SAMPLES, SAMPLE_BYTES};
use crate::rounding::RECORD_BYTES;
use crate::{FileWriter, Options, Per};

/// A vertex's time, speed and course as text, or its coordinates in KML, with room to spare.
const USUAL_TEXT_BYTES: u64 = 64;
const FIELD_TEXT_BYTES: u64 = 32;

impl Options {
    /// An upper bound, for `drones` rows in each of `samples`. It is zero for what fits in memory.
    pub fn temp_bytes(&self, drones: u64, samples: u64, sample_hz: f64) -> u64 {
        if let FileEncoder::Points(points) = self.encoder() {
            // A fault may double every report, and a spill buffer uses only half of the memory.
            let bytes =
                drones.saturating_mul(samples).saturating_mul(2 * points.held_bytes_per_report);
            let spills = bytes > FileWriter::<Vec<u8>>::DEFAULT_MEMORY_BYTES as u64 / 2;
            return if spills { bytes } else { 0 };
        }
        let in_a_window = ((self.window_s * sample_hz).ceil() as u64).saturating_add(2);
        let samples = if self.format.is_sequence() { samples.min(in_a_window) } else { samples };
        let more_lists = usize::from(self.is_thinned()) + 2 * usize::from(self.per == Per::Flock);
        let fields = (self.fields.len() + more_lists) as u64;
        let records = 1 + FieldLayout::new(self).record_count;
        let position_bytes = (records * RECORD_BYTES) as u64;
        let sample_bytes =
            drones.saturating_mul(position_bytes).saturating_add(SAMPLE_BYTES as u64);
        let window_bytes = samples.saturating_mul(sample_bytes);
        let spills = window_bytes > FileWriter::<Vec<u8>>::DEFAULT_MEMORY_BYTES as u64;
        // The lists of one long line at a time wait on disk too.
        let long_line = if samples > CHUNK_SAMPLES.into() { samples } else { 0 };
        let list_bytes = long_line.saturating_mul(USUAL_TEXT_BYTES + fields * FIELD_TEXT_BYTES);
        list_bytes.saturating_add(if spills { window_bytes } else { 0 })
    }
}

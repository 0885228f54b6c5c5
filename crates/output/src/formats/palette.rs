//! The colors that tell flocks apart on a globe.

use swarmtrack_model::FlockId;

/// Red, green and blue. They are bright, since they are seen over satellite pictures.
pub(crate) const COLORS: [[u8; 3]; 6] =
    [[255, 196, 0], [0, 208, 255], [255, 92, 168], [120, 240, 96], [255, 120, 48], [184, 152, 255]];

pub(crate) fn color_index(flock: FlockId) -> usize {
    flock.0 as usize % COLORS.len()
}

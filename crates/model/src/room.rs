//! How much room a flock takes. The planner sizes the airspace by it, and the engine fills it.

use std::f64::consts::PI;

/// The distance between neighbors in a flock that has just appeared.
pub fn start_gap_m(spacing_m: f64, min_separation_m: f64) -> f64 {
    (0.8 * spacing_m).max(1.6 * min_separation_m).max(1.0)
}

/// The flattened ball that a flock fills at its ease.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Footprint {
    /// Horizontal.
    pub radius_m: f64,
    /// From the center to the top.
    pub half_height_m: f64,
}

impl Footprint {
    /// Flocks in the wild are wider than they are tall.
    const FLATNESS: f64 = 0.55;

    /// For `size` drones that are `gap_m` apart, in an airspace `band_m` from floor to ceiling.
    pub fn of(size: u32, gap_m: f64, band_m: f64) -> Self {
        if size <= 1 {
            return Self { radius_m: 0.0, half_height_m: 0.0 };
        }
        let volume = f64::from(size) * gap_m * gap_m * gap_m;
        let free_radius_m = libm::cbrt(volume / (4.0 / 3.0 * PI * Self::FLATNESS));
        let half_height_m = (Self::FLATNESS * free_radius_m).min(0.4 * band_m);
        // However thin the band, it holds one layer.
        let depth_m = (4.0 / 3.0 * half_height_m).max(gap_m);
        Self { radius_m: (volume / (PI * depth_m)).sqrt(), half_height_m }
    }
}

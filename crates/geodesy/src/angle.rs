//! Angles in degrees.

pub(crate) fn sin_cos(angle_deg: f64) -> (f64, f64) {
    libm::sincos(angle_deg.to_radians())
}

pub(crate) fn atan2_deg(y: f64, x: f64) -> f64 {
    libm::atan2(y, x).to_degrees()
}

/// Brings an angle that is at most one turn off into [-180, 180].
#[inline(always)]
pub(crate) fn wrap_180(angle_deg: f64) -> f64 {
    let angle_deg = if angle_deg > 180.0 { angle_deg - 360.0 } else { angle_deg };
    if angle_deg < -180.0 { angle_deg + 360.0 } else { angle_deg }
}

/// The course of a direction, turned clockwise by at most half a turn, in [0, 360).
///
/// It is good to 0.001 degrees, and has no branch or call, so that loops over it vectorize.
#[inline(always)]
pub(crate) fn course_deg(east: f32, north: f32, turn_deg: f32) -> f32 {
    // The arc tangent on [0, 1]: Abramowitz and Stegun, formula 4.4.47.
    const ODD_TERMS: [f32; 5] = [0.999_866, -0.330_299_5, 0.180_141, -0.085_133, 0.020_835_1];

    let steep = east.abs() > north.abs();
    let (short, long) = if steep { (north.abs(), east.abs()) } else { (east.abs(), north.abs()) };
    let ratio = short / (long + f32::MIN_POSITIVE);
    let series = ODD_TERMS.iter().rev().fold(0.0, |sum, term| sum * (ratio * ratio) + term);
    let angle = (ratio * series).to_degrees();
    let angle = if steep { 90.0 - angle } else { angle };
    let angle = if north < 0.0 { 180.0 - angle } else { angle };
    let angle = if east < 0.0 { -angle } else { angle } + turn_deg;
    let angle = if angle < 0.0 { angle + 360.0 } else { angle };
    if angle >= 360.0 { angle - 360.0 } else { angle }
}

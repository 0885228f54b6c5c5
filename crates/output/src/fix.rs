//! One drone at one time, rounded to what will be written.

use swarmtrack_geodesy::epsg::Crs;

use crate::text::Pen;
use crate::{Altitude, Error, Frame, Options};

/// Units of longitude and latitude in a degree.
pub(crate) const PER_DEG: i64 = 1_000_000_000;
/// Units of height in a meter.
pub(crate) const PER_M: i64 = 10_000;
/// Units of course in a full turn.
pub(crate) const FULL_TURN: i32 = 3600;

/// What the bits of [`Packed`] hold.
pub(crate) const MAX_HEIGHT_M: f64 = 8e8;
pub(crate) const MAX_SPEED_MPS: f32 = 8e4;

/// Whole numbers have no negative zero, and print without a search for the shortest digits.
///
/// The units are the same for all `decimals`: the digits that will not be written are zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Fix {
    pub lon: i64,
    pub lat: i64,
    pub height: i64,
    /// In hundredths of a meter a second.
    pub speed: i32,
    /// In tenths of a degree, under a full turn.
    pub course: i32,
}

/// A [`Fix`] as it waits in memory or on disk.
pub(crate) type Packed = [u8; 20];

impl Fix {
    /// Longitude takes 40 bits and speed 24, then height 44, course 12 and latitude 40.
    #[inline(always)]
    pub fn pack(self) -> Packed {
        let first = self.lon << 24 | i64::from(self.speed);
        let second = self.height << 20 | i64::from(self.course) << 8 | self.lat & 0xff;
        let mut packed = [0; 20];
        packed[..8].copy_from_slice(&first.to_le_bytes());
        packed[8..16].copy_from_slice(&second.to_le_bytes());
        packed[16..].copy_from_slice(&((self.lat >> 8) as i32).to_le_bytes());
        packed
    }

    #[inline(always)]
    pub fn unpack(packed: &Packed) -> Self {
        let (words, _) = packed.as_chunks();
        let (first, second) = (i64::from_le_bytes(words[0]), i64::from_le_bytes(words[1]));
        let third = i32::from_le_bytes(packed.as_chunks().0[4]);
        Self {
            lon: first >> 24,
            lat: i64::from(third) << 8 | second & 0xff,
            height: second >> 20,
            speed: (first & 0xff_ffff) as i32,
            course: (second >> 8 & 0xfff) as i32,
        }
    }

    #[inline(always)]
    pub fn write_speed(&self, pen: &mut Pen<'_>) {
        pen.fixed::<2>(self.speed.cast_unsigned().into(), 2);
    }

    #[inline(always)]
    pub fn write_course(&self, pen: &mut Pen<'_>) {
        pen.fixed::<1>(self.course.cast_unsigned().into(), 1);
    }
}

/// How many decimals each coordinate is written with.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Digits {
    horizontal: usize,
    height: usize,
}

impl Digits {
    /// A degree is about 100 km, so lengths get five fewer than angles.
    pub fn new(options: &Options) -> Self {
        let (angles, lengths) = (options.decimals.into(), usize::from(options.decimals) - 5);
        let is_projected = options.crs.is_some_and(|crs| !crs.is_geographic);
        Self { horizontal: if is_projected { lengths } else { angles }, height: lengths }
    }

    #[inline(always)]
    pub fn horizontal(self, coordinate: i64, pen: &mut Pen<'_>) {
        pen.fixed::<9>(coordinate, self.horizontal);
    }

    #[inline(always)]
    pub fn height(self, height: i64, pen: &mut Pen<'_>) {
        pen.fixed::<4>(height, self.height);
    }

    /// Longitude, latitude and height.
    #[inline(always)]
    pub fn position(self, fix: &Fix, between: &[u8; 1], pen: &mut Pen<'_>) {
        self.horizontal(fix.lon, pen);
        pen.put(between);
        self.horizontal(fix.lat, pen);
        pen.put(between);
        self.height(fix.height, pen);
    }
}

/// Rounds the rows of frames as the options ask.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rounding {
    altitude: Altitude,
    /// With the steps of its last written digit in one of its units.
    crs: Option<(Crs, i64)>,
    /// The last written digit, in the units of a [`Fix`].
    step: i64,
    /// The same for degrees, unless they are on their way to another system and keep every digit.
    deg_step: i64,
    steps_per_deg: f64,
    steps_per_m: f64,
}

impl Rounding {
    pub fn new(options: &Options) -> Self {
        let step = PER_DEG / 10_i64.pow(options.decimals.into());
        let deg_step = if options.crs.is_some() { 1 } else { step };
        Self {
            altitude: options.altitude,
            crs: options.crs.map(|crs| (crs, 10_i64.pow(Digits::new(options).horizontal as u32))),
            step,
            deg_step,
            steps_per_deg: (PER_DEG / deg_step) as f64,
            steps_per_m: (PER_M / step) as f64,
        }
    }

    #[inline(always)]
    pub fn fix(&self, frame: &Frame, row: usize) -> Fix {
        let position = frame.coordinates(row, self.altitude);
        self.round(position, frame.speed_mps[row], frame.placed.course_deg[row])
    }

    /// [`Self::fix`] for every row, packed.
    pub fn pack_all(&self, frame: &Frame, fixes: &mut [Packed]) {
        let (placed, heights_m) = (&frame.placed, frame.heights_m(self.altitude));
        let positions = placed.lon_deg.iter().zip(&placed.lat_deg).zip(&*heights_m);
        let motions = frame.speed_mps.iter().zip(&placed.course_deg);
        for (fix, (((&lon, &lat), &height), (&speed, &course))) in
            fixes.iter_mut().zip(positions.zip(motions))
        {
            *fix = self.round([lon, lat, height], speed, course).pack();
        }
    }

    #[inline(always)]
    fn round(
        &self,
        [lon_deg, lat_deg, height_m]: [f64; 3],
        speed_mps: f32,
        course_deg: f32,
    ) -> Fix {
        let course = nearest(f64::from(course_deg) * 10.0) as i32;
        Fix {
            lon: nearest(lon_deg * self.steps_per_deg) * self.deg_step,
            lat: nearest(lat_deg * self.steps_per_deg) * self.deg_step,
            height: nearest(height_m * self.steps_per_m) * self.step,
            speed: nearest(f64::from(speed_mps) * 100.0) as i32,
            course: if course == FULL_TURN { 0 } else { course },
        }
    }

    pub fn has_crs(&self) -> bool {
        self.crs.is_some()
    }

    /// The fix with x for `lon` and y for `lat`, in billionths of the system's unit, if there is a
    /// system. That fix can be written, but not packed. One that a fault swapped stays swapped.
    #[inline(always)]
    pub fn in_crs(&self, fix: Fix, is_swapped: bool) -> Result<Fix, Error> {
        /// Near the edge of some projections, coordinates outgrow an `i64` of billionths.
        const MAX_UNITS: f64 = 9e9;
        let Some((crs, steps_per_unit)) = &self.crs else { return Ok(fix) };
        let swap = |[x, y]: [i64; 2]| if is_swapped { [y, x] } else { [x, y] };
        let [lon_deg, lat_deg] = swap([fix.lon, fix.lat]).map(|it| it as f64 / PER_DEG as f64);
        let place = crs.project(lon_deg, lat_deg)?;
        if place.iter().any(|units| units.abs() > MAX_UNITS) {
            let (code, x, y) = (crs.code, lon_deg, lat_deg);
            return Err(swarmtrack_geodesy::epsg::Error::OutOfReach { code, x, y }.into());
        }
        let round =
            |units: f64| nearest(units * *steps_per_unit as f64) * (PER_DEG / steps_per_unit);
        let [lon, lat] = swap(place.map(round));
        Ok(Fix { lon, lat, ..fix })
    }

    /// Rounds a coordinate that is already in the units of a [`Fix`].
    pub fn snap(&self, units: f64) -> i64 {
        nearest(units / self.step as f64) * self.step
    }
}

/// For magnitudes under 2^51. The sum has no room for a fraction, so adding rounds, and that is
/// several times faster than `f64::round` on a baseline x86-64.
#[inline]
pub(crate) fn nearest(value: f64) -> i64 {
    const SHIFT: f64 = (3_u64 << 51) as f64;
    (value + SHIFT).to_bits() as i64 - SHIFT.to_bits() as i64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packing_keeps_the_extremes() {
        for sign in [-1, 1] {
            let fix = Fix {
                lon: sign * 180 * PER_DEG,
                lat: sign * (90 * PER_DEG - 1),
                height: sign * (MAX_HEIGHT_M as i64 + 200) * PER_M,
                speed: MAX_SPEED_MPS as i32 * 100,
                course: FULL_TURN - 1,
            };
            assert_eq!(Fix::unpack(&fix.pack()), fix);
        }
    }
}

//! One drone at one time, rounded to what will be written.

use swarmtrack_geodesy::epsg::Crs;
use swarmtrack_model::FlockExtent;

use crate::buffer::Appender;
use crate::{Altitude, Error, Frame, Options};

/// Units of longitude and latitude in a degree.
pub(crate) const PER_DEG: i64 = 1_000_000_000;
/// Units of height in a meter.
pub(crate) const PER_M: i64 = 10_000;
/// Units of course in a full turn.
pub(crate) const FULL_TURN: i32 = 3600;

/// The largest values that fit in a [`Packed`] record.
pub(crate) const MAX_HEIGHT_M: f64 = 8e8;
pub(crate) const MAX_SPEED_MPS: f32 = 8e4;

/// A position, speed and course as integers. Integers have no negative zero, and print without a search for the shortest digits.
///
/// The units are the same for all `decimals`: the digits that will not be written are zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct RoundedState {
    pub lon: i64,
    pub lat: i64,
    pub height: i64,
    /// In hundredths of a meter a second.
    pub speed: i32,
    /// In tenths of a degree, under a full turn.
    pub course: i32,
}

pub(crate) const RECORD_BYTES: usize = 20;

/// A record: a [`RoundedState`] or some fields, as they wait in memory or on disk.
pub(crate) type Packed = [u8; RECORD_BYTES];

impl RoundedState {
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
        let (value, _) = packed.as_chunks();
        let (first, second) = (i64::from_le_bytes(value[0]), i64::from_le_bytes(value[1]));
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
    pub fn write_speed(&self, out: &mut Appender<'_>) {
        out.fixed::<2>(self.speed.cast_unsigned().into(), 2);
    }

    #[inline(always)]
    pub fn write_course(&self, out: &mut Appender<'_>) {
        out.fixed::<1>(self.course.cast_unsigned().into(), 1);
    }
}

/// A flock's size, rounded to what will be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct RoundedExtent {
    pub drone_count: u32,
    pub radius_cm: i64,
}

impl RoundedExtent {
    pub fn of(extent: &FlockExtent) -> Self {
        Self { drone_count: extent.drone_count, radius_cm: nearest(extent.radius_m * 100.0) }
    }

    pub fn pack(self) -> Packed {
        let mut packed = [0; RECORD_BYTES];
        packed[..8].copy_from_slice(&self.radius_cm.to_le_bytes());
        packed[8..12].copy_from_slice(&self.drone_count.to_le_bytes());
        packed
    }

    pub fn unpack(packed: &Packed) -> Self {
        Self {
            radius_cm: i64::from_le_bytes(packed.as_chunks().0[0]),
            drone_count: u32::from_le_bytes(packed.as_chunks().0[2]),
        }
    }

    pub fn write_drone_count(&self, out: &mut Appender<'_>) {
        out.unsigned(self.drone_count.into());
    }

    pub fn write_radius(&self, out: &mut Appender<'_>) {
        out.fixed::<2>(self.radius_cm, 2);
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
    pub fn horizontal(self, coordinate: i64, out: &mut Appender<'_>) {
        out.fixed::<9>(coordinate, self.horizontal);
    }

    #[inline(always)]
    pub fn height(self, height: i64, out: &mut Appender<'_>) {
        out.fixed::<4>(height, self.height);
    }

    /// Longitude, latitude and height.
    #[inline(always)]
    pub fn position(self, state: &RoundedState, between: &[u8; 1], out: &mut Appender<'_>) {
        self.horizontal(state.lon, out);
        out.put(between);
        self.horizontal(state.lat, out);
        out.put(between);
        self.height(state.height, out);
    }
}

/// Rounds the rows of frames as the options ask.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rounding {
    altitude: Altitude,
    /// The target system, and how many steps of the last written digit make one of its units.
    crs: Option<(Crs, i64)>,
    /// The last written digit, in the units of a [`RoundedState`].
    step: i64,
    /// The same for degrees. It is 1 if there is a `crs`, so that nothing is rounded before projection.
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
    pub fn state(&self, frame: &Frame, row: usize) -> RoundedState {
        let position = frame.coordinates(row, self.altitude);
        self.round(position, frame.speed_mps[row], frame.placed.course_deg[row])
    }

    /// [`Self::state`] for every row, packed.
    pub fn pack_all(&self, frame: &Frame, records: &mut [Packed]) {
        let (placed, heights_m) = (&frame.placed, frame.heights_m(self.altitude));
        let positions = placed.lon_deg.iter().zip(&placed.lat_deg).zip(&*heights_m);
        let motions = frame.speed_mps.iter().zip(&placed.course_deg);
        for (state, (((&lon, &lat), &height), (&speed, &course))) in
            records.iter_mut().zip(positions.zip(motions))
        {
            *state = self.round([lon, lat, height], speed, course).pack();
        }
    }

    #[inline(always)]
    fn round(
        &self,
        [lon_deg, lat_deg, height_m]: [f64; 3],
        speed_mps: f32,
        course_deg: f32,
    ) -> RoundedState {
        let course = nearest(f64::from(course_deg) * 10.0) as i32;
        RoundedState {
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

    /// Projects a state into the `crs`, if there is one: `lon` becomes x and `lat` y, in billionths
    /// of the system's unit. The result can be written but is too large to pack. Coordinates that
    /// a fault swapped stay swapped.
    #[inline(always)]
    pub fn in_crs(&self, state: RoundedState, is_swapped: bool) -> Result<RoundedState, Error> {
        /// Near the edge of some projections, coordinates outgrow an `i64` of billionths.
        const MAX_UNITS: f64 = 9e9;
        let Some((crs, steps_per_unit)) = &self.crs else { return Ok(state) };
        let swap = |[x, y]: [i64; 2]| if is_swapped { [y, x] } else { [x, y] };
        let [lon_deg, lat_deg] = swap([state.lon, state.lat]).map(|it| it as f64 / PER_DEG as f64);
        let place = crs.project(lon_deg, lat_deg)?;
        if place.iter().any(|units| units.abs() > MAX_UNITS) {
            let (code, x, y) = (crs.code, lon_deg, lat_deg);
            return Err(swarmtrack_geodesy::epsg::Error::OutOfReach { code, x, y }.into());
        }
        let round =
            |units: f64| nearest(units * *steps_per_unit as f64) * (PER_DEG / steps_per_unit);
        let [lon, lat] = swap(place.map(round));
        Ok(RoundedState { lon, lat, ..state })
    }

    /// Rounds a coordinate that is already in the units of a [`RoundedState`].
    pub fn snap(&self, units: f64) -> i64 {
        nearest(units / self.step as f64) * self.step
    }
}

/// Rounds to the nearest integer, for magnitudes under 2^51. Adding a huge constant leaves no bits
/// for a fraction, and is several times faster than `f64::round` on a baseline x86-64.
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
            let state = RoundedState {
                lon: sign * 180 * PER_DEG,
                lat: sign * (90 * PER_DEG - 1),
                height: sign * (MAX_HEIGHT_M as i64 + 200) * PER_M,
                speed: MAX_SPEED_MPS as i32 * 100,
                course: FULL_TURN - 1,
            };
            assert_eq!(RoundedState::unpack(&state.pack()), state);
        }
    }
}

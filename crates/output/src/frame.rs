//! A sample placed on the Earth.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use swarmtrack_geodesy::{GeodeticColumns, LocalColumns, LocalFrame, geoid_height_m};
use swarmtrack_model::{
    Appearances, DetailRow, DroneId, FieldValue, FlockExtent, Provenance, Roster, Sample,
};

use crate::fields::{check_recorded, code_of, value_of, write_value};
use crate::rounding::{MAX_HEIGHT_M, MAX_SPEED_MPS, RoundedExtent};
use crate::{Altitude, Buffer, Error, Field};

const M_PER_FT: f64 = 0.3048;

/// Rows of one sample on WGS 84. Every number in it has been checked to be finite and in range.
///
/// It is not rounded yet, so one frame serves any `altitude` and `decimals`, and gives the same
/// digits as the tracks do.
#[derive(Clone, Debug, Default)]
pub struct Frame {
    /// The sample's number, from 0.
    pub seq: u64,
    /// Milliseconds since the mission's start.
    pub t_ms: u64,
    /// The drones' names.
    pub roster: Arc<Roster>,
    drones: Arc<[DroneId]>,
    rows: Range<usize>,
    pub(crate) placed: GeodeticColumns,
    up_m: Vec<f64>,
    pub(crate) speed_mps: Vec<f32>,
    /// Empty until [`Self::load_details`].
    pub(crate) details: Vec<DetailRow>,
    /// Empty unless the rows are reports that have been through faults.
    provenance: Vec<Provenance>,
    is_faulty: bool,
    /// Empty unless each row is a whole flock.
    extents: Vec<FlockExtent>,
    /// Only if the sample had details.
    appearances: Option<Arc<Appearances>>,
}

impl Frame {
    /// Projects a whole sample, and keeps every field that it has.
    pub fn new(local: &LocalFrame, sample: &Sample) -> Result<Self, Error> {
        let mut frame = Self::default();
        frame.refill(local, sample, 0..sample.drones.len())?;
        frame.load_details(sample);
        Ok(frame)
    }

    /// Projects the center of each flock of a sample that has not been through faults.
    pub fn of_flocks(local: &LocalFrame, truth: &Sample) -> Result<Self, Error> {
        Self::new(local, &truth.of_flocks())
    }

    /// The size of a row's flock, if the row is a whole flock.
    #[inline]
    pub(crate) fn extent(&self, row: usize) -> Option<RoundedExtent> {
        self.extents.get(row).map(RoundedExtent::of)
    }

    /// Who each row is.
    pub fn drones(&self) -> &[DroneId] {
        &self.drones[self.rows.clone()]
    }

    /// The rows of the named flocks or entries, in order. An empty list selects all rows.
    pub fn rows_of_flocks(&self, names: &[String]) -> impl Iterator<Item = usize> {
        let flocks: Vec<_> =
            names.iter().filter_map(|name| self.roster.find_flocks(name)).collect();
        let drones = self.drones();
        (0..drones.len()).filter(move |&row| {
            names.is_empty() || flocks.iter().any(|ids| ids.contains(&drones[row].flock.0))
        })
    }

    /// Whether its rows have been through faults.
    pub fn is_faulty(&self) -> bool {
        self.is_faulty
    }

    /// Since the mission's start.
    pub fn t_s(&self) -> f64 {
        self.t_ms as f64 / 1e3
    }

    /// Which sample a row is from, and what faults did to it. A late report has an earlier `seq`
    /// and time than the frame that delivers it.
    #[inline]
    pub fn provenance(&self, row: usize) -> Provenance {
        let unaltered = Provenance { seq: self.seq, t_ms: self.t_ms, ..Provenance::default() };
        self.provenance.get(row).copied().unwrap_or(unaltered)
    }

    /// One row's longitude, latitude and height as they are reported: perhaps swapped, or in feet.
    #[inline(always)]
    pub fn coordinates(&self, row: usize, altitude: Altitude) -> [f64; 3] {
        let (lon_deg, lat_deg) = (self.placed.lon_deg[row], self.placed.lat_deg[row]);
        let height_m = self.height_m(row, altitude);
        let Some(provenance) = self.provenance.get(row) else {
            return [lon_deg, lat_deg, height_m];
        };
        let height = if provenance.is_in_feet { height_m / M_PER_FT } else { height_m };
        if provenance.is_swapped { [lat_deg, lon_deg, height] } else { [lon_deg, lat_deg, height] }
    }

    /// One row's horizontal speed, true course and rate of climb, not rounded.
    pub fn motion(&self, row: usize) -> [f32; 3] {
        let climb_mps = self.details.get(row).map_or(0.0, |details| details.climb_mps);
        [self.speed_mps[row], self.placed.course_deg[row], climb_mps]
    }

    /// Each row's position and true course, before any swap or change of unit.
    pub fn positions(&self) -> &GeodeticColumns {
        &self.placed
    }

    /// Replaces its contents with some rows of a sample. A few thousand rows fit in the CPU cache.
    pub(crate) fn refill(
        &mut self,
        local: &LocalFrame,
        sample: &Sample,
        rows: Range<usize>,
    ) -> Result<(), Error> {
        let columns = LocalColumns {
            east_m: &sample.east_m[rows.clone()],
            north_m: &sample.north_m[rows.clone()],
            up_m: &sample.up_m[rows.clone()],
            course_east: &sample.course_east[rows.clone()],
            course_north: &sample.course_north[rows.clone()],
        };
        local.project(columns, &mut self.placed);
        columns.up_m.clone_into(&mut self.up_m);
        sample.speed_mps[rows.clone()].clone_into(&mut self.speed_mps);
        let provenance =
            sample.provenance.as_ref().map_or(&[][..], |provenance| &provenance[rows.clone()]);
        provenance.clone_into(&mut self.provenance);
        let extents = sample.extents.as_ref().map_or(&[][..], |extents| &extents[rows.clone()]);
        extents.clone_into(&mut self.extents);
        self.is_faulty = sample.provenance.is_some();
        (self.seq, self.t_ms, self.rows) = (sample.seq, sample.t_ms, rows);
        (self.roster, self.drones) = (sample.roster.clone(), sample.drones.clone());

        let count = self.rows.len();
        if self.is_writable(0..count) {
            return Ok(());
        }
        let row = (0..count).find(|&row| !self.is_writable(row..row + 1)).unwrap_or_default();
        let drone = self.roster.row_name(self.drones()[row]);
        Err(Error::NotFinite { drone, t_s: self.t_s() })
    }

    /// Copies the details of the rows that it was last filled with, so that fields can be read.
    pub(crate) fn load_details(&mut self, sample: &Sample) {
        self.details.clear();
        self.details.extend(self.rows.clone().map(|row| sample.detail_row(row)));
        self.appearances = sample.details.as_ref().map(|details| details.appearances.clone());
    }

    pub(crate) fn has_details(&self) -> bool {
        self.appearances.is_some()
    }

    /// The table of appearances, which is empty if the sample had no details.
    pub fn appearances(&self) -> &Appearances {
        static NONE: LazyLock<Appearances> = LazyLock::new(Appearances::default);
        self.appearances.as_deref().unwrap_or_else(|| &NONE)
    }

    /// One field of one row, even if a fault has left it out.
    #[inline]
    pub(crate) fn field(&self, field: Field, row: usize) -> Result<FieldValue<'_>, Error> {
        check_recorded(field, self.has_details())?;
        let source = field.source();
        Ok(value_of(source, code_of(source, &self.details[row]), self.appearances()))
    }

    /// Appends what [`Self::field`] returns, and is much quicker than calling that.
    #[inline]
    pub(crate) fn write_field(
        &self,
        field: Field,
        row: usize,
        text: &mut Buffer,
        write_word: impl Fn(&mut Buffer, &str),
    ) -> Result<(), Error> {
        check_recorded(field, self.has_details())?;
        let details = &self.details[row];
        field.with_source(
            #[inline(always)]
            |source| {
                write_value(
                    value_of(source, code_of(source, details), self.appearances()),
                    text,
                    write_word,
                );
            },
        );
        Ok(())
    }

    /// One row's height, not rounded.
    #[inline(always)]
    pub fn height_m(&self, row: usize, altitude: Altitude) -> f64 {
        let placed = &self.placed;
        match altitude {
            Altitude::Ellipsoid => placed.height_m[row],
            Altitude::Msl => {
                placed.height_m[row] - geoid_height_m(placed.lat_deg[row], placed.lon_deg[row])
            }
            Altitude::Origin => self.up_m[row],
        }
    }

    pub(crate) fn heights_m(&self, altitude: Altitude) -> Cow<'_, [f64]> {
        match altitude {
            Altitude::Ellipsoid => Cow::from(&self.placed.height_m),
            _ => (0..self.rows.len()).map(|row| self.height_m(row, altitude)).collect(),
        }
    }

    /// NaN fails every comparison. The loops do not stop early, so that they vectorize.
    fn is_writable(&self, rows: Range<usize>) -> bool {
        let within = |column: &[f64], limit: f64| {
            column[rows.clone()].iter().fold(true, |all, value| all & (value.abs() <= limit))
        };
        let under = |column: &[f32], limit: f32| {
            column[rows.clone()].iter().fold(true, |all, &v| all & (v >= 0.0) & (v < limit))
        };
        within(&self.placed.lat_deg, 90.0)
            && within(&self.placed.lon_deg, 180.0)
            && within(&self.placed.height_m, MAX_HEIGHT_M)
            && within(&self.up_m, MAX_HEIGHT_M)
            && under(&self.placed.course_deg, 360.0)
            && under(&self.speed_mps, MAX_SPEED_MPS)
    }
}

impl AsRef<Self> for Frame {
    fn as_ref(&self) -> &Self {
        self
    }
}

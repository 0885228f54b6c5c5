//! A report: one row of a sample, on its way from a drone to the platform.

use std::sync::Arc;

use glam::DVec3;

use crate::{DetailRow, Details, DroneId, Property, Sample};

/// One drone at one time. Faults work on reports, since they drop, repeat and delay single rows.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Report {
    /// Whose it is.
    pub drone: DroneId,
    /// East, north and up from the origin, in meters.
    pub position: DVec3,
    /// Its sample, and what faults have done to it.
    pub provenance: Provenance,
    /// How many times it is delivered.
    pub copies: u16,
    speed_mps: f32,
    course: [f32; 2],
    pub(crate) details: DetailRow,
}

impl Sample {
    /// One row of a sample that has not been through faults.
    #[inline]
    pub fn report(&self, row: usize) -> Report {
        Report {
            drone: self.drones[row],
            position: self.position(row),
            provenance: Provenance { seq: self.seq, t_ms: self.t_ms, ..Provenance::default() },
            copies: 1,
            speed_mps: self.speed_mps[row],
            course: [self.course_east[row], self.course_north[row]],
            details: self.detail_row(row),
        }
    }

    /// A sample of the same instant, whose rows are these reports.
    pub fn with_reports(&self, reports: &[Report]) -> Self {
        Self {
            seq: self.seq,
            t_ms: self.t_ms,
            roster: Arc::clone(&self.roster),
            drones: column(reports, |it| it.drone).into(),
            east_m: column(reports, |it| it.position.x),
            north_m: column(reports, |it| it.position.y),
            up_m: column(reports, |it| it.position.z),
            speed_mps: column(reports, |it| it.speed_mps),
            climb_mps: column(reports, |it| it.details.climb_mps),
            course_east: column(reports, |it| it.course[0]),
            course_north: column(reports, |it| it.course[1]),
            details: self.details.as_ref().map(|it| Details::of_reports(reports, &it.appearances)),
            provenance: Some(column(reports, |it| it.provenance)),
            extents: None,
        }
    }
}

/// One value for each copy of each report.
pub(crate) fn column<T>(reports: &[Report], value: impl Fn(&Report) -> T) -> Vec<T> {
    let mut column = Vec::with_capacity(reports.len());
    for report in reports {
        column.extend((0..report.copies).map(|_| value(report)));
    }
    column
}

/// Which sample a report is from, and what faults did to it. Noise is already in its position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Provenance {
    /// The number of the sample that it was taken from.
    pub seq: u64,
    /// When that sample was truly taken, since the mission's start.
    pub t_ms: u64,
    /// Added to its timestamp.
    pub skew_ms: i64,
    /// What is left out of it.
    pub missing: Missing,
    /// Latitude and longitude have changed places.
    pub is_swapped: bool,
    /// Its height is in feet where meters are expected.
    pub is_in_feet: bool,
    /// One sigma of the noise that it admits to: east and north each, and then up.
    pub stated_noise_mm: [u32; 2],
}

/// The properties that faults have left out of a report.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Missing(u32);

const _: () = assert!(Property::KEYWORDS.len() <= u32::BITS as usize, "each needs a bit");

impl Missing {
    /// Whether this one is left out.
    pub fn contains(self, property: Property) -> bool {
        self.0 >> property as u32 & 1 == 1
    }

    /// Leaves this one out too.
    pub fn insert(&mut self, property: Property) {
        self.0 |= 1 << property as u32;
    }

    /// Whether the report is whole.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

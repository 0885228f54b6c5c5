//! Where every drone is at one instant.

use std::sync::Arc;

use glam::{DVec3, Vec3};

use crate::report::column;
use crate::{DroneId, FlightMode, FlockExtent, Provenance, Report, Roster};

/// The drones in the air at one instant, as columns in the mission's order.
///
/// Drones come and go between samples. While they do not, `drones` stays the same allocation, so
/// `Arc::ptr_eq` tells cheaply that the rows still line up.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sample {
    /// The sample's number, from 0.
    pub seq: u64,
    /// Milliseconds since the mission's start.
    pub t_ms: u64,
    /// Their names.
    pub roster: Arc<Roster>,
    /// Who each row is, in rising order.
    pub drones: Arc<[DroneId]>,
    /// From the origin.
    pub east_m: Vec<f64>,
    /// From the origin.
    pub north_m: Vec<f64>,
    /// Above the origin.
    pub up_m: Vec<f64>,
    /// Horizontal.
    pub speed_mps: Vec<f32>,
    /// Positive upward.
    pub climb_mps: Vec<f32>,
    /// The east part of the unit vector along the course. A hovering drone keeps its last one.
    pub course_east: Vec<f32>,
    /// The north part of that vector, in the local frame: not yet true north at the drone.
    pub course_north: Vec<f32>,
    /// Present only if the run was asked for them.
    pub details: Option<Details>,
    /// Present only after faults. The rows are then the reports that go out with this sample, in
    /// order of delivery: a drone may have none or several, and some are from earlier samples.
    pub provenance: Option<Vec<Provenance>>,
    /// Present only if each row is the center of a flock. See [`Self::of_flocks`].
    pub extents: Option<Vec<FlockExtent>>,
}

impl Sample {
    /// A sample of the same instant with only these rows.
    pub fn of_rows(&self, rows: &[usize]) -> Self {
        Self {
            seq: self.seq,
            t_ms: self.t_ms,
            roster: Arc::clone(&self.roster),
            drones: pick(&self.drones, rows).into(),
            east_m: pick(&self.east_m, rows),
            north_m: pick(&self.north_m, rows),
            up_m: pick(&self.up_m, rows),
            speed_mps: pick(&self.speed_mps, rows),
            climb_mps: pick(&self.climb_mps, rows),
            course_east: pick(&self.course_east, rows),
            course_north: pick(&self.course_north, rows),
            details: self.details.as_ref().map(|details| details.of_rows(rows)),
            provenance: self.provenance.as_ref().map(|column| pick(column, rows)),
            extents: self.extents.as_ref().map(|column| pick(column, rows)),
        }
    }

    /// East, north and up from the origin, in meters.
    #[inline]
    pub fn position(&self, row: usize) -> DVec3 {
        DVec3::new(self.east_m[row], self.north_m[row], self.up_m[row])
    }
}

fn pick<T: Copy>(column: &[T], rows: &[usize]) -> Vec<T> {
    rows.iter().map(|&row| column[row]).collect()
}

/// Declares each optional column once: as a list in [`Details`], and as a value in [`DetailRow`].
macro_rules! details {
    ($($(#[$doc:meta])* $name:ident: $type:ty,)*) => {
        /// The columns of a sample that the engine fills only on request.
        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct Details {
            $($(#[$doc])* pub $name: Vec<$type>,)*
            /// The table only grows, so a later one also serves every earlier sample.
            pub appearances: Arc<Appearances>,
        }

        /// The values of one drone that [`Field`](crate::Field)s are read from.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
        pub struct DetailRow {
            /// Positive upward. It is filled even if the sample has no details.
            pub climb_mps: f32,
            $($(#[$doc])* pub $name: $type,)*
        }

        impl Sample {
            /// One row's details. They are at their defaults if the sample has none.
            #[inline]
            pub fn detail_row(&self, row: usize) -> DetailRow {
                let climb_mps = self.climb_mps[row];
                match &self.details {
                    Some(details) => DetailRow { climb_mps, $($name: details.$name[row]),* },
                    None => DetailRow { climb_mps, ..DetailRow::default() },
                }
            }
        }

        impl Details {
            pub(crate) fn of_rows(&self, rows: &[usize]) -> Self {
                Self {
                    $($name: pick(&self.$name, rows),)*
                    appearances: Arc::clone(&self.appearances),
                }
            }

            pub(crate) fn of_reports(reports: &[Report], appearances: &Arc<Appearances>) -> Self {
                Self {
                    $($name: column(reports, |report| report.details.$name),)*
                    appearances: Arc::clone(appearances),
                }
            }
        }
    };
}

details! {
    /// The id of the drone's group: from 1, as of the last whole second.
    group: u64,
    /// True for an appointed leader and for the front drone of a V.
    leader: bool,
    /// The share of the wind's drag that the drone is spared, up to 0.75.
    drag_relief: f32,
    /// What it is doing.
    mode: FlightMode,
    /// Its charge, as of the last whole second.
    battery_pct: f32,
    /// An index into [`Details::appearances`].
    appearance: u32,
}

/// Every appearance so far. It is persistent, so the copies that kept samples hold share their memory.
pub type Appearances = rpds::VectorSync<Appearance>;

/// What decides who flocks with whom.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Appearance {
    /// Any word.
    pub shape: String,
    /// Any word.
    pub color: String,
    /// Both drones must have this to flock.
    pub flockable: bool,
}

/// One drone's exact path through one tick: `position + velocity t + accel t² / 2`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Motion {
    /// At the start of the tick.
    pub position: DVec3,
    /// At the start of the tick.
    pub velocity: Vec3,
    /// Constant through the tick.
    pub accel: Vec3,
    /// It is no faster in this or any later tick.
    pub max_speed_mps: f32,
    /// The same, upward or downward.
    pub max_vertical_mps: f32,
    /// Whether it stands on the ground.
    pub is_parked: bool,
}

impl Motion {
    /// Where it is, so far into the tick.
    pub fn at(&self, offset_s: f64) -> DVec3 {
        let mean_velocity = self.velocity.as_dvec3() + 0.5 * offset_s * self.accel.as_dvec3();
        self.position + offset_s * mean_velocity
    }
}

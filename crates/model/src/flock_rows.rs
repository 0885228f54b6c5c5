//! Sums a sample up as one row for each flock, for the option `per=flock`.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use glam::{DVec2, DVec3};

use crate::{Details, DroneId, FlockId, Roster, Sample};

/// Below this a speed is written as 0.00, and its direction is only noise.
const HOVER_SPEED_MPS: f64 = 0.005;

/// How large a flock is at one instant.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FlockExtent {
    /// Its drones in the air: at least one.
    pub drone_count: u32,
    /// From its center to its farthest drone, in 3D.
    pub radius_m: f64,
}

impl DroneId {
    /// The id of a row that stands for a whole flock. Drones count from 1, so none has it.
    pub fn whole_flock(flock: FlockId) -> Self {
        Self { flock, number: 0 }
    }

    /// Whether it is from [`Self::whole_flock`].
    #[inline]
    pub fn is_whole_flock(self) -> bool {
        self.number == 0
    }
}

impl Roster {
    /// The name of a row's drone, or of its flock if the row is a whole flock.
    pub fn row_name(&self, id: DroneId) -> String {
        if id.is_whole_flock() { self.flock_name(id.flock) } else { self.drone_name(id) }
    }
}

impl Sample {
    /// One row for each flock that has a drone in this sample, which must not have been through
    /// faults. A row has the mean position and the mean velocity of the flock's drones.
    pub fn of_flocks(&self) -> Self {
        let mut end = 0;
        let flocks: Vec<Range<usize>> = (self.drones.chunk_by(|one, next| one.flock == next.flock))
            .map(|drones| {
                end += drones.len();
                end - drones.len()..end
            })
            .collect();
        let id = |rows: &Range<usize>| DroneId::whole_flock(self.drones[rows.start].flock);
        let mut sample = Self {
            seq: self.seq,
            t_ms: self.t_ms,
            roster: Arc::clone(&self.roster),
            drones: flocks.iter().map(id).collect(),
            climb_mps: each_flock(&flocks, &self.climb_mps, mean),
            details: self.details.as_ref().map(|details| details_of_flocks(details, &flocks)),
            ..Self::default()
        };
        let mut extents = Vec::with_capacity(flocks.len());
        for rows in flocks {
            let positions = rows.clone().map(|row| self.position(row));
            let center = positions.clone().sum::<DVec3>() / rows.len() as f64;
            let farthest_m2 = positions.map(|at| at.distance_squared(center)).fold(0.0, f64::max);
            let drone_count = rows.len() as u32;
            extents.push(FlockExtent { drone_count, radius_m: farthest_m2.sqrt() });
            let (speed_mps, course) = self.mean_motion(rows);
            sample.east_m.push(center.x);
            sample.north_m.push(center.y);
            sample.up_m.push(center.z);
            sample.speed_mps.push(speed_mps as f32);
            sample.course_east.push(course.x as f32);
            sample.course_north.push(course.y as f32);
        }
        Self { extents: Some(extents), ..sample }
    }

    /// The horizontal speed and course of the rows' center. A center that stands still has the
    /// course of the first drone.
    fn mean_motion(&self, rows: Range<usize>) -> (f64, DVec2) {
        let course =
            |row: usize| DVec2::new(self.course_east[row].into(), self.course_north[row].into());
        let velocities = rows.clone().map(|row| course(row) * f64::from(self.speed_mps[row]));
        let velocity = velocities.sum::<DVec2>() / rows.len() as f64;
        let speed_mps = velocity.length();
        let is_hovering = speed_mps < HOVER_SPEED_MPS;
        (speed_mps, if is_hovering { course(rows.start) } else { velocity / speed_mps })
    }
}

fn details_of_flocks(details: &Details, flocks: &[Range<usize>]) -> Details {
    Details {
        group: each_flock(flocks, &details.group, most_common),
        leader: each_flock(flocks, &details.leader, |leaders| leaders.contains(&true)),
        drag_relief: each_flock(flocks, &details.drag_relief, mean),
        mode: each_flock(flocks, &details.mode, most_common),
        battery_pct: each_flock(flocks, &details.battery_pct, mean),
        appearance: each_flock(flocks, &details.appearance, most_common),
        appearances: Arc::clone(&details.appearances),
    }
}

fn each_flock<T>(flocks: &[Range<usize>], column: &[T], sum_up: impl Fn(&[T]) -> T) -> Vec<T> {
    flocks.iter().map(|rows| sum_up(&column[rows.clone()])).collect()
}

fn mean(values: &[f32]) -> f32 {
    (values.iter().copied().map(f64::from).sum::<f64>() / values.len() as f64) as f32
}

/// The least of them wins a tie. There is at least one value.
fn most_common<T: Copy + Ord>(values: &[T]) -> T {
    if values.iter().all(|value| *value == values[0]) {
        return values[0];
    }
    let mut sorted = values.to_vec();
    sorted.sort_unstable();
    let longest = sorted.chunk_by(T::eq).min_by_key(|run| Reverse(run.len()));
    longest.map_or(values[0], |run| run[0])
}

//! One row of a sample, on its way to the platform.

use std::sync::Arc;

use glam::DVec3;
use swarmtrack_model::{Details, DroneId, Provenance, Sample};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Report {
    pub drone: DroneId,
    pub position: DVec3,
    pub provenance: Provenance,
    /// How many times it is delivered.
    pub copies: u16,
    speed_mps: f32,
    climb_mps: f32,
    course: [f32; 2],
    group: u64,
    leader: bool,
    drag_relief: f32,
    appearance: u32,
}

impl Report {
    /// The truth.
    pub fn of(sample: &Sample, row: usize) -> Self {
        let details = sample.details.as_ref();
        let (group, leader, drag_relief, appearance) = details
            .map_or_else(Default::default, |it| {
                (it.group[row], it.leader[row], it.drag_relief[row], it.appearance[row])
            });
        Self {
            drone: sample.drones[row],
            position: DVec3::new(sample.east_m[row], sample.north_m[row], sample.up_m[row]),
            provenance: Provenance { seq: sample.seq, t_ms: sample.t_ms, ..Provenance::default() },
            copies: 1,
            speed_mps: sample.speed_mps[row],
            climb_mps: sample.climb_mps[row],
            course: [sample.course_east[row], sample.course_north[row]],
            group,
            leader,
            drag_relief,
            appearance,
        }
    }
}

/// The reports that go out with `truth`, as columns.
pub(crate) fn deliver(truth: &Sample, reports: &[Report]) -> Sample {
    fn column<T>(reports: &[Report], value: impl Fn(&Report) -> T) -> Vec<T> {
        let mut column = Vec::with_capacity(reports.len());
        for report in reports {
            column.extend((0..report.copies).map(|_| value(report)));
        }
        column
    }
    Sample {
        seq: truth.seq,
        t_ms: truth.t_ms,
        roster: Arc::clone(&truth.roster),
        drones: column(reports, |it| it.drone).into(),
        east_m: column(reports, |it| it.position.x),
        north_m: column(reports, |it| it.position.y),
        up_m: column(reports, |it| it.position.z),
        speed_mps: column(reports, |it| it.speed_mps),
        climb_mps: column(reports, |it| it.climb_mps),
        course_east: column(reports, |it| it.course[0]),
        course_north: column(reports, |it| it.course[1]),
        details: truth.details.as_ref().map(|details| Details {
            group: column(reports, |it| it.group),
            leader: column(reports, |it| it.leader),
            drag_relief: column(reports, |it| it.drag_relief),
            appearance: column(reports, |it| it.appearance),
            appearances: Arc::clone(&details.appearances),
        }),
        provenance: Some(column(reports, |it| it.provenance)),
    }
}

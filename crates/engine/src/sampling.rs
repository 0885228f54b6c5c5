//! From batches, which are in the order of space, to a sample in the order of the mission.

use std::sync::Arc;

use rayon::prelude::*;
use swarmtrack_model::{Details, DroneId, Motion, Sample};
use swarmtrack_spatial::{Slot, prefetch};

use crate::fleet::Fleet;
use crate::profile::Profiles;

const ROWS_PER_TASK: usize = 4096;

/// Far enough for memory to answer.
const ROWS_AHEAD: usize = 32;

/// Which slot holds each row of a sample.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rows {
    layout: u64,
    drones: Arc<[DroneId]>,
    slots: Vec<Slot>,
}

impl Rows {
    /// Catches up with the fleet, if any drone has changed its slot.
    pub fn refresh(&mut self, fleet: &Fleet) {
        if self.layout == fleet.layout {
            return;
        }
        let mut rows: Vec<_> = fleet.index.slots().map(|slot| (fleet.id(slot), slot)).collect();
        rows.par_sort_unstable_by_key(|&(id, _)| {
            u64::from(id.flock.0) << 32 | u64::from(id.number)
        });
        let drones = rows.iter().map(|&(id, _)| id);
        if !drones.clone().eq(self.drones.iter().copied()) {
            self.drones = drones.collect();
        }
        self.slots = rows.iter().map(|&(_, slot)| slot).collect();
        self.layout = fleet.layout;
    }

    /// Who each row is.
    pub fn drones(&self) -> &Arc<[DroneId]> {
        &self.drones
    }

    /// Where a drone is, if it is in the air.
    pub fn slot_of(&self, drone: DroneId) -> Option<Slot> {
        self.drones.binary_search(&drone).ok().map(|row| self.slots[row])
    }

    /// The slot of each row.
    pub fn slots(&self) -> &[Slot] {
        &self.slots
    }

    pub fn motion(&self, fleet: &Fleet) -> Motion {
        let slots = || self.slots.par_iter().with_min_len(ROWS_PER_TASK);
        let (position, velocity) = slots()
            .map(|&slot| fleet.index.body(slot))
            .map(|body| (body.position, body.velocity))
            .unzip();
        let accel = slots().map(|slot| fleet.pilots[slot.batch()].accel.get(slot.lane())).collect();
        Motion { drones: Arc::clone(&self.drones), position, velocity, accel }
    }

    /// The looks, with the other columns at their defaults.
    pub fn details(&self, fleet: &Fleet, profiles: &Profiles) -> Details {
        let count = self.slots().len();
        Details {
            group: vec![0; count],
            leader: vec![false; count],
            drag_relief: vec![0.0; count],
            appearance: self
                .slots
                .iter()
                .map(|slot| profiles.appearance(fleet.pilots[slot.batch()].profile[slot.lane()]))
                .collect(),
            appearances: Arc::clone(&profiles.appearances),
        }
    }

    /// Flocks follow each other here by name, so their batches lie all over memory.
    #[inline]
    fn prefetch(&self, fleet: &Fleet, row: usize) {
        if let Some(&[before, slot]) = self.slots.get(row - 1..=row)
            && before.batch() != slot.batch()
        {
            prefetch(&fleet.index.batches()[slot.batch()]);
            prefetch(&fleet.pilots[slot.batch()].accel);
            prefetch(&fleet.pilots[slot.batch()].profile);
        }
    }

    /// Every drone, `offset_s` into the tick. Acceleration is constant within it, so this is exact.
    pub fn sample(&self, fleet: &Fleet, profiles: &Profiles, offset_s: f64) -> Sample {
        let count = self.slots.len();
        let [mut east_m, mut north_m, mut up_m] = [(); 3].map(|()| vec![0.0; count]);
        let [mut speed_mps, mut climb_mps, mut course_east, mut course_north] =
            [(); 4].map(|()| vec![0.0; count]);
        (
            0..count,
            &mut east_m,
            &mut north_m,
            &mut up_m,
            &mut speed_mps,
            &mut climb_mps,
            &mut course_east,
            &mut course_north,
        )
            .into_par_iter()
            .with_min_len(ROWS_PER_TASK)
            .for_each(
                |(row, east_m, north_m, up_m, speed_mps, climb_mps, course_east, course_north)| {
                    self.prefetch(fleet, row + ROWS_AHEAD);
                    let slot = self.slots[row];
                    let (body, pilots, lane) =
                        (fleet.index.body(slot), &fleet.pilots[slot.batch()], slot.lane());
                    let velocity = body.velocity + pilots.accel.get(lane) * offset_s as f32;
                    (*east_m, *north_m, *up_m) = (body.position
                        + (body.velocity + velocity).as_dvec3() * (offset_s / 2.0))
                        .into();
                    (*speed_mps, *climb_mps) = (velocity.truncate().length(), velocity.z);
                    let hovers =
                        *speed_mps <= profiles.tunings()[pilots.profile[lane] as usize].hover_mps;
                    (*course_east, *course_north) =
                        if hovers { pilots.course(lane) } else { velocity.truncate() / *speed_mps }
                            .into();
                },
            );
        let drones = Arc::clone(&self.drones);
        Sample {
            drones,
            east_m,
            north_m,
            up_m,
            speed_mps,
            climb_mps,
            course_east,
            course_north,
            ..Sample::default()
        }
    }
}

//! Copies the drones out of their batches, into columns in the mission's order.

use std::sync::Arc;

use rayon::prelude::*;
use swarmtrack_model::{Details, Motion, Sample};
use swarmtrack_spatial::{Slot, prefetch};

use crate::fleet::{Fleet, Mode};
use crate::state::SavedState;

const ROWS_PER_TASK: usize = 4096;

/// Memory is asked for this many rows before it is read, which is time enough for it to arrive.
const ROWS_AHEAD: usize = 32;

/// Every drone, `offset_s` into the tick. Acceleration is constant within a tick, so this is exact.
pub(crate) fn sample(fleet: &Fleet, offset_s: f64) -> Sample {
    let (rows, count) = (fleet.rows(), fleet.count());
    let [mut east_m, mut north_m, mut up_m] = [(); 3].map(|()| vec![0.0; count]);
    let [mut speed_mps, mut climb_mps, mut course_east, mut course_north] =
        [(); 4].map(|()| vec![0.0; count]);
    let place = (&mut east_m, &mut north_m, &mut up_m);
    let course = (&mut course_east, &mut course_north);
    (0..count, place, &mut speed_mps, &mut climb_mps, course)
        .into_par_iter()
        .with_min_len(ROWS_PER_TASK)
        .for_each(|(row, place, speed_mps, climb_mps, course)| {
            prefetch_row(fleet, &rows.slots, row + ROWS_AHEAD);
            let slot = rows.slots[row];
            let (body, accel) =
                (fleet.index.body(slot), fleet.states[slot.batch()].accel.get(slot.lane()));
            let velocity = body.velocity + accel * offset_s as f32;
            let moved = (body.velocity + velocity).as_dvec3() * (offset_s / 2.0);
            (*place.0, *place.1, *place.2) = (body.position + moved).into();
            (*speed_mps, *climb_mps) = (velocity.truncate().length(), velocity.z);
            let hovers = *speed_mps <= fleet.tuning(slot).hover_mps;
            (*course.0, *course.1) =
                if hovers { fleet.course(slot) } else { velocity.truncate() / *speed_mps }.into();
        });
    Sample {
        roster: Arc::clone(&fleet.roster),
        drones: Arc::clone(&rows.drones),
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

/// Flocks that follow each other in the mission lie all over memory, so each new batch is fetched early.
#[inline]
fn prefetch_row(fleet: &Fleet, slots: &[Slot], row: usize) {
    if let Some(&[before, slot]) = slots.get(row - 1..=row)
        && before.batch() != slot.batch()
    {
        prefetch(&fleet.index.batches()[slot.batch()]);
        fleet.prefetch_motion(slot.batch());
    }
}

pub(crate) fn details(state: &SavedState) -> Details {
    let SavedState { fleet, groups, sorties, navigation, behaviors, .. } = state;
    let (leader, drag_relief) = behaviors.leaders_and_reliefs(fleet.rows());
    let slots = || fleet.rows().slots.iter().copied();
    Details {
        group: if groups.is_tracked { groups.ids().to_vec() } else { vec![0; fleet.count()] },
        leader,
        drag_relief,
        mode: sorties.flight_modes(fleet, navigation),
        battery_pct: sorties.charges_pct(fleet),
        appearance: slots()
            .map(|slot| fleet.profiles.appearance(fleet.profile_number(slot)))
            .collect(),
        appearances: Arc::clone(&fleet.profiles.appearances),
    }
}

pub(crate) fn motion(fleet: &Fleet, row: usize) -> Motion {
    let slot = fleet.rows().slots[row];
    let (body, tuning) = (fleet.index.body(slot), fleet.tuning(slot));
    Motion {
        position: body.position,
        velocity: body.velocity,
        accel: fleet.states[slot.batch()].accel.get(slot.lane()),
        max_speed_mps: tuning.max_speed_mps,
        max_vertical_mps: tuning.max_climb_mps.max(tuning.max_descent_mps),
        is_parked: fleet.mode(slot) == Mode::Ground,
    }
}

pub(crate) fn may_be_low(SavedState { fleet, sorties, .. }: &SavedState) -> Vec<bool> {
    let slots = fleet.rows().slots.iter().take_while(|_| sorties.uses_ground());
    slots.map(|&slot| !fleet.mode(slot).is_in_airspace()).collect()
}

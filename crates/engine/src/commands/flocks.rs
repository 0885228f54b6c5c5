//! The verbs that add drones and take them away.

use swarmtrack_airspace::Planner;
use swarmtrack_model::{FlockSpec, Refusal, Selection};

use super::commit::{Commit, Validated};
use crate::state::SavedState;

pub(super) fn spawn<'a>(state: &SavedState, spec: &'a FlockSpec) -> Validated<'a> {
    let SavedState { fleet, params, tick, .. } = state;
    if fleet.roster.find_flocks(&spec.name).is_some() {
        let message =
            format!("a flock named {} has already been declared; choose another name", spec.name);
        return Err(Refusal { field: "flock.name", message });
    }
    if let Some(end_s) = spec.end_s.filter(|&end_s| params.tick_at(end_s) <= *tick) {
        let message = format!(
            "is {end_s}, but the flight is already at {} s; end_s counts from the mission's \
             start, so raise it or leave it out",
            params.time_s(*tick)
        );
        return Err(Refusal { field: "flock.end_s", message });
    }
    state.check_flock(spec, &mut Planner::default()).map_err(|refusal| {
        let field = match refusal.field {
            "start" => "flock.start",
            "home" => "flock.home",
            "trips.to" => "flock.trips.to",
            "route" => "flock.route",
            _ => "flock.pattern",
        };
        Refusal { field, ..refusal }
    })?;
    let drone_count = spec.flying_copies().map(|copy| spec.size_of(copy) as usize).sum();
    Ok(Commit::new(drone_count, |state| {
        state.spawner().declare(spec);
        state.spawner().spawn_due();
    }))
}

pub(super) fn despawn<'a>(state: &SavedState, select: &Selection) -> Validated<'a> {
    let slots = state.select(select)?;
    Ok(Commit::new(slots.len(), move |state| state.spawner().despawn(&slots)))
}

/// Each selected flock gains drones at its rear, or loses its newest.
pub(super) fn resize<'a>(state: &SavedState, select: &Selection, size: u32) -> Validated<'a> {
    if !matches!(select, Selection::Everyone | Selection::Flock(_)) {
        let message = "resize changes whole flocks; select one by {\"flock\": name}".into();
        return Err(Refusal { field: "select", message });
    }
    let (fleet, mut slots) = (&state.fleet, state.select(select)?);
    slots.sort_unstable_by_key(|&slot| fleet.id(slot));
    let (mut surplus, mut growth) = (Vec::new(), Vec::new());
    for members in slots.chunk_by(|&one, &other| fleet.id(one).flock == fleet.id(other).flock) {
        let (flock, gain) = (fleet.id(members[0]).flock, size.saturating_sub(members.len() as u32));
        let oldest_and_newest = [members[0], members[members.len() - 1]];
        if gain > 0 && oldest_and_newest.iter().any(|&slot| fleet.mode(slot).is_pattern()) {
            let message = format!(
                "{} flies a pattern, whose places are all taken; spawn another flock instead",
                fleet.roster.flock_name(flock)
            );
            return Err(Refusal { field: "size", message });
        }
        if gain > 0 && members.iter().all(|&slot| fleet.mode(slot).is_solo()) {
            let message = format!(
                "{} is parked, taking off or coming down, and new drones join a flock in flight; resize it \
                 then, or spawn another flock at its home",
                fleet.roster.flock_name(flock)
            );
            return Err(Refusal { field: "size", message });
        }
        surplus.extend_from_slice(members.get(size as usize..).unwrap_or_default());
        growth.push((flock, gain));
    }
    Ok(Commit::new(growth.len() * size as usize, move |state| {
        state.spawner().despawn(&surplus);
        state.spawn_queue.grow(&growth, state.tick);
        state.spawner().spawn_due();
    }))
}

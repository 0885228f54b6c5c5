//! Hands the ids of the last second's groups on to this second's.
//!
//! Each old group offers its id to its largest part. A new group takes the offer of the largest old
//! one, or else a new id. Ties go to the mission's order and to the lower id.

use std::cmp::Reverse;

use swarmtrack_model::{DroneId, FlightEventKind};

use crate::events::EventLog;

/// Drones that have gone from one old group to one new one.
#[derive(Clone, Copy)]
struct Flow {
    old_id: u64,
    part: usize,
    count: usize,
}

/// An old group's offer to its largest part.
#[derive(Clone, Copy)]
struct Offer {
    part: usize,
    size: usize,
    old_id: u64,
}

/// Returns each drone's new group id, and records splits and merges. `roots` has a number for each
/// drone, which is the same within each new group.
pub(super) fn assign_ids(
    drones: &[DroneId],
    old_ids: &[Option<u64>],
    roots: impl Iterator<Item = u32>,
    mut new_id: impl FnMut() -> u64,
    events: &mut EventLog,
) -> Vec<u64> {
    let (parts, part_count) = number_in_order(roots);
    let flows = flows(old_ids, &parts);
    let by_old = || flows.chunk_by(|one, other| one.old_id == other.old_id);
    let mut offers: Vec<Offer> = by_old().map(offer).collect();
    offers.sort_unstable_by_key(|offer| (offer.part, Reverse(offer.size), offer.old_id));
    let by_part = || offers.chunk_by(|one, other| one.part == other.part);

    let mut taken = vec![None; part_count];
    by_part().for_each(|offers| taken[offers[0].part] = Some(offers[0].old_id));
    let ids: Vec<u64> = taken.into_iter().map(|id| id.unwrap_or_else(&mut new_id)).collect();
    let id_by_drone = parts.iter().map(|&part| ids[part]).collect();
    if !events.is_on {
        return id_by_drone;
    }

    let splits: Vec<_> = by_old().filter(|flows| flows.len() > 1).collect();
    let split_ids: Vec<_> = splits.iter().map(|flows| Some(flows[0].old_id)).collect();
    for (flows, members) in splits.into_iter().zip(members(drones, old_ids, &split_ids)) {
        let largest = offer(flows);
        let parts = flows
            .iter()
            .filter(|flow| flow.part != largest.part)
            .map(|flow| ids[flow.part])
            .collect();
        events.record(FlightEventKind::GroupSplit { group: largest.old_id, parts }, || members);
    }
    let merges: Vec<_> = by_part().filter(|offers| offers.len() > 1).collect();
    let merged_parts: Vec<_> = merges.iter().map(|offers| offers[0].part).collect();
    for (offers, members) in merges.into_iter().zip(members(drones, &parts, &merged_parts)) {
        let absorbed = offers[1..].iter().map(|offer| offer.old_id).collect();
        events
            .record(FlightEventKind::GroupMerged { group: offers[0].old_id, absorbed }, || members);
    }
    id_by_drone
}

/// Renames the roots from 0, as they first appear, and counts them.
fn number_in_order(roots: impl Iterator<Item = u32>) -> (Vec<usize>, usize) {
    let (mut part_by_root, mut count) = (Vec::new(), 0);
    let number = |root: u32| {
        part_by_root.resize(part_by_root.len().max(root as usize + 1), None);
        *part_by_root[root as usize].get_or_insert_with(|| {
            count += 1;
            count - 1
        })
    };
    (roots.map(number).collect(), count)
}

/// By old id, and then by part.
fn flows(old_ids: &[Option<u64>], parts: &[usize]) -> Vec<Flow> {
    let add_up = |next: &mut Flow, kept: &mut Flow| {
        let is_same = (next.old_id, next.part) == (kept.old_id, kept.part);
        kept.count += if is_same { next.count } else { 0 };
        is_same
    };
    let flow =
        |(old_id, &part): (&Option<u64>, _)| Some(Flow { old_id: (*old_id)?, part, count: 1 });
    let mut flows: Vec<_> = old_ids.iter().zip(parts).filter_map(flow).collect();
    // Rows that follow each other mostly flow alike, which leaves little to sort.
    flows.dedup_by(add_up);
    flows.sort_unstable_by_key(|flow| (flow.old_id, flow.part));
    flows.dedup_by(add_up);
    flows
}

/// From all the flows out of one old group.
fn offer(flows: &[Flow]) -> Offer {
    let largest = flows
        .iter()
        .fold(flows[0], |best, &flow| if flow.count > best.count { flow } else { best });
    Offer {
        part: largest.part,
        size: flows.iter().map(|flow| flow.count).sum(),
        old_id: largest.old_id,
    }
}

/// For each of the `wanted` labels, which are in rising order, the drones that have it.
fn members<T: Ord>(drones: &[DroneId], labels: &[T], wanted: &[T]) -> Vec<Vec<DroneId>> {
    let mut members = vec![Vec::new(); wanted.len()];
    for (&drone, label) in drones.iter().zip(labels) {
        if let Ok(at) = wanted.binary_search(label) {
            members[at].push(drone);
        }
    }
    members
}

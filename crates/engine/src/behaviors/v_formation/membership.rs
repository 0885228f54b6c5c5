//! Who flies in one formation, and in what order.

use std::cmp::Reverse;
use std::collections::HashMap;

use glam::{DVec2, IVec2, Vec2, Vec3Swizzles};
use swarmtrack_model::DroneId;
use swarmtrack_spatial::Slot;

use super::formation::VFormation;
use super::stations;
use crate::behaviors::leaders::Leaders;
use crate::disjoint_sets::DisjointSets;
use crate::fleet::{DroneRef, Fleet, Mode, NavGroupId};

/// What drones must share to be in one formation.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Affiliation {
    Leader(Slot),
    Route(NavGroupId),
    /// These must also have met. The radius is the bits of a number of meters.
    Appearance {
        kind: u32,
        radius: u32,
    },
}

struct Flier {
    member: DroneRef,
    affiliation: Affiliation,
    /// Its formation so far, and its position in that.
    was: Option<(usize, usize)>,
}

/// The formations, and for each whose front drone has gone, that drone and the one that takes its place.
pub(super) fn find(
    fleet: &Fleet,
    leaders: &Leaders,
    old: &[VFormation],
) -> (Vec<VFormation>, Vec<(DroneId, DroneId)>) {
    let fliers = fliers(fleet, leaders, old);
    let sets = link(fleet, &fliers);
    let mut sorted: Vec<_> = (0..).zip(fliers).map(|(at, flier)| (sets.root(at), flier)).collect();
    sorted.sort_by_key(|&(root, _)| root);

    let (mut formations, mut successions) = (Vec::new(), Vec::new());
    for fliers in
        sorted.chunk_by_mut(|one, other| one.0 == other.0).filter(|fliers| fliers.len() > 1)
    {
        let heading: Vec2 = fliers.iter().map(|(_, flier)| fleet.course(flier.member.slot)).sum();
        let heading = heading.normalize_or(Vec2::Y);
        // An appointed leader is first. Members keep their order, and newcomers follow, the foremost first.
        let standing = |Flier { member, affiliation, was }: &Flier| {
            let was = was.map(|(formation, position)| {
                (Reverse(old[formation].members.len()), formation, position)
            });
            (*affiliation != Affiliation::Leader(member.slot), was.is_none(), was)
        };
        let ahead_m = |flier: &Flier| position(fleet, flier).dot(heading.as_dvec2());
        fliers.sort_by(|(_, one), (_, other)| {
            standing(one)
                .cmp(&standing(other))
                .then_with(|| ahead_m(other).total_cmp(&ahead_m(one)))
        });

        let Flier { member: front, affiliation, was } = fliers[0].1;
        let before = was.map(|(formation, _)| &old[formation]);
        if let Some(previous) = before.map(|formation| formation.members[0].id)
            && fleet.rows().slot_of(previous).is_none()
            && !matches!(affiliation, Affiliation::Leader(_))
        {
            successions.push((previous, front.id));
        }
        let members: Vec<_> = fliers.iter().map(|(_, flier)| flier.member).collect();
        formations.push(VFormation {
            stations: stations::assign(&members),
            groups: members.iter().map(|member| fleet.mode(member.slot).group()).collect(),
            members,
            route: if let Affiliation::Route(group) = affiliation { Some(group) } else { None },
            axis: before.map_or(heading, |formation| formation.axis),
            mirror: before.map_or(1.0, |formation| formation.mirror),
        });
    }
    (formations, successions)
}

/// The drones that seek a slipstream, in the mission's order.
fn fliers(fleet: &Fleet, leaders: &Leaders, old: &[VFormation]) -> Vec<Flier> {
    let rules = |slot| &fleet.profile(slot).rules;
    let mut members = Vec::new();
    for (&id, &slot) in fleet.rows().drones.iter().zip(&fleet.rows().slots) {
        let profile = fleet.profile(slot);
        if profile.rules.slipstream > 0.0 && profile.appearance.flockable {
            members.push(DroneRef { id, slot });
        }
    }
    let find = |id| members.binary_search_by_key(&id, |member| member.id).ok();
    let (mut leader_of, mut was) = (vec![None; members.len()], vec![None; members.len()]);
    for group in leaders.all() {
        let following =
            group.followers.iter().filter(|follower| rules(follower.slot).leadership > 0.0);
        for at in following.chain([&group.leader]).filter_map(|member| find(member.id)) {
            leader_of[at] = Some(group.leader.slot);
        }
    }
    for (number, formation) in old.iter().enumerate() {
        for (position, member) in formation.members.iter().enumerate() {
            find(member.id).into_iter().for_each(|at| was[at] = Some((number, position)));
        }
    }
    let flier = |((&member, leader), was): ((&DroneRef, Option<Slot>), _)| {
        let slot = member.slot;
        let affiliation = match (fleet.mode(leader.unwrap_or(slot)), leader) {
            _ if fleet.mode(slot).is_solo() => return None,
            (Mode::Hold(_), _) | (Mode::Pattern(_), None) => return None,
            (Mode::Flyaway | Mode::Approach | Mode::Descent | Mode::Ground | Mode::Takeoff, _) => {
                return None;
            }
            (_, Some(leader)) => Affiliation::Leader(leader),
            (Mode::Route(group), None) => Affiliation::Route(group),
            (Mode::Roam | Mode::Follow, None) => Affiliation::Appearance {
                kind: fleet.index.body(slot).kind,
                radius: fleet.tuning(slot).radius_m.max(1.0).to_bits(),
            },
        };
        Some(Flier { member, affiliation, was })
    };
    members.iter().zip(leader_of).zip(was).filter_map(flier).collect()
}

/// Roaming drones have met if they are in touching cells of half their radius, or were in one formation.
fn link(fleet: &Fleet, fliers: &[Flier]) -> DisjointSets {
    let sets = DisjointSets::new(fliers.len());
    let (mut by_cell, mut by_formation) = (HashMap::new(), HashMap::new());
    for (at, flier) in (0..).zip(fliers) {
        let cell = match flier.affiliation {
            Affiliation::Appearance { radius, .. } => (position(fleet, flier) * 2.0
                / f64::from(f32::from_bits(radius)))
            .floor()
            .as_ivec2(),
            Affiliation::Leader(_) | Affiliation::Route(_) => IVec2::ZERO,
        };
        if let Some((formation, _)) = flier.was {
            sets.join(at, *by_formation.entry((flier.affiliation, formation)).or_insert(at));
        }
        sets.join(at, *by_cell.entry((flier.affiliation, cell)).or_insert(at));
    }
    // The sets do not depend on the order of their joins, so that of a hash map does no harm.
    for (&(affiliation, cell), &at) in &by_cell {
        for step in [IVec2::X, IVec2::Y, IVec2::ONE, IVec2::new(1, -1)] {
            by_cell.get(&(affiliation, cell + step)).map(|&other| sets.join(at, other));
        }
    }
    sets
}

fn position(fleet: &Fleet, flier: &Flier) -> DVec2 {
    fleet.position(flier.member.slot).xy()
}

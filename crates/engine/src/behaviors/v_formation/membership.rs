//! Who flies in one formation, and in what order.

use std::cmp::Reverse;

use glam::{DVec2, IVec2, Vec2, Vec3Swizzles};
use rustc_hash::FxHashMap;
use swarmtrack_model::DroneId;
use swarmtrack_spatial::{LANES, Slot};

use super::formation::{VFormation, batches_of};
use super::stations;
use crate::behaviors::leaders::Leaders;
use crate::disjoint_sets::DisjointSets;
use crate::fleet::{DroneRef, Fleet, Mode, NavGroupId};

/// Beyond any airspace.
const FAR_M: f64 = 1e7;

/// So many of a formation's last cells are compared before the table of all cells is asked.
const RECENT_CELLS: usize = 8;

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
    was: Option<(u32, u32)>,
    position: DVec2,
    course: Vec2,
}

/// The formations, and for each whose front drone has gone, that drone and the one that takes its place.
pub(super) fn find(
    fleet: &Fleet,
    leaders: &Leaders,
    old: &[VFormation],
) -> (Vec<VFormation>, Vec<(DroneId, DroneId)>) {
    let fliers = fliers(fleet, leaders, old);
    let sets = link(&fliers);
    let mut sorted: Vec<_> = (0..).zip(&fliers).map(|(at, flier)| (sets.root(at), flier)).collect();
    sorted.sort_by_key(|&(root, _)| root);

    let (mut formations, mut successions) = (Vec::new(), Vec::new());
    for fliers in
        sorted.chunk_by_mut(|one, other| one.0 == other.0).filter(|fliers| fliers.len() > 1)
    {
        let heading =
            fliers.iter().map(|(_, flier)| flier.course).sum::<Vec2>().normalize_or(Vec2::Y);
        // An appointed leader is first. Members keep their order, and newcomers follow, the foremost first.
        let standing = |Flier { member, affiliation, was, .. }: &Flier| {
            let was = was.map(|(formation, position)| {
                let members = &old[formation as usize].members;
                (Reverse(members.len()), members[0].id, position)
            });
            (*affiliation != Affiliation::Leader(member.slot), was.is_none(), was)
        };
        let ahead_m = |flier: &Flier| flier.position.dot(heading.as_dvec2());
        fliers.sort_unstable_by_key(|(_, flier)| flier.was);
        let formation = |(_, flier): &(u32, &Flier)| flier.was.map(|(formation, _)| formation);
        let is_one_formation = formation(&fliers[0]).is_some()
            && formation(&fliers[0]) == fliers.last().and_then(formation)
            && !matches!(fliers[0].1.affiliation, Affiliation::Leader(_));
        if !is_one_formation {
            fliers.sort_by(|(_, one), (_, other)| {
                (standing(one).cmp(&standing(other)))
                    .then_with(|| ahead_m(other).total_cmp(&ahead_m(one)))
                    .then(one.member.id.cmp(&other.member.id))
            });
        }

        let Flier { member: front, affiliation, was, .. } = *fliers[0].1;
        let before = was.map(|(formation, _)| &old[formation as usize]);
        if let Some(previous) = before.map(|formation| formation.members[0].id)
            && previous != front.id
            && fleet.rows().slot_of(previous).is_none()
            && !matches!(affiliation, Affiliation::Leader(_))
        {
            successions.push((previous, front.id));
        }
        let members: Vec<_> = fliers.iter().map(|(_, flier)| flier.member).collect();
        formations.push(VFormation {
            stations: stations::assign(&members),
            groups: members.iter().map(|member| fleet.mode(member.slot).group()).collect(),
            batches: batches_of(&members),
            members,
            route: if let Affiliation::Route(group) = affiliation { Some(group) } else { None },
            axis: before.map_or(heading, |formation| formation.axis),
            mirror: before.map_or(1.0, |formation| formation.mirror),
        });
    }
    successions.sort_unstable();
    (formations, successions)
}

/// The drones that seek a slipstream, in the order of their slots. So formations come in the order of
/// memory, too.
fn fliers(fleet: &Fleet, leaders: &Leaders, old: &[VFormation]) -> Vec<Flier> {
    let slot_count = fleet.states.len() * LANES;
    let (mut leader_of, mut was) = (vec![None; slot_count], vec![None; slot_count]);
    for group in leaders.all() {
        let following =
            group.followers.iter().filter(|it| fleet.profile(it.slot).rules.leadership > 0.0);
        for member in following.chain([&group.leader]) {
            leader_of[member.slot.0 as usize] = Some(group.leader.slot);
        }
    }
    for (number, formation) in (0..).zip(old) {
        for (position, member) in (0..).zip(&formation.members) {
            // One that has gone has a stale slot.
            let ids = fleet.states.get(member.slot.batch()).map(|states| &states.id);
            if ids.is_some_and(|ids| ids[member.slot.lane()] == member.id) {
                was[member.slot.0 as usize] = Some((number, position));
            }
        }
    }
    let flier = |slot: Slot| {
        let (profile, leader) = (fleet.profile(slot), leader_of[slot.0 as usize]);
        if profile.rules.slipstream <= 0.0 || !profile.appearance.flockable {
            return None;
        }
        let affiliation = match (fleet.mode(leader.unwrap_or(slot)), leader) {
            _ if fleet.mode(slot).is_solo() => return None,
            (Mode::Hold(_), _) | (Mode::Pattern(_), None) => return None,
            (Mode::Flyaway | Mode::Approach | Mode::Descent | Mode::Ground | Mode::Takeoff, _) => {
                return None;
            }
            (_, Some(leader)) => Affiliation::Leader(leader),
            (Mode::Route(group), None) => Affiliation::Route(group),
            (Mode::Roam | Mode::Follow, None) => Affiliation::Appearance {
                kind: fleet.index.batches()[slot.batch()].kind[slot.lane()],
                radius: fleet.tuning(slot).radius_m.max(1.0).to_bits(),
            },
        };
        Some(Flier {
            member: DroneRef { id: fleet.id(slot), slot },
            affiliation,
            was: was[slot.0 as usize],
            position: fleet.position(slot).xy(),
            course: fleet.course(slot),
        })
    };
    let mut fliers = Vec::with_capacity(fleet.count());
    fliers.extend(fleet.index.slots().filter_map(flier));
    fliers
}

/// Roaming drones have met if they are in touching cells of half their radius, or were in one formation.
fn link(fliers: &[Flier]) -> DisjointSets {
    let sets = DisjointSets::new(fliers.len());
    let (mut by_cell, mut by_formation) = (FxHashMap::default(), FxHashMap::default());
    by_cell.reserve(fliers.len() / 2);
    let mut recent_cells = Vec::new();
    for (at, flier) in (0_u32..).zip(fliers) {
        let formation =
            |flier: &Flier| flier.was.map(|(formation, _)| (flier.affiliation, formation));
        // Those that follow each other are mostly of one formation, and in a few cells.
        let before = at.checked_sub(1).and_then(|before| formation(&fliers[before as usize]));
        match formation(flier) {
            Some(key) if before == Some(key) => _ = sets.join(at, at - 1),
            key => {
                recent_cells.clear();
                key.map(|key| sets.join(at, *by_formation.entry(key).or_insert(at)));
            }
        }
        let cell = match flier.affiliation {
            Affiliation::Appearance { radius, .. } => {
                // From far to the south-west, so that cutting off the fraction rounds down.
                ((flier.position + FAR_M) * (2.0 / f64::from(f32::from_bits(radius)))).as_ivec2()
            }
            Affiliation::Leader(_) | Affiliation::Route(_) => IVec2::ZERO,
        };
        if !recent_cells.iter().rev().take(RECENT_CELLS).any(|&recent| recent == cell) {
            recent_cells.push(cell);
            sets.join(at, *by_cell.entry((flier.affiliation, cell)).or_insert(at));
        }
    }
    // The sets do not depend on the order of their joins, so that of a hash map does no harm.
    for (&(affiliation, cell), &at) in &by_cell {
        for step in [IVec2::X, IVec2::Y, IVec2::ONE, IVec2::new(1, -1)] {
            by_cell.get(&(affiliation, cell + step)).map(|&other| sets.join(at, other));
        }
    }
    sets
}

//! Who flies in one skein, and in what order.

use std::cmp::Reverse;
use std::collections::HashMap;

use glam::{DVec2, IVec2, Vec2, Vec3Swizzles};
use swarmtrack_model::DroneId;
use swarmtrack_spatial::Slot;

use super::{Skein, places};
use crate::behaviors::View;
use crate::behaviors::leaders::Bands;
use crate::behaviors::roll::Member;
use crate::behaviors::sets::Sets;
use crate::sampling::Rows;
use crate::squad::ROAMING;

/// What drones must share to be in one skein.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Bond {
    /// Their leader.
    Band(Slot),
    Route {
        squad: u32,
    },
    /// These must also have met. The radius is the bits of a number of meters.
    Appearance {
        kind: u32,
        radius: u32,
    },
}

struct Seeker {
    member: Member,
    bond: Bond,
    /// Its skein so far, and its position in that.
    was: Option<(usize, usize)>,
}

/// The skeins, and for each whose front drone has gone, that drone and the one that takes its place.
pub(super) fn gather(
    view: View,
    rows: &Rows,
    bands: &Bands,
    old: &[Skein],
) -> (Vec<Skein>, Vec<(DroneId, DroneId)>) {
    let seekers = seekers(view, rows, bands, old);
    let sets = link(view, &seekers);
    let mut sorted: Vec<_> =
        (0..).zip(seekers).map(|(at, seeker)| (sets.root(at), seeker)).collect();
    sorted.sort_by_key(|&(root, _)| root);

    let (mut skeins, mut successions) = (Vec::new(), Vec::new());
    for seekers in
        sorted.chunk_by_mut(|one, other| one.0 == other.0).filter(|seekers| seekers.len() > 1)
    {
        let heading: Vec2 = seekers.iter().map(|(_, seeker)| view.course(seeker.member.slot)).sum();
        let heading = heading.normalize_or(Vec2::Y);
        // An appointed leader is first. Old hands keep their order, and the rest join from the front.
        let standing = |Seeker { member, bond, was }: &Seeker| {
            let was =
                was.map(|(skein, position)| (Reverse(old[skein].members.len()), skein, position));
            (*bond != Bond::Band(member.slot), was.is_none(), was)
        };
        let ahead_m = |seeker: &Seeker| place(view, seeker).dot(heading.as_dvec2());
        seekers.sort_by(|(_, one), (_, other)| {
            standing(one)
                .cmp(&standing(other))
                .then_with(|| ahead_m(other).total_cmp(&ahead_m(one)))
        });

        let Seeker { member: front, bond, was } = seekers[0].1;
        let before = was.map(|(skein, _)| &old[skein]);
        if let Some(previous) = before.map(|skein| skein.members[0].id)
            && rows.slot_of(previous).is_none()
            && !matches!(bond, Bond::Band(_))
        {
            successions.push((previous, front.id));
        }
        let members: Vec<_> = seekers.iter().map(|(_, seeker)| seeker.member).collect();
        skeins.push(Skein {
            places: places::assign(&members),
            squads: members.iter().map(|member| view.squad(member.slot)).collect(),
            members,
            is_routed: matches!(bond, Bond::Route { .. }),
            axis: before.map_or(heading, |skein| skein.axis),
            hand: before.map_or(1.0, |skein| skein.hand),
        });
    }
    (skeins, successions)
}

/// In the mission's order.
fn seekers(view: View, rows: &Rows, bands: &Bands, old: &[Skein]) -> Vec<Seeker> {
    let rules = |slot| &view.profiles.get(view.profile(slot)).rules;
    let mut members = Vec::new();
    for (&id, &slot) in rows.drones().iter().zip(rows.slots()) {
        let profile = view.profiles.get(view.profile(slot));
        if profile.rules.slipstream > 0.0 && profile.appearance.flockable {
            members.push(Member { id, slot });
        }
    }
    let find = |id| members.binary_search_by_key(&id, |member| member.id).ok();
    let (mut leaders, mut was) = (vec![None; members.len()], vec![None; members.len()]);
    for band in bands.all() {
        let heeding =
            band.followers.iter().filter(|follower| rules(follower.slot).leadership > 0.0);
        for at in heeding.chain([&band.leader]).filter_map(|member| find(member.id)) {
            leaders[at] = Some(band.leader.slot);
        }
    }
    for (number, skein) in old.iter().enumerate() {
        for (position, member) in skein.members.iter().enumerate() {
            find(member.id).into_iter().for_each(|at| was[at] = Some((number, position)));
        }
    }
    let seeker = |((&member, leader), was): ((&Member, Option<Slot>), _)| {
        let (slot, squad) = (member.slot, view.squad(leader.unwrap_or(member.slot)));
        let bond = match leader {
            _ if view.squads.is_holding(squad) => return None,
            Some(leader) => Bond::Band(leader),
            None if view.is_scripted(slot) => return None,
            None if squad != ROAMING => Bond::Route { squad },
            None => Bond::Appearance {
                kind: view.profiles.kind(view.profile(slot)),
                radius: view.tuning(slot).radius_m.max(1.0).to_bits(),
            },
        };
        Some(Seeker { member, bond, was })
    };
    members.iter().zip(leaders).zip(was).filter_map(seeker).collect()
}

/// Roaming drones have met if they are in touching cells of half their radius, or were in one skein.
fn link(view: View, seekers: &[Seeker]) -> Sets {
    let sets = Sets::new(seekers.len());
    let (mut by_cell, mut by_skein) = (HashMap::new(), HashMap::new());
    for (at, seeker) in (0..).zip(seekers) {
        let cell = match seeker.bond {
            Bond::Appearance { radius, .. } => {
                (place(view, seeker) * 2.0 / f64::from(f32::from_bits(radius))).floor().as_ivec2()
            }
            _ => IVec2::ZERO,
        };
        if let Some((skein, _)) = seeker.was {
            sets.join(at, *by_skein.entry((seeker.bond, skein)).or_insert(at));
        }
        sets.join(at, *by_cell.entry((seeker.bond, cell)).or_insert(at));
    }
    // The sets do not depend on the order of their joins, so that of a hash map does no harm.
    for (&(bond, cell), &at) in &by_cell {
        for step in [IVec2::X, IVec2::Y, IVec2::ONE, IVec2::new(1, -1)] {
            by_cell.get(&(bond, cell + step)).map(|&other| sets.join(at, other));
        }
    }
    sets
}

fn place(view: View, seeker: &Seeker) -> DVec2 {
    view.fleet.index.body(seeker.member.slot).position.xy()
}

//! Path following (Reynolds 1999): near walls, each drone steers for a point of its squad's way
//! that it can see.
//!
//! It keeps its place across the way as far as there is room. So a flock bends around a corner,
//! narrows for a gap and spreads out again, and no straggler is called back through a wall.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3, DVec4};
use rayon::prelude::*;
use swarmtrack_airspace::{View, Way};
use swarmtrack_spatial::{LANES, Slot, Triples};

use super::detour::Detour;
use super::route::Squad;
use super::{Muster, Squads};
use crate::fleet::{BLOCKS_PER_TASK, Fleet};
use crate::guard::Terms;
use crate::zoning::Zoning;

/// Drones take a new look this often.
const LOOK_S: f32 = 0.4;

/// A drone's line to its aim keeps this far over and under zones.
const OVER_M: f64 = 1.2;

/// A squad keeps so many ways for its stragglers, and plans so many at one look.
const MOST_BRANCHES: usize = 24;
const NEW_BRANCHES: usize = 3;

/// The velocities that replace their squad's for some lanes of a batch.
#[derive(Clone, Debug, Default)]
pub(crate) struct Aims {
    pub lanes: u16,
    pub velocity: Triples,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Guide {
    /// For each batch, or none at all.
    pub aims: Vec<Aims>,
    layout: u64,
    due_s: f32,
}

/// Where one drone is on a way.
#[derive(Clone, Copy)]
struct Fix {
    velocity: DVec3,
    left_m: f64,
    /// To the left of the way.
    aside_m: f64,
    above_m: f64,
    /// The part of `left_m` that leads back to the way.
    astray_m: f64,
}

/// What one drone found. Drones that keep up with their squad in the open find nothing.
enum Finding {
    On(Fix),
    Lost(Slot),
}

impl Squads {
    /// Gives the drones near walls their aims, if it is time.
    pub(super) fn guide(
        &mut self,
        fleet: &mut Fleet,
        musters: &[Muster],
        zoning: &Zoning,
        terms: &Terms,
    ) {
        self.guide.due_s -= terms.dt;
        if self.guide.due_s > 1e-3 && self.guide.layout == fleet.layout {
            return;
        }
        (self.guide.due_s, self.guide.layout) = (LOOK_S, fleet.layout);
        self.guide.aims.resize(fleet.pilots.len(), Aims::default());
        let squads = &self.squads;
        let batches = (&mut self.guide.aims, fleet.index.batches(), &fleet.pilots).into_par_iter();
        let findings: Vec<(u32, Finding)> = batches
            .enumerate()
            .with_min_len(LANES * BLOCKS_PER_TASK)
            .flat_map_iter(|(at, (aims, batch, pilots))| {
                aims.lanes = 0;
                (0..batch.len()).filter_map(move |lane| {
                    let number = pilots.squad[lane];
                    let (squad, position) =
                        (squads[number as usize].as_ref()?, batch.position(lane));
                    let detour =
                        squad.detour.as_ref().filter(|detour| detour.waiting_s.is_none())?;
                    let view = zoning.view(detour.traveler.ignores);
                    if !needs_guiding(view, detour, position, musters[number as usize].center()) {
                        return None;
                    }
                    let mut ways = std::iter::once(&detour.way).chain(detour.branches.iter().rev());
                    let Some(fix) = ways.find_map(|way| follow(view, way, squad, detour, position))
                    else {
                        return Some((number, Finding::Lost(Slot::new(at, lane))));
                    };
                    aims.lanes |= 1 << lane;
                    aims.velocity.set(lane, fix.velocity.as_vec3());
                    Some((number, Finding::On(fix)))
                })
            })
            .collect();

        let mut by_squad: BTreeMap<u32, (f64, DVec4, Vec<Slot>)> = BTreeMap::new();
        for (number, finding) in findings {
            let (count, sums, lost) = by_squad.entry(number).or_default();
            match finding {
                Finding::On(fix) => {
                    (*count, *sums) = (
                        *count + 1.0,
                        *sums + DVec4::new(fix.left_m, fix.aside_m, fix.above_m, fix.astray_m),
                    )
                }
                Finding::Lost(slot) => lost.push(slot),
            }
        }
        for (number, (count, sums, lost)) in by_squad {
            let Some(detour) =
                self.squads[number as usize].as_mut().and_then(|squad| squad.detour.as_mut())
            else {
                continue;
            };
            let view = zoning.view(detour.traveler.ignores);
            if detour.is_guided && count > 0.0 {
                (detour.left_m, detour.aside_m, detour.above_m, detour.astray_m) =
                    (sums / count).into();
                // The last stretch is flown as any other approach to a waypoint.
                let stretch_m = detour.traveler.lead_m() + 2.0 * detour.traveler.footprint.radius_m;
                let (center, end) = (musters[number as usize].center(), detour.way.end());
                let margin_m = (0.5 * view.clearance_m(end, detour.way.side_m)).max(0.01);
                detour.is_guided =
                    detour.left_m > stretch_m || !view.is_clear(center, end, margin_m);
            }
            self.rescue(number, &lost, fleet, view, terms);
        }
    }

    /// Plans ways for drones that see none. Those that are shut in get a squad of their own, which
    /// waits, so that they do not hold the others back.
    fn rescue(&mut self, number: u32, lost: &[Slot], fleet: &mut Fleet, view: View, terms: &Terms) {
        let Some(squad) = &mut self.squads[number as usize] else { return };
        let Some(detour) = &mut squad.detour else { return };
        let (needs, mut shut_in) = (detour.traveler.needs(&terms.walls), Vec::new());
        for &slot in lost.iter().step_by(lost.len().div_ceil(NEW_BRANCHES).max(1)) {
            let position = fleet.index.body(slot).position;
            match self.planner.plan(view, position, detour.way.end(), &needs) {
                Ok(way) => detour.branches.push(way),
                // A wing may only be too close to a wall for the moment.
                Err(_) if detour.traveler.ring_m > 0.0 => {}
                Err(_) => shut_in.push(slot),
            }
        }
        detour.branches.drain(..detour.branches.len().saturating_sub(MOST_BRANCHES));
        if !shut_in.is_empty() {
            let rest = squad.offshoot();
            fleet.enlist(&shut_in, self.number(Some(rest)));
        }
    }
}

fn needs_guiding(view: View, detour: &Detour, position: DVec3, center: DVec3) -> bool {
    let Detour { way, is_open, is_guided, .. } = detour;
    if *is_open && way.places_near(position).any(|(gap_m, _)| gap_m < 0.7 * way.side_m) {
        return false;
    }
    let sees = |point| view.is_clear(position, point, 0.002);
    // A drone that a zone has closed over gets out first.
    (*is_guided || !sees(center) || !sees(way.end())) && sees(position)
}

/// How a drone would follow a way, if it can see any part of it nearby.
fn follow(view: View, way: &Way, squad: &Squad, detour: &Detour, position: DVec3) -> Option<Fix> {
    let traveler = &detour.traveler;
    let wished_m = if traveler.ring_m > 0.0 {
        2.0 * traveler.ring_m
    } else {
        (0.3 * way.side_m + 0.5).min(6.0)
    };
    let beside = view
        .near(position.truncate(), position.truncate(), wished_m)
        .filter(|it| it.spans(position.z, position.z));
    let side_m = 0.9 * beside.fold(wished_m, |least_m, it| it.clearance_m(position, least_m));
    let height_m = 0.9 * view.clearance_m(position, OVER_M.min(wished_m));
    // What it passes over or under needs far less room than what it passes beside.
    let sees = |aim: DVec3| {
        view.touching(position, aim, side_m)
            .all(|it| !it.spans(aim.z, aim.z) && !it.touches(position, aim, height_m))
    };
    // On a way over or under zones, the flock flies flatter.
    let is_level = way.points().iter().all(|point| (point.z - way.end().z).abs() < 1.0);
    let (radius_m, half_height_m) = (
        1.1 * traveler.footprint.radius_m,
        if is_level { 1.3 } else { 0.4 } * traveler.footprint.half_height_m,
    );

    let mut places: Vec<(f64, f64)> = way.places_near(position).collect();
    places.sort_by(|one, other| one.0.total_cmp(&other.0).then(one.1.total_cmp(&other.1)));
    places.into_iter().take(4).find_map(|(gap_m, left_m)| {
        let (place, direction) = way.at(left_m);
        let aside_m =
            direction.truncate().normalize_or_zero().perp_dot((position - place).truncate());
        // The squad as a whole may be off the way, to pass another, and drifts back.
        let (shift_m, lift_m) =
            if detour.is_guided { (detour.aside_m, detour.above_m) } else { (0.0, 0.0) };
        let kept_m = 0.6 * shift_m + (aside_m - shift_m).clamp(-radius_m, radius_m);
        let above_m = position.z - place.z;
        let height_m = (above_m - lift_m).clamp(-half_height_m, half_height_m);

        let lead_m = traveler.lead_m() + 1.5 * gap_m.min(radius_m);
        let shares = [1.0, 0.7, 0.45, 0.2, 0.0].map(|share| (1.0, share));
        let aim = shares.into_iter().chain([0.6, 0.3, 0.1].map(|reach| (reach, 0.0))).find_map(
            |(reach, share)| {
                let (lead, onward) = way.at(left_m - reach * lead_m);
                let aim = lead
                    + (onward.truncate().normalize_or_zero().perp() * kept_m).extend(height_m)
                        * share;
                sees(aim).then_some(aim)
            },
        )?;

        let (heading, range_m) = (aim - position).normalize_and_length();
        // Those behind hurry and those ahead wait, but a tight way may draw the squad out.
        let slack_m = radius_m * (radius_m / way.side_m).clamp(1.0, 3.0) + 3.0;
        let behind_m = if detour.is_guided { left_m - detour.left_m } else { f64::MAX };
        let pace = 1.0 + (0.01 * (behind_m - behind_m.clamp(-slack_m, slack_m))).clamp(-0.4, 0.15);
        let mut speed_mps = pace * traveler.cruise_mps;
        let mut velocity = heading;
        if traveler.ring_m == 0.0 {
            let climbable_mps = 0.85 * traveler.climb_mps / heading.z.abs().max(1e-9);
            speed_mps = speed_mps.min(climbable_mps).min(1.0 + 0.5 * range_m);
        } else {
            velocity = heading.truncate().normalize_or(DVec2::Y).extend(heading.z);
        }
        let velocity = velocity * speed_mps + squad.swerve.extend(0.0);
        let astray_m = (gap_m - radius_m).max(0.0);
        Some(Fix { velocity, left_m: left_m + astray_m, aside_m, above_m, astray_m })
    })
}

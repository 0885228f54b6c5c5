//! Path following (Reynolds 1999): near walls, each drone steers for a point of its group's path
//! that it can see.
//!
//! It keeps its place across the path as far as there is room. So a flock bends around a corner,
//! narrows for a gap and spreads out again, and no straggler is called back through a wall.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3, DVec4};
use rayon::prelude::*;
use swarmtrack_airspace::{Path, Planner, View};
use swarmtrack_spatial::{LANES, Slot, Triples};

use super::aggregate::GroupAggregate;
use super::planned_path::PlannedPath;
use super::route_group::RouteGroup;
use crate::fleet::{BLOCKS_PER_TASK, Fleet, NavGroupId};
use crate::params::Params;
use crate::zones::Zones;

/// Drones choose a new point to steer for this often.
const LOOK_S: f32 = 0.4;

/// A drone's line to its aim keeps this far over and under zones.
const OVER_M: f64 = 1.2;

/// A group keeps at most so many paths for its stragglers, and plans so many new ones at a time.
const MOST_BRANCHES: usize = 24;
const NEW_BRANCHES: usize = 3;

/// The velocities that replace their group's for some lanes of a batch.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct PathVelocities {
    pub lanes: u16,
    pub velocity: Triples,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Guidance {
    /// For each batch, or none at all.
    pub velocities: Vec<PathVelocities>,
    layout: u64,
    due_s: f32,
}

/// Where one drone is on a path.
#[derive(Clone, Copy)]
struct PathFix {
    velocity: DVec3,
    left_m: f64,
    /// To the left of the path.
    aside_m: f64,
    above_m: f64,
    /// The part of `left_m` that leads back to the path.
    astray_m: f64,
}

/// What one drone found. Drones that keep up with their group in the open find nothing.
enum PathStatus {
    On(PathFix),
    Lost(Slot),
}

impl Guidance {
    /// Whether it looks at the drones in this tick, if there are walls.
    pub fn is_due(&self, fleet: &Fleet, params: &Params) -> bool {
        self.due_s - params.dt <= 1e-3 || self.layout != fleet.layout
    }

    /// Finds the velocities of the drones near walls, if it is time to. Returns the drones that have
    /// no path at all, by their group.
    pub fn update(
        &mut self,
        groups: &mut [Option<RouteGroup>],
        aggregates: &[GroupAggregate],
        fleet: &Fleet,
        (zones, params): (&Zones, &Params),
        planner: &mut Planner,
    ) -> Vec<(NavGroupId, Vec<Slot>)> {
        if zones.obstacles.is_empty() {
            self.velocities.clear();
            return Vec::new();
        }
        if !self.is_due(fleet, params) {
            self.due_s -= params.dt;
            return Vec::new();
        }
        (self.due_s, self.layout) = (LOOK_S, fleet.layout);
        self.velocities.resize(fleet.states.len(), PathVelocities::default());
        let routes = &*groups;
        let batches = (&mut self.velocities, fleet.index.batches(), &fleet.states).into_par_iter();
        let findings: Vec<(u32, PathStatus)> = batches
            .enumerate()
            .with_min_len(LANES * BLOCKS_PER_TASK)
            .flat_map_iter(|(at, (path_velocities, batch, states))| {
                path_velocities.lanes = 0;
                (0..batch.len()).filter_map(move |lane| {
                    let number = states.groups()[lane];
                    let (group, position) =
                        (routes[number as usize].as_ref()?, batch.position(lane));
                    let planned = group
                        .planned
                        .as_deref()
                        .filter(|_| !group.is_cut_off() && !group.traffic.is_yielding())?;
                    let view = zones.view(planned.group_spec.ignores);
                    if !needs_guiding(view, planned, position, aggregates[number as usize].center())
                    {
                        return None;
                    }
                    let mut paths =
                        std::iter::once(&planned.path).chain(planned.branches.iter().rev());
                    let Some(fix) =
                        paths.find_map(|path| follow(view, path, group, planned, position))
                    else {
                        return Some((number, PathStatus::Lost(Slot::new(at, lane))));
                    };
                    path_velocities.lanes |= 1 << lane;
                    path_velocities.velocity.set(lane, fix.velocity.as_vec3());
                    Some((number, PathStatus::On(fix)))
                })
            })
            .collect();

        let mut by_group: BTreeMap<u32, (f64, DVec4, Vec<Slot>)> = BTreeMap::new();
        for (number, finding) in findings {
            let (count, sums, lost) = by_group.entry(number).or_default();
            match finding {
                PathStatus::On(fix) => {
                    (*count, *sums) = (
                        *count + 1.0,
                        *sums + DVec4::new(fix.left_m, fix.aside_m, fix.above_m, fix.astray_m),
                    )
                }
                PathStatus::Lost(slot) => lost.push(slot),
            }
        }
        let mut all_enclosed = Vec::new();
        for (number, (count, sums, lost)) in by_group {
            let Some(planned) =
                groups[number as usize].as_mut().and_then(|group| group.planned.as_mut())
            else {
                continue;
            };
            let view = zones.view(planned.group_spec.ignores);
            if planned.is_guided && count > 0.0 {
                (planned.left_m, planned.aside_m, planned.above_m, planned.astray_m) =
                    (sums / count).into();
                // The last stretch is flown as any other approach to a waypoint.
                let stretch_m =
                    planned.group_spec.lead_m() + 2.0 * planned.group_spec.footprint.radius_m;
                let (center, end) = (aggregates[number as usize].center(), planned.path.end());
                let margin_m = (0.5 * view.clearance_m(end, planned.path.side_m)).max(0.01);
                planned.is_guided =
                    planned.left_m > stretch_m || !view.is_clear(center, end, margin_m);
            }
            let enclosed = plan_branches(planned, &lost, fleet, (view, params), planner);
            all_enclosed.extend((!enclosed.is_empty()).then_some((number, enclosed)));
        }
        all_enclosed
    }
}

/// Plans paths for a few of the drones that see none. Returns those of them for which there is none.
fn plan_branches(
    planned: &mut PlannedPath,
    lost: &[Slot],
    fleet: &Fleet,
    (view, params): (View, &Params),
    planner: &mut Planner,
) -> Vec<Slot> {
    let (requirements, mut enclosed) =
        (planned.group_spec.requirements(&params.limits), Vec::new());
    for &slot in lost.iter().step_by(lost.len().div_ceil(NEW_BRANCHES).max(1)) {
        match planner.plan(view, fleet.position(slot), planned.path.end(), &requirements) {
            Ok(path) => planned.branches.push(path),
            // A wing may only be too close to a wall for the moment.
            Err(_) if planned.group_spec.loiter_radius_m > 0.0 => {}
            Err(_) => enclosed.push(slot),
        }
    }
    planned.branches.drain(..planned.branches.len().saturating_sub(MOST_BRANCHES));
    enclosed
}

fn needs_guiding(view: View, planned: &PlannedPath, position: DVec3, center: DVec3) -> bool {
    let PlannedPath { path, is_open, is_guided, .. } = planned;
    if *is_open && path.places_near(position).any(|(gap_m, _)| gap_m < 0.7 * path.side_m) {
        return false;
    }
    let sees = |point| view.is_clear(position, point, 0.002);
    // A drone that a zone has closed over gets out first.
    (*is_guided || !sees(center) || !sees(path.end())) && sees(position)
}

/// How a drone would follow a path, if it can see any part of it nearby.
fn follow(
    view: View,
    path: &Path,
    group: &RouteGroup,
    planned: &PlannedPath,
    position: DVec3,
) -> Option<PathFix> {
    let group_spec = &planned.group_spec;
    let preferred_m = if group_spec.loiter_radius_m > 0.0 {
        2.0 * group_spec.loiter_radius_m
    } else {
        (0.3 * path.side_m + 0.5).min(6.0)
    };
    let beside = view
        .near(position.truncate(), position.truncate(), preferred_m)
        .filter(|it| it.spans(position.z, position.z));
    let side_m = 0.9 * beside.fold(preferred_m, |least_m, it| it.clearance_m(position, least_m));
    let height_m = 0.9 * view.clearance_m(position, OVER_M.min(preferred_m));
    // What it passes over or under needs far less room than what it passes beside.
    let sees = |aim: DVec3| {
        view.touching(position, aim, side_m)
            .all(|it| !it.spans(aim.z, aim.z) && !it.touches(position, aim, height_m))
    };
    // On a path over or under zones, the flock flies flatter.
    let is_level = path.points().iter().all(|point| (point.z - path.end().z).abs() < 1.0);
    let (radius_m, half_height_m) = (
        1.1 * group_spec.footprint.radius_m,
        if is_level { 1.3 } else { 0.4 } * group_spec.footprint.half_height_m,
    );

    let mut places: Vec<(f64, f64)> = path.places_near(position).collect();
    places.sort_by(|one, other| one.0.total_cmp(&other.0).then(one.1.total_cmp(&other.1)));
    places.into_iter().take(4).find_map(|(gap_m, left_m)| {
        let (place, direction) = path.at(left_m);
        let aside_m =
            direction.truncate().normalize_or_zero().perp_dot((position - place).truncate());
        // The group as a whole may be off the path, to pass another, and drifts back.
        let (shift_m, lift_m) =
            if planned.is_guided { (planned.aside_m, planned.above_m) } else { (0.0, 0.0) };
        let kept_m = 0.6 * shift_m + (aside_m - shift_m).clamp(-radius_m, radius_m);
        let above_m = position.z - place.z;
        let height_m = (above_m - lift_m).clamp(-half_height_m, half_height_m);

        let lead_m = group_spec.lead_m() + 1.5 * gap_m.min(radius_m);
        let shares = [1.0, 0.7, 0.45, 0.2, 0.0].map(|share| (1.0, share));
        let aim = shares.into_iter().chain([0.6, 0.3, 0.1].map(|reach| (reach, 0.0))).find_map(
            |(reach, share)| {
                let (lead, onward) = path.at(left_m - reach * lead_m);
                let aim = lead
                    + (onward.truncate().normalize_or_zero().perp() * kept_m).extend(height_m)
                        * share;
                sees(aim).then_some(aim)
            },
        )?;

        let (heading, range_m) = (aim - position).normalize_and_length();
        // Those behind hurry and those ahead wait, but a tight path may draw the group out.
        let slack_m = radius_m * (radius_m / path.side_m).clamp(1.0, 3.0) + 3.0;
        let behind_m = if planned.is_guided { left_m - planned.left_m } else { f64::MAX };
        let pace = 1.0 + (0.01 * (behind_m - behind_m.clamp(-slack_m, slack_m))).clamp(-0.4, 0.15);
        let mut speed_mps = pace * group_spec.cruise_mps;
        let mut velocity = heading;
        if group_spec.loiter_radius_m == 0.0 {
            let vertical_mps =
                if heading.z < 0.0 { group_spec.descent_mps } else { group_spec.climb_mps };
            let climbable_mps = 0.85 * vertical_mps / heading.z.abs().max(1e-9);
            speed_mps = speed_mps.min(climbable_mps).min(1.0 + 0.5 * range_m);
        } else {
            velocity = heading.truncate().normalize_or(DVec2::Y).extend(heading.z);
        }
        let velocity = velocity * speed_mps + group.traffic.swerve.extend(0.0);
        let astray_m = (gap_m - radius_m).max(0.0);
        Some(PathFix { velocity, left_m: left_m + astray_m, aside_m, above_m, astray_m })
    })
}

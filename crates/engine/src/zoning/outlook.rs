//! What each batch has around it: a short list of walls, which is kept until its drones have moved.
//!
//! A batch that is nowhere near a zone pays one vector comparison a tick.

use std::sync::Arc;

use fearless_simd::prelude::*;
use glam::{DVec2, DVec3, Vec2, Vec3};
use rayon::prelude::*;
use swarmtrack_airspace::{Disk, Heed, Obstacle, ObstacleId, Sighting, Wall};
use swarmtrack_spatial::{Batch, F32s, LANES, Triples, U32s, Vec3s, bits, dispatch};

use super::Zoning;
use crate::fleet::{BLOCKS_PER_TASK, Fleet};
use crate::guard::{Path, Terms, is_caught};
use crate::pilots::Pilots;
use crate::profile::{Profiles, Tuning};

/// Near walls, an outlook lasts until a drone has flown this far.
const LEEWAY_M: f64 = 16.0;

/// In the open it lasts for up to this much more.
const HORIZON_M: f64 = 200.0;

/// Drones this close to the first of a cluster are surveyed for together.
const CLUSTER_M: f64 = 70.0;

/// A drone that a zone has closed over makes for a place this far outside it.
const EXIT_M: f64 = 8.0;

/// It looks for the way out again this often.
const EXIT_S: f32 = 0.4;

/// A [`Wall`] as the vector code wants it, from the outlook's anchor.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fence {
    pub from: Vec2,
    pub along: Vec2,
    per_m2: f32,
    pub thickness_m: f32,
    /// No drone gets nearer to it than this while the outlook lasts.
    pub gap_m: f32,
    pub floor_m: f32,
    pub ceiling_m: f32,
    /// The lanes that heed it, and are not on their way out through it.
    pub lanes: u16,
}

impl Fence {
    /// The level vector from each point to the nearest point of its chord.
    #[inline(always)]
    pub fn toward<S: Simd>(&self, point: Vec3s<S>) -> Vec3s<S> {
        let (x, y) = (point.x - self.from.x, point.y - self.from.y);
        let share = ((x * self.along.x + y * self.along.y) * self.per_m2).max(0.0).min(1.0);
        Vec3s::level(share * self.along.x - x, share * self.along.y - y)
    }

    /// How far each point is from it.
    #[inline(always)]
    pub fn room_m<S: Simd>(&self, point: Vec3s<S>) -> F32s<S> {
        self.toward(point).level_length() - self.thickness_m
    }
}

/// An obstacle that a batch could meet.
#[derive(Clone, Debug)]
pub(crate) struct Sighted {
    pub obstacle: Arc<Obstacle>,
    /// The lanes that heed it.
    pub lanes: u16,
    pub is_late: bool,
}

/// One batch's surroundings, complete as far as any of its drones' plans can reach.
#[derive(Clone, Debug, Default)]
pub(crate) struct Outlook {
    pub anchor: Vec3,
    /// The nearest first.
    pub fences: Vec<Fence>,
    pub sighted: Vec<Sighted>,
    /// Whether any of those has a floor or a ceiling.
    pub has_layers: bool,
    /// The lanes that have a zone to get out of, and the direction for each.
    pub escapes: Option<Box<(u16, Triples)>>,
    made: Made,
}

/// What an outlook was made for.
#[derive(Clone, Debug, Default)]
struct Made {
    len: usize,
    newest: ObstacleId,
    leeway_m2: f32,
    age_s: f32,
    east_m: [f32; LANES],
    north_m: [f32; LANES],
    /// Each drone's key and profile, mixed.
    marks: [u32; LANES],
}

#[inline(always)]
fn marks<S: Simd>(simd: S, pilots: &Pilots) -> U32s<S> {
    U32s::load_array_ref(simd, &pilots.key) ^ U32s::load_array_ref(simd, &pilots.profile)
}

/// Brings each batch's outlook up to date. There are none while there is no obstacle.
pub(crate) fn look_out(fleet: &mut Fleet, profiles: &Profiles, zoning: &Zoning, terms: &Terms) {
    if zoning.obstacles.is_empty() {
        return fleet.outlooks.clear();
    }
    fleet.outlooks.resize(fleet.pilots.len(), Outlook::default());
    let (level, newest) = (fleet.index.level(), zoning.obstacles.newest());
    let surveyor = Surveyor { profiles, zoning, terms };
    let blocks = (
        fleet.outlooks.par_chunks_mut(LANES),
        fleet.index.batches().par_chunks(LANES),
        fleet.pilots.par_chunks(LANES),
    );
    blocks.into_par_iter().with_min_len(4 * BLOCKS_PER_TASK).for_each(|(outlooks, batches, pilots)| {
        dispatch!(level, simd => for ((outlook, batch), pilots) in outlooks.iter_mut().zip(batches).zip(pilots) {
            let (now, made) = (batch.offsets_from(simd, outlook.anchor), &mut outlook.made);
            let (east, north) = (now.x - F32s::load_array_ref(simd, &made.east_m), now.y - F32s::load_array_ref(simd, &made.north_m));
            let is_same = (east * east + north * north).simd_lt(made.leeway_m2)
                & marks(simd, pilots).simd_eq(U32s::load_array_ref(simd, &made.marks));
            let is_overdue = outlook.escapes.is_some() && {
                made.age_s += terms.dt;
                made.age_s >= EXIT_S
            };
            if is_overdue || (made.len, made.newest) != (batch.len(), newest) || (batch.live(simd) & !is_same).any_true() {
                surveyor.survey(outlook, batch, pilots);
                outlook.made.marks = *marks(simd, pilots);
            }
        });
    });
}

struct Surveyor<'a> {
    profiles: &'a Profiles,
    zoning: &'a Zoning,
    terms: &'a Terms,
}

impl Surveyor<'_> {
    #[inline(never)]
    fn survey(&self, outlook: &mut Outlook, batch: &Batch, pilots: &Pilots) {
        let anchor = batch.anchor.as_dvec3().truncate();
        let mut boxes = [(DVec2::ZERO, DVec2::ZERO); LANES];
        let (mut count, mut range_m, mut reach_m) = (0, 0f64, 0f64);
        let (mut heed_zones, mut heed_boundary) = (0, 0);
        for lane in 0..batch.len() {
            let (offset, profile) =
                (batch.offset.get(lane).truncate().as_dvec2(), pilots.profile[lane]);
            let heed = Heed::of(self.profiles.get(profile).ignores);
            heed_zones |= u16::from(heed.zones) << lane;
            heed_boundary |= u16::from(heed.boundary) << lane;
            if lane == 0 || profile != pilots.profile[lane - 1] {
                range_m =
                    range_m.max(sight_m(&self.profiles.tunings()[profile as usize], self.terms));
            }
            reach_m = reach_m.max(offset.length_squared());
            let is_close = |(low, high): &(DVec2, DVec2)| {
                low.midpoint(*high).distance_squared(offset) < CLUSTER_M * CLUSTER_M
            };
            let at = boxes[..count].iter().position(is_close).unwrap_or_else(|| {
                (boxes[count], count) = ((offset, offset), count + 1);
                count - 1
            });
            boxes[at] = (boxes[at].0.min(offset), boxes[at].1.max(offset));
        }
        let disks = boxes.map(|(low, high)| Disk {
            center: anchor + low.midpoint(high),
            radius_m: low.distance(high) / 2.0,
        });
        let reach_m = reach_m.sqrt() + range_m + LEEWAY_M;

        let Outlook { fences, sighted, .. } = outlook;
        fences.clear();
        sighted.clear();
        let (mut escaping, mut directions) = (0, Triples::default());
        let mut current = None;
        let view = self
            .zoning
            .obstacles
            .view(Heed { zones: heed_zones != 0, boundary: heed_boundary != 0 });
        let mut sight = |obstacle: &Arc<Obstacle>| {
            let lanes = if obstacle.is_boundary() { heed_boundary } else { heed_zones };
            let is_late = self.zoning.is_late(obstacle);
            let mut inside = 0;
            for lane in bits(if is_late { lanes.into() } else { 0 }) {
                let body = batch.body(lane);
                let path = Path::new(
                    body.position,
                    body.velocity,
                    self.profiles.fallback(pilots.profile[lane]),
                );
                if is_caught(obstacle, path, self.terms.dt) {
                    let direction = self.way_out(obstacle, path, pilots.profile[lane]);
                    inside |= u16::from(direction.is_some()) << lane;
                    escaping |= u32::from(direction.is_some()) << lane | 1 << LANES;
                    direction.inspect(|&direction| directions.set(lane, direction.as_vec3()));
                }
            }
            sighted.push(Sighted { obstacle: Arc::clone(obstacle), lanes, is_late });
            lanes & !inside
        };
        let mut heeding = None;
        let open_m =
            view.survey(&disks[..count], range_m + LEEWAY_M, range_m + HORIZON_M, |sighting| {
                match sighting {
                    Sighting::Obstacle(obstacle) => {
                        // One with no wall in range matters only if a drone can be over, under or in it.
                        let may_hold = self.zoning.is_late(obstacle) || is_layer(obstacle);
                        let holds = may_hold
                            && disks[..count].iter().any(|disk| obstacle.covers(disk.center));
                        (current, heeding) = (Some(obstacle), holds.then(|| sight(obstacle)));
                    }
                    Sighting::Wall(wall, gap_m) => {
                        let Some(obstacle) = current else { return };
                        let lanes = *heeding.get_or_insert_with(|| sight(obstacle));
                        fences.push(fence(
                            obstacle,
                            wall,
                            anchor,
                            reach_m,
                            gap_m - LEEWAY_M,
                            lanes,
                        ));
                    }
                }
            });
        fences.sort_unstable_by(|one, other| one.gap_m.total_cmp(&other.gap_m));

        let leeway_m = (open_m - range_m).max(LEEWAY_M) as f32;
        outlook.anchor = batch.anchor;
        outlook.has_layers = outlook.sighted.iter().any(|sighted| is_layer(&sighted.obstacle));
        // The bit above the lanes stands for a drone that is caught, even if it needs no telling.
        outlook.escapes = (escaping != 0).then(|| Box::new((escaping as u16, directions)));
        outlook.made = Made {
            len: batch.len(),
            newest: self.zoning.obstacles.newest(),
            leeway_m2: leeway_m * leeway_m,
            east_m: batch.offset.x,
            north_m: batch.offset.y,
            ..Made::default()
        };
    }

    /// Where a drone that a new zone has caught should head. A multirotor outside just brakes.
    fn way_out(&self, obstacle: &Obstacle, path: Path, profile: u32) -> Option<DVec3> {
        let (profile, position) = (self.profiles.get(profile), path.position);
        if !obstacle.contains(position) {
            path.fallback.turn?;
            return Some(obstacle.nearest_wall(position.truncate(), f64::MAX)?.1.extend(0.0));
        }
        let (view, limits) =
            (self.zoning.view(profile.ignores), self.terms.walls.limits(profile.ignores));
        let steepness = profile.airframe.max_speed_mps / profile.airframe.max_climb_mps;
        let margin_m = EXIT_M.min((limits.ceiling_m - limits.floor_m) / 4.0);
        // The guard may have let it closer to the floor or the ceiling than an exit may lie.
        let from = position
            .with_z(position.z.clamp(limits.floor_m + margin_m, limits.ceiling_m - margin_m));
        let exit = [EXIT_M + 2.2 * path.ring().1.length(), 1.0]
            .into_iter()
            .find_map(|berth_m| view.way_out(from, (margin_m, berth_m), limits, steepness))
            .or_else(|| view.exits(from, margin_m, limits, steepness).next())
            .or_else(|| (!obstacle.contains(from)).then_some(from))?;
        (exit - position).try_normalize()
    }
}

fn is_layer(obstacle: &Obstacle) -> bool {
    obstacle.floor_m.is_finite() || obstacle.ceiling_m.is_finite()
}

/// How far a drone must see: to turn away, to slow down with ease, and past any plan of the guard's.
fn sight_m(tuning: &Tuning, terms: &Terms) -> f64 {
    let (speed_mps, accel_mps2) =
        (f64::from(tuning.max_speed_mps), f64::from(tuning.max_accel_mps2));
    let ring_m = if tuning.ring_m > 0.0 { speed_mps * terms.turn.radius_s } else { 0.0 };
    let slowing_m = speed_mps * speed_mps / (0.8 * accel_mps2) + speed_mps + 4.0;
    slowing_m.max(0.8 * f64::from(tuning.turn_room_m)) + 2.2 * ring_m
}

/// Only the part within `reach_m` of the anchor is kept, since an f32 would blur a very long wall.
fn fence(
    obstacle: &Obstacle,
    wall: Wall,
    anchor: DVec2,
    reach_m: f64,
    gap_m: f64,
    lanes: u16,
) -> Fence {
    let (mut from, mut along) = (wall.from - anchor, wall.to - wall.from);
    let reach_m = reach_m + wall.thickness_m;
    if along.length_squared() > reach_m * reach_m {
        let (direction, length_m) = along.normalize_and_length();
        let [first_m, last_m] =
            [-reach_m, reach_m].map(|end_m| (end_m - from.dot(direction)).clamp(0.0, length_m));
        (from, along) = (from + direction * first_m, direction * (last_m - first_m));
    }
    Fence {
        from: from.as_vec2(),
        along: along.as_vec2(),
        per_m2: (1.0 / along.length_squared().max(1e-9)) as f32,
        thickness_m: wall.thickness_m as f32,
        gap_m: gap_m as f32,
        floor_m: obstacle.floor_m as f32,
        ceiling_m: obstacle.ceiling_m as f32,
        lanes,
    }
}

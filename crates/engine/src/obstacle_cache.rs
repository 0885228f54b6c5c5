//! For each batch, a short list of the walls around it. A list is kept until its drones have moved
//! some way, so a batch that is nowhere near a zone pays one vector comparison a tick.

use std::sync::Arc;

use fearless_simd::prelude::*;
use glam::{DVec2, DVec3, Vec2, Vec3};
use rayon::prelude::*;
use swarmtrack_airspace::{Disk, Obstacle, ObstacleFilter, ObstacleId, ScanHit, Wall};
use swarmtrack_spatial::{Batch, F32s, LANES, Triples, U32s, Vec3s, bits, dispatch};

use crate::fleet::{BLOCKS_PER_TASK, Fleet, Profiles, StateBatch, Tuning};
use crate::params::Params;
use crate::safety::{Trajectory, is_caught};
use crate::zones::Zones;

/// Near walls, a cache lasts until a drone has flown this far.
const LEEWAY_M: f64 = 16.0;

/// In the open it lasts for up to this much more.
const HORIZON_M: f64 = 200.0;

/// Drones this close to the first of a cluster are scanned for together.
const CLUSTER_M: f64 = 70.0;

/// A drone that a zone has closed over makes for a place this far outside it.
const EXIT_M: f64 = 8.0;

/// It looks for the way out again this often.
const EXIT_S: f32 = 0.4;

/// A [`Wall`] as the vector code wants it, from the cache's anchor.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct WallSegment {
    pub from: Vec2,
    pub along: Vec2,
    per_m2: f32,
    pub thickness_m: f32,
    /// No drone gets nearer to it than this while the cache lasts.
    pub gap_m: f32,
    pub floor_m: f32,
    pub ceiling_m: f32,
    /// The lanes that it holds back: not those that ignore it, or are escaping through it.
    pub lanes: u16,
}

impl WallSegment {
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
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct NearbyObstacle {
    #[serde(with = "swarmtrack_model::snapshot::shared")]
    pub obstacle: Arc<Obstacle>,
    /// The lanes that respect it.
    pub lanes: u16,
    pub is_late: bool,
}

/// One batch's surroundings, complete as far as any of its drones' trajectories can reach.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct ObstacleCache {
    pub anchor: Vec3,
    /// The nearest first.
    pub segments: Vec<WallSegment>,
    pub nearby: Vec<NearbyObstacle>,
    /// Whether any of those has a floor or a ceiling.
    pub has_layers: bool,
    /// The lanes that have a zone to get out of, and the direction for each.
    pub escapes: Option<Box<(u16, Triples)>>,
    key: CacheKey,
}

/// What a cache was made for. It is made again when any of this changes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct CacheKey {
    len: usize,
    newest: ObstacleId,
    /// No drone comes within sight of anything this far from the anchor while the cache lasts.
    horizon_m: f64,
    leeway_m2: f32,
    age_s: f32,
    east_m: [f32; LANES],
    north_m: [f32; LANES],
    /// Each drone's key and profile, mixed.
    marks: [u32; LANES],
}

#[inline(always)]
fn marks<S: Simd>(simd: S, states: &StateBatch) -> U32s<S> {
    U32s::load_array_ref(simd, &states.key) ^ U32s::load_array_ref(simd, &states.profile)
}

/// Brings each batch's cache up to date. There are none while there is no obstacle.
pub(crate) fn refresh(
    caches: &mut Vec<ObstacleCache>,
    fleet: &Fleet,
    zones: &Zones,
    params: &Params,
) {
    if zones.obstacles.is_empty() {
        return caches.clear();
    }
    caches.resize(fleet.states.len(), ObstacleCache::default());
    let (level, newest) = (fleet.index.level(), zones.obstacles.newest());
    let scanner = Scanner { profiles: &fleet.profiles, zones, params };
    let blocks = (
        caches.par_chunks_mut(LANES),
        fleet.index.batches().par_chunks(LANES),
        fleet.states.par_chunks(LANES),
    );
    blocks.into_par_iter().with_min_len(4 * BLOCKS_PER_TASK).for_each(|(caches, batches, states)| {
        dispatch!(level, simd => for ((obstacles, batch), states) in caches.iter_mut().zip(batches).zip(states) {
            let (now, key) = (batch.offsets_from(simd, obstacles.anchor), &mut obstacles.key);
            let (east, north) = (now.x - F32s::load_array_ref(simd, &key.east_m), now.y - F32s::load_array_ref(simd, &key.north_m));
            let is_same = (east * east + north * north).simd_lt(key.leeway_m2)
                & marks(simd, states).simd_eq(U32s::load_array_ref(simd, &key.marks));
            let is_overdue = obstacles.escapes.is_some() && {
                key.age_s += params.dt;
                key.age_s >= EXIT_S
            };
            let has_news = key.newest != newest && {
                let (then, center) = (std::mem::replace(&mut key.newest, newest), obstacles.anchor.truncate().as_dvec2());
                key.len == 0 || zones.obstacles.changed_since(then, |change| change.gap_m(center) <= key.horizon_m)
            };
            if is_overdue || has_news || key.len != batch.len() || (batch.live(simd) & !is_same).any_true() {
                scanner.scan(obstacles, batch, states);
                obstacles.key.marks = *marks(simd, states);
            }
        });
    });
}

struct Scanner<'a> {
    profiles: &'a Profiles,
    zones: &'a Zones,
    params: &'a Params,
}

impl Scanner<'_> {
    #[inline(never)]
    fn scan(&self, obstacles: &mut ObstacleCache, batch: &Batch, states: &StateBatch) {
        let anchor = batch.anchor.as_dvec3().truncate();
        let mut boxes = [(DVec2::ZERO, DVec2::ZERO); LANES];
        let (mut count, mut range_m, mut reach_m) = (0, 0f64, 0f64);
        let (mut zone_lanes, mut boundary_lanes) = (0, 0);
        for lane in 0..batch.len() {
            let (offset, profile) =
                (batch.offset.get(lane).truncate().as_dvec2(), states.profile[lane]);
            let filter = ObstacleFilter::of(self.profiles.get(profile).ignores);
            zone_lanes |= u16::from(filter.zones) << lane;
            boundary_lanes |= u16::from(filter.boundary) << lane;
            if lane == 0 || profile != states.profile[lane - 1] {
                range_m = range_m.max(sight_m(&self.profiles.tunings()[profile as usize]));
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

        let ObstacleCache { segments, nearby, .. } = obstacles;
        segments.clear();
        nearby.clear();
        let (mut escaping, mut directions) = (0, Triples::default());
        let mut current = None;
        let view = self
            .zones
            .obstacles
            .view(ObstacleFilter { zones: zone_lanes != 0, boundary: boundary_lanes != 0 });
        // Lists an obstacle, and returns the lanes that its walls hold back.
        let mut list = |obstacle: &Arc<Obstacle>| {
            let lanes = if obstacle.is_boundary() { boundary_lanes } else { zone_lanes };
            let is_late = self.zones.is_late(obstacle);
            let mut inside = 0;
            for lane in bits(if is_late { lanes.into() } else { 0 }) {
                let body = batch.body(lane);
                let trajectory = Trajectory::new(
                    body.position,
                    body.velocity,
                    self.profiles.fallback(states.profile[lane]),
                );
                if is_caught(obstacle, trajectory, self.params.dt) {
                    let direction =
                        self.escape_direction(obstacle, trajectory, states.profile[lane]);
                    inside |= u16::from(direction.is_some()) << lane;
                    escaping |= u32::from(direction.is_some()) << lane | 1 << LANES;
                    direction.inspect(|&direction| directions.set(lane, direction.as_vec3()));
                }
            }
            nearby.push(NearbyObstacle { obstacle: Arc::clone(obstacle), lanes, is_late });
            lanes & !inside
        };
        let mut blocked_lanes = None;
        let open_m = view.scan(&disks[..count], range_m + LEEWAY_M, range_m + HORIZON_M, |hit| {
            match hit {
                ScanHit::Obstacle(obstacle) => {
                    // One with no wall in range matters only if a drone can be over, under or in it.
                    let may_hold = self.zones.is_late(obstacle) || is_layer(obstacle);
                    let holds =
                        may_hold && disks[..count].iter().any(|disk| obstacle.covers(disk.center));
                    (current, blocked_lanes) = (Some(obstacle), holds.then(|| list(obstacle)));
                }
                ScanHit::Wall(wall, gap_m) => {
                    let Some(obstacle) = current else { return };
                    let lanes = *blocked_lanes.get_or_insert_with(|| list(obstacle));
                    let gap_m = gap_m - LEEWAY_M;
                    segments.push(segment(obstacle, wall, anchor, reach_m, gap_m, lanes));
                }
            }
        });
        segments.sort_unstable_by(|one, other| one.gap_m.total_cmp(&other.gap_m));

        let leeway_m = (open_m - range_m).max(LEEWAY_M) as f32;
        obstacles.anchor = batch.anchor;
        obstacles.has_layers = obstacles.nearby.iter().any(|nearby| is_layer(&nearby.obstacle));
        // The bit above the lanes marks a caught drone that only has to brake. The cache must still
        // expire soon.
        obstacles.escapes = (escaping != 0).then(|| Box::new((escaping as u16, directions)));
        obstacles.key = CacheKey {
            len: batch.len(),
            newest: self.zones.obstacles.newest(),
            horizon_m: reach_m + HORIZON_M,
            leeway_m2: leeway_m * leeway_m,
            east_m: batch.offset.x,
            north_m: batch.offset.y,
            ..CacheKey::default()
        };
    }

    /// Where a drone that a new zone has caught should head. A multirotor outside just brakes.
    fn escape_direction(
        &self,
        obstacle: &Obstacle,
        trajectory: Trajectory,
        profile: u32,
    ) -> Option<DVec3> {
        let (profile, position) = (self.profiles.get(profile), trajectory.position);
        if !obstacle.contains(position) {
            trajectory.fallback.turn?;
            return Some(obstacle.nearest_wall(position.truncate(), f64::MAX)?.1.extend(0.0));
        }
        let (view, limits) =
            (self.zones.view(profile.ignores), self.params.limits.for_drone(profile.ignores));
        let steepness = profile.airframe.max_speed_mps / profile.airframe.max_climb_mps;
        let margin_m = EXIT_M.min((limits.ceiling_m - limits.floor_m) / 4.0);
        // The guard may have let it closer to the floor or the ceiling than an exit may lie.
        let from = position
            .with_z(position.z.clamp(limits.floor_m + margin_m, limits.ceiling_m - margin_m));
        let exit = [EXIT_M + 2.2 * trajectory.loiter_circle().1.length(), 1.0]
            .into_iter()
            .find_map(|side_margin_m| {
                view.nearest_exit(from, (margin_m, side_margin_m), limits, steepness)
            })
            .or_else(|| view.exits(from, margin_m, limits, steepness).next())
            .or_else(|| (!obstacle.contains(from)).then_some(from))?;
        (exit - position).try_normalize()
    }
}

fn is_layer(obstacle: &Obstacle) -> bool {
    obstacle.floor_m.is_finite() || obstacle.ceiling_m.is_finite()
}

/// How far a drone must see: to turn away, to slow down with ease, and past any trajectory that the guard tests.
fn sight_m(tuning: &Tuning) -> f64 {
    let (speed_mps, accel_mps2) =
        (f64::from(tuning.max_speed_mps), f64::from(tuning.max_accel_mps2));
    let loiter_radius_m = if tuning.loiter_radius_m > 0.0 {
        speed_mps * f64::from(tuning.loiter_radius_s)
    } else {
        0.0
    };
    let slowing_m = speed_mps * speed_mps / (0.8 * accel_mps2) + speed_mps + 4.0;
    slowing_m.max(0.8 * f64::from(tuning.turn_room_m)) + 2.2 * loiter_radius_m
}

/// Only the part within `reach_m` of the anchor is kept, since an f32 would blur a very long wall.
fn segment(
    obstacle: &Obstacle,
    wall: Wall,
    anchor: DVec2,
    reach_m: f64,
    gap_m: f64,
    lanes: u16,
) -> WallSegment {
    let (mut from, mut along) = (wall.from - anchor, wall.to - wall.from);
    let reach_m = reach_m + wall.thickness_m;
    if along.length_squared() > reach_m * reach_m {
        let (direction, length_m) = along.normalize_and_length();
        let [first_m, last_m] =
            [-reach_m, reach_m].map(|end_m| (end_m - from.dot(direction)).clamp(0.0, length_m));
        (from, along) = (from + direction * first_m, direction * (last_m - first_m));
    }
    WallSegment {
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

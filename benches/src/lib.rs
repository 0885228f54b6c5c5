//! Internal to swarmtrack: the workloads of `peer/workload.py`, and a tick of their three rules.

use fearless_simd::prelude::*;
use glam::DVec3;
use swarmtrack_spatial::{
    Batch, Body, Index, LANES, Nearby, Shortlists, Sight, Sums, Triples, Vec3s, dispatch,
    neighbor_sums, prefetch_after, splat,
};

/// The number of drones in every workload.
pub const DRONES: usize = 100_000;
const DT: f32 = 0.1;
const RADIUS_M: f32 = 10.0;
const PERSONAL_SPACE_M: f32 = 4.0;

/// The random number at this index, from 0 to 1.
pub fn uniform(number: u64) -> f64 {
    let bits = (number + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15).wrapping_add(42);
    let bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    ((bits ^ (bits >> 31)) >> 40) as f64 / f64::from(1 << 24)
}

/// One flock of all the drones, or flocks of ten over 50 km.
pub fn start(is_dense: bool) -> Vec<Body> {
    let triple = |first: u64| DVec3::new(uniform(first), uniform(first + 1), uniform(first + 2));
    let floored = |vector: DVec3| (vector * 256.0).floor() / 256.0;
    let body = |drone: u64| {
        let flock = (1 << 32) + 5 * (drone / 10);
        let (position, drift) = if is_dense {
            (250.0 * triple(6 * drone), DVec3::X * 10.0)
        } else {
            let center = triple(flock) * DVec3::new(50_000.0, 50_000.0, 78.0)
                + DVec3::new(-25_000.0, -25_000.0, 36.0);
            (center + 12.0 * triple(6 * drone) - 6.0, (20.0 * triple(flock + 3) - 10.0).with_z(0.0))
        };
        Body {
            position: floored(position),
            velocity: floored(drift + 6.0 * triple(6 * drone + 3) - 3.0).as_vec3(),
            kind: 0,
        }
    };
    (0..DRONES as u64).map(body).collect()
}

/// The acceleration that brings each drone to the velocity that the workload's law gives it.
#[inline(always)]
fn force_law<S: Simd>(simd: S, batch: &Batch, seen: &Sums<S>) -> Vec3s<S> {
    let velocity = batch.velocity.load(simd);
    let flocking =
        (seen.mate_velocities + seen.mate_offsets * 0.2) * (1.0 / seen.mates.max(1.0)) - velocity;
    let accel =
        (flocking - seen.crowding * 20.0).only(seen.mates.simd_gt(0.0)).capped(splat(simd, 5.0));
    let next = velocity + accel * DT;
    let speed = next.length().max(1e-6);
    (next * (speed.max(5.0).min(15.0) / speed) - velocity) * (1.0 / DT)
}

/// Returns the number of seen pairs.
pub fn tick(index: &mut Index, accels: &mut Vec<Triples>) -> u64 {
    let (mut blocks, mut nearby, mut pairs, mut steps) =
        (Shortlists::default(), Nearby::default(), 0, 0);
    accels.resize(index.batches().len(), Triples::default());
    dispatch!(index.level(), simd => for (block, accels) in accels.chunks_mut(LANES).enumerate() {
        blocks.fill(simd, index, block, RADIUS_M);
        let mut mates = splat(simd, 0.0);
        for (at, accel) in (block * LANES..).zip(accels) {
            let batch = &index.batches()[at];
            prefetch_after(index.batches(), at);
            index.gather(simd, at, blocks.of(at), RADIUS_M, &mut nearby);
            let sight = Sight {
                facing: batch.velocity.load(simd),
                view: splat(simd, -0.5),
                radius_m2: splat(simd, RADIUS_M * RADIUS_M),
                spacing_m2: splat(simd, PERSONAL_SPACE_M * PERSONAL_SPACE_M),
                fade_per_m2: splat(simd, 0.0),
                kind: batch.kind.simd_into(simd),
            };
            let seen = neighbor_sums(simd, index.batches(), batch, &sight, (&nearby, RADIUS_M));
            accel.store(force_law(simd, batch, &seen));
            mates = batch.live(simd).select(mates + seen.mates, mates);
            steps += (nearby.len() + blocks.of(at).len()) as u64;
        }
        pairs += mates.reduce_sum() as u64;
    });
    index.advance(accels, |accel| accel, DT);
    index.regroup_if_due(steps);
    pairs
}

/// Keeps all work on the calling thread.
pub fn use_one_thread() {
    rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .use_current_thread()
        .build_global()
        .expect("no pool exists yet");
}

/// The calling thread's CPU time. It comes from `/proc`, so it needs Linux.
pub fn cpu_ms() -> Result<f64, Box<dyn std::error::Error>> {
    // The kernel updates the count when a thread yields.
    std::thread::yield_now();
    let stats = std::fs::read_to_string("/proc/thread-self/schedstat")?;
    Ok(stats.split(' ').next().ok_or("schedstat is empty")?.parse::<f64>()? / 1e6)
}

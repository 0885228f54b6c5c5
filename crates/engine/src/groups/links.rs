//! Connects the drones that may flock with each other and are within the smaller of their radii.

use fearless_simd::prelude::*;
use rayon::prelude::*;
use swarmtrack_spatial::{BlockSearch, F32s, LANES, Nearby, Slot, U32s, Vec3s, bits, dispatch};

use crate::disjoint_sets::DisjointSets;
use crate::fleet::{BLOCKS_PER_TASK, Fleet, Profiles};

/// The connected drones, as sets of slot numbers.
pub(super) fn connect(fleet: &Fleet) -> DisjointSets {
    let (index, tunings) = (&fleet.index, fleet.profiles.tunings());
    let radii_m: Vec<[f32; LANES]> = (fleet.states.iter())
        .map(|states| states.profile.map(|profile| tunings[profile as usize].radius_m))
        .collect();
    let sets = DisjointSets::new(radii_m.len() * LANES);
    let blocks = radii_m.par_chunks(LANES).enumerate().with_min_len(BLOCKS_PER_TASK);
    blocks.for_each_init(<(Vec<u32>, Nearby)>::default, |(blocks, nearby), (block, own_radii_m)| {
        let greatest_m = own_radii_m.as_flattened().iter().copied().fold(0.0, f32::max);
        dispatch!(index.level(), simd => {
            index.blocks_near(simd, block, greatest_m, blocks);
            // Each pair is looked at from its later end.
            blocks.retain(|&other| other as usize <= block);
            for (at, radius_m) in (block * LANES..).zip(own_radii_m) {
                index.gather(simd, at, blocks, F32s::load_array_ref(simd, radius_m).reduce_max(), nearby);
                join_batch(simd, fleet, &radii_m, at, nearby, &sets);
            }
        });
    });
    sets
}

#[inline(always)]
fn join_batch<S: Simd>(
    simd: S,
    fleet: &Fleet,
    radii_m: &[[f32; LANES]],
    at: usize,
    nearby: &Nearby,
    sets: &DisjointSets,
) {
    let batches = fleet.index.batches();
    let (position, live) = (batches[at].offset.load(simd), batches[at].live(simd));
    let sought = Profiles::sought(U32s::load_array_ref(simd, &batches[at].kind));
    let radius_m = F32s::load_array_ref(simd, &radii_m[at]);
    // A member of each lane's set, mostly its root. In a crowd that dismisses nearly every link at once.
    let mut roots: [u32; LANES] = std::array::from_fn(|lane| Slot::new(at, lane).0);
    for neighbor in nearby.iter() {
        let (other, lane) = (neighbor.slot.batch(), neighbor.slot.lane());
        let reach_m = radius_m.min(radii_m[other][lane]);
        let distance_m2 = (Vec3s::splat(simd, neighbor.offset) - position).length_squared();
        let linked = live
            & sought.simd_eq(batches[other].kind[lane])
            & distance_m2.simd_le(reach_m * reach_m);
        if other <= at && linked.any_true() {
            let root = sets.root(neighbor.slot.0);
            for lane in
                bits((linked & !U32s::load_array_ref(simd, &roots).simd_eq(root)).to_bitmask())
            {
                roots[lane] = sets.join(roots[lane], root);
            }
        }
    }
}

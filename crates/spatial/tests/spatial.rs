//! The index and the sums against brute force.

use fastrand::Rng;
use fearless_simd::Level;
use fearless_simd::prelude::*;

use glam::{DVec3, Vec3};
use swarmtrack_spatial::*;

/// Positions are multiples of 1/64 m, so that f32 and f64 agree on who is inside a radius.
fn cloud(rng: &mut Rng, count: usize, center: DVec3, side_m: f64) -> Vec<Body> {
    let mut unit = || DVec3::new(rng.f64(), rng.f64(), rng.f64()) - 0.5;
    (0..count)
        .map(|n| Body {
            position: ((center + unit() * side_m) * 64.0).round() / 64.0,
            velocity: (unit() * 20.0).as_vec3(),
            kind: (n % 3 == 0).into(),
        })
        .collect()
}

fn uneven_swarm(seed: u64) -> Vec<Body> {
    let mut rng = Rng::with_seed(seed);
    let mut bodies = cloud(&mut rng, 1500, DVec3::new(400_000.0, -250_000.0, 80.0), 120.0);
    for _ in 0..150 {
        let center = DVec3::new(rng.f64(), rng.f64(), 0.01) * 3000.0;
        let count = rng.usize(1..40);
        bodies.extend(cloud(&mut rng, count, center, 25.0));
    }
    bodies.extend(cloud(&mut rng, 200, DVec3::ZERO, 300_000.0));
    bodies
}

fn index_of(level: Level, bodies: &[Body]) -> Index {
    partitioned(level, Partition::Grid, bodies)
}

fn partitioned(level: Level, partition: Partition, bodies: &[Body]) -> Index {
    let mut index = Index::new(level, partition);
    index.extend(bodies);
    index
}

#[derive(Debug, PartialEq)]
struct Seen {
    mates: f32,
    offsets: Vec3,
    velocities: Vec3,
    crowding: Vec3,
    nearest_m2: f32,
}

/// A 240 degree view, and crowding inside half the radius.
fn seen_by_index(index: &Index, radius_m: impl Fn(Slot) -> f32) -> Vec<Seen> {
    let (mut blocks, mut nearby, mut seen) = (Shortlists::default(), Nearby::default(), Vec::new());
    dispatch!(index.level(), simd => for (at, batch) in index.batches().iter().enumerate() {
        let radius = F32s::from_fn(simd, |lane| radius_m(Slot::new(at, lane)));
        blocks.fill(simd, index, at / LANES, radius.reduce_max());
        index.gather(simd, at, blocks.of(at), radius.reduce_max(), &mut nearby);
        let sight = Sight {
            facing: batch.velocity.load(simd),
            view: splat(simd, -0.25),
            radius_m2: radius * radius,
            spacing_m2: radius * radius * 0.25,
            fade_per_m2: splat(simd, 0.0),
            kind: batch.kind.simd_into(simd),
        };
        let sums = neighbor_sums(simd, index.batches(), batch, &sight, (&nearby, radius.reduce_max()));
        seen.extend((0..batch.len()).map(|lane| Seen {
            mates: sums.mates[lane],
            offsets: sums.mate_offsets.get(lane),
            velocities: sums.mate_velocities.get(lane),
            crowding: sums.crowding.get(lane),
            nearest_m2: sums.nearest_m2[lane],
        }));
    });
    seen
}

fn assert_matches_brute_force(index: &Index, radius_m: impl Fn(Slot) -> f32 + Copy, case: &str) {
    let bodies: Vec<Body> = index.slots().map(|slot| index.body(slot)).collect();
    for ((at, slot), got) in index.slots().enumerate().zip(seen_by_index(index, radius_m)) {
        let (own, radius_m) = (bodies[at], f64::from(radius_m(slot)));
        let (mut mates, mut nearest_m) = (0.0, f64::MAX);
        let [mut offsets, mut velocities, mut crowding] = [DVec3::ZERO; 3];
        let mut on_the_edge = false;
        for other in bodies[..at].iter().chain(&bodies[at + 1..]) {
            let offset = other.position - own.position;
            let distance_m = offset.length();
            nearest_m = nearest_m.min(distance_m);
            let cosine = offset.dot(own.velocity.as_dvec3().normalize()) / distance_m;
            on_the_edge |= (distance_m / radius_m - 1.0).abs() < 2e-7
                || (distance_m < radius_m && (cosine + 0.5).abs() < 2e-7);
            if distance_m < radius_m && cosine >= -0.5 {
                if other.kind == own.kind {
                    mates += 1.0;
                    offsets += offset;
                    velocities += other.velocity.as_dvec3();
                }
                if distance_m < radius_m / 2.0 {
                    crowding += offset / (distance_m * distance_m);
                }
            }
        }
        if on_the_edge {
            // Within f32's rounding of the radius or the cone, either answer is right.
            continue;
        }
        assert_eq!(got.mates, mates, "{case}, {slot:?}");
        for (got, wanted) in
            [(got.offsets, offsets), (got.velocities, velocities), (got.crowding, crowding)]
        {
            assert!(
                got.as_dvec3().distance(wanted) <= 0.01 + 1e-4 * wanted.length(),
                "{case}: {got} is not {wanted}"
            );
        }
        if nearest_m < radius_m {
            assert!(
                (f64::from(got.nearest_m2).sqrt() - nearest_m).abs() < 1e-3,
                "{case}, {slot:?}"
            );
        }
    }
}

#[test]
fn the_grid_and_the_octree_see_what_brute_force_sees_whatever_the_radii() {
    for (seed, partition) in (1..=6).zip([Partition::Grid, Partition::Octree].iter().cycle()) {
        let bodies = uneven_swarm(seed);
        let index = partitioned(Level::new(), *partition, &bodies);
        let places = |bodies: &mut dyn Iterator<Item = Body>| {
            let mut places: Vec<_> =
                bodies.map(|body| body.position.to_array().map(f64::to_bits)).collect();
            places.sort_unstable();
            places
        };
        assert!(
            places(&mut index.slots().map(|slot| index.body(slot)))
                == places(&mut bodies.into_iter())
        );
        let radius_m =
            |slot: Slot| [0.5, 7.0, 30.0, 30.0, 12.0, 90.0, 900.0][slot.0 as usize * 31 % 101 % 7];
        assert_matches_brute_force(&index, radius_m, &format!("seed {seed}, mixed radii"));
        assert_matches_brute_force(&index, |_| 10.0, &format!("seed {seed}, one radius"));
    }
}

#[test]
fn the_search_stays_exact_after_moves_removals_and_additions_with_no_regrouping() {
    [Partition::Grid, Partition::Octree].into_iter().for_each(move_remove_and_add);
}

fn move_remove_and_add(partition: Partition) {
    let mut rng = Rng::with_seed(9);
    let mut bodies = cloud(&mut rng, 2000, DVec3::ZERO, 200.0);
    bodies.iter_mut().for_each(|body| body.velocity = body.velocity.round() + 0.5);
    let mut index = partitioned(Level::new(), partition, &bodies);
    index.advance(&vec![Triples::default(); index.batches().len()], |accel| accel, 8.0);
    while !index.batches()[3].is_empty() {
        index.swap_remove(Slot::new(3, 0));
    }
    index.swap_remove(Slot::new(4, 2));
    assert_matches_brute_force(&index, |_| 25.0, "stale order");
    index.extend(&cloud(&mut rng, 300, DVec3::ZERO, 100.0));
    assert_matches_brute_force(&index, |_| 25.0, "added");

    let before: Vec<_> = index.slots().map(|slot| (slot.0, index.body(slot))).collect();
    let members = index.regroup();
    let mut after: Vec<_> = members
        .iter()
        .flat_map(Members::ids)
        .zip(index.slots())
        .map(|(&was, slot)| (was, index.body(slot)))
        .collect();
    after.sort_by_key(|&(was, _)| was);
    assert_eq!(before, after);
    assert_matches_brute_force(&index, |_| 25.0, "regrouped");
}

#[test]
fn every_vector_level_gives_the_same_bits() {
    let bodies = uneven_swarm(4);
    let best = seen_by_index(&index_of(Level::new(), &bodies), |_| 30.0);
    for level in available_levels() {
        assert!(seen_by_index(&index_of(level, &bodies), |_| 30.0) == best, "{level:?}");
    }
}

#[test]
fn no_drones_one_drone_and_many_on_one_spot() {
    assert!(seen_by_index(&index_of(Level::new(), &[]), |_| 30.0).is_empty());
    let body = Body { position: DVec3::new(5.0, 6.0, 7.0), velocity: Vec3::X, kind: 0 };
    let alone = &seen_by_index(&index_of(Level::new(), &[body]), |_| 30.0)[0];
    assert_eq!((alone.mates, alone.nearest_m2), (0.0, f32::MAX));
    assert_eq!(partitioned(Level::new(), Partition::Octree, &[]).count(), 0);
    for partition in [Partition::Grid, Partition::Octree] {
        let heap = seen_by_index(&partitioned(Level::new(), partition, &[body; 700]), |_| 30.0);
        assert_eq!(heap.len(), 700);
        assert!(heap.iter().all(|seen| seen.nearest_m2 == 0.0 && seen.crowding == Vec3::ZERO));
    }
}

#[test]
fn an_hour_of_small_steps_far_from_the_origin_does_not_drift() {
    let start = Body {
        position: DVec3::new(400_000.123, 0.0, 75.0),
        velocity: Vec3::new(0.37, 12.3, 0.0),
        kind: 0,
    };
    let mut batch = Batch::of([start].into_iter());
    dispatch!(Level::new(), simd => for _ in 0..36_000 {
        batch.advance(simd, Vec3s::zero(simd), 0.1);
    });
    let error_m = batch.position(0).distance(start.position + start.velocity.as_dvec3() * 3600.0);
    assert!(error_m < 0.005, "{error_m} m");
}

#[test]
fn drones_that_are_added_one_by_one_are_found_at_once() {
    for partition in [Partition::Grid, Partition::Octree] {
        let (mut index, mut found, mut regroupings) =
            (Index::new(Level::new(), partition), Vec::new(), 0);
        for body in cloud(&mut Rng::with_seed(1), 1200, DVec3::ZERO, 2000.0) {
            index.extend(&[body]);
            regroupings += usize::from(index.regroup_if_scattered().is_some());
            index.batches_near(Bounds::EMPTY.with(body.position.as_vec3()), 300.0, &mut found);
            let mut near =
                index.slots().filter(|&it| index.body(it).position.distance(body.position) < 300.0);
            assert!(near.all(|slot| found.contains(&(slot.batch() as u32))));
        }
        assert!((1..5).contains(&regroupings), "{regroupings}");
    }
}

#[test]
fn a_segment_meets_the_drones_along_it_and_hardly_any_others() {
    let (bodies, mut rng) = (uneven_swarm(4), Rng::with_seed(4));
    for level in available_levels() {
        let index = index_of(level, &bodies);
        for case in 0..200 {
            let [from, mut to] = [(); 2].map(|()| bodies[rng.usize(..bodies.len())].position);
            // Some run along an axis, or have no length.
            to = [to, from.with_x(to.x), from][case % 3];
            let gap_m = |slot| {
                let offset = index.body(slot).position - from;
                let share = offset.dot(to - from) / from.distance_squared(to).max(1e-9);
                offset.distance((to - from) * share.clamp(0.0, 1.0))
            };
            let asked = std::cell::RefCell::new(Vec::new());
            index.any_along((from.as_vec3(), to.as_vec3()), 6.0, &mut Vec::new(), |slot| {
                asked.borrow_mut().push(slot);
                false
            });
            let asked = asked.into_inner();
            assert!(index.slots().filter(|&it| gap_m(it) <= 6.0).all(|it| asked.contains(&it)));
            assert!(asked.iter().all(|&slot| gap_m(slot) < 7.0));
        }
    }
}

use std::collections::VecDeque;
use std::sync::Arc;

use fastrand::Rng;
use geo::Polygon;
use glam::{DVec2, DVec3};
use swarmtrack_airspace::*;
use swarmtrack_model::{Region, Zone};

use crate::shapes::*;

fn requirements(sides_m: [f64; 3], radius_m: f64) -> PathRequirements {
    PathRequirements {
        clearances: sides_m.map(|side_m| Clearance { side_m, height_m: side_m.min(5.0) }),
        steepness: 3.0,
        limits: Limits { floor_m: 30.0, ceiling_m: 120.0, radius_m },
    }
}

fn at(east_m: i32, north_m: i32) -> DVec3 {
    DVec3::new(east_m.into(), north_m.into(), 75.0)
}

/// A way for a large flock, checked point by point.
fn plan(
    boundary: Option<Region>,
    zones: &[Arc<Zone>],
    from: DVec3,
    to: DVec3,
) -> Result<Arc<Path>, Blocked> {
    let obstacles = Obstacles::new(boundary.as_ref(), zones);
    let path = Planner::default().plan(
        obstacles.view(ObstacleFilter::ALL),
        from,
        to,
        &requirements([60.0, 14.0, 2.0], 2000.0),
    )?;
    assert_eq!(path.points()[0], from);
    for step in 0..=path.length_m() as u32 * 2 {
        let (point, _) = path.at(f64::from(step) / 2.0);
        assert!(zones.iter().all(|zone| clearance_m(zone, point) > 0.0), "{point} on {path:?}");
        assert!(boundary.iter().all(|region| region.contains(point.truncate())), "{point}");
        assert!((30.0..=120.0).contains(&point.z) && point.truncate().length() < 2000.0);
    }
    Ok(path)
}

fn blamed(outcome: Result<Arc<Path>, Blocked>) -> String {
    match outcome.unwrap_err() {
        Blocked::Start(obstacle) => format!("start in {obstacle}"),
        Blocked::Goal(obstacle) => format!("goal in {obstacle}"),
        Blocked::Between(obstacle) => format!("behind {obstacle}"),
    }
}

#[test]
fn a_gap_is_taken_only_if_it_is_worth_the_squeeze() {
    let gate = |reach| {
        [zone("n", rectangle(-50, 20, 50, reach)), zone("s", rectangle(-50, -reach, 50, -20))]
    };
    let through = plan(None, &gate(900), at(-400, 100), at(400, 100)).unwrap();
    assert!(through.length_m() < 850.0 && through.side_m == 14.0, "{through:?}");
    let around = plan(None, &gate(60), at(-400, 0), at(400, 0)).unwrap();
    assert_eq!(around.side_m, 60.0);
}

#[test]
fn a_way_leads_out_of_a_dead_end_and_along_a_concave_boundary() {
    let u = [
        (-100, -150),
        (100, -150),
        (100, 150),
        (-100, 150),
        (-100, 120),
        (70, 120),
        (70, -120),
        (-100, -120),
    ];
    let out = plan(None, &[zone("u", polygon(&u))], at(50, 0), at(400, 0)).unwrap();
    assert!((700.0..1100.0).contains(&out.length_m()), "{out:?}");
    let along = plan(Some(polygon(&u)), &[], at(-90, 135), at(-90, -135)).unwrap();
    assert!((560.0..640.0).contains(&along.length_m()), "{along:?}");
}

#[test]
fn layers_are_passed_over_or_under_if_that_is_quicker() {
    let cross = |zones: &[Arc<Zone>]| plan(None, zones, at(-400, 0), at(400, 0)).unwrap();
    let wall = |floor_m, ceiling_m| layer("w", rectangle(-50, -900, 50, 900), floor_m, ceiling_m);
    assert_eq!(cross(&[wall(0.0, 50.0)]).points().len(), 2);
    assert_eq!(cross(&[wall(0.0, 90.0)]).at(400.0).0.z, 95.0);
    assert_eq!(cross(&[wall(60.0, 500.0)]).at(400.0).0.z, 55.0);
    assert!(cross(&[wall(0.0, 90.0), wall(90.0, 500.0)]).length_m() > 1900.0);

    let slalom = [
        layer("a", rectangle(-90, -3000, -40, 3000), 0.0, 100.0),
        layer("b", rectangle(40, -3000, 90, 3000), 50.0, 200.0),
    ];
    assert!(cross(&slalom).length_m() < 900.0);
    let roof = [layer("roof", rectangle(-100, -100, 100, 100), 60.0, 80.0)];
    let upstairs = plan(None, &roof, at(50, 0).with_z(40.0), at(50, 0).with_z(100.0)).unwrap();
    assert!(upstairs.length_m() < 250.0, "{upstairs:?}");
}

#[test]
fn ends_may_be_close_to_a_wall() {
    let zones = [zone("w", rectangle(0, -100, 1, 100))];
    let path = plan(None, &zones, DVec3::new(-0.1, 0.0, 75.0), DVec3::new(1.2, 0.0, 75.0)).unwrap();
    assert!((3.0..3.2).contains(&path.end().x) && path.length_m() < 500.0, "{path:?}");
    assert!(plan(None, &zones, at(-5, 0), at(-5, 30)).unwrap().length_m() < 31.0);
}

#[test]
fn a_goal_that_cannot_be_reached_names_what_is_in_the_way() {
    let mut rng = Rng::with_seed(1);
    let [outer, inner] =
        [(200.0, 220.0), (100.0, 120.0)].map(|radii_m| star(&mut rng, DVec2::ZERO, radii_m, 300));
    let zones = [
        zone("hut", rectangle(-500, -20, -450, 20)),
        zone("moat", Region::Polygons(Polygon::new(outer, vec![inner]).into())),
    ];
    assert_eq!(
        blamed(plan(None, &zones, at(-900, 0), at(0, 0))),
        r#"behind the no-fly zone "moat""#
    );
    assert_eq!(
        blamed(plan(None, &zones, at(-900, 0), at(150, 0))),
        r#"goal in the no-fly zone "moat""#
    );
    assert_eq!(
        blamed(plan(None, &zones, at(-460, 0), at(900, 0))),
        r#"start in the no-fly zone "hut""#
    );
    let across = [zone("river", rectangle(0, -2100, 1, 2100))];
    assert_eq!(
        blamed(plan(None, &across, at(-900, 0), at(900, 0))),
        r#"behind the no-fly zone "river""#
    );
}

/// The steps of a flood fill from one cell to another, over the cells that have this much clearance.
fn flood(view: View, from: (i32, i32), to: (i32, i32), clearance_m: f64) -> Option<u32> {
    let mut seen = std::collections::HashSet::from([from]);
    let mut queue = VecDeque::from([(from, 0)]);
    while let Some(((x, y), steps)) = queue.pop_front() {
        let point = at(5 * x, 5 * y);
        if point.length() > 480.0 || !view.is_clear(point, point, clearance_m) {
            continue;
        }
        if (x, y) == to {
            return Some(steps);
        }
        let next = [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)];
        queue.extend(
            next.into_iter().filter(|&cell| seen.insert(cell)).map(|cell| (cell, steps + 1)),
        );
    }
    None
}

#[test]
fn among_overlapping_zones_a_way_is_found_whenever_a_flood_fill_finds_one() {
    let mut found = 0;
    for seed in 0..150 {
        let mut rng = Rng::with_seed(seed);
        let zones: Vec<_> = (0..rng.u32(10..70))
            .map(|_| {
                let (center, size_m) = (anywhere(&mut rng, 450.0), between(&mut rng, 30.0, 130.0));
                zone("z", any_region(&mut rng, center, size_m))
            })
            .collect();
        let obstacles = Obstacles::new(None, &zones);
        let view = obstacles.view(ObstacleFilter::ALL);
        let path =
            Planner::default().plan(view, at(-350, 0), at(350, 0), &requirements([2.0; 3], 500.0));
        for leg in path.iter().flat_map(|path| path.points().windows(2)) {
            let gaps = zones
                .iter()
                .map(|zone| gap_m(&zone.region, false, leg[0].truncate(), leg[1].truncate()));
            let is_first = leg[0] == at(-350, 0);
            assert!(
                gaps.fold(f64::MAX, f64::min) > if is_first { 0.0 } else { 1.7 },
                "seed {seed}"
            );
        }
        if let Some(steps) = flood(view, (-70, 0), (70, 0), 5.0) {
            let length_m = path.unwrap_or_else(|why| panic!("seed {seed}: {why:?}")).length_m();
            assert!(length_m < 7.0 * f64::from(steps), "seed {seed}: {length_m} m, {steps} steps");
            found += 1;
        }
    }
    assert!(found > 30, "{found}");
}

#[test]
fn a_thousand_travelers_cross_a_thousand_jagged_zones() {
    let mut rng = Rng::with_seed(1);
    let zones: Vec<_> = (0..1000)
        .map(|_| {
            let center = anywhere(&mut rng, 18_000.0);
            zone("z", solid(star(&mut rng, center, (250.0, 450.0), 200)))
        })
        .collect();
    let obstacles = Obstacles::new(None, &zones);
    let (view, mut planner) = (obstacles.view(ObstacleFilter::ALL), Planner::default());
    for _ in 0..1000 {
        let start = at(-20_000, -9000) + anywhere(&mut rng, 1000.0).extend(0.0);
        let path = planner
            .plan(view, start, at(20_000, 9000), &requirements([35.0, 14.0, 2.0], 25_000.0))
            .unwrap();
        assert!(path.length_m() < 1.1 * start.distance(path.end()), "{}", path.length_m());
        assert!(path.points().windows(2).take(3).all(|leg| view.is_clear(leg[0], leg[1], 30.0)));
    }
}

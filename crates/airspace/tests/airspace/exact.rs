use std::f64::consts::TAU;

use fastrand::Rng;
use geo::{Distance, Euclidean, Line, Point};
use glam::{DVec2, DVec3};
use swarmtrack_airspace::*;
use swarmtrack_model::Region;

use crate::shapes::*;

const LIMITS: Limits = Limits { floor_m: 30.0, ceiling_m: 120.0, radius_m: 2000.0 };

/// Each random region as a zone and as a boundary.
fn for_each_case(check: impl Fn(&mut Rng, &Region, bool, View)) {
    for seed in 0..120 {
        let (mut rng, is_inverted) = (Rng::with_seed(seed / 2), seed % 2 == 1);
        let region = any_region(&mut rng, DVec2::new(20.0, -10.0), 100.0);
        let zones = [zone("z", region.clone())];
        let obstacles =
            Obstacles::new(is_inverted.then_some(&region), zones.iter().filter(|_| !is_inverted));
        println!("seed {seed}");
        (0..60).for_each(|_| {
            check(&mut rng, &region, is_inverted, obstacles.view(ObstacleFilter::ALL))
        });
    }
}

#[test]
fn containment_clearance_and_segments_agree_with_geo() {
    for_each_case(|rng, region, is_inverted, view| {
        let from = anywhere(rng, 150.0);
        let (to, margin_m) = (from + anywhere(rng, 40.0), between(rng, 0.001, 8.0));
        let (start, end) = (from.extend(50.0), to.extend(70.0));
        assert_eq!(view.containing(start).count() == 1, region.contains(from) != is_inverted);
        let clearance_m = gap_m(region, is_inverted, from, from).min(60.0);
        assert!((view.clearance_m(start, 60.0) - clearance_m).abs() < 1e-9);
        assert_eq!(
            view.is_clear(start, end, margin_m),
            gap_m(region, is_inverted, from, to) >= margin_m
        );
    });
}

#[test]
fn a_circle_touches_what_its_chords_touch() {
    for_each_case(|rng, region, is_inverted, view| {
        let (center, radius_m) = (anywhere(rng, 150.0), between(rng, 1.0, 150.0));
        if rng.u8(..6) > 0 {
            return;
        }
        let point = |at: u32| center + DVec2::from_angle(TAU * f64::from(at) / 100.0) * radius_m;
        let gaps = (0..100).map(|at| gap_m(region, is_inverted, point(at), point(at + 1)));
        let least_m = gaps.fold(f64::MAX, f64::min);
        let touches = view
            .near(center, center, radius_m + 2.0)
            .any(|obstacle| obstacle.touches_circle(center, radius_m, (50.0, 50.0), 2.0));
        assert!(touches == (least_m < 2.0) || (least_m - 2.0).abs() < 0.1, "{least_m}");
    });
}

#[test]
fn a_sloping_segment_touches_a_layer_only_at_its_heights() {
    let mut rng = Rng::with_seed(1);
    let mut counts = [0; 2];
    for _ in 0..300 {
        let zones = [layer("z", any_region(&mut rng, DVec2::ZERO, 60.0), 60.0, 80.0)];
        let [from, to] =
            [(); 2].map(|()| anywhere(&mut rng, 70.0).extend(between(&mut rng, 30.0, 120.0)));
        let gaps = (0..=400).map(|at| clearance_m(&zones[0], from.lerp(to, f64::from(at) / 400.0)));
        let least_m = gaps.fold(f64::MAX, f64::min);
        let is_clear =
            Obstacles::new(None, &zones).view(ObstacleFilter::ALL).is_clear(from, to, 3.0);
        assert!(is_clear == (least_m >= 3.0) || (3.0..3.3).contains(&least_m), "{from} {to}");
        counts[usize::from(is_clear)] += 1;
    }
    assert!(counts.iter().all(|&count| count > 50), "{counts:?}");
}

#[test]
fn a_survey_holds_every_wall_in_range() {
    for_each_case(|rng, _, _, view| {
        let disk = Disk { center: anywhere(rng, 200.0), radius_m: 10.0 };
        let mut walls = Vec::new();
        let open_m = view.scan(&[disk], 50.0, 90.0, |hit| {
            if let ScanHit::Wall(wall, _) = hit {
                walls.push(wall);
            }
        });
        let probe = disk.center + anywhere(rng, 60.0);
        let obstacle = view.near(probe, probe, 1e3).next().unwrap();
        let (point, _) = obstacle.nearest_wall(probe, f64::MAX).unwrap();
        let holds = |wall: &Wall| {
            let chord = Line::new((wall.from.x, wall.from.y), (wall.to.x, wall.to.y));
            Euclidean.distance(&Point::new(point.x, point.y), &chord) <= wall.thickness_m + 1e-9
        };
        assert!(point.distance(disk.center) > 60.0 || walls.iter().any(holds));
        assert!(open_m <= (point.distance(disk.center) - 10.0).max(0.0) + 1e-9);
    });
}

#[test]
fn zones_come_and_go_and_can_be_ignored() {
    let (first, second) = (zone("a", rectangle(0, 0, 9, 9)), zone("a", rectangle(0, 0, 9, 9)));
    let mut obstacles = Obstacles::new(Some(&rectangle(-9, -9, 1, 1)), [&first]);
    let ids = |obstacles: &Obstacles, filter| -> Vec<ObstacleId> {
        obstacles.view(filter).containing(DVec3::splat(5.0)).map(|obstacle| obstacle.id).collect()
    };
    obstacles.add(&second);
    let second_id = obstacles.newest();
    assert_eq!(ids(&obstacles, ObstacleFilter::ALL).len(), 3);
    assert_eq!(ids(&obstacles, ObstacleFilter { zones: false, boundary: true }).len(), 1);
    obstacles.remove(&first);
    assert_eq!(ids(&obstacles, ObstacleFilter { zones: true, boundary: false }), [second_id]);
    assert!(obstacles.newest() > second_id);
}

#[test]
fn the_way_out_is_the_shortest_that_is_not_barred() {
    let nearest_exit = |zones: &[_]| {
        Obstacles::new(None, zones).view(ObstacleFilter::ALL).nearest_exit(
            DVec3::new(80.0, 0.0, 75.0),
            (4.0, 1.0),
            LIMITS,
            3.0,
        )
    };
    let over = zone("over", rectangle(-100, -100, 100, 100));
    assert_eq!(nearest_exit(std::slice::from_ref(&over)), Some(DVec3::new(104.0, 0.0, 75.0)));
    let low = layer("low", rectangle(-100, -100, 100, 100), 0.0, 77.0);
    assert_eq!(nearest_exit(&[low]), Some(DVec3::new(80.0, 0.0, 81.0)));

    let exit = nearest_exit(&[over, zone("wall", rectangle(90, -500, 91, 500))]).unwrap();
    assert!(exit.x < 90.0 && (102.0..115.0).contains(&exit.y.abs()), "{exit}");
    assert_eq!(nearest_exit(&[zone("all", rectangle(-3000, -3000, 3000, 3000))]), None);
}

#[test]
fn a_long_segment_touches_exactly_the_zones_that_geo_finds_among_many() {
    let mut rng = Rng::with_seed(3);
    let any_zone = |number: u32| {
        let center = anywhere(&mut rng, 1500.0);
        zone(&number.to_string(), any_region(&mut rng, center, 40.0))
    };
    let zones: Vec<_> = (0..200).map(any_zone).collect();
    let (obstacles, mut touched) = (Obstacles::new(None, &zones), 0);
    for _ in 0..60 {
        let (from, to) = (anywhere(&mut rng, 1500.0), anywhere(&mut rng, 1500.0));
        let margin_m = between(&mut rng, 0.001, 60.0);
        let near = zones.iter().filter(|zone| gap_m(&zone.region, false, from, to) < margin_m);
        let view = obstacles.view(ObstacleFilter::ALL);
        let count = view.touching(from.extend(50.0), to.extend(50.0), margin_m).count();
        assert_eq!(count, near.count());
        touched += count;
    }
    assert!(touched > 100, "{touched}");
}

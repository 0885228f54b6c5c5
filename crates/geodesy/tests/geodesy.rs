//! The projections and the geoid, against GeographicLib, PROJ and published examples.

use fearless_simd::Level;
use geographiclib_rs::{DirectGeodesic, Geodesic, InverseGeodesic};
use glam::{DVec2, DVec3};
use swarmtrack_geodesy::{
    Geodetic, GeodeticColumns, LocalColumns, LocalFrame, Projection, geoid_height_m,
};

const ORIGINS: [(f64, f64); 11] = [
    (0.0, 0.0),
    (1.3521, 103.8198),
    (-16.8, 179.99),
    (-33.87, -180.0),
    (45.0, -70.0),
    (60.0, 10.0),
    (-78.0, 166.0),
    (89.0, -120.0),
    (89.995, 0.0),
    (90.0, 25.0),
    (-90.0, 0.0),
];

fn at(lat_deg: f64, lon_deg: f64, height_m: f64) -> Geodetic {
    Geodetic { lat_deg, lon_deg, height_m }
}

fn frames(projection: Projection) -> impl Iterator<Item = LocalFrame> {
    ORIGINS.into_iter().map(move |(lat, lon)| LocalFrame::new(at(lat, lon, 20.0), projection))
}

fn every_frame() -> impl Iterator<Item = LocalFrame> {
    Projection::KEYWORDS.iter().flat_map(|&(_, projection)| frames(projection))
}

/// A spiral from 1 m to 900 km, each point with a direction.
fn spiral() -> Vec<(DVec3, DVec2)> {
    let point = |i: f64| DVec2::from_angle(2.4 * i) * 9e5_f64.powf(i / 600.0);
    (0..=600).map(f64::from).map(|i| (point(i).extend(i), DVec2::from_angle(0.7 * i))).collect()
}

fn apart_m(a: Geodetic, b: Geodetic) -> f64 {
    let ground_m: f64 = Geodesic::wgs84().inverse(a.lat_deg, a.lon_deg, b.lat_deg, b.lon_deg);
    ground_m.hypot(a.height_m - b.height_m)
}

fn apart_deg(a: f64, b: f64) -> f64 {
    ((a - b + 180.0).rem_euclid(360.0) - 180.0).abs()
}

fn project(frame: &LocalFrame, level: Level, rows: &[(DVec3, DVec2)]) -> Vec<(Geodetic, f32)> {
    let axis = |axis: usize| rows.iter().map(|row| row.0[axis]).collect::<Vec<_>>();
    let part = |axis: usize| rows.iter().map(|row| row.1[axis] as f32).collect::<Vec<_>>();
    let local = LocalColumns {
        east_m: &axis(0),
        north_m: &axis(1),
        up_m: &axis(2),
        course_east: &part(0),
        course_north: &part(1),
    };
    let mut out = GeodeticColumns::default();
    frame.project_with(level, local, &mut out);
    (0..rows.len())
        .map(|i| (at(out.lat_deg[i], out.lon_deg[i], out.height_m[i]), out.course_deg[i]))
        .collect()
}

#[test]
fn level_and_sphere_follow_geographiclibs_geodesics() {
    let sphere = Geodesic::new(6_371_000.0, 0.0);
    for (projection, earth) in
        [(Projection::Level, Geodesic::wgs84()), (Projection::Sphere, sphere)]
    {
        for frame in frames(projection) {
            let origin = frame.origin();
            for (point, _) in spiral() {
                let (start_deg, range_m) =
                    (point.x.atan2(point.y).to_degrees(), point.x.hypot(point.y));
                let (lat, lon, end_deg) =
                    earth.direct(origin.lat_deg, origin.lon_deg, start_deg, range_m);
                let off_m = apart_m(frame.to_geodetic(point), at(lat, lon, 20.0 + point.z));
                assert!(off_m < 1e-5, "{origin:?} {point}: {off_m} m");
                let outward = frame.true_course_deg(point, point.truncate());
                assert!(apart_deg(outward, end_deg) < 1e-6, "{origin:?} {point}");
            }
        }
    }
}

#[test]
fn tangent_matches_published_points() {
    // IOGP Guidance Note 7-2, then GeographicLib's CartConvert.
    for (origin, local, expected) in [
        (at(55., 5., 200.), [-189013.869, -128642.04, -4220.171], at(53.80939444444, 2.12955, 73.)),
        (at(60., 10., 20.), [60181.502, 79863.551, 100.], at(60.712208326, 11.102212247, 902.7069)),
        (at(90., 0., 20.), [1000., 0., 100.], at(89.99104713392, 90., 120.078128)),
        (at(-90., 0., 20.), [-9396.926, 3420.201, 100.], at(-89.910471414, -70.0000019, 127.8128)),
    ] {
        let found = LocalFrame::new(origin, Projection::Tangent).to_geodetic(local.into());
        assert!(apart_m(found, expected) < 1e-3, "{found:?} is not {expected:?}");
    }
}

#[test]
fn every_projection_comes_back_to_its_point() {
    for frame in every_frame() {
        for (point, _) in spiral().into_iter().chain([(DVec3::ZERO, DVec2::Y)]) {
            let position = frame.to_geodetic(point);
            assert!(frame.to_local(position).distance(point) < 1e-6, "{position:?} {point}");
            let over = frame.to_local_at_up(position.lat_deg, position.lon_deg, point.z);
            assert!(over.distance(point) < 1e-6, "{position:?} {point}");
        }
    }
}

#[test]
fn the_antipode_is_far_away() {
    for frame in every_frame() {
        let origin = frame.origin();
        let lon_deg = origin.lon_deg - 180_f64.copysign(origin.lon_deg);
        for nudge_deg in [0.0, 0.1] {
            let distance_m = frame.distance_m(-origin.lat_deg, lon_deg + nudge_deg);
            assert!((19.9e6..20.1e6).contains(&distance_m), "{origin:?}: {distance_m}");
        }
    }
}

#[test]
fn a_true_course_points_at_the_next_position() {
    for frame in every_frame() {
        for (point, direction) in spiral().into_iter().filter(|row| row.0.length() < 1e5) {
            let [from, to] =
                [point, point + direction.extend(0.0) * 0.1].map(|p| frame.to_geodetic(p));
            let (course_deg, _, _) =
                Geodesic::wgs84().inverse(from.lat_deg, from.lon_deg, to.lat_deg, to.lon_deg);
            // The sphere's angles are off by up to 0.2 degrees once they are read on WGS 84.
            let limit_deg = if frame.projection() == Projection::Sphere { 0.2 } else { 0.003 };
            let off_deg = apart_deg(frame.true_course_deg(point, direction), course_deg);
            assert!(off_deg < limit_deg, "{:?} {point}: {off_deg}", frame.origin());
        }
    }
}

#[test]
fn columns_match_the_exact_mapping_at_every_latitude() {
    let sweep = (-179..180).step_by(7).map(|half| at(f64::from(half) / 2.0, 179.5, 0.0));
    for frame in every_frame().chain(sweep.map(|o| LocalFrame::new(o, Projection::Level))) {
        let mut rows = spiral();
        for step in -50..=50 {
            let along = f64::from(step) / 50.0;
            for edge in [[1.0, along], [-1.0, along], [along, 1.0], [along, -1.0]] {
                rows.push(((DVec2::from(edge) * frame.fast_reach_m()).extend(0.0), DVec2::Y));
            }
        }
        for (&(point, direction), (found, course)) in
            rows.iter().zip(project(&frame, Level::new(), &rows))
        {
            let context = format!("{:?} {point}", frame.origin());
            assert!(apart_m(found, frame.to_geodetic(point)) < 2e-5, "{context}");
            assert!(found.lon_deg.abs() <= 180.0 && (0.0..360.0).contains(&course), "{context}");
            let exact_deg = frame.true_course_deg(point, direction);
            assert!(apart_deg(course.into(), exact_deg) < 2e-3, "{context}");
        }
    }
}

#[test]
fn the_fast_path_reaches_100_km_wherever_people_live() {
    for lat_deg in -78..=78 {
        let frame = LocalFrame::new(at(lat_deg.into(), 0.0, 0.0), Projection::Level);
        assert!(frame.fast_reach_m() >= 1e5, "{lat_deg}: {}", frame.fast_reach_m());
    }
}

#[test]
fn a_rows_bits_depend_on_neither_vector_level_nor_neighbors() {
    let best = Level::new();
    let mut levels = vec![Level::baseline(), best];
    #[cfg(target_arch = "x86_64")]
    levels.extend(
        best.as_sse4_2().map(Level::Sse4_2).into_iter().chain(best.as_avx2().map(Level::Avx2)),
    );
    let rows = spiral();
    for frame in every_frame() {
        let whole = project(&frame, best, &rows);
        for (&level, size) in levels.iter().flat_map(|level| [1, 13, 601].map(|size| (level, size)))
        {
            let parts: Vec<_> = rows.chunks(size).flat_map(|c| project(&frame, level, c)).collect();
            assert!(parts == whole, "{level:?} in chunks of {size} at {:?}", frame.origin());
        }
    }
}

#[test]
fn a_row_that_is_not_finite_stays_so() {
    let rows = [f64::NAN, f64::INFINITY].map(|east| (DVec3::new(east, 0.0, 0.0), DVec2::Y));
    for frame in every_frame() {
        assert!(project(&frame, Level::new(), &rows).iter().all(|row| row.0.lat_deg.is_nan()));
    }
}

#[test]
fn the_geoid_matches_proj() {
    for (lat_deg, lon_deg, expected_m) in [
        (1.3521, 103.8198, 7.6358),
        (51.5072, -0.1276, 45.9677),
        (5.51219, 79.79048, -104.8039),
        (-3.87546, 150.1804, 79.2725),
        (90.0, 0.0, 13.6062),
        (-90.0, 0.0, -29.5338),
        (-16.8, 180.0, 52.1129),
        (-16.8, -180.0, 52.1129),
        (-16.8, 179.9, 52.4537),
        (-16.8, -179.9, 51.7709),
    ] {
        let found_m = geoid_height_m(lat_deg, lon_deg);
        assert!((found_m - expected_m).abs() < 0.0051, "{lat_deg} {lon_deg}: {found_m}");
    }
}

//! Points a second through each projection, on one thread, beside GeographicLib's geodesics.

use std::hint::black_box;
use std::time::Instant;

use geographiclib_rs::{DirectGeodesic, Geodesic};
use glam::DVec2;
use swarmtrack_geodesy::{Geodetic, GeodeticColumns, LocalColumns, LocalFrame, Projection};

const POINTS: usize = 4096;
const ROUNDS: usize = 200;

fn seconds(work: impl FnOnce()) -> f64 {
    let began = Instant::now();
    work();
    began.elapsed().as_secs_f64()
}

fn main() {
    let origin = Geodetic { lat_deg: 47.0, lon_deg: 8.0, height_m: 400.0 };
    let (east_m, north_m): (Vec<f64>, Vec<f64>) = (0..POINTS)
        .map(|i| DVec2::from_angle(2.4 * i as f64) * 1e5 * (i as f64 / POINTS as f64).sqrt())
        .map(<(f64, f64)>::from)
        .unzip();
    let local = LocalColumns {
        east_m: &east_m,
        north_m: &north_m,
        up_m: &[75.0; POINTS],
        course_east: &[0.6; POINTS],
        course_north: &[0.8; POINTS],
    };
    let (earth, mut out) = (Geodesic::wgs84(), GeodeticColumns::default());
    let reference = || {
        for (east, north) in east_m.iter().zip(&north_m) {
            let (start_deg, range_m) = (east.atan2(*north).to_degrees(), east.hypot(*north));
            let end: (f64, f64, f64) =
                earth.direct(origin.lat_deg, origin.lon_deg, start_deg, range_m);
            black_box(end);
        }
    };
    for &(name, projection) in Projection::KEYWORDS {
        let making_s = seconds(|| drop(black_box(LocalFrame::new(origin, projection))));
        let frame = LocalFrame::new(origin, projection);
        let (mut ours_s, mut theirs_s) = (f64::MAX, f64::MAX);
        for _ in 0..ROUNDS {
            ours_s = ours_s.min(seconds(|| frame.project(local, black_box(&mut out))));
            theirs_s = theirs_s.min(seconds(reference));
        }
        println!(
            "{name:8} {:6.1} M points/s, GeographicLib {:4.1} M, ratio {:5.1}; made in {:.2} ms",
            POINTS as f64 / ours_s / 1e6,
            POINTS as f64 / theirs_s / 1e6,
            theirs_s / ours_s,
            making_s * 1e3,
        );
    }
}

//! Points a second through the `level` projection and through PROJ's `aeqd`, on one thread.

use std::hint::black_box;
use std::time::{Duration, Instant};

use glam::DVec2;
use proj::Proj;
use swarmtrack_geodesy::{Geodetic, GeodeticColumns, LocalColumns, LocalFrame, Projection};

const SIDE: usize = 64;
const POINTS: usize = SIDE * SIDE;
const ROUNDS: usize = 200;

fn main() {
    // A grid of 140 km each way, so its corners are about 100 km from the origin.
    let along_m = |step: usize| (step as f64 / (SIDE - 1) as f64 - 0.5) * 1.4e5;
    let grid: Vec<_> = (0..POINTS).map(|i| (along_m(i % SIDE), along_m(i / SIDE))).collect();
    let (east_m, north_m): (Vec<f64>, Vec<f64>) = grid.iter().copied().unzip();
    let (up_m, course) = (vec![0.0; POINTS], vec![0.5_f32.sqrt(); POINTS]);
    let local = LocalColumns {
        east_m: &east_m,
        north_m: &north_m,
        up_m: &up_m,
        course_east: &course,
        course_north: &course,
    };
    let origin = Geodetic { lat_deg: 47.0, lon_deg: 8.0, height_m: 0.0 };
    let frame = LocalFrame::new(origin, Projection::Level);
    let proj = Proj::new("+proj=aeqd +ellps=WGS84 +lat_0=47 +lon_0=8").expect("PROJ has aeqd");

    let (mut ours, mut theirs) = (GeodeticColumns::default(), grid.clone());
    let mut best = [Duration::MAX; 2];
    for _ in 0..ROUNDS {
        theirs.copy_from_slice(&grid);
        let began = Instant::now();
        frame.project(local, black_box(&mut ours));
        let between = Instant::now();
        proj.project_array(black_box(&mut theirs), true).expect("every point is in reach");
        best = [best[0].min(between - began), best[1].min(between.elapsed())];
    }
    let apart_deg = theirs.iter().enumerate().map(|(row, &radians)| {
        let degrees = DVec2::from(radians).map(f64::to_degrees);
        degrees.distance(DVec2::new(ours.lon_deg[row], ours.lat_deg[row]))
    });
    let [level, aeqd] = best.map(|time| POINTS as f64 / time.as_secs_f64() / 1e6);
    println!(
        "level {level:.1} M points/s, PROJ's aeqd {aeqd:.2} M, ratio {:.1}; at most {:.3} mm apart",
        level / aeqd,
        apart_deg.fold(0.0, f64::max) * 1.117e8,
    );
}

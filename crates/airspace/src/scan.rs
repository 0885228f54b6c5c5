//! The broad phase: a short list of the walls around a place, which stays good while one is there.

use std::sync::Arc;

use glam::DVec2;

use crate::outline::Visit;
use crate::{Obstacle, View, Wall};

/// A wall next to a disk is at most this thick.
const FINEST_M: f64 = 0.4;

/// One further off may be thicker by this share of its distance.
const COARSENESS: f64 = 0.3;

/// A part of the ground.
#[derive(Clone, Copy, Debug)]
pub struct Disk {
    /// East and north.
    pub center: DVec2,
    /// Perhaps 0.
    pub radius_m: f64,
}

/// What a scan finds.
pub enum ScanHit<'a> {
    /// An obstacle that may be in range, or may cover a disk. Its walls follow.
    Obstacle(&'a Arc<Obstacle>),
    /// Walls that together hold all of that obstacle's outline that is in range, each with its
    /// distance from the nearest disk.
    Wall(Wall, f64),
}

impl<'a> View<'a> {
    /// Reports what is within `range_m` of any of the disks, in less detail the further off it is.
    ///
    /// Returns a distance from the disks within which there is no wall, of at most `horizon_m`.
    pub fn scan(
        self,
        disks: &[Disk],
        range_m: f64,
        horizon_m: f64,
        mut report: impl FnMut(ScanHit<'a>),
    ) -> f64 {
        let low = disks.iter().fold(DVec2::MAX, |low, disk| low.min(disk.center - disk.radius_m));
        let high =
            disks.iter().fold(DVec2::MIN, |high, disk| high.max(disk.center + disk.radius_m));
        let mut open_m = horizon_m;
        for obstacle in self.near(low, high, horizon_m.max(range_m)) {
            report(ScanHit::Obstacle(obstacle));
            obstacle.walk(None, |node| {
                let gaps =
                    disks.iter().map(|disk| node.wall.gap_m2(disk.center).sqrt() - disk.radius_m);
                let gap_m = gaps.fold(f64::MAX, f64::min) - node.wall.thickness_m;
                if gap_m < range_m {
                    if node.is_group() || node.wall.thickness_m > FINEST_M.max(COARSENESS * gap_m) {
                        return Visit::Into;
                    }
                    report(ScanHit::Wall(node.wall, gap_m));
                }
                open_m = open_m.min(gap_m);
                Visit::Past
            });
        }
        open_m.max(0.0)
    }
}

//! Finds the drones that a stored position could belong to.

use glam::DVec3;

use crate::fleet::Fleet;

/// Only this many drones within the gate are considered, the nearest ones.
const MAX_CANDIDATES: usize = 64;

#[derive(Debug)]
struct Entry {
    strip: i64,
    position: DVec3,
    velocity: DVec3,
    drone: u32,
}

/// The drones of one sample, in strips from south to north, each sorted from west to east.
#[derive(Debug)]
pub(super) struct Neighbors {
    entries: Vec<Entry>,
    gate_m: f64,
    top_speed_mps: f64,
}

impl Neighbors {
    /// Of the drones that are present and whose reports were sent.
    pub fn of(fleet: &Fleet, gate_m: f64) -> Self {
        let drones = (0..).zip(&fleet.drones).filter(|(_, it)| it.is_present && it.is_sent);
        let mut entries = Vec::from_iter(drones.filter_map(|(drone, it)| {
            let position = it.position?;
            let strip = (position.y / gate_m).floor() as i64;
            Some(Entry { strip, position, velocity: it.velocity, drone })
        }));
        entries.sort_unstable_by(|a, b| {
            a.strip.cmp(&b.strip).then(a.position.x.total_cmp(&b.position.x))
        });
        let top_speed_mps = entries.iter().map(|it| it.velocity.length()).fold(0.0, f64::max);
        Self { entries, gate_m, top_speed_mps }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// The drones that are within the gate of a point, `offset_s` after the sample, with their
    /// distances. A point whose height is NaN is compared on the ground.
    pub fn near(&self, point: DVec3, offset_s: f64) -> Vec<(u32, f64)> {
        let reach_m = self.gate_m + self.top_speed_mps * offset_s.abs();
        let strip_of = |north_m: f64| (north_m / self.gate_m).floor() as i64;
        let (mut strip, last_strip) = (strip_of(point.y - reach_m), strip_of(point.y + reach_m));
        let (mut found, mut rest) = (Vec::new(), self.entries.as_slice());
        while strip <= last_strip {
            let is_before = |it: &Entry| (it.strip, it.position.x) < (strip, point.x - reach_m);
            rest = &rest[rest.partition_point(is_before)..];
            for entry in
                rest.iter().take_while(|it| it.strip == strip && it.position.x <= point.x + reach_m)
            {
                let offset = entry.position + entry.velocity * offset_s - point;
                let distance_m =
                    if point.z.is_nan() { offset.truncate().length() } else { offset.length() };
                found.extend((distance_m <= self.gate_m).then_some((entry.drone, distance_m)));
            }
            let Some(next) = rest.first() else { break };
            strip = next.strip.max(strip + 1);
        }
        if found.len() > MAX_CANDIDATES {
            found.select_nth_unstable_by(MAX_CANDIDATES, |a, b| a.1.total_cmp(&b.1));
            found.truncate(MAX_CANDIDATES);
            found.shrink_to_fit();
        }
        found
    }
}

//! Places a flock that appears on the ground: each drone on a pad, in rings around its home.

use glam::{DVec2, DVec3};
use swarmtrack_model::{DroneId, FlockId, FlockSpec, Refusal, Rng, Start, pad_gap_m};

use super::center::scatter_in;
use super::occupancy::Occupancy;
use super::placed::Placed;
use super::request::{NoRoom, PlacementRequest, heading};
use crate::params::Params;
use crate::spots::{SpotKind, Spots};
use crate::zones::Zones;

/// A pad keeps this far from zones and from the edge, unless the mission states its very place.
const MARGIN_M: f64 = 2.0;
const STATED_MARGIN_M: f64 = 0.005;

/// How many homes a flock tries in its Area, for one whose middle pad is free.
const HOME_TRIES: usize = 24;

/// The pads that drones have, and those that are being given out.
pub(super) struct Pads<'a> {
    earlier: &'a Spots,
    pub new: Spots,
}

impl<'a> Pads<'a> {
    pub fn new(earlier: &'a Spots, params: &Params) -> Self {
        Self { earlier, new: Spots::new(params.min_separation_m) }
    }

    /// Parks each drone of a flock, and returns where its home is.
    pub fn park(
        &mut self,
        taken: &mut Occupancy,
        request: &PlacementRequest,
        tries_left: &mut usize,
        rng: &mut Rng,
    ) -> Result<DVec3, NoRoom> {
        let (spec, first) = (&*request.spec, taken.drones.len());
        let home = self.choose_home(spec, (taken.zones, &taken.params), rng)?;
        let (key, course) =
            (home.truncate().to_array().map(f64::to_bits), heading(spec, home, rng));
        let used = self.new.used_pads.get(&key).or(self.earlier.used_pads.get(&key));
        let mut number = used.copied().unwrap_or(0);
        while taken.drones.len() < first + request.size as usize {
            *tries_left = tries_left.checked_sub(1).ok_or(NoRoom::NoPads)?;
            let pad = pad(spec, home.truncate(), number, (taken.zones, &taken.params));
            number += 1;
            let Some(pad) = pad.filter(|&pad| self.is_free(pad, &taken.params)) else { continue };
            if taken.park(Placed::new(request, pad.extend(home.z), DVec3::ZERO, course)) {
                // The drones have no ids yet, so these only tell their pads apart.
                let drone = DroneId { flock: FlockId(0), number: taken.drones.len() as u32 };
                self.new.reserve(drone, SpotKind::Pad, pad);
            }
        }
        if matches!(spec.start, Start::At(_)) {
            self.new.used_pads.insert(key, number);
        }
        Ok(home)
    }

    fn choose_home(
        &self,
        spec: &FlockSpec,
        (zones, params): (&Zones, &Params),
        rng: &mut Rng,
    ) -> Result<DVec3, NoRoom> {
        let region = match &spec.start {
            Start::At(home) => return Ok(*home),
            Start::Within(region) => region,
            Start::Seeded => return Ok(DVec3::ZERO),
        };
        let mut home = DVec2::ZERO;
        for _ in 0..HOME_TRIES {
            home = scatter_in(region, zones.sector, params.limits.radius_m, rng)
                .ok_or(NoRoom::NoPads)?;
            if pad(spec, home, 0, (zones, params)).is_some() && self.is_free(home, params) {
                break;
            }
        }
        Ok(home.extend(0.0))
    }

    fn is_free(&self, pad: DVec2, params: &Params) -> bool {
        // A little less than the gap, so that rounding cannot make neighbors in a ring too close.
        let gap_m = 0.999 * pad_gap_m(params.min_separation_m);
        [self.earlier, &self.new].iter().all(|spots| spots.is_free(pad, gap_m, None))
    }
}

/// Refuses a home that has no room for the pads of all its copies, however late those appear.
pub(crate) fn check_pads(spec: &FlockSpec, airspace: (&Zones, &Params)) -> Result<(), Refusal> {
    let (Some(_), Start::At(home)) = (spec.takeoff, &spec.start) else { return Ok(()) };
    let count: u32 = spec.flying_copies().map(|copy| spec.size_of(copy)).sum();
    let tries = count.saturating_mul(12).saturating_add(100_000);
    let pads = (0..tries).filter_map(|number| pad(spec, home.truncate(), number, airspace));
    if pads.take(count as usize).count() == count as usize {
        return Ok(());
    }
    Err(Refusal { field: "home", message: no_pads(&spec.name, count, airspace.1.min_separation_m) })
}

/// Says that the flock `name` finds no room for so many pads.
pub(crate) fn no_pads(name: &str, count: u32, min_separation_m: f64) -> String {
    format!(
        "there is no room around the home of {name} for {count} pads that are {} m apart; fly fewer \
         drones from it, lower min_separation_m, or enlarge the airspace or its sectors",
        pad_gap_m(min_separation_m)
    )
}

/// The pad with this number, if a drone can climb from it into the airspace.
fn pad(
    spec: &FlockSpec,
    home: DVec2,
    number: u32,
    (zones, params): (&Zones, &Params),
) -> Option<DVec2> {
    swarmtrack_cancel::checkpoint();
    let pad = home + ring_offset(number) * pad_gap_m(params.min_separation_m);
    let is_stated = number == 0 && matches!(spec.start, Start::At(_));
    let margin_m = if is_stated { STATED_MARGIN_M } else { MARGIN_M };
    let (ground, limits) = (pad.extend(spec.ground_m()), params.limits.for_drone(spec.ignores));
    let above = ground.with_z(ground.z.max(params.limits.floor_m));
    (limits.room_m(ground).z >= margin_m
        && zones.view(spec.ignores).is_clear(ground, above, margin_m))
    .then_some(pad)
}

/// The points of a triangular grid with sides of 1: first the middle, and then hexagon after hexagon.
fn ring_offset(number: u32) -> DVec2 {
    const HALF_HEIGHT: f64 = 0.866_025_403_784_438_6;
    const CORNERS: [DVec2; 3] =
        [DVec2::X, DVec2::new(0.5, HALF_HEIGHT), DVec2::new(-0.5, HALF_HEIGHT)];
    let corner = |side: u64| CORNERS[side as usize % 3] * if side % 6 < 3 { 1.0 } else { -1.0 };
    let Some(number) = u64::from(number).checked_sub(1) else { return DVec2::ZERO };
    // The hexagons before the one of radius r have 3 r (r - 1) points in all.
    let radius = ((12 * number + 9).isqrt() + 3) / 6;
    let along = number - 3 * radius * (radius - 1);
    corner(along / radius) * radius as f64 + corner(along / radius + 2) * (along % radius) as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pads_are_one_apart_and_leave_no_gaps() {
        let points: Vec<_> = (0..1 + 3 * 12 * 13).map(ring_offset).collect();
        for (at, point) in points.iter().enumerate() {
            assert!(points[..at].iter().all(|other| other.distance(*point) > 1.0 - 1e-9));
            assert!(point.length() < 12.0 + 1e-9);
        }
    }
}

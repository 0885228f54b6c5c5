//! Checks the guarantee from samples alone. It shares no code with the guard.

use std::sync::Arc;

use geo::{Intersects, Line};
use glam::DVec3;
use swarmtrack_model::{
    DroneId, Failure, FlightEvent, FlightEventKind, FlightMode, FlockSpec, Region, Sample,
    Scenario, Zone, ZoneKind,
};

/// Instants looked at in each tick.
pub const LOOKS: usize = 4;

pub fn position(sample: &Sample, row: usize) -> DVec3 {
    DVec3::new(sample.east_m[row], sample.north_m[row], sample.up_m[row])
}

pub fn velocity(sample: &Sample, row: usize) -> DVec3 {
    let course = DVec3::new(sample.course_east[row].into(), sample.course_north[row].into(), 0.0);
    course * f64::from(sample.speed_mps[row]) + DVec3::Z * f64::from(sample.climb_mps[row])
}

pub struct Checker<'a> {
    scenario: &'a Scenario,
    /// The two samples before this one.
    history: Vec<Sample>,
    pub closest_m: f64,
    /// Each no-fly zone in force, and the drones that it may have caught as it came.
    zones: Vec<(Arc<Zone>, Vec<DroneId>)>,
    flyaways: Vec<DroneId>,
}

/// Whether a region holds `to`, and whether the line from `from` meets its outline.
fn meets(region: &Region, from: DVec3, to: DVec3) -> (bool, bool) {
    let (low, high) = region.bounds();
    if (from.min(to).truncate().cmpgt(high) | from.max(to).truncate().cmplt(low)).any() {
        return (false, false);
    }
    let line = Line::new((from.x, from.y), (to.x, to.y));
    let crosses = match region {
        Region::Circle { .. } => false,
        Region::Polygons(polygons) => polygons
            .iter()
            .flat_map(|it| it.interiors().iter().chain([it.exterior()]))
            .any(|ring| ring.intersects(&line)),
    };
    (region.contains(to.truncate()), crosses)
}

impl<'a> Checker<'a> {
    pub fn new(scenario: &'a Scenario) -> Self {
        Self {
            scenario,
            history: Vec::new(),
            closest_m: f64::MAX,
            zones: Vec::new(),
            flyaways: Vec::new(),
        }
    }

    /// Takes the events that have happened before the next sample.
    pub fn note_events(&mut self, events: &[FlightEvent]) {
        let flyaways =
            events.iter().filter(|it| it.kind == FlightEventKind::Failed(Failure::Flyaway));
        self.flyaways.extend(flyaways.flat_map(|it| &it.drones));
    }

    /// Takes the zones that are in force from the next sample on.
    pub fn note_zones(&mut self, zones: &[Arc<Zone>]) {
        self.zones.retain(|(known, _)| zones.iter().any(|zone| Arc::ptr_eq(zone, known)));
        for zone in zones.iter().filter(|zone| zone.kind == ZoneKind::NoFly) {
            if !self.zones.iter().any(|(known, _)| Arc::ptr_eq(zone, known)) {
                let near = self.history.last().into_iter().flat_map(|last| {
                    (0..last.drones.len())
                        .filter(|&row| self.is_near(zone, last, row))
                        .map(|row| last.drones[row])
                });
                self.zones.push((Arc::clone(zone), near.collect()));
            }
        }
    }

    /// Whether a drone is so near a zone's box that it might not be able to keep out.
    fn is_near(&self, zone: &Zone, sample: &Sample, row: usize) -> bool {
        let (airframe, speed_mps) =
            (self.spec_of(sample, row).airframe, velocity(sample, row).length() + 1.0);
        let reach_m = match airframe.wing {
            Some(_) => 2.0 * speed_mps / airframe.loiter_rate_deg_per_s().to_radians(),
            None => speed_mps * speed_mps / (2.0 * airframe.max_accel_mps2),
        };
        let ((low, high), at) = (zone.region.bounds(), position(sample, row).truncate());
        at.distance(at.clamp(low, high)) < reach_m + 3.0
    }

    fn check_zones(&mut self, sample: &Sample) -> Result<(), String> {
        let mut zones = std::mem::take(&mut self.zones);
        for (row, drone) in
            sample.drones.iter().enumerate().filter(|it| !self.flyaways.contains(it.1))
        {
            let (at, ignores) = (position(sample, row), self.spec_of(sample, row).ignores);
            let before = self
                .history
                .last()
                .and_then(|last| Some(position(last, last.drones.binary_search(drone).ok()?)))
                .unwrap_or(at);
            let complain =
                |what: &str| Err(format!("{}: {what} at {at}", sample.roster.drone_name(*drone)));
            if let Some(boundary) =
                self.scenario.airspace.boundary.as_ref().filter(|_| !ignores.airspace)
                && meets(boundary, before, at) != (true, false)
            {
                return complain("outside the boundary");
            }
            for (zone, caught) in zones.iter_mut().filter(|_| !ignores.zones) {
                caught.retain(|other| other != drone || self.is_near(zone, sample, row));
                let is_level =
                    [before.z, at.z].iter().all(|z| (zone.floor_m..=zone.ceiling_m).contains(z));
                if is_level
                    && !caught.contains(drone)
                    && meets(&zone.region, before, at) != (false, false)
                {
                    return complain(&format!("inside {}", zone.name));
                }
            }
        }
        self.zones = zones;
        Ok(())
    }

    /// A flock that a command has spawned counts as one like the first.
    fn spec_of(&self, sample: &Sample, row: usize) -> &'a FlockSpec {
        self.scenario
            .flocks
            .get(sample.roster.entry_index(sample.drones[row].flock))
            .unwrap_or(&self.scenario.flocks[0])
    }

    /// Takes the next of evenly spaced samples, [`LOOKS`] to a tick.
    pub fn look(&mut self, sample: Sample) -> Result<(), String> {
        let step_s = 1.0 / (f64::from(self.scenario.tick_hz) * LOOKS as f64);
        let airspace = &self.scenario.airspace;
        self.check_zones(&sample)?;
        for (row, &drone) in sample.drones.iter().enumerate() {
            let at = position(&sample, row);
            let complain = |what: &str, value: f64| {
                Err(format!("{}: {what} {value}", sample.roster.drone_name(drone)))
            };
            let spec = self.spec_of(&sample, row);
            let mode = sample.detail_row(row).mode;
            if mode == FlightMode::Ground
                && (velocity(&sample, row) != DVec3::ZERO || (at.z - spec.ground_m()).abs() > 0.005)
            {
                return complain("parked, but moving or at the height", at.z);
            }
            if !spec.ignores.airspace && !self.flyaways.contains(&drone) {
                use FlightMode::{Emergency, Ground, Landing, Takeoff};
                let may_be_low = matches!(mode, Ground | Takeoff | Landing | Emergency)
                    && spec.airframe.wing.is_none();
                let floor_m = if may_be_low { spec.ground_m() - 1e-4 } else { airspace.floor_m };
                if !(floor_m - 1e-4..=airspace.ceiling_m + 1e-4).contains(&at.z) {
                    return complain("height", at.z);
                }
                if at.z < airspace.floor_m - 1e-4 && sample.speed_mps[row] > 1.0 {
                    return complain(
                        "below the floor at a level speed of",
                        sample.speed_mps[row].into(),
                    );
                }
                if at.truncate().length() > airspace.radius_m + 1e-4 {
                    return complain("range", at.truncate().length());
                }
            }
            for other in 0..row {
                let distance_m = at.distance(position(&sample, other));
                self.closest_m = self.closest_m.min(distance_m);
                if distance_m < self.scenario.min_separation_m - 1e-5
                    && !spec.ignores.drones
                    && !self.spec_of(&sample, other).ignores.drones
                {
                    return complain("distance", distance_m);
                }
            }

            let then = |past: &Sample| {
                past.drones.binary_search(&drone).ok().map(|row| position(past, row))
            };
            let [older, old] = &self.history[..] else { continue };
            let (Some(older), Some(old)) = (then(older), then(old)) else { continue };
            let limits = spec.airframe;
            let (moved, accel) =
                ((at - old) / step_s, (at - 2.0 * old + older) / (step_s * step_s));
            // Differences of positions magnify their rounding, which grows with speed.
            let rounding_m = 1e-6 + limits.max_speed_mps * 1e-7;
            if moved.length() > limits.max_speed_mps + rounding_m / step_s {
                return complain("speed", moved.length());
            }
            if moved.z.abs() > limits.max_vertical_mps(moved.z) + rounding_m / step_s {
                return complain("climb", moved.z);
            }
            let slack_mps2 = rounding_m / (step_s * step_s);
            let Some(wing) = limits.wing else {
                if accel.length() > limits.max_accel_mps2 + slack_mps2 {
                    return complain("acceleration", accel.length());
                }
                continue;
            };
            if moved.truncate().length() < wing.min_speed_mps - 0.01 {
                return complain("least speed", moved.truncate().length());
            }
            let course = (at - older).truncate().normalize();
            let (along, sideways) =
                (course.dot(accel.truncate()), course.perp_dot(accel.truncate()));
            if along.abs().max(accel.z.abs()) > limits.max_accel_mps2 + slack_mps2 {
                return complain("acceleration along track or up", along.abs().max(accel.z.abs()));
            }
            if sideways.abs() > 9.80665 * wing.max_bank_deg.to_radians().tan() + slack_mps2 {
                return complain("bank", sideways);
            }
        }
        self.history.push(sample);
        self.history.drain(..self.history.len().saturating_sub(2));
        Ok(())
    }
}

//! Drones on made-up parabolas, and the key's events about them.

use std::sync::Arc;

use geo::{LineString, MultiPolygon, Polygon};
use glam::{DVec3, Vec3};
use swarmtrack_answer_key::{Event, EventDetector, Tick};
use swarmtrack_model::{
    Airspace, DroneId, FlockId, FlockSpec, Motion, ProximityRule, Region, Roster, Volume, Zone,
    ZoneKind,
};

pub const TICK_S: f64 = 0.2;
pub const MAX_SPEED_MPS: f32 = 64.0;
pub const MAX_VERTICAL_MPS: f32 = 40.0;

pub struct Flight {
    pub detector: EventDetector,
    pub drones: Arc<[DroneId]>,
    pub motion: Vec<Motion>,
    pub zones: Vec<Arc<Zone>>,
    pub events: Vec<Event>,
    pub roster: Roster,
    ticks: u32,
}

impl Flight {
    pub fn new(airspace: &Airspace, rules: &[ProximityRule], drones: &[(DVec3, Vec3)]) -> Self {
        let mut roster = Roster::default();
        roster.declare(&FlockSpec::new("a", drones.len() as u32));
        let motion = |&(position, velocity)| Motion {
            position,
            velocity,
            max_speed_mps: MAX_SPEED_MPS,
            max_vertical_mps: MAX_VERTICAL_MPS,
            ..Motion::default()
        };
        let (motion, drones) =
            (drones.iter().map(motion).collect(), (0..drones.len()).map(drone).collect());
        let detector = EventDetector::new(airspace, rules);
        Self { detector, drones, motion, zones: Vec::new(), events: Vec::new(), roster, ticks: 0 }
    }

    pub fn t_s(&self) -> f64 {
        f64::from(self.ticks) * TICK_S
    }

    pub fn at(&self, row: usize, offset_s: f64) -> DVec3 {
        let Motion { position, velocity, accel, .. } = self.motion[row];
        position + velocity.as_dvec3() * offset_s + accel.as_dvec3() * (offset_s * offset_s / 2.0)
    }

    pub fn fly(&mut self, ticks: u32) {
        for _ in 0..ticks {
            let tick = Tick {
                start_s: self.t_s(),
                length_s: TICK_S,
                drones: &self.drones,
                motion: &|row| self.motion[row],
                may_be_low: &[],
                zones: &self.zones,
                roster: &self.roster,
                find_group: &|_| Vec::new(),
                near_pairs: None,
                guaranteed_separation_m: 0.0,
            };
            self.events.extend(self.detector.tick(&tick, Vec::new()));
            for row in 0..self.drones.len() {
                let (position, motion) = (self.at(row, TICK_S), self.motion[row]);
                let velocity = motion.velocity + motion.accel * TICK_S as f32;
                assert!(
                    velocity.length() <= MAX_SPEED_MPS && velocity.z.abs() <= MAX_VERTICAL_MPS,
                    "{velocity}"
                );
                self.motion[row] = Motion { position, velocity, ..motion };
            }
            self.ticks += 1;
        }
    }
}

pub fn drone(row: usize) -> DroneId {
    DroneId { flock: FlockId(0), number: row as u32 + 1 }
}

pub fn polygon(outer: &[(f64, f64)], holes: &[&[(f64, f64)]]) -> Region {
    let ring = |corners: &[(f64, f64)]| LineString::from(corners.to_vec());
    let holes = holes.iter().map(|hole| ring(hole)).collect();
    Region::Polygons(MultiPolygon(vec![Polygon::new(ring(outer), holes)]))
}

pub fn zone(name: &str, region: Region, floor_m: f64, ceiling_m: f64) -> Arc<Zone> {
    Arc::new(Zone { name: name.into(), kind: ZoneKind::Watch, region, floor_m, ceiling_m })
}

pub fn sphere(distance_m: f64) -> ProximityRule {
    ProximityRule { name: "sphere".into(), volume: Volume::Sphere { distance_m }, between: None }
}

//! Every drone at the present sample: where it truly is, and which of its reports are delivered.

use std::collections::HashMap;
use std::ops::Range;

use glam::DVec3;
use swarmtrack_geodesy::geoid_height_m;
use swarmtrack_model::{DroneId, Property, Provenance, Roster, Sample};
use swarmtrack_output::Altitude;
use swarmtrack_run::ReportedSample;

use crate::Key;

const M_PER_FT: f64 = 0.3048;

/// Gives each distinct text a small number, from 0.
#[derive(Debug, Default)]
pub(crate) struct Names {
    texts: Vec<String>,
    numbers: HashMap<String, u32>,
}

impl Names {
    pub fn number(&mut self, text: &str) -> u32 {
        self.numbers.get(text).copied().unwrap_or_else(|| {
            let number = self.texts.len() as u32;
            self.numbers.insert(text.into(), number);
            self.texts.push(text.into());
            number
        })
    }

    pub fn text(&self, number: u32) -> &str {
        &self.texts[number as usize]
    }

    pub fn len(&self) -> usize {
        self.texts.len()
    }
}

/// A report as the platform got it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Report {
    drone: u32,
    pub seq: u64,
    /// When it was truly taken.
    pub sample_s: f64,
    /// What its timestamp says.
    pub stamp_s: f64,
    /// Where it says that the drone is, unless `is_swapped`.
    pub position: DVec3,
    /// Where the drone is as the report is delivered.
    pub true_position: DVec3,
    pub is_swapped: bool,
    pub has_height: bool,
    /// Whether it says whose it is, and from when.
    pub is_identified: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Drone {
    /// Its newest true position, or `None` if it has not been in any sample.
    pub position: Option<DVec3>,
    pub velocity: DVec3,
    /// Whether it is in the present sample.
    pub is_present: bool,
    /// Whether its flock's reports were sent.
    pub is_sent: bool,
    /// What a platform may hold from earlier samples: the report that came last, and the newest.
    pub held: Option<[Report; 2]>,
    delivered: Range<usize>,
}

/// The drones of all sectors, numbered by name, together with any that only the alerts name.
#[derive(Debug)]
pub(crate) struct Fleet {
    pub seq: u64,
    pub t_s: f64,
    pub drones: Vec<Drone>,
    names: Names,
    /// For each sector.
    numbers: Vec<HashMap<DroneId, u32>>,
    /// Sorted by drone, and then in order of delivery.
    reports: Vec<Report>,
    sent_flocks: Vec<String>,
    sends_truth: bool,
    /// The height that a report from the origin states.
    origin_height_m: f64,
}

impl Fleet {
    pub fn new(key: &Key) -> Self {
        let origin = key.plan.frame.origin();
        Self {
            seq: 0,
            t_s: 0.0,
            drones: Vec::new(),
            names: Names::default(),
            numbers: vec![HashMap::new(); key.plan.mission.sectors as usize],
            reports: Vec::new(),
            sent_flocks: key.delivery.flock.clone().unwrap_or_default(),
            sends_truth: key.delivery.truth == Some(true),
            origin_height_m: match key.altitude() {
                Altitude::Ellipsoid => origin.height_m,
                Altitude::Msl => origin.height_m - geoid_height_m(origin.lat_deg, origin.lon_deg),
                Altitude::Origin => 0.0,
            },
        }
    }

    pub fn number_of_name(&mut self, name: &str) -> u32 {
        let number = self.names.number(name);
        self.drones.resize_with(self.names.len(), Drone::default);
        number
    }

    pub fn number_of(&mut self, sector: usize, id: DroneId, roster: &Roster) -> u32 {
        if let Some(&number) = self.numbers[sector].get(&id) {
            return number;
        }
        let number = self.number_of_name(&roster.drone_name(id));
        let mut sent = self.sent_flocks.iter().filter_map(|name| roster.find_flocks(name));
        self.drones[number as usize].is_sent =
            self.sent_flocks.is_empty() || sent.any(|flocks| flocks.contains(&id.flock.0));
        self.numbers[sector].insert(id, number);
        number
    }

    pub fn name(&self, drone: u32) -> &str {
        self.names.text(drone)
    }

    pub fn drone(&self, drone: u32) -> &Drone {
        &self.drones[drone as usize]
    }

    /// Its reports that go out with the present sample, in order of delivery.
    pub fn delivered(&self, drone: u32) -> &[Report] {
        &self.reports[self.drone(drone).delivered.clone()]
    }

    /// Moves on to the next sample, of which each sector has a part.
    pub fn load<'a>(&mut self, parts: impl Iterator<Item = &'a ReportedSample>) {
        for drone in &mut self.drones {
            for &report in &self.reports[std::mem::take(&mut drone.delivered)] {
                let newest = drone.held.map(|[_, newest]| newest).filter(|it| it.seq > report.seq);
                drone.held = Some([report, newest.unwrap_or(report)]);
            }
            drone.is_present = false;
        }
        self.reports.clear();
        for (sector, part) in parts.enumerate() {
            (self.seq, self.t_s) = (part.truth.seq, part.truth.t_ms as f64 / 1e3);
            self.load_truth(sector, &part.truth);
            self.load_reports(sector, if self.sends_truth { &part.truth } else { part.reports() });
        }
        self.reports.sort_by_key(|report| report.drone);
        let mut start = 0;
        for own in self.reports.chunk_by(|one, next| one.drone == next.drone) {
            self.drones[own[0].drone as usize].delivered = start..start + own.len();
            start += own.len();
        }
    }

    fn load_truth(&mut self, sector: usize, truth: &Sample) {
        for (row, &id) in truth.drones.iter().enumerate() {
            let number = self.number_of(sector, id, &truth.roster);
            let drone = &mut self.drones[number as usize];
            let speed_mps = truth.speed_mps[row];
            let [east, north] = [truth.course_east[row], truth.course_north[row]];
            let velocity = [east * speed_mps, north * speed_mps, truth.climb_mps[row]];
            drone.velocity = velocity.map(f64::from).into();
            (drone.position, drone.is_present) = (Some(truth.position(row)), true);
        }
    }

    fn load_reports(&mut self, sector: usize, sample: &Sample) {
        let unaltered = Provenance { seq: sample.seq, t_ms: sample.t_ms, ..Provenance::default() };
        for (row, &id) in sample.drones.iter().enumerate() {
            let number = self.number_of(sector, id, &sample.roster);
            let drone = self.drone(number);
            if !drone.is_sent {
                continue;
            }
            let provenance = sample.provenance.as_ref().map_or(unaltered, |all| all[row]);
            let has = |property| !provenance.missing.contains(property);
            let mut position = sample.position(row);
            if provenance.is_in_feet {
                position.z = (position.z + self.origin_height_m) / M_PER_FT - self.origin_height_m;
            }
            self.reports.push(Report {
                drone: number,
                seq: provenance.seq,
                sample_s: provenance.t_ms as f64 / 1e3,
                stamp_s: (provenance.t_ms as f64 + provenance.skew_ms as f64) / 1e3,
                position,
                true_position: drone.position.unwrap_or(position),
                is_swapped: provenance.is_swapped,
                has_height: has(Property::AltM),
                is_identified: has(Property::Drone) && has(Property::Time),
            });
        }
    }
}

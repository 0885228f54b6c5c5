//! What a line and a position cost in bytes. The real writer writes a few typical ones, so the
//! prices follow every format and option without a second description of any.

use std::collections::HashMap;
use std::sync::Arc;

use swarmtrack_mission::Plan;
use swarmtrack_model::{
    Appearance, Details, DroneId, FlightMode, FlockId, FlockSpec, Roster, Sample,
};
use swarmtrack_output::{Error, FileWriter, Format, Header, Options, Per, RunSummary};

use crate::mission_json;

/// A time in this century, since the mission's own may be too late to write samples after.
const START_UNIX_MS: i64 = 1_800_000_000_000;
/// The lengths of the two trial tracks.
const SHORT: u64 = 2;
const LONG: u64 = 10;

/// Parquet is compressed, so a short trial says little of it. These were measured on roaming flocks.
const PARQUET_REPORT_BYTES: f64 = 38.0;
const PARQUET_FIELD_BYTES: f64 = 0.3;

/// The cost of one entry's rows.
#[derive(Clone, Copy, Debug)]
pub(super) struct Price {
    /// For each line, or for each drone of a format that groups its points.
    pub line_bytes: f64,
    pub position_bytes: f64,
}

pub(super) struct Prices<'a> {
    plan: &'a Plan,
    roster: Arc<Roster>,
    /// The user's, but keeping every sample in one window.
    options: Options,
    empty_bytes: f64,
    /// Entries whose texts are about as long share a price, so that there are few trials.
    by_lengths: HashMap<[u32; 3], Price>,
}

impl<'a> Prices<'a> {
    pub fn new(plan: &'a Plan, roster: Arc<Roster>, options: &Options) -> Result<Self, Error> {
        let options = Options {
            tolerance_m: options.is_thinned().then_some(0.0),
            max_waypoints: None,
            window_s: *Options::WINDOW_S.end(),
            ..options.clone()
        };
        let mut prices =
            Self { plan, roster, options, empty_bytes: 0.0, by_lengths: HashMap::new() };
        prices.empty_bytes = prices.write(String::new(), [])?;
        Ok(prices)
    }

    /// The size of a file with no drones.
    pub fn head_and_tail_bytes(&self) -> Result<f64, Error> {
        self.write(mission_json(self.plan), [])
    }

    /// The price of an entry, judged by one of its drones.
    pub fn of(&mut self, spec: &FlockSpec, flock: FlockId, size: u32) -> Result<Price, Error> {
        if self.options.format == Format::Parquet {
            let field_bytes = self.options.fields.len() as f64 * PARQUET_FIELD_BYTES;
            return Ok(Price {
                line_bytes: 0.0,
                position_bytes: PARQUET_REPORT_BYTES + field_bytes,
            });
        }
        let drone = DroneId { flock, number: size.div_ceil(2).max(1) };
        let lengths = [
            self.roster.drone_name(drone).len() + self.roster.flock_name(flock).len(),
            spec.properties_json.as_ref().map_or(0, String::len),
            spec.shape.len() + spec.color.len(),
        ];
        // Lengths within a tenth of each other count as the same.
        let key = lengths.map(|length| (10.0 * ((length + 20) as f64).ln()) as u32);
        if let Some(&price) = self.by_lengths.get(&key) {
            return Ok(price);
        }
        let track = |count| (0..count).map(|index| self.sample(spec, drone, index));
        let short_bytes = self.write(String::new(), track(SHORT))? - self.empty_bytes;
        let long_bytes = self.write(String::new(), track(LONG))? - self.empty_bytes;
        let position_bytes = (long_bytes - short_bytes) / (LONG - SHORT) as f64;
        let price =
            Price { line_bytes: short_bytes - SHORT as f64 * position_bytes, position_bytes };
        self.by_lengths.insert(key, price);
        Ok(price)
    }

    /// A drone in the middle of the flight, near the origin. It zigzags, so that no sample is thinned.
    fn sample(&self, spec: &FlockSpec, drone: DroneId, index: u64) -> Sample {
        let Plan { scenario, sample_hz, duration_s, .. } = self.plan;
        let seq = (duration_s.unwrap_or_default() * sample_hz / 2.0) as u64 + index;
        let side = if index.is_multiple_of(2) { 1.0 } else { -1.0 };
        let (shape, color) = (spec.shape.clone(), spec.color.clone());
        let sample = Sample {
            seq,
            t_ms: (seq as f64 * 1e3 / sample_hz).round() as u64,
            roster: Arc::clone(&self.roster),
            drones: [drone].into(),
            east_m: vec![0.0],
            north_m: vec![0.0],
            up_m: vec![scenario.airspace.floor_m.midpoint(scenario.airspace.ceiling_m) + side],
            speed_mps: vec![spec.speed_mps as f32],
            climb_mps: vec![side as f32],
            course_east: vec![0.6 * side as f32],
            course_north: vec![-0.8],
            details: Some(Details {
                group: vec![u64::from(drone.flock.0) + 1],
                leader: vec![false],
                drag_relief: vec![0.0],
                mode: vec![FlightMode::Route],
                battery_pct: vec![spec.battery.map_or(100.0, |_| 50.0)],
                appearance: vec![0],
                appearances: Arc::new(
                    [Appearance { shape, color, flockable: spec.flockable }].into_iter().collect(),
                ),
            }),
            ..Sample::default()
        };
        match self.options.per {
            Per::Drone => sample,
            Per::Flock => sample.of_flocks(),
        }
    }

    fn write(
        &self,
        mission_json: String,
        samples: impl IntoIterator<Item = Sample>,
    ) -> Result<f64, Error> {
        let frame = self.plan.frame.clone();
        let header =
            Header { frame, start_unix_ms: START_UNIX_MS, mission_json, warnings: Vec::new() };
        let mut bytes = Vec::new();
        let mut writer = FileWriter::new(&self.options, header, &mut bytes)?;
        samples.into_iter().try_for_each(|sample| writer.push(&sample))?;
        writer.finish(RunSummary::default())?;
        Ok(bytes.len() as f64)
    }
}

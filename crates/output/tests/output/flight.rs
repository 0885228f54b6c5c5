//! Scripted samples, and ways to read what the encoder makes of them.

use std::ops::Range;
use std::sync::Arc;

use glam::DVec3;
use serde_json::Value;
use swarmtrack_geodesy::{Geodetic, LocalFrame, Projection};
use swarmtrack_model::{DroneId, FlockId, FlockSpec, Roster, Sample};
use swarmtrack_output::{FileWriter, Format, Header, Options, RunSummary};

/// 2027-01-01T00:00:00Z
pub const START_MS: i64 = 1_798_761_600_000;
pub const SINGAPORE: (f64, f64) = (1.3521, 103.8198);

pub struct Flight {
    pub header: Header,
    pub samples: Vec<Sample>,
}

pub fn spec(name: &str, size: u32, copies: u32) -> FlockSpec {
    FlockSpec { copies, ..FlockSpec::new(name, size) }
}

/// A wavy climbing circle of its own for each drone.
pub fn wander(drone: usize, t_s: f64) -> DVec3 {
    let (radius_m, phase) = (150.0 + (drone % 97) as f64, drone as f64);
    let angle = phase + 12.0 * t_s / radius_m;
    DVec3::new(
        radius_m * angle.sin(),
        radius_m * angle.cos(),
        75.0 + 20.0 * (t_s / 9.0 + phase).sin(),
    )
}

impl Flight {
    /// One flock that is there throughout, sampled every second.
    pub fn new(
        origin: (f64, f64),
        size: u32,
        samples: u64,
        path: impl Fn(usize, f64) -> DVec3,
    ) -> Self {
        Self::of(origin, &[spec("a", size, 1)], samples, |_| 0..samples, path)
    }

    /// `stay` gives the samples that each drone is in.
    pub fn of(
        (lat_deg, lon_deg): (f64, f64),
        flocks: &[FlockSpec],
        samples: u64,
        stay: impl Fn(usize) -> Range<u64>,
        path: impl Fn(usize, f64) -> DVec3,
    ) -> Self {
        let (mut roster, mut everyone) = (Roster::default(), Vec::new());
        for spec in flocks {
            for flock in roster.declare(spec).map(FlockId) {
                everyone.extend((1..=spec.size).map(|number| DroneId { flock, number }));
            }
        }
        let (roster, mut drones) = (Arc::new(roster), Arc::<[DroneId]>::default());
        let sample = |seq: u64| {
            let rows: Vec<_> = (0..everyone.len()).filter(|&i| stay(i).contains(&seq)).collect();
            if !rows.iter().map(|&i| &everyone[i]).eq(drones.iter()) {
                drones = rows.iter().map(|&i| everyone[i]).collect();
            }
            let (roster, drones) = (roster.clone(), drones.clone());
            let mut sample = Sample { seq, t_ms: seq * 1000, roster, drones, ..Sample::default() };
            for i in rows {
                let at = path(i, seq as f64);
                let velocity = (path(i, seq as f64 + 1e-3) - at) * 1e3;
                let course = velocity.truncate().normalize_or(glam::DVec2::Y);
                sample.east_m.push(at.x);
                sample.north_m.push(at.y);
                sample.up_m.push(at.z);
                sample.speed_mps.push(velocity.truncate().length() as f32);
                sample.climb_mps.push(velocity.z as f32);
                sample.course_east.push(course.x as f32);
                sample.course_north.push(course.y as f32);
            }
            sample
        };
        let header = Header {
            frame: LocalFrame::new(
                Geodetic { lat_deg, lon_deg, height_m: 20.0 },
                Projection::Level,
            ),
            start_unix_ms: START_MS,
            mission_json: r#"{"seed":1}"#.into(),
            warnings: vec!["a \"warning\"".into()],
        };
        Self { header, samples: (0..samples).map(sample).collect() }
    }

    pub fn text_within(&self, options: &Options, memory_bytes: usize) -> String {
        let mut bytes = Vec::new();
        let mut encoder =
            FileWriter::with_memory(options, self.header.clone(), &mut bytes, memory_bytes)
                .unwrap();
        self.samples.iter().for_each(|sample| encoder.push(sample).unwrap());
        encoder.finish(RunSummary { closest_m: Some(9.1239), guard_share: 0.25 }).unwrap();
        String::from_utf8(bytes).unwrap()
    }

    pub fn text(&self, options: &Options) -> String {
        self.text_within(options, 1 << 26)
    }

    /// The Features of any format. The geojson crate must accept each.
    pub fn features(&self, options: &Options) -> Vec<Value> {
        let text = self.text(options);
        let strict = |record: &str| {
            record.parse::<geojson::Feature>().unwrap();
            serde_json::from_str(record).unwrap()
        };
        match options.format {
            Format::GeoJson => {
                text.parse::<geojson::FeatureCollection>().unwrap();
                let mut collection: Value = serde_json::from_str(&text).unwrap();
                serde_json::from_value(collection["features"].take()).unwrap()
            }
            Format::GeoJsonSeq => {
                text.lines().map(|line| strict(line.strip_prefix('\x1e').unwrap())).collect()
            }
            _ => text.lines().map(strict).collect(),
        }
    }

    pub fn local(&self, position: DVec3) -> DVec3 {
        let (lon_deg, lat_deg, height_m) = position.into();
        self.header.frame.to_local(Geodetic { lat_deg, lon_deg, height_m })
    }
}

pub fn ndjson(window_s: f64) -> Options {
    Options { format: Format::NdJson, window_s, ..Options::default() }
}

/// A property that is a list on a line and a single value on a Point.
pub fn values(feature: &Value, key: &str) -> Vec<Value> {
    let value = &feature["properties"][key];
    value.as_array().cloned().unwrap_or_else(|| vec![value.clone()])
}

/// Seconds since the start, and (longitude, latitude, height), of a LineString or a Point.
pub fn vertices(feature: &Value) -> Vec<(f64, DVec3)> {
    let coordinates = feature["geometry"]["coordinates"].clone();
    let (positions, times): (Vec<[f64; 3]>, _) = if feature["geometry"]["type"] == "Point" {
        (vec![serde_json::from_value(coordinates).unwrap()], values(feature, "time"))
    } else {
        (serde_json::from_value(coordinates).unwrap(), values(feature, "datetimes"))
    };
    let counts = ["speed_mps", "course_deg"].map(|key| values(feature, key).len());
    assert_eq!([times.len(), counts[0], counts[1]], [positions.len(); 3]);
    let t_s = |time: &Value| {
        let time: jiff::Timestamp = time.as_str().unwrap().parse().unwrap();
        (time.as_millisecond() - START_MS) as f64 / 1e3
    };
    times.iter().map(t_s).zip(positions.into_iter().map(DVec3::from)).collect()
}

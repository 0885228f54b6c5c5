//! Grades stored tracks as multi-object trackers are graded: by CLEAR MOT (Bernardin and
//! Stiefelhagen, 2008) and IDF1 (Ristani and others, 2016). Each sample is a frame.

mod assignment;
mod neighbors;
mod read;

use std::collections::HashMap;

use glam::DVec3;
use rayon::prelude::*;
use swarmtrack_geodesy::{Geodetic, LocalFrame, geoid_height_m};
use swarmtrack_input::Error;
use swarmtrack_output::Altitude;

use self::assignment::assign;
use self::neighbors::Neighbors;
pub(crate) use self::read::TrackFile;
use self::read::{StoredPosition, UNITS_PER_DEG};
use crate::Key;
use crate::clock::{Clock, Time};
use crate::fleet::Fleet;
use crate::score::{Spread, TrackScore, ratio};

/// Distances are assigned in whole micrometers.
const COST_PER_M: f64 = 1e6;

/// One id's position in a frame, with the drones within its gate and their distances.
type Candidates = (u32, Vec<(u32, f64)>);

#[derive(Debug)]
pub(crate) struct TrackGrader {
    /// Those that are still to be graded, the earliest last. Their times are flight seconds.
    rows: Vec<StoredPosition>,
    half_period_s: f64,
    /// A row this near a sample's time was taken at that sample.
    resolution_s: f64,
    altitude: Altitude,
    gate_m: f64,
    /// For each drone, the id that it was last matched to.
    last_tracks: Vec<Option<u32>>,
    /// For each id, the drones that it has been within the gate of, and in how many frames.
    overlaps: Vec<HashMap<u32, u64>>,
    errors_m: Vec<f32>,
    score: TrackScore,
}

fn flight_s(row: &StoredPosition) -> f64 {
    let (Time::Flight(t_s) | Time::Unix(t_s)) = row.time;
    t_s
}

impl TrackGrader {
    pub fn new(file: TrackFile, key: &Key, clocks: &[Clock], gate_m: f64) -> Result<Self, Error> {
        let TrackFile { mut rows, track_count, incomplete, .. } = file;
        let fitting = Clock::that_fit(clocks, "tracks", rows.iter().map(|row| row.time))?;
        let fit = |clock: &Clock| rows.iter().filter(|row| clock.is_near_flight(row.time)).count();
        let clock = match fitting[..] {
            [first, second] if fit(second) > fit(first) => second,
            _ => fitting[0],
        };
        rows.par_iter_mut().for_each(|row| row.time = Time::Flight(clock.flight_s(row.time)));
        rows.par_sort_unstable_by(|one, other| flight_s(other).total_cmp(&flight_s(one)));
        let half_period_s = 0.5 / key.plan.sample_hz;
        let early = rows.split_off(rows.partition_point(|row| flight_s(row) >= -half_period_s));
        Ok(Self {
            rows,
            half_period_s,
            resolution_s: clock.resolution_s(),
            altitude: key.altitude(),
            gate_m,
            last_tracks: Vec::new(),
            overlaps: vec![HashMap::new(); track_count],
            errors_m: Vec::new(),
            score: TrackScore {
                incomplete,
                outside_flight: early.len() as u64,
                ..Default::default()
            },
        })
    }

    /// Grades the rows that are nearer in time to the fleet's present sample than to any other.
    pub fn note_sample(&mut self, fleet: &Fleet, frame: &LocalFrame) {
        let until_s = fleet.t_s + self.half_period_s;
        let mut rows = self.rows.split_off(self.rows.partition_point(|it| flight_s(it) >= until_s));
        let offset_s = |row: &StoredPosition| flight_s(row) - fleet.t_s;
        let count = rows.len();
        rows.sort_unstable_by(|one, other| {
            let by_time = || offset_s(one).abs().total_cmp(&offset_s(other).abs());
            let by_place = || (one.lat, one.lon).cmp(&(other.lat, other.lon));
            one.track.cmp(&other.track).then_with(by_time).then_with(by_place)
        });
        rows.dedup_by_key(|row| row.track);
        self.score.repeats += (count - rows.len()) as u64;
        self.score.stored_positions += rows.len() as u64;

        let neighbors = Neighbors::of(fleet, self.gate_m);
        self.score.true_positions += neighbors.len() as u64;
        let candidates = |row: &StoredPosition| {
            let offset_s = Some(offset_s(row)).filter(|it| it.abs() > self.resolution_s);
            let near = |point| neighbors.near(point, offset_s.unwrap_or(0.0));
            (row.track, self.locate(row, frame).map(near).unwrap_or_default())
        };
        let candidates: Vec<Candidates> =
            rows.par_iter().with_min_len(256).map(candidates).collect();
        for (track, drones) in &candidates {
            for (drone, _) in drones {
                *self.overlaps[*track as usize].entry(*drone).or_default() += 1;
            }
        }
        self.last_tracks.resize(fleet.drones.len(), None);
        self.match_frame(&candidates);
    }

    /// A row's local position, with a height of NaN if it has none. `None` if it is not on the Earth.
    fn locate(&self, row: &StoredPosition, frame: &LocalFrame) -> Option<DVec3> {
        let [lat_deg, lon_deg] = [row.lat, row.lon].map(|units| f64::from(units) / UNITS_PER_DEG);
        let alt_m = f64::from(row.alt_m);
        let at = |height_m| frame.to_local(Geodetic { lat_deg, lon_deg, height_m });
        (lat_deg.abs() <= 90.0 && lon_deg.abs() <= 180.0 && !alt_m.is_infinite()).then(
            || match self.altitude {
                _ if alt_m.is_nan() => frame.to_local_at_up(lat_deg, lon_deg, 0.0).with_z(alt_m),
                Altitude::Ellipsoid => at(alt_m),
                Altitude::Msl => at(alt_m + geoid_height_m(lat_deg, lon_deg)),
                Altitude::Origin => frame.to_local_at_up(lat_deg, lon_deg, alt_m),
            },
        )
    }

    /// A drone keeps its last id while that is within the gate. The others are matched so that the
    /// most are, and then so that the sum of their distances is least.
    fn match_frame(&mut self, candidates: &[Candidates]) {
        let mut is_matched = vec![false; self.last_tracks.len()];
        let mut open = Vec::new();
        for candidate @ (track, drones) in candidates {
            let kept = drones.iter().filter(|it| self.last_tracks[it.0 as usize] == Some(*track));
            match kept.min_by_key(|(drone, _)| *drone) {
                Some(&(drone, distance_m)) => {
                    is_matched[drone as usize] = true;
                    self.errors_m.push(distance_m as f32);
                }
                None if drones.is_empty() => {}
                None => open.push(candidate),
            }
        }
        let cost = |distance_m: f64| (distance_m * COST_PER_M) as u64;
        let edges = Vec::from_iter(open.iter().map(|(_, drones)| {
            let free = drones.iter().filter(|(drone, _)| !is_matched[*drone as usize]);
            free.map(|&(drone, distance_m)| (drone as usize, cost(distance_m))).collect()
        }));
        // Leaving one out costs more than all distances together.
        let unassigned_cost = cost(self.gate_m) * (open.len() as u64 + 1);
        for ((track, drones), chosen) in
            open.iter().zip(assign(&edges, is_matched.len(), unassigned_cost))
        {
            let Some(&(drone, distance_m)) = drones.iter().find(|it| Some(it.0 as usize) == chosen)
            else {
                continue;
            };
            let last = self.last_tracks[drone as usize].replace(*track);
            self.score.id_switches += u64::from(last.is_some_and(|last| last != *track));
            self.errors_m.push(distance_m as f32);
        }
    }

    /// How many positions are right under the best one-to-one pairing of ids with drones.
    fn identified_count(&self) -> u64 {
        let most = self.overlaps.iter().flat_map(HashMap::values).copied().max().unwrap_or(0);
        let edges = Vec::from_iter(self.overlaps.iter().map(|drones| {
            drones.iter().map(|(&drone, frames)| (drone as usize, most - frames)).collect()
        }));
        let pairs = assign(&edges, self.last_tracks.len(), most).into_iter().zip(&self.overlaps);
        pairs.filter_map(|(drone, frames)| frames.get(&(drone? as u32))).sum()
    }

    pub fn finish(mut self, warnings: &mut Vec<String>) -> TrackScore {
        let (matched, identified) = (self.errors_m.len() as u64, self.identified_count());
        let TrackScore { true_positions, stored_positions, id_switches, .. } = self.score;
        let ghosts = stored_positions - matched;
        let mistakes = true_positions - matched + ghosts + id_switches;
        let outside_flight = self.score.outside_flight + self.rows.len() as u64;
        if outside_flight > 0 {
            warnings.push(format!(
                "tracks: {outside_flight} rows lie outside the flight, and are not graded"
            ));
        }
        if ghosts > matched {
            warnings.push(format!(
                "tracks: most positions are over {} m from every drone; check the order of lat and \
                 lon, the unit and datum of alt_m, and the setting clock",
                self.gate_m
            ));
        }
        TrackScore {
            completeness: ratio(matched, true_positions),
            error_m: Spread::of(&mut self.errors_m),
            ghosts,
            mota: ratio(mistakes, true_positions).map(|share| 1.0 - share),
            idf1: ratio(2 * identified, true_positions + stored_positions),
            outside_flight,
            ..self.score
        }
    }
}

//! Reads a platform's stored positions, and packs them so that ten million take 320 MB.

use std::io::Read;

use swarmtrack_input::Error;

use crate::Settings;
use crate::clock::Time;
use crate::fleet::Names;
use crate::table::{self, Column, Header, Layout, TimeReader};

/// About a centimeter.
pub(super) const UNITS_PER_DEG: f64 = 1e7;

/// They take 3.2 GB.
const MAX_ROWS: usize = 100_000_000;

#[derive(Clone, Copy, Debug)]
pub(super) struct StoredPosition {
    pub time: Time,
    /// The number of the platform's id.
    pub track: u32,
    pub lat: i32,
    pub lon: i32,
    /// NaN if the row has none.
    pub alt_m: f32,
}

#[derive(Debug)]
pub(crate) struct TrackFile {
    pub(super) rows: Vec<StoredPosition>,
    pub(super) track_count: usize,
    /// How many rows lack a time, an id or a coordinate.
    pub(super) incomplete: u64,
    first_incomplete: Option<u64>,
    pub header: Header,
}

impl TrackFile {
    pub fn read(
        source: impl Read,
        settings: &Settings,
        times: &mut TimeReader,
    ) -> Result<Self, Error> {
        let required = &[Column::Drone, Column::Lat, Column::Lon];
        let layout = Layout { path: "tracks", required, renamed: &settings.columns };
        let (mut rows, mut ids) = (Vec::new(), Names::default());
        let (mut incomplete, mut first_incomplete) = (0, None);
        let header = table::read(source, &layout, &mut |row| {
            let (time, id) = (row.time(times)?, row.text(Column::Drone));
            let (lat_deg, lon_deg) = (row.number(Column::Lat)?, row.number(Column::Lon)?);
            let alt_m = row.number(Column::AltM)?.map_or(f32::NAN, |alt_m| alt_m as f32);
            match (time, lat_deg, lon_deg) {
                _ if rows.len() == MAX_ROWS => {
                    return Err(format!("the most is {MAX_ROWS} rows; grade a shorter flight"));
                }
                (Some(time), Some(lat_deg), Some(lon_deg)) if !id.is_empty() => {
                    // Some platforms count longitude from 0 to 360.
                    let lon_deg = if lon_deg > 180.0 { lon_deg - 360.0 } else { lon_deg };
                    let [lat, lon] =
                        [lat_deg, lon_deg].map(|it| (it * UNITS_PER_DEG).round() as i32);
                    rows.push(StoredPosition { time, track: ids.number(id), lat, lon, alt_m });
                }
                _ => {
                    incomplete += 1;
                    first_incomplete.get_or_insert(row.number);
                }
            }
            Ok(())
        })?;
        Ok(Self { rows, track_count: ids.len(), incomplete, first_incomplete, header })
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let incomplete = self.first_incomplete.map(|row| {
            format!(
                "tracks: {} rows lack a time, a drone, a lat or a lon, and are not graded; the \
                 first is row {row}",
                self.incomplete
            )
        });
        let is_flat = !self.is_empty() && !self.header.has(Column::AltM);
        let flat =
            is_flat.then(|| "tracks: there is no column alt_m, so errors are horizontal".into());
        incomplete.into_iter().chain(flat)
    }
}

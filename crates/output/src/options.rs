//! What the user chooses about the output.

use std::ops::RangeInclusive;

use swarmtrack_geodesy::epsg::Crs;

use crate::formats::FileEncoder;
use crate::{Error, Field, Format};

/// How tracks are written.
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    /// The kind of file.
    pub format: Format,
    /// Lines or points.
    pub geometry: Geometry,
    /// In a sequence, lines are cut and sent this often. The writer is flushed as often.
    pub window_s: f64,
    /// Thins lines to the waypoints that stay this close to every sample.
    pub tolerance_m: Option<f64>,
    /// Thins each line to at most this many vertices. It wins over `tolerance_m`.
    pub max_waypoints: Option<u32>,
    /// Whether a line or a point is a drone's or a flock's. The samples must have such rows.
    pub per: Per,
    /// Only these flocks or entries are written. Empty is all.
    pub flocks: Vec<String>,
    /// Where the times go.
    pub times: Times,
    /// What heights are measured from.
    pub altitude: Altitude,
    /// Of longitude and latitude. Heights get five fewer.
    pub decimals: u8,
    /// More values for each position, each at most once, in the order in which they are written.
    pub fields: Vec<Field>,
    /// The system of GeoJSON's and CSV's coordinates, if it is not WGS 84.
    pub crs: Option<Crs>,
    /// Points are written without the mission's faults.
    pub truth: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            format: Format::default(),
            geometry: Geometry::default(),
            window_s: 60.0,
            tolerance_m: None,
            max_waypoints: None,
            per: Per::default(),
            flocks: Vec::new(),
            times: Times::default(),
            altitude: Altitude::default(),
            decimals: 7,
            fields: Vec::new(),
            crs: None,
            truth: false,
        }
    }
}

impl Options {
    /// The allowed values of `decimals`.
    pub const DECIMALS: RangeInclusive<u8> = 5..=9;
    /// The allowed values of `window_s`.
    pub const WINDOW_S: RangeInclusive<f64> = 0.001..=1e9;
    /// The allowed values of `tolerance_m`.
    pub const TOLERANCE_M: RangeInclusive<f64> = 0.0..=1e6;
    /// The allowed values of `max_waypoints`. A line's waypoints must fit in memory.
    pub const MAX_WAYPOINTS: RangeInclusive<u32> = 2..=1_000_000;

    /// Replaces each option that the format dictates with the value that it dictates.
    pub fn normalized(self) -> Self {
        Self {
            geometry: self.written_geometry(),
            altitude: self.format.altitude().unwrap_or(self.altitude),
            crs: self.crs.filter(|_| self.format.has_columns()),
            ..self
        }
    }

    /// The fields that a run must record. Remote ID's status comes from the mode.
    pub fn needed_fields(&self) -> &[Field] {
        if self.format == Format::Rid { &[Field::Mode] } else { &self.fields }
    }

    /// Whether lines are thinned to waypoints.
    pub fn is_thinned(&self) -> bool {
        self.tolerance_m.is_some() || self.max_waypoints.is_some()
    }

    /// Whether reports are written as faults have left them. Lines and flocks are always true.
    pub fn shows_faults(&self) -> bool {
        !self.truth && self.per == Per::Drone && self.written_geometry() == Geometry::Points
    }

    /// The geometry that the file has, whatever `geometry` asks for.
    pub fn written_geometry(&self) -> Geometry {
        match self.encoder() {
            FileEncoder::Lines(_) => Geometry::Lines,
            FileEncoder::Points(_) => Geometry::Points,
        }
    }

    /// Only GeoJSON in WGS 84 is cut there. Globes and projected systems draw across it.
    pub(crate) fn cuts_at_antimeridian(&self) -> bool {
        self.format.is_geojson() && self.crs.is_none()
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let decimals = f64::from(*Self::DECIMALS.start())..=f64::from(*Self::DECIMALS.end());
        let (fewest, most) = Self::MAX_WAYPOINTS.into_inner();
        let max_waypoints = self.max_waypoints.unwrap_or(fewest);
        for (name, value, allowed) in [
            ("decimals", self.decimals.into(), decimals),
            ("window_s", self.window_s, Self::WINDOW_S),
            ("tolerance_m", self.tolerance_m.unwrap_or_default(), Self::TOLERANCE_M),
            ("max_waypoints", max_waypoints.into(), fewest.into()..=most.into()),
        ] {
            if !allowed.contains(&value) {
                return Err(Error::Option { name, value, allowed });
            }
        }
        Ok(())
    }
}

/// What a Feature is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Geometry {
    /// A drone's track, or a part of it.
    #[default]
    Lines,
    /// One drone at one time.
    Points,
}

impl Geometry {
    /// Each value with the word that users write for it.
    pub const KEYWORDS: &[(&str, Self)] = &[("lines", Self::Lines), ("points", Self::Points)];

    /// The word that users write for it.
    pub fn keyword(self) -> &'static str {
        Self::KEYWORDS[self as usize].0
    }
}

/// What one line or point stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Per {
    /// One drone.
    #[default]
    Drone,
    /// One flock, at the true center of its drones.
    Flock,
}

impl Per {
    /// Each value with the word that users write for it.
    pub const KEYWORDS: &[(&str, Self)] = &[("drone", Self::Drone), ("flock", Self::Flock)];
}

/// Where a line's times go. A Point always has the property `time`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Times {
    /// The property `datetimes`, as in OGC Moving Features.
    #[default]
    Datetimes,
    /// The property `coordTimes`, for Leaflet.
    CoordTimes,
    /// Unix milliseconds as a fourth coordinate, for kepler.gl.
    Kepler,
}

impl Times {
    /// Each value with the word that users write for it.
    pub const KEYWORDS: &[(&str, Self)] = &[
        ("datetimes", Self::Datetimes),
        ("coordTimes", Self::CoordTimes),
        ("kepler", Self::Kepler),
    ];
}

/// What heights are measured from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Altitude {
    /// WGS 84, as RFC 7946 asks.
    #[default]
    Ellipsoid,
    /// Mean sea level, by EGM96.
    Msl,
    /// The origin: the mission's `up_m`.
    Origin,
}

impl Altitude {
    /// Each value with the word that users write for it.
    pub const KEYWORDS: &[(&str, Self)] =
        &[("ellipsoid", Self::Ellipsoid), ("msl", Self::Msl), ("origin", Self::Origin)];

    /// The word that users write for it.
    pub fn keyword(self) -> &'static str {
        Self::KEYWORDS[self as usize].0
    }
}

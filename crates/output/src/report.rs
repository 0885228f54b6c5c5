//! One row of a frame as a platform is told it, for formats that are written value by value.

use jiff::Timestamp;
use swarmtrack_model::{DroneId, Property, Provenance, RosterEntry};

use crate::clock::Clock;
use crate::fix::{Fix, PER_DEG, PER_M, Rounding};
use crate::{Altitude, Error, Field, Frame, Options, Text};

/// A row after its faults, with the digits that its Point has. What a fault left out is `None`.
#[derive(Clone, Copy, Debug)]
pub struct Report<'a> {
    frame: &'a Frame,
    row: usize,
    provenance: Provenance,
    rounding: Rounding,
    fix: Fix,
    time: Timestamp,
}

impl<'a> Report<'a> {
    /// A row that was taken at `unix_ms`, to which its clock's skew is added. Of the options it
    /// heeds `altitude` and `decimals`.
    pub fn new(
        frame: &'a Frame,
        row: usize,
        unix_ms: i64,
        options: &Options,
    ) -> Result<Self, Error> {
        let provenance = frame.provenance(row);
        let unix_ms = unix_ms.saturating_add(provenance.skew_ms);
        let unwritable = || Error::Time { t_s: provenance.t_ms as f64 / 1e3 };
        Clock::new(unix_ms).check(0).map_err(|_| unwritable())?;
        let time = Timestamp::from_millisecond(unix_ms).map_err(|_| unwritable())?;
        let rounding = Rounding::new(options);
        Ok(Self { frame, row, provenance, rounding, fix: rounding.fix(frame, row), time })
    }

    /// Whether it has this part.
    pub fn has(&self, property: Property) -> bool {
        !self.provenance.missing.contains(property)
    }

    /// Whose it is, even if its name is left out.
    pub fn drone(&self) -> DroneId {
        self.frame.drones()[self.row]
    }

    /// The entry that declared its flock.
    pub fn entry(&self) -> &'a RosterEntry {
        self.frame.roster.entry(self.drone().flock)
    }

    /// Its drone's name.
    pub fn drone_name(&self) -> Option<String> {
        self.has(Property::Drone).then(|| self.frame.roster.drone_name(self.drone()))
    }

    /// Its flock's name.
    pub fn flock_name(&self) -> Option<String> {
        self.has(Property::Flock).then(|| self.frame.roster.flock_name(self.drone().flock))
    }

    /// The number of the sample that it was taken from.
    pub fn seq(&self) -> u64 {
        self.provenance.seq
    }

    /// Its timestamp. `{:.3}` writes it as a Point has it.
    pub fn time(&self) -> Option<Timestamp> {
        self.has(Property::Time).then_some(self.time)
    }

    /// Its latitude.
    pub fn lat_deg(&self) -> f64 {
        self.fix.lat as f64 / PER_DEG as f64
    }

    /// Its longitude.
    pub fn lon_deg(&self) -> f64 {
        self.fix.lon as f64 / PER_DEG as f64
    }

    /// Its height above what the option `altitude` names.
    pub fn alt_m(&self) -> Option<f64> {
        self.has(Property::AltM).then(|| self.fix.height as f64 / PER_M as f64)
    }

    /// Its height above another datum.
    pub fn height_m(&self, altitude: Altitude) -> Option<f64> {
        let [_, _, height_m] = self.frame.coordinates(self.row, altitude);
        let height = self.rounding.snap(height_m * PER_M as f64);
        self.has(Property::AltM).then(|| height as f64 / PER_M as f64)
    }

    /// Horizontal.
    pub fn speed_mps(&self) -> Option<f64> {
        self.has(Property::SpeedMps).then(|| f64::from(self.fix.speed) / 100.0)
    }

    /// From true north.
    pub fn course_deg(&self) -> Option<f64> {
        self.has(Property::CourseDeg).then(|| f64::from(self.fix.course) / 10.0)
    }

    /// Positive upward. Only a frame with fields has it.
    pub fn climb_mps(&self) -> Option<f64> {
        let extras = self.frame.extras.get(self.row).filter(|_| self.has(Property::ClimbMps))?;
        Some(f64::from(extras.climb) / 100.0)
    }

    /// Appends a field's value as JSON, whether or not it is left out.
    pub fn write_field(&self, field: Field, text: &mut Text) -> Result<(), Error> {
        field.write(&self.frame.extras[self.row], self.frame.appearances(&[field])?, text);
        Ok(())
    }
}

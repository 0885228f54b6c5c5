//! One row of a frame, for formats that are written value by value.

use jiff::Timestamp;
use swarmtrack_model::{DroneId, FieldValue, FlightMode, Property, Provenance, RosterEntry};

use crate::encoder::Batch;
use crate::fields::code_of;
use crate::rounding::{PER_DEG, PER_M, RoundedState, Rounding};
use crate::time::TimeFormatter;
use crate::{Altitude, Error, Field, Frame};

/// A view of one report, rounded as its GeoJSON Point is. What a fault left out is `None`.
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    frame: &'a Frame,
    row: usize,
    provenance: Provenance,
    rounding: &'a Rounding,
    state: RoundedState,
    time: Timestamp,
}

impl<'a> Row<'a> {
    pub(crate) fn new(
        batch: &Batch<'a>,
        row: usize,
        rounding: &'a Rounding,
    ) -> Result<Self, Error> {
        let (frame, unix_ms) = (batch.frame, batch.unix_ms(row));
        let provenance = frame.provenance(row);
        let unwritable = || Error::Time { t_s: provenance.t_ms as f64 / 1e3 };
        TimeFormatter::new(unix_ms).check(0).map_err(|_| unwritable())?;
        let time = Timestamp::from_millisecond(unix_ms).map_err(|_| unwritable())?;
        Ok(Self { frame, row, provenance, rounding, state: rounding.state(frame, row), time })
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
        self.state.lat as f64 / PER_DEG as f64
    }

    /// Its longitude.
    pub fn lon_deg(&self) -> f64 {
        self.state.lon as f64 / PER_DEG as f64
    }

    /// Its height above what the option `altitude` names.
    pub fn alt_m(&self) -> Option<f64> {
        self.has(Property::AltM).then(|| self.state.height as f64 / PER_M as f64)
    }

    /// Its height above another datum.
    pub fn height_m(&self, altitude: Altitude) -> Option<f64> {
        let [_, _, height_m] = self.frame.coordinates(self.row, altitude);
        let height = self.rounding.snap(height_m * PER_M as f64);
        self.has(Property::AltM).then(|| height as f64 / PER_M as f64)
    }

    /// The horizontal and the vertical distance within which it claims to be, 95% of the time.
    pub fn accuracy_m(&self) -> [f64; 2] {
        /// The 95th percentiles of the Rayleigh and the half-normal distribution.
        const SIGMAS: [f64; 2] = [2.448, 1.96];
        let noise_mm = self.provenance.stated_noise_mm;
        [0, 1]
            .map(|axis| ((f64::from(noise_mm[axis]) * SIGMAS[axis] / 100.0).ceil() / 10.0).max(1.0))
    }

    /// Horizontal.
    pub fn speed_mps(&self) -> Option<f64> {
        self.has(Property::SpeedMps).then(|| f64::from(self.state.speed) / 100.0)
    }

    /// From true north.
    pub fn course_deg(&self) -> Option<f64> {
        self.has(Property::CourseDeg).then(|| f64::from(self.state.course) / 10.0)
    }

    /// The value of a field. It is an error if the run did not record it.
    pub fn field(&self, field: Field) -> Result<Option<FieldValue<'a>>, Error> {
        self.has(field.into()).then(|| self.frame.field(field, self.row)).transpose()
    }

    /// What it is doing. It counts as roaming if the run did not record that.
    pub fn flight_mode(&self) -> Option<FlightMode> {
        self.has(Property::Mode)
            .then(|| self.frame.details.get(self.row).map(|it| it.mode).unwrap_or_default())
    }

    /// Positive upward.
    pub fn climb_mps(&self) -> Option<f64> {
        let climb = code_of(Field::ClimbMps.source(), self.frame.details.get(self.row)?);
        self.has(Property::ClimbMps).then(|| climb as f64 / 100.0)
    }
}

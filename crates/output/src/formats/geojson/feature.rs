//! What Points and LineStrings have in common.

use std::sync::Arc;

use swarmtrack_model::{DroneId, FlockId, Missing, Property, Roster, RosterEntry};

use crate::buffer::{Appender, escaped, needs_escapes};
use crate::rounding::{Digits, RoundedState};
use crate::time::TimeFormatter;
use crate::{Buffer, Options, Times};

/// Writes positions.
#[derive(Clone, Debug)]
pub(super) struct Coordinates {
    digits: Digits,
    with_time: bool,
    pub clock: TimeFormatter,
}

impl Coordinates {
    pub fn new(options: &Options, start_unix_ms: i64) -> Self {
        Self {
            digits: Digits::new(options),
            with_time: options.times == Times::Kepler,
            clock: TimeFormatter::new(start_unix_ms),
        }
    }

    #[inline(always)]
    pub fn write(&self, state: &RoundedState, t_ms: u64, out: &mut Appender<'_>) {
        out.put(b"[");
        self.digits.position(state, b",", out);
        if self.with_time {
            out.put(b",");
            out.fixed::<0>(self.clock.unix_ms(t_ms), 0);
        }
        out.put(b"]");
    }

    /// Leaves out what is missing. Without a height the time must go too, or it would be read as one.
    pub fn write_without(
        &self,
        missing: Missing,
        state: &RoundedState,
        t_ms: u64,
        out: &mut Appender<'_>,
    ) {
        if missing.contains(Property::AltM) {
            out.put(b"[");
            self.digits.horizontal(state.lon, out);
            out.put(b",");
            self.digits.horizontal(state.lat, out);
            out.put(b"]");
        } else {
            let with_time = self.with_time && !missing.contains(Property::Time);
            Self { with_time, ..self.clone() }.write(state, t_ms, out);
        }
    }
}

/// Writes a Feature's id and names. Drones come flock by flock, so it caches the last flock's text.
#[derive(Clone, Debug, Default)]
pub(super) struct Identity {
    flock: Option<(FlockId, Arc<RosterEntry>)>,
    /// Both names are escaped, and without quotes.
    flock_name: String,
    drone_name: Buffer,
    is_whole_flock: bool,
}

impl Identity {
    /// Starts a Feature, up to the inside of its `id`.
    #[inline]
    pub fn open_id(&mut self, roster: &Roster, drone: DroneId, text: &mut Buffer) {
        let entry = match &self.flock {
            Some((flock, entry)) if *flock == drone.flock => entry,
            _ => {
                self.flock_name.clear();
                roster.write_flock_name(drone.flock, &mut self.flock_name);
                if needs_escapes(&self.flock_name) {
                    self.flock_name = escaped(&self.flock_name);
                }
                let entry = roster.entries()[roster.entry_index(drone.flock)].clone();
                &self.flock.insert((drone.flock, entry)).1
            }
        };
        self.is_whole_flock = drone.is_whole_flock();
        if self.is_whole_flock {
            text.push(br#"{"type":"Feature","id":""#);
            return text.push(self.flock_name.as_bytes());
        }
        // This repeats `Roster::write_drone_name`, because calling it would double a Point's cost.
        self.drone_name.clear();
        match entry.id_of(drone) {
            Some(id) if needs_escapes(id) => self.drone_name.push(escaped(id).as_bytes()),
            Some(id) => self.drone_name.push(id.as_bytes()),
            None => {
                self.drone_name.push(self.flock_name.as_bytes());
                self.drone_name.write(|out| {
                    out.put(b"-");
                    out.unsigned(drone.number.into());
                });
            }
        }
        text.push(br#"{"type":"Feature","id":""#);
        text.push(self.drone_name.as_bytes());
    }

    /// Closes the geometry, and writes the properties up to the inside of `flock`.
    #[inline]
    pub fn open_properties(&self, text: &mut Buffer) {
        if self.is_whole_flock {
            text.push(br#"},"properties":{"flock":""#);
        } else {
            text.push(br#"},"properties":{"drone":""#);
            text.push(self.drone_name.as_bytes());
            text.push(br#"","flock":""#);
        }
        text.push(self.flock_name.as_bytes());
    }

    /// Closes the geometry, and writes the names that are not missing, each with a comma after it.
    pub fn open_properties_without(&self, missing: Missing, text: &mut Buffer) {
        text.push(br#"},"properties":{"#);
        for (property, name) in [
            (Property::Drone, self.drone_name.as_bytes()),
            (Property::Flock, self.flock_name.as_bytes()),
        ] {
            if !missing.contains(property) {
                for piece in [b"\"", property.keyword().as_bytes(), b"\":\"", name, b"\","] {
                    text.push(piece);
                }
            }
        }
    }

    /// Writes the user's own properties, and ends the Feature.
    #[inline]
    pub fn close(&self, text: &mut Buffer) {
        if let Some(json) = self.flock.as_ref().and_then(|(_, e)| e.properties_json.as_ref()) {
            text.push(br#","user":"#);
            text.push(json.as_bytes());
        }
        text.push(b"}}");
    }
}

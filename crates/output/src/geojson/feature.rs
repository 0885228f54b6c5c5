//! What Points and LineStrings have in common.

use std::sync::Arc;

use swarmtrack_model::{DroneId, FlockId, Missing, Property, Roster, RosterEntry};

use crate::clock::Clock;
use crate::fix::{Digits, Fix};
use crate::text::{Pen, escaped, needs_escapes};
use crate::{Options, Text, Times};

/// Writes positions.
#[derive(Clone, Debug)]
pub(super) struct Coordinates {
    digits: Digits,
    with_time: bool,
    pub clock: Clock,
}

impl Coordinates {
    pub fn new(options: &Options, start_unix_ms: i64) -> Self {
        Self {
            digits: Digits::new(options),
            with_time: options.times == Times::Kepler,
            clock: Clock::new(start_unix_ms),
        }
    }

    #[inline(always)]
    pub fn write(&self, fix: &Fix, t_ms: u64, pen: &mut Pen<'_>) {
        pen.put(b"[");
        self.digits.position(fix, b",", pen);
        if self.with_time {
            pen.put(b",");
            pen.fixed::<0>(self.clock.unix_ms(t_ms), 0);
        }
        pen.put(b"]");
    }

    /// Coordinates count by position, so a time goes missing with the height before it.
    pub fn write_without(&self, missing: Missing, fix: &Fix, t_ms: u64, pen: &mut Pen<'_>) {
        if missing.contains(Property::AltM) {
            pen.put(b"[");
            self.digits.horizontal(fix.lon, pen);
            pen.put(b",");
            self.digits.horizontal(fix.lat, pen);
            pen.put(b"]");
        } else {
            let with_time = self.with_time && !missing.contains(Property::Time);
            Self { with_time, ..self.clone() }.write(fix, t_ms, pen);
        }
    }
}

/// Writes who a Feature is. Drones come flock by flock, so it keeps the last flock's text.
#[derive(Clone, Debug, Default)]
pub(super) struct Identity {
    flock: Option<(FlockId, Arc<RosterEntry>)>,
    /// Both names are escaped, and without quotes.
    flock_name: String,
    drone_name: Text,
}

impl Identity {
    /// Starts a Feature, up to the inside of its `id`.
    #[inline]
    pub fn open_id(&mut self, roster: &Roster, drone: DroneId, text: &mut Text) {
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
        // As `Roster::write_drone_name`, whose search and formatting would double a Point's cost.
        self.drone_name.clear();
        match entry.ids.get(drone.number as usize - 1) {
            Some(id) if needs_escapes(id) => self.drone_name.push(escaped(id).as_bytes()),
            Some(id) => self.drone_name.push(id.as_bytes()),
            None => {
                self.drone_name.push(self.flock_name.as_bytes());
                self.drone_name.write(|pen| {
                    pen.put(b"-");
                    pen.unsigned(drone.number.into());
                });
            }
        }
        text.push(br#"{"type":"Feature","id":""#);
        text.push(self.drone_name.as_bytes());
    }

    /// Closes the geometry, and writes the properties up to the inside of `flock`.
    #[inline]
    pub fn open_properties(&self, text: &mut Text) {
        text.push(br#"},"properties":{"drone":""#);
        text.push(self.drone_name.as_bytes());
        text.push(br#"","flock":""#);
        text.push(self.flock_name.as_bytes());
    }

    /// Closes the geometry, and writes the names that are not missing, each with a comma after it.
    pub fn open_properties_without(&self, missing: Missing, text: &mut Text) {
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
    pub fn close(&self, text: &mut Text) {
        if let Some(json) = self.flock.as_ref().and_then(|(_, e)| e.properties_json.as_ref()) {
            text.push(br#","user":"#);
            text.push(json.as_bytes());
        }
        text.push(b"}}");
    }
}

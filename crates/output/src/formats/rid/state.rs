//! Network Remote ID, as ASTM F3411-22a has it: aircraft states, types and serial numbers.

use swarmtrack_model::{FlightMode, RosterEntry};

use crate::{Altitude, Buffer, Row};

/// Digits and capitals without I and O, which ANSI/CTA-2063-A forbids.
const SERIAL_LETTERS: &[u8; 34] = b"0123456789ABCDEFGHJKLMNPQRSTUVWXYZ";

/// A made-up manufacturer's code, and the letter that says that 15 characters follow.
const SERIAL_HEAD: &str = "SWRMF";

/// Slower than this a drone hovers, and has no track.
const HOVER_MPS: f64 = 0.1;
const NO_TRACK_DEG: f64 = 361.0;

/// The standard's values for "this fast or faster".
const MAX_SPEED_MPS: f64 = 254.25;
const MAX_CLIMB_MPS: f64 = 62.0;

/// The standard's classes of accuracy, each with the error that it allows 95% of the time.
const HORIZONTAL_CLASSES: &[(f64, &str)] = &[
    (1.0, "HA1m"),
    (3.0, "HA3m"),
    (10.0, "HA10m"),
    (30.0, "HA30m"),
    (92.6, "HA005NM"),
    (185.2, "HA01NM"),
    (555.6, "HA03NM"),
    (926.0, "HA05NM"),
    (1852.0, "HA1NM"),
    (3704.0, "HA2NM"),
    (7408.0, "HA4NM"),
    (18_520.0, "HA10NM"),
    (f64::INFINITY, "HA10NMPlus"),
];
const VERTICAL_CLASSES: &[(f64, &str)] = &[
    (1.0, "VA1m"),
    (3.0, "VA3m"),
    (10.0, "VA10m"),
    (25.0, "VA25m"),
    (45.0, "VA45m"),
    (150.0, "VA150m"),
    (f64::INFINITY, "VA150mPlus"),
];

fn accuracy_class(error_m: f64, classes: &[(f64, &'static str)]) -> &'static str {
    classes[classes.partition_point(|&(allowed_m, _)| allowed_m < error_m)].1
}

/// A drone's CTA-2063-A serial number. A name that is already a valid serial number is kept.
/// Any other name is hashed, so it always gives the same serial number.
pub fn serial_number(drone: &str) -> String {
    if is_serial_number(drone) {
        return drone.into();
    }
    // FNV-1a. Fifteen letters keep 76 of its bits, so even millions of names do not collide.
    let step = |hash: u128, byte: u8| (hash ^ u128::from(byte)).wrapping_mul((1 << 88) + 0x13b);
    let mut hash = drone.bytes().fold(0x6c62_272e_07bb_0142_62b8_2175_6295_c58d, step);
    let mut serial = String::from(SERIAL_HEAD);
    for _ in 0..15 {
        serial.push(SERIAL_LETTERS[(hash % 34) as usize].into());
        hash /= 34;
    }
    serial
}

fn is_serial_number(text: &str) -> bool {
    let length = text.as_bytes().get(4).and_then(|code| char::from(*code).to_digit(16));
    text.bytes().all(|letter| SERIAL_LETTERS.contains(&letter))
        && length.is_some_and(|length| length > 0 && text.len() == 5 + length as usize)
}

/// The `UAType` of an entry's drones. The standard counts a multirotor as a helicopter.
pub fn aircraft_type(entry: &RosterEntry) -> &'static str {
    if entry.is_fixed_wing { "Aeroplane" } else { "Helicopter" }
}

/// How a state spells its `timestamp`. The two readers of states disagree.
#[derive(Clone, Copy, Debug)]
pub enum Timestamp {
    /// `{"value": …, "format": "RFC3339"}`, as in ASTM F3411's `RIDFlight`.
    Object,
    /// A plain string, as in InterUSS's `FullFlightRecord`.
    Text,
}

/// Appends a `RIDAircraftState`. Its height is above the ellipsoid, whatever the options say. What
/// a fault left out of the report is left out here, even where the standard requires it.
pub fn write_state(report: &Row<'_>, timestamp: Timestamp, text: &mut Buffer) {
    let number = |name: &str, value: Option<f64>, text: &mut Buffer| {
        if let Some(value) = value {
            text.push(format!(r#","{name}":{value:?}"#).as_bytes());
        }
    };
    text.push(b"{");
    if let Some(time) = report.time() {
        let member = match timestamp {
            Timestamp::Object => {
                format!(r#""timestamp":{{"value":"{time:.3}","format":"RFC3339"}},"#)
            }
            Timestamp::Text => format!(r#""timestamp":"{time:.3}","#),
        };
        text.push(member.as_bytes());
    }
    text.push(br#""timestamp_accuracy":0.0,"#);
    text.push(match report.flight_mode() {
        Some(FlightMode::Ground) => br#""operational_status":"Ground","#,
        Some(FlightMode::Emergency) => br#""operational_status":"Emergency","#,
        Some(_) => br#""operational_status":"Airborne","#,
        None => b"",
    });
    text.push(br#""position":"#);
    text.push(format!(r#"{{"lat":{:?}"#, report.lat_deg()).as_bytes());
    number("lng", Some(report.lon_deg()), text);
    number("alt", report.height_m(Altitude::Ellipsoid), text);
    let [horizontal_m, vertical_m] = report.accuracy_m();
    text.push(br#","accuracy_h":""#);
    text.push(accuracy_class(horizontal_m, HORIZONTAL_CLASSES).as_bytes());
    text.push(br#"","accuracy_v":""#);
    text.push(accuracy_class(vertical_m, VERTICAL_CLASSES).as_bytes());
    text.push(br#"","extrapolated":false}"#);
    let hovers = report.speed_mps().is_some_and(|speed_mps| speed_mps < HOVER_MPS);
    number("track", report.course_deg().map(|it| if hovers { NO_TRACK_DEG } else { it }), text);
    number("speed", report.speed_mps().map(|it| it.min(MAX_SPEED_MPS)), text);
    text.push(br#","speed_accuracy":"SA03mps""#);
    let climb_mps = report.climb_mps().map(|it| it.clamp(-MAX_CLIMB_MPS, MAX_CLIMB_MPS));
    number("vertical_speed", climb_mps, text);
    text.push(b"}");
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn each_name_has_a_valid_serial_number_of_its_own() {
        let names = (1..=50_000).flat_map(|n| [format!("swarm-{n}"), format!("鳥-{n}")]);
        let serials: HashSet<String> = names.map(|name| serial_number(&name)).collect();
        assert_eq!(serials.len(), 100_000);
        for serial in serials {
            assert!(serial.len() == 20 && &serial[4..5] == "F" && !serial.contains(['I', 'O']));
            assert!(serial.chars().all(|c| c.is_ascii_digit() || c.is_ascii_uppercase()));
        }
    }

    #[test]
    fn only_an_id_that_is_a_serial_number_is_kept() {
        assert_eq!(serial_number("1ABC3X7Z"), "1ABC3X7Z");
        for id in ["1ABC4X7Z", "1ABC3XOZ", "1abc3x7z", "1ABC0"] {
            assert!(serial_number(id).starts_with(SERIAL_HEAD), "{id}");
        }
    }
}

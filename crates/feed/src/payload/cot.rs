//! Cursor-on-Target events: neutral civil aircraft, marked as simulated.

use std::fmt::{Display, Write};
use std::time::Duration;

use swarmtrack_output::{Altitude, Report, Text};

/// Clients hide a stale event, so one outlasts a few lost reports.
const FRESH_SAMPLES: u32 = 3;
const LEAST_FRESH: Duration = Duration::from_secs(15);

/// What a fault left out of the report is left out here, even where the schema requires it.
pub fn write(report: &Report<'_>, sample_period: Duration, text: &mut Text) {
    let name = report.drone_name().map(|name| escaped(&name));
    let time = report.time().map(|time| format!("{time:.3}"));
    let fresh = LEAST_FRESH.max(sample_period * FRESH_SAMPLES);
    let stale = report.time().map(|time| format!("{:.3}", time.checked_add(fresh).unwrap_or(time)));
    let kind = if report.entry().is_fixed_wing { "a-n-A-C-F-q" } else { "a-n-A-C-H" };

    let mut xml = String::with_capacity(512);
    xml += r#"<event version="2.0""#;
    attribute(&mut xml, "uid", name.as_ref());
    attribute(&mut xml, "type", Some(kind));
    xml += r#" how="m-s" opex="s""#;
    attribute(&mut xml, "time", time.as_ref());
    attribute(&mut xml, "start", time.as_ref());
    attribute(&mut xml, "stale", stale);
    xml += "><point";
    attribute(&mut xml, "lat", Some(report.lat_deg()));
    attribute(&mut xml, "lon", Some(report.lon_deg()));
    attribute(&mut xml, "hae", report.height_m(Altitude::Ellipsoid));
    xml += r#" ce="1" le="1"/><detail><contact"#;
    attribute(&mut xml, "callsign", name);
    xml += "/><track";
    attribute(&mut xml, "course", report.course_deg());
    attribute(&mut xml, "speed", report.speed_mps());
    xml += "/><swarmtrack";
    attribute(&mut xml, "flock", report.flock_name().map(|name| escaped(&name)));
    attribute(&mut xml, "seq", Some(report.seq()));
    xml += "/><remarks>Simulated</remarks></detail></event>";
    text.push(xml.as_bytes());
}

/// `Display` never writes a number with an exponent, which the schema's decimals forbid.
fn attribute(xml: &mut String, name: &str, value: Option<impl Display>) {
    if let Some(value) = value {
        let _ = write!(xml, r#" {name}="{value}""#);
    }
}

/// Names have no control characters, which leaves two that XML cannot hold.
fn escaped(name: &str) -> String {
    let mut text = String::with_capacity(name.len());
    for character in name.chars() {
        match character {
            '&' => text += "&amp;",
            '<' => text += "&lt;",
            '>' => text += "&gt;",
            '"' => text += "&quot;",
            '\u{fffe}' | '\u{ffff}' => text.push(char::REPLACEMENT_CHARACTER),
            _ => text.push(character),
        }
    }
    text
}

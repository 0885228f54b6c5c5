//! Cursor-on-Target events: neutral civil aircraft, marked as simulated.

use std::fmt::{Display, Write};
use std::time::Duration;

use super::xml::escape_attribute;
use super::{PayloadContext, PayloadSpec};
use crate::encoder::{Encoder, message_per_report};
use crate::{Altitude, Buffer, Row};

pub(super) const PAYLOAD: PayloadSpec = PayloadSpec {
    media_type: "application/xml",
    delimiters: ["<events>", "\n", "</events>"],
    has_columns: false,
    encoder,
};

/// Clients hide a stale event, so each stays fresh long enough to outlast a few lost reports.
const FRESH_SAMPLES: u32 = 3;
const LEAST_FRESH: Duration = Duration::from_secs(15);

fn encoder(
    &PayloadContext { options, sample_period, .. }: &PayloadContext<'_>,
) -> Box<dyn Encoder> {
    message_per_report(options, move |report, text| {
        write(report, sample_period, text);
        Ok(())
    })
}

/// What a fault left out of the report is left out here, even where the schema requires it.
fn write(report: &Row<'_>, sample_period: Duration, text: &mut Buffer) {
    let name = report.drone_name().map(|name| escape_attribute(&name));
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
    let [horizontal_m, vertical_m] = report.accuracy_m();
    attribute(&mut xml, "ce", Some(horizontal_m));
    attribute(&mut xml, "le", Some(vertical_m));
    xml += "/><detail><contact";
    attribute(&mut xml, "callsign", name);
    xml += "/><track";
    attribute(&mut xml, "course", report.course_deg());
    attribute(&mut xml, "speed", report.speed_mps());
    xml += "/><swarmtrack";
    attribute(&mut xml, "flock", report.flock_name().map(|name| escape_attribute(&name)));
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

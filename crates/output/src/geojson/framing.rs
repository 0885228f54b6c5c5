//! What stands around and between the Features.

use serde_json::json;
use swarmtrack_geodesy::epsg::Crs;

use crate::{Format, Options, Summary, Text};

/// What each Feature is wrapped in.
///
/// In a collection every Feature follows a comma, so that a worker need not know whether it has
/// the first. The sink drops the first comma.
#[derive(Clone, Debug)]
pub(crate) struct Framing {
    format: Format,
    /// A sequence has no head, so there each Feature names its system.
    crs_member: Option<String>,
}

impl Framing {
    pub fn of(options: &Options) -> Self {
        let crs = options.crs.filter(|_| options.format.is_sequence());
        Self { format: options.format, crs_member: crs.map(crs_member) }
    }

    #[inline]
    pub fn before_feature(&self, text: &mut Text) {
        match self.format {
            Format::GeoJson => text.push(b",\n"),
            Format::GeoJsonSeq => text.push(b"\x1e"),
            _ => {}
        }
    }

    #[inline]
    pub fn after_feature(&self, text: &mut Text) {
        if let Some(member) = &self.crs_member {
            text.add_member(member);
        }
        if self.format.is_sequence() {
            text.push(b"\n");
        }
    }
}

/// A FeatureCollection, up to the inside of its `features`.
pub(crate) fn head(options: &Options, mission_json: &str) -> String {
    format!(
        "{{\"type\":\"FeatureCollection\",\"generator\":\"swarmtrack {}\",\
         \"altitude\":\"{}\"{},\n\"mission\":{mission_json},\n\"features\":[",
        env!("CARGO_PKG_VERSION"),
        options.altitude.keyword(),
        options.crs.map(crs_member).unwrap_or_default(),
    )
}

pub(crate) fn tail(summary: &Summary) -> String {
    let summary = json!({
        "drone_count": summary.drone_count,
        "position_count": summary.position_count,
        // Down, so that it never promises more room than there was.
        "closest_m": summary.closest_m.map(|meters| (meters * 1e3).floor() / 1e3),
        "guard_share": summary.guard_share,
        "warnings": summary.warnings,
    });
    format!("\n],\n\"summary\":{summary}}}\n")
}

/// As GeoJSON had it before RFC 7946, and as GDAL still reads it. It follows a comma.
fn crs_member(Crs { code, .. }: Crs) -> String {
    format!(r#","crs":{{"type":"name","properties":{{"name":"urn:ogc:def:crs:EPSG::{code}"}}}}"#)
}

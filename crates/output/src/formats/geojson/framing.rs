//! What stands around and between the Features.

use serde_json::json;
use swarmtrack_geodesy::epsg::Crs;

use crate::{Buffer, Options, Summary};

/// How the Features of a file are separated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Layout {
    /// Each follows a comma. The file drops the first comma.
    Collection,
    /// Each follows a record separator and ends its line, as in RFC 8142.
    Records,
    /// Each ends its line.
    Newlines,
}

/// What each Feature of a file is wrapped in.
#[derive(Debug)]
pub(super) struct Framing {
    layout: Layout,
    /// A sequence has no head, so there each Feature names its `crs`.
    crs_member: Option<String>,
}

impl Framing {
    pub fn new(layout: Layout, options: &Options) -> Self {
        let crs = options.crs.filter(|_| layout != Layout::Collection);
        Self { layout, crs_member: crs.map(crs_member) }
    }

    #[inline]
    pub fn before_feature(&self, text: &mut Buffer) {
        match self.layout {
            Layout::Collection => text.push(b",\n"),
            Layout::Records => text.push(b"\x1e"),
            Layout::Newlines => {}
        }
    }

    #[inline]
    pub fn after_feature(&self, text: &mut Buffer) {
        if let Some(member) = &self.crs_member {
            text.add_member(member);
        }
        if self.layout != Layout::Collection {
            text.push(b"\n");
        }
    }
}

/// A FeatureCollection, up to the inside of its `features`.
pub(super) fn head(options: &Options, mission_json: &str) -> String {
    format!(
        "{{\"type\":\"FeatureCollection\",\"generator\":\"swarmtrack {}\",\
         \"altitude\":\"{}\"{},\n\"mission\":{mission_json},\n\"features\":[",
        env!("CARGO_PKG_VERSION"),
        options.altitude.keyword(),
        options.crs.map(crs_member).unwrap_or_default(),
    )
}

pub(super) fn tail(summary: &Summary) -> String {
    let summary = json!({
        "drone_count": summary.drone_count,
        "position_count": summary.position_count,
        // Rounded down, so that it never claims more separation than there was.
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

//! Tracks as CZML, which Cesium plays: a packet for the document, then one for each drone.

use super::palette::{COLORS, color_index};
use super::{FileContext, FileEncoders, FileSpec};
use crate::lines::{LineId, Restore, TrackEncoder, TrackFields, Vertex};
use crate::rounding::Digits;
use crate::time::TimeFormatter;
use crate::{Altitude, Buffer, Error};

pub(super) const FILE: FileSpec = FileSpec {
    altitude: Some(Altitude::Ellipsoid),
    head: |_, _| head(),
    late_head: Some(clock),
    tail: |_| "\n]\n".into(),
    ..FileSpec::new("application/czml+json", &["czml"], FileEncoders::Lines(encoder))
};

/// The document's packet, up to its clock, which is known only once the flight is over.
fn head() -> String {
    let version = env!("CARGO_PKG_VERSION");
    format!(r#"[{{"id":"document","name":"swarmtrack {version} (simulated)","version":"1.0","#)
}

/// The rest of the document's packet.
fn clock(clock: &mut TimeFormatter, end_ms: u64) -> String {
    let (start, end) = (clock.text(0), clock.text(end_ms));
    format!(
        r#""clock":{{"interval":"{start}/{end}","currentTime":"{start}","multiplier":1,"range":"LOOP_STOP"}}}}"#
    )
}

#[derive(Debug)]
struct PacketEncoder {
    digits: Digits,
    clock: TimeFormatter,
    /// The times of the track's first and last vertex so far.
    span_ms: Option<(u64, u64)>,
}

fn encoder(FileContext { options, start_unix_ms, .. }: &FileContext) -> Box<dyn TrackEncoder> {
    let (digits, clock) = (Digits::new(options), TimeFormatter::new(*start_unix_ms));
    Box::new(PacketEncoder { digits, clock, span_ms: None })
}

impl TrackEncoder for PacketEncoder {
    fn open(&mut self, LineId { roster, drone, .. }: LineId<'_>, text: &mut Buffer) {
        let name = roster.drone_name(drone);
        text.push(b",\n{\"id\":");
        // Cesium reserves the id `document` for the first packet.
        text.push_quoted(if name == "document" { "document#0" } else { &name });
        text.push(br#","name":"#);
        text.push_quoted(&name);
        text.push(br#","properties":{"flock":"#);
        text.push_quoted(&roster.flock_name(drone.flock));
        text.push(br#","simulated":true"#);
        if let Some(json) = &roster.entry(drone.flock).properties_json {
            // Unwrapped, a key such as `interval` or `number` would mean something to Cesium.
            text.push(format!(r#","user":{{"object":{json}}}"#).as_bytes());
        }
        let [red, green, blue] = COLORS[color_index(drone.flock)];
        let color = format!(r#""color":{{"rgba":[{red},{green},{blue},255]}}"#);
        let appearance = format!(
            r#"}},"point":{{{color},"pixelSize":7}},"path":{{"material":{{"solidColor":{{{color}}}}},"leadTime":0,"trailTime":30}}"#
        );
        text.push(appearance.as_bytes());
        let epoch = self.clock.text(0);
        text.push(format!(r#","position":{{"epoch":"{epoch}","cartographicDegrees":["#).as_bytes());
    }

    fn extend(&mut self, vertices: &[Vertex], _: &TrackFields, text: &mut Buffer) {
        let (Some(first), Some(last)) = (vertices.first(), vertices.last()) else { return };
        text.write_list(vertices, self.span_ms.is_some(), |vertex, out| {
            let decimals = if vertex.t_ms.is_multiple_of(1000) { 0 } else { 3 };
            out.fixed::<3>(vertex.t_ms.cast_signed(), decimals);
            out.put(b",");
            self.digits.position(&vertex.state, b",", out);
        });
        self.span_ms = Some((self.span_ms.map_or(first.t_ms, |span| span.0), last.t_ms));
    }

    fn close(&mut self, text: &mut Buffer, _: &mut Restore<'_>) -> Result<(), Error> {
        let (first_ms, last_ms) = self.span_ms.take().unwrap_or_default();
        let (first, last) = (self.clock.text(first_ms), self.clock.text(last_ms));
        text.push(format!(r#"]}},"availability":"{first}/{last}"}}"#).as_bytes());
        Ok(())
    }
}

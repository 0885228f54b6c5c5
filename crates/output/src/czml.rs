//! Tracks as CZML, which Cesium plays: a packet for the document, then one for each drone.

use swarmtrack_model::{DroneId, Roster};

use crate::clock::Clock;
use crate::fix::Digits;
use crate::lines::Vertex;
use crate::palette::{COLORS, color_index};
use crate::{Options, Text};

/// The document's packet, up to its clock, which is known only once the flight is over.
pub(crate) fn head() -> String {
    let version = env!("CARGO_PKG_VERSION");
    format!(r#"[{{"id":"document","name":"swarmtrack {version} (simulated)","version":"1.0","#)
}

pub(crate) const TAIL: &str = "\n]\n";

/// The rest of the document's packet.
pub(crate) fn clock(clock: &mut Clock, end_ms: u64) -> String {
    let (start, end) = (clock.text(0), clock.text(end_ms));
    format!(
        r#""clock":{{"interval":"{start}/{end}","currentTime":"{start}","multiplier":1,"range":"LOOP_STOP"}}}}"#
    )
}

/// Writes one packet at a time, in as many helpings as the caller likes.
#[derive(Clone, Debug)]
pub(crate) struct PacketWriter {
    digits: Digits,
    clock: Clock,
    /// The times of the track's first and last vertex so far.
    span_ms: Option<(u64, u64)>,
}

impl PacketWriter {
    pub fn new(options: &Options, start_unix_ms: i64) -> Self {
        Self { digits: Digits::new(options), clock: Clock::new(start_unix_ms), span_ms: None }
    }

    pub fn open(&mut self, roster: &Roster, drone: DroneId, text: &mut Text) {
        let name = roster.drone_name(drone);
        text.push(b",\n{\"id\":");
        // Cesium would take a second packet of this id for the document's.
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

    pub fn extend(&mut self, vertices: &[Vertex], text: &mut Text) {
        let (Some(first), Some(last)) = (vertices.first(), vertices.last()) else { return };
        text.write_list(vertices, self.span_ms.is_some(), |vertex, pen| {
            let decimals = if vertex.t_ms.is_multiple_of(1000) { 0 } else { 3 };
            pen.fixed::<3>(vertex.t_ms.cast_signed(), decimals);
            pen.put(b",");
            self.digits.position(&vertex.fix, b",", pen);
        });
        self.span_ms = Some((self.span_ms.map_or(first.t_ms, |span| span.0), last.t_ms));
    }

    pub fn close(&mut self, text: &mut Text) {
        let (first_ms, last_ms) = self.span_ms.take().unwrap_or_default();
        let (first, last) = (self.clock.text(first_ms), self.clock.text(last_ms));
        text.push(format!(r#"]}},"availability":"{first}/{last}"}}"#).as_bytes());
    }
}

//! Tracks as CZML, which Cesium plays: a packet for the document, then one for each track.

use super::palette::{COLORS, color_index};
use super::{FileContext, FileEncoders, FileSpec};
use crate::buffer::Appender;
use crate::lines::{LineId, Piece, Restore, TrackEncoder};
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

/// The properties that are lists, by their place in [`PacketEncoder::lists`].
const LEG_SPEEDS: usize = 0;
const DRONE_COUNTS: usize = 1;
const RADII: usize = 2;

#[derive(Debug)]
struct PacketEncoder {
    digits: Digits,
    clock: TimeFormatter,
    /// The times of the track's first and last vertex so far.
    span_ms: Option<(u64, u64)>,
    /// Some properties are known only at the track's end, so all of them wait.
    properties: Buffer,
    lists: [Buffer; 3],
    has_legs: bool,
    is_whole_flock: bool,
}

fn encoder(FileContext { options, start_unix_ms, .. }: &FileContext) -> Box<dyn TrackEncoder> {
    Box::new(PacketEncoder {
        digits: Digits::new(options),
        clock: TimeFormatter::new(*start_unix_ms),
        span_ms: None,
        properties: Buffer::default(),
        lists: Default::default(),
        has_legs: false,
        is_whole_flock: false,
    })
}

impl TrackEncoder for PacketEncoder {
    fn open(&mut self, LineId { roster, drone, .. }: LineId<'_>, text: &mut Buffer) {
        (self.has_legs, self.is_whole_flock) = (false, drone.is_whole_flock());
        let name = roster.row_name(drone);
        text.push(b",\n{\"id\":");
        // Cesium reserves the id `document` for the first packet.
        text.push_quoted(if name == "document" { "document#0" } else { &name });
        text.push(br#","name":"#);
        text.push_quoted(&name);
        self.properties.clear();
        self.properties.push(br#","properties":{"flock":"#);
        self.properties.push_quoted(&roster.flock_name(drone.flock));
        self.properties.push(br#","simulated":true"#);
        if let Some(json) = &roster.entry(drone.flock).properties_json {
            // Unwrapped, a key such as `interval` or `number` would mean something to Cesium.
            self.properties.push(format!(r#","user":{{"object":{json}}}"#).as_bytes());
        }
        let [red, green, blue] = COLORS[color_index(drone.flock)];
        let color = format!(r#""color":{{"rgba":[{red},{green},{blue},255]}}"#);
        let appearance = format!(
            r#","point":{{{color},"pixelSize":7}},"path":{{"material":{{"solidColor":{{{color}}}}},"leadTime":0,"trailTime":30}}"#
        );
        text.push(appearance.as_bytes());
        let epoch = self.clock.text(0);
        text.push(format!(r#","position":{{"epoch":"{epoch}","cartographicDegrees":["#).as_bytes());
    }

    fn extend(&mut self, piece: Piece<'_>, text: &mut Buffer) {
        let Piece { vertices, leg_speeds, fields, .. } = piece;
        let follows = self.span_ms.is_some();
        text.write_list(vertices, follows, |vertex, out| {
            write_seconds(vertex.t_ms, out);
            self.digits.position(&vertex.state, b",", out);
        });
        self.lists[LEG_SPEEDS]
            .write_list(leg_speeds, self.has_legs, |&it, out| out.fixed::<2>(it, 2));
        self.has_legs |= !leg_speeds.is_empty();
        let extents: Vec<_> =
            vertices.iter().map_while(|it| Some((it.t_ms, fields.extent_at(it)?))).collect();
        self.lists[DRONE_COUNTS].write_list(&extents, follows, |(t_ms, extent), out| {
            write_seconds(*t_ms, out);
            extent.write_drone_count(out);
        });
        self.lists[RADII].write_list(&extents, follows, |(t_ms, extent), out| {
            write_seconds(*t_ms, out);
            extent.write_radius(out);
        });
        let first_ms = self.span_ms.map_or(vertices[0].t_ms, |span| span.0);
        self.span_ms = Some((first_ms, vertices[vertices.len() - 1].t_ms));
    }

    fn lists(&mut self) -> &mut [Buffer] {
        &mut self.lists
    }

    fn close(
        &mut self,
        error_mm: Option<i64>,
        text: &mut Buffer,
        restore: &mut Restore<'_>,
    ) -> Result<(), Error> {
        text.push(b"]}");
        text.push(self.properties.as_bytes());
        let mut write_list = |index: usize, head: &str, text: &mut Buffer| {
            text.push(head.as_bytes());
            restore(index, text)?;
            text.push(self.lists[index].as_bytes());
            text.push(b"]}");
            self.lists[index].clear();
            Ok::<_, Error>(())
        };
        if let Some(error_mm) = error_mm {
            text.push(br#","error_m":"#);
            text.write(|out| out.fixed::<3>(error_mm, 3));
            write_list(LEG_SPEEDS, r#","leg_speed_mps":{"array":["#, text)?;
        }
        if self.is_whole_flock {
            let epoch = self.clock.text(0);
            for (index, name) in [(DRONE_COUNTS, "drone_count"), (RADII, "radius_m")] {
                write_list(index, &format!(r#","{name}":{{"epoch":"{epoch}","number":["#), text)?;
            }
        }
        let (first_ms, last_ms) = self.span_ms.take().unwrap_or_default();
        let (first, last) = (self.clock.text(first_ms), self.clock.text(last_ms));
        text.push(format!(r#"}},"availability":"{first}/{last}"}}"#).as_bytes());
        Ok(())
    }
}

/// The time that starts each sample of a property, and its comma.
#[inline(always)]
fn write_seconds(t_ms: u64, out: &mut Appender<'_>) {
    out.fixed::<3>(t_ms.cast_signed(), if t_ms.is_multiple_of(1000) { 0 } else { 3 });
    out.put(b",");
}

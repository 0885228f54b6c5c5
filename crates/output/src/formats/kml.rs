//! Tracks as KML, which Google Earth plays: a Placemark with a `gx:Track` for each drone.

use std::slice;

use super::palette::{COLORS, color_index};
use super::xml::escape_text;
use super::{FileContext, FileEncoders, FileSpec};
use crate::lines::{LineId, Restore, TrackEncoder, TrackFields, Vertex};
use crate::rounding::Digits;
use crate::time::TimeFormatter;
use crate::{Altitude, Buffer, Error};

pub(super) const FILE: FileSpec = FileSpec {
    altitude: Some(Altitude::Msl),
    head: |_, _| head(),
    tail: |_| "</Document>\n</kml>\n".into(),
    ..FileSpec::new("application/vnd.google-earth.kml+xml", &["kml"], FileEncoders::Lines(encoder))
};

fn head() -> String {
    let mut head = format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<kml xmlns="http://www.opengis.net/kml/2.2" xmlns:gx="http://www.google.com/kml/ext/2.2">
<Document>
<name>swarmtrack {} (simulated)</name>
"#,
        env!("CARGO_PKG_VERSION")
    );
    for (index, [red, green, blue]) in COLORS.into_iter().enumerate() {
        let color = format!("<color>ff{blue:02x}{green:02x}{red:02x}</color>");
        head += &format!(
            "<Style id=\"color-{index}\"><IconStyle>{color}<scale>0.6</scale></IconStyle>\
             <LineStyle>{color}<width>2</width></LineStyle></Style>\n"
        );
    }
    head
}

#[derive(Debug)]
struct PlacemarkEncoder {
    digits: Digits,
    clock: TimeFormatter,
    /// A track lists all its times before its first coordinate, so the coordinates wait here.
    coordinates: Buffer,
}

fn encoder(FileContext { options, start_unix_ms, .. }: &FileContext) -> Box<dyn TrackEncoder> {
    let (digits, clock) = (Digits::new(options), TimeFormatter::new(*start_unix_ms));
    Box::new(PlacemarkEncoder { digits, clock, coordinates: Buffer::default() })
}

impl TrackEncoder for PlacemarkEncoder {
    fn open(&mut self, LineId { roster, drone, .. }: LineId<'_>, text: &mut Buffer) {
        text.push(b"<Placemark><name>");
        text.push(escape_text(&roster.drone_name(drone)).as_bytes());
        let style = color_index(drone.flock);
        text.push(format!("</name><styleUrl>#color-{style}</styleUrl><ExtendedData>").as_bytes());
        let flock = roster.flock_name(drone.flock);
        let user = roster.entry(drone.flock).properties_json.as_deref();
        for (name, value) in [("flock", Some(&*flock)), ("simulated", Some("true")), ("user", user)]
        {
            if let Some(value) = value {
                text.push(format!(r#"<Data name="{name}"><value>"#).as_bytes());
                text.push(escape_text(value).as_bytes());
                text.push(b"</value></Data>");
            }
        }
        text.push(b"</ExtendedData>\n<gx:Track><altitudeMode>absolute</altitudeMode>\n");
    }

    fn extend(&mut self, vertices: &[Vertex], _: &TrackFields, text: &mut Buffer) {
        for vertex in vertices {
            text.write(|out| {
                out.put(b"<when>");
                self.clock.write(vertex.t_ms, out);
                out.put(b"</when>\n");
            });
            self.coordinates.write(|out| {
                out.put(b"<gx:coord>");
                self.digits.position(&vertex.state, b" ", out);
                out.put(b"</gx:coord>\n");
            });
        }
    }

    fn lists(&mut self) -> &mut [Buffer] {
        slice::from_mut(&mut self.coordinates)
    }

    fn close(&mut self, text: &mut Buffer, restore: &mut Restore<'_>) -> Result<(), Error> {
        restore(0, text)?;
        text.push(self.coordinates.as_bytes());
        self.coordinates.clear();
        text.push(b"</gx:Track></Placemark>\n");
        Ok(())
    }
}

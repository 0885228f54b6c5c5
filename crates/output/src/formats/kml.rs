//! Tracks as KML, which Google Earth plays: a Placemark with a `gx:Track` for each drone.

use super::palette::{COLORS, color_index};
use super::xml::escape_text;
use super::{FileContext, FileEncoders, FileSpec};
use crate::buffer::Appender;
use crate::lines::{LineId, Piece, Restore, TrackEncoder};
use crate::rounding::Digits;
use crate::time::TimeFormatter;
use crate::{Altitude, Buffer, Error, Options, Per};

pub(super) const FILE: FileSpec = FileSpec {
    altitude: Some(Altitude::Msl),
    head: |options, _| head(options),
    tail: |_| "</Document>\n</kml>\n".into(),
    ..FileSpec::new("application/vnd.google-earth.kml+xml", &["kml"], FileEncoders::Lines(encoder))
};

/// The places in [`PlacemarkEncoder::lists`].
const COORDINATES: usize = 0;
const LEG_SPEEDS: usize = 1;
const DRONE_COUNTS: usize = 2;
const RADII: usize = 3;

/// The place, the name and the type of each list that has a value for each vertex.
fn arrays(options: &Options) -> Vec<(usize, &'static str, &'static str)> {
    let mut arrays = Vec::new();
    if options.is_thinned() {
        arrays.push((LEG_SPEEDS, "leg_speed_mps", "float"));
    }
    if options.per == Per::Flock {
        arrays.extend([(DRONE_COUNTS, "drone_count", "int"), (RADII, "radius_m", "float")]);
    }
    arrays
}

fn head(options: &Options) -> String {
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
    let arrays = arrays(options);
    if !arrays.is_empty() {
        head += r#"<Schema id="track">"#;
        if options.is_thinned() {
            head += r#"<SimpleField name="error_m" type="float"/>"#;
        }
        for (_, name, kind) in arrays {
            head += &format!(r#"<gx:SimpleArrayField name="{name}" type="{kind}"/>"#);
        }
        head += "</Schema>\n";
    }
    head
}

#[derive(Debug)]
struct PlacemarkEncoder {
    digits: Digits,
    clock: TimeFormatter,
    /// A track lists all its times before its first coordinate, so all but the times wait here.
    lists: [Buffer; 4],
    arrays: Vec<(usize, &'static str, &'static str)>,
    is_thinned: bool,
}

fn encoder(FileContext { options, start_unix_ms, .. }: &FileContext) -> Box<dyn TrackEncoder> {
    let (digits, clock) = (Digits::new(options), TimeFormatter::new(*start_unix_ms));
    Box::new(PlacemarkEncoder {
        digits,
        clock,
        lists: Default::default(),
        arrays: arrays(options),
        is_thinned: options.is_thinned(),
    })
}

impl TrackEncoder for PlacemarkEncoder {
    fn open(&mut self, LineId { roster, drone, .. }: LineId<'_>, text: &mut Buffer) {
        text.push(b"<Placemark><name>");
        text.push(escape_text(&roster.row_name(drone)).as_bytes());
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

    fn extend(&mut self, piece: Piece<'_>, text: &mut Buffer) {
        for (index, vertex) in piece.vertices.iter().enumerate() {
            text.write(|out| {
                out.put(b"<when>");
                self.clock.write(vertex.t_ms, out);
                out.put(b"</when>\n");
            });
            self.lists[COORDINATES].write(|out| {
                out.put(b"<gx:coord>");
                self.digits.position(&vertex.state, b" ", out);
                out.put(b"</gx:coord>\n");
            });
            if self.is_thinned {
                write_value(&mut self.lists[LEG_SPEEDS], |out| {
                    if let Some(speed) = piece.leg_speed_to(index) {
                        out.fixed::<2>(speed, 2);
                    }
                });
            }
            if let Some(extent) = piece.fields.extent_at(vertex) {
                write_value(&mut self.lists[DRONE_COUNTS], |out| extent.write_drone_count(out));
                write_value(&mut self.lists[RADII], |out| extent.write_radius(out));
            }
        }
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
        let mut write_list = |index: usize, text: &mut Buffer| {
            restore(index, text)?;
            text.push(self.lists[index].as_bytes());
            self.lists[index].clear();
            Ok::<_, Error>(())
        };
        write_list(COORDINATES, text)?;
        if !self.arrays.is_empty() {
            text.push(br##"<ExtendedData><SchemaData schemaUrl="#track">"##);
            if let Some(error_mm) = error_mm {
                text.push(br#"<SimpleData name="error_m">"#);
                text.write(|out| out.fixed::<3>(error_mm, 3));
                text.push(b"</SimpleData>");
            }
            for &(index, name, _) in &self.arrays {
                text.push(format!("\n<gx:SimpleArrayData name=\"{name}\">").as_bytes());
                write_list(index, text)?;
                text.push(b"</gx:SimpleArrayData>");
            }
            text.push(b"</SchemaData></ExtendedData>\n");
        }
        text.push(b"</gx:Track></Placemark>\n");
        Ok(())
    }
}

fn write_value(list: &mut Buffer, value: impl FnOnce(&mut Appender<'_>)) {
    list.write(|out| {
        out.put(b"<gx:value>");
        value(out);
        out.put(b"</gx:value>");
    });
}

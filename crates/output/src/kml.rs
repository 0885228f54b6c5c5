//! Tracks as KML, which Google Earth plays: a Placemark with a `gx:Track` for each drone.

use swarmtrack_model::{DroneId, Roster};

use crate::clock::Clock;
use crate::fix::Digits;
use crate::lines::Vertex;
use crate::palette::{COLORS, color_index};
use crate::{Error, Options, Text};

pub(crate) fn head() -> String {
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

pub(crate) const TAIL: &str = "</Document>\n</kml>\n";

/// Writes one Placemark at a time, in as many helpings as the caller likes.
#[derive(Clone, Debug)]
pub(crate) struct PlacemarkWriter {
    digits: Digits,
    clock: Clock,
    /// The coordinates follow all the times, so they wait here. The caller may take the text so
    /// far, if it hands that back in [`Self::close`].
    pub coordinates: Text,
}

impl PlacemarkWriter {
    pub fn new(options: &Options, start_unix_ms: i64) -> Self {
        let (digits, clock) = (Digits::new(options), Clock::new(start_unix_ms));
        Self { digits, clock, coordinates: Text::default() }
    }

    pub fn open(&self, roster: &Roster, drone: DroneId, text: &mut Text) {
        text.push(b"<Placemark><name>");
        write_words(&roster.drone_name(drone), text);
        let style = color_index(drone.flock);
        text.push(format!("</name><styleUrl>#color-{style}</styleUrl><ExtendedData>").as_bytes());
        let flock = roster.flock_name(drone.flock);
        let user = roster.entry(drone.flock).properties_json.as_deref();
        for (name, value) in [("flock", Some(&*flock)), ("simulated", Some("true")), ("user", user)]
        {
            if let Some(value) = value {
                text.push(format!(r#"<Data name="{name}"><value>"#).as_bytes());
                write_words(value, text);
                text.push(b"</value></Data>");
            }
        }
        text.push(b"</ExtendedData>\n<gx:Track><altitudeMode>absolute</altitudeMode>\n");
    }

    pub fn extend(&mut self, vertices: &[Vertex], text: &mut Text) {
        for vertex in vertices {
            text.write(|pen| {
                pen.put(b"<when>");
                self.clock.write(vertex.t_ms, pen);
                pen.put(b"</when>\n");
            });
            self.coordinates.write(|pen| {
                pen.put(b"<gx:coord>");
                self.digits.position(&vertex.fix, b" ", pen);
                pen.put(b"</gx:coord>\n");
            });
        }
    }

    /// `hand_back` is called where the text taken from `coordinates` belongs.
    pub fn close(
        &mut self,
        text: &mut Text,
        hand_back: impl FnOnce(&mut Text) -> Result<(), Error>,
    ) -> Result<(), Error> {
        hand_back(text)?;
        text.push(self.coordinates.as_bytes());
        self.coordinates.clear();
        text.push(b"</gx:Track></Placemark>\n");
        Ok(())
    }
}

/// Appends the user's own text as an element's content.
fn write_words(words: &str, text: &mut Text) {
    let mut bytes = [0; 4];
    for letter in words.chars() {
        let written = match letter {
            '&' => "&amp;",
            '<' => "&lt;",
            '>' => "&gt;",
            '\t' => "&#9;",
            '\n' => "&#10;",
            '\r' => "&#13;",
            // XML 1.0 cannot hold these in any form.
            ..' ' | '\u{fffe}' | '\u{ffff}' => "\u{fffd}",
            _ => letter.encode_utf8(&mut bytes),
        };
        text.push(written.as_bytes());
    }
}

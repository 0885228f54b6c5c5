//! One way to write a line, whatever the format.

use std::slice;

use swarmtrack_model::{Appearance, DroneId, Roster};

use super::Vertex;
use crate::czml::PacketWriter;
use crate::fields::Extras;
use crate::geojson::{Framing, LineWriter};
use crate::kml::PlacemarkWriter;
use crate::{Error, Format, Options, Text};

/// See [`LineWriter`] for the order of the calls.
#[derive(Clone, Debug)]
pub(super) enum Writer {
    GeoJson(Framing, Box<LineWriter>),
    Czml(PacketWriter),
    Kml(PlacemarkWriter),
}

impl Writer {
    pub fn new(options: &Options, start_unix_ms: i64) -> Self {
        match options.format {
            Format::Czml => Self::Czml(PacketWriter::new(options, start_unix_ms)),
            Format::Kml => Self::Kml(PlacemarkWriter::new(options, start_unix_ms)),
            _ => {
                Self::GeoJson(Framing::of(options), LineWriter::new(options, start_unix_ms).into())
            }
        }
    }

    pub fn open(&mut self, roster: &Roster, drone: DroneId, part: u32, text: &mut Text) {
        match self {
            Self::GeoJson(framing, lines) => {
                framing.before_feature(text);
                lines.open(roster, drone, part, text);
            }
            Self::Czml(packets) => packets.open(roster, drone, text),
            Self::Kml(placemarks) => placemarks.open(roster, drone, text),
        }
    }

    pub fn extend(
        &mut self,
        vertices: &[Vertex],
        extras: impl Fn(u64) -> Extras,
        appearances: &[Appearance],
        text: &mut Text,
    ) {
        match self {
            Self::GeoJson(_, lines) => lines.extend(vertices, extras, appearances, text),
            Self::Czml(packets) => packets.extend(vertices, text),
            Self::Kml(placemarks) => placemarks.extend(vertices, text),
        }
    }

    /// The text that waits for the line's end.
    pub fn lists(&mut self) -> &mut [Text] {
        match self {
            Self::GeoJson(_, lines) => &mut lines.lists,
            Self::Czml(_) => &mut [],
            Self::Kml(placemarks) => slice::from_mut(&mut placemarks.coordinates),
        }
    }

    pub fn close(
        &mut self,
        text: &mut Text,
        mut hand_back: impl FnMut(usize, &mut Text) -> Result<(), Error>,
    ) -> Result<(), Error> {
        match self {
            Self::GeoJson(framing, lines) => {
                lines.close(text, hand_back)?;
                framing.after_feature(text);
            }
            Self::Czml(packets) => packets.close(text),
            Self::Kml(placemarks) => placemarks.close(text, |text| hand_back(0, text))?,
        }
        Ok(())
    }
}

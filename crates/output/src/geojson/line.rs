//! A part of a track, as a LineString Feature.

use swarmtrack_model::{Appearance, DroneId, Roster};

use super::feature::{Coordinates, Identity};
use crate::fields::Extras;
use crate::lines::Vertex;
use crate::{Error, Field, Options, Text, Times};

/// Times, speeds and courses.
const USUAL_LISTS: usize = 3;

/// The properties with a value for each vertex: the usual ones, and then the fields.
pub(crate) const LISTS: usize = USUAL_LISTS + Field::KEYWORDS.len();

/// Writes one line at a time, in as many helpings as the caller likes.
///
/// Coordinates go straight out. The lists follow them in the Feature, so they wait here.
#[derive(Clone, Debug)]
pub(crate) struct LineWriter {
    coordinates: Coordinates,
    identity: Identity,
    /// What introduces each list. A list without one is left out.
    keys: Vec<Option<String>>,
    fields: Vec<Field>,
    /// The caller may take the text so far, if it hands that back in [`Self::close`].
    pub lists: [Text; LISTS],
    part: u32,
    is_empty: bool,
    /// The last helping's times, and their text. The next drone's are nearly always the same.
    times_ms: Vec<u64>,
    times_text: Text,
}

impl LineWriter {
    pub fn new(options: &Options, start_unix_ms: i64) -> Self {
        let times = match options.times {
            Times::Datetimes => Some("datetimes"),
            Times::CoordTimes => Some("coordTimes"),
            Times::Kepler => None,
        };
        let fields = options.fields.iter().map(|field| Some(field.keyword()));
        let names = [times, Some("speed_mps"), Some("course_deg")].into_iter().chain(fields);
        Self {
            coordinates: Coordinates::new(options, start_unix_ms),
            identity: Identity::default(),
            keys: names.map(|name| Some(format!(r#","{}":["#, name?))).collect(),
            fields: options.fields.clone(),
            lists: Default::default(),
            part: 0,
            is_empty: true,
            times_ms: Vec::new(),
            times_text: Text::default(),
        }
    }

    pub fn open(&mut self, roster: &Roster, drone: DroneId, part: u32, text: &mut Text) {
        (self.part, self.is_empty) = (part, true);
        self.identity.open_id(roster, drone, text);
        if part > 0 {
            text.write(|pen| {
                pen.put(b"#");
                pen.unsigned(part.into());
            });
        }
        text.push(br#"","geometry":{"type":"LineString","coordinates":["#);
    }

    /// `extras` gives the values at a time. It is called only if fields were asked for.
    pub fn extend(
        &mut self,
        vertices: &[Vertex],
        extras: impl Fn(u64) -> Extras,
        appearances: &[Appearance],
        text: &mut Text,
    ) {
        if vertices.is_empty() {
            return;
        }
        if self.keys[0].is_some() {
            self.extend_times(vertices);
        }
        let [_, speeds, courses, more @ ..] = &mut self.lists;
        let follows = !self.is_empty;
        // A copy stays in registers, where the stores of text cannot be thought to change it.
        let coordinates = self.coordinates.clone();
        text.write_list(vertices, follows, |v, pen| coordinates.write(&v.fix, v.t_ms, pen));
        speeds.write_list(vertices, follows, |vertex, pen| vertex.fix.write_speed(pen));
        courses.write_list(vertices, follows, |vertex, pen| vertex.fix.write_course(pen));
        if !self.fields.is_empty() {
            for (at, vertex) in vertices.iter().enumerate() {
                let extras = extras(vertex.t_ms);
                for (field, list) in self.fields.iter().zip(&mut *more) {
                    if follows || at > 0 {
                        list.push(b",");
                    }
                    field.write(&extras, appearances, list);
                }
            }
        }
        self.is_empty = false;
    }

    fn extend_times(&mut self, vertices: &[Vertex]) {
        let times_ms = vertices.iter().map(|vertex| vertex.t_ms);
        if !times_ms.clone().eq(self.times_ms.iter().copied()) {
            self.times_ms.clear();
            self.times_ms.extend(times_ms);
            self.times_text.clear();
            for &t_ms in &self.times_ms {
                self.times_text.write(|pen| {
                    pen.put(b",\"");
                    self.coordinates.clock.write(t_ms, pen);
                    pen.put(b"\"");
                });
            }
        }
        self.lists[0].push(&self.times_text.as_bytes()[usize::from(self.is_empty)..]);
    }

    /// Ends the Feature. `hand_back` is called where the text taken from each list belongs.
    pub fn close(
        &mut self,
        text: &mut Text,
        mut hand_back: impl FnMut(usize, &mut Text) -> Result<(), Error>,
    ) -> Result<(), Error> {
        text.push(b"]");
        self.identity.open_properties(text);
        text.write(|pen| {
            pen.put(br#"","part":"#);
            pen.unsigned(self.part.into());
            pen.put(br#","simulated":true"#);
        });
        for (index, (key, list)) in self.keys.iter().zip(&mut self.lists).enumerate() {
            if let Some(key) = key {
                text.push(key.as_bytes());
                hand_back(index, text)?;
                text.push(list.as_bytes());
                text.push(b"]");
                list.clear();
            }
        }
        self.identity.close(text);
        Ok(())
    }
}

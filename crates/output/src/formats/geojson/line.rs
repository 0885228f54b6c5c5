//! A part of a track, as a LineString Feature.

use super::feature::{Coordinates, Identity};
use super::framing::Framing;
use super::point::PointWriter;
use crate::formats::FileContext;
use crate::lines::{LineId, Piece, Restore, TrackEncoder, Vertex};
use crate::{Buffer, Error, Per, Times};

/// The lists that come before those of the fields.
const TIMES: usize = 0;
const SPEEDS: usize = 1;
const COURSES: usize = 2;
const LEG_SPEEDS: usize = 3;
const DRONE_COUNTS: usize = 4;
const RADII: usize = 5;

/// Coordinates are written at once. The properties that have a value for each vertex come after
/// them in the Feature, so those wait in `lists`.
#[derive(Debug)]
pub(super) struct LineEncoder {
    framing: Framing,
    /// A LineString needs two positions, so a track of one is a Point.
    points: PointWriter,
    coordinates: Coordinates,
    identity: Identity,
    /// What introduces each list. A list without one is left out.
    keys: Vec<Option<String>>,
    lists: Vec<Buffer>,
    part: u32,
    is_empty: bool,
    has_legs: bool,
    /// The times of the last call of `extend`, and their text. The next drone's are nearly always
    /// the same, so the text is reused.
    times_ms: Vec<u64>,
    times_text: Buffer,
}

impl LineEncoder {
    pub fn new(framing: Framing, context: &FileContext) -> Self {
        let (options, start_unix_ms) = (&context.options, context.start_unix_ms);
        let times = match options.times {
            Times::Datetimes => Some("datetimes"),
            Times::CoordTimes => Some("coordTimes"),
            Times::Kepler => None,
        };
        let fields = options.fields.iter().map(|field| Some(field.keyword()));
        let of_flock = |name| (options.per == Per::Flock).then_some(name);
        let usual = [
            times,
            Some("speed_mps"),
            Some("course_deg"),
            options.is_thinned().then_some("leg_speed_mps"),
            of_flock("drone_count"),
            of_flock("radius_m"),
        ];
        let names = usual.into_iter().chain(fields);
        Self {
            framing,
            points: PointWriter::new(options, start_unix_ms),
            lists: vec![Buffer::default(); names.clone().count()],
            coordinates: Coordinates::new(options, start_unix_ms),
            identity: Identity::default(),
            keys: names.map(|name| Some(format!(r#","{}":["#, name?))).collect(),
            part: 0,
            is_empty: true,
            has_legs: false,
            times_ms: Vec::new(),
            times_text: Buffer::default(),
        }
    }

    fn extend_times(&mut self, vertices: &[Vertex]) {
        let times_ms = vertices.iter().map(|vertex| vertex.t_ms);
        if !times_ms.clone().eq(self.times_ms.iter().copied()) {
            self.times_ms.clear();
            self.times_ms.extend(times_ms);
            self.times_text.clear();
            for &t_ms in &self.times_ms {
                self.times_text.write(|out| {
                    out.put(b",\"");
                    self.coordinates.clock.write(t_ms, out);
                    out.put(b"\"");
                });
            }
        }
        self.lists[TIMES].push(&self.times_text.as_bytes()[usize::from(self.is_empty)..]);
    }
}

impl TrackEncoder for LineEncoder {
    fn open(&mut self, LineId { roster, drone, part }: LineId<'_>, text: &mut Buffer) {
        self.framing.before_feature(text);
        (self.part, self.is_empty, self.has_legs) = (part, true, false);
        self.identity.open_id(roster, drone, text);
        if part > 0 {
            text.write(|out| {
                out.put(b"#");
                out.unsigned(part.into());
            });
        }
        text.push(br#"","geometry":{"type":"LineString","coordinates":["#);
    }

    fn extend(&mut self, piece: Piece<'_>, text: &mut Buffer) {
        let Piece { vertices, leg_speeds, fields, .. } = piece;
        if self.keys[TIMES].is_some() {
            self.extend_times(vertices);
        }
        let (usual, field_lists) = self.lists.split_at_mut(RADII + 1);
        let follows = !self.is_empty;
        // A local copy stays in registers. The compiler would reload a field after each store of text.
        let coordinates = self.coordinates.clone();
        text.write_list(vertices, follows, |v, out| coordinates.write(&v.state, v.t_ms, out));
        usual[SPEEDS].write_list(vertices, follows, |vertex, out| vertex.state.write_speed(out));
        usual[COURSES].write_list(vertices, follows, |vertex, out| vertex.state.write_course(out));
        usual[LEG_SPEEDS]
            .write_list(leg_speeds, self.has_legs, |&speed, out| out.fixed::<2>(speed, 2));
        self.has_legs |= !leg_speeds.is_empty();
        let extents: Vec<_> =
            vertices.iter().map_while(|vertex| fields.extent_at(vertex)).collect();
        usual[DRONE_COUNTS].write_list(&extents, follows, |it, out| it.write_drone_count(out));
        usual[RADII].write_list(&extents, follows, |it, out| it.write_radius(out));
        for (index, list) in field_lists.iter_mut().enumerate() {
            fields.write_list(index, vertices, follows, list, Buffer::push_quoted);
        }
        self.is_empty = false;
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
        text.push(b"]");
        self.identity.open_properties(text);
        text.write(|out| {
            out.put(br#"","part":"#);
            out.unsigned(self.part.into());
            out.put(br#","simulated":true"#);
            if let Some(error_mm) = error_mm {
                out.put(br#","error_m":"#);
                out.fixed::<3>(error_mm, 3);
            }
        });
        for (index, (key, list)) in self.keys.iter().zip(&mut self.lists).enumerate() {
            if let Some(key) = key {
                text.push(key.as_bytes());
                restore(index, text)?;
                text.push(list.as_bytes());
                text.push(b"]");
                list.clear();
            }
        }
        self.identity.close(text);
        self.framing.after_feature(text);
        Ok(())
    }

    fn write_single(
        &mut self,
        line: LineId<'_>,
        piece: Piece<'_>,
        text: &mut Buffer,
    ) -> Result<(), Error> {
        self.framing.before_feature(text);
        let vertex = piece.vertices[0];
        let stamp = (piece.seq(&vertex), vertex.t_ms);
        self.points.open(line.roster, line.drone, stamp, &vertex.state, text)?;
        self.points.write_fields(piece.fields, vertex, text);
        self.points.close(text);
        self.framing.after_feature(text);
        Ok(())
    }
}

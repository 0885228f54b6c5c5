//! Cuts lines at 180 degrees, as RFC 7946 asks, so that no map draws them around the world.

use glam::DVec3;

use super::Vertex;
use crate::rounding::{FULL_TURN, PER_DEG, RoundedState, Rounding, nearest};
use crate::{Error, Options};

const EDGE: i64 = 180 * PER_DEG;

/// Whether a part ends at the antimeridian, with another to follow.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cut {
    Here,
    None,
}

/// Cuts tracks if the format needs it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cutter(Option<Rounding>);

impl Cutter {
    pub fn new(options: &Options) -> Self {
        Self(options.cuts_at_antimeridian().then(|| Rounding::new(options)))
    }

    /// See [`split`].
    pub fn split(
        &self,
        track: &mut [Vertex],
        is_fresh: bool,
        mut emit: impl FnMut(&[Vertex], Cut) -> Result<(), Error>,
    ) -> Result<(), Error> {
        match &self.0 {
            Some(rounding) => split(track, is_fresh, rounding, emit),
            None => emit(track, Cut::None),
        }
    }
}

/// Gives each part of a track to `emit`. No step in a part spans more than 180 degrees.
///
/// A vertex exactly on the antimeridian belongs to the side that the track came from, or at the
/// start of a fresh track to the side that it goes to. So a track that only touches is not cut.
fn split(
    track: &mut [Vertex],
    is_fresh: bool,
    rounding: &Rounding,
    mut emit: impl FnMut(&[Vertex], Cut) -> Result<(), Error>,
) -> Result<(), Error> {
    let jumps = |from: &Vertex, to: &Vertex| (to.state.lon - from.state.lon).abs() > EDGE;
    if !track.array_windows().any(|[from, to]| jumps(from, to)) {
        return emit(track, Cut::None);
    }

    let on_edge = |vertex: &Vertex| vertex.state.lon.abs() == EDGE;
    let edge_beside = |vertex: &Vertex| if vertex.state.lon < 0 { -EDGE } else { EDGE };
    if is_fresh && let Some(side) = track.iter().find(|v| !on_edge(v)).map(edge_beside) {
        track.iter_mut().take_while(|v| on_edge(v)).for_each(|vertex| vertex.state.lon = side);
    }
    let mut from = track[0];
    let mut part = vec![from];
    for mut to in track[1..].iter().copied() {
        if on_edge(&to) {
            to.state.lon = edge_beside(&from);
        } else if jumps(&from, &to) {
            let mut cut = from;
            if !on_edge(&from) {
                cut = crossing(&from, &to, edge_beside(&from), rounding);
                part.push(cut);
            }
            emit(&part, Cut::Here)?;
            cut.state.lon = -cut.state.lon;
            part.clear();
            part.push(cut);
        }
        part.push(to);
        from = to;
    }
    emit(&part, Cut::None)
}

/// Where the great circle between two vertices meets the antimeridian. Near a pole, a straight
/// line in longitude and latitude would be far from the way that the drone flew.
fn crossing(from: &Vertex, to: &Vertex, lon: i64, rounding: &Rounding) -> Vertex {
    let [start, end] = [from, to].map(|vertex| {
        let sin_cos = |units: i64| libm::sincos((units as f64 / PER_DEG as f64).to_radians());
        let (sin_lat, cos_lat) = sin_cos(vertex.state.lat);
        let (sin_gap, cos_gap) = sin_cos(EDGE - vertex.state.lon.abs());
        DVec3::new(cos_lat * cos_gap, cos_lat * sin_gap, sin_lat)
    });
    let share = start.y / (start.y + end.y);
    let point = start.lerp(end, share);
    let between = |from: i64, to: i64| from as f64 + (to - from) as f64 * share;

    let (a, b) = (from.state, to.state);
    let turn = (b.course - a.course + FULL_TURN / 2).rem_euclid(FULL_TURN) - FULL_TURN / 2;
    let state = RoundedState {
        lon,
        lat: rounding.snap(libm::atan2(point.z, point.x.abs()).to_degrees() * PER_DEG as f64),
        height: rounding.snap(between(a.height, b.height)),
        speed: nearest(between(a.speed.into(), b.speed.into())) as i32,
        course: (a.course + nearest(f64::from(turn) * share) as i32).rem_euclid(FULL_TURN),
    };
    // Readers of moving features want times that strictly rise.
    let t_ms = from.t_ms + nearest((to.t_ms - from.t_ms) as f64 * share).max(1) as u64;
    Vertex { t_ms: t_ms.min(to.t_ms.saturating_sub(1)), state }
}

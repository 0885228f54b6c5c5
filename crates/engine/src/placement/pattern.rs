//! Gives each drone of a flock that flies a pattern its place in the file.

use std::sync::Arc;

use glam::{DVec2, DVec3};
use swarmtrack_model::{Pattern, Start, start_gap_m};

use super::placed::Placed;
use super::request::{PlacementRequest, heading};
use crate::navigation::{PatternGroup, PatternSlot, Track};
use crate::params::Params;

/// An entry's name, and the pattern and track that its copies share.
pub(super) type SharedTrack = (String, Arc<Pattern>, Arc<Track>);

/// The flock on its track, and each drone at its place there, already following it. `start` is where
/// an open pattern begins.
pub(super) fn line_up(
    params: &Params,
    last_track: &mut Option<SharedTrack>,
    request: &PlacementRequest,
    (pattern, start): (&Pattern, DVec3),
) -> (PatternGroup, Vec<Placed>) {
    let spec = &*request.spec;
    let gap_m = 1.25 * start_gap_m(spec.rules.spacing_m, params.min_separation_m);
    let shares_track = !matches!(pattern, Pattern::Path(_)) || matches!(spec.start, Start::At(_));
    let (pattern, track) =
        match last_track.take().filter(|(name, ..)| shares_track && *name == spec.name) {
            Some((_, pattern, track)) => (pattern, track),
            None => (
                Arc::new(pattern.clone()),
                Arc::new(Track::new(pattern, spec, start, gap_m, &params.limits)),
            ),
        };
    *last_track = Some((spec.name.clone(), Arc::clone(&pattern), Arc::clone(&track)));

    // Copies on one track form one file, with drone 1 of the first in front. Each has room for
    // the greatest size, so a smaller one leaves a gap behind it.
    let (size, copies) = if shares_track { (spec.size, spec.copies) } else { (request.size, 1) };
    let (size, copies) = (f64::from(size), f64::from(copies));
    let ahead = if shares_track { f64::from(request.copy) * size } else { 0.0 };
    let is_ring = !matches!(*pattern, Pattern::Path(_));
    let even_m = track.length_m / (size * copies);
    let gap_m = if is_ring { even_m } else { gap_m.min(even_m) };
    // A copy that comes later starts at the start, since the earlier ones have moved on.
    let own_end = ahead + f64::from(request.size);
    let front = if spec.stagger_s > 0.0 && !is_ring { own_end } else { size * copies } - 1.0;

    let (mut slots, mut drones) = (Vec::new(), Vec::new());
    for number in 0..request.size {
        let rank = ahead + f64::from(number);
        let (segment, spot, allowed_mps) = track.locate((front - rank) * gap_m);
        let course = match spec.heading_deg {
            Some(_) => heading(spec, spot.position, &mut { request.rng }),
            None => spot.direction.truncate().normalize_or(DVec2::Y),
        };
        let direction = (course * spot.direction.truncate().length()).extend(spot.direction.z);
        let velocity = match spec.airframe.wing {
            Some(_) => (course * request.speed_mps).extend(0.0),
            None => {
                let climbable_mps = 0.98 * spec.airframe.max_vertical_mps(direction.z)
                    / direction.z.abs().max(1e-9);
                direction * request.speed_mps.min(allowed_mps).min(climbable_mps)
            }
        };
        // A track that loops has its first corner rounded, which must not move a stated start.
        let position = if rank == front && !is_ring { start } else { spot.position };
        drones.push(Placed::new(request, position, velocity, course));
        slots.push(PatternSlot::new(segment, (front - rank) * gap_m, rank * gap_m));
    }
    (PatternGroup { pattern, track, at_end: spec.at_end, slots }, drones)
}

//! Finds a center for a flock that is out of the zones and inside the boundary.

use swarmtrack_airspace::{Blocked, Limits, Planner};
use swarmtrack_model::{Rng, Start};

use super::center::{self, Candidate};
use super::lattice::Lattice;
use super::request::{NoRoom, PlacementRequest};
use crate::navigation::why_blocked;
use crate::zones::Zones;

/// How many centers are tried. The room that each must have shrinks to 1 m by the halfway point.
const TRIES: u32 = 600;

/// The search gives up after this many centers that have no path to the first waypoint.
const DEAD_ENDS: u32 = 12;

/// A center with room around it, and a path from it to the flock's first waypoint.
pub(super) fn propose_free(
    (zones, limits): (&Zones, &Limits),
    planner: &mut Planner,
    spiral: &mut u32,
    request: &PlacementRequest,
    lattice: &Lattice,
    radius_m: f64,
    rng: &mut Rng,
) -> Result<Candidate, NoRoom> {
    let spec = &*request.spec;
    let view = zones.view(spec.ignores);
    let boundary = zones.boundary.as_deref().filter(|_| !spec.ignores.airspace);
    let refuse = |why| NoRoom::Zoned(why_blocked(&spec.name, 0, &why));
    let (mut why, mut dead_ends) = (NoRoom::Outside, 0);
    for attempt in 0..TRIES {
        swarmtrack_cancel::checkpoint();
        let allowed = center::Allowed { origin: attempt == 0, boundary, sector: zones.sector };
        let choice = center::propose(request, (limits, allowed), lattice, radius_m, spiral, rng)?;
        let center = choice.center;
        if zones.obstacles.is_empty() || request.is_growth {
            return Ok(choice);
        }
        if choice.is_fixed && matches!(spec.start, Start::At(_)) {
            let center =
                view.free_point(center).map_err(|it| refuse(Blocked::Start(it.clone())))?;
            return Ok(Candidate { center, ..choice });
        }
        let share =
            if choice.is_fixed { 0.0 } else { 1.0 - f64::from(2 * attempt) / f64::from(TRIES) };
        let room_m = (share * radius_m).max(1.0);
        let mut crowding = view.touching(center, center, room_m);
        if let Some(it) = crowding
            .find(|it| it.spans(center.z - lattice.half_height_m, center.z + lattice.half_height_m))
        {
            why = refuse(Blocked::Start(it.clone()));
            continue;
        }
        let path = spec.route.first().map(|&goal| {
            planner.plan(view, center, goal, &request.group_spec.requirements(limits))
        });
        let Some(Err(blocked)) = path else { return Ok(choice) };
        dead_ends += 1;
        why = refuse(blocked);
        if dead_ends == DEAD_ENDS {
            break;
        }
    }
    Err(why)
}

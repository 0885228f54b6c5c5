//! Refuses what the zones or the boundary make impossible, before anything flies it.

use glam::DVec3;
use swarmtrack_airspace::{Blocked, Needs, Obstacle, Planner, View};
use swarmtrack_model::{AtEnd, FlockSpec, Pattern, Refusal, Start};
use swarmtrack_spatial::Slot;

use crate::World;
use crate::guard::{Fallback, Path, in_the_way};
use crate::pattern::Track;
use crate::profile::Profile;
use crate::squad::Traveler;

/// A pattern is checked in steps of this length, or in so many longer ones.
const STEP_M: f64 = 4.0;
const MOST_STEPS: f64 = 20_000.0;

fn within(obstacle: &Obstacle) -> String {
    if obstacle.is_border() {
        return format!("beyond {obstacle}");
    }
    format!("{} {obstacle}", if obstacle.is_boundary() { "outside" } else { "inside" })
}

fn fix(obstacle: &Obstacle) -> String {
    if obstacle.is_border() {
        return "move it, or use fewer sectors".into();
    }
    let word = if obstacle.is_boundary() { "airspace" } else { "zones" };
    format!("move it, or give the flock \"ignores\": [\"{word}\"]")
}

/// Says why the flock `name` cannot get to the waypoint with this number, from 0.
pub(crate) fn why_blocked(name: &str, waypoint: usize, blocked: &Blocked) -> Refusal {
    let number = waypoint + 1;
    let (field, message) = match blocked {
        Blocked::Start(it) => ("start", format!("{name} would start {}; {}", within(it), fix(it))),
        Blocked::Goal(it) => {
            ("route", format!("waypoint {number} of {name} is {}; {}", within(it), fix(it)))
        }
        Blocked::Between(it) => (
            "route",
            format!(
                "{name} finds no way to waypoint {number} past {it} that is wide enough for its airframe; {}",
                fix(it)
            ),
        ),
    };
    Refusal { field, message }
}

/// The first leg that cannot be flown, by the number of its waypoint.
fn check_legs(
    planner: &mut Planner,
    (view, needs): (View, &Needs),
    start: Option<DVec3>,
    route: &[DVec3],
    at_end: AtEnd,
) -> Result<(), (usize, Blocked)> {
    for (number, &waypoint) in route.iter().enumerate() {
        view.off_the_wall(waypoint).map_err(|it| (number, Blocked::Goal(it.clone())))?;
    }
    let again = route.iter().enumerate().take(usize::from(at_end == AtEnd::Loop));
    let mut from = start;
    for (number, &waypoint) in route.iter().enumerate().chain(again) {
        let way = from.map(|from| planner.plan(view, from, waypoint, needs)).transpose();
        from = Some(way.map_err(|why| (number, why))?.map_or(waypoint, |way| way.end()));
    }
    Ok(())
}

impl World {
    /// Checks all that a flock's entry states. Starts that the seed chooses are checked as it does.
    ///
    /// It plans with a planner of its own, since a refusal must leave no trace in later ways.
    pub(crate) fn check_zoning(
        &self,
        spec: &FlockSpec,
        planner: &mut Planner,
    ) -> Result<(), Refusal> {
        if self.guard.zoning.obstacles.is_empty() || spec.flying_copies().next().is_none() {
            return Ok(());
        }
        let view = self.guard.zoning.view(spec.ignores);
        let start = if let Start::At(place) = spec.start { Some(place) } else { None };
        if let Some(Err(obstacle)) = start.map(|start| view.off_the_wall(start)) {
            return Err(why_blocked(&spec.name, 0, &Blocked::Start(obstacle.clone())));
        }
        if let Some(pattern) = &spec.pattern {
            return self.check_pattern(spec, pattern, start);
        }
        let needs = Traveler::of(&self.profiles, &Profile::of(spec), spec.size, &self.guard.terms)
            .needs(&self.guard.terms.walls);
        check_legs(planner, (view, &needs), start, &spec.route, spec.at_end)
            .map_err(|(number, why)| why_blocked(&spec.name, number, &why))
    }

    /// A pattern yields only to the guard, which would hold its drones at the first wall for good.
    fn check_pattern(
        &self,
        spec: &FlockSpec,
        pattern: &Pattern,
        start: Option<DVec3>,
    ) -> Result<(), Refusal> {
        let first =
            if let Pattern::Path(points) = pattern { points.first().copied() } else { None };
        let track = Track::new(pattern, spec, start.or(first).unwrap_or_default(), 1.0);
        let (view, terms) = (self.guard.zoning.view(spec.ignores), &self.guard.terms);
        let fallback = Fallback::new(&spec.airframe, terms.turn);
        let steps = (track.length_m / STEP_M).clamp(1.0, MOST_STEPS).ceil();
        let spot = |step: u32| track.locate(track.length_m * f64::from(step) / steps).1;
        for step in 0..steps as u32 {
            let (from, to) = (spot(step), spot(step + 1));
            let cruise =
                Path::new(from.position, (from.direction * spec.speed_mps).as_vec3(), fallback);
            let crossed =
                view.touching(from.position, to.position, 1e-3).next().map(|it| ("crosses", it));
            let grazed = || {
                fallback.turn?;
                in_the_way(view, cruise, terms.dt)
                    .map(|it| ("leaves a fixed wing no room to circle beside", it))
            };
            if let Some((verb, it)) = crossed.or_else(grazed) {
                let message = format!("the pattern of {} {verb} {it}; {}", spec.name, fix(it));
                return Err(Refusal { field: "pattern", message });
            }
        }
        Ok(())
    }

    /// Checks a commanded route for each part of the selection that would fly it as one squad.
    pub(crate) fn check_route(
        &self,
        parts: &[Vec<Slot>],
        route: &[DVec3],
        at_end: AtEnd,
    ) -> Result<(), Refusal> {
        if self.guard.zoning.obstacles.is_empty() {
            return Ok(());
        }
        let mut planner = Planner::default();
        for part in parts {
            let (pilot, position) =
                (self.fleet.pilot(part[0]), self.fleet.index.body(part[0]).position);
            let (profile, terms) = (self.profiles.get(pilot.profile), &self.guard.terms);
            let view = self.guard.zoning.view(profile.ignores);
            let needs =
                Traveler::of(&self.profiles, profile, part.len() as u32, terms).needs(&terms.walls);
            // A drone that is on its way out of a new zone sets off from wherever it gets out.
            let start = view.off_the_wall(position).ok();
            check_legs(&mut planner, (view, &needs), start, route, at_end).map_err(
                |(number, why)| why_blocked(&self.roster.flock_name(pilot.id.flock), number, &why),
            )?;
        }
        Ok(())
    }
}

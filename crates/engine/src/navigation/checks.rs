//! Refuses what the zones or the boundary make impossible, before anything flies it.

use glam::DVec3;
use swarmtrack_airspace::{Blocked, Obstacle, PathRequirements, Planner, ReachedPlaces, View};
use swarmtrack_model::{AtEnd, FlockSpec, Pattern, Refusal, Start};
use swarmtrack_spatial::Slot;

use super::planned_path::GroupSpec;
use super::track::Track;
use crate::fleet::{Fleet, Profile, Profiles};
use crate::params::Params;
use crate::safety::{Fallback, Trajectory, in_the_way};
use crate::zones::Zones;

/// A pattern is checked in steps of this length, or in so many longer ones.
const STEP_M: f64 = 4.0;
const MOST_STEPS: f64 = 20_000.0;

/// From this leg on, a waypoint in sight of an earlier one needs no search. The legs before it are
/// planned as they would be in flight, so that the search's own bound refuses what it would not find.
const PLANNED_LEGS: usize = 32;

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
    (view, requirements): (View, &PathRequirements),
    start: Option<DVec3>,
    route: &[DVec3],
    at_end: AtEnd,
) -> Result<(), (usize, Blocked)> {
    for (number, &waypoint) in route.iter().enumerate() {
        view.free_point(waypoint).map_err(|it| (number, Blocked::Goal(it.clone())))?;
    }
    let again = route.iter().enumerate().take(usize::from(at_end == AtEnd::Loop));
    let (mut from, mut reached) = (start, ReachedPlaces::default());
    for (number, &waypoint) in route.iter().enumerate().chain(again) {
        swarmtrack_cancel::checkpoint();
        if let Some(from) = from.filter(|_| route.len() > PLANNED_LEGS) {
            reached.add(from);
        }
        if number >= PLANNED_LEGS && reached.sees(view, waypoint, requirements) {
            from = Some(waypoint);
            continue;
        }
        let path = from.map(|from| planner.plan(view, from, waypoint, requirements)).transpose();
        from = Some(path.map_err(|why| (number, why))?.map_or(waypoint, |path| path.end()));
    }
    Ok(())
}

/// Checks a flock's stated start, route and pattern. Placement checks the starts that the seed chooses.
///
/// `planner` must not be the flight's own. A planner remembers its paths, so a refused command
/// would change later ones.
pub(crate) fn check_flock(
    spec: &FlockSpec,
    profiles: &Profiles,
    (zones, params): (&Zones, &Params),
    planner: &mut Planner,
) -> Result<(), Refusal> {
    if zones.obstacles.is_empty() || spec.flying_copies().next().is_none() {
        return Ok(());
    }
    let view = zones.view(spec.ignores);
    let mut start = if let Start::At(place) = spec.start { Some(place) } else { None };
    if let Some(Err(obstacle)) = start.map(|start| view.free_point(start)) {
        let refusal = why_blocked(&spec.name, 0, &Blocked::Start(obstacle.clone()));
        return Err(Refusal { field: spec.takeoff.map_or("start", |_| "home"), ..refusal });
    }
    if let Some(pattern) = &spec.pattern {
        return check_pattern(spec, pattern, start.map(|it| spec.path_start(it)), view, params);
    }
    if spec.takeoff.is_some() {
        // Its first leg begins above its home. If a zone is there, it waits on the ground.
        let above = start.zip(spec.route.first()).map(|(home, first)| home.with_z(first.z));
        start = above.and_then(|above| view.free_point(above).ok());
    }
    let requirements =
        GroupSpec::of(profiles, &Profile::of(spec), spec.size, params).requirements(&params.limits);
    check_legs(planner, (view, &requirements), start, &spec.route, spec.at_end)
        .map_err(|(number, why)| why_blocked(&spec.name, number, &why))
}

/// No path is planned for a pattern, so its drones would stop at the first wall for good.
fn check_pattern(
    spec: &FlockSpec,
    pattern: &Pattern,
    start: Option<DVec3>,
    view: View,
    params: &Params,
) -> Result<(), Refusal> {
    let first = if let Pattern::Path(points) = pattern { points.first().copied() } else { None };
    let track = Track::new(pattern, spec, start.or(first).unwrap_or_default(), 1.0, &params.limits);
    let fallback = Fallback::new(&spec.airframe, params.dt);
    let steps = (track.length_m / STEP_M).clamp(1.0, MOST_STEPS).ceil();
    let spot = |step: u32| track.locate(track.length_m * f64::from(step) / steps).1;
    for step in 0..steps as u32 {
        let (from, to) = (spot(step), spot(step + 1));
        let cruise =
            Trajectory::new(from.position, (from.direction * spec.speed_mps).as_vec3(), fallback);
        let crossed =
            view.touching(from.position, to.position, 1e-3).next().map(|it| ("crosses", it));
        let grazed = || {
            fallback.turn?;
            in_the_way(view, cruise, params.dt)
                .map(|it| ("leaves a fixed wing no room to circle beside", it))
        };
        if let Some((verb, it)) = crossed.or_else(grazed) {
            let message = format!("the pattern of {} {verb} {it}; {}", spec.name, fix(it));
            return Err(Refusal { field: "pattern", message });
        }
    }
    Ok(())
}

/// Checks a commanded route for each part of the selection that would fly it as one group.
pub(crate) fn check_route(
    fleet: &Fleet,
    (zones, params): (&Zones, &Params),
    parts: &[Vec<Slot>],
    route: &[DVec3],
    at_end: AtEnd,
) -> Result<(), Refusal> {
    if zones.obstacles.is_empty() {
        return Ok(());
    }
    let mut planner = Planner::default();
    for part in parts {
        let (state, position) = (fleet.state(part[0]), fleet.index.body(part[0]).position);
        let profile = fleet.profiles.get(state.profile);
        let view = zones.view(profile.ignores);
        let requirements = GroupSpec::of(&fleet.profiles, profile, part.len() as u32, params)
            .requirements(&params.limits);
        // A drone that is on its way out of a new zone sets off from wherever it gets out.
        let position =
            if state.mode.is_in_airspace() { position } else { position.with_z(route[0].z) };
        let start = view.free_point(position).ok();
        check_legs(&mut planner, (view, &requirements), start, route, at_end).map_err(
            |(number, why)| why_blocked(&fleet.roster.flock_name(state.id.flock), number, &why),
        )?;
    }
    Ok(())
}

//! Chooses or joins a file's lines, and writes the result as a mission's route.

use std::collections::{HashMap, VecDeque};

use swarmtrack_geodesy::geoid_height_m;
use swarmtrack_input::{Tally, Value, quote};
use swarmtrack_mission::feature_names;
use swarmtrack_mission::limits::MAX_DURATION_S;

use crate::contents::{Body, Extract, Feature, Height, Line, Position, Waypoint};
use crate::flyer::Flyer;
use crate::formats::geojson;
use crate::tree::{geometry, list, number, object, with};

/// The line at `index`, or else all lines as one. It is `None` if the file has no line.
pub fn extract(body: &Body, index: Option<usize>, flyer: Flyer) -> Result<Option<Extract>, String> {
    let read;
    let features = match body {
        Body::Features(features) => features,
        Body::GeoJson(tree) => {
            read = geojson::line_features(tree)?;
            &read
        }
    };
    let lines: Vec<(&Feature, &Line)> = (features.iter())
        .flat_map(|feature| feature.lines.iter().map(move |line| (feature, line)))
        .filter(|(_, line)| !line.waypoints.is_empty())
        .collect();
    let line = match index {
        _ if lines.is_empty() => {
            let mut reasons = features.iter().flat_map(|it| &it.lines).flat_map(|it| &it.warnings);
            return reasons.next().map_or(Ok(None), |why| Err(format!("has no waypoint: {why}")));
        }
        Some(index) => lines.get(index).map(|(_, line)| (*line).clone()).ok_or_else(|| {
            format!("has no line with the index {index}; its lines are {}", describe(&lines))
        })?,
        None => join(lines.iter().map(|(_, line)| *line).collect()).ok_or_else(|| {
            format!(
                r#"has {} lines that do not touch end to end, but a route is one; choose it by "name" or "index": {}"#,
                lines.len(),
                describe(&lines)
            )
        })?,
    };
    Ok(Some(write(line, flyer)))
}

fn describe(lines: &[(&Feature, &Line)]) -> Tally {
    // Only the first few are shown, and one Feature with many properties may have many lines.
    const MAX_NAMED: usize = 10;
    let describe = |(index, (feature, _)): (usize, &(&Feature, &Line))| {
        let names = if index < MAX_NAMED { feature_names(&feature.head, None) } else { Vec::new() };
        format!("{index} ({})", names.first().map_or(feature.source.to_string(), |it| quote(it)))
    };
    lines.iter().enumerate().map(describe).collect()
}

/// One line through all of these, if they touch end to end. It runs the way that the first does.
fn join(lines: Vec<&Line>) -> Option<Line> {
    /// Ends touch if they agree to six decimals, which is about 10 cm.
    fn key(waypoint: &Waypoint) -> [i64; 2] {
        [waypoint.position.lon, waypoint.position.lat].map(|it| (it * 1e6).round() as i64)
    }
    // For each point, the lines that start there and those that end there, the earliest last.
    let mut touching: HashMap<[i64; 2], [Vec<usize>; 2]> = HashMap::new();
    for (index, line) in lines.iter().enumerate().skip(1).rev() {
        touching.entry(key(line.waypoints.first()?)).or_default()[0].push(index);
        touching.entry(key(line.waypoints.last()?)).or_default()[1].push(index);
    }
    let mut is_used = vec![false; lines.len()];
    // An unused line that touches this point: if possible, with its `end`, 0 or 1.
    let mut take = |at: &Waypoint, end: usize| {
        let candidates = touching.get_mut(&key(at))?;
        [end, 1 - end].into_iter().find_map(|own_end| {
            let index =
                std::iter::from_fn(|| candidates[own_end].pop()).find(|it| !is_used[*it])?;
            is_used[index] = true;
            let mut outward = lines[index].waypoints.clone();
            if own_end == 1 {
                outward.reverse();
            }
            Some(outward.into_iter().skip(1))
        })
    };
    let mut all = VecDeque::from(lines[0].waypoints.clone());
    while let Some(more) = take(all.back()?, 0) {
        all.extend(more);
    }
    while let Some(more) = take(all.front()?, 1) {
        more.for_each(|waypoint| all.push_front(waypoint));
    }
    is_used[1..].iter().all(|it| *it).then(|| Line {
        waypoints: all.into(),
        crs: lines[0].crs.clone(),
        warnings: lines.iter().flat_map(|it| it.warnings.clone()).collect(),
    })
}

fn write(Line { mut waypoints, crs, mut warnings }: Line, flyer: Flyer) -> Extract {
    // A waypoint's landing is followed by a take-off, but a plan's last landing is its end.
    if let Some(last) = waypoints.last_mut().filter(|it| it.lands) {
        if flyer.has_at_end {
            last.lands = false;
        } else if !flyer.is_fixed_wing {
            last.wait_s = MAX_DURATION_S;
        }
    }
    if flyer.is_fixed_wing {
        let landings = waypoints
            .iter_mut()
            .filter_map(|it| std::mem::take(&mut it.lands).then_some(&it.source));
        let landings: Tally = landings.collect();
        warnings.extend(
            landings.any().map(|all| format!("a fixed wing flies over its landings ({all})")),
        );
    }
    let tree = match crs {
        Some(crs) => {
            let position = |Waypoint { position, height, .. }: &Waypoint| {
                let height_m =
                    if let Some(Height::Ellipsoid(it)) = height { Some(*it) } else { None };
                list([position.lon, position.lat].into_iter().chain(height_m).map(number))
            };
            with(
                geometry("LineString", list(waypoints.iter().map(position))),
                "crs",
                (*crs).clone(),
            )
        }
        None => list(waypoints.iter().map(|it| place(it, flyer))),
    };
    Extract { tree, sources: waypoints.into_iter().map(|it| it.source).collect(), warnings }
}

fn place(waypoint: &Waypoint, flyer: Flyer) -> Value {
    let Position { lon, lat } = waypoint.position;
    let lon =
        if lon.abs() > 180.0 && lon.abs() <= 360.0 { lon - 360.0 * lon.signum() } else { lon };
    let level = || object([("lat", number(lat)), ("lon", number(lon))]);
    let above_ellipsoid = |height_m| geometry("Point", list([lon, lat, height_m].map(number)));
    let mut place = match waypoint.height {
        None => level(),
        Some(Height::Home(up_m)) => with(level(), "up_m", number(flyer.ground_m + up_m)),
        Some(Height::Terrain(up_m)) => with(level(), "up_m", number(up_m)),
        Some(Height::Sea(msl_m)) => above_ellipsoid(msl_m + geoid_height_m(lat, lon)),
        Some(Height::Ellipsoid(height_m)) => above_ellipsoid(height_m),
    };
    if let Some(speed_mps) = waypoint.speed_mps {
        place = with(place, "speed_mps", number(speed_mps));
    }
    if waypoint.wait_s > 0.0 {
        place = with(place, "wait_s", number(waypoint.wait_s));
    }
    if waypoint.lands {
        place = with(place, "land", Value::Bool(true));
    }
    place
}

//! DJI's WPML: KML in which each Folder is a route, and each Placemark one of its waypoints.
//!
//! `waylines.wpml` is what a drone flies. `template.kml` is what its pilot edits, and there a
//! waypoint may leave its height and speed to its Folder.

use swarmtrack_input::{Tally, quote, spells};

use super::kml;
use crate::contents::{Contents, Feature, Height, Line, Source, Waypoint, parse_number};
use crate::xml::Element;

/// Whether it has waypoints. The template of a survey has only an outline, and is plain KML.
pub fn is_wpml(root: &Element) -> bool {
    let has_settings = !root.find(&["missionConfig", "executeHeight"]).is_empty();
    has_settings && root.find(&["Placemark"]).into_iter().any(is_waypoint)
}

fn is_waypoint(placemark: &Element) -> bool {
    placemark.all("Point").next().is_some() && placemark.text_of("index").is_some()
}

pub fn read(root: &Element) -> Result<Contents, String> {
    let finish = root.text_within("finishAction").unwrap_or_default();
    let feature = |folder: &Element| {
        let source = Source::Numbered("Folder at line ", folder.line);
        Ok(Feature::of_route(source, wayline(folder, finish)?))
    };
    let features = root.find(&["Folder"]).into_iter().map(feature);
    Ok(Contents::new("wpml", features.collect::<Result<_, String>>()?))
}

fn number_of(element: &Element, name: &str) -> Result<Option<f64>, String> {
    let Some(own) = element.all(name).find(|it| !it.text.trim().is_empty()) else {
        return Ok(None);
    };
    parse_number(&own.text).map(Some).map_err(|why| format!("{name} at line {}: {why}", own.line))
}

fn wayline(folder: &Element, finish: &str) -> Result<Line, String> {
    let mode = folder.text_of("executeHeightMode").or_else(|| folder.text_within("heightMode"));
    let above: fn(f64) -> Height = match &*mode.unwrap_or_default().to_ascii_lowercase() {
        "wgs84" => Height::Ellipsoid,
        "egm96" => Height::Sea,
        "" | "relativetostartpoint" | "abovegroundlevel" | "realtimefollowsurface" => Height::Home,
        other => {
            return Err(format!(
                "Folder at line {}: {} is no height mode",
                folder.line,
                quote(other)
            ));
        }
    };
    let (folder_height_m, folder_speed_mps) =
        (number_of(folder, "globalHeight")?, number_of(folder, "autoFlightSpeed")?);
    let mut placemarks = Vec::new();
    for placemark in folder.all("Placemark").filter(|it| is_waypoint(it)) {
        placemarks.push((number_of(placemark, "index")?.unwrap_or_default(), placemark));
    }
    placemarks.sort_by(|one, other| one.0.total_cmp(&other.0));

    let (mut line, mut unflown) = (Line::default(), Tally::default());
    // A waypoint's speed is for the leg that starts there.
    let mut speed_mps = None;
    for (_, placemark) in placemarks {
        let source = kml::source(placemark);
        let vertices = placemark.all("Point").take(1).map(kml::coordinates).next();
        let vertices = vertices.unwrap_or(Ok(Vec::new())).map_err(|why| source.says(why))?;
        let &(position, _) =
            vertices.first().ok_or_else(|| source.says("it has no coordinates"))?;
        let own = |flag, name| match placemark.text_of(flag) {
            Some("1") => Ok(None),
            _ => number_of(placemark, name),
        };
        let height_m = number_of(placemark, "executeHeight")?;
        let height_m = height_m.or(own("useGlobalHeight", "height")?).or(folder_height_m);
        let mut waypoint =
            Waypoint { speed_mps, ..Waypoint::new(source, position, height_m.map(above)) };
        speed_mps =
            own("useGlobalSpeed", "waypointSpeed")?.or(folder_speed_mps).filter(|it| *it > 0.0);
        for action in placemark.find(&["action"]) {
            match action.text_of("actionActuatorFunc") {
                Some(name) if spells(name, "hover") => {
                    for parameters in action.all("actionActuatorFuncParam") {
                        waypoint.wait_s += number_of(parameters, "hoverTime")?.unwrap_or_default();
                    }
                }
                other => unflown.add(quote(other.unwrap_or("action"))),
            }
        }
        line.waypoints.push(waypoint);
    }
    line.warnings.extend(unflown.any().map(|all| format!("actions that are not flown: {all}")));
    match (&*finish.to_ascii_lowercase(), &mut line.waypoints[..]) {
        ("autoland", [.., last]) => last.lands = true,
        ("gotofirstwaypoint", [first, ..]) => {
            let again = Waypoint { speed_mps, wait_s: 0.0, ..first.clone() };
            line.waypoints.push(again);
        }
        ("gohome", [_, ..]) => line.warnings.push(
            r#"finishAction goHome is not flown, since the file has no home; give the flock "at_end": "return""#.into(),
        ),
        ("" | "noaction", _) | (_, []) => {}
        _ => line.warnings.push(format!("finishAction {} is not flown", quote(finish))),
    }
    Ok(line)
}

//! GPX's routes and tracks.

use swarmtrack_input::{Tally, spells};

use crate::contents::{Contents, Feature, Height, Line, Position, Source, Waypoint, parse_number};
use crate::xml::Element;

/// A track's segments are joined. A file with neither routes nor tracks gives its waypoints.
pub fn read(root: &Element) -> Result<Contents, String> {
    let routes = root.all("rte").map(|it| (it, "rte at line ", points(it)));
    let tracks = root.all("trk").map(|it| (it, "trk at line ", points(it)));
    let mut ways: Vec<_> = routes.chain(tracks).filter(|(.., points)| !points.is_empty()).collect();
    if ways.is_empty() && root.all("wpt").next().is_some() {
        ways.push((root, "gpx at line ", root.all("wpt").collect()));
    }
    let feature = |(way, words, points): (&Element, &'static str, Vec<&Element>)| {
        let source = Source::Numbered(words, way.line);
        Ok(Feature::of_line(source, way.text_of("name"), line(&points)?))
    };
    Ok(Contents::new("gpx", ways.into_iter().map(feature).collect::<Result<_, String>>()?))
}

fn points(way: &Element) -> Vec<&Element> {
    way.find(&["rtept", "trkpt"])
}

fn line(points: &[&Element]) -> Result<Line, String> {
    let lacks_fix = |point: &&Element| point.text_of("fix").is_some_and(|it| spells(it, "none"));
    // A planner may mark every point so, since no receiver has measured it.
    let is_planned = points.iter().all(lacks_fix);
    let (mut waypoints, mut skipped) = (Vec::new(), Tally::default());
    for point in points {
        let words = match &*point.name.to_ascii_lowercase() {
            "trkpt" => "trkpt at line ",
            "rtept" => "rtept at line ",
            _ => "wpt at line ",
        };
        let source = Source::Numbered(words, point.line);
        match (stated(point.attribute("lon")), stated(point.attribute("lat"))) {
            (Some(lon), Some(lat)) if is_planned || !lacks_fix(point) => {
                let read = || {
                    let height_m = stated(point.text_of("ele")).map(parse_number).transpose()?;
                    let position = Position::new(parse_number(lon)?, parse_number(lat)?)?;
                    Ok(Waypoint::new(source.clone(), position, height_m.map(Height::Sea)))
                };
                waypoints.push(read().map_err(|why: String| source.says(why))?);
            }
            (Some(_), None) | (None, Some(_)) => return Err(source.says("it needs lat and lon")),
            _ => skipped.add(source),
        }
    }
    Ok(Line::recorded(waypoints, skipped))
}

fn stated(text: Option<&str>) -> Option<&str> {
    text.filter(|text| !text.trim().is_empty() && !spells(text, "nan"))
}

//! KML's Placemarks. Links to other files are not followed.

use swarmtrack_input::{Tally, Value, quote, spells};

use crate::contents::{Contents, Feature, Height, Line, Position, Source, Waypoint, parse_number};
use crate::tree::{geometry, list, number, object, text, with};
use crate::xml::Element;

const GEOMETRIES: &[&str] =
    &["Polygon", "LinearRing", "LineString", "MultiTrack", "Track", "Point"];

/// A position, and perhaps a height.
pub type Vertex = (Position, Option<f64>);

pub fn read(root: &Element) -> Result<Contents, String> {
    let features = root.find(&["Placemark"]).into_iter().map(placemark);
    let mut contents = Contents::new("kml", features.collect::<Result<_, _>>()?);
    let links = root.find(&["NetworkLink"]).into_iter();
    let links: Tally =
        links.map(|link| quote(link.text_within("href").unwrap_or_default())).collect();
    contents.warnings.extend(links.any().map(|links| {
        format!("a NetworkLink is never followed ({links}); get that file, and name it instead")
    }));
    Ok(contents)
}

pub fn source(placemark: &Element) -> Source {
    Source::Numbered("Placemark at line ", placemark.line)
}

fn placemark(element: &Element) -> Result<Feature, String> {
    let mut feature = Feature::new(source(element), properties(element));
    for shape in element.find(GEOMETRIES) {
        add_shape(shape, &mut feature).map_err(|why| {
            let name = element.text_of("name").map(|it| format!(" ({})", quote(it)));
            format!("{}{}: {why}", feature.source, name.unwrap_or_default())
        })?;
    }
    Ok(feature)
}

fn properties(placemark: &Element) -> Value {
    let own = ["name", "description"].map(|key| (key, placemark.text_of(key)));
    let data = placemark.find(&["Data", "SimpleData"]).into_iter().filter_map(|data| {
        // In GeoJSON this key would name the zone, which stored missions know by its number.
        let key = data.attribute("name").filter(|key| !spells(key, "identifier"))?;
        Some((key, data.text_of("value").or(Some(data.text.trim()))))
    });
    object(own.into_iter().chain(data).filter_map(|(key, value)| Some((key, text(value?)))))
}

fn add_shape(element: &Element, feature: &mut Feature) -> Result<(), String> {
    let mode = element.text_within("altitudeMode").unwrap_or_default();
    let datum: Option<fn(f64) -> Height> = match &*mode.to_ascii_lowercase() {
        "absolute" => Some(Height::Sea),
        "relativetoground" | "relativetoseafloor" => Some(Height::Terrain),
        _ => None,
    };
    let positions = |vertices: &[Vertex]| {
        list(vertices.iter().map(|&(Position { lon, lat }, height_m)| {
            list([lon, lat].into_iter().chain(datum.and(height_m)).map(number))
        }))
    };
    let shape = if element.is_any(&["Point"]) {
        let Some((position, _)) = coordinates(element)?.into_iter().next() else { return Ok(()) };
        geometry("Point", position.flat())
    } else if element.is_any(&["Polygon", "LinearRing"]) {
        let sides = element.all("outerBoundaryIs").chain(element.all("innerBoundaryIs"));
        let bare = element.is_any(&["LinearRing"]).then_some(element);
        let rings = sides.chain(bare).flat_map(|side| side.find(&["LinearRing"]));
        let rings = rings.map(|ring| Ok(positions(&coordinates(ring)?)));
        geometry("Polygon", Value::List(rings.collect::<Result<_, String>>()?))
    } else {
        let vertices =
            if element.is_any(&["LineString"]) { coordinates(element)? } else { track(element)? };
        let waypoint = |(&(position, height_m), count): (&Vertex, usize)| {
            let source = Source::Path(format!(
                "position {count} of the {} at line {}",
                element.name, element.line
            ));
            Waypoint::new(source, position, datum.zip(height_m).map(|(above, it)| above(it)))
        };
        feature.lines.push(Line::drawn(vertices.iter().zip(1..).map(waypoint).collect()));
        geometry("LineString", positions(&vertices))
    };
    let extrude = element.text_of("extrude").unwrap_or("0");
    feature.geometries.push(with(
        with(shape, "altitudeMode", text(mode)),
        "extrude",
        text(extrude),
    ));
    Ok(())
}

/// A moment with no position has an empty `coord`.
fn track(element: &Element) -> Result<Vec<Vertex>, String> {
    let stated = element.find(&["coord"]).into_iter().filter(|it| !it.text.trim().is_empty());
    stated.map(|it| vertex(&it.text.split_whitespace().collect::<Vec<_>>())).collect()
}

/// Tuples have spaces between them and commas inside, where hand-written files have spaces too.
pub fn coordinates(element: &Element) -> Result<Vec<Vertex>, String> {
    let text = element.text_of("coordinates").unwrap_or_default();
    let tight = text.split(',').map(str::trim).collect::<Vec<_>>().join(",");
    let mut vertices = Vec::new();
    for tuple in tight.split_whitespace() {
        let numbers: Vec<_> = tuple.split_terminator(',').collect();
        match split_run(&numbers) {
            Some(several) => vertices.extend(several),
            None => vertices.push(vertex(&numbers)?),
        }
    }
    Ok(vertices)
}

/// Some tools put commas between the tuples too. Only one size of tuple keeps a line together.
fn split_run(numbers: &[&str]) -> Option<Vec<Vertex>> {
    const FAR_DEG: f64 = 5.0;
    // Without any decimal point, the commas may be decimal commas.
    if numbers.len() <= 3 || !numbers.iter().any(|it| it.contains('.')) {
        return None;
    }
    let step_deg = |pair: &[Vertex]| {
        (pair[0].0.lon - pair[1].0.lon).abs().max((pair[0].0.lat - pair[1].0.lat).abs())
    };
    let reading = |size: usize| {
        let tuples = numbers.len().is_multiple_of(size).then(|| numbers.chunks(size))?;
        let vertices: Vec<_> = tuples.map(vertex).collect::<Result<_, _>>().ok()?;
        let longest_deg = vertices.windows(2).map(step_deg).fold(0.0, f64::max);
        (longest_deg < FAR_DEG).then_some((longest_deg, vertices))
    };
    let readings = [3, 2].into_iter().filter_map(reading);
    readings.min_by(|one, other| one.0.total_cmp(&other.0)).map(|(_, vertices)| vertices)
}

fn vertex(numbers: &[&str]) -> Result<Vertex, String> {
    let ([lon, lat] | [lon, lat, _]) = numbers else {
        let start = quote(&numbers[..numbers.len().min(8)].join(","));
        return Err(format!("{start} must be lon,lat or lon,lat,height, with decimal points"));
    };
    let position = Position::new(parse_number(lon)?, parse_number(lat)?);
    let height = numbers.get(2).filter(|it| !it.is_empty() && !spells(it, "nan"));
    Ok((
        position.map_err(|why| format!("{why} (KML puts longitude first)"))?,
        height.map(|it| parse_number(it)).transpose()?,
    ))
}

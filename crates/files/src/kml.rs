//! KML's Placemarks as GeoJSON Features. Links to other files are not followed.

use swarmtrack_input::Value;

use crate::feature::{Datum, Vertex, Wanted, feature, geometry, line, positions};
use crate::xml::Element;

const GEOMETRIES: &[&str] =
    &["Polygon", "LinearRing", "LineString", "MultiTrack", "Track", "Point"];

pub fn features(root: &Element, wanted: Wanted) -> Result<Vec<Value>, String> {
    let read = |(placemark, number): (&Element, usize)| {
        let name = name(placemark);
        let geometries = placemark.find(GEOMETRIES).into_iter().map(|it| read_geometry(it, wanted));
        match geometries.collect() {
            Ok(geometries) => Ok(feature(name, geometries)),
            Err(why) => Err(format!(
                "in Placemark {number}{}: {why}",
                name.map(|it| format!(" ({:?})", format!("{it:.60}"))).unwrap_or_default()
            )),
        }
    };
    root.find(&["Placemark"]).into_iter().zip(1..).map(read).collect()
}

/// A conversion from a table leaves the name among the extended data.
fn name(placemark: &Element) -> Option<&str> {
    placemark.text_of("name").or_else(|| {
        let is_name = |it: &&Element| {
            it.attribute("name").is_some_and(|key| key.eq_ignore_ascii_case("name"))
        };
        let data = placemark.find(&["Data", "SimpleData"]).into_iter().find(is_name)?;
        Some(data.text_of("value").unwrap_or(&data.text))
    })
}

fn read_geometry(element: &Element, wanted: Wanted) -> Result<Value, String> {
    let datum = match element.text_of("altitudeMode").map(str::to_ascii_lowercase).as_deref() {
        _ if wanted != Wanted::Route => Datum::None,
        Some("absolute") => Datum::Sea,
        Some("relativetoground" | "relativetoseafloor") => Datum::Ground,
        _ => Datum::None,
    };
    Ok(match &*element.name.to_ascii_lowercase() {
        "point" => {
            let vertices = coordinates(element)?;
            geometry(
                "Point",
                vertices.first().ok_or("a Point has no coordinates")?.position(Datum::None),
            )
        }
        "linestring" => line(&coordinates(element)?, datum),
        "track" | "multitrack" => {
            let vertices =
                element.find(&["coord"]).into_iter().map(|it| vertex(it.text.split_whitespace()));
            line(&vertices.collect::<Result<Vec<_>, _>>()?, datum)
        }
        _ => {
            let sides = element.all("outerBoundaryIs").chain(element.all("innerBoundaryIs"));
            let bare = element.is_any(&["LinearRing"]).then_some(element);
            let rings = sides.chain(bare).flat_map(|side| side.find(&["LinearRing"]));
            let rings = rings.map(|ring| Ok(positions(&coordinates(ring)?, Datum::None)));
            geometry("Polygon", Value::List(rings.collect::<Result<_, String>>()?))
        }
    })
}

/// Tuples have spaces between them and commas inside, where hand-written files have spaces too.
fn coordinates(element: &Element) -> Result<Vec<Vertex>, String> {
    let text = element.text_of("coordinates").unwrap_or_default();
    let tight = text.split(',').map(str::trim).collect::<Vec<_>>().join(",");
    tight.split_whitespace().map(|tuple| vertex(tuple.split_terminator(','))).collect()
}

fn vertex<'t>(numbers: impl Iterator<Item = &'t str>) -> Result<Vertex, String> {
    match numbers.take(4).collect::<Vec<_>>()[..] {
        [lon, lat] => Vertex::parse(lon, lat, None),
        [lon, lat, height] => Vertex::parse(lon, lat, Some(height)),
        ref other => Err(format!(
            "{:?} must be lon,lat or lon,lat,height, with decimal points",
            format!("{:.60}", other.join(","))
        )),
    }
}

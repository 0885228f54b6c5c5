//! GPX's routes and tracks as GeoJSON Features.

use swarmtrack_input::Value;

use crate::feature::{Datum, Vertex, feature, line};
use crate::xml::Element;

/// A track's segments are joined. A file with neither routes nor tracks gives its waypoints.
pub fn features(root: &Element) -> Result<Vec<Value>, String> {
    let ways = root.all("rte").chain(root.all("trk"));
    let ways = ways.map(|way| (way.text_of("name"), way.find(&["rtept", "trkpt"])));
    let mut lines: Vec<_> = ways.filter(|(_, points)| !points.is_empty()).collect();
    if lines.is_empty() && root.all("wpt").next().is_some() {
        lines.push((None, root.all("wpt").collect()));
    }
    let read = |(name, points): (Option<&str>, Vec<&Element>)| {
        let vertices = points.into_iter().zip(1..).map(vertex).collect::<Result<Vec<_>, _>>()?;
        Ok(feature(name, vec![line(&vertices, Datum::Sea)]))
    };
    lines.into_iter().map(read).collect()
}

fn vertex((point, number): (&Element, usize)) -> Result<Vertex, String> {
    let vertex = match (point.attribute("lon"), point.attribute("lat")) {
        (Some(lon), Some(lat)) => Vertex::parse(lon, lat, point.text_of("ele")),
        _ => Err("it needs lat and lon".into()),
    };
    vertex.map_err(|why| format!("in {} {number}: {why}", point.name))
}

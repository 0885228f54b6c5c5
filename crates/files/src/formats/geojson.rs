//! The lines of GeoJSON. Its outlines need no conversion.

use std::rc::Rc;

use swarmtrack_input::{Field, Value};

use crate::contents::{Feature, Height, Line, Position, Source, Waypoint};
use crate::tree::{self, is_a, items};

pub fn has_one_line(geojson: &Value) -> bool {
    fn count(geojson: &Value) -> usize {
        if is_a(geojson, "MultiLineString") {
            return items(geojson, "coordinates").len();
        }
        let inner = ["features", "geometries"].iter().flat_map(|key| items(geojson, key));
        let inner: usize = inner.chain(geojson.member("geometry")).map(count).sum();
        inner + usize::from(is_a(geojson, "LineString"))
    }
    count(geojson) == 1
}

/// Each Feature that has lines, and each line outside any Feature.
pub fn line_features(geojson: &Value) -> Result<Vec<Feature>, String> {
    tree::read(geojson, |root| {
        let mut features = Vec::new();
        gather(&root, None, &mut features)?;
        Some(features)
    })
}

fn gather(field: &Field, crs: Option<&Rc<Value>>, features: &mut Vec<Feature>) -> Option<()> {
    let geojson = field.value();
    let own_crs = geojson.member("crs").filter(|it| **it != Value::Null).cloned().map(Rc::new);
    let crs = own_crs.as_ref().or(crs);
    let member = |key| geojson.member(key).map(|value| field.child(key, value));
    let path = || {
        Source::Path(Some(field.path()).filter(|it| !it.is_empty()).unwrap_or("coordinates".into()))
    };
    if is_a(geojson, "Feature") {
        let mut parts = Vec::new();
        member("geometry").map_or(Some(()), |geometry| gather(&geometry, crs, &mut parts))?;
        if !parts.is_empty() {
            let properties = geojson.member("properties").cloned().unwrap_or(Value::Null);
            let lines = parts.into_iter().flat_map(|it| it.lines).collect();
            features.push(Feature { lines, ..Feature::new(path(), properties) });
        }
    } else if let Some(all) = member("features").or_else(|| member("geometries")) {
        all.each(|inner| gather(&inner, crs, features))?;
    } else if let Some(coordinates) = member("coordinates") {
        let line = |positions: Field| {
            Some(Line {
                waypoints: positions.each(waypoint)?,
                crs: crs.cloned(),
                ..Line::default()
            })
        };
        let lines = if is_a(geojson, "LineString") {
            vec![line(coordinates)?]
        } else if is_a(geojson, "MultiLineString") {
            coordinates.each(line)?
        } else {
            return Some(());
        };
        features.push(Feature { lines, ..Feature::named(path(), None) });
    }
    Some(())
}

/// The mission's reader checks the ranges, which depend on the `crs`.
fn waypoint(field: Field) -> Option<Waypoint> {
    let numbers: Vec<_> = field.list()?.take(5).collect();
    let ([x, y] | [x, y, _] | [x, y, _, _]) = &numbers[..] else {
        return field.expected("[lon, lat] or [lon, lat, height]");
    };
    let number = |field: &Field| field.as_number().or_else(|| field.expected("a number"));
    let height = numbers.get(2).filter(|it| *it.value() != Value::Null).and_then(number);
    let position = Position { lon: number(x)?, lat: number(y)? };
    Some(Waypoint::new(Source::Path(field.path()), position, height.map(Height::Ellipsoid)))
}

//! A file's contents as GeoJSON for an Area, and the choice of Features by name.

use swarmtrack_input::{Tally, Value, quote, spells};
use swarmtrack_mission::feature_names;

use crate::contents::{Body, Extract, Feature, Fence};
use crate::tree::{collection, list, object, text, with};

/// Keeps the Features that have this name. `key` is the property that `from_file` names them by.
pub fn keep_named(body: &mut Body, name: &str, key: Option<&str>) -> Result<(), String> {
    let (name, mut others, mut is_found) = (name.trim(), Tally::default(), false);
    let mut is_chosen = |feature: &Value| {
        let names = feature_names(feature, key);
        let is_it = names.iter().any(|own| own == name);
        names.iter().take(1).for_each(|own| others.add(quote(own)));
        is_found |= is_it;
        is_it
    };
    match body {
        Body::Features(features) => features.retain(|it| is_chosen(&it.head)),
        Body::GeoJson(geojson) => match features_mut(geojson) {
            // The others are emptied, so that each path in a message is still the file's own.
            Some(features) => (features.iter_mut().filter(|it| !is_chosen(it)))
                .for_each(|other| *other = object([("type", text("Feature"))])),
            None => drop(is_chosen(geojson)),
        },
    }
    if is_found {
        return Ok(());
    }
    let known = others.any().map(|names| format!("; its names are {names}")).unwrap_or_default();
    Err(format!("has nothing named {}{known}", quote(name)))
}

fn features_mut(geojson: &mut Value) -> Option<&mut Vec<Value>> {
    let Value::Object(members) = geojson else { return None };
    members.iter_mut().find_map(|(key, value)| match value {
        Value::List(features) if spells(key, "features") => Some(features),
        _ => None,
    })
}

/// The outlines of a file. Of a fence, only the parts of one kind are taken.
pub fn extract(body: Body, wanted: Fence) -> Result<Extract, String> {
    match body {
        Body::GeoJson(tree) => Ok(Extract { tree, sources: Vec::new(), warnings: Vec::new() }),
        Body::Features(features) => of_features(features, wanted),
    }
}

pub fn of_features(mut features: Vec<Feature>, wanted: Fence) -> Result<Extract, String> {
    let has_fence = features.iter().any(|it| it.fence.is_some());
    features.retain(|it| !it.geometries.is_empty() && it.fence.is_none_or(|own| own == wanted));
    if features.is_empty() {
        return Err(match (has_fence, wanted) {
            (false, _) => "has no polygon, circle or fence to use as an Area",
            (true, Fence::Exclusion) => {
                "has only an inclusion fence, which is no zone; give it as airspace.boundary"
            }
            (true, Fence::Inclusion) => {
                "has only an exclusion fence, which drones stay out of; give it as a zone's area"
            }
        }
        .into());
    }
    let as_geojson = |Feature { source, head, geometries, .. }| {
        let all = object([("type", text("GeometryCollection")), ("geometries", list(geometries))]);
        (with(head, "geometry", all), source)
    };
    let (features, sources) = features.into_iter().map(as_geojson).unzip();
    Ok(Extract { tree: collection(features), sources, warnings: Vec::new() })
}

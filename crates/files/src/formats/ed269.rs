//! EUROCAE ED-269's zones. Each becomes a Feature as its successor, ED-318, would write it.

use swarmtrack_input::{Field, Value, spells};

use crate::contents::{Contents, Feature, Source};
use crate::tree::{self, circle, geometry, is_a, number, object, text, with};

/// The zones of a document. It is `None` if this is not ED-269.
pub fn read(document: &Value) -> Result<Option<Contents>, String> {
    tree::read(document, |root| {
        let Some(zones) = find_zones(&root, 0) else { return Some(None) };
        let zones: Vec<_> = zones.iter().map(zone).collect();
        Some(Some(Contents::new("ed269", zones.into_iter().collect::<Option<_>>()?)))
    })
}

/// The standard names no list for a file's zones, so publishers each have their own.
fn find_zones<'a>(field: &Field<'a>, depth: usize) -> Option<Vec<Field<'a>>> {
    match field.value() {
        only if is_zone(only) => Some(vec![field.clone()]),
        Value::List(items) if items.iter().any(is_zone) => Some(field.list()?.collect()),
        Value::Object(members) if depth < 2 && !is_a(field.value(), "Feature") => {
            members.iter().find_map(|(key, value)| find_zones(&field.child(key, value), depth + 1))
        }
        _ => None,
    }
}

fn is_zone(value: &Value) -> bool {
    let is_volume = |it: &Value| {
        it.member("horizontalProjection").is_some() && it.member("coordinates").is_none()
    };
    match value.member("geometry") {
        Some(Value::List(volumes)) => volumes.iter().any(is_volume),
        other => other.is_some_and(is_volume),
    }
}

fn zone(field: &Field) -> Option<Feature> {
    const KEPT: [&str; 4] = ["name", "identifier", "restriction", "applicability"];
    let volumes = field.open_object(&["geometry"])?.require("geometry")?;
    let geometries = match volumes.value() {
        Value::List(_) => volumes.each(volume)?,
        _ => vec![volume(volumes)?],
    };
    let own = field.value().member("properties").unwrap_or(field.value());
    let properties =
        object(KEPT.into_iter().filter_map(|key| Some((key, own.member(key)?.clone()))));
    let path = Some(field.path()).filter(|it| !it.is_empty()).unwrap_or("the zone".into());
    Some(Feature { geometries, ..Feature::new(Source::Path(path), properties) })
}

fn volume(field: Field) -> Option<Value> {
    const LIMITS: [[&str; 4]; 2] = [
        ["lowerLimit", "lowerVerticalReference", "lower", "lowerReference"],
        ["upperLimit", "upperVerticalReference", "upper", "upperReference"],
    ];
    const REFERENCES: &[(&str, &str)] = &[("AGL", "AGL"), ("AMSL", "AMSL"), ("WGS84", "WGS84")];
    let volume = field.open_object(&[
        "horizontalProjection",
        "uomDimensions",
        "lowerLimit",
        "lowerVerticalReference",
        "upperLimit",
        "upperVerticalReference",
    ])?;
    let mut layer = Vec::new();
    for [limit, reference, new_limit, new_reference] in LIMITS {
        if let Some(height) = volume.number(limit, -1e12..=1e12) {
            let reference = volume.keyword(reference, REFERENCES).unwrap_or("AGL");
            layer.extend([(new_limit, number(height)), (new_reference, text(reference))]);
        }
    }
    let outline = outline(&volume.require("horizontalProjection")?)?;
    if layer.is_empty() {
        return Some(outline);
    }
    let unit = volume.keyword("uomDimensions", &[("M", "m"), ("FT", "ft")]).unwrap_or("m");
    Some(with(outline, "layer", with(object(layer), "uom", text(unit))))
}

/// A circle's radius is in meters, whatever the unit of the heights.
fn outline(field: &Field) -> Option<Value> {
    let shape = field.open_object(&["type", "center", "radius", "coordinates"])?;
    let kind = shape.require("type")?.text()?;
    if spells(kind, "Circle") {
        let center = shape.get("coordinates").or_else(|| shape.require("center"))?;
        return Some(circle(center.value().clone(), shape.require("radius")?.value().clone()));
    }
    let kinds = [("Polygon", "Polygon"), ("MultiPolygon", "MultiPolygon"), ("Circle", "Circle")];
    Some(geometry(shape.keyword("type", &kinds)?, shape.require("coordinates")?.value().clone()))
}

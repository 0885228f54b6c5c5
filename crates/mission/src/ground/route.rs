//! A list of Places, or GeoJSON with one line in it.

use super::PlaceDraft;
use super::geojson::{self, Shapes};
use crate::input::{Field, Value};
use crate::unbuilt;

pub(crate) fn read_route<'a>(field: &Field<'a>) -> Option<Vec<PlaceDraft<'a>>> {
    if matches!(field.value(), Value::List(_)) {
        return field.each(PlaceDraft::read);
    }
    if geojson::is_geojson(field) {
        let shapes = Shapes::read(field)?;
        return match shapes.lines.as_slice() {
            [line] => line.each(|vertex| geojson::position(vertex).map(PlaceDraft::from)),
            _ => shapes.mismatch(field, "exactly one line"),
        };
    }
    match unbuilt::SOURCE.iter().find_map(|name| Some((name, field.value().member(name)?))) {
        Some((name, value)) => {
            field.child(name, value).unbuilt(format_args!("a route from a {name}"))
        }
        None => field.expected("a list of Places, or GeoJSON with one line"),
    }
}

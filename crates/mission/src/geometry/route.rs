//! A list of Places, or GeoJSON with one line in it.

use super::geojson::{self, Form, Shapes};
use super::{PlaceDraft, refuse_file};
use swarmtrack_input::{Field, Value};

pub(crate) fn read_route<'a>(field: &Field<'a>) -> Option<Vec<PlaceDraft<'a>>> {
    if matches!(field.value(), Value::List(_)) {
        return field.each(PlaceDraft::read_waypoint);
    }
    if !geojson::is_geojson(field) {
        refuse_file(field)?;
        return field.expected("a list of Places, or GeoJSON with one line");
    }
    let shapes = Shapes::read(field)?;
    let mut lines = shapes.0.iter().filter(|shape| shape.form == Form::Line);
    let (Some(line), None) = (lines.next(), lines.next()) else {
        return shapes.mismatch(field, "exactly one line");
    };
    match line.coordinates.each(|vertex| line.position(vertex).map(PlaceDraft::from))? {
        places if places.is_empty() => line.coordinates.fail("must have at least one position"),
        places => Some(places),
    }
}

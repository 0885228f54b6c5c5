//! Areas and routes outside any mission, read as far as that needs no origin.

use swarmtrack_input::{self as input, Error, Reading, Value};

use super::area::Repairs;
use super::from_file::{AreaOptions, FromFile};
use super::{Area, AreaDraft, AreaForm, NO_AREA, Outline, in_degrees, read_route};

/// What a zone with `"from_file": true` reads from this GeoJSON, in a form that needs no
/// `from_file`.
pub fn standalone_area(geojson: &Value) -> Result<Reading<Area>, Error> {
    let options =
        AreaOptions { is_zone: true, from_file: Some(FromFile::USUAL), keeps_times: true };
    input::read(geojson, |field| {
        let area = AreaDraft::read(field, &options)?;
        let AreaForm::GeoJson(features) = &area.written else { return Some(area.resolved()) };
        let (mut repairs, mut has_area) = (Repairs::default(), false);
        for draft in features {
            for part in &draft.feature.parts {
                has_area |= match &part.outline {
                    Outline::Polygons(polygons) => {
                        !draft.repair_polygons(polygons, in_degrees, &mut repairs)?.0.is_empty()
                    }
                    Outline::Circle { .. } => true,
                };
            }
        }
        repairs.warn(&area.field);
        if has_area { Some(area.resolved()) } else { area.field.fail(NO_AREA) }
    })
}

/// Checks that this is a route.
pub fn check_route(route: &Value) -> Result<Reading<()>, Error> {
    input::read(route, |field| read_route(&field).map(drop))
}

//! Floors and ceilings from properties and from 3D polygons. The sea is 17 m above the origin.

use super::*;

const NO_FLOOR: f64 = f64::NEG_INFINITY;
const NO_CEILING: f64 = f64::INFINITY;

#[test]
fn the_usual_spellings_are_read_only_with_from_file() {
    let ed269 = json!({"uomDimensions": "FT", "lowerLimit": 1000, "lowerVerticalReference": "AGL", "upperLimit": 2000, "upperVerticalReference": "AMSL"});
    let table = "<table><tr><th>Floor</th><td>1000 ft AGL</td></tr><tr><th>Ceiling</th><td><b>2000</b> ft MSL</td></tr></table>";
    let cases = [
        ed269.clone(),
        json!({"geometry": ed269}),
        json!({"geometry": [ed269]}),
        json!({"geometry": ed269.to_string()}),
        json!({"LOWER_VAL": "1000", "LOWER_UOM": "FT", "LOWER_CODE": "SFC", "UPPER_VAL": 2000, "UPPER_UOM": "FT", "UPPER_CODE": "MSL"}),
        json!({"lowerLimit": {"value": 1000, "unit": 1, "referenceDatum": 0}, "upperLimit": {"value": 20, "unit": 6.0, "referenceDatum": 2}}),
        json!({"base": "1000ft AGL", "top": "FL20"}),
        json!({"min_alt_agl_m": 304.8, "maxAltitudeFtMsl": 2000}),
        json!({"description": table}),
        json!({"description": "Class: D<br/><b>Bottom:</b> 1000 ft GND\nTop: FL 20"}),
    ];
    for properties in cases {
        let file = features([(polygon(), properties)]);
        let read = plan(zone_from_file(json!(true)), &file).unwrap();
        assert_eq!(heights(&read), [[305.0, 627.0]], "{file}");
        assert_eq!(read.warnings.len(), 1, "only that there is no terrain: {:?}", read.warnings);
        let unread = plan(zone(), &file).unwrap();
        assert_eq!(heights(&unread), [[NO_FLOOR, NO_CEILING]]);
        assert_warned(&unread, &["look like heights", "from_file"]);
    }
}

#[test]
fn what_is_not_clearly_a_height_never_narrows_a_zone() {
    for (properties, warned_of) in [
        (json!({"lower": "GND", "upper": "UNL"}), None),
        (json!({"left": 1, "top": 47.2, "bottom": 47.1, "max_level": 12, "alt_name": "B"}), None),
        (json!({"lower": 0, "upper": 0}), Some("\"upper\"")),
        (json!({"ceiling": "1,500 ft"}), Some("\"ceiling\"")),
        (json!({"elevation": 430}), Some("\"elevation\"")),
        (json!({"volumes": [{"upper": 50}, {"upper": 900}]}), Some("\"volumes.upper\"")),
    ] {
        let plan = plan(zone_from_file(json!(true)), features([(polygon(), properties)])).unwrap();
        assert_eq!(heights(&plan), [[NO_FLOOR, NO_CEILING]]);
        let unread = plan.warnings.iter().find(|it| it.contains("were not read"));
        assert_eq!(unread.is_some(), warned_of.is_some(), "{:?}", plan.warnings);
        assert!(unread.zip(warned_of).is_none_or(|(warning, key)| warning.contains(key)));
    }
}

#[test]
fn a_missing_unit_is_told_and_properties_can_be_named() {
    let file = features([(polygon(), json!({"SITE": "Field", "ceiling": 100, "TOP_QQ": 300}))]);
    let guessed = plan(zone_from_file(json!(true)), &file).unwrap();
    assert_eq!(heights(&guessed), [[NO_FLOOR, 100.0]]);
    assert_warned(&guessed, &["\"ceiling\"", "from_file.unit"]);
    let named = json!({"name": "site", "ceiling": "TOP_QQ", "unit": "ft", "reference": "AMSL"});
    let named = plan(zone_from_file(named), &file).unwrap();
    assert_eq!((heights(&named), names(&named)), (vec![[NO_FLOOR, 109.0]], vec!["Field"]));
    assert_eq!(named.warnings, [""; 0]);
    assert_refused(
        plan(zone_from_file(json!({"floor": "LOW"})), &file),
        "\"LOW\", which from_file names; it has \"SITE\"",
    );
}

#[test]
fn a_facility_maps_ceiling_is_where_its_zone_begins() {
    let cell = |feet| (polygon(), json!({"CEILING": feet, "UNIT": "Feet", "APT1_LAANC": 1}));
    let plan = plan(zone_from_file(json!(true)), features([cell(0), cell(200)])).unwrap();
    assert_eq!(heights(&plan), [[NO_FLOOR, NO_CEILING], [61.0, NO_CEILING]]);
    assert_warned(&plan, &["FAA facility map"]);
}

fn face(settings: &str, corners: impl IntoIterator<Item = ([f64; 2], f64)>) -> String {
    let tuples: String =
        corners.into_iter().map(|([lon, lat], up)| format!("{lon},{lat},{up} ")).collect();
    format!(
        "<Polygon>{settings}<outerBoundaryIs><LinearRing><coordinates>{tuples}</coordinates></LinearRing></outerBoundaryIs></Polygon>"
    )
}

const ABOVE_GROUND: &str = "<altitudeMode>relativeToGround</altitudeMode>";
const ABSOLUTE: &str = "<altitudeMode>absolute</altitudeMode>";

fn level(settings: &str, up_m: f64) -> String {
    face(settings, RING.map(|corner| (corner, up_m)))
}

fn walls(low_m: f64, high_m: f64) -> String {
    let wall = |it: &[[f64; 2]]| {
        face(ABOVE_GROUND, [(it[0], low_m), (it[1], low_m), (it[1], high_m), (it[0], high_m)])
    };
    RING.windows(2).map(wall).collect()
}

fn solid(faces: &str) -> String {
    format!("<Placemark><MultiGeometry>{faces}</MultiGeometry></Placemark>")
}

#[test]
fn a_solid_gives_its_lid_and_its_base() {
    let beside = face(ABOVE_GROUND, RING.map(|[lon, lat]| ([lon + 0.002, lat], 500.0)));
    for (faces, expected) in [
        (level(&format!("<extrude>1</extrude>{ABSOLUTE}"), 90.0), vec![[NO_FLOOR, 107.0]]),
        (level(ABOVE_GROUND, 600.0) + &level(ABSOLUTE, 900.0), vec![[600.0, 917.0]]),
        (level("", 0.0) + &level(ABOVE_GROUND, 90.0), vec![[NO_FLOOR, 90.0]]),
        (walls(600.0, 900.0) + &level(ABOVE_GROUND, 900.0), vec![[600.0, 900.0]]),
        (level(ABOVE_GROUND, 600.0) + &walls(600.0, 900.0), vec![[600.0, 900.0]]),
        (level(ABOVE_GROUND, 90.0) + &beside, vec![[NO_FLOOR, 90.0], [NO_FLOOR, 500.0]]),
        (level("<altitudeMode>clampToGround</altitudeMode>", 90.0), vec![[NO_FLOOR, NO_CEILING]]),
    ] {
        let plan = plan(zone_from_file(json!(true)), solid(&faces)).unwrap();
        assert_eq!(heights(&plan), expected, "{faces}");
        assert!(plan.warnings.iter().all(|it| it.contains("no terrain")), "{:?}", plan.warnings);
    }
    let draped = face(ABSOLUTE, RING.into_iter().zip([430.0, 445.0, 460.0, 440.0, 430.0]));
    let plan = plan(zone_from_file(json!(true)), solid(&draped)).unwrap();
    assert_eq!(heights(&plan), [[NO_FLOOR, NO_CEILING]]);
    assert_warned(&plan, &["sloping"]);
}

#[test]
fn geojsons_third_coordinate_is_a_lid_above_the_ellipsoid_unless_properties_say_more() {
    let lid = json!({"type": "Polygon", "coordinates": [RING.map(|[lon, lat]| [lon, lat, 300.0])]});
    let file = features(
        [
            json!({}),
            json!({"altitudeMode": "absolute"}),
            json!({"floor_m": 100}),
            json!({"ceiling_m": 90}),
        ]
        .map(|properties| (lid.clone(), properties)),
    );
    let expected = [[NO_FLOOR, 300.0], [NO_FLOOR, 317.0], [100.0, 300.0], [NO_FLOOR, 90.0]];
    assert_eq!(heights(&plan(zone_from_file(json!(true)), file).unwrap()), expected);
}

#[test]
fn without_from_file_a_solid_keeps_its_footprint_and_its_walls_get_one_warning() {
    let one = solid(&(level(ABOVE_GROUND, 900.0) + &walls(600.0, 900.0)));
    let plan = plan(zone(), format!("<kml>{}</kml>", one.repeat(200))).unwrap();
    assert_eq!(heights(&plan), [[NO_FLOOR, NO_CEILING]; 200]);
    assert_warned(&plan, &["200 polygons", "and 195 more"]);
    assert_warned(&plan, &["3D", "from_file"]);
    assert_eq!(plan.warnings.len(), 2);
}

#[test]
fn a_floor_above_the_sea_is_told_while_the_origin_has_no_height() {
    let file = features([(polygon(), json!({"lower": "450 m AMSL", "upper": "900 m AMSL"}))]);
    let mut fields = zone_from_file(json!(true));
    assert_warned(&plan(fields.clone(), &file).unwrap(), &["origin.alt_m"]);
    fields["origin"] = json!({"lat": 0, "lon": 0, "alt_m": 400, "alt_ref": "msl"});
    let plan = plan(fields, &file).unwrap();
    assert_eq!((heights(&plan), plan.warnings.len()), (vec![[50.0, 500.0]], 0));
}

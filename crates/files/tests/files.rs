//! Files as a mission names them, followed through to its plan.

use std::fs;
use std::time::UNIX_EPOCH;

use serde_json::{Value as Json, json};
use swarmtrack_input as input;
use swarmtrack_mission::{Defaults, Error, Plan};
use swarmtrack_model::Thing;

const KML: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<k:kml xmlns:k="http://www.opengis.net/kml/2.2" xmlns:gx="http://www.google.com/kml/ext/2.2"><k:Folder>
<k:Placemark><k:name>Caf&#233; &amp; <![CDATA[<Park>]]></k:name><k:MultiGeometry><k:Polygon>
  <k:innerBoundaryIs><k:LinearRing><k:coordinates>0.004,0.001 0.005,0.001 0.005,0.002</k:coordinates></k:LinearRing></k:innerBoundaryIs>
  <k:outerBoundaryIs><k:LinearRing><k:coordinates>
    0.003, 0, 0  0.006,0,0
    0.006,0.003,0	0.003,0.003,0</k:coordinates></k:LinearRing></k:outerBoundaryIs>
</k:Polygon></k:MultiGeometry></k:Placemark>
<k:Placemark><k:name>Sea</k:name><k:LineString><k:altitudeMode>absolute</k:altitudeMode>
  <k:coordinates>0,0,50 0.001,0,60</k:coordinates></k:LineString></k:Placemark>
<k:Placemark><k:name>Ground</k:name><gx:Track><k:altitudeMode>relativeToGround</k:altitudeMode>
  <gx:coord>0 0 50</gx:coord><gx:coord>0.001 0 60</gx:coord></gx:Track></k:Placemark>
<k:Placemark><k:name>Drawn</k:name><k:LineString><k:coordinates>0,0,9 0.001,0,9</k:coordinates></k:LineString></k:Placemark>
</k:Folder></k:kml>"#;

/// Plans a mission on the equator, beside a file `f` with these contents.
fn plan(mut fields: Json, contents: impl AsRef<[u8]>) -> Result<Plan, Error> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("f"), contents).unwrap();
    fields["origin"] = json!({"lat": 0, "lon": 0});
    let read = |text: String| input::parse(text.as_bytes(), None);
    let tree = swarmtrack_files::inline(read(fields.to_string())?, folder.path())?;
    let first = Plan::new(&tree, Defaults::finite(UNIX_EPOCH))?;
    let again = Plan::new(&read(json!(first.mission).to_string())?, Defaults::finite(UNIX_EPOCH))?;
    assert_eq!((&again.scenario, &again.commands), (&first.scenario, &first.commands));
    Ok(first)
}

fn zone() -> Json {
    json!({"zones": [{"area": {"file": "f"}}]})
}

fn route(name: Option<&str>) -> Json {
    json!({"flocks": [{"route": {"file": "f", "name": name}}]})
}

/// East and up of each waypoint, in whole meters.
fn waypoints(plan: &Plan) -> Vec<[f64; 2]> {
    plan.scenario.flocks[0].route.iter().map(|at| [at.x.round(), at.z.round()]).collect()
}

#[test]
fn a_kml_polygon_keeps_its_name_and_its_hole_in_any_encoding() {
    let utf16: Vec<u8> =
        format!("\u{feff}{KML}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1 = KML.replace("&#233;", "é").chars().map(|it| it as u8).collect();
    for bytes in [KML.into(), format!("\u{feff}{KML}").into_bytes(), utf16, latin1] {
        let plan = plan(zone(), bytes).unwrap();
        let [Thing::Zone(zone)] = &plan.scenario.things[..] else { panic!("expected one zone") };
        let inside =
            [300.0, 400.0, 540.0].map(|east_m| zone.region.contains([east_m, 130.0].into()));
        assert_eq!((&*zone.name, inside), ("Café & <Park>", [false, true, false]));
    }
}

#[test]
fn a_kml_line_is_chosen_by_name_and_its_heights_follow_its_altitude_mode() {
    // The sea is 17 m above the ellipsoid here.
    for (name, heights_m) in [("Sea", [67.0, 77.0]), ("Ground", [50.0, 60.0]), ("Drawn", [75.0; 2])]
    {
        let plan = plan(route(Some(name)), KML).unwrap();
        assert_eq!(waypoints(&plan), [[0.0, heights_m[0]], [111.0, heights_m[1]]], "{name}");
    }
    let message = plan(route(None), KML).unwrap_err().to_string();
    assert!(
        message.contains("3 lines") && message.contains(r#""Sea", "Ground", "Drawn""#),
        "{message}"
    );
}

#[test]
fn gpx_gives_its_route_or_its_track_or_else_its_waypoints() {
    let points =
        |tag| [0.0, 0.001].map(|lon| format!("<{tag} lon='{lon}' lat='0'><ele>40</ele></{tag}>"));
    let bodies = [
        format!("<wpt lon='9' lat='9'/><rte>{}</rte>", points("rtept").concat()),
        format!("<trk><trkseg>{}</trkseg></trk>", points("trkpt").join("</trkseg><trkseg>")),
        points("wpt").concat(),
    ];
    for body in bodies {
        let plan = plan(route(None), format!("<gpx>{body}</gpx>")).unwrap();
        assert_eq!(waypoints(&plan), [[0.0, 57.0], [111.0, 57.0]], "{body}");
    }
}

#[test]
fn xml_is_read_in_any_letter_case_and_what_is_ambiguous_is_refused() {
    let kml = KML.to_uppercase().replace("<![CDATA[<PARK>]]>", "");
    assert_eq!(waypoints(&plan(route(Some("GROUND")), kml).unwrap()), [[0.0, 50.0], [111.0, 60.0]]);
    let gpx = |point| {
        plan(
            route(None),
            format!("<GPX><Rte><RtePt lat='0' lon='0'/>\n<RtePt {point}/></Rte></GPX>"),
        )
    };
    assert_eq!(waypoints(&gpx("Lat='0' Longitude='0.001'").unwrap())[1], [111.0, 75.0]);
    for (point, words) in [
        ("lat='0,001' lon='0'", "RtePt 2: \"0,001\" is not a number; write a decimal point"),
        ("lat='0' lon='0' lat='1'", "line 2: lat is a duplicate"),
    ] {
        let message = gpx(point).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn a_file_stands_for_any_area_but_not_in_the_users_properties() {
    let ring = json!([[-0.01, -0.01], [0.01, -0.01], [0.01, 0.01], [-0.01, 0.01]]);
    let (file, own) = (json!({"file": "f"}), json!({"area": {"file": "mine"}}));
    let fields = json!({
        "airspace": {"boundary": file},
        "flocks": [{"start": file, "properties": own}],
        "commands": [{"at_s": 1, "do": "add", "zone": {"area": file}}],
    });
    let geojson = format!("\u{feff}{}", json!({"type": "Polygon", "coordinates": [ring]}));
    let plan = plan(fields, geojson).unwrap();
    assert!(plan.scenario.airspace.boundary.is_some());
    assert_eq!(plan.mission.flocks[0].properties, Some(own));
}

#[test]
fn a_file_that_is_of_no_use_is_refused_by_its_name() {
    let ring = |text| {
        format!(
            "<kml><Placemark><LinearRing><coordinates>{text}</coordinates></LinearRing></Placemark></kml>"
        )
    };
    let entity =
        format!(r#"<!DOCTYPE kml [<!ENTITY a "1,1 1,1"><!ENTITY b "&a; &a;">]>{}"#, ring("&b;"));
    let cases = [
        (String::new(), "is not GeoJSON, KML or GPX"),
        (json!({"type": "Point", "coordinates": [0, 0]}).to_string(), "no polygon"),
        ("PK\u{3}\u{4}".into(), "unzip"),
        ("<html><body/></html>".into(), "opens with <html>"),
        (KML[..KML.find("0.003, 0").unwrap()].into(), "broken XML at line 6"),
        ("<kml>".repeat(100_000), "more than 64 levels"),
        (ring("1.3,103.8 1.4,103.8 1.4,103.9"), "swapped"),
        (ring("103,8,1,3 103,9,1,3"), "decimal points"),
        (entity, "\"&b;\" must be lon,lat"),
    ];
    for (contents, words) in cases {
        let message = plan(zone(), contents).unwrap_err().to_string();
        assert!(
            message.starts_with("zones[0].area.file: ") && message.contains("f: "),
            "{message}"
        );
        assert!(message.contains(words), "{message}");
    }
    let missing = plan(json!({"zones": [{"area": {"file": "absent.kml"}}]}), "").unwrap_err();
    assert!(missing.to_string().contains("absent.kml: cannot be read"));
}

#[test]
fn xml_may_nest_64_levels_but_no_more() {
    let nested = |levels: usize| {
        let line = "<Placemark><LineString><coordinates>0,0 0.001,0</coordinates></LineString></Placemark>";
        let text = ["<Folder>".repeat(levels - 3), line.into(), "</Folder>".repeat(levels - 3)];
        plan(route(None), text.concat())
    };
    assert_eq!(waypoints(&nested(64).unwrap()).len(), 2);
    assert!(nested(65).unwrap_err().to_string().contains("more than 64 levels"));
}

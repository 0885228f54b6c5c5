//! KML, KMZ and GPX.

use super::*;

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
    let apart = KML.replace("0,0,9 0.001,0,9", "1,0,9 1.001,0,9");
    let message = plan(route(None), apart).unwrap_err().to_string();
    assert!(message.contains(r#"0 ("Sea"), 1 ("Ground"), 2 ("Drawn")"#), "{message}");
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
        (
            "lat='0,001' lon='0'",
            "rtept at line 2: \"0,001\" is not a number; write a decimal point",
        ),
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
        (String::new(), "is empty"),
        (json!({"type": "Point", "coordinates": [0, 0]}).to_string(), "no polygon"),
        ("PK\u{3}\u{4}".into(), "zip archive that cannot be read"),
        ("<html><body/></html>".into(), "opens with <html>"),
        (KML[..KML.find("0.003, 0").unwrap()].into(), "broken XML at line 6"),
        ("<kml>".repeat(100_000), "more than 64 levels"),
        (ring("1.3,103.8 1.4,103.8 1.4,103.9"), "swapped"),
        (ring("103,8,1,3 103,9,1,3"), "decimal points"),
        (ring("103.8,1.3,0,7 103.9,1.3,0,7"), "must be lon,lat or lon,lat,height"),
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

fn placemark(geometry: &str) -> String {
    format!("<kml><Placemark><name>Field</name>{geometry}</Placemark></kml>")
}

const TRIANGLE: &str =
    "<LinearRing><coordinates>0.003,0 0.004,0 0.004,0.001</coordinates></LinearRing>";

#[test]
fn a_declared_code_page_is_used() {
    for (label, bytes, name) in [
        ("windows-1251", &b"\xc7\xee\xed\xe0"[..], "Зона"),
        ("ISO-8859-2", b"\xa3\xf3d\xbc", "Łódź"),
        ("Shift_JIS", b"\x93\x8c\x8b\x9e", "東京"),
        ("UTF-8", b"Caf\xe9", "Café"),
    ] {
        let text = format!("<?xml version='1.0' encoding='{label}'?>{}", placemark(TRIANGLE));
        let (before, after) = text.split_once("Field").unwrap();
        let plan = plan(zone(), [before.as_bytes(), bytes, after.as_bytes()].concat()).unwrap();
        assert_eq!(names(&plan), [name]);
    }
}

#[test]
fn commas_between_positions_are_read_with_or_without_heights() {
    for (text, up_m) in
        [("0.001,0,0.002,0,0.003,0", 75.0), ("0.001,0,50, 0.002,0,50,\n0.003,0,50,", 50.0)]
    {
        let line = format!(
            "<LineString><altitudeMode>relativeToGround</altitudeMode><coordinates>{text}</coordinates></LineString>"
        );
        let plan = plan(route(None), placemark(&line)).unwrap();
        assert_eq!(waypoints(&plan), [111.0, 223.0, 334.0].map(|east_m| [east_m, up_m]), "{text}");
    }
}

#[test]
fn a_kmz_gives_its_main_document_and_no_link_is_followed() {
    let link = "<NetworkLink><Link><href>more/other.kml</href></Link></NetworkLink></kml>";
    let main = placemark(TRIANGLE).replace("</kml>", link);
    let other = placemark(TRIANGLE).replace("Field", "Other");
    let entries =
        [("__MACOSX/._doc.kml", "junk"), ("more/other.kml", &*other), ("doc.kml", &*main)];
    let linked = plan(zone(), zipped(&entries)).unwrap();
    assert_eq!(names(&linked), ["Field"]);
    assert_warned(&linked, &["zones[0].area.file: ", "never followed", "more/other.kml"]);
    assert_warned(&linked, &["only \"doc.kml\" is read", "more/other.kml"]);
    assert_refused(plan(zone(), format!("<kml>{link}")), "NetworkLink is never followed");
}

fn gpx(tracks: &[&[f64]]) -> String {
    let point = |lon: &f64| format!("<trkpt lat='0' lon='{lon}'/>\n");
    let track = |lons: &&[f64]| {
        format!("<trk><trkseg>\n{}</trkseg></trk>", lons.iter().map(point).collect::<String>())
    };
    format!("<gpx>{}</gpx>", tracks.iter().map(track).collect::<String>())
}

#[test]
fn lines_that_touch_are_joined_in_any_order_and_others_are_chosen_by_index() {
    let east = |plan: Plan| waypoints(&plan).iter().map(|it| it[0]).collect::<Vec<_>>();
    let touching = gpx(&[&[0.002, 0.003], &[0.004, 0.003], &[0.001, 0.002]]);
    assert_eq!(east(plan(route(None), touching).unwrap()), [111.0, 223.0, 334.0, 445.0]);
    let apart = [[0.001, 0.002], [0.003, 0.004]];
    let as_geojson = json!({"type": "MultiLineString", "coordinates": apart.map(|line| line.map(|lon| [lon, 0.0]))});
    let chosen = |index| json!({"flocks": [{"route": {"file": "f", "index": index}}]});
    for file in [gpx(&[&apart[0], &apart[1]]), as_geojson.to_string()] {
        assert_eq!(east(plan(chosen(1), &file).unwrap()), [334.0, 445.0]);
        assert_refused(plan(chosen(2), &file), "no line with the index 2");
        assert_refused(plan(route(None), &file), "2 lines that do not touch");
    }
}

#[test]
fn points_with_no_fix_are_skipped_by_their_lines() {
    let file = "<gpx><trk><trkseg>
        <trkpt lat='0' lon='0'/>
        <trkpt lat='47' lon='8.001'/>
        <trkpt lat='12' lon='3'><fix>none</fix></trkpt>
        <trkpt lat='NaN' lon='NaN'/>
        <trkpt lat='47' lon='8.002'/></trkseg></trk></gpx>";
    let mut fields = route(None);
    fields["origin"] = json!({"lat": 47, "lon": 8});
    let plan = plan(fields, file).unwrap();
    assert_eq!(waypoints(&plan), [[76.0, 75.0], [152.0, 75.0]]);
    assert_warned(&plan, &["no fix", "line 2", "line 4", "line 5"]);
}

#[test]
fn a_refused_waypoint_is_named_by_its_own_line() {
    let mut fields = route(None);
    fields["zones"] = json!([{"name": "park", "area": {"center": [0.003, 0], "radius_m": 50}}]);
    let Err(Error::Invalid(problems)) = plan(fields, gpx(&[&[0.001, 0.003]])) else { panic!() };
    assert_eq!(problems[0].path, "flocks[0].route.file");
    assert!(problems[0].message.contains("f: trkpt at line 3: is inside the no-fly zone \"park\""));
}

//! Formats that are not read, and the bounds on archives.

use super::*;

#[test]
fn a_known_format_is_refused_by_its_name() {
    let cases: [(Vec<u8>, &str); 12] = [
        (b"* Notes\nAC R\nAN Field\nV X=47:00:07 N 008:00:07 E\nDC 2\n".into(), "is OpenAir"),
        (b"<?xml version='1.0'?><message:AIXMBasicMessage><a>".into(), "is AIXM"),
        (b"<wfs:FeatureCollection></wfs:FeatureCollection>".into(), "is GML"),
        (b"\0\0\x27\x0a\0\0".into(), "is a Shapefile; convert it with `ogr2ogr"),
        (zipped(&[("zones.dbf", ""), ("zones.SHP", "")]), "is a Shapefile"),
        (b"SQLite format 3\0".into(), "is a GeoPackage"),
        (zipped(&[("xl/workbook.xml", "")]), "save it as CSV"),
        (zipped(&[("photo.jpg", "")]), "\"photo.jpg\""),
        (br#"{"type": "Topology"}"#.into(), "is TopoJSON"),
        (
            br#"{"features": [{"attributes": {}, "geometry": {"rings": []}}]}"#.into(),
            "is Esri JSON",
        ),
        (br#"{"error": "not found"}"#.into(), "is JSON, but not GeoJSON"),
        (b"<!DOCTYPE html><html><meta charset=utf-8></head>".into(), "web page"),
    ];
    for (bytes, words) in cases {
        assert_refused(plan(zone(), bytes), words);
    }
}

#[test]
fn an_archive_may_reach_its_limits_but_not_pass_them() {
    let text = polygon().to_string() + &" ".repeat(100_000);
    let import = |entries: &[(&str, &str)], most: usize| {
        let outcome = swarmtrack_files::import(
            &zipped(entries),
            &input::Value::Object(Vec::new()),
            most as u64,
        );
        outcome.map(|it| it.format).map_err(|error| error.to_string())
    };
    assert_eq!(import(&[("a.geojson", &text)], text.len()), Ok("geojson"));
    assert!(
        import(&[("a.geojson", &text)], text.len() - 1).unwrap_err().contains("unpacks to more")
    );
    let names: Vec<_> = (0..10_000).map(|number| format!("{number}.png")).collect();
    let mut entries: Vec<_> = names.iter().map(|name| (&**name, "")).collect();
    entries.push(("a.geojson", &text));
    assert_eq!(import(&entries[1..], text.len()), Ok("geojson"));
    assert!(import(&entries, text.len()).unwrap_err().contains("10001 entries"));
}

//! Formats that are recognized but not read. Each is refused by its name, with a way to convert it.

use swarmtrack_input::Value;

use crate::tree::{is_a, items};

pub const SHAPEFILE: &str =
    "is a Shapefile; convert it with `ogr2ogr -t_srs EPSG:4326 zones.geojson FILE.shp`";
pub const GEOPACKAGE: &str =
    "is a GeoPackage; convert it with `ogr2ogr -t_srs EPSG:4326 zones.geojson FILE LAYER`";
pub const WORKBOOK: &str = "is a spreadsheet's workbook; save it as CSV";

fn with_ogr2ogr(format: &str) -> String {
    format!("is {format}; convert it with `ogr2ogr -t_srs EPSG:4326 zones.geojson FILE`")
}

pub fn refuse_binary(bytes: &[u8]) -> Result<(), String> {
    const SIGNATURES: [(&[u8], &str); 7] = [
        (b"\0\0\x27\x0a", SHAPEFILE),
        (b"SQLite format 3\0", GEOPACKAGE),
        (b"\xd0\xcf\x11\xe0", WORKBOOK),
        (b"PAR1\x15", "is Parquet; save its zones as GeoJSON, or its route as CSV"),
        (b"\x1f\x8b", "is compressed with gzip; unpack it first"),
        (b"PK\x03\x04", "is an archive inside an archive; unpack it first"),
        (b"%PDF", "is a PDF, which holds no outlines to read; look for a GeoJSON or KML download"),
    ];
    let found = SIGNATURES.iter().find(|(signature, _)| bytes.starts_with(signature));
    found.map_or(Ok(()), |(_, why)| Err((*why).into()))
}

/// It looks only at the first element, since these files can be large, or not XML at all.
pub fn refuse_markup(text: &str) -> Result<(), String> {
    let mut reader = quick_xml::Reader::from_str(text);
    let root = loop {
        match reader.read_event() {
            Ok(quick_xml::events::Event::Start(tag)) => {
                break tag.local_name().as_ref().to_ascii_lowercase();
            }
            Ok(quick_xml::events::Event::Eof) | Err(_) => return Ok(()),
            Ok(_) => {}
        }
    };
    match &*root {
        "html" => {
            Err("opens with <html>, so it is a web page; download the file that it shows".into())
        }
        "featurecollection" => Err(with_ogr2ogr("GML")),
        aixm if aixm.starts_with("aixm") || aixm.starts_with("ofmx") => Err(
            "is AIXM; convert its airspaces to GeoJSON, for example in QGIS, or ask its publisher \
             for ED-318"
                .into(),
        ),
        _ => Ok(()),
    }
}

pub fn refuse_json(tree: &Value) -> Result<(), String> {
    let has_attributes = |feature: &Value| feature.member("attributes").is_some();
    if is_a(tree, "Topology") {
        Err(with_ogr2ogr("TopoJSON"))
    } else if tree.member("type").is_none() && items(tree, "features").iter().any(has_attributes) {
        Err(with_ogr2ogr("Esri JSON") + ", or ask the service for f=geojson")
    } else {
        Ok(())
    }
}

pub fn refuse_openair(text: &str) -> Result<(), String> {
    let has = |records: &[&str]| {
        text.lines().any(|line| records.iter().any(|it| line.trim_start().starts_with(it)))
    };
    if has(&["AC "]) && has(&["DP ", "DC ", "V X"]) {
        return Err("is OpenAir; convert it to GeoJSON or KML with an airspace converter, or \
                    download the same airspaces from openAIP as GeoJSON"
            .into());
    }
    Ok(())
}

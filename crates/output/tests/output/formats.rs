//! CSV, CZML, KML and Remote ID, each held to the GeoJSON of the same flight.

use glam::DVec3;
use serde_json::{Value, json};
use swarmtrack_model::{FlockSpec, Property, Provenance};
use swarmtrack_output::{Altitude, Field, Format, Geometry, Options};

use crate::flight::{Flight, SINGAPORE, START_MS, spec, vertices, wander};

type Track = (String, Vec<(f64, DVec3)>);

const NAMES: [&str; 7] =
    ["鳥 🦅 طائر", "<b>&amp;]]>", "a,\"b\"\r\nc", "=1+1", " @SUM(A1)", "'quoted", "document"];

fn options(format: Format) -> Options {
    Options { format, ..Options::default() }
}

/// Drones come and go, and one is in a single sample.
fn awkward_flight() -> Flight {
    let named = FlockSpec {
        ids: Some(NAMES.map(String::from).into()),
        properties_json: Some(r#"{"note":"<&>"}"#.into()),
        ..spec("-west", 7, 1)
    };
    let stay = |drone: usize| [0..12, 3..9, 5..6][drone % 3].clone();
    Flight::of(SINGAPORE, &[named, spec("b", 2, 2)], 12, stay, wander)
}

fn geojson_tracks(flight: &Flight, options: Options) -> Vec<Track> {
    let track = |it: &Value| (it["properties"]["drone"].as_str().unwrap().into(), vertices(it));
    flight.features(&Options { format: Format::GeoJson, ..options }).iter().map(track).collect()
}

fn seconds(time: &str) -> f64 {
    (time.parse::<jiff::Timestamp>().unwrap().as_millisecond() - START_MS) as f64 / 1e3
}

fn czml_tracks(text: &str) -> Vec<Track> {
    let packets: Vec<Value> = serde_json::from_str(text).unwrap();
    let track = |packet: &Value| {
        assert_eq!(seconds(packet["position"]["epoch"].as_str().unwrap()), 0.0);
        let numbers: Vec<f64> =
            serde_json::from_value(packet["position"]["cartographicDegrees"].clone()).unwrap();
        let track: Vec<_> =
            numbers.chunks(4).map(|it| (it[0], DVec3::from_slice(&it[1..]))).collect();
        let span: Vec<_> =
            packet["availability"].as_str().unwrap().split('/').map(seconds).collect();
        assert_eq!(span, [track[0].0, track[track.len() - 1].0]);
        assert_ne!(packet["id"], "document");
        (packet["name"].as_str().unwrap().into(), track)
    };
    packets[1..].iter().map(track).collect()
}

fn kml_tracks(text: &str) -> Vec<Track> {
    let document = roxmltree::Document::parse(text).unwrap();
    let track = |placemark: roxmltree::Node| {
        let texts = |name: &str| -> Vec<&str> {
            let named = placemark.descendants().filter(|node| node.tag_name().name() == name);
            named.map(|node| node.text().unwrap()).collect()
        };
        let position = |coord: &str| {
            DVec3::from_slice(&coord.split(' ').map(|it| it.parse().unwrap()).collect::<Vec<_>>())
        };
        let (times, coords) = (texts("when"), texts("coord"));
        assert_eq!((times.len(), texts("altitudeMode")), (coords.len(), vec!["absolute"]));
        let track = times.into_iter().map(seconds).zip(coords.into_iter().map(position));
        (texts("name")[0].into(), track.collect())
    };
    document.descendants().filter(|node| node.tag_name().name() == "Placemark").map(track).collect()
}

fn rid_tracks(text: &str) -> Vec<Track> {
    let state = |state: &Value| {
        let position = ["lng", "lat", "alt"].map(|key| state["position"][key].as_f64().unwrap());
        (seconds(state["timestamp"].as_str().unwrap()), position.into())
    };
    let track = |flight: &Value| {
        let states = flight["states"].as_array().unwrap().iter().map(state).collect();
        (flight["flight_details"]["id"].as_str().unwrap().into(), states)
    };
    let collection: Value = serde_json::from_str(text).unwrap();
    collection["flights"].as_array().unwrap().iter().map(track).collect()
}

type Reader = fn(&str) -> Vec<Track>;

const BY_DRONE: [(Format, Altitude, Reader); 3] = [
    (Format::Czml, Altitude::Ellipsoid, czml_tracks),
    (Format::Kml, Altitude::Msl, kml_tracks),
    (Format::Rid, Altitude::Ellipsoid, rid_tracks),
];

fn csv_rows(text: &str) -> Vec<Vec<String>> {
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
}

#[test]
fn each_format_holds_the_same_tracks_in_its_own_datum_whatever_the_memory() {
    let flight = awkward_flight();
    for (format, altitude, read) in BY_DRONE {
        let text = flight.text(&options(format));
        assert_eq!(read(&text), geojson_tracks(&flight, Options { altitude, ..options(format) }));
        for memory_bytes in [1, 700, 9000] {
            assert_eq!(flight.text_within(&options(format), memory_bytes), text, "{format:?}");
        }
    }
}

#[test]
fn a_flight_without_drones_is_still_a_document() {
    for samples in [0, 3] {
        let flight = Flight::of(SINGAPORE, &[spec("a", 1, 1)], samples, |_| 0..0, wander);
        for (format, _, read) in BY_DRONE {
            assert_eq!(read(&flight.text(&options(format))), []);
        }
        assert_eq!(flight.text(&options(Format::Csv)).lines().count(), 1);
    }
}

#[test]
fn a_very_long_track_is_whole_and_may_be_thinned() {
    let flight = Flight::new(SINGAPORE, 1, 40_001, wander);
    for (format, altitude, read) in &BY_DRONE[..2] {
        for tolerance_m in [None, Some(5.0)] {
            let options = Options { tolerance_m, altitude: *altitude, ..options(*format) };
            assert!(read(&flight.text(&options)) == geojson_tracks(&flight, options), "{format:?}");
        }
    }
}

#[test]
fn a_globe_gets_one_track_across_the_antimeridian() {
    let flight = Flight::new((-17.0, 180.0), 1, 100, wander);
    assert!(geojson_tracks(&flight, Options::default()).len() > 1);
    for (format, _, read) in BY_DRONE {
        let lengths: Vec<_> =
            read(&flight.text(&options(format))).iter().map(|it| it.1.len()).collect();
        assert_eq!(lengths, [100]);
    }
}

#[test]
fn the_czml_clock_spans_the_flight() {
    let packets: Value =
        serde_json::from_str(&awkward_flight().text(&options(Format::Czml))).unwrap();
    assert_eq!(
        packets[0]["clock"]["interval"],
        "2027-01-01T00:00:00.000Z/2027-01-01T00:00:11.000Z"
    );
    assert_eq!(packets[1]["properties"]["user"]["object"], json!({"note": "<&>"}));
}

#[test]
fn kml_replaces_what_xml_cannot_hold() {
    let flight = Flight::of(SINGAPORE, &[spec("a\u{1}\u{ffff}", 1, 1)], 2, |_| 0..2, wander);
    assert_eq!(kml_tracks(&flight.text(&options(Format::Kml)))[0].0, "a\u{fffd}\u{fffd}-1");
}

#[test]
fn a_csv_row_is_its_point_and_no_name_is_a_formula() {
    let flight = awkward_flight();
    let asked = Options { fields: vec![Field::ClimbMps], decimals: 9, ..options(Format::Csv) };
    let text = flight.text(&asked);
    assert!(
        text.starts_with("time,seq,drone,flock,lat,lon,alt_m,speed_mps,course_deg,climb_mps\n")
    );
    let points =
        flight.features(&Options { format: Format::NdJson, geometry: Geometry::Points, ..asked });
    let rows = csv_rows(&text);
    assert_eq!(rows.len(), points.len());
    for (row, point) in rows.iter().zip(&points) {
        let (properties, at) = (&point["properties"], &point["geometry"]["coordinates"]);
        for (column, key) in [(0, "time"), (2, "drone"), (3, "flock")] {
            let cell = &row[column];
            assert!(!cell.trim_start().starts_with(['=', '+', '-', '@']), "{cell}");
            assert_eq!(cell.strip_prefix('\'').unwrap_or(cell), properties[key]);
        }
        let numbers = [1, 4, 5, 6, 7, 8, 9].map(|column| row[column].parse::<f64>().ok());
        let [seq, speed, course, climb] =
            ["seq", "speed_mps", "course_deg", "climb_mps"].map(|key| &properties[key]);
        assert_eq!(numbers, [seq, &at[1], &at[0], &at[2], speed, course, climb].map(Value::as_f64));
    }
}

#[test]
fn reports_keep_their_faults_and_their_order_of_delivery() {
    let mut flight = Flight::new(SINGAPORE, 1, 3, wander);
    let truth = geojson_tracks(&flight, Options::default()).remove(0).1;
    let mut provenances =
        [2, 0, 1].map(|seq| Provenance { seq, t_ms: seq * 1000, ..Provenance::default() });
    (provenances[0].skew_ms, provenances[1].is_swapped) = (500, true);
    provenances[2].missing.insert(Property::SpeedMps);
    for (sample, provenance) in flight.samples.iter_mut().zip(provenances) {
        sample.provenance = Some(vec![provenance]);
    }
    let swapped = DVec3::new(truth[1].1.y, truth[1].1.x, truth[1].1.z);
    let expected = [(2.5, truth[0].1), (0.0, swapped), (1.0, truth[2].1)];
    assert_eq!(rid_tracks(&flight.text_within(&options(Format::Rid), 1))[0].1, expected);

    let rows = csv_rows(&flight.text(&options(Format::Csv)));
    let report = |row: &Vec<String>| {
        (seconds(&row[0]), DVec3::from([5, 4, 6].map(|column| row[column].parse::<f64>().unwrap())))
    };
    assert_eq!(rows.iter().map(report).collect::<Vec<_>>(), expected);
    assert_eq!([&rows[0][1], &rows[2][7]], ["2", ""]);
}

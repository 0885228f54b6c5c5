//! EPSG systems, in a build with PROJ and in one without.

use crate::product::{SMALL, Server, json, printed};

/// In Singapore's system: a route from the origin to lat 1.3644, lon 103.9915, and a zone beside it.
const IN_METERS: &str = r#"{"origin": {"lat": 1.3521, "lon": 103.8198}, "duration_s": 1,
    "flocks": [{"size": 1, "route": {"type": "LineString",
        "crs": {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::3414"}},
        "coordinates": [[26495.5349, 37133.8685], [45603.7387, 38494.5140]]}}],
    "zones": [{"area": {"type": "Polygon", "crs": {"properties": {"name": "EPSG:3414"}},
        "coordinates": [[[28001.642, 38744.572], [28100, 38750], [28050, 38900]]]}}]}"#;

#[test]
fn info_says_whether_there_is_proj() {
    let info = json(&Server::start().get("/v1/info").text);
    let features = info["features"].as_array().unwrap();
    assert_eq!(features.contains(&"proj".into()), cfg!(feature = "proj"));
}

#[test]
fn wgs_84_by_its_code_is_the_usual_output() {
    assert_eq!(printed("generate - --crs EPSG:4326", SMALL), printed("generate -", SMALL));
}

#[cfg(not(feature = "proj"))]
#[test]
fn a_build_without_proj_says_how_to_get_it() {
    use crate::product::{refusal, swarmtrack};
    let message = refusal(&mut swarmtrack("generate - --crs EPSG:3414"), SMALL);
    assert!(message.contains("--crs") && message.contains("--features proj"), "{message}");
    let message = refusal(&mut swarmtrack("check -"), IN_METERS);
    assert!(message.contains("route.crs") && message.contains("--features proj"), "{message}");
}

#[cfg(feature = "proj")]
mod with_proj {
    use serde_json::Value;

    use super::IN_METERS;
    use crate::product::{SMALL, Server, json, output_of, printed, refusal, swarmtrack};

    /// Its one drone starts at the origin, which is at 26,495.5349 m east and 37,133.8685 m north.
    const AT_ORIGIN: &str = r#"{"origin": {"lat": 1.3521, "lon": 103.8198}, "duration_s": 2,
        "flocks": [{"size": 1, "start": {"east_m": 0, "north_m": 0, "up_m": 60}}]}"#;

    #[test]
    fn every_geojson_and_csv_is_delivered_in_the_system() {
        let crs = json(r#"{"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::3414"}}"#);
        let start = json("[26495.53, 37133.87, 60.0]");
        let first = |flags: &str| {
            let text = printed(&format!("generate - --crs EPSG:3414 {flags}"), AT_ORIGIN);
            serde_json::Deserializer::from_str(&text).into_iter::<Value>().next().unwrap().unwrap()
        };
        let (lines, line) = (first(""), first("--format ndjson"));
        let point = first("--format ndjson --geometry points");
        assert_eq!([&lines["crs"], &line["crs"], &point["crs"]], [&crs; 3]);
        assert_eq!(lines["features"][0]["geometry"]["coordinates"][0], start);
        assert_eq!(line["geometry"]["coordinates"][0], start);
        assert_eq!(point["geometry"]["coordinates"], start);
        assert_eq!(lines["summary"]["warnings"], json("[]"));

        let table = printed("generate - --crs 3414 --format csv --decimals 8", AT_ORIGIN);
        assert!(table.starts_with("time,seq,drone,flock,y,x,alt_m,"), "{table}");
        assert!(table.contains(",37133.86") && table.contains(",26495.535,60.000,"), "{table}");
    }

    #[test]
    fn a_flight_outside_the_area_of_use_gets_one_warning() {
        let output = output_of(&mut swarmtrack("generate - --crs EPSG:32647"), SMALL);
        let said = String::from_utf8(output.stderr).unwrap();
        assert_eq!(said.matches("outside the area of use of EPSG:32647").count(), 1, "{said}");
        let tracks = json(str::from_utf8(&output.stdout).unwrap());
        assert!(said.contains(tracks["summary"]["warnings"][0].as_str().unwrap()));
    }

    #[test]
    fn routes_and_zones_are_read_in_their_own_system() {
        let report = json(&printed("check -", IN_METERS));
        assert_eq!(report["warnings"], json("[]"));
        let mission = &report["mission"];
        let holds = |part: &Value, degrees: f64| {
            let text = part.to_string();
            let numbers = text.split([',', ':', '[', ']', '}']).flat_map(str::parse::<f64>);
            assert!(numbers.into_iter().any(|it| (it - degrees).abs() < 1e-7), "{degrees}: {text}");
        };
        holds(&mission["flocks"][0]["route"], 103.9915);
        holds(&mission["flocks"][0]["route"], 1.3644);
        // The system's false origin.
        holds(&mission["zones"], 103.0 + 50.0 / 60.0);
        holds(&mission["zones"], 1.0 + 22.0 / 60.0);
    }

    #[test]
    fn input_outside_the_area_of_use_gets_one_warning() {
        let far = IN_METERS.replace("37133.8685", "97133.8685").replace("38494.5140", "98494.5140");
        let warnings = json(&printed("check -", &far))["warnings"].to_string();
        assert_eq!(warnings.matches("area of use of EPSG:3414").count(), 1, "{warnings}");
    }

    #[test]
    fn a_line_is_not_cut_at_the_antimeridian() {
        let fiji = r#"{"lat": -17, "lon": 180, "drones": 8}"#;
        let count = |words| json(&printed(words, fiji))["features"].as_array().unwrap().len();
        assert!(count("generate -") > 8);
        assert_eq!(count("generate - --crs EPSG:3460"), 8);
    }

    #[test]
    fn a_system_that_cannot_serve_is_refused_before_any_output() {
        for (flags, expected) in [
            ("--crs EPSG:999999", "check the code"),
            ("--crs EPSG:4978", "horizontal"),
            ("--crs EPSG:32633", "cannot express"),
            ("--crs EPSG:3414 --format kml", "always in WGS 84"),
        ] {
            let message = refusal(&mut swarmtrack(&format!("generate - {flags}")), SMALL);
            assert!(message.contains("--crs") && message.contains(expected), "{message}");
        }
        let problem = Server::start().post("/v1/tracks?crs=EPSG:32633", SMALL).problem(422);
        assert_eq!(problem["errors"][0]["path"], "crs");
    }
}

use super::*;

#[test]
fn every_bad_field_is_listed_at_once() {
    let flocks = json!([{"size": -3, "speeed_mps": 3}, 7, {"start": at(0.0, 0.0, 500.0)}]);
    let fields = json!({"tick_hz": 7.5, "airspace": {"ceiling_m": 99}, "flocks": flocks});
    let paths: Vec<_> = problems(mission(fields)).into_iter().map(|it| it.path).collect();
    let expected =
        ["tick_hz", "flocks[0].speeed_mps", "flocks[0].size", "flocks[1]", "flocks[2].start.up_m"];
    assert_eq!(paths, expected);
}

#[test]
fn a_flood_of_problems_is_counted_and_long_values_are_cut() {
    let flock = json!({"size": "\u{1b}[2J".repeat(1000)});
    let found = problems(mission(json!({"flocks": vec![flock; 150]})));
    assert_eq!((found.len(), &*found[100].message), (101, "50 more problems are not listed"));
    assert!(found[0].message.len() < 200 && !found[0].message.contains('\u{1b}'));
}

#[test]
fn a_message_names_the_value_and_what_is_allowed() {
    let cases = [
        (json!({"sample_hz": 60}), "sample_hz", "from 0.01 to 50, not 60"),
        (json!({"sample_hz": "NaN"}), "sample_hz", "not \"NaN\""),
        (json!({"sample_hz": "0,5"}), "sample_hz", "decimal comma"),
        (json!({"drones": 1e12}), "drones", "from 0 to 20000000"),
        (json!({"seed": 1e17}), "seed", "whole number"),
        (json!({"version": 2}), "version", "not 2"),
        (json!({"drones": 2, "flocks": []}), "drones", "cannot go with flocks"),
        (json!({"lat": 2}), "lat", "beside origin"),
        (json!({"origin": null}), "origin", "required"),
        (json!({"origin": [1.35, 50]}), "origin", "GeoJSON Point"),
        (json!({"origin": {"lat": 103.8, "lon": 1.3}}), "origin.lat", "swapped"),
        (json!({"origin": {"lat": 1}}), "origin.lon", "required"),
        (json!({"start_time": "2027-01-01 08:00"}), "start_time", "no time zone"),
        (json!({"start_time": "2027-01-01"}), "start_time", "no time zone"),
        (json!({"start_time": "2027-01-01T08:00:00 08:00"}), "start_time", "%2B"),
        (json!({"start_time": "2027-02-30T00:00:00Z"}), "start_time", "a real time"),
        (json!({"start_time": 1_798_761_600_000_u64}), "start_time", "not milliseconds"),
        (json!({"start_time": 20_270_101}), "start_time", "could be a date"),
        (json!({"airspace": {"floor_m": 100, "ceiling_m": 50}}), "airspace", "ceiling_m (50)"),
        (
            json!({"drones": 5000, "airspace": {"radius_m": 20}}),
            "airspace",
            "5000 drones do not fit",
        ),
        (one_flock(json!({"size": 2000, "copies": 10_001})), "flocks", "20002000 drones"),
        (one_flock(json!({"at_end": "lop"})), "flocks[0].at_end", "did you mean loop?"),
        (
            one_flock(json!({"properties": {"a": "x".repeat(20_000)}})),
            "flocks[0].properties",
            "16384",
        ),
        (
            one_flock(json!({"speed_mps": 20, "airframe": {"max_speed_mps": 15}})),
            "flocks[0].speed_mps",
            "max_speed_mps, which is 15",
        ),
        (
            one_flock(json!({"airframe": {"max_accel_mps2": 0.1}})),
            "flocks[0].airframe.max_accel_mps2",
            "at least 0.125",
        ),
    ];
    for (fields, path, words) in cases {
        assert_refused(fields, path, words);
    }
    assert_text_refused("[]", "", "a mission is an object");
    assert_text_refused("{lat: 1,35, lon: 2}", "35", "decimal comma");
}

#[test]
fn a_duplicate_key_is_refused_under_any_spelling() {
    assert_text_refused(r#"{"lat": 1, "lon": 2, "seed": 1, "seed": 2}"#, "seed", "duplicate");
    assert_text_refused("origin: {lat: 1, lon: 2, LNG: 3}", "origin.lon", "duplicate");
    let text = "{lat: 1, lon: 2, flocks: [{properties: {a: 1, a: 2}}]}";
    assert_text_refused(text, "flocks[0].properties.a", "duplicate");
}

#[test]
fn an_unknown_key_suggests_the_near_one() {
    let cases = [
        ("speeed_mps", "speed_mps"),
        ("speed", "speed_mps"),
        ("speed_kmh", "speed_mps"),
        ("headingDeg", "heading_deg"),
        ("szie", "size"),
        ("waypoints", "route"),
    ];
    for (key, near) in cases {
        let hint = format!("did you mean {near}?");
        assert_refused(one_flock(json!({key: 1})), &format!("flocks[0].{key}"), &hint);
    }
    assert_refused(json!({"airspace": {"x": 1}}), "airspace.x", "floor_m, ceiling_m, radius_m");
}

#[test]
fn what_is_not_built_is_refused_by_name() {
    assert_refused(json!({"sectors": 10001}), "sectors", "10000");
}

#[test]
fn a_crs_needs_an_epsg_code() {
    let line = json!({"type": "LineString", "crs": {"properties": {"name": "SVY21"}}});
    assert_refused(one_flock(json!({"route": line})), "flocks[0].route.crs", "such as EPSG:3414");
}

#[test]
fn the_reader_itself_opens_no_file() {
    let file = json!({"file": "Cargo.toml"});
    assert_refused(one_flock(json!({"route": file})), "flocks[0].route.file", "command line");
    assert_refused(one_flock(json!({"start": file})), "flocks[0].start.file", "command line");
    assert_refused(json!({"zones": [{"area": file}]}), "zones[0].area.file", "command line");
}

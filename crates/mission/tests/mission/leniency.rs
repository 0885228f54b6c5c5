use super::*;

const CLEAN: &str = r#"{
  "origin": {"lat": 1.3521, "lon": 103.8198, "alt_m": 20, "alt_ref": "msl"},
  "start_time": "2027-03-01T00:00:00Z",
  "flocks": [{"size": 3, "color": "red", "flockable": false, "at_end": "loop",
              "start": {"center": [103.82, 1.35], "radius_m": 50}}]
}"#;

#[test]
fn other_spellings_leave_no_trace() {
    let time = r#""2027-03-01T00:00:00Z""#;
    let changes = [
        ("\n", "\r\n"),
        ("{\n", "// Marina\n{ /* a test */\n"),
        ("50}}]", "50,},},],"),
        ("1.3521", r#"" 1.3521""#),
        (": 3,", r#": "3","#),
        (": 3,", ": 3.0,"),
        (": 3,", r#": 3e0, "ids": null,"#),
        (r#""lat""#, r#""Latitude""#),
        (r#""lon""#, r#""LNG""#),
        (r#""lon""#, r#""longitude""#),
        ("alt_m", "alt"),
        ("origin", "ORIGIN"),
        ("msl", "MSL"),
        ("loop", "Loop"),
        ("red", "Red"),
        ("color", "colour"),
        ("center", "Centre"),
        ("false", r#""No""#),
        (time, r#""2027-03-01 00:00:00Z""#),
        (time, r#""2027-03-01t00:00:00.000z""#),
        (time, r#""2027-03-01 08:00:00+08:00""#),
        (time, r#""2027-02-28 19:00:00 -0500""#),
        (time, r#""2027-03-01 00:00:00 UTC""#),
        (time, "1803859200"),
        (time, r#""1803859200.0""#),
        (
            r#""lat": 1.3521, "lon": 103.8198, "alt_m": 20"#,
            r#""type": "Point", "coordinates": [103.8198, 1.3521, 20]"#,
        ),
    ];
    let clean = read(CLEAN).unwrap();
    assert_eq!((clean.start_unix_ms, clean.warnings.len()), (1_803_859_200_000, 0));
    for (from, to) in changes {
        assert!(CLEAN.contains(from), "{from}");
        assert_eq!(read(CLEAN.replace(from, to)).as_ref(), Ok(&clean), "{to}");
    }
}

#[test]
fn every_encoding_gives_the_same_mission() {
    let text = CLEAN.replace("red", "红🟥");
    let clean = read(&text).unwrap();
    for marked in [text.clone(), format!("\u{feff}{text}")] {
        let utf16 = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect();
        for bytes in [utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), marked.clone().into_bytes()]
        {
            assert_eq!(read(bytes).as_ref(), Ok(&clean));
        }
    }
}

#[test]
fn yaml_gives_the_same_mission_as_json() {
    let block = "---\n# Marina\norigin: {lat: 1.3521, lon: 103.8198, alt_m: +20, alt_ref: msl}\n\
                 start_time: 2027-03-01 00:00:00Z\nflocks:\n- size: 3\n  color: 'red'\n  flockable: no\n  \
                 at_end: loop\n  start:\n    center: [103.82, 1.35]\n    radius_m: 5e1\n---\n";
    for text in [block.into(), block.replace('\n', "\r\n"), CLEAN.replace('"', "")] {
        assert_eq!(read(&text), read(CLEAN), "{text}");
    }
}

#[test]
fn a_yaml_mapping_overrides_what_it_merges() {
    let text = "lat: 1\nlon: 2\nflocks:\n- &a {name: a, size: 4, speed_mps: 9}\n- {<<: *a, name: b, size: 7}";
    let b = &read(text).unwrap().scenario.flocks[1];
    assert_eq!((&*b.name, b.size, b.speed_mps), ("b", 7, 9.0));
}

#[test]
fn ids_and_seeds_keep_every_digit() {
    let text =
        "{lat: 1, lon: 2, seed: 18446744073709551615, flocks: [{ids: [007, 1e3, 1.50, no]}]}";
    let scenario = read(text).unwrap().scenario;
    assert_eq!(scenario.seed, u64::MAX);
    assert_eq!(scenario.flocks[0].ids.as_deref().unwrap(), ["007", "1e3", "1.50", "no"]);
}

#[test]
fn properties_are_carried_as_written() {
    let properties =
        r#"{"Z":"3","z":null,"colour":[1.5,true,{"n":18446744073709551615}],"a":"\"\n"}"#;
    let plan = read(format!(r#"{{"lat":1,"lon":2,"flocks":[{{"properties":{properties}}}]}}"#));
    assert_eq!(plan.unwrap().scenario.flocks[0].properties_json.as_deref(), Some(properties));
}

#[test]
fn a_start_time_finer_than_a_millisecond_is_cut_with_a_warning() {
    let plan = plan(json!({"start_time": "2027-01-01T00:00:00.123456+00:00"}));
    assert_eq!(plan.mission.start_time, "2027-01-01T00:00:00.123Z");
    assert!(plan.warnings[0].starts_with("start_time: "));
}

#[test]
fn what_is_valid_but_may_be_a_european_number_gets_a_warning() {
    assert_warned(json!({"drones": "10.000"}), "drones", "read as 10; for thousands, write 10000");
    assert!(plan(json!({"drones": "10.0", "seed": "0.000"})).warnings.is_empty());
    let origin = |position| json!({"origin": {"type": "Point", "coordinates": position}});
    assert_warned(origin(json!([103, 82, 1, 35])), "origin.coordinates", "latitude 82");
    assert!(plan(origin(json!([103.82, 1.35, 1, 35]))).warnings.is_empty());
}

//! Each fixed bound, at its limit and one past it. The numbers are those of docs/reference/limits.md.

use super::*;

/// `text` makes a mission with so many of something.
#[track_caller]
fn assert_bound(most: usize, path: &str, text: impl Fn(usize) -> String) {
    if let Err(error) = read(text(most)) {
        panic!("{path}: {error}");
    }
    assert_text_refused(&text(most + 1), path, &most.to_string());
}

fn list_of(key: &str, count: usize, entry: &str) -> String {
    format!(r#"{{"lat": 1, "lon": 2, "{key}": [{}]}}"#, format!("{entry},").repeat(count))
}

#[test]
fn each_list_may_reach_its_bound_but_not_pass_it() {
    let circle = r#""area": {"center": {"east_m": 500, "north_m": 0}, "radius_m": 9}"#;
    for (key, most, entry) in [
        ("flocks", 100_000, r#"{"size": 1}"#),
        ("commands", 100_000, r#"{"at_s": 1, "do": "hold"}"#),
        ("zones", 100_000, &format!("{{{circle}}}")),
        ("effectors", 100_000, r#"{"kind": "direction", "toward_deg": 0}"#),
        ("faults", 1000, r#"{"kind": "feet"}"#),
        ("proximity", 20, r#"{"distance_m": 9}"#),
    ] {
        assert_bound(most, key, |count| list_of(key, count, entry));
    }
}

#[test]
fn each_size_may_reach_its_bound_but_not_pass_it() {
    assert_bound(20_000_000, "drones", |count| mission(json!({"drones": count})));
    assert_bound(1_000_000_000, "duration_s", |count| mission(json!({"duration_s": count})));
    assert_bound(500_000, "airspace.radius_m", |it| mission(json!({"airspace": {"radius_m": it}})));
    assert_bound(128, "flocks[0].name", |count| {
        mission(one_flock(json!({"name": "é".repeat(count)})))
    });
    assert_bound(16_384, "flocks[0].properties", |bytes| {
        mission(one_flock(json!({"properties": {"a": "x".repeat(bytes - r#"{"a":""}"#.len())}})))
    });
}

#[test]
fn an_area_may_reach_its_bound_of_vertices_but_not_pass_it() {
    // The count is checked before any vertex is read, so these need not be positions.
    let first_problem = |count| {
        let area =
            format!(r#"{{"type": "Polygon", "coordinates": [[{}]]}}"#, "null,".repeat(count));
        problems(list_of("zones", 1, &format!(r#"{{"area": {area}}}"#))).remove(0)
    };
    assert_eq!(first_problem(5_000_000).path, "zones[0].area.coordinates[0][0]");
    assert!(first_problem(5_000_001).message.contains("past 5000000 vertices"));
}

#[test]
fn aliases_may_copy_a_million_values_but_no_more() {
    // The list is 1,000 values with itself, and its anchor makes the first copy.
    let text = format!("a: &a [{}]\nb: [{}]\n", "~,".repeat(999), "*a,".repeat(999));
    assert!(input::parse(text.as_bytes(), None).is_ok());
    let error = input::parse(format!("{text}c: &c ~").as_bytes(), None).unwrap_err();
    assert!(error.message.contains("more than 1000000 values"), "{error}");
}

#[test]
fn live_commands_count_toward_the_missions_bound() {
    let plan = read(list_of("commands", 99_999, r#"{"at_s": 1, "do": "hold"}"#)).unwrap();
    let mut log = swarmtrack_mission::CommandLog::new(&plan);
    let hold = input::parse(b"do: hold", None).unwrap();
    log.accept(log.read(&hold).unwrap(), 0.0);
    assert!(log.read(&hold).unwrap_err().to_string().contains("100000 commands"));
}

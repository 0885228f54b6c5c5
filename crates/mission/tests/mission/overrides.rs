use swarmtrack_mission::overlay;

use super::*;

fn overlaid(text: Option<&str>, pairs: &[(&str, &str)]) -> Result<Plan, Error> {
    let tree = text.map(|text| input::parse(text.as_bytes(), None).unwrap());
    Plan::new(&overlay(tree, pairs.iter().copied())?, Defaults::finite(now()))
}

#[test]
fn pairs_alone_make_a_mission() {
    let pairs = [("Latitude", "1.3521"), ("lng", "103.8198"), ("drones", "3"), ("seed", "9")];
    assert_eq!(overlaid(None, &pairs), Ok(plan(json!({"drones": 3, "seed": 9}))));
}

#[test]
fn an_override_changes_only_its_part_of_any_origin() {
    let expected = plan(json!({"origin": {"lat": 5, "lon": 2, "alt_m": 3}, "seed": 4}));
    for text in [
        "{LAT: 1, lon: 2, alt: 3, Seed: 8}",
        "Origin: {latitude: 1, lon: 2, alt_m: 3}",
        "origin: {type: Point, coordinates: [2, 1, 3]}",
        "origin: {type: Feature, geometry: {type: Point, coordinates: [2, 1, 3]}}",
    ] {
        assert_eq!(overlaid(Some(text), &[("lat", "5"), ("seed", "4")]).as_ref(), Ok(&expected));
    }
}

#[test]
fn drones_resizes_an_only_flock_and_never_drops_others() {
    let resized = |flocks| overlaid(Some(&mission(json!({"flocks": flocks}))), &[("drones", "7")]);
    assert_eq!(
        resized(json!([{"name": "a", "size": 2}])),
        Ok(plan(one_flock(json!({"name": "a", "size": 7}))))
    );
    for flocks in [json!([{}, {}]), json!([{"copies": 2}])] {
        assert!(resized(flocks).unwrap_err().to_string().starts_with("drones: "));
    }
}

#[test]
fn a_repeated_or_unknown_pair_is_refused() {
    let pairs = [("lat", "1"), ("lon", "2"), ("lng", "3"), ("sed", "1")];
    let message = overlaid(None, &pairs).unwrap_err().to_string();
    assert!(message.contains("lon: is a duplicate") && message.contains("did you mean seed?"));
}

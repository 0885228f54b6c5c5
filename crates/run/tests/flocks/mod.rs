//! The options `per` and `flock`, against the drones' own points.

use std::collections::BTreeMap;

use glam::DVec3;
use serde_json::{Value, json};
use swarmtrack_run::check_options;

use crate::{features, local, options, plan, written};

/// Flocks that appear late, grow, shrink and leave, with faults on every report.
const CHANGING: &str = "duration_s: 30, faults: [{kind: noise, horizontal_m: 20}, {kind: drop, probability: 0.3}],
    flocks: [{name: a, size: 4, copies: 2, stagger_s: 5, properties: {team: 7}}, {name: b, size: 6, end_s: 20, color: blue}],
    commands: [{at_s: 8, do: resize, select: {flock: a-1}, size: 9}, {at_s: 14, do: resize, select: {flock: b}, size: 1},
               {at_s: 16, do: spawn, flock: {name: late, size: 3}}]";

fn flock_and_seq(point: &Value) -> (String, u64) {
    let properties = &point["properties"];
    (properties["flock"].as_str().unwrap().into(), properties["seq"].as_u64().unwrap())
}

#[test]
fn a_flock_is_at_the_true_center_of_its_drones() {
    let in_sectors =
        "duration_s: 5, sectors: 3, airspace: {radius_m: 3000}, flocks: [{size: 3, copies: 7}]";
    for plan in [plan(CHANGING), plan(in_sectors)] {
        let mut drones = BTreeMap::<_, Vec<Value>>::new();
        for point in features(&plan, "geometry=points&truth=true&decimals=9&fields=climb_mps,color")
        {
            drones.entry(flock_and_seq(&point)).or_default().push(point);
        }
        let flocks = features(&plan, "geometry=points&per=flock&decimals=9&fields=climb_mps,color");
        assert_eq!(flocks.len(), drones.len());
        for flock in &flocks {
            let (drones, own) = (&drones[&flock_and_seq(flock)], &flock["properties"]);
            let at = |point: &Value| local(&plan, &point["geometry"]["coordinates"]);
            let velocity = |point: &Value| {
                let [speed, course, climb] = ["speed_mps", "course_deg", "climb_mps"]
                    .map(|key| point["properties"][key].as_f64().unwrap());
                DVec3::new(
                    speed * course.to_radians().sin(),
                    speed * course.to_radians().cos(),
                    climb,
                )
            };
            let center = drones.iter().map(at).sum::<DVec3>() / drones.len() as f64;
            let radius_m =
                drones.iter().map(|drone| at(drone).distance(center)).fold(0.0, f64::max);
            assert!(at(flock).distance(center) < 1e-3);
            assert!(
                velocity(flock)
                    .distance(drones.iter().map(velocity).sum::<DVec3>() / drones.len() as f64)
                    < 0.04
            );
            assert!((own["radius_m"].as_f64().unwrap() - radius_m).abs() < 0.006);
            assert_eq!(
                (&own["drone_count"], &flock["id"], own.get("drone")),
                (&json!(drones.len()), &own["flock"], None)
            );
            assert!(["user", "color"].iter().all(|&key| own[key] == drones[0]["properties"][key]));
        }
    }
}

#[test]
fn a_flocks_line_has_the_values_of_its_points_in_every_format() {
    let plan = plan(CHANGING);
    let points = features(&plan, "geometry=points&per=flock");
    let lines = features(&plan, "per=flock");
    let czml: Vec<Value> =
        serde_json::from_str(&written(&plan, "per=flock&format=czml").0).unwrap();
    let (csv, kml) =
        (written(&plan, "per=flock&format=csv").0, written(&plan, "per=flock&format=kml").0);
    assert_eq!(Vec::from_iter(lines.iter().map(|line| &line["id"])), ["a-1", "a-2", "b", "late"]);
    assert!(
        csv.starts_with("time,seq,flock,lat,lon,alt_m,speed_mps,course_deg,drone_count,radius_m\n")
    );
    for (line, packet) in lines.iter().zip(&czml[1..]) {
        let own = || points.iter().filter(|point| point["id"] == line["id"]);
        assert_eq!(
            line["geometry"]["coordinates"],
            Value::from_iter(own().map(|it| it["geometry"]["coordinates"].clone()))
        );
        for (key, column, decimals) in [("drone_count", 8, 0), ("radius_m", 9, 2)] {
            let expected = Vec::from_iter(own().map(|point| point["properties"][key].clone()));
            assert_eq!(line["properties"][key], json!(expected));
            let sampled = packet["properties"][key]["number"].as_array().unwrap();
            assert!(sampled.iter().skip(1).step_by(2).eq(&expected));
            let texts = Vec::from_iter(
                expected.iter().map(|it| format!("{:.decimals$}", it.as_f64().unwrap())),
            );
            let rows = csv.lines().map(|row| Vec::from_iter(row.split(',')));
            assert!(rows.filter(|row| line["id"] == row[2]).map(|row| row[column]).eq(&texts));
            assert!(kml.contains(&format!(
                r#""{key}"><gx:value>{}<"#,
                texts.join("</gx:value><gx:value>")
            )));
        }
    }
    let thinned = features(&plan, "per=flock&flock=b&tolerance_m=1000");
    assert_eq!(thinned[0]["properties"]["drone_count"], json!([6, 1, 1]));
}

#[test]
fn choosing_flocks_changes_neither_their_rows_nor_the_summarys_counts() {
    let plan = plan(CHANGING);
    for query in ["geometry=lines", "geometry=points", "per=flock", "max_waypoints=4&fields=group"]
    {
        let mut expected = features(&plan, query);
        expected
            .retain(|it| ["a-2", "late"].contains(&it["properties"]["flock"].as_str().unwrap()));
        let query = format!("{query}&flock=late, a-2");
        assert!(!expected.is_empty() && features(&plan, &query) == expected, "{query}");
        let counts = |query| {
            let collection: Value = serde_json::from_str(&written(&plan, query).0).unwrap();
            ["drone_count", "position_count"].map(|key| collection["summary"][key].clone())
        };
        assert_eq!(counts(&query), counts("per=drone"));
    }
}

#[test]
fn a_flock_that_the_mission_lacks_is_refused() {
    let error = check_options(&plan(CHANGING), &options("flock=late,a-3").unwrap()).unwrap_err();
    assert_eq!(error.to_string(), r#"flock: the mission has no flock "a-3"; it has a, b, late"#);
}

use glam::DVec3;
use swarmtrack_model::Pattern;

use super::*;

fn circle(radius_m: f64) -> Json {
    json!({"kind": "circle", "center": at(0.0, 0.0, 60.0), "radius_m": radius_m})
}

fn line(to: Json) -> Json {
    json!({"size": 1, "start": at(-500.0, 0.0, 40.0), "pattern": {"kind": "line", "to": to}})
}

#[test]
fn a_pattern_is_planned_in_meters_inside_a_default_airspace() {
    let flocks = json!([line(json!({"east_m": 500, "north_m": 0})), {"pattern": circle(1970.0)}]);
    let first = plan(json!({"flocks": flocks}));
    let patterns = first.scenario.flocks.iter().map(|flock| flock.pattern.clone().unwrap());
    let round = Pattern::Circle { center: DVec3::new(0.0, 0.0, 60.0), radius_m: 1970.0 };
    assert_eq!(
        patterns.collect::<Vec<_>>(),
        [Pattern::Path(vec![DVec3::new(500.0, 0.0, 40.0)]), round]
    );
    assert!((2500.0..=2510.0).contains(&first.scenario.airspace.radius_m));
    assert_eq!(plan(json!(first.mission)), first);
}

#[test]
fn a_pattern_that_the_flock_cannot_fly_is_refused() {
    let narrow =
        json!({"kind": "box", "center": at(0.0, 0.0, 60.0), "width_m": 900, "length_m": 90});
    let steep = with(line(at(-400.0, 0.0, 100.0)), json!({"airframe": "fixed_wing"}));
    let cases = [
        // (12 m/s)² over 0.9 of 5 m/s².
        (json!({"pattern": circle(31.0)}), ".pattern.radius_m", "at least 32"),
        (
            json!({"pattern": narrow, "airframe": "fixed_wing"}),
            ".pattern.length_m",
            "at least 104.9",
        ),
        (json!({"pattern": circle(40.0), "size": 51}), ".pattern", "need 255 m"),
        (steep, ".pattern", "needs 280 m"),
        (line(at(-500.0, 0.0, 40.0)), ".pattern", "ends where it starts"),
        (
            json!({"pattern": circle(99.0), "route": [at(0.0, 0.0, 60.0)]}),
            ".route",
            "cannot go with",
        ),
        (json!({"pattern": circle(99.0), "leader": true}), ".leader", "cannot go with"),
        (json!({"pattern": circle(99.0), "at_end": "despawn"}), ".at_end", "repeats"),
        (
            json!({"pattern": with(circle(99.0), json!({"to": 1}))}),
            ".pattern.to",
            "does not go with",
        ),
    ];
    for (flock, path, words) in cases {
        assert_refused(one_flock(flock), &format!("flocks[0]{path}"), words);
    }
}

#[test]
fn a_pattern_keeps_to_the_airspace_and_clear_of_zones_unless_it_ignores_them() {
    let wall = |ceiling_m| json!({"zones": [{"name": "wall", "area": rectangle(0.0, -50.0, 1.0, 50.0), "ceiling_m": ceiling_m}]});
    let climb = line(at(500.0, 0.0, 100.0));
    assert_refused(
        with(wall(71), one_flock(climb.clone())),
        "flocks[0].pattern",
        "crosses the no-fly zone \"wall\"",
    );
    plan(with(wall(69), one_flock(climb.clone())));
    plan(with(wall(71), one_flock(with(climb.clone(), json!({"ignores": "zones"})))));
    plan(with(
        wall(999),
        one_flock(json!({"pattern": with(circle(99.0), json!({"center": at(0.5, 0.0, 60.0)}))})),
    ));

    let corners = [
        (-600.0, -9.0),
        (-400.0, -9.0),
        (0.0, 300.0),
        (400.0, -9.0),
        (600.0, -9.0),
        (0.0, 900.0),
        (-600.0, 9.0),
    ];
    let arch =
        json!({"polygon": corners.map(|(east, north)| json!({"east_m": east, "north_m": north}))});
    assert_refused(
        json!({"airspace": {"boundary": arch}, "flocks": [climb]}),
        "flocks[0].pattern",
        "boundary",
    );
    let wide = |ignores| json!({"airspace": {"radius_m": 200}, "flocks": [{"pattern": circle(201.0), "ignores": ignores}]});
    assert_refused(wide(json!([])), "flocks[0].pattern", "past 200 m");
    plan(wide(json!(["airspace"])));
}

use glam::{DVec2, DVec3};
use swarmtrack_model::Start;

use super::*;

#[test]
fn every_form_of_a_place_lands_on_the_same_point() {
    let point = json!({"type": "Point", "coordinates": [0.01, 0]});
    let feature = json!({"type": "Feature", "properties": {"lat": 9}, "geometry": point});
    for start in [json!({"lat": 0, "lon": 0.01}), json!([0.01, 0]), point, feature] {
        let plan = plan(json!({"origin": {"lat": 0, "lon": 0}, "flocks": [{"start": start}]}));
        let Start::At(at) = plan.scenario.flocks[0].start else { panic!("expected a Place") };
        // Along the equator, a degree is the semi-major axis times pi over 180.
        assert!(at.distance(DVec3::new(1113.1949, 0.0, 75.0)) < 1e-3, "{at}");
    }
}

#[test]
fn a_place_is_over_its_latitude_and_longitude_in_every_projection() {
    for projection in ["level", "tangent", "sphere"] {
        let origin = json!({"lat": 60, "lon": 179.5, "projection": projection});
        let route = json!([{"lat": 61, "lon": -179, "up_m": 100}]);
        let plan = plan(json!({"origin": origin, "flocks": [{"route": route}]}));
        let back = plan.frame.to_geodetic(plan.scenario.flocks[0].route[0]);
        assert!((back.lat_deg - 61.0).abs() < 1e-8 && (back.lon_deg + 179.0).abs() < 1e-8);
    }
}

#[test]
fn a_height_carries_on_and_a_third_coordinate_is_clamped() {
    let route = json!([
        [2.0, 1.0],
        at(0.0, 0.0, 50.0),
        [2.0, 1.0],
        [2.0, 1.0, 110],
        [2.0, 1.0, 0],
        [2.0, 1.0, 900]
    ]);
    let plan =
        plan(json!({"origin": {"lat": 1, "lon": 2, "alt_m": 20}, "flocks": [{"route": route}]}));
    let heights: Vec<_> = plan.scenario.flocks[0].route.iter().map(|point| point.z).collect();
    assert_eq!(heights, [75.0, 50.0, 50.0, 90.0, 30.0, 120.0]);
    assert!(plan.warnings.len() == 1 && plan.warnings[0].starts_with("flocks[0].route[4]: "));
}

#[test]
fn a_route_is_the_one_line_in_any_geojson() {
    let line = json!([[103.82, 1.35], [103.83, 1.36]]);
    let collection = json!({
        "type": "FeatureCollection",
        "crs": {"type": "name", "properties": {"name": "urn:ogc:def:crs:OGC:1.3:CRS84"}},
        "features": [
            {"type": "Feature", "geometry": null},
            {"type": "Feature", "geometry": {"type": "Point", "coordinates": [0, 0]}},
            {"type": "Feature", "geometry": {"type": "MultiLineString", "coordinates": [line]}},
        ],
    });
    assert_eq!(
        plan(one_flock(json!({"route": collection}))),
        plan(one_flock(json!({"route": line})))
    );
    let two = json!({"type": "MultiLineString", "coordinates": [line, line]});
    assert_refused(one_flock(json!({"route": two})), "flocks[0].route", "lines: 2");
}

#[test]
fn every_form_of_an_area_holds_its_ground_and_no_more() {
    let square = |d: f64| json!([[-d, -d], [d, -d], [d, d], [-d, d]]);
    let holed = json!({"type": "Polygon", "coordinates": [square(0.01), square(0.001)]});
    let circle = json!({"center": [0, 0], "radius_m": 1113});
    for (start, has_hole) in
        [(circle, false), (json!({"polygon": square(0.01)}), false), (holed, true)]
    {
        let plan = plan(json!({"origin": {"lat": 0, "lon": 0}, "flocks": [{"start": start}]}));
        let Start::Within(region) = &plan.scenario.flocks[0].start else {
            panic!("expected an Area")
        };
        let inside = [0.0, 1100.0, 1120.0].map(|east_m| region.contains(DVec2::new(east_m, 0.0)));
        assert_eq!(inside, [!has_hole, true, false]);
    }
}

#[test]
fn a_heading_is_from_true_north_at_the_start() {
    let flock = json!({"start": at(100e3, 0.0, 75.0), "heading_deg": 0});
    let plan = plan(json!({"origin": {"lat": 60, "lon": 10}, "flocks": [flock]}));
    // Meridians converge by 100 km / 6,394 km * tan 60 degrees, which is 1.552 degrees.
    assert!((plan.scenario.flocks[0].heading_deg.unwrap() - 358.448).abs() < 0.005);
}

#[test]
fn a_bad_place_or_area_is_refused_with_its_cause() {
    let corners = [at(0.0, 0.0, 75.0), at(1.0, 1.0, 75.0), at(2.0, 2.0, 75.0)];
    let cases = [
        (json!([1.35, 103.82]), "[1]", "longitude first"),
        (json!([103, 82, 1, 35]), "", "decimal comma"),
        (json!({"lat": 1.35, "east_m": 3}), "", "not a mix"),
        (json!({"lat": 1.3521, "lon": 103.82, "alt_m": 50}), ".alt_m", "did you mean up_m?"),
        (at(600.0, 800.0, 75.0), "", "1000 m from the origin, but airspace.radius_m is 500"),
        (at(0.0, 0.0, 10.0), ".up_m", "below airspace.floor_m"),
        (json!({"center": at(900.0, 0.0, 75.0), "radius_m": 100}), "", "800 m from the origin"),
        (
            json!({"polygon": [at(700.0, -90.0, 75.0), at(700.0, 90.0, 75.0), at(900.0, 0.0, 75.0)]}),
            "",
            "700 m",
        ),
        (json!({"polygon": corners[..2]}), ".polygon", "at least 3"),
        (json!({"polygon": corners}), "", "no ground"),
        (json!({"type": "Polygon", "coordinates": []}), "", "no ground"),
    ];
    for (start, path, words) in cases {
        let fields =
            json!({"airspace": {"radius_m": 500, "floor_m": 30}, "flocks": [{"start": start}]});
        assert_refused(fields, &format!("flocks[0].start{path}"), words);
    }
}

#[test]
fn a_place_out_of_reach_is_refused_and_a_swap_is_named() {
    for projection in ["level", "tangent"] {
        let origin = json!({"lat": 48.85, "lon": 2.35, "projection": projection});
        for (start, words) in [([48.86, 2.36], "swapped"), ([-177.65, -48.85], "at most 500 km")] {
            assert_refused(
                json!({"origin": origin, "flocks": [{"start": start}]}),
                "flocks[0].start",
                words,
            );
        }
    }
}

use std::sync::Arc;

use geo::{Area as _, Validation};
use glam::DVec2;
use swarmtrack_model::{Region, Thing, Zone};

use super::*;

/// About 111 m across, at `east` thousandths of a degree from the origin of [`on_equator`].
fn square(east: f64) -> Json {
    let (west, east) = (east / 1000.0, (east + 1.0) / 1000.0);
    json!({"type": "Polygon", "coordinates": [[[west, 0], [west, 0.001], [east, 0.001], [east, 0]]]})
}

fn feature(name: Json, geometry: Json) -> Json {
    json!({"type": "Feature", "properties": {"NAME": name}, "geometry": geometry})
}

fn collection(features: Json) -> Json {
    json!({"type": "FeatureCollection", "features": features})
}

fn on_equator(area: Json) -> Json {
    json!({"origin": {"lat": 0, "lon": 0}, "zones": [{"area": area}]})
}

/// A mission's zones. Its resolved form must give the same ones.
#[track_caller]
fn zones(fields: Json) -> Vec<Arc<Zone>> {
    let first = plan(fields);
    let again = plan(json!(first.mission));
    assert_eq!((&again.mission, &again.scenario), (&first.mission, &first.scenario));
    let zone = |thing| if let Thing::Zone(zone) = thing { Some(zone) } else { None };
    first.scenario.things.into_iter().filter_map(zone).collect()
}

fn area_m2(zone: &Zone) -> f64 {
    let Region::Polygons(polygons) = &zone.region else { panic!("expected polygons") };
    assert!(polygons.is_valid());
    polygons.unsigned_area()
}

/// A thousandth of a degree each way, on the equator.
const SQUARE_M2: f64 = 111.319_49 * 110.574_27;

#[test]
fn each_feature_is_a_zone_with_a_name_of_its_own() {
    let long = "é".repeat(200);
    let languages = json!([{"text": "Wald", "lang": "de-CH"}, {"text": "Forest", "lang": "en-GB"}]);
    let names = json!(["Park", " Park\n", null, languages, long, long]);
    let features = names.as_array().unwrap().iter().map(|name| feature(name.clone(), square(3.0)));
    let found = zones(on_equator(collection(features.collect())));
    let (cut, second) = ("é".repeat(120), "é".repeat(120) + "-2");
    let names: Vec<_> = found.iter().map(|zone| &*zone.name).collect();
    assert_eq!(names, ["Park", "Park-2", "zone1-3", "Forest", &cut, &second]);
    let park = json!({"area": feature(json!("Park"), square(3.0))});
    let entries =
        json!([park, park, with(park.clone(), json!({"name": "mine"})), {"area": square(3.0)}]);
    let found = zones(json!({"origin": {"lat": 0, "lon": 0}, "zones": entries}));
    assert_eq!(
        found.iter().map(|zone| &*zone.name).collect::<Vec<_>>(),
        ["Park", "Park-2", "mine", "zone4"]
    );
}

#[test]
fn an_entry_of_several_zones_is_removed_zone_by_zone() {
    let two =
        collection(json!([feature(json!("a"), square(3.0)), feature(json!("b"), square(5.0))]));
    let remove =
        |name| with(on_equator(two.clone()), one_command(json!({"do": "remove", "name": name})));
    assert_eq!(plan(remove("b")).commands.len(), 1);
    assert_refused(remove("zone1"), "commands[0].name", "such as \"a\"");
}

#[test]
fn winding_closure_and_further_coordinates_leave_the_ground_as_it_is() {
    let rings = [
        json!([[0, 0], [0.001, 0], [0.001, 0.001], [0, 0.001]]),
        json!([[0, 0], [0, 0.001], [0.001, 0.001], [0.001, 0], [0, 0]]),
        json!([[0, 0, 9e9], [0, 0.001, null], ["0.001", 0.001, 0, 7], [0.001, 0], [0.001, 0]]),
    ];
    for ring in rings {
        let fields = on_equator(json!({"type": "Polygon", "coordinates": [ring]}));
        assert_eq!(plan(fields.clone()).warnings, [""; 0]);
        assert!((area_m2(&zones(fields)[0]) - SQUARE_M2).abs() < 0.1);
    }
    let mixed = json!([square(0.0), {"type": "Point", "coordinates": [0, 0]}]);
    let mixed = on_equator(json!({"type": "GeometryCollection", "geometries": mixed}));
    assert_warned(mixed, "zones[0].area", "points (1)");
}

#[test]
fn an_invalid_polygon_is_repaired_by_name_wherever_it_is() {
    let bow_tie = |lon: f64| json!({"type": "Polygon", "coordinates": [[[lon, 0], [lon + 0.001, 0.001], [lon + 0.001, 0], [lon, 0.001]]]});
    let beside = |geometry| {
        on_equator(collection(json!([
            feature(json!("Bad"), geometry),
            feature(json!("Good"), square(9.0))
        ])))
    };
    let overlap = json!({"type": "MultiPolygon", "coordinates": [square(0.0)["coordinates"], square(0.5)["coordinates"]]});
    for (geometry, squares) in [(bow_tie(0.0), 0.5), (overlap, 1.5)] {
        assert_warned(beside(geometry.clone()), "zones[0].area.features[0]", "\"Bad\" is invalid");
        assert!((area_m2(&zones(beside(geometry))[0]) - squares * SQUARE_M2).abs() < 0.1);
    }
    let sliver = json!({"type": "Polygon", "coordinates": [[[0, 0], [0.001, 0]]]});
    for geometry in [bow_tie(90.0), sliver] {
        assert_warned(beside(geometry.clone()), "zones[0].area.features[0]", "\"Bad\" is invalid");
        assert_eq!(zones(beside(geometry)).len(), 1);
    }
    let star = (0..301)
        .map(|k| DVec2::from_angle(f64::from(k * 150) * std::f64::consts::TAU / 301.0) * 0.01);
    let star = json!({"type": "Polygon", "coordinates": [star.map(|it| it.to_array()).collect::<Vec<_>>()]});
    assert_refused(on_equator(star), "zones[0].area", "too often to repair");
}

#[test]
fn ed318_brings_circles_layers_units_and_references() {
    let circle = |layer| json!({"type": "Point", "coordinates": [0.01, 0], "extent": {"subType": "Circle", "radius": 350}, "layer": layer});
    let layers = [
        circle(
            json!({"lower": 0, "lowerReference": "AGL", "upper": 100, "upperReference": "AGL", "uom": "ft"}),
        ),
        circle(
            json!({"lower": 100, "lowerReference": "AMSL", "upper": 200, "upperReference": "WGS84"}),
        ),
    ];
    let area = feature(json!("Tower"), json!({"type": "GeometryCollection", "geometries": layers}));
    let fields = with(on_equator(area), json!({"origin": {"lat": 0, "lon": 0, "alt_m": 10}}));
    assert_warned(
        fields.clone(),
        "zones[0].area",
        "(AGL) are read as above the origin, as in \"Tower\"",
    );
    let [low, high] = &zones(fields)[..] else { panic!("expected two layers") };
    assert_eq!(
        (&*low.name, &*high.name, low.floor_m, low.ceiling_m),
        ("Tower", "Tower", f64::NEG_INFINITY, 30.48)
    );
    // EGM96 is 17.16 m above the ellipsoid where the equator meets the prime meridian.
    assert!((high.floor_m - 107.16).abs() < 0.02 && high.ceiling_m == 190.0, "{high:?}");
    let Region::Circle { center, radius_m: 350.0 } = high.region else { panic!("{high:?}") };
    assert!(center.distance(DVec2::new(1113.1949, 0.0)) < 1e-3);
}

#[test]
fn a_long_edge_follows_its_parallel_and_the_antimeridian_is_no_edge() {
    let ring = json!([[179, 60], [-179, 60], [-179, 61], [179, 61]]);
    let area = json!({"type": "Polygon", "coordinates": [ring]});
    let zone =
        zones(json!({"origin": {"lat": 60, "lon": 180}, "zones": [{"area": area}]})).remove(0);
    // The straight line between the two southern corners passes 840 m north of the origin.
    assert_eq!(
        [-1.0, 1.0].map(|north_m| zone.region.contains(DVec2::new(0.0, north_m))),
        [false, true]
    );
}

#[test]
fn a_zone_on_the_other_side_of_the_earth_has_no_effect_and_a_swap_is_named() {
    let paris = |ring| json!({"origin": {"lat": 48.85, "lon": 2.35, "projection": "tangent"}, "zones": [{"area": {"type": "Polygon", "coordinates": [ring]}}]});
    let antipode = paris(json!([[-178, -49], [-177, -49], [-177, -48], [-178, -48]]));
    assert!(zones(antipode).is_empty());
    assert_warned(
        paris(json!([[48.8, 2.3], [48.9, 2.3], [48.9, 2.4]])),
        "zones[0].area",
        "look swapped",
    );
    let swapped =
        json!({"type": "Polygon", "coordinates": [[[1.3, 103.8], [1.4, 103.8], [1.4, 103.9]]]});
    assert_refused(
        json!({"zones": [{"area": swapped}]}),
        "zones[0].area.coordinates[0][0][1]",
        "longitude first",
    );
    let meters = json!({"type": "Polygon", "coordinates": [[[28001, 38744], [28101, 38744], [28101, 38844]]]});
    assert_refused(json!({"zones": [{"area": meters}]}), "zones[0].area.coordinates[0][0]", "crs");
}

#[test]
fn a_place_in_a_no_fly_zone_is_refused_naming_the_flock_and_the_zone() {
    let zone = json!({"name": "airport", "area": rectangle(-200.0, -200.0, 200.0, 200.0), "ceiling_m": 80});
    let beside = |fields| with(fields, json!({"zones": [zone]}));
    let (inside, words) =
        (at(0.0, 0.0, 75.0), "\"airport\"; move it, or give the flock \"flock1\"");
    assert_refused(beside(one_flock(json!({"start": inside}))), "flocks[0].start", words);
    assert_refused(beside(one_flock(json!({"route": [inside]}))), "flocks[0].route[0]", words);
    let goto = json!({"at_s": 9, "do": "goto", "to": inside});
    assert_refused(beside(json!({"commands": [goto]})), "commands[0].to", "\"airport\"");
    plan(beside(json!({"commands": [goto, {"at_s": 1, "do": "remove", "name": "airport"}]})));
    plan(beside(json!({"flocks": [{"start": inside, "ignores": ["zones"]}], "commands": [goto]})));
    plan(beside(one_flock(json!({"start": at(0.0, 0.0, 81.0)}))));
    let tall = |kind| json!({"zones": [with(zone.clone(), json!({"kind": kind, "ceiling_m": null}))], "flocks": [{"start": rectangle(0.0, 0.0, 50.0, 50.0)}]});
    assert_refused(tall("no_fly"), "flocks[0].start", words);
    plan(tall("watch"));
}

#[test]
fn a_default_airspace_holds_the_no_fly_zones_that_are_drawn_with_places() {
    let radius_m = |zone| {
        plan(json!({"origin": {"lat": 0, "lon": 0}, "drones": 1, "zones": [zone]}))
            .scenario
            .airspace
            .radius_m
    };
    let far = rectangle(0.0, 0.0, 3000.0, 4000.0);
    assert_eq!(radius_m(json!({"area": far})), 6250.0);
    assert_eq!(radius_m(json!({"area": far, "kind": "watch"})), 1000.0);
    assert_eq!(radius_m(json!({"area": square(90.0)})), 1000.0);
}

#[test]
fn a_boundary_takes_the_place_of_the_radius() {
    let halves =
        collection(json!([feature(json!("a"), square(0.0)), feature(json!("b"), square(1.0))]));
    let fields = json!({"origin": {"lat": 0, "lon": 0}, "airspace": {"boundary": halves}});
    let first = plan(fields.clone());
    let Some(Region::Polygons(ground)) = &first.scenario.airspace.boundary else {
        panic!("no boundary")
    };
    assert!(ground.0.len() == 1 && (ground.unsigned_area() - 2.0 * SQUARE_M2).abs() < 0.1);
    assert!(first.scenario.airspace.radius_m > 500.0 && first.mission.airspace.radius_m.is_none());
    assert_eq!(plan(json!(first.mission)), first);
    let outside = with(fields.clone(), one_flock(json!({"start": at(-5.0, 50.0, 75.0)})));
    assert_refused(outside, "flocks[0].start", "outside airspace.boundary");
    assert_refused(with(fields, json!({"drones": 40_000})), "airspace", "do not fit");
    let both =
        json!({"airspace": {"radius_m": 900, "boundary": rectangle(0.0, 0.0, 500.0, 500.0)}});
    assert_refused(both, "airspace.boundary", "keep one");
}

#[test]
fn a_place_on_the_surface_of_a_zone_or_on_the_boundary_is_accepted() {
    let circle = json!({"center": {"east_m": -200, "north_m": 0}, "radius_m": 50});
    let zones =
        json!([{"area": rectangle(100.0, -50.0, 200.0, 50.0), "ceiling_m": 80}, {"area": circle}]);
    let airspace = json!({"boundary": rectangle(-500.0, -500.0, 500.0, 500.0)});
    let flying = |flock| json!({"airspace": airspace, "zones": zones, "flocks": [flock]});
    let sides = [(100.0, 0.0), (200.0, 0.0), (150.0, 50.0), (150.0, -50.0), (-150.0, 0.0)];
    let corners = [(500.0, 500.0), (-500.0, -500.0), (500.0, 0.0)];
    let mut route: Vec<_> = sides.iter().chain(&corners).map(|it| at(it.0, it.1, 50.0)).collect();
    route.push(at(150.0, 0.0, 80.0));
    plan(flying(json!({"route": route})));
    for (start, to) in
        [(at(0.0, 0.0, 80.0), at(300.0, 0.0, 80.0)), (at(-400.0, 50.0, 50.0), at(0.0, 50.0, 50.0))]
    {
        plan(flying(json!({"size": 1, "start": start, "pattern": {"kind": "line", "to": to}})));
    }
    for (east_m, words) in [(100.001, "inside the no-fly"), (500.001, "outside airspace.boundary")]
    {
        assert_refused(
            flying(json!({"route": [at(east_m, 0.0, 50.0)]})),
            "flocks[0].route[0]",
            words,
        );
    }
}

//! The outlines, names and times of published zones.

use geo::{Distance, Euclidean, Point};
use swarmtrack_model::{Action, Region};

use super::*;

fn is_inside(plan: &Plan, east_m: f64, north_m: f64) -> bool {
    zones(plan).iter().any(|zone| zone.region.contains([east_m, north_m].into()))
}

#[test]
fn points_with_a_radius_and_closed_lines_count_with_from_file_or_where_there_is_no_polygon() {
    let circle = (
        json!({"type": "Point", "coordinates": [-0.005, 0]}),
        json!({"name": "Mast", "radius_km": "0.1"}),
    );
    let line = (json!({"type": "LineString", "coordinates": RING}), json!({"name": "Fence"}));
    let alone = plan(zone(), features([circle.clone(), line.clone()])).unwrap();
    assert_eq!(names(&alone), ["Mast", "Fence"]);
    assert_eq!(
        [-660.0, -655.0, 390.0].map(|east_m| is_inside(&alone, east_m, 5.0)),
        [false, true, true]
    );
    let mixed = features([circle, line, (polygon(), json!({"name": "Field"}))]);
    assert_eq!(
        names(&plan(zone_from_file(json!(true)), &mixed).unwrap()),
        ["Mast", "Fence", "Field"]
    );
    let as_released = plan(zone(), &mixed).unwrap();
    assert_eq!(names(&as_released), ["Field"]);
    assert_warned(&as_released, &["\"radius_km\"", "from_file"]);
    assert_warned(&as_released, &["closed lines", "\"Fence\"", "from_file"]);
}

#[test]
fn a_generated_name_gives_way_to_the_real_one_with_from_file() {
    let school = |number, name| {
        let table = format!(
            "<tr><th colspan='2'>Attributes</th></tr><tr bgcolor=\"\"> <th>SITENAME</th> <td>{name}</td> </tr>"
        );
        (polygon(), json!({"Name": format!("kml_{number}"), "Description": table}))
    };
    let file = features([school(1, "North &amp; East"), school(2, "South")]);
    assert_eq!(
        names(&plan(zone_from_file(json!(true)), &file).unwrap()),
        ["North & East", "South"]
    );
    let as_released = plan(zone(), &file).unwrap();
    assert_eq!(names(&as_released), ["kml_1", "kml_2"]);
    assert_warned(&as_released, &["\"SITENAME\"", "from_file"]);
    for name in ["South", "kml_2"] {
        let chosen = json!({"zones": [{"area": {"file": "f", "name": name}, "from_file": true}]});
        assert_eq!(names(&plan(chosen, &file).unwrap()), ["South"]);
    }
}

#[test]
fn the_world_with_a_hole_is_everything_but_the_hole() {
    for (east, north) in [(180.0, 90.0), (179.99, 85.0), (360.0, 90.0), (170.0, 60.0)] {
        for (lon, projection) in [(8.0, "level"), (-100.0, "tangent")] {
            let outer = [[-east, -north], [east, -north], [east, north], [-east, north]];
            let hole = [[-0.01, -0.01], [0.01, -0.01], [0.01, 0.01], [-0.01, 0.01]]
                .map(|[x, y]| [lon + x, 47.0 + y]);
            let mut fields = zone();
            fields["origin"] = json!({"lat": 47, "lon": lon, "projection": projection});
            let plan =
                plan(fields, json!({"type": "Polygon", "coordinates": [outer, hole]}).to_string())
                    .unwrap();
            // The hole's northern edge is 1,111.7 m away.
            let inside =
                [0.0, 1111.0, 1112.5, 490_000.0].map(|north_m| is_inside(&plan, 0.0, north_m));
            assert_eq!((inside, plan.warnings.len()), ([false, false, true, true], 0), "{east}");
        }
    }
}

#[test]
fn the_world_has_no_seam_at_the_antimeridian_and_longitudes_may_pass_it() {
    let box_from = |west: f64, east: f64, north: f64| {
        [[west, -north], [east, -north], [east, north], [west, north]]
    };
    let on_the_line = |mut fields: Json, geometry: Json| {
        fields["origin"] = json!({"lat": 0, "lon": -180});
        plan(fields, geometry.to_string()).unwrap()
    };
    let across = box_from(179.99, 180.01, 0.01);
    let islands = on_the_line(zone(), json!({"type": "Polygon", "coordinates": [across]}));
    let abroad = on_the_line(
        zone(),
        json!({"type": "Polygon", "coordinates": [box_from(-180.0, 180.0, 90.0), across]}),
    );
    for (east_m, north_m, is_home) in
        [(0.0, 0.0, true), (1000.0, 0.0, true), (-1200.0, 0.0, false), (0.0, 5000.0, false)]
    {
        assert_eq!(
            [&islands, &abroad].map(|it| is_inside(it, east_m, north_m)),
            [is_home, !is_home]
        );
    }
    let line = on_the_line(
        route(None),
        json!({"type": "LineString", "coordinates": [[179.999, 0], [180.001, 0]]}),
    );
    assert_eq!(waypoints(&line), [[-111.0, 75.0], [111.0, 75.0]]);
}

#[test]
fn abroad_has_no_effect_in_the_middle_of_a_large_country() {
    let around =
        |east: i32, north: i32| [[-east, -north], [east, -north], [east, north], [-east, north]];
    let file = json!({"type": "Polygon", "coordinates": [around(180, 90), around(20, 20)]});
    let plan = plan(zone(), file.to_string()).unwrap();
    assert!(zones(&plan).is_empty());
    assert_warned(&plan, &["no effect"]);
}

#[test]
fn a_part_around_the_antipode_does_not_cover_the_origin() {
    let antipode = [[178, -2], [-178, -2], [-178, 2], [178, 2]];
    let file = json!({"type": "MultiPolygon", "coordinates": [[RING], [antipode]]});
    let plan = plan(zone(), file.to_string()).unwrap();
    assert_eq!([0.0, 390.0].map(|east_m| is_inside(&plan, east_m, 50.0)), [false, true]);
}

#[test]
fn nan_is_an_empty_property_but_no_coordinate() {
    let file = features([(polygon(), json!({"area": 7777}))]);
    assert_eq!(zones(&plan(zone(), file.replace("7777", "NaN")).unwrap()).len(), 1);
    assert_refused(plan(zone(), file.replace("0.004", "NaN")), "coordinates[0][1][0]");
}

#[test]
fn a_buffer_holds_what_is_within_its_distance_and_nothing_else() {
    for (corners, buffer_m) in [(7, 30.0), (7, 2000.0), (3001, 30.0), (3001, 2000.0)] {
        let corner = |index: i32| {
            let angle = std::f64::consts::TAU * f64::from(index) / f64::from(corners);
            let radius = 0.004 + 0.001 * f64::from(index * 7 % 5);
            [radius * angle.cos(), radius * angle.sin()]
        };
        let file = json!({"type": "Polygon", "coordinates": [(0..corners).map(corner).collect::<Vec<_>>()]}).to_string();
        let widened = |by_m: f64| {
            plan(json!({"zones": [{"area": {"file": "f"}, "buffer_m": by_m}]}), &file).unwrap()
        };
        let (plain, wide) = (widened(0.0), widened(buffer_m));
        let [Region::Polygons(plain), Region::Polygons(wide)] =
            [&plain, &wide].map(|it| &zones(it)[0].region)
        else {
            panic!()
        };
        let outline = wide.0[0].exterior();
        for edge in outline.lines().step_by(outline.0.len() / 100 + 1) {
            for point in [edge.start, (edge.start + edge.end) / 2.0] {
                let share = Euclidean.distance(&Point(point), plain) / buffer_m;
                assert!((0.997..1.003).contains(&share), "{corners} by {buffer_m}: {share}");
            }
        }
    }
}

fn ed269(more: Json) -> String {
    let limits = |lower, upper, outline| json!({"uomDimensions": "FT", "lowerLimit": lower, "lowerVerticalReference": "AGL", "upperLimit": upper, "upperVerticalReference": "AMSL", "horizontalProjection": outline});
    let circle = json!({"type": "Circle", "center": [-0.005, 0], "radius": 100});
    let mut zone = json!({"identifier": "A1", "name": "Field", "geometry": [limits(0, 300, polygon()), limits(100, 1000, circle)]});
    zone.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    zone.to_string()
}

#[test]
fn ed269_gives_its_volumes_in_any_wrapper() {
    let one = ed269(json!({"restriction": "NO_RESTRICTION"}));
    for file in [
        format!(r#"{{"title": "T", "features": [{one}]}}"#),
        format!(r#"{{"UASZoneList": [{one}]}}"#),
        format!("[{one}]"),
        one.clone(),
    ] {
        let plan = plan(zone(), file).unwrap();
        assert_eq!(names(&plan), ["Field"; 2]);
        assert_eq!(heights(&plan), [[f64::NEG_INFINITY, 109.0], [30.0, 322.0]]);
        assert!(matches!(zones(&plan)[1].region, Region::Circle { radius_m: 100.0, .. }));
        assert_warned(&plan, &["NO_RESTRICTION"]);
    }
    assert_refused(
        plan(zone(), format!("[{}]", one.replace("FT", "yd"))),
        "[0].geometry[0].uomDimensions: must be M or FT",
    );
    assert_warned(
        &plan(zone(), features([(polygon(), json!({"type": "USPACE"}))])).unwrap(),
        &["USPACE", "no-fly"],
    );
}

/// When the only zone is in force, in hours from 06:00 UTC on Friday, 1 January 2027.
fn hours_in_force(times: Json, mut entry: Json) -> (Vec<f64>, Plan) {
    entry["area"] = json!({"file": "f"});
    entry["applicability"] = json!("file");
    let fields =
        json!({"start_time": "2027-01-01T06:00:00Z", "duration_s": 3 * 86_400, "zones": [entry]});
    let plan = plan(fields, ed269(json!({"applicability": times}))).unwrap();
    let mut hours = Vec::from_iter(zones(&plan).first().map(|_| 0.0));
    for change in &plan.zone_changes {
        assert_eq!(matches!(change.command.action, Action::Add(_)), hours.len() % 2 == 0);
        hours.push(change.at_s / 3600.0);
    }
    (hours, plan)
}

#[test]
fn published_times_count_against_the_start_time() {
    let daily = |day: Json, from, until| json!([{"permanent": "NO", "schedule": [{"day": day, "startTime": from, "endTime": until}]}]);
    let dates = |from, until| json!({"startDateTime": from, "endDateTime": until});
    for (times, expected) in [
        (json!([{"permanent": "YES", "startDateTime": "2030-01-01T00:00:00Z"}]), vec![0.0]),
        (json!([dates("2027-01-01T09:00:00+01:00", "")]), vec![2.0]),
        (dates("2020-01-01", "2027-01-02T00:00:00"), vec![0.0, 18.0]),
        (
            json!([
                dates("2027-01-01T09:00Z", "2027-01-01T12:00Z"),
                dates("2027-01-01T07:00Z", "2027-01-01T10:00Z")
            ]),
            vec![1.0, 6.0],
        ),
        (daily(json!(["SAT", "SUN"]), "10:00:00Z", "12:00:00.00Z"), vec![28.0, 30.0, 52.0, 54.0]),
        (daily(json!("THU"), "22:00", "08:00"), vec![0.0, 2.0]),
        (daily(json!(["SAT"]), "01:00+03:00", "24:00+03:00"), vec![16.0, 39.0]),
    ] {
        assert_eq!(hours_in_force(times.clone(), json!({})).0, expected, "{times}");
    }
    let mornings = daily(json!(["ANY"]), "05:00Z", "08:00Z");
    assert_eq!(
        hours_in_force(mornings.clone(), json!({"from_s": 3600, "until_s": 86_400})).0,
        [1.0, 2.0, 23.0, 24.0]
    );
    let (hours, expired) = hours_in_force(dates("2020-01-01", "2021-01-01"), json!({}));
    assert!(hours.is_empty());
    assert_warned(&expired, &["not in force", "\"Field\""]);
    let (hours, by_day) = hours_in_force(
        json!([{"schedule": [{"day": ["SAT"], "startEvent": "SR", "endTime": "12:00Z"}]}]),
        json!({}),
    );
    assert_eq!(hours, [18.0, 30.0]);
    assert_warned(&by_day, &["sunrise"]);
    let always = plan(zone(), ed269(json!({"applicability": mornings}))).unwrap();
    assert_eq!((zones(&always).len(), always.zone_changes.len()), (2, 0));
    assert_warned(&always, &[r#""applicability": "file""#]);
}

#[test]
fn a_bad_time_is_refused_only_where_times_count() {
    let file =
        features([(polygon(), json!({"limitedApplicability": [{"startDateTime": "01/02/2027"}]}))]);
    assert_eq!(zones(&plan(zone(), &file).unwrap()).len(), 1);
    let timed = json!({"zones": [{"area": {"file": "f"}, "applicability": "file"}]});
    assert_refused(
        plan(timed, &file),
        "features[0].properties.limitedApplicability[0].startDateTime",
    );
}

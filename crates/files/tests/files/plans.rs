//! The flight plans of ground stations.

use swarmtrack_model::Region;

use super::*;

/// Each item's frame, command, first two parameters, longitude and height. All are on the equator.
const ITEMS: [(u32, u32, [f64; 2], f64, f64); 8] = [
    (3, 22, [15.0, 0.0], 0.0, 40.0),
    (3, 16, [5.0, 0.0], 0.002, 50.0),
    (2, 178, [1.0, 7.0], 0.0, 0.0),
    (2, 206, [25.0, 0.0], 0.0, 0.0),
    (0, 16, [0.0, 0.0], 0.003, 60.0),
    (2, 93, [4.0, 0.0], 0.0, 0.0),
    (3, 21, [0.0, 0.0], 0.004, 0.0),
    (3, 16, [0.0, 0.0], 0.005, 45.0),
];

fn simple((frame, command, [first, second], lon, height): (u32, u32, [f64; 2], f64, f64)) -> Json {
    json!({"type": "SimpleItem", "frame": frame, "command": command, "params": [first, second, 0, null, 0, lon, height]})
}

pub fn qgc_plan(items: Json) -> String {
    let fence = json!({
        "polygons": [{"inclusion": true, "polygon": [[-0.002, -0.01], [-0.002, 0.01], [0.005, 0.01], [0.005, -0.01]]}],
        "circles": [{"inclusion": false, "circle": {"center": [0.003, 0], "radius": 80}}],
    });
    let mission = json!({"plannedHomePosition": [0, 0.001, 400], "hoverSpeed": 5, "items": items});
    json!({"fileType": "Plan", "mission": mission, "geoFence": fence}).to_string()
}

pub fn every_item() -> Json {
    ITEMS.map(simple).into()
}

fn waypoints_file(items: &[(u32, u32, [f64; 2], f64, f64)]) -> String {
    let home = [(0, 16, [0.0; 2], 0.001, 400.0)];
    let row = |(index, (frame, command, [first, second], lon, height)): (
        usize,
        &(u32, u32, [f64; 2], f64, f64),
    )| {
        format!(
            "{index}\t0\t{frame}\t{command}\t{first}\t{second}\t0\tnan\t0\t{lon}\t{height}\t1\r\n"
        )
    };
    format!("QGC WPL 110\r\n{}", home.iter().chain(items).enumerate().map(row).collect::<String>())
}

#[test]
fn a_plan_and_a_waypoints_file_give_the_same_flight() {
    for (file, camera) in
        [(qgc_plan(every_item()), "mission.items[3]"), (waypoints_file(&ITEMS), "line 6")]
    {
        let plan = plan(route(None), file).unwrap();
        // The sea is 17 m above the origin.
        assert_eq!(
            waypoints(&plan),
            [[111.0, 40.0], [223.0, 50.0], [334.0, 77.0], [445.0, 77.0], [557.0, 45.0]]
        );
        assert_eq!(waypoint_fields(&plan, "speed_mps"), json!([null, null, 7.0, 7.0, 7.0]));
        assert_eq!(waypoint_fields(&plan, "wait_s"), json!([null, 5.0, 4.0, 0.0, null]));
        assert_eq!(waypoint_fields(&plan, "land"), json!([null, false, false, true, null]));
        assert_warned(&plan, &["not flown", "DO_SET_CAM_TRIGG_DIST", camera]);
    }
}

#[test]
fn half_a_position_is_refused() {
    let items = json!([{"frame": 3, "command": 16, "params": [0, 0, 0, 0, null, 0.002, 50]}]);
    assert_refused(plan(route(None), qgc_plan(items)), "mission.items[0]: has only one of");
    let file = "QGC WPL 110\n1 0 3 16 0 0 0 0 nan 0.002 50 1";
    assert_refused(plan(route(None), file), "line 2: has only one of");
}

#[test]
fn a_survey_is_flown_by_its_transects_and_a_structure_scan_is_named() {
    let at = |lon| simple((3, 16, [0.0; 2], lon, 50.0));
    let items = json!([
        {"type": "ComplexItem", "complexItemType": "survey", "TransectStyleComplexItem": {"Items": [at(0.002), at(0.003)]}},
        {"type": "ComplexItem", "complexItemType": "StructureScan"},
        {"type": "SimpleItem", "frame": 3, "command": 16, "params": [0, 0, 0, 0], "coordinate": [0, 0.004, 60]},
        simple((2, 20, [0.0; 2], 0.0, 0.0)),
    ]);
    let plan = plan(route(None), qgc_plan(items)).unwrap();
    assert_eq!(waypoints(&plan), [[223.0, 50.0], [334.0, 50.0], [445.0, 60.0], [111.0, 60.0]]);
    assert_warned(&plan, &["StructureScan", "mission.items[1]"]);
}

#[test]
fn heights_count_from_the_flocks_ground_and_the_last_landing_ends_the_flight() {
    let file = waypoints_file(&[ITEMS[1], (3, 20, [0.0; 2], 0.0, 0.0)]);
    let flying = |mut flock: Json| {
        flock["route"] = json!({"file": "f"});
        plan(json!({"flocks": [flock]}), &file).unwrap()
    };
    let home = json!({"east_m": 0, "north_m": 0, "up_m": 20});
    let raised = flying(json!({"home": home}));
    assert_eq!(waypoints(&raised), [[223.0, 70.0], [111.0, 70.0]]);
    assert_eq!(waypoint_fields(&raised, "wait_s"), json!([5.0, 1e9]));
    assert_eq!(waypoint_fields(&flying(json!({"at_end": "loop"})), "land"), json!([false, null]));
    assert_warned(
        &flying(json!({"airframe": "fixed_wing"})),
        &["flies over its landings (line 4)"],
    );

    let send =
        |name| json!({"at_s": 1, "do": "route", "select": {"flock": name}, "route": {"file": "f"}});
    let flocks = json!([{"name": "hill", "home": home}, {"name": "plain"}]);
    let sent = json!(
        plan(json!({"flocks": flocks, "commands": [send("hill"), send("plain")]}), &file)
            .unwrap()
            .mission
    );
    assert_eq!(
        [0, 1].map(|at| sent["commands"][at]["route"][0]["up_m"].as_f64()),
        [Some(70.0), Some(50.0)]
    );
}

#[test]
fn a_zone_takes_a_fences_exclusions_and_the_boundary_its_inclusions() {
    let both = json!({"airspace": {"boundary": {"file": "f"}}, "zones": [{"area": {"file": "f"}}]});
    let fence_file = "QGC WPL 110
        0 0 0 5001 4 0 0 0 -0.002 -0.01 0 1
        1 0 0 5001 4 0 0 0 -0.002 0.01 0 1
        2 0 0 5001 4 0 0 0 0.005 0.01 0 1
        3 0 0 5001 4 0 0 0 0.005 -0.01 0 1
        4 0 0 5004 80 0 0 0 0.003 0 0 1";
    for file in [&qgc_plan(every_item()), fence_file] {
        let plan = plan(both.clone(), file).unwrap();
        let [zone] = zones(&plan)[..] else { panic!("expected one zone") };
        let Region::Circle { center, radius_m: 80.0 } = zone.region else { panic!("{zone:?}") };
        assert_eq!(center.round(), [0.0, 332.0].into());
        let (low, high) = plan.scenario.airspace.boundary.unwrap().bounds();
        assert_eq!([low.round(), high.round()], [[-1113.0, -221.0].into(), [1113.0, 553.0].into()]);
        assert_eq!(plan.warnings, [""; 0]);
    }
    assert_refused(
        plan(zone(), fence_file.replace("5004", "5003")),
        "give it as airspace.boundary",
    );
    assert_refused(plan(zone(), fence_file.replace("5001 4", "5001 5")), "before the last corner");
}

fn wpml(settings: &str, placemarks: [&str; 3]) -> String {
    let placemark = |(index, own): (usize, &&str)| {
        format!(
            "<Placemark><Point><coordinates>\n0.00{},0\n</coordinates></Point><wpml:index>{index}</wpml:index>{own}</Placemark>",
            index + 1
        )
    };
    let reversed: String = placemarks.iter().enumerate().rev().map(placemark).collect();
    format!("<kml xmlns:wpml='http://www.dji.com/wpmz/1.0.6'><Document><wpml:missionConfig><wpml:finishAction>goHome</wpml:finishAction></wpml:missionConfig>
        <Folder><wpml:autoFlightSpeed>9</wpml:autoFlightSpeed>{settings}{reversed}</Folder></Document></kml>")
}

#[test]
fn dji_waylines_come_before_their_template_and_a_speed_leads_to_the_next_waypoint() {
    let action = |name, parameters| {
        format!(
            "<wpml:action><wpml:actionActuatorFunc>{name}</wpml:actionActuatorFunc><wpml:actionActuatorFuncParam>{parameters}</wpml:actionActuatorFuncParam></wpml:action>"
        )
    };
    let height = "<wpml:executeHeight>50</wpml:executeHeight>";
    let slow = format!("{height}<wpml:waypointSpeed>4</wpml:waypointSpeed>");
    let busy = format!(
        "{height}<wpml:actionGroup>{}{}</wpml:actionGroup>",
        action("hover", "<wpml:hoverTime>3</wpml:hoverTime>"),
        action("takePhoto", "")
    );
    let waylines = wpml(
        "<wpml:executeHeightMode>relativeToStartPoint</wpml:executeHeightMode>",
        [&slow, &busy, height],
    );
    let own = "<wpml:useGlobalHeight>0</wpml:useGlobalHeight><wpml:height>80</wpml:height>";
    let shared = own.replace(">0<", ">1<");
    let template = wpml(
        "<wpml:waylineCoordinateSysParam><wpml:heightMode>EGM96</wpml:heightMode></wpml:waylineCoordinateSysParam><wpml:globalHeight>60</wpml:globalHeight>",
        [&shared, own, &shared],
    );

    let flown = plan(
        route(None),
        zipped(&[("wpmz/template.kml", &template), ("wpmz/waylines.wpml", &waylines)]),
    )
    .unwrap();
    assert_eq!(waypoints(&flown), [[111.0, 50.0], [223.0, 50.0], [334.0, 50.0]]);
    assert_eq!(waypoint_fields(&flown, "speed_mps"), json!([null, 4.0, 9.0]));
    assert_eq!(waypoint_fields(&flown, "wait_s"), json!([null, 3.0, null]));
    assert_warned(&flown, &["not flown", "takePhoto"]);
    assert_warned(&flown, &["goHome", "at_end"]);
    assert_warned(&plan(route(None), waylines.replace("goHome", "dock")).unwrap(), &["\"dock\""]);
    assert_eq!(
        waypoints(&plan(route(None), template).unwrap()),
        [[111.0, 77.0], [223.0, 97.0], [334.0, 77.0]]
    );
}

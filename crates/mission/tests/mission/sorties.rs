//! Homes, batteries, trips, waypoint fields, the survey, and the verbs of whole flights.

use geo::{Distance, Euclidean, LineString, Point};
use swarmtrack_model::{Pattern, Region};

use super::*;

fn spot(east_m: f64, north_m: f64) -> Json {
    json!({"east_m": east_m, "north_m": north_m})
}

fn at_home(fields: Json) -> Json {
    one_flock(with(json!({"size": 1, "home": spot(0.0, 0.0)}), fields))
}

#[test]
fn a_home_leaves_the_floor_alone_and_passes_its_height_to_no_waypoint() {
    let plan = plan(at_home(json!({"home": at(3000.0, 0.0, -8.0), "route": [spot(0.0, 0.0)]})));
    let (airspace, flock) = (&plan.scenario.airspace, &plan.scenario.flocks[0]);
    assert_eq!((airspace.floor_m, flock.ground_m(), flock.route[0].z), (30.0, -8.0, 75.0));
    assert!(airspace.radius_m > 3000.0);
}

#[test]
fn every_new_field_resolves_to_itself() {
    let stop = json!({"east_m": 90, "north_m": 0, "speed_mps": 20, "wait_s": 4, "land": true});
    let disk = json!({"center": spot(0.0, 2500.0), "radius_m": 300});
    let first = plan(json!({
        "flocks": [
            {"home": [103.8198, 1.3521], "takeoff": "On_Command", "route": [stop], "at_end": "return", "battery": {"low_pct": 8}},
            {"home": disk, "copies": 3, "trips": {"to": disk, "up_m": [50, 150], "count": 2}, "failsafe": {"lost_link": "hold"}},
            {"home": spot(300.0, 0.0), "trips": {"to": [spot(1.0, 2.0), [103.82, 1.36]]}, "airframe": {"max_descent_mps": 2}},
            {"size": 1, "pattern": {"kind": "survey", "area": disk, "lane_m": 40, "heading_deg": 30}, "at_end": "land"},
        ],
        "commands": [
            {"at_s": 1, "do": "takeoff", "up_m": 20}, {"at_s": 2, "do": "fail", "what": "link", "for_s": 3},
            {"at_s": 3, "do": "fail", "what": "battery", "to_pct": 0}, {"at_s": 4, "do": "route", "route": [stop], "at_end": "land"},
            {"at_s": 5, "do": "land"}, {"at_s": 6, "do": "return"}, {"at_s": 7, "do": "resume"},
        ],
    }));
    assert_eq!(read(json!(first.mission).to_string()).unwrap(), first);
    let (airspace, flock) = (&first.scenario.airspace, &first.scenario.flocks[0]);
    assert_eq!(
        (airspace.floor_m, airspace.ceiling_m, flock.airframe.max_speed_mps),
        (10.0, 170.0, 25.0)
    );
    assert_eq!(flock.battery.unwrap().critical_pct, 8.0);
    assert!(airspace.radius_m > 2800.0);
}

#[test]
fn what_cannot_go_together_or_be_flown_is_refused_by_name() {
    let (route, trips) = (json!([spot(100.0, 0.0)]), json!({"to": [spot(100.0, 0.0)]}));
    let landing = json!([{"east_m": 100, "north_m": 0, "land": true}]);
    for (fields, path, words) in [
        (at_home(json!({"start": spot(0.0, 0.0)})), "start", "cannot go with home"),
        (at_home(json!({"airframe": "fixed_wing"})), "home", "multirotors"),
        (at_home(json!({"trips": trips, "route": route})), "trips", "takes the place of route"),
        (
            at_home(json!({"trips": {"to": spot(1.0, 1.0)}})),
            "trips.to",
            "put a single Place in a list",
        ),
        (at_home(json!({"at_end": "return"})), "at_end", "without a route"),
        (
            at_home(json!({"home": at(0.0, 0.0, 40.0), "route": landing})),
            "route[0].land",
            "floor_m (30) is below its ground",
        ),
        (
            at_home(json!({"battery": {"low_pct": 10, "critical_pct": 20}})),
            "battery.critical_pct",
            "at most low_pct",
        ),
        (one_flock(json!({"takeoff": "auto"})), "takeoff", "needs home"),
        (one_flock(json!({"trips": trips})), "trips", "needs home"),
        (
            one_flock(json!({"airframe": "fixed_wing", "route": landing})),
            "route[0].land",
            "cannot land",
        ),
        (
            one_flock(json!({"airframe": "fixed_wing", "route": route, "at_end": "land"})),
            "at_end",
            "cannot land",
        ),
        (
            one_flock(json!({"pattern": {"kind": "path", "route": landing}})),
            "pattern.route[0]",
            "give the flock a route",
        ),
        (
            one_flock(
                json!({"airframe": {"max_speed_mps": 9}, "route": [{"east_m": 1, "north_m": 0, "speed_mps": 10}]}),
            ),
            "route[0].speed_mps",
            "above airframe.max_speed_mps",
        ),
    ] {
        assert_refused(fields, &format!("flocks[0].{path}"), words);
    }
    for (floor_m, words) in
        [(0, "is inside the no-fly zone \"z\""), (20, "is under the no-fly zone \"z\"")]
    {
        let zones = json!({"zones": [{"name": "z", "area": rectangle(-9.0, -9.0, 9.0, 9.0), "floor_m": floor_m}]});
        assert_refused(with(at_home(json!({})), zones), "flocks[0].home", words);
    }
    let fail = |fields| one_command(with(json!({"do": "fail"}), fields));
    assert_refused(fail(json!({"what": "battery"})), "commands[0].to_pct", "required");
    assert_refused(
        fail(json!({"what": "motor", "for_s": 3})),
        "commands[0].for_s",
        "only with what: link",
    );
    assert_refused(
        with(fail(json!({"what": "flyaway"})), json!({"sectors": 2})),
        "commands[0].what",
        "sectors",
    );
    let wings = one_flock(json!({"airframe": "fixed_wing"}));
    assert_refused(
        with(wings, one_command(json!({"do": "land"}))),
        "commands[0].do",
        "only a multirotor can land",
    );
}

#[test]
fn a_survey_passes_within_half_a_lane_of_every_point_of_its_area() {
    let corners = [(0.0, 0.0), (500.0, 40.0), (420.0, 380.0), (260.0, 120.0), (30.0, 400.0)];
    let areas = [
        json!({"polygon": corners.map(|(east, north)| spot(east, north))}),
        json!({"center": spot(250.0, 200.0), "radius_m": 190}),
    ];
    for (area, airframe, heading_deg) in
        [(0, "multirotor", 0), (0, "fixed_wing", 73), (1, "multirotor", 200)]
    {
        let pattern = json!({"kind": "survey", "area": areas[area], "lane_m": 25, "heading_deg": heading_deg});
        let fields = one_flock(json!({"size": 1, "airframe": airframe, "pattern": pattern}));
        let Some(Pattern::Path(points)) = plan(fields).scenario.flocks.remove(0).pattern else {
            panic!()
        };
        let first = points[1] - points[0];
        assert!(
            (first.x.atan2(first.y).to_degrees().rem_euclid(360.0) - f64::from(heading_deg) + 1.0)
                .rem_euclid(360.0)
                < 1.1
        );
        let path = LineString::from_iter(points.iter().map(|it| (it.x, it.y)));
        let region = match area {
            0 => Region::Polygons(geo::Polygon::new(corners.to_vec().into(), Vec::new()).into()),
            _ => Region::Circle { center: (250.0, 200.0).into(), radius_m: 190.0 },
        };
        let grid =
            (0..72).flat_map(|x| (0..58).map(move |y| (7.0 * f64::from(x), 7.0 * f64::from(y))));
        for point in grid.filter(|&it| region.contains(it.into())) {
            assert!(Euclidean.distance(&Point::from(point), &path) < 12.6, "{point:?} {airframe}");
        }
    }
}

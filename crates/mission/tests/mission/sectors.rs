use swarmtrack_mission::SectorOutline;

use super::*;

fn quadrants(fields: Json) -> Json {
    with(json!({"sectors": 4, "airspace": {"radius_m": 1000}}), fields)
}

/// A flock in each quadrant, named `sw`, `nw`, `se` and `ne`.
fn corners(fields: Json) -> Json {
    let flock = |(name, east_m, north_m)| json!({"name": name, "start": at(east_m, north_m, 75.0)});
    let flocks = [
        ("sw", -400.0, -400.0),
        ("nw", -400.0, 400.0),
        ("se", 400.0, -400.0),
        ("ne", 400.0, 400.0),
    ];
    quadrants(with(json!({"flocks": flocks.map(flock)}), fields))
}

fn drones(plan: &Plan) -> Vec<u64> {
    plan.sector_outlines().iter().map(|it| it.drones).collect()
}

/// By summing thin strips.
fn area_in_disk_m2(cell: &SectorOutline, radius_m: f64) -> f64 {
    let step_m = (cell.east_m[1] - cell.east_m[0]) / 1000.0;
    let strip = |step: u32| {
        let east_m = cell.east_m[0] + (f64::from(step) + 0.5) * step_m;
        let half_m = (radius_m * radius_m - east_m * east_m).max(0.0).sqrt();
        (cell.north_m[1].min(half_m) - cell.north_m[0].max(-half_m)).max(0.0) * step_m
    };
    (0..1000).map(strip).sum()
}

#[test]
fn cells_have_equal_ground_and_a_gap_between_any_two() {
    for sectors in [2, 3, 5, 8, 37, 200] {
        let fields = json!({"sectors": sectors, "min_separation_m": 7, "airspace": {"radius_m": 50000},
            "flocks": [{"size": 1, "copies": 1001}]});
        let cells = plan(fields).sector_outlines();
        assert_eq!(cells.len(), sectors);
        for (at, cell) in cells.iter().enumerate() {
            let share =
                area_in_disk_m2(cell, 50e3) * sectors as f64 / (std::f64::consts::PI * 25e8);
            assert!((0.85..1.15).contains(&share), "{share} of its due in {cell:?}");
            assert!(cell.drones.abs_diff(1001 / sectors as u64) <= 1);
            let apart =
                |one: [f64; 2], other: [f64; 2]| (one[0] - other[1]).max(other[0] - one[1]) >= 7.0;
            assert!(
                cells[..at]
                    .iter()
                    .all(|it| apart(it.east_m, cell.east_m) || apart(it.north_m, cell.north_m))
            );
        }
    }
}

#[test]
fn every_copy_flies_in_exactly_one_sector() {
    let whole = plan(json!({"sectors": 7, "airspace": {"radius_m": 5000}, "flocks": [
        {"size": 3, "copies": 100},
        {"size": 2, "copies": 33, "start": rectangle(-4000.0, -500.0, 1000.0, 500.0)},
        {"size": 5, "copies": 4, "start": at(2000.0, 2000.0, 75.0)},
        {"size": 1}, {"size": 1},
    ]}));
    let parts: Vec<_> = (0..7).map(|number| whole.sector(number).unwrap()).collect();
    for (entry, flock) in whole.scenario.flocks.iter().enumerate() {
        let mut copies: Vec<_> =
            parts.iter().flat_map(|it| it.scenario.flocks[entry].flying_copies()).collect();
        copies.sort_unstable();
        assert!(copies.into_iter().eq(0..flock.copies));
    }
    for (part, stated) in parts.iter().zip(drones(&whole)) {
        let flying = part
            .scenario
            .flocks
            .iter()
            .map(|it| u64::from(it.size) * it.flying_copies().count() as u64);
        assert_eq!(
            (flying.sum(), part.cost.drones, part.cost.positions),
            (stated, stated, Some(stated * 121))
        );
    }
}

#[test]
fn single_flocks_and_the_copies_of_an_area_are_shared_out_evenly() {
    assert_eq!(drones(&plan(quadrants(json!({"flocks": vec![json!({"size": 1}); 8]})))), [2; 4]);
    let off_center =
        json!({"size": 1, "copies": 40, "start": rectangle(100.0, 100.0, 600.0, 500.0)});
    assert_eq!(drones(&plan(quadrants(one_flock(off_center)))), [10; 4]);
}

#[test]
fn no_cell_lies_wholly_under_a_no_fly_zone() {
    let zones = json!([{"area": rectangle(-1100.0, -1100.0, 200.0, 1100.0)}]);
    let cells =
        plan(quadrants(json!({"zones": zones, "flocks": [{"copies": 8}]}))).sector_outlines();
    assert!(cells.iter().all(|cell| cell.east_m[1] > 400.0), "{cells:?}");
}

#[test]
fn a_border_moves_aside_for_a_stated_start() {
    let flocks = json!([{"size": 1, "start": at(0.0, 0.0, 75.0)}, {"copies": 4}]);
    let cells = plan(quadrants(json!({"flocks": flocks}))).sector_outlines();
    let holds = |span: [f64; 2]| span[0] <= -30.0 && 30.0 <= span[1];
    assert_eq!(cells.iter().filter(|it| holds(it.east_m) && holds(it.north_m)).count(), 1);
}

#[test]
fn whatever_reaches_across_a_border_is_refused() {
    let (here, there) = (at(-300.0, -300.0, 75.0), at(300.0, -300.0, 75.0));
    let flock = |fields| quadrants(one_flock(fields));
    let command = |fields| corners(one_command(fields));
    let group = json!({"group": 1});
    let circle = json!({"kind": "circle", "center": at(-200.0, -300.0, 75.0), "radius_m": 500});
    for (fields, path, words) in [
        (
            flock(json!({"start": here, "route": [there]})),
            "flocks[0].route",
            "from -1000 to -2.5 m east",
        ),
        (flock(json!({"route": [here, there]})), "flocks[0].route", "cannot be at 300 m east"),
        (flock(json!({"pattern": circle})), "flocks[0].pattern", "stays in sector"),
        (flock(json!({"ignores": ["zones"]})), "flocks[0].ignores", "sectors"),
        (
            corners(json!({"tethers": [{"drones": ["sw-1", "ne-1"]}]})),
            "tethers[0].drones",
            "sectors 0 and 3",
        ),
        (
            corners(json!({"faults": [{"kind": "feet", "select": group}]})),
            "faults[0].select.group",
            "group_of",
        ),
        (command(json!({"do": "hold", "select": group})), "commands[0].select.group", "group_of"),
        (command(json!({"do": "goto", "to": here})), "commands[0].select", "several sectors"),
        (
            command(json!({"do": "goto", "to": there, "select": {"flock": "sw"}})),
            "commands[0].to",
            "sector 0",
        ),
        (command(json!({"do": "lead", "drone": "sw-1"})), "commands[0].select", "cannot lead"),
        (
            command(json!({"do": "spawn", "flock": {"route": [here, there]}})),
            "commands[0].flock.route",
            "sector 0",
        ),
        (
            command(json!({"do": "add", "tether": {"drones": ["sw-1", "nw-1"]}})),
            "commands[0].tether.drones",
            "0 and 1",
        ),
        (json!({"sectors": 9000, "airspace": {"radius_m": 300}}), "sectors", "too narrow"),
    ] {
        assert_refused(fields, path, words);
    }
}

#[test]
fn a_sector_gets_only_the_commands_and_things_that_concern_it() {
    let whole = plan(corners(json!({
        "tethers": [{"name": "tie", "drones": ["ne-1", "ne-2"]}],
        "commands": [
            {"at_s": 1, "do": "goto", "select": {"flock": "sw"}, "to": at(-300.0, -300.0, 75.0)},
            {"at_s": 2, "do": "hold", "select": {"drones": ["sw-1", "se-1"]}},
            {"at_s": 3, "do": "remove", "name": "tie"},
            {"at_s": 4, "do": "roam"},
        ],
    })));
    let part = |number| whole.sector(number).unwrap();
    let commands = |number| part(number).commands.iter().map(|it| it.index).collect::<Vec<_>>();
    assert_eq!([0, 1, 2, 3].map(commands), [vec![0, 1, 3], vec![3], vec![1, 3], vec![2, 3]]);
    assert_eq!([0, 1, 2, 3].map(|number| part(number).scenario.things.len()), [0, 0, 0, 1]);
}

#[test]
fn the_limit_on_drones_applies_to_a_sector() {
    let fields = |sectors| json!({"sectors": sectors, "airspace": {"radius_m": 400000}, "flocks": [{"size": 10, "copies": 10_000_000}]});
    assert_eq!(plan(fields(5)).greatest_sector_cost().drones, 20_000_000);
    assert_refused(fields(4), "flocks", "more sectors");
    let lopsided = json!([{"size": 10, "copies": 2_000_001, "start": at(1e5, 1e5, 75.0)}]);
    assert_refused(with(fields(5), json!({"flocks": lopsided})), "sectors", "20000010 drones");
}

#[test]
fn idle_sectors_and_rules_that_see_past_the_gap_are_warned_of() {
    assert_warned(quadrants(json!({})), "sectors", "3 of 4");
    assert_warned(
        corners(json!({"proximity": [{"name": "far", "distance_m": 50}]})),
        "proximity[0]",
        "borders",
    );
}

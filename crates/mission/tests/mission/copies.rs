//! Copies that differ: drawn sizes and speeds, and ids of their own.

use std::collections::BTreeSet;

use swarmtrack_model::Roster;

use super::*;

fn varied() -> Json {
    json!({"name": "f", "copies": 300, "size": [3, 9], "speed_mps": [6, 20]})
}

/// The size and the speed of each copy of the last entry.
fn drawn(plan: &Plan) -> Vec<(u32, f64)> {
    let flock = plan.scenario.flocks.last().unwrap();
    (0..flock.copies).map(|copy| (flock.size_of(copy), flock.speed_mps_of(copy))).collect()
}

#[test]
fn draws_fill_their_ranges_and_the_cost_counts_them() {
    let plan = plan(one_flock(varied()));
    let (sizes, mut speeds): (Vec<_>, Vec<_>) = drawn(&plan).into_iter().unzip();
    assert_eq!(sizes.iter().copied().collect::<BTreeSet<_>>(), (3..=9).collect());
    assert_eq!(plan.cost.drones, u64::from(sizes.iter().sum::<u32>()));
    speeds.sort_by(f64::total_cmp);
    assert!((6.0..6.5).contains(&speeds[0]) && (19.5..=20.0).contains(&speeds[299]));
    assert_eq!(plan.scenario.flocks[0].airframe.max_speed_mps, 25.0);
    assert_eq!(read(json!(plan.mission).to_string()).unwrap().scenario, plan.scenario);
}

#[test]
fn only_the_seed_and_the_name_change_a_draw() {
    let alone = drawn(&plan(one_flock(varied())));
    let split = plan(json!({"flocks": [{"copies": 7}, varied()], "sectors": 4}));
    assert_eq!(drawn(&split), alone);
    assert_eq!(split.sector_outlines().iter().map(|it| it.drones).sum::<u64>(), split.cost.drones);
    assert_eq!(drawn(&plan(one_flock(with(varied(), json!({"copies": 5}))))), alone[..5]);
    assert_ne!(drawn(&plan(with(one_flock(varied()), json!({"seed": 2})))), alone);
}

#[test]
fn a_command_cannot_select_a_drone_beyond_a_drawn_size() {
    let sizes = drawn(&plan(one_flock(varied())));
    let copy = 1 + sizes.iter().position(|it| it.0 == 3).unwrap();
    let hold = |number| {
        let select = json!({"drones": [format!("f-{copy}-{number}")]});
        with(one_flock(varied()), one_command(json!({"do": "hold", "select": select})))
    };
    plan(hold(3));
    assert_refused(hold(4), "commands[0].select.drones[0]", "has only 3");
}

#[test]
fn ids_go_copy_by_copy_and_derived_ids_follow_them() {
    let plan = plan(one_flock(json!({"name": "f", "copies": 2, "ids": ["a", "b", "c", "d"]})));
    let mut roster = Roster::default();
    roster.declare(&plan.scenario.flocks[0]);
    let place = |id| roster.find_drone(id).map(|it| (it.flock.0, it.number));
    assert_eq!(
        ["b", "c", "f-2-2", "f-2-3"].map(place),
        [Some((0, 2)), Some((1, 1)), None, Some((1, 3))]
    );
    for id in ["a", "d", "f-1-3"] {
        assert_eq!(roster.drone_name(roster.find_drone(id).unwrap()), id);
    }
}

#[test]
fn a_bad_range_or_number_of_ids_is_refused_by_name() {
    let cases = [
        (json!({"size": [9, 3]}), "size", "backwards; write [3, 9]"),
        (json!({"speed_mps": [9.5, 3]}), "speed_mps", "backwards"),
        (json!({"size": [1, 2, 3]}), "size", "[low, high], not 3"),
        (json!({"size": [0, 2]}), "size[0]", "from 1 to"),
        (json!({"speed_mps": [3, 9], "airframe": {"max_speed_mps": 8}}), "speed_mps", "9 is above"),
        (
            json!({"speed_mps": [3, 20], "airframe": {"kind": "fixed_wing", "min_speed_mps": 8}}),
            "speed_mps",
            "3 is below",
        ),
        (json!({"size": 2, "ids": ["a", "b"]}), "ids", "4 drones (2 copies of 2), not 2"),
        (json!({"ids": ["a", "b", "c"]}), "ids", "3 is not a multiple of 2"),
        (json!({"size": [1, 2], "ids": ["a", "b"]}), "ids", "range of sizes"),
    ];
    for (fields, name, words) in cases {
        let flock = with(fields, json!({"copies": 2}));
        assert_refused(one_flock(flock), &format!("flocks[0].{name}"), words);
    }
}

use super::*;

fn neighbors(fields: Json) -> f64 {
    plan(fields).cost.neighbors_per_drone
}

#[test]
fn ticks_and_positions_are_counted_exactly() {
    let counts = |fields| {
        let cost = plan(fields).cost;
        [cost.ticks, cost.drone_ticks, cost.positions].map(Option::unwrap)
    };
    assert_eq!(counts(json!({"drones": 2, "duration_s": 0})), [0, 0, 2]);
    assert_eq!(counts(json!({"drones": 2, "duration_s": 0.3, "sample_hz": 10})), [3, 6, 8]);
    assert_eq!(counts(json!({"drones": 2, "duration_s": 2.55})), [26, 52, 6]);
    let most = json!({"drones": 20_000_000, "duration_s": 1e9, "tick_hz": 100});
    assert_eq!(counts(most)[1], 2_000_000_000_000_000_000);
}

#[test]
fn the_estimate_for_a_large_flock_is_near_a_count_on_a_lattice() {
    let plan = plan(json!({"drones": 100_000}));
    let rules = plan.scenario.flocks[0].rules;
    let reach = rules.radius_m / swarmtrack_model::start_gap_m(rules.spacing_m, 5.0);
    let steps = || (-9..=9).map(f64::from);
    let squares = steps()
        .flat_map(|x| steps().flat_map(move |y| steps().map(move |z| x * x + y * y + z * z)));
    let counted = squares.filter(|square| *square <= reach * reach).count() as f64;
    assert!((0.6..1.6).contains(&(plan.cost.neighbors_per_drone / counted)), "{counted}");
}

#[test]
fn small_scattered_flocks_see_little_but_themselves() {
    assert!((9.0..10.0).contains(&neighbors(one_flock(json!({"size": 10, "copies": 10_000})))));
}

#[test]
fn every_way_for_all_to_see_all_is_costly() {
    let rules = json!({"radius_m": 3000});
    let wide = |flock| json!({"airspace": {"radius_m": 200_000}, "flocks": [flock]});
    let here = at(0.0, 0.0, 75.0);
    let scattered = wide(json!({"name": "a", "size": 1, "copies": 100_000, "rules": rules}));
    assert!(neighbors(scattered.clone()) < 30.0);
    for fields in [
        json!({"drones": 100_000, "min_separation_m": 0, "airspace": {"radius_m": 10}}),
        one_flock(json!({"size": 1, "copies": 100_000, "rules": {"radius_m": 100_000}})),
        wide(json!({"size": 100_000, "rules": rules})),
        wide(json!({"size": 100_000, "speed_mps": 300})),
        wide(json!({"size": 1, "copies": 100_000, "rules": rules, "start": here})),
        wide(json!({"size": 1, "copies": 100_000, "rules": rules, "route": [here]})),
        with(scattered.clone(), one_command(json!({"do": "goto", "to": here}))),
        with(scattered, one_command(json!({"do": "goto", "to": here, "select": {"flock": "a"}}))),
    ] {
        assert_eq!(neighbors(fields.clone()), 99_999.0, "{fields}");
    }
}

#[test]
fn proximity_rules_and_faults_are_counted() {
    let flocks = json!({"flocks": [{"size": 997}, {"name": "intruders", "size": 3}]});
    let cost = |fields| plan(with(flocks.clone(), fields)).cost;
    let watched = |rules| cost(json!({"proximity": rules})).watched_pairs;
    let wide = json!({"distance_m": 50_000});
    assert_eq!((cost(json!({})).watched_pairs, cost(json!({})).fault_checks), (0, 0));
    assert_eq!(watched(json!([wide, wide])), 2 * (1000 * 999 / 2));
    let narrowed = with(wide, json!({"between": [{"flock": "intruders"}, null]}));
    assert_eq!(watched(json!([narrowed])), 3 * 999);

    let later = one_command(json!({"do": "add", "fault": {"kind": "feet"}}));
    let faults = json!({"sample_hz": 5, "faults": [{"kind": "swap_lat_lon"}]});
    assert_eq!(cost(with(faults, later)).fault_checks, 500 * 2);
}

#[test]
fn a_thing_counts_by_its_share_of_the_airspace() {
    let fields = json!({
        "drones": 1000,
        "airspace": {"radius_m": 1000},
        "effectors": [{"kind": "direction", "toward_deg": 0}],
        "zones": [
            {"kind": "watch", "area": rectangle(0.0, 0.0, 5000.0, 5000.0)},
            {"kind": "watch", "area": rectangle(2000.0, 0.0, 9000.0, 9000.0)},
        ],
    });
    let pad = json!({"area": rectangle(-1000.0, -1000.0, 1000.0, 0.0), "set": {"color": "red"}});
    let later = one_command(json!({"do": "add", "modifier_pad": pad}));
    assert_eq!(plan(with(fields, later)).cost.thing_checks, 1000 + 250 + 500);
}

#[test]
fn an_effector_counts_only_for_the_drones_that_it_selects() {
    let effectors = [json!({"flock": "a"}), json!({"flock": "a-2"}), json!({"drones": ["b-1"]})]
        .map(|select| json!({"kind": "direction", "toward_deg": 0, "select": select}));
    let flocks = json!([{"name": "a", "size": 8, "copies": 4}, {"name": "b", "size": 992}]);
    assert_eq!(
        plan(json!({"flocks": flocks, "effectors": effectors})).cost.thing_checks,
        32 + 8 + 1
    );
}

#[test]
fn reading_planning_commands_and_tethers_are_counted() {
    let route = [at(100.0, 0.0, 75.0), at(200.0, 0.0, 75.0)];
    let open = json!({
        "flocks": [{"name": "a", "size": 400, "copies": 4, "route": route}],
        "commands": [{"at_s": 1, "do": "goto", "to": route[0]}, {"at_s": 2, "do": "hold"}],
    });
    let bare = plan(open.clone()).cost;
    assert_eq!(
        [bare.vertices, bare.planned_legs, bare.drone_commands, bare.tether_checks],
        [3, 0, 3200, 0]
    );

    let zones = json!({"zones": [{"area": {"center": at(-500.0, 0.0, 75.0), "radius_m": 10}}]});
    let zoned = plan(with(open.clone(), zones)).cost;
    assert_eq!([zoned.vertices, zoned.planned_legs], [4, 4 * 2 + 4]);

    let tied = plan(with(open, json!({"tethers": [{"drones": ["a-1-1", "a-2-1"]}]}))).cost;
    assert_eq!(tied.tether_checks, 10);
    assert_eq!(tied.pairs(false, 7), bare.pairs(false, 7) + 7 * 100);
}

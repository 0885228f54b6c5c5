//! Whole flights where they meet faults, sectors, live commands, the answer key and the formats.

use serde_json::{Value as Json, json};
use swarmtrack_run::{EventKind, Kinds};

use super::*;

fn key(plan: &Plan) -> Vec<Json> {
    let (run, mut bytes) = (Run::start_with_key(plan.clone(), &[]).unwrap(), Vec::new());
    run.write_key(Kinds::default(), &mut bytes, |_| ControlFlow::Continue(())).unwrap();
    serde_json::from_value(serde_json::from_slice::<Json>(&bytes).unwrap()["events"].take())
        .unwrap()
}

/// These members of each event whose kind starts so.
fn pick(events: &[Json], kind: &str, names: &[&str]) -> Json {
    let events = events.iter().filter(|it| it["kind"].as_str().unwrap().starts_with(kind));
    events.map(|event| Json::from_iter(names.iter().map(|name| event[name].clone()))).collect()
}

const HOME: &str = "home: {east_m: 0, north_m: 0}";

#[test]
fn the_ground_is_no_violation_and_parked_drones_are_no_encounter() {
    let plan = plan(&format!(
        "duration_s: 120, proximity: [{{name: near, distance_m: 20}}], flocks: [{{name: f, size: 2, {HOME}, takeoff: on_command}}],
         commands: [{{at_s: 10, do: takeoff, up_m: 35, id: up}}, {{at_s: 40, do: return}}]"
    ));
    let events = key(&plan);
    assert_eq!(pick(&events, "airspace", &["t_s"]), json!([]));
    assert_eq!(
        pick(&events, "command", &["t_s", "command", "do", "id"]),
        json!([[10.0, 0, "takeoff", "up"], [40.0, 1, "return", null]])
    );
    let landings = pick(&events, "landed", &["t_s"]);
    assert_eq!(pick(&events, "proximity", &["t_s"]), json!([[10.0], landings[1]]));
    assert_eq!(pick(&events, "took_off", &["position"])[0], json!([[103.82, 1.35, 0.0]]));
}

#[test]
fn a_lost_link_holds_a_backlog_back_and_a_blackout_triggers_no_failsafe() {
    let plan = plan(
        "duration_s: 40, drones: 1, faults: [{kind: blackout, from_s: 5, until_s: 20, backlog: oldest_first}],
         commands: [{at_s: 18, do: fail, what: link, for_s: 6}]",
    );
    let events = key(&plan);
    assert_eq!(
        pick(&events, "link", &["kind", "t_s", "cause"]),
        json!([
            ["link_lost", 5.0, "blackout"],
            ["link_lost", 18.0, "fail"],
            ["link_restored", 20.0, "blackout"],
            ["link_restored", 24.0, "fail"]
        ])
    );
    assert_eq!(pick(&events, "failsafe", &["t_s"]), json!([]));
    let seqs = |query| {
        Vec::from_iter(
            features(&plan, query).iter().map(|it| it["properties"]["seq"].as_u64().unwrap()),
        )
    };
    assert_eq!(seqs("geometry=points"), Vec::from_iter((0..18).chain(24..=40)));
    assert_eq!(seqs("geometry=points&truth=true").len(), 41);
}

#[test]
fn remote_id_tells_the_ground_the_air_and_an_emergency_apart() {
    let plan = plan(&format!(
        "duration_s: 60, flocks: [{{size: 1, {HOME}}}], commands: [{{at_s: 20, do: fail, what: motor}}]"
    ));
    let records: Json = serde_json::from_str(&written(&plan, "format=rid").0).unwrap();
    let states = records["flights"][0]["states"].as_array().unwrap();
    let mut statuses: Vec<_> =
        states.iter().map(|it| it["operational_status"].as_str().unwrap()).collect();
    statuses.dedup();
    assert_eq!(statuses, ["Ground", "Airborne", "Emergency", "Ground"]);
}

/// The answer key's geometry shares no code with the guard, so it is an independent check of the guarantee.
#[test]
fn trips_in_sectors_with_faults_and_failures_keep_the_guarantee_and_their_cells() {
    for seed in 1..=4 {
        let plan = plan(&format!(
            "seed: {seed}, duration_s: 300, tick_hz: 5, sectors: 4, wind: {{from_deg: 40, speed_mps: 6}}, airspace: {{radius_m: 500}},
             zones: [{{area: {{center: {{east_m: 150, north_m: 150}}, radius_m: 70}}}}], faults: [{{kind: drop, probability: 0.2}}],
             flocks: [{{name: d, size: [1, 3], copies: 24, battery: {{}}, home: {{center: {{east_m: 0, north_m: 0}}, radius_m: 400}},
                        trips: {{to: {{center: {{east_m: 0, north_m: 0}}, radius_m: 480}}, up_m: [32, 45], wait_s: 2, turnaround_s: 2}}}}],
             commands: [{{at_s: 30, do: fail, what: link, for_s: 30, select: {{flock: d-{seed}}}}},
                        {{at_s: 35, do: fail, what: motor, select: {{flock: d-9}}}}, {{at_s: 90, do: land}}, {{at_s: 130, do: resume}}]"
        ));
        let events = key(&plan);
        for kind in ["proximity", "zone", "airspace", "stalled", "command_refused"] {
            assert_eq!(pick(&events, kind, &["t_s", "drones"]), json!([]), "seed {seed}: {kind}");
        }
        let outlines = plan.sector_outlines();
        let landings = Vec::from_iter(events.iter().filter(|it| it["kind"] == "landed"));
        assert!(landings.len() > 100, "{}", landings.len());
        for event in landings {
            let (cell, at) = (
                outlines[(event["n"].as_u64().unwrap() / 100_000_000_000) as usize],
                local(&plan, &event["position"]),
            );
            assert!(
                (cell.east_m[0]..cell.east_m[1]).contains(&at.x)
                    && (cell.north_m[0]..cell.north_m[1]).contains(&at.y)
            );
        }
    }
}

#[test]
fn a_live_flight_with_every_new_verb_replays_exactly() {
    let first = plan(&format!(
        "duration_s: 200, flocks: [{{name: a, size: 4, {HOME}, takeoff: on_command, battery: {{}}, route: [{{east_m: 300, north_m: 0, wait_s: 3}}]}},
         {{name: b, size: 1, copies: 5, {HOME}, trips: {{to: [{{east_m: -200, north_m: 50}}, {{east_m: 0, north_m: 200}}]}}}}]"
    ));
    let commands = [
        (5.0, "{do: takeoff, up_m: 40}", 9),
        (30.0, "{do: fail, what: link, for_s: 25, select: {flock: b-2}}", 1),
        (33.3, "{do: land}", 8),
        (70.0, "{do: resume}", 9),
        (
            80.0,
            "{do: spawn, flock: {name: c, size: 2, home: {east_m: 0, north_m: 0}, battery: {start_pct: 26}}}",
            2,
        ),
        (100.0, "{do: fail, what: flyaway, select: {drones: [a-1]}}", 1),
        (101.0, "{do: fail, what: battery, to_pct: 9, select: {drones: [a-2]}}", 1),
        (
            105.0,
            "{do: route, route: [{east_m: 90, north_m: 90, speed_mps: 6, land: true}], at_end: return, select: {flock: b}}",
            5,
        ),
        (120.0, "{do: return}", 10),
    ];
    let (mut live, mut flown) = (Run::start_live(first).unwrap(), Vec::new());
    for (at_s, text, drone_count) in commands {
        while live.flown_s() < at_s {
            flown.extend(live.step());
        }
        let command = live.read_command(&parse(text.as_bytes(), None).unwrap()).unwrap();
        assert_eq!(live.apply(command).unwrap().drone_count, drone_count, "{text}");
    }
    flown.extend(std::iter::from_fn(|| live.step()));
    let mission = parse(&serde_json::to_vec(&live.mission_flown(200.0)).unwrap(), None).unwrap();
    let mut replay = Run::start_live(read_plan(Some(mission), Vec::new()).unwrap()).unwrap();
    for tick in &flown {
        let again = replay.step().unwrap();
        assert_eq!(again.events, tick.events);
        assert!(
            again
                .samples
                .iter()
                .map(|it| it.reports())
                .eq(tick.samples.iter().map(|it| it.reports()))
        );
    }
    let applied = flown
        .iter()
        .flat_map(|it| &it.events)
        .filter(|it| matches!(it.kind, EventKind::CommandApplied { .. }));
    assert_eq!(applied.count(), commands.len());
}

//! Every stage of a run can be stopped, and live commands are held to the limits.

use std::cell::Cell;

use swarmtrack_cancel::Canceled;
use swarmtrack_mission::Cost;

use super::*;

fn canceled<T>(work: impl FnOnce() -> T) -> bool {
    swarmtrack_cancel::run(|| true, work).err() == Some(Canceled)
}

#[test]
fn parsing_reading_placing_and_ticks_all_stop_when_canceled() {
    let (json, yaml) = (br#"{"lat": 1, "lon": 2, "flocks": [{}]}"#, b"lat: 1");
    assert!(canceled(|| parse(json, None)) && canceled(|| parse(yaml, None)));
    let tree = parse(json, None).unwrap();
    assert!(canceled(|| read_plan(Some(tree), Vec::new())));
    let plan = plan("drones: 3");
    assert!(canceled(|| Run::start(plan.clone())));
    let [mut shared, mut apart] = [(); 2].map(|()| Run::start(plan.clone()).unwrap());
    apart.use_own_pool();
    assert!(canceled(|| shared.step()) && canceled(|| apart.step()));
}

#[test]
fn a_pool_of_its_own_grows_with_a_run_and_changes_no_bit() {
    let plan =
        plan("drones: 5, duration_s: 1, commands: [{at_s: 0.3, do: spawn, flock: {size: 1500}}]");
    let steps = |mut run: Run| -> Vec<Sample> {
        std::iter::from_fn(|| run.step()).flat_map(|tick| tick.samples).map(|it| it.truth).collect()
    };
    let [shared, mut apart] = [(); 2].map(|()| Run::start_live(plan.clone()).unwrap());
    apart.use_own_pool();
    assert!(steps(apart) == steps(shared));
}

/// Sends commands until one is refused, and says how many applied.
fn admitted(mission: &str, command: impl Fn(usize) -> String, most_pairs: u64) -> usize {
    let mut run = Run::start_live(plan(mission)).unwrap();
    let applies = |number: &usize| {
        let live = run.read_command(&parse(command(*number).as_bytes(), None).unwrap()).unwrap();
        let fits =
            |cost: Cost| if cost.pairs_per_tick(true) <= most_pairs { Ok(()) } else { Err(()) };
        run.admit(&live.command, fits).is_ok() && run.apply(live).is_ok()
    };
    (0..200).take_while(applies).count()
}

#[test]
fn live_commands_are_refused_exactly_where_the_mission_with_them_would_be() {
    let mission = "drones: 40, airspace: {radius_m: 600}, proximity: [{distance_m: 60}]";
    let spawn = "do: spawn, flock: {size: 5, rules: {radius_m: 300}}";
    let add = "do: add, effector: {kind: direction, toward_deg: 0}";
    for command in [spawn, add] {
        let scheduled = vec![format!("{{at_s: 0, {command}}}"); 30].join(", ");
        let cost = plan(&format!("{mission}, commands: [{scheduled}]")).cost;
        // A plan rounds its estimate of the neighbors.
        let most_pairs = cost.pairs_per_tick(true) + cost.drones / 10;
        assert_eq!(admitted(mission, |_| format!("{{{command}}}"), most_pairs), 30, "{command}");
    }
}

#[test]
fn far_below_the_limits_only_the_first_command_is_estimated_afresh() {
    let mut run = Run::start_live(plan("drones: 1, airspace: {radius_m: 9000}")).unwrap();
    let neighbors = Cell::new(0.0);
    for number in 0..20 {
        let live =
            run.read_command(&parse(b"{do: spawn, flock: {size: 1}}", None).unwrap()).unwrap();
        let note = |cost: Cost| {
            neighbors.set(cost.neighbors_per_drone);
            Ok::<_, ()>(())
        };
        run.admit(&live.command, note).unwrap();
        run.apply(live).unwrap();
        // An estimate finds lone drones far apart, but the bound takes each to be near all.
        assert_eq!(neighbors.get() < 0.1, number == 0);
    }
}

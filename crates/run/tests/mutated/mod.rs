//! The example missions, changed at random. Each must be refused with a reason, or keep its promises.

use std::cell::Cell;
use std::fs;
use std::path::Path;
use std::time::UNIX_EPOCH;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value as Json, json};
use swarmtrack_input as input;
use swarmtrack_mission::{Defaults, Error, Plan};
use swarmtrack_model::Sample;
use swarmtrack_output::Frame;
use swarmtrack_run::{Run, mission_json};

const CASES: u32 = 1500;
const TICKS: usize = 15;
const MOST_DRONES: u64 = 300;

/// Most fields' ranges end at one of these.
const EDGES: &[f64] = &[
    0.0, 1e-300, 0.01, 0.1, 1.0, 2.0, 5.0, 50.0, 85.0, 90.0, 100.0, 180.0, 200.0, 350.0, 360.0,
    1e3, 1e4, 1e5, 5e5, 1e6, 1e9, 1e300, -1.0, -90.0, -180.0, -12e3,
];

fn plan(text: &[u8]) -> Result<Plan, Error> {
    Plan::new(&input::parse(text, None)?, Defaults::finite(UNIX_EPOCH))
}

/// Each value's JSON pointer, with its nearest key.
fn places(value: &Json, (pointer, key): (String, String), found: &mut Vec<(String, String)>) {
    for (key, member) in value.as_object().into_iter().flatten() {
        places(member, (format!("{pointer}/{key}"), key.clone()), found);
    }
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        places(item, (format!("{pointer}/{index}"), format!("{key}[]")), found);
    }
    found.push((pointer, key));
}

fn all_places(value: &Json) -> Vec<(String, String)> {
    let mut found = Vec::new();
    places(value, Default::default(), &mut found);
    found
}

/// Resolved, so that every field is there to change, and small, with all events in the first second.
fn examples() -> Vec<Json> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let files = fs::read_dir(root.join("config/missions")).unwrap().map(|it| it.unwrap().path());
    let mut files: Vec<_> = files.collect();
    // It has too many entries to be made small.
    files.retain(|file| !file.ends_with("singapore.yaml"));
    files.sort();
    // It has the most to go wrong.
    files.extend(vec![root.join("tests/compatibility/mission.yaml"); 10]);
    let example = |file| {
        let resolved = mission_json(&plan(&fs::read(file).unwrap()).unwrap());
        let mut mission: Json = serde_json::from_str(&resolved).unwrap();
        for (pointer, key) in all_places(&mission) {
            let value = mission.pointer_mut(&pointer).unwrap();
            match (&*key, value.as_f64()) {
                ("size" | "copies", Some(count)) => *value = json!(count.min(12.0)),
                ("at_s" | "start_s" | "end_s" | "stagger_s" | "from_s" | "until_s", Some(t_s)) => {
                    *value = json!(t_s / (t_s + 5.0));
                }
                _ => {}
            }
        }
        mission
    };
    files.into_iter().map(example).collect()
}

fn mutate(mission: &mut Json, donor: &Json, (place, way, choice): (Index, u8, Index)) {
    let (pointer, key) = place.get(&all_places(mission)).clone();
    let mut alike = all_places(donor);
    alike.retain(|(_, other)| *other == key);
    let value = mission.pointer_mut(&pointer).unwrap();
    *value = match (way, &*value) {
        (0..5, Json::Number(_)) => json!(choice.get(EDGES)),
        (5..7, Json::Number(it)) => json!(it.as_f64().unwrap() * choice.get(&[-1.0, 0.1, 10.0])),
        (0..3, Json::Bool(flag)) => json!(!flag),
        (0..3, Json::Array(items)) if !items.is_empty() => {
            items.iter().chain([choice.get(items)]).cloned().collect()
        }
        (0..8, _) if !alike.is_empty() => donor.pointer(&choice.get(&alike).0).unwrap().clone(),
        (..9, _) => Json::Null,
        _ => choice.get(&[json!([]), json!({}), json!(""), json!("\u{0}é"), json!(7)]).clone(),
    };
}

/// By brute force.
fn closest_m(sample: &Sample) -> f64 {
    let at = |row: usize| [sample.east_m[row], sample.north_m[row], sample.up_m[row]];
    let pairs = (0..sample.drones.len()).flat_map(|one| (0..one).map(move |other| (one, other)));
    let squares =
        pairs.map(|(one, other)| (0..3).map(|i| (at(one)[i] - at(other)[i]).powi(2)).sum());
    squares.fold(f64::INFINITY, f64::min).sqrt()
}

#[test]
fn a_mutated_mission_is_refused_with_a_reason_or_flown() {
    let (examples, flown) = (examples(), Cell::new(0));
    let changes = prop::collection::vec((any::<Index>(), 0..10_u8, any::<Index>()), 1..5);
    let mutated = (any::<Index>(), any::<Index>(), changes).prop_map(|(one, donor, changes)| {
        let mut mission = one.get(&examples).clone();
        changes.into_iter().for_each(|change| mutate(&mut mission, donor.get(&examples), change));
        mission.to_string()
    });
    // PROPTEST_CASES asks for a longer search.
    let cases = std::env::var("PROPTEST_CASES").map_or(CASES, |it| it.parse().unwrap());
    let (rng_seed, failure_persistence) = (RngSeed::Fixed(1), None);
    let config = Config { cases, rng_seed, failure_persistence, ..Config::default() };
    let outcome = TestRunner::new(config).run(&mutated, |text| {
        let mut run = match plan(text.as_bytes()) {
            Ok(plan) if plan.cost.drones > MOST_DRONES => return Ok(()),
            planned => match planned.and_then(|plan| Run::start_with_key(plan, &[])) {
                Ok(run) => run,
                Err(Error::Invalid(problems)) => {
                    prop_assert!(problems.first().is_some_and(|it| !it.message.is_empty()));
                    return Ok(());
                }
                Err(error) => return Err(error.into()),
            },
        };
        let resolved = mission_json(run.plan());
        prop_assert_eq!(&mission_json(&plan(resolved.as_bytes())?), &resolved);
        let is_guarded = !text.contains(r#""ignores":["drones""#);
        let least_m = if is_guarded { run.plan().scenario.min_separation_m } else { 0.0 };
        for _ in 0..TICKS {
            for taken in run.step().unwrap_or_default().samples {
                Frame::new(&run.plan().frame, &taken.truth)?;
                Frame::new(&run.plan().frame, taken.reports())?;
                prop_assert!(closest_m(&taken.truth) >= least_m);
            }
        }
        flown.set(flown.get() + 1);
        Ok(())
    });
    outcome.unwrap();
    assert!(flown.get() > cases / 5, "only {} missions were flown", flown.get());
}

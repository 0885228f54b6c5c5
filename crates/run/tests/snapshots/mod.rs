//! A run that is read back from its snapshot flies on exactly as the unbroken one does.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use swarmtrack_input::parse;
use swarmtrack_mission::Plan;
use swarmtrack_run::{Run, TickOutput, read_plan};

const MOST_DRONES: u64 = 300;

/// Prime, so that snapshots fall on every phase of the engine's periodic work.
const TICKS_BETWEEN_SNAPSHOTS: u64 = 37;

/// All that a tick shows, as text, since a missing value in a report is NaN.
fn shown(run: &mut Run) -> String {
    let TickOutput { samples, events } = run.step().unwrap();
    let mut text = format!("{events:?} {:?}", run.warnings());
    for sample in samples.iter().flat_map(|it| [Some(&it.truth), it.faulty.as_ref()]).flatten() {
        // The roster has hash maps, which print in any order.
        let sample = swarmtrack_model::Sample { roster: Arc::default(), ..sample.clone() };
        text += &format!("{sample:?}");
    }
    text
}

fn assert_flies_on(plan: Plan, name: &str, most_ticks: u64) {
    let plan = Arc::new(plan);
    let [mut unbroken, mut restored] = [(); 2].map(|()| Run::start_live(plan.clone()).unwrap());
    for tick in 0..unbroken.progress().tick_count.min(most_ticks) {
        if tick % TICKS_BETWEEN_SNAPSHOTS == 0 {
            restored = Run::from_snapshot(plan.clone(), &restored.snapshot().unwrap()).unwrap();
            assert_eq!(restored.roster(), unbroken.roster(), "{name}");
            assert_eq!(restored.scene(), unbroken.scene(), "{name}");
        }
        assert!(shown(&mut restored) == shown(&mut unbroken), "{name} differs at tick {tick}");
    }
    assert_eq!(restored.summary(), unbroken.summary(), "{name}");
}

#[test]
fn every_example_flies_on_exactly_from_its_snapshots() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let examples = fs::read_dir(root.join("config/missions")).unwrap().map(|it| it.unwrap().path());
    let others =
        ["tests/compatibility/mission.yaml", "crates/run/tests/read_back/every_event.yaml"];
    let mut flown = 0;
    for file in examples.chain(others.map(|file| root.join(file))) {
        let tree = parse(&fs::read(&file).unwrap(), None).unwrap();
        let plan = read_plan(Some(tree), Vec::new()).unwrap();
        if plan.cost.drones <= MOST_DRONES && !plan.is_split() {
            assert_flies_on(plan, &file.display().to_string(), 1200);
            flown += 1;
        }
    }
    assert!(flown >= 15, "only {flown} missions were flown");
}

//! A mission's text, and after each form feed a live command. What is accepted must resolve to
//! itself, and fly.
#![no_main]

use std::time::UNIX_EPOCH;

use swarmtrack_input as input;
use swarmtrack_mission::{Defaults, Plan};
use swarmtrack_run::{Run, mission_json};

/// Larger flights only slow the search.
const MOST_DRONES: u64 = 60;

fn plan(text: &[u8]) -> Result<Plan, input::Error> {
    Plan::new(&input::parse(text, None)?, Defaults::finite(UNIX_EPOCH))
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut texts = bytes.split(|byte| *byte == b'\x0c');
    let Ok(first) = plan(texts.next().unwrap_or_default()) else { return };
    let resolved = mission_json(&first);
    let again = plan(resolved.as_bytes()).expect("a resolved mission is valid");
    assert_eq!(mission_json(&again), resolved);
    if first.cost.drones > MOST_DRONES {
        return;
    }
    // A live run has one sector, which its callers see to.
    let whole = if first.is_split() { first.sector(0) } else { Ok(first) };
    let Ok(mut run) = whole.and_then(Run::start_live) else { return };
    run.step();
    for text in texts.take(4) {
        let Ok(tree) = input::parse(text, None) else { continue };
        if let Some(command) = run.read_command(&tree).ok().filter(|it| it.drones <= MOST_DRONES) {
            let _ = run.apply(command);
            run.step();
        }
    }
});

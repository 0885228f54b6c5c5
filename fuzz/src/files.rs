//! A GeoJSON, KML or GPX file, as a zone and as a route.
#![no_main]

use std::fs;
use std::time::UNIX_EPOCH;

use swarmtrack_input as input;
use swarmtrack_mission::{Defaults, Plan};
use swarmtrack_run::mission_json;

const USES: [&str; 2] = ["zones: [{area: {file: f}}]", "flocks: [{route: {file: f}}]"];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("f"), bytes).unwrap();
    let parse = |text: String| input::parse(text.as_bytes(), None).unwrap();
    let plan = |tree| Plan::new(&tree, Defaults::finite(UNIX_EPOCH));
    for fields in USES {
        let mission = parse(format!("{{lat: 1.35, lon: 103.82, {fields}}}"));
        if let Ok(first) = swarmtrack_files::inline(mission, folder.path()).and_then(plan) {
            plan(parse(mission_json(&first))).expect("a resolved mission is valid");
        }
    }
});

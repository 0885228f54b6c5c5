//! A file in any format: imported, and named by a mission as a zone and as a route.
#![no_main]

use std::fs;
use std::sync::LazyLock;
use std::time::UNIX_EPOCH;

use swarmtrack_input::{self as input, Value};
use swarmtrack_mission::{Defaults, Plan};
use tempfile::TempDir;

const USES: [&str; 3] = [
    "zones: [{area: {file: f}}]",
    "zones: [{area: {file: f}, from_file: true, applicability: file, buffer_m: 20}]",
    "flocks: [{route: {file: f}}]",
];

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(import) = swarmtrack_files::import(bytes, &Value::Object(Vec::new()), 1 << 20) {
        serde_json::to_string(&import).unwrap();
    }
    fs::write(FOLDER.path().join("f"), bytes).unwrap();
    let parse = |text: String| input::parse(text.as_bytes(), None).unwrap();
    let plan = |tree| Plan::new(&tree, Defaults::finite(UNIX_EPOCH));
    for fields in USES {
        let mission = parse(format!("{{lat: 1.35, lon: 103.82, {fields}}}"));
        let inlined = swarmtrack_files::inline(mission, FOLDER.path());
        if let Ok(first) = inlined.and_then(|(tree, files)| files.explain(plan(tree))) {
            let resolved = parse(serde_json::to_string(&first.mission).unwrap());
            let again = plan(resolved).expect("a resolved mission is valid");
            assert!((first.scenario, first.zone_changes) == (again.scenario, again.zone_changes));
        }
    }
});

use std::fs;
use std::path::{Path, PathBuf};

use super::*;

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

#[test]
fn every_example_mission_is_read_without_a_warning() {
    let files: Vec<_> = fs::read_dir(in_repository("config/missions")).unwrap().collect();
    assert!(files.len() >= 4);
    for file in files {
        let path = file.unwrap().path();
        let plan = read(fs::read(&path).unwrap()).unwrap();
        assert_eq!(plan.warnings, [""; 0], "{}", path.display());
    }
}

#[test]
fn singapore_has_ten_thousand_flocks_that_keep_to_themselves() {
    let plan = read(fs::read(in_repository("config/missions/singapore.yaml")).unwrap()).unwrap();
    let flocks = &plan.scenario.flocks;
    assert_eq!(flocks.iter().map(|it| it.copies).sum::<u32>(), 10_000);
    assert!(flocks.iter().all(|it| it.flocks_with == swarmtrack_model::FlocksWith::OwnFlock));
}

#[test]
fn the_missions_that_open_the_manuals_pages_are_read_without_a_warning() {
    for page in ["docs/reference/commands.md", "docs/reference/things.md"] {
        let text = fs::read_to_string(in_repository(page)).unwrap();
        let example = text.split("```").nth(1).unwrap().strip_prefix("json").unwrap();
        assert_eq!(read(example).unwrap().warnings, [""; 0], "{page}");
    }
}

#[test]
fn the_manual_shows_real_places_and_messages() {
    let manual = fs::read_to_string(in_repository("docs/reference/mission.md")).unwrap();
    let forms = &manual[manual.find("\n## Places").unwrap()..manual.find("\n## How text").unwrap()];
    let examples: Vec<_> = forms.split('`').filter(|code| code.starts_with(['{', '['])).collect();
    assert_eq!(examples.len(), 7);
    for example in examples {
        plan(one_flock(json!({"start": serde_json::from_str::<Json>(example).unwrap()})));
    }
    let bad = "{origin: {lat: 103.8198, lon: 1.3521}, flocks: [{size: -3, speeed_mps: 3}]}";
    assert!(manual.contains(&read(bad).unwrap_err().to_string()));
}

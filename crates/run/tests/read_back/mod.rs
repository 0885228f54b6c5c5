//! An answer key, read back.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use serde_json::{from_str, to_string};
use swarmtrack_input::parse;
use swarmtrack_run::{AnswerKey, EventKind, EventRecord, KINDS, Kinds, Run, read_plan};

const COMMON: &str = r#""t_s":1.5,"time":"2027-01-01T00:00:01.500Z","drones":["a-1"]"#;

#[test]
fn a_key_with_every_kind_of_event_is_written_again_to_the_byte() {
    let mission = parse(include_bytes!("every_event.yaml"), None).unwrap();
    let run = Run::start_with_key(read_plan(Some(mission), Vec::new()).unwrap(), &[]).unwrap();
    let mut written = Vec::new();
    run.write_key(Kinds::default(), &mut written, |_| ControlFlow::Continue(())).unwrap();
    let written = String::from_utf8(written).unwrap();

    let AnswerKey { generator, mission, events, summary, .. } = from_str(&written).unwrap();
    let head = format!(r#""generator":"{}","mission":{mission}"#, generator.unwrap());
    let kinds: BTreeSet<_> = events.iter().map(|event| event.kind.keyword()).collect();
    assert_eq!(kinds, KINDS.iter().copied().collect());
    assert!(!events.iter().any(|event| matches!(event.kind, EventKind::Unknown { .. })));
    assert!(!summary.open_encounters.is_empty());

    let events = Vec::from_iter(events.iter().map(|event| to_string(event).unwrap())).join(",\n");
    let summary = to_string(&summary).unwrap();
    assert_eq!(format!("{{{head},\"events\":[\n{events}\n],\"summary\":{summary}}}\n"), written);
}

#[test]
fn kinds_fields_and_causes_from_a_later_version_are_read() {
    let new_kind = format!(r#"{{"n":1,"kind":"hailed",{COMMON},"size_mm":[4,9],"cause":"storm"}}"#);
    let event: EventRecord = from_str(&new_kind).unwrap();
    assert_eq!((event.kind.keyword(), event.unix_ms), ("hailed", 1_798_761_601_500));
    assert_eq!(to_string(&event).unwrap(), new_kind);

    let new_fields =
        format!(r#"{{"n":1,"kind":"zone_left",{COMMON},"zone":"z","cause":"storm","depth_m":2}}"#);
    let event: EventRecord = from_str(&new_fields).unwrap();
    assert!(matches!(event.kind, EventKind::ZoneLeft { zone, cause: Some(_), .. } if zone == "z"));
}

#[test]
fn a_known_kind_that_lacks_its_field_is_refused_by_that_name() {
    let error = from_str::<EventRecord>(&format!(r#"{{"n":1,"kind":"zone_left",{COMMON}}}"#));
    assert!(error.unwrap_err().to_string().contains("`zone`"));
}

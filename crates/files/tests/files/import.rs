//! An import has the effect of its file.

use super::plans::{every_item, qgc_plan};
use super::*;

fn import(file: &str, parameters: &[(&str, &str)]) -> Result<Json, String> {
    let parameters = input::Value::from_pairs(parameters.iter().copied());
    let outcome = swarmtrack_files::import(file.as_bytes(), &parameters, 1 << 20);
    outcome.map(|it| json!(it)).map_err(|error| error.to_string())
}

#[test]
fn each_part_of_a_plan_has_the_effect_of_the_file() {
    let file = qgc_plan(every_item());
    let mission = |[area, boundary, route]: [&Json; 3]| json!({"zones": [{"area": area}], "airspace": {"boundary": boundary}, "flocks": [{"route": route}]});
    let answer = import(&file, &[]).unwrap();
    let imported = plan(mission(["area", "boundary", "route"].map(|it| &answer[it])), "").unwrap();
    assert_eq!(
        imported.scenario,
        plan(mission([&json!({"file": "f"}); 3]), &file).unwrap().scenario
    );
    assert_eq!(answer["format"], "plan");
    assert!(answer["warnings"][0].as_str().unwrap().starts_with("route: items that are not flown"));
}

#[test]
fn an_area_keeps_its_names_heights_and_times_without_from_file() {
    let times = json!([{"startDateTime": "1970-01-01T00:00:08Z"}]);
    let file = features([
        (
            polygon(),
            json!({"title": "Field", "upper": "300 ft AGL", "limitedApplicability": times}),
        ),
        (
            json!({"type": "Point", "coordinates": [-0.005, 0]}),
            json!({"radius": 100, "type": "USPACE"}),
        ),
    ]);
    let answer = import(&file, &[]).unwrap();
    assert_eq!([&answer["route"], &answer["boundary"]], [&Json::Null; 2]);
    let imported =
        plan(json!({"zones": [{"area": answer["area"], "applicability": "file"}]}), "").unwrap();
    let named =
        json!({"zones": [{"area": {"file": "f"}, "from_file": true, "applicability": "file"}]});
    assert_eq!(imported.zone_changes.len(), 1);
    assert_eq!(imported, plan(named, &file).unwrap());
}

#[test]
fn a_part_that_cannot_be_read_is_null_with_its_reason_and_a_file_with_none_is_refused() {
    let line = |name, lon: f64| {
        (
            json!({"type": "LineString", "coordinates": [[lon, 0], [lon, 0.001]]}),
            json!({"name": name}),
        )
    };
    let lines = [line("West", 0.001), line("East", 0.002)];
    let mixed =
        import(&features(lines.iter().cloned().chain([(polygon(), Json::Null)])), &[]).unwrap();
    assert!(mixed["route"].is_null() && mixed["warnings"].to_string().contains("West"), "{mixed}");
    let file = features(lines);
    for choice in [("name", "East"), ("index", "1")] {
        let answer = import(&file, &[choice]).unwrap();
        assert_eq!((&answer["route"][0]["lon"], &answer["warnings"]), (&json!(0.002), &json!([])));
    }
    for (parameters, words) in [
        (&[][..], "2 lines"),
        (&[("index", "2")], "index: the file has no line with the index 2"),
        (
            &[("name", "North")],
            "name: the file has nothing named \"North\"; its names are \"West\", \"East\"",
        ),
        (&[("nmae", "East")], "did you mean name?"),
    ] {
        let message = import(&file, parameters).unwrap_err();
        assert!(message.contains(words), "{message}");
    }
}

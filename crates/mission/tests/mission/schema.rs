use utoipa::{PartialSchema, ToSchema};

use super::*;

/// Each object of a mission: its schema's name, and where it is.
const OBJECTS: [(&str, &str); 11] = [
    ("Mission", ""),
    ("Origin", "/origin"),
    ("Airspace", "/airspace"),
    ("Flock", "/flocks/0"),
    ("Airframe", "/flocks/0/airframe"),
    ("Rules", "/flocks/0/rules"),
    ("LocalPlace", "/flocks/0/start"),
    ("Wind", "/wind"),
    ("Zone", "/zones/0"),
    ("Effector", "/effectors/0"),
    ("Tether", "/tethers/0"),
];

pub fn schema(name: &str) -> Json {
    let mut all = vec![("Mission".into(), swarmtrack_mission::Mission::schema())];
    swarmtrack_mission::Mission::schemas(&mut all);
    json!(all.iter().find(|(it, _)| it == name).unwrap().1)
}

fn skeleton() -> Json {
    let flock = json!({"airframe": {}, "rules": {}, "start": {"east_m": 0, "north_m": 0}});
    json!({
        "origin": {"lat": 1, "lon": 2},
        "airspace": {},
        "flocks": [flock],
        "wind": {"speed_mps": 1, "from_deg": 0},
        "zones": [{"area": rectangle(50.0, 50.0, 60.0, 60.0)}],
        "effectors": [{"kind": "direction", "toward_deg": 0}],
        "tethers": [{"drones": ["flock1-1", "flock1-2"]}],
    })
}

/// The messages about one field when it has this value.
fn complaints(pointer: &str, name: &str, value: Json) -> String {
    let mut mission = skeleton();
    mission.pointer_mut(pointer).unwrap()[name] = value;
    match name {
        "lat" | "lon" | "alt_m" if pointer.is_empty() => mission["origin"] = Json::Null,
        "drones" => mission["flocks"] = Json::Null,
        _ => {}
    }
    let Err(Error::Invalid(problems)) = read(mission.to_string()) else { return String::new() };
    problems.into_iter().filter(|it| it.path.ends_with(name)).map(|it| it.message).collect()
}

#[test]
fn the_schema_has_the_fields_ranges_and_defaults_of_the_reader() {
    let resolved = json!(read(skeleton().to_string()).unwrap().mission);
    let mut ranges = 0;
    for (object, pointer) in OBJECTS {
        let schema = schema(object);
        let fields = schema["properties"].as_object().unwrap();
        let listing = complaints(pointer, "qqqqqqqq", json!(1));
        let known: Vec<_> =
            listing.split_once("the fields here are ").unwrap().1.split(", ").collect();
        assert!(fields.keys().all(|name| known.contains(&&**name)), "{object}");
        assert!(object == "LocalPlace" || known.len() == fields.len(), "{object}");
        for (name, field) in fields {
            if let (Some(least), Some(most)) =
                (field["minimum"].as_f64(), field["maximum"].as_f64())
                && name != "version"
            {
                let message = complaints(pointer, name, json!(least - 1.0));
                assert!(message.contains(&format!("from {least} to {most},")), "{name}: {message}");
                ranges += 1;
            }
            if let Some(default) = field.get("default").filter(|_| name != "start_time") {
                let actual = &resolved.pointer(pointer).unwrap()[name];
                assert!(
                    actual == default || actual.as_f64() == Some(default.as_f64().unwrap()),
                    "{name}"
                );
            }
        }
    }
    assert!(ranges > 25);
}

#[test]
fn the_schema_requires_only_what_has_no_default() {
    let required = OBJECTS.map(|(object, _)| schema(object)["required"].clone());
    let (origin, place) = (json!(["lat", "lon"]), json!(["east_m", "north_m"]));
    assert_eq!(json!(required[..7]), json!([null, origin, null, null, null, null, place]));
    assert_eq!(json!(required[7..]), json!([["speed_mps"], ["area"], ["kind"], ["drones"]]));
}

//! Files over HTTP, and zones with times of their own.

use serde_json::{Value, json};

use crate::product::{Server, json, printed, refusal, swarmtrack};

/// One drone that hovers over the origin, under these zones.
fn hovering(zones: Value, commands: Value) -> Value {
    json!({
        "origin": {"lat": 47, "lon": 8}, "start_time": "2027-01-01T00:00:00Z", "duration_s": 20,
        "flocks": [{"size": 1, "speed_mps": 0, "rules": {"wander": 0}, "start": {"east_m": 0, "north_m": 0}}],
        "zones": zones, "commands": commands,
    })
}

fn overhead(mut fields: Value) -> Value {
    fields["name"] = json!("event");
    fields["area"] = json!({"center": {"east_m": 10, "north_m": 0}, "radius_m": 40});
    fields
}

fn zone_events(server: &Server, mission: &Value) -> Value {
    let answer = server
        .post("/v1/events?kinds=zone_entered,zone_left,command_refused", &mission.to_string());
    assert_eq!(answer.status, 200, "{}", answer.text);
    let event = |it: &Value| json!([it["kind"], it["t_s"], it["zone"]]);
    json(&answer.text)["events"].as_array().unwrap().iter().map(event).collect()
}

#[test]
fn a_zones_own_times_act_as_add_and_remove_do() {
    let server = Server::start();
    let remove = |at_s| json!({"at_s": at_s, "do": "remove", "name": "event"});
    let timed = hovering(json!([overhead(json!({"from_s": 5, "until_s": 7}))]), json!([]));
    let commanded = hovering(
        json!([]),
        json!([{"at_s": 5, "do": "add", "zone": overhead(json!({}))}, remove(7)]),
    );
    let tracks = |mission: &Value| printed("generate - --format csv", &mission.to_string());
    assert_eq!(tracks(&timed), tracks(&commanded));
    assert_ne!(tracks(&timed), tracks(&hovering(json!([]), json!([]))));
    assert_eq!(zone_events(&server, &timed), zone_events(&server, &commanded));

    // A command may end it early, and its name is then free.
    let watched = json!([overhead(json!({"kind": "watch", "from_s": 5, "until_s": 12}))]);
    let again = json!({"at_s": 15, "do": "add", "zone": overhead(json!({"kind": "watch"}))});
    let events = zone_events(&server, &hovering(watched, json!([remove(9), again])));
    let times: Vec<_> =
        events.as_array().unwrap().iter().map(|it| it[1].as_f64().unwrap()).collect();
    assert_eq!(times, [5.0, 9.0, 15.0], "{events}");

    let added = hovering(
        json!([]),
        json!([{"at_s": 5, "do": "add", "zone": overhead(json!({"until_s": 9}))}]),
    );
    assert!(
        refusal(&mut swarmtrack("check -"), &added.to_string())
            .contains("commands[0].zone.until_s")
    );
}

#[test]
fn a_file_is_imported_whatever_its_content_type_and_then_flown() {
    let server = Server::start();
    let table = "Name;Lat;Lon;Radius\nMast;47,0;8,0;50\nPier;47,1;8,0;50\n";
    let answer = json(&server.post("/v1/import?name=Mast", table).text);
    assert_eq!(answer["format"], "csv");
    let mission = hovering(json!([{"area": answer["area"], "kind": "watch"}]), json!([]));
    assert_eq!(zone_events(&server, &mission)[0][2], "Mast");
    let problem = server.post("/v1/import", "AC R\nDP 47:00:07 N 008:00:07 E\n").problem(422);
    assert!(problem["detail"].as_str().unwrap().contains("OpenAir"), "{problem}");
    assert_eq!(
        server.post("/v1/import?index=-1", table).problem(422)["errors"][0]["path"],
        "index"
    );
}

#[test]
fn an_imported_plan_takes_off_flies_and_stays_landed() {
    let server = Server::start();
    let file = "QGC WPL 110
        0 1 0 16 0 0 0 0 47 8 400 1
        1 0 3 22 0 0 0 0 0 0 40 1
        2 0 3 16 0 0 0 0 47.001 8 40 1
        3 0 3 20 0 0 0 0 0 0 0 1";
    let flock = json!({"size": 1, "home": [8, 47], "route": json(&server.post("/v1/import", file).text)["route"]});
    let mission = json!({"lat": 47, "lon": 8, "duration_s": 300, "flocks": [flock]});
    let key =
        json(&server.post("/v1/events?kinds=took_off,landed,stalled", &mission.to_string()).text);
    let kinds: Vec<_> = key["events"].as_array().unwrap().iter().map(|it| &it["kind"]).collect();
    assert_eq!(kinds, ["took_off", "landed"]);
    assert!((key["events"][1]["position"][1].as_f64().unwrap() - 47.0).abs() < 3e-5, "{key}");
}

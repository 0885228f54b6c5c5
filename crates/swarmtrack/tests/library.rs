//! The library, used as a dependent crate would use it.

use std::error::Error as _;
use std::{fs, io};

use serde_json::Value;
use swarmtrack::{
    Altitude, AtEnd, CancelToken, Changes, Command, ErrorKind, EventFilter, Field, Format,
    Geometry, Loader, Mission, Options, Place, Position, Selection, Simulation, Times,
};

fn mission(fields: &str) -> Mission {
    let common = "lat: 1.35, lon: 103.82, start_time: 2027-01-01T00:00:00Z";
    Mission::parse(format!("{{{common}, {fields}}}")).unwrap()
}

fn tracks(mission: &Mission, options: &Options) -> String {
    let mut tracks = Vec::new();
    mission.write_tracks(options, &mut tracks).unwrap();
    String::from_utf8(tracks).unwrap()
}

fn answer_key(mission: &Mission) -> String {
    let mut key = Vec::new();
    mission.write_answer_key(&mut key).unwrap();
    String::from_utf8(key).unwrap()
}

/// Asserts that the mission's tracks hold these positions, and no others, to their last digit.
fn assert_tracks_hold(mission: &Mission, positions: &[Position]) {
    let options = Options::builder().format(Format::NdJson).geometry(Geometry::Points);
    let points = tracks(mission, &options.decimals(9).truth(true).build().unwrap());
    assert_eq!(points.lines().count(), positions.len());
    for (line, position) in points.lines().zip(positions) {
        let point: Value = serde_json::from_str(line).unwrap();
        let (coordinates, properties) = (&point["geometry"]["coordinates"], &point["properties"]);
        assert!(properties["drone"] == position.drone && properties["flock"] == position.flock);
        for (written, exact, last_digit) in [
            (&coordinates[0], position.lon, 1e-9),
            (&coordinates[1], position.lat, 1e-9),
            (&coordinates[2], position.alt_m, 1e-4),
            (&properties["speed_mps"], position.speed_mps, 0.01),
            (&properties["course_deg"], position.course_deg, 0.1),
        ] {
            // A course just under 360 is written as 0.
            let error = (written.as_f64().unwrap() - exact).abs();
            assert!(error.min((360.0 - error).abs()) <= 0.501 * last_digit, "{line} {position:?}");
        }
    }
}

#[test]
fn a_simulation_has_the_positions_that_write_tracks_writes() {
    let mission = mission(
        "duration_s: 4.25, sample_hz: 4, tick_hz: 8, flocks: [{size: 6}, {size: 2, start_s: 1, end_s: 3}],
         commands: [{at_s: 2, do: spawn, flock: {size: 3}}]",
    );
    let mut simulation = Simulation::new(&mission).unwrap();
    let mut positions = Vec::new();
    for seq in 0..=17 {
        simulation.run_until(f64::from(seq) / 4.0).unwrap();
        positions.extend(simulation.positions());
    }
    assert!(simulation.has_ended());
    assert_tracks_hold(&mission, &positions);
}

#[test]
fn a_mission_may_end_between_two_ticks() {
    let mission = mission("duration_s: 0.25, sample_hz: 4, drones: 3");
    let mut simulation = Simulation::new(&mission).unwrap();
    let (mut positions, mut times) = (simulation.positions(), Vec::new());
    while !simulation.has_ended() {
        simulation.step().unwrap();
        times.push(simulation.t_s());
    }
    assert_eq!(times, [0.1, 0.2, 0.25]);
    positions.extend(simulation.positions());
    assert_tracks_hold(&mission, &positions);
}

#[test]
fn a_kept_height_is_the_selections_mean_and_replays() {
    let mut simulation = Simulation::new(&mission(
        "duration_s: 60, flocks: [
           {name: a, size: 1, start: {east_m: 0, north_m: 0, up_m: 40}, route: [{east_m: 0, north_m: 9}]},
           {name: b, size: 1, start: {east_m: 0, north_m: 90, up_m: 60}, route: [{east_m: 0, north_m: 99}]}],
         zones: [{area: {center: {east_m: 300, north_m: 0}, radius_m: 90}, floor_m: 70},
                 {name: low, area: {center: {east_m: -300, north_m: 0}, radius_m: 90}, ceiling_m: 65}]",
    ))
    .unwrap();
    simulation.run_until(5.0).unwrap();
    let goto = |east_m| Command::goto(Place::local(east_m, 0.0).keep_height());
    assert!(simulation.apply(&goto(-300.0)).unwrap_err().to_string().contains("low"));
    simulation.apply(&goto(300.0)).unwrap();
    simulation.run_until(60.0).unwrap();
    let ends = simulation.positions();
    assert!((ends[0].up_m.midpoint(ends[1].up_m) - 50.0).abs() < 3.0, "{ends:?}");
    assert!(ends.iter().all(|it| it.east_m > 270.0), "{ends:?}");
    let mut replay = Simulation::new(&simulation.mission().unwrap()).unwrap();
    replay.run_until(60.0).unwrap();
    assert_eq!(replay.positions(), ends);
}

#[test]
fn copies_of_drawn_sizes_all_appear_and_number_new_drones_from_their_own_size() {
    let circle = "pattern: {kind: circle, center: {east_m: 0, north_m: 0}, radius_m: 600}";
    for flight in ["flocks_with: own_flock", circle] {
        let fields = format!("flocks: [{{copies: 12, size: [1, 6], speed_mps: [5, 9], {flight}}}]");
        let mut simulation = Simulation::new(&mission(&fields)).unwrap();
        let positions = simulation.positions();
        let flocks: Vec<_> = positions.chunk_by(|one, other| one.flock == other.flock).collect();
        assert_eq!(flocks.len(), 12);
        assert!(flocks.iter().any(|it| it.len() != flocks[0].len()));
        assert!(flocks.iter().any(|it| (it[0].speed_mps - flocks[0][0].speed_mps).abs() > 1.0));
        if flight != circle {
            simulation.apply(&Command::resize(7)).unwrap();
            simulation.run_until(5.0).unwrap();
            let sevenths = simulation
                .positions()
                .into_iter()
                .filter(|it| it.drone == format!("{}-7", it.flock));
            assert_eq!((sevenths.count(), simulation.positions().len()), (12, 84));
        }
    }
}

/// Each typed command, and its JSON.
fn commands() -> Vec<(Command, &'static str)> {
    let changes = Changes::new().speed_mps(9.0).rule("cohesion", 2.0).rule("wander", 0.5);
    let waypoints = [Place::local(90.0, 0.0).up_m(50.0), Place::lat_lon(1.351, 103.82)];
    let fault = "do: add, fault: {name: lossy, kind: drop, probability: 0.3}";
    vec![
        (Command::goto(Place::local(200.0, -50.0)), "do: goto, to: {east_m: 200, north_m: -50}"),
        (
            Command::spawn("b", 3, Place::local(-300.0, 0.0)),
            "do: spawn, flock: {name: b, size: 3, start: {east_m: -300, north_m: 0}}",
        ),
        (
            Command::route(waypoints, AtEnd::Loop).select(Selection::flock("b")),
            "do: route, select: {flock: b}, at_end: loop,
             route: [{east_m: 90, north_m: 0, up_m: 50}, {lat: 1.351, lon: 103.82}]",
        ),
        (Command::parse(format!("{{{fault}}}")).unwrap(), fault),
        (Command::hold().select(Selection::group(1)), "do: hold, select: {group: 1}"),
        (Command::roam().select(Selection::group_of("a-1")), "do: roam, select: {group_of: a-1}"),
        (
            Command::set(changes.shape("star").color("red").flockable(false)),
            "do: set, speed_mps: 9, rules: {cohesion: 2, wander: 0.5}, shape: star, color: red, flockable: false",
        ),
        (Command::wind(270.0, 6.0), "do: wind, wind: {from_deg: 270, speed_mps: 6}"),
        (
            Command::lead("a-2").select(Selection::flock("a")),
            "do: lead, drone: a-2, select: {flock: a}",
        ),
        (Command::resize(7), "do: resize, size: 7"),
        (Command::remove("lossy"), "do: remove, name: lossy"),
        (
            Command::despawn().select(Selection::drones(["a-3"])),
            "do: despawn, select: {drones: [a-3]}",
        ),
    ]
}

#[test]
fn a_commanded_simulation_replays_to_the_byte() {
    let fields =
        "airspace: {radius_m: 1000}, flocks: [{name: a, size: 5}], proximity: [{distance_m: 15}]";
    let mut simulation = Simulation::new(&mission(fields)).unwrap();
    let (mut positions, mut scheduled) = (Vec::new(), String::new());
    for ((command, json), at_s) in commands().into_iter().zip(0..) {
        assert_eq!(simulation.apply(&command).expect(json).at_s, f64::from(at_s));
        simulation.apply(&Command::hold().select(Selection::group(999))).unwrap_err();
        positions.extend(simulation.positions());
        scheduled += &format!("{{at_s: {at_s}, {json}}},");
        simulation.run_until(f64::from(at_s + 1)).unwrap();
    }
    positions.extend(simulation.positions());

    let replay = simulation.mission().unwrap();
    assert_tracks_hold(&replay, &positions);

    let key = answer_key(&replay);
    let events: Vec<_> = simulation.events().iter().map(|event| event.to_json()).collect();
    assert!(events.len() > 20 && key.contains(&format!("\"events\":[\n{}", events.join(",\n"))));

    // The same commands, written into a mission as JSON.
    let written = mission(&format!("{fields}, duration_s: 12, commands: [{scheduled}]"));
    let csv =
        Options::builder().format(Format::Csv).decimals(9).fields([Field::Color, Field::Shape]);
    let csv = csv.build().unwrap();
    assert!(tracks(&replay, &csv) == tracks(&written, &csv));

    // Unrounded, and in a flight whose positions nobody read on the way.
    let mut again = Simulation::new(&replay).unwrap();
    again.run_until(12.0).unwrap();
    assert_eq!(again.positions(), simulation.positions());
}

#[test]
fn a_simulation_names_the_field_of_what_it_refuses() {
    let path = |error: swarmtrack::Error| error.problems()[0].path.clone();
    let mut simulation = Simulation::new(&mission("duration_s: 5, drones: 2")).unwrap();
    simulation.run_until(1.95).unwrap();
    simulation.run_until(1.98).unwrap();
    for until_s in [1.9, -1.0, 5.1, f64::NAN] {
        assert_eq!(path(simulation.run_until(until_s).unwrap_err()), "until_s");
    }
    let nowhere = Command::goto(Place::local(0.0, 0.0).up_m(f64::NAN));
    assert_eq!(path(simulation.apply(&nowhere).unwrap_err()), "to.up_m");
    assert_eq!(simulation.t_s(), 2.0);

    simulation.run_until(5.0).unwrap();
    for error in [simulation.step().unwrap_err(), simulation.apply(&Command::hold()).unwrap_err()] {
        assert!(error.to_string().contains("duration_s"));
    }
    let split = mission("sectors: 2, flocks: [{size: 2, copies: 4}]");
    assert_eq!(path(Simulation::new(&split).unwrap_err()), "sectors");
}

#[test]
fn one_token_stops_reading_writing_and_stepping() {
    let token = CancelToken::new();
    let loader = Loader::new().cancel_token(token.clone());
    let text = "{lat: 1, lon: 2, drones: 2, duration_s: 1e8}";
    let mission = loader.parse(text).unwrap();
    let mut simulation = Simulation::new(&mission).unwrap();

    let export = mission.export(&Options::default()).on_progress(|progress| {
        if progress.ticks_flown > 50 {
            token.cancel();
        }
    });
    for error in [
        export.write(io::sink()).unwrap_err(),
        loader.parse(text).unwrap_err(),
        mission.check().unwrap_err(),
        simulation.run_until(1e8).unwrap_err(),
    ] {
        assert_eq!(error.kind(), ErrorKind::Canceled);
    }
    simulation.set_cancel_token(CancelToken::new());
    simulation.step().unwrap();
}

#[test]
fn one_flight_writes_the_tracks_and_the_key_that_two_would() {
    let mission = mission("duration_s: 3, sectors: 2, flocks: [{size: 2, copies: 4}]");
    let (mut written, mut key, mut ticks) = (Vec::new(), Vec::new(), Vec::new());
    let export = mission.export(&Options::default()).answer_key(&mut key, EventFilter::all());
    export
        .on_progress(|it| ticks.push((it.ticks_flown, it.tick_count)))
        .write(&mut written)
        .unwrap();
    assert!(written == tracks(&mission, &Options::default()).as_bytes());
    assert!(key == answer_key(&mission).as_bytes());
    assert!(ticks.is_sorted() && ticks.ends_with(&[(62, 62)]), "{ticks:?}");
}

#[test]
fn typed_options_mean_what_their_names_do() {
    let mission = mission("duration_s: 9, drones: 2");
    let typed = Options::builder().format_for_path("a.NDJSON").window_s(4.0).tolerance_m(0.5);
    let typed = typed.times(Times::Kepler).altitude(Altitude::Origin).decimals(9).decimals(6);
    let query = "format=ndjson&window_s=4&tolerance_m=0.5&times=kepler&altitude=origin&decimals=6";
    let named = Options::from_pairs(query.split('&').filter_map(|pair| pair.split_once('=')));
    assert_eq!(tracks(&mission, &typed.build().unwrap()), tracks(&mission, &named.unwrap()));
}

#[test]
fn only_a_mission_from_a_path_or_with_a_folder_opens_files() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("mission.yaml");
    let missing = Mission::from_path(&file).unwrap_err();
    assert!(missing.kind() == ErrorKind::Unreadable && missing.source().is_some());

    let ring = "[[2.004, 1], [2.005, 1], [2.005, 1.001], [2.004, 1]]";
    let zone = format!(r#"{{"type": "Polygon", "coordinates": [{ring}]}}"#);
    fs::write(folder.path().join("zone.geojson"), zone).unwrap();
    let text = "{lat: 1, lon: 2, zones: [{area: {file: zone.geojson}}]}";
    fs::write(&file, text).unwrap();
    for mission in [Mission::from_path(&file), Loader::new().folder(folder.path()).parse(text)] {
        assert!(mission.unwrap().to_json().contains("2.005"));
    }
    let absolute =
        text.replace("zone.geojson", &format!("{:?}", folder.path().join("zone.geojson")));
    assert_eq!(Mission::parse(absolute).unwrap_err().kind(), ErrorKind::Invalid);
}

#[test]
fn a_loader_refuses_a_field_that_it_cannot_override() {
    let error = Loader::new().set("tick_hz", 20).parse("{lat: 1, lon: 2}").unwrap_err();
    assert_eq!(error.problems()[0].path, "tick_hz");
}

//! The run and the options, without a command line or a server.

mod clearance;
mod cost;
mod flocks;
mod mutated;
mod read_back;
mod size;
mod snapshots;
mod sorties;

use std::ops::ControlFlow;

use glam::DVec3;
use swarmtrack_geodesy::Geodetic;
use swarmtrack_input::{Error, Value, parse};
use swarmtrack_mission::Plan;
use swarmtrack_model::Sample;
use swarmtrack_output::{Format, Options, Times};
use swarmtrack_run::{Run, WriteError, read_options, read_plan, read_query};

fn start(fields: &str) -> Result<Run, Error> {
    let mission = parse(format!("{{lat: 1, lon: 2, {fields}}}").as_bytes(), None).unwrap();
    Run::start(read_plan(Some(mission), Vec::new()).unwrap())
}

fn fly(run: &mut Run) -> Vec<Sample> {
    std::iter::from_fn(|| run.tick()).flatten().collect()
}

fn pairs(query: &str) -> Vec<(String, String)> {
    query
        .split('&')
        .map(|pair| pair.split_once('=').unwrap())
        .map(|(name, value)| (name.into(), value.into()))
        .collect()
}

fn options(query: &str) -> Result<Options, Error> {
    read_options(&Value::from_pairs(pairs(query)), Format::GeoJson)
}

fn plan(fields: &str) -> Plan {
    let mission =
        format!("{{lat: 1.35, lon: 103.82, start_time: '2027-01-01T00:00:00Z', {fields}}}");
    read_plan(Some(parse(mission.as_bytes(), None).unwrap()), Vec::new()).unwrap()
}

/// The tracks, and the summary's warnings on a line each.
fn written(plan: &Plan, query: &str) -> (String, String) {
    let (options, mut bytes) = (options(query).unwrap(), Vec::new());
    let run = Run::start_for(plan.clone(), options.needed_fields()).unwrap();
    let summary = run.write(&options, &mut bytes, |_| ControlFlow::Continue(())).unwrap();
    (String::from_utf8(bytes).unwrap(), summary.warnings.join("\n"))
}

fn features(plan: &Plan, query: &str) -> Vec<serde_json::Value> {
    let mut collection: serde_json::Value = serde_json::from_str(&written(plan, query).0).unwrap();
    serde_json::from_value(collection["features"].take()).unwrap()
}

/// A GeoJSON position in local meters.
fn local(plan: &Plan, position: &serde_json::Value) -> DVec3 {
    let [lon_deg, lat_deg, height_m] = serde_json::from_value(position.clone()).unwrap();
    plan.frame.to_local(Geodetic { lat_deg, lon_deg, height_m })
}

#[test]
fn the_sample_rate_changes_neither_the_motion_nor_the_summary() {
    let [mut slow, mut fast] = [0.4, 50.0]
        .map(|hz| start(&format!("duration_s: 9, tick_hz: 7, sample_hz: {hz}")).unwrap());
    let (few, many) = (fly(&mut slow), fly(&mut fast));
    assert_eq!((few.len(), many.len()), (4, 451));
    for (one, other) in few.iter().zip(many.iter().step_by(125)) {
        assert_eq!(*one, Sample { seq: one.seq, ..other.clone() });
    }
    assert_eq!(slow.summary(), fast.summary());
}

#[test]
fn samples_between_ticks_lie_where_a_steady_drone_would_be() {
    let flock = "{size: 1, start: {east_m: 0, north_m: 0}, heading_deg: 90, speed_mps: 10, rules: {wander: 0}}";
    let samples =
        fly(&mut start(&format!("duration_s: 3, tick_hz: 7, sample_hz: 3, flocks: [{flock}]"))
            .unwrap());
    assert_eq!(samples.len(), 10);
    for sample in samples {
        assert!((sample.east_m[0] - sample.t_ms as f64 / 100.0).abs() < 1e-3, "{sample:?}");
    }
}

#[test]
fn a_mission_of_no_length_has_one_sample() {
    let mut run = start("duration_s: 0").unwrap();
    assert_eq!(fly(&mut run).len(), 1);
    assert_eq!(run.tick(), None);
}

#[test]
fn a_run_can_be_canceled_before_it_writes_a_track() {
    let mut out = Vec::new();
    let watch = |progress: swarmtrack_run::Progress| match progress.ticks_flown {
        0..50 => ControlFlow::Continue(()),
        _ => ControlFlow::Break(()),
    };
    let written = start("duration_s: 1e8").unwrap().write(&Options::default(), &mut out, watch);
    assert!(matches!(written, Err(WriteError::Canceled)));
    assert!(String::from_utf8(out).unwrap().ends_with("\"features\":["));
}

#[test]
fn two_million_late_reports_may_wait_and_each_one_more_is_dropped_with_a_warning() {
    let fields = "drones: 1000, min_separation_m: 0, tick_hz: 5, sample_hz: 50, duration_s: 41, \
                  faults: [{kind: blackout, backlog: oldest_first}]";
    let mut run = start(fields).unwrap();
    // Each tick has ten samples.
    for _ in 0..200 {
        assert!(run.step().unwrap().samples.iter().all(|it| it.reports().drones.is_empty()));
    }
    assert_eq!(run.losses(), [""; 0]);
    let samples = std::iter::from_fn(|| run.step()).flat_map(|step| step.samples);
    assert_eq!(samples.map(|it| it.reports().drones.len()).sum::<usize>(), 2_000_000);
    assert!(run.losses()[0].starts_with("51000 late reports were dropped"), "{:?}", run.losses());
}

#[test]
fn live_things_and_faults_may_reach_their_bounds_but_not_pass_them() {
    for (key, entry, most) in
        [("effector", "{kind: direction, toward_deg: 0}", 10_000), ("fault", "{kind: feet}", 1000)]
    {
        let entries = format!("{entry},").repeat(most - 1);
        let mut run = start(&format!("drones: 1, {key}s: [{entries}]")).unwrap();
        let tree = parse(format!("{{do: add, {key}: {entry}}}").as_bytes(), None).unwrap();
        let mut add = || run.read_command(&tree).and_then(|command| run.apply(command));
        add().unwrap();
        assert!(add().unwrap_err().to_string().contains(&most.to_string()));
    }
}

#[test]
fn a_flock_that_finds_no_room_is_bad_input() {
    let lone = "{size: 1, start: {east_m: 0, north_m: 0}}";
    let Err(Error::Invalid(problems)) = start(&format!("flocks: [{lone}, {lone}]")) else {
        panic!("it started")
    };
    assert_eq!(problems[0].path, "flocks[1].start");
}

#[test]
fn options_are_read_as_leniently_as_missions() {
    let expected = Options {
        format: Format::NdJson,
        times: Times::CoordTimes,
        decimals: 8,
        fields: vec![swarmtrack_output::Field::Color, swarmtrack_output::Field::Group],
        ..Options::default()
    };
    assert_eq!(
        options("Format=NDJSON&times=coordtimes&decimals=8.0&fields=colour, Group,color,"),
        Ok(expected)
    );
}

#[test]
fn an_option_is_never_accepted_and_ignored() {
    for (query, path, reason) in [
        ("window_s=10", "window_s", "no effect"),
        ("geometry=points&tolerance_m=1", "tolerance_m", "no effect"),
        ("geometry=points&times=coordTimes", "times", "no effect"),
        ("format=kmz&window_s=10", "format", "did you mean kml?"),
        ("format=kml&window_s=10", "window_s", "no effect"),
        ("format=kml&altitude=ellipsoid", "altitude", "always msl"),
        ("format=kml&altitude=sea", "altitude", "must be"),
        ("format=czml&geometry=points", "geometry", "always holds lines"),
        ("format=czml&fields=group", "fields", "no effect"),
        ("format=csv&geometry=lines", "geometry", "always holds points"),
        ("format=csv&geometry=points&tolerance_m=1", "tolerance_m", "no effect"),
        ("geometry=points&max_waypoints=9", "max_waypoints", "no effect"),
        ("format=rid&max_waypoints=9", "max_waypoints", "no effect"),
        ("max_waypoints=1", "max_waypoints", "from 2"),
        ("format=rid&per=flock", "per", "one aircraft"),
        ("format=csv&times=kepler", "times", "no effect"),
        ("format=rid&altitude=msl", "altitude", "always ellipsoid"),
        ("crs=SVY21", "crs", "such as EPSG:3414"),
        ("truth=maybe", "truth", "true or false"),
        ("fields=group,colr", "fields", "did you mean color?"),
        ("decimals=6&decimals=7", "decimals", "duplicate"),
        ("decimal=6", "decimal", "did you mean decimals"),
        ("tolerance_m=NaN", "tolerance_m", "NaN"),
    ] {
        let Err(Error::Invalid(problems)) = options(query) else { panic!("{query} was accepted") };
        assert!(
            problems.len() == 1 && problems[0].path == path && problems[0].message.contains(reason),
            "{problems:?}"
        );
    }
}

#[test]
fn a_query_hints_at_mission_fields_and_options_alike() {
    let refusal = read_query(pairs("lat=1&lon=2&sead=3&formt=ndjson"), Format::GeoJson)
        .unwrap_err()
        .to_string();
    assert!(
        refusal.contains("did you mean seed?") && refusal.contains("did you mean format?"),
        "{refusal}"
    );
}

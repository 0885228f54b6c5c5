use std::collections::HashSet;

use swarmtrack_model::{Footprint, Start, start_gap_m};

use super::*;

#[test]
fn an_origin_alone_is_one_flock_of_25_for_two_minutes_from_now() {
    let plan = plan(json!({}));
    let resolved = json!(plan.mission);
    assert_eq!(resolved["start_time"], "2027-01-01T00:00:00Z");
    assert_eq!(
        resolved["airspace"],
        json!({"floor_m": 30.0, "ceiling_m": 120.0, "radius_m": 1000.0})
    );
    assert_eq!((plan.duration_s, plan.sample_hz, plan.warnings.len()), (Some(120.0), 1.0, 0));
    let [flock] = &*plan.scenario.flocks else { panic!("expected one flock") };
    assert_eq!((&*flock.name, flock.size, &flock.start), ("swarm", 25, &Start::Seeded));
    assert_eq!(flock.rules, swarmtrack_model::Rules::MULTIROTOR);
}

#[test]
fn a_live_run_without_a_duration_is_endless_and_flies_the_same() {
    let tree = input::parse(mission(json!({})).as_bytes(), None).unwrap();
    let endless = Plan::new(&tree, Defaults::endless(now())).unwrap();
    assert_eq!((endless.duration_s, endless.cost.drone_ticks), (None, None));
    assert_eq!(endless.scenario, plan(json!({"duration_s": 9000})).scenario);
    let replayed = read(json!(endless.mission).to_string()).unwrap();
    assert!(replayed.duration_s == Some(120.0) && replayed.warnings[0].contains("endless"));
}

#[test]
fn a_mission_may_have_no_drones() {
    for fields in [json!({"drones": 0}), json!({"flocks": []})] {
        let plan = plan(fields);
        assert_eq!((plan.scenario.flocks.len(), plan.cost.neighbors_per_drone), (0, 0.0));
    }
}

#[test]
fn a_default_band_widens_only_to_hold_what_is_stated() {
    let cases = [
        (json!({}), Some(110.0), (30.0, 120.0)),
        (json!({}), Some(150.0), (30.0, 170.0)),
        (json!({}), Some(10.0), (5.0, 120.0)),
        (json!({}), Some(-100.0), (-120.0, 120.0)),
        (json!({"ceiling_m": 150}), Some(150.0), (30.0, 150.0)),
        (json!({"floor_m": 100}), None, (100.0, 120.0)),
        (json!({"floor_m": 200}), None, (200.0, 290.0)),
        (json!({"ceiling_m": 20}), None, (10.0, 20.0)),
    ];
    for (airspace, up_m, band) in cases {
        let start = json!({"east_m": 0, "north_m": 0, "up_m": up_m});
        let airspace =
            plan(json!({"airspace": airspace, "flocks": [{"start": start}]})).scenario.airspace;
        assert_eq!((airspace.floor_m, airspace.ceiling_m), band);
    }
}

#[test]
fn cruise_and_top_speed_yield_to_whichever_is_stated() {
    let speeds = |flock| {
        let flock = &plan(one_flock(flock)).scenario.flocks[0];
        (flock.speed_mps, flock.airframe.max_speed_mps)
    };
    assert_eq!(speeds(json!({"speed_mps": 15})), (15.0, 15.0));
    assert_eq!(speeds(json!({"speed_mps": 40})), (40.0, 50.0));
    assert_eq!(speeds(json!({"speed_mps": 340})), (340.0, 350.0));
    assert_eq!(speeds(json!({"airframe": {"max_speed_mps": 5}})), (4.0, 5.0));
}

#[test]
fn drones_kept_far_apart_still_see_each_other() {
    assert!(plan(json!({"min_separation_m": 50})).scenario.flocks[0].rules.radius_m > 80.0);
}

#[test]
fn the_default_radius_holds_every_place_with_a_quarter_to_spare() {
    let radius_m = |flock| plan(one_flock(flock)).scenario.airspace.radius_m;
    assert_eq!(radius_m(json!({"size": 1, "route": [at(2400.0, -3200.0, 75.0)]})), 5000.0);
    let disk = json!({"center": {"east_m": 3000, "north_m": 0}, "radius_m": 1000});
    assert_eq!(radius_m(json!({"size": 1, "start": disk})), 5000.0);
    assert!(radius_m(json!({"size": 1000, "start": at(4000.0, 0.0, 75.0)})) > 5100.0);
    let far = plan(one_flock(json!({"start": at(450e3, 0.0, 75.0)})));
    assert!(far.scenario.airspace.radius_m == 500e3 && far.warnings[0].contains("250 km"));
}

#[test]
fn seeded_copies_cover_a_twentieth_of_the_default_airspace() {
    let scenario = plan(one_flock(json!({"size": 10, "copies": 10_000}))).scenario;
    let own = Footprint::of(10, start_gap_m(scenario.flocks[0].rules.spacing_m, 5.0), 90.0);
    let cover = 10_000.0 * ((own.radius_m + 30.0) / scenario.airspace.radius_m).powi(2);
    assert!((0.049..=0.05).contains(&cover), "{cover}");
}

#[test]
fn every_entry_gets_a_color_of_its_own() {
    let mut flocks = vec![json!({}); 500];
    flocks.extend([json!({"color": "Blue"}), json!({"color": "red2"})]);
    let flocks = plan(json!({"flocks": flocks})).scenario.flocks;
    assert_eq!(flocks.iter().map(|flock| &flock.color).collect::<HashSet<_>>().len(), 502);
}

#[test]
fn a_sea_level_origin_is_raised_by_the_geoid() {
    let origin = json!({"lat": 1.3521, "lon": 103.8198, "alt_m": 20, "alt_ref": "msl"});
    let height_m = plan(json!({"origin": origin})).frame.origin().height_m;
    assert!((height_m - 27.636).abs() < 0.02, "{height_m}");
}

//! Wind and the V.

use glam::DVec2;

use super::*;

fn geese(size: u32, route: &[DVec3], from_deg: f64) -> Scenario {
    let rules = Rules { slipstream: 1.0, ..Rules::MULTIROTOR };
    let flocks = vec![FlockSpec { rules, ..routed(size, route) }];
    Scenario { wind: Wind { from_deg, speed_mps: 5.0 }, ..scenario(9000.0, flocks) }
}

/// The share of these drones that are within 4 m of two even, level arms behind the foremost.
fn v_share(sample: &Sample, rows: impl Iterator<Item = usize>) -> f64 {
    let (all, forward) = (positions(sample), mean(&velocities(sample)).truncate().normalize());
    let turned = |row: usize| {
        DVec2::new(forward.x, -forward.y).rotate(all[row].truncate()).extend(all[row].z)
    };
    let places: Vec<_> = rows.map(turned).collect();
    let apex = *places.iter().max_by(|one, other| one.x.total_cmp(&other.x)).unwrap();
    let on_arm = |side: f64| {
        let arm = DVec3::new(-0.8, 0.6 * side, 0.0);
        places.iter().filter(|&&place| (place - apex).reject_from(arm).length() < 4.0).count()
    };
    (2 * on_arm(1.0).min(on_arm(-1.0))) as f64 / places.len() as f64
}

fn assert_v(sample: &Sample, case: &str) {
    let share = v_share(sample, 0..sample.drones.len());
    assert!(share > 0.9, "{case}: {share}");
    assert_eq!(leaders(sample).len(), 1, "{case}");
}

#[test]
fn a_v_forms_on_any_heading_in_any_wind_and_spares_all_but_its_front() {
    for (seed, size, from_deg) in [(1, 3, 0.0), (2, 12, 140.0), (3, 25, 230.0), (4, 41, 320.0)] {
        let goal = DVec2::from_angle(seed as f64 * 1.3) * 7000.0;
        let flight = fly(&Scenario { seed, ..geese(size, &[at(goal.x, goal.y)], from_deg) }, 70);
        assert_v(flight.last(), &format!("seed {seed}"));
        for (relief, leads) in
            details(flight.last()).drag_relief.iter().zip(&details(flight.last()).leader)
        {
            assert!(
                if *leads { *relief == 0.0 } else { (0.6..=0.75).contains(relief) },
                "{relief}"
            );
        }
        assert!(flight.stats.guard_share < 0.002, "seed {seed}: {:?}", flight.stats);
    }
}

#[test]
fn roaming_led_and_fixed_wing_flocks_form_a_v_too() {
    let mut led = geese(15, &[at(0.0, 7000.0)], 20.0);
    led.flocks[0].leader = true;
    let flight = fly(&led, 80);
    assert_v(flight.last(), "led");
    assert_eq!(leaders(flight.last()), [0]);

    let mut roaming = geese(15, &[], 20.0);
    roaming.flocks[0].heading_deg = Some(300.0);
    assert_v(fly(&roaming, 80).last(), "roaming");

    let mut planes = geese(11, &[at(-7000.0, 0.0)], 270.0);
    let FlockSpec { start, route, .. } = planes.flocks[0].clone();
    planes.flocks[0] = FlockSpec { start, route, ..wings("a", 11) };
    planes.flocks[0].rules.slipstream = 1.0;
    assert_v(fly(&planes, 120).last(), "wings");
}

#[test]
fn the_v_survives_turns_and_the_loss_of_its_leader_and_gathers_at_its_goal() {
    let route = [at(900.0, 0.0), at(900.0, 1000.0), at(800.0, -1200.0)];
    let mut front = String::new();
    let flight = fly_with(&geese(25, &route, 90.0), 430, |world| {
        if world.tick() == 2700 {
            let sample = world.sample(0.0);
            front = sample.roster.drone_name(sample.drones[leaders(&sample)[0]]);
            world.apply(&Command { select: only(&[&front]), action: Action::Despawn }).unwrap();
        }
    });
    for t_s in [75, 140, 265, 305] {
        assert_v(&flight.samples[t_s * 10], &format!("{t_s} s"));
    }
    let lost = flight.last().roster.find_drone(&front);
    assert!(
        flight
            .events
            .iter()
            .any(|event| event.kind == FlightEventKind::LeaderChanged { previous: lost })
    );
    for waypoint in route {
        assert!(least(flight.centers().map(|center| center.distance(waypoint))) < 30.0);
    }
    assert!(farthest_m(flight.last(), route[2]) < 55.0);
}

#[test]
fn a_large_v_that_starts_the_wrong_way_round_does_not_have_to_wheel() {
    let mut scenario = geese(60, &[at(7000.0, 0.0)], 90.0);
    scenario.flocks[0].heading_deg = Some(270.0);
    assert_v(fly(&scenario, 100).last(), "about-turn");
}

#[test]
fn it_loosens_in_still_air_and_forms_again() {
    let wind = |at_s, speed_mps| {
        (at_s, Selection::Everyone, Action::Wind(Wind { from_deg: 0.0, speed_mps }))
    };
    let flight =
        commanded(&geese(20, &[at(7000.0, 0.0)], 0.0), 150, &[wind(50, 0.0), wind(100, 3.0)]);
    assert!(v_share(&flight.samples[990], 0..20) < 0.4 && leaders(&flight.samples[990]).is_empty());
    assert_v(flight.last(), "again");
}

#[test]
fn past_eighty_a_second_v_flies_behind_the_first() {
    assert_v(fly(&geese(80, &[at(7000.0, 0.0)], 90.0), 130).last(), "eighty");
    let flight = fly(&geese(81, &[at(7000.0, 0.0)], 90.0), 130);
    let (sample, places) = (flight.last(), positions(flight.last()));
    let [one, other] = leaders(sample)[..] else { panic!("{:?}", leaders(sample)) };
    assert!((places[one].x - places[other].x).abs() > 100.0);
    // Along an arm, going out by 3 m is going back by 4 m.
    let apex_m = |row: usize| places[row].x + (places[row].y - places[one].y).abs() / 0.75;
    for front in [one, other] {
        let rows = (0..81).filter(|&row| (apex_m(row) - places[front].x).abs() < 50.0);
        assert!(rows.clone().count() >= 40 && v_share(sample, rows) > 0.9);
    }
}

#[test]
fn wind_takes_its_share_along_the_track_and_no_gale_keeps_a_flock_from_its_goal() {
    for (from_deg, speed_mps) in [(90.0, 10.5), (270.0, 13.5), (0.0, 12.0)] {
        let alone = scenario(9000.0, vec![lone("a", at(0.0, 0.0), 90.0)]);
        let flight = fly(&Scenario { wind: Wind { from_deg, speed_mps: 5.0 }, ..alone }, 15);
        assert!(velocities(flight.last())[0].distance(DVec3::X * speed_mps) < 0.01);

        let calm = scenario(9000.0, vec![routed(8, &[at(200.0, 0.0)])]);
        let flight = fly(&Scenario { wind: Wind { from_deg, speed_mps: 50.0 }, ..calm }, 100);
        assert!(flight.centers().last().unwrap().distance(at(200.0, 0.0)) < 5.0, "{from_deg}");
    }
}

#[test]
fn a_v_folds_to_pass_a_zone_and_forms_again() {
    let wall = |name, south, north| zone(name, rectangle(450.0, south, 550.0, north));
    for (size, things) in [
        (21, vec![wall("a", -200.0, 250.0)]),
        (21, vec![wall("a", -9000.0, -20.0), wall("b", 20.0, 9000.0)]),
        (60, vec![wall("a", -200.0, 200.0)]),
    ] {
        let flight = fly(&Scenario { things, ..geese(size, &[at(4000.0, 0.0)], 90.0) }, 220);
        assert!(positions(flight.last()).iter().all(|drone| drone.x > 900.0), "{size}");
        assert_v(flight.last(), &format!("{size} drones"));
    }
}

//! Modifier pads.

use glam::DVec2;

use super::*;

fn colors(sample: &Sample) -> Vec<&str> {
    let details = details(sample);
    details
        .appearance
        .iter()
        .map(|&appearance| details.appearances[appearance as usize].color.as_str())
        .collect()
}

fn pads_met(things: Vec<Thing>) -> Vec<String> {
    let flight =
        fly(&Scenario { things, ..scenario(5000.0, vec![lone("a", at(0.0, 0.0), 90.0)]) }, 10);
    let name = |event: FlightEvent| match event.kind {
        FlightEventKind::Modified { name } => Some(name),
        _ => None,
    };
    let color = colors(flight.last())[0].to_owned();
    let names: Vec<_> = flight.events.into_iter().filter_map(name).collect();
    assert_eq!(color, names.last().map_or("red", |name| name));
    names
}

#[test]
fn a_pad_a_millimeter_thin_changes_each_drone_in_the_tick_that_it_crosses() {
    let flocks = vec![routed(120, &[at(900.0, 300.0)])];
    let flight = fly(
        &Scenario { things: vec![stripe("blue", 150.0, 150.001)], ..scenario(5000.0, flocks) },
        25,
    );
    for sample in &flight.samples {
        for (east_m, color) in sample.east_m.iter().zip(colors(sample)) {
            assert_eq!(color, if *east_m >= 150.0 { "blue" } else { "red" }, "at {east_m} m");
        }
    }
    assert!(!colors(flight.last()).contains(&"red"));
}

#[test]
fn pads_act_in_the_order_of_crossing_and_overlapping_ones_do_not_flicker() {
    assert_eq!(
        pads_met(vec![stripe("green", 60.8, 60.9), stripe("blue", 60.3, 60.4)]),
        ["blue", "green"]
    );
    assert_eq!(
        pads_met(vec![stripe("blue", 20.0, 70.0), stripe("green", 40.0, 90.0)]),
        ["blue", "green"]
    );
    assert!(pads_met(vec![stripe("red", 20.0, 70.0)]).is_empty());
}

#[test]
fn of_many_small_circles_only_those_on_the_path_count() {
    let circle = |n: i32| {
        let center =
            DVec2::new(f64::from(n % 20) * 5.0 + 2.5, f64::from(n / 20 - 25) * 0.11 + 0.01);
        pad(&format!("c{n}"), Region::Circle { center, radius_m: 0.05 })
    };
    assert_eq!(
        pads_met((0..1000).map(circle).collect()),
        (500..520).map(|n| format!("c{n}")).collect::<Vec<_>>()
    );
}

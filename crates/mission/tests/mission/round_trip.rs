use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::*;

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub type Any = BoxedStrategy<Json>;

/// The ends of the range, anything in it, and most often something near `usual`.
pub fn number(least: f64, usual: f64, most: f64) -> Any {
    prop_oneof![1 => Just(least), 1 => Just(most), 2 => least..most, 16 => usual / 2.0..usual * 1.5]
        .prop_map(Json::from)
        .boxed()
}

pub fn one_of(choices: Json) -> Any {
    select(choices.as_array().unwrap().clone()).boxed()
}

/// An object with all of `required` and some of `optional`.
pub fn object(required: Vec<(&'static str, Any)>, optional: Vec<(&'static str, Any)>) -> Any {
    let always = required.into_iter().map(|(key, it)| (Just(key), it.prop_map(Some).boxed()));
    let sometimes =
        optional.into_iter().map(|(key, it)| (Just(key), prop::option::weighted(0.4, it).boxed()));
    let members: Vec<_> = always.chain(sometimes).collect();
    members
        .prop_map(|all| all.into_iter().filter_map(|(key, it)| Some((key, it?))).collect())
        .boxed()
}

pub fn list(item: Any, sizes: std::ops::Range<usize>) -> Any {
    prop::collection::vec(item, sizes).prop_map(Json::from).boxed()
}

fn any_mission(lat: f64, lon: f64) -> Any {
    let height = || number(-12_000.0, 90.0, 100_000.0);
    let position = (-0.05..0.05, -0.05..0.05, prop::option::of(-50.0..300.0))
        .prop_map(move |(x, y, z): (f64, f64, Option<f64>)| {
            let lon_lat = [(lon + x + 540.0) % 360.0 - 180.0, (lat + y).clamp(-90.0, 90.0)];
            lon_lat.into_iter().chain(z).collect::<Json>()
        })
        .boxed();
    let offsets =
        vec![("east_m", number(-350e3, 900.0, 350e3)), ("north_m", number(-350e3, 50.0, 350e3))];
    let place = prop_oneof![position.clone(), object(offsets, vec![("up_m", height())])].boxed();
    let geojson = |kind: &str, coordinates| {
        object(vec![("type", Just(json!(kind)).boxed()), ("coordinates", coordinates)], vec![])
    };
    let start = prop_oneof![
        place.clone(),
        object(vec![("center", place.clone()), ("radius_m", number(0.1, 500.0, 500e3))], vec![]),
        object(vec![("polygon", list(place.clone(), 3..5))], vec![]),
        geojson("Polygon", list(list(position.clone(), 3..5), 1..2)),
    ];
    let route = prop_oneof![list(place, 0..4), geojson("LineString", list(position, 2..4))];
    let limits = vec![
        ("max_speed_mps", number(0.1, 30.0, 350.0)),
        ("max_accel_mps2", number(0.1, 5.0, 200.0)),
    ];
    let rules =
        vec![("spacing_m", number(0.1, 14.0, 1e4)), ("separation", number(0.0, 1.0, 100.0))];
    let flock = vec![
        ("size", one_of(json!([1, 7, 5000]))),
        ("copies", one_of(json!([1, 3, 1000]))),
        ("properties", one_of(json!([{}, {"a": [1, 0.1, -0.0, 1e300, null], "B": "İ"}]))),
        ("start", start.boxed()),
        ("route", route.boxed()),
        ("heading_deg", number(0.0, 180.0, 360.0)),
        ("speed_mps", number(0.0, 14.0, 350.0)),
        ("airframe", object(vec![], limits)),
        ("rules", object(vec![], rules)),
        ("at_end", one_of(json!(["hold", "loop", "roam", "despawn"]))),
        ("color", one_of(json!(["Blue", "İΣ", 7]))),
    ];
    let origin = object(
        vec![("lat", Just(json!(lat)).boxed()), ("lon", Just(json!(lon)).boxed())],
        vec![
            ("alt_m", height()),
            ("alt_ref", one_of(json!(["msl", "ellipsoid"]))),
            ("projection", one_of(json!(["level", "tangent", "sphere"]))),
        ],
    );
    let airspace = vec![
        ("floor_m", number(-12_000.0, 30.0, 100_000.0)),
        ("ceiling_m", number(-12_000.0, 200.0, 100_000.0)),
        ("radius_m", number(2.0, 20e3, 500e3)),
    ];
    let fields = vec![
        ("seed", any::<u64>().prop_map(Json::from).boxed()),
        ("start_time", number(0.0, 1.8e9, 2.2e11)),
        ("duration_s", number(0.0, 100.0, 1e9)),
        ("sample_hz", number(0.01, 2.0, 50.0)),
        ("min_separation_m", number(0.0, 5.0, 1000.0)),
        ("airspace", object(vec![], airspace)),
    ];
    object(vec![("origin", origin), ("flocks", list(object(vec![], flock), 0..3))], fields)
}

fn anywhere() -> Any {
    select(&[(1.35, 103.8), (90.0, 0.0), (-16.8, 180.0), (-89.99, -70.0), (60.0, 10.0)][..])
        .prop_flat_map(|(lat, lon)| any_mission(lat, lon))
        .boxed()
}

#[test]
fn a_resolved_mission_gives_the_same_text_and_plan_again() {
    let accepted = std::cell::Cell::new(0);
    let outcome = TestRunner::new(seeded(1500)).run(&anywhere(), |mission| {
        let Ok(first) = read(mission.to_string()) else { return Ok(()) };
        accepted.set(accepted.get() + 1);
        let text = serde_json::to_string(&first.mission).unwrap();
        prop_assert!(first.cost.neighbors_per_drone.is_finite());
        prop_assert!(first.scenario.airspace.band_m() >= 2.0);
        for syntax in [input::Syntax::Json, input::Syntax::Yaml] {
            let later = Defaults::endless(now() + Duration::from_secs(99));
            let again = Plan::new(&input::parse(text.as_bytes(), Some(syntax))?, later)?;
            prop_assert_eq!(&serde_json::to_string(&again.mission).unwrap(), &text);
            let mut again = again;
            again.warnings.clone_from(&first.warnings);
            prop_assert_eq!(&again, &first);
        }
        Ok(())
    });
    outcome.unwrap();
    assert!(accepted.get() > 750, "only {} missions were valid", accepted.get());
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn damaged_text_is_read_or_refused_with_a_reason(
        mission in anywhere(),
        damage in prop::collection::vec((any::<prop::sample::Index>(), select(&b"{}[]\",:-e09 &*#\n\\\xc3"[..])), 1..4),
    ) {
        let mut text = mission.to_string().into_bytes();
        for (index, byte) in damage {
            *index.get_mut(&mut text) = byte;
        }
        for syntax in [input::Syntax::Json, input::Syntax::Yaml] {
            let tree = input::parse(&text, Some(syntax)).map_err(Error::from);
            if let Err(error) = tree.and_then(|tree| Plan::new(&tree, Defaults::finite(now()))) {
                prop_assert!(!error.to_string().is_empty());
            }
        }
    }
}

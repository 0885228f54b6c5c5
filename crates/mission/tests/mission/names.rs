use std::collections::HashSet;

use proptest::prelude::*;
use proptest::sample::select;

use super::*;

#[test]
fn names_may_be_in_any_script_but_have_no_punctuation() {
    for name in ["雁群", "सूक्ष्म", "ฝูงนกน้อย", "équipe_2-b"] {
        assert_eq!(plan(one_flock(json!({"name": name}))).scenario.flocks[0].name, name);
    }
    assert_eq!(plan(one_flock(json!({"name": " a "}))).scenario.flocks[0].name, "a");
    assert_refused(one_flock(json!({"name": "a/b"})), "flocks[0].name", "'/'");
    assert_refused(one_flock(json!({"name": ""})), "flocks[0].name", "1 to 128");
}

#[test]
fn ids_set_the_size_and_must_agree_with_it() {
    assert_eq!(plan(one_flock(json!({"ids": ["x", "y"]}))).cost.drones, 2);
    assert_refused(one_flock(json!({"ids": ["x"], "size": 2})), "flocks[0].ids", "2 drones, not 1");
    assert_refused(one_flock(json!({"ids": ["x"], "copies": 2})), "flocks[0].ids", "copies");
}

#[test]
fn an_id_that_a_cut_line_would_repeat_gets_a_warning() {
    assert_warned(one_flock(json!({"ids": ["x", "x#1"]})), "flocks[0]", r#""x#1""#);
    for (id, other) in
        [("x#2", json!({"ids": ["x"]})), ("a-2-3#1", json!({"name": "a", "copies": 2}))]
    {
        let own = json!({"ids": [id]});
        assert_warned(json!({"flocks": [own, other]}), "flocks[1]", id);
        assert_warned(json!({"flocks": [other, own]}), "flocks[1]", id);
    }
    let harmless = json!({"ids": ["uav#1", "uav#2", "x", "x#01", "x#y"]});
    assert_eq!(plan(one_flock(harmless)).warnings, [""; 0]);
}

#[test]
fn a_collision_among_millions_names_both_sides() {
    let flocks =
        json!([{"ids": ["x", "a-999999-10"]}, {"name": "a", "size": 10, "copies": 1_000_000}]);
    assert_refused(
        json!({"flocks": flocks, "min_separation_m": 0}),
        "flocks[1].name",
        r#""a-999999-10", which is already a drone of flocks[0]"#,
    );
}

proptest! {
    #![proptest_config(round_trip::seeded(3000))]

    #[test]
    fn collisions_are_exactly_those_that_listing_every_name_finds(
        entries in prop::collection::vec(
            (
                select(&["a", "b", "a-1", "a-2", "a-3", "a-01", "a-1-1", "b-2"][..]),
                1..=2_u32,
                1..=2_u32,
                prop::option::of(select(&["a", "a-1", "a-2", "a-+1", "a-1-1", "a-2-2", "a-3-1", "b-0"][..])),
            ),
            1..4,
        )
    ) {
        let (mut flocks, mut flock_names, mut drone_names) = (vec![], vec![], vec![]);
        for (name, size, copies, id) in entries {
            flock_names.push(name.to_owned());
            if let Some(id) = id {
                flocks.push(json!({"name": name, "ids": [id]}));
                drone_names.push(id.to_owned());
                continue;
            }
            flocks.push(json!({"name": name, "size": size, "copies": copies}));
            for copy in 1..=copies {
                let flock = if copies == 1 { name.to_owned() } else { format!("{name}-{copy}") };
                drone_names.extend((1..=size).map(|number| format!("{flock}-{number}")));
                flock_names.extend((copies > 1).then_some(flock));
            }
        }
        let unique = |names: &[String]| names.iter().collect::<HashSet<_>>().len() == names.len();
        let accepted = read(mission(json!({"flocks": flocks}))).is_ok();
        prop_assert_eq!(accepted, unique(&flock_names) && unique(&drone_names));
    }
}

//! A mission in sectors, flown whole and a sector at a time.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::product::{Server, json, printed, refusal, swarmtrack};

const SECTORS: usize = 3;

fn mission(more: Value) -> String {
    let mut mission = json!({"lat": 0, "lon": 0, "start_time": "2027-01-01T00:00:00Z", "duration_s": 12,
        "sectors": SECTORS, "airspace": {"radius_m": 400}, "flocks": [{"name": "f", "size": 4, "copies": 7}]});
    mission.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    mission.to_string()
}

fn parts(words: &str, mission: &str) -> Vec<String> {
    (0..SECTORS).map(|sector| printed(&format!("{words} --sector {sector}"), mission)).collect()
}

#[test]
fn the_whole_is_its_sectors_in_order_in_every_format() {
    let mission = mission(json!({}));
    for options in ["ndjson --window-s 5", "geojsonseq --geometry points"] {
        let words = format!("generate - --format {options}");
        assert!(printed(&words, &mission) == parts(&words, &mission).concat(), "{options}");
    }
    let (words, rows) =
        ("generate - --format csv", |text: &String| text.split_once('\n').unwrap().1.to_owned());
    assert!(
        rows(&printed(words, &mission))
            == parts(words, &mission).iter().map(rows).collect::<String>()
    );

    for (format, list, skipped) in
        [("geojson", "/features", 0), ("rid", "/flights", 0), ("czml", "", 1)]
    {
        let words = format!("generate - --format {format}");
        let items = |text: &String| {
            json(text).pointer(list).unwrap().as_array().unwrap()[skipped..].to_vec()
        };
        let whole = items(&printed(&words, &mission));
        assert_eq!(whole.len(), 28, "{format}");
        assert!(
            whole == parts(&words, &mission).iter().flat_map(items).collect::<Vec<_>>(),
            "{format}"
        );
    }
    let kml = printed("generate - --format kml", &mission);
    assert_eq!((kml.matches("<Placemark").count(), kml.matches("</kml>").count()), (28, 1));
    let summary = &json(&printed("generate -", &mission))["summary"];
    assert_eq!(
        (&summary["drone_count"], &summary["position_count"]),
        (&json!(28), &json!(28 * 13))
    );
}

#[test]
fn the_server_and_the_library_give_the_same_sectors() {
    let (server, mission) = (Server::start(), mission(json!({})));
    assert!(server.post("/v1/tracks", &mission).text == printed("generate -", &mission));
    let second = printed("generate - --sector 1", &mission);
    assert!(server.post("/v1/tracks?sector=1", &mission).text == second);
    let mut written = Vec::new();
    let part = swarmtrack::Mission::parse(&mission).unwrap().sector(1).unwrap();
    part.write_tracks(&swarmtrack::Options::default(), &mut written).unwrap();
    assert!(written == second.as_bytes());
    assert_eq!(
        server.post("/v1/tracks?sector=3", &mission).problem(422)["errors"][0]["path"],
        "sector"
    );
    assert_eq!(
        server.post("/v1/simulations", &mission).problem(422)["errors"][0]["path"],
        "sectors"
    );
}

#[test]
fn the_servers_limit_on_drones_applies_to_a_sector() {
    let mission = mission(json!({}));
    assert_eq!(
        Server::with(&[("SWARMTRACK_LIMITS_DRONES", "12")]).post("/v1/tracks", &mission).status,
        200
    );
    Server::with(&[("SWARMTRACK_LIMITS_DRONES", "11")]).post("/v1/tracks", &mission).problem(422);
}

#[test]
fn event_numbers_and_group_ids_are_unique_across_sectors() {
    let (server, mission) = (Server::start(), mission(json!({})));
    let events = |query: &str| json(&server.post(&format!("/v1/events{query}"), &mission).text);
    let whole = events("");
    let listed = whole["events"].as_array().unwrap();
    let of_parts = (0..SECTORS)
        .flat_map(|it| events(&format!("?sector={it}"))["events"].as_array().unwrap().clone());
    assert_eq!(*listed, of_parts.collect::<Vec<_>>());
    assert!(listed.is_sorted_by(|one, next| one["n"].as_u64() < next["n"].as_u64()));
    assert_eq!(
        (&whole["summary"]["event_count"], &whole["summary"]["counts"]["spawned"]),
        (&json!(listed.len()), &json!(7))
    );

    let mut seen = BTreeSet::new();
    for part in parts("generate - --format csv --fields group", &mission) {
        let own: BTreeSet<_> =
            part.lines().skip(1).map(|row| row.rsplit(',').next().unwrap().to_owned()).collect();
        assert!(own.len() >= 2 && own.is_disjoint(&seen), "{own:?}");
        seen.extend(own);
    }
}

/// Everyone is drawn to the corner where the sectors meet, and so pressed against the borders.
#[test]
fn the_guarantee_holds_across_borders() {
    for seed in 1..=3 {
        let mission = mission(
            json!({"seed": seed, "sectors": 4, "duration_s": 60, "sample_hz": 20, "min_separation_m": 8,
            "flocks": [{"size": 6, "copies": 8}, {"size": 2, "copies": 4, "airframe": "fixed_wing"}],
            "effectors": [{"kind": "attract", "at": {"east_m": 0, "north_m": 0}, "strength": 10}]}),
        );
        let cells = json(&printed("check -", &mission))["sectors"].clone();
        let mut samples = BTreeMap::<String, Vec<[f64; 3]>>::new();
        let mut nearest_border_m = f64::MAX;
        for (sector, cell) in cells.as_array().unwrap().iter().enumerate() {
            for row in printed(
                &format!("generate - --format csv --decimals 9 --sector {sector}"),
                &mission,
            )
            .lines()
            .skip(1)
            {
                let cells: Vec<_> = row.split(',').collect();
                let [lat, lon, up_m] =
                    [4, 5, 6].map(|column| cells[column].parse::<f64>().unwrap());
                // The lengths of a degree at the equator.
                let (east_m, north_m) = (lon * 111_319.491, lat * 110_574.276);
                for (span, at_m) in [(&cell["east_m"], east_m), (&cell["north_m"], north_m)] {
                    assert!(
                        (span[0].as_f64().unwrap()..=span[1].as_f64().unwrap()).contains(&at_m),
                        "seed {seed}: {row}"
                    );
                    nearest_border_m = nearest_border_m.min(at_m.abs() - 4.0);
                }
                samples.entry(cells[1].into()).or_default().push([east_m, north_m, up_m]);
            }
        }
        assert!(nearest_border_m < 20.0, "seed {seed}: nobody came near a border");
        for drones in samples.values() {
            assert_eq!(drones.len(), 56);
            for (at, one) in drones.iter().enumerate() {
                let apart_m = |other: &[f64; 3]| {
                    (0..3).map(|it| (one[it] - other[it]).powi(2)).sum::<f64>().sqrt()
                };
                assert!(drones[..at].iter().all(|other| apart_m(other) >= 7.999), "seed {seed}");
            }
        }
    }
}

#[test]
fn a_feed_flies_one_sector() {
    let mission = mission(json!({}));
    let words = "feed - --to - --time-scale 1000";
    let points = parts("generate - --format ndjson --geometry points", &mission);
    assert!(parts(words, &mission) == points);
    assert!(refusal(&mut swarmtrack(words), &mission).contains("--sector"));
    assert!(
        refusal(&mut swarmtrack(&format!("{words} --sector 3")), &mission)
            .contains("--sector: is 3")
    );
}

#[test]
fn a_later_sector_that_cannot_start_is_refused_before_any_output() {
    let start = json!({"east_m": 200, "north_m": 200});
    let flocks = json!([{"copies": 3}, {"size": 1, "start": start}, {"size": 1, "start": start}]);
    let message =
        refusal(&mut swarmtrack("generate - --format ndjson"), &mission(json!({"flocks": flocks})));
    assert!(message.contains("flocks[2].start"), "{message}");
}

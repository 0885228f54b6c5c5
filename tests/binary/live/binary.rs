//! `encoding=binary`. The documented decoder is run in `documented`.

use super::client::mission;
use crate::product::{Server, json};

#[test]
fn binary_frames_hold_the_same_flight_and_names_come_once() {
    let server = Server::start();
    let plan = mission(
        r#""duration_s": 3, "flocks": [{"name": "a", "size": 2, "ids": ["X", "Y"]}, {"name": "b", "size": 20, "copies": 2}]"#,
    );
    let expected = server.samples(&plan, "decimals=9&altitude=origin&fields=climb_mps");
    let simulation = server.simulation(&plan, 100.0);
    let mut client =
        server.socket(&format!("{simulation}/live?encoding=binary&max_bytes=1000&altitude=origin"));
    server.pause(&simulation, false);
    let (mut names, mut rows) = (Vec::new(), 0);
    while let Ok(message) = client.message() {
        if message.is_text() {
            assert_eq!(rows, 0);
            names.push(json(message.to_text().unwrap()));
            continue;
        }
        let bytes = message.into_data();
        let word = |at: usize| u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap());
        let double = |at: usize| f64::from_le_bytes(bytes[at..at + 8].try_into().unwrap());
        let (start, count) = (word(4) as usize, word(8) as usize);
        assert_eq!((&bytes[..4], word(16), double(32)), (&b"SWT1"[..], 3, (rows / 42) as f64));
        for row in 0..count {
            let point = &expected[&(rows as u64 / 42)][rows % 42];
            let column = |number: usize| word(start + 24 * count + 4 * (number * count + row));
            for axis in 0..3 {
                let written = point["geometry"]["coordinates"][axis].as_f64().unwrap();
                let tolerance = if axis < 2 { 1e-9 } else { 1e-4 };
                assert!((double(start + 24 * row + 8 * axis) - written).abs() < tolerance);
            }
            let name = match (column(0), column(1)) {
                (0, number) => ["X", "Y"][number as usize - 1].into(),
                (flock, number) => format!("b-{flock}-{number}"),
            };
            assert_eq!(point["id"], name);
            for (number, property) in [(2, "speed_mps"), (3, "course_deg"), (4, "climb_mps")] {
                let written = point["properties"][property].as_f64().unwrap() as f32;
                assert!((f32::from_bits(column(number)) - written + 0.06).rem_euclid(360.0) < 0.12);
            }
            rows += 1;
        }
    }
    assert_eq!(rows, 4 * 42);
    assert!(client.largest_bytes <= 1000);
    assert_eq!(names[0]["flocks"][1], json(r#"{"flock": 1, "name": "b", "copies": 2}"#));
    assert_eq!(names[1]["ids"][1], json(r#"{"flock": 0, "number": 2, "id": "Y"}"#));
}

#[test]
fn the_charge_and_the_mode_come_last_and_only_on_request() {
    let server = Server::start();
    let flock = r#"{"size": 3, "home": {"east_m": 0, "north_m": 0}, "takeoff": "on_command", "battery": {"start_pct": 40}}"#;
    let simulation = server.simulation(&mission(&format!(r#""flocks": [{flock}]"#)), 1.0);
    let first_frame = |query: &str| {
        let mut client = server.socket(&format!("{simulation}/live?encoding=binary{query}"));
        std::iter::repeat_with(|| client.message().unwrap())
            .find(|it| it.is_binary())
            .unwrap()
            .into_data()
    };
    let (plain, asked) = (first_frame(""), first_frame("&fields=mode"));
    assert_eq!((plain[20], asked[20]), (0b001, 0b101));
    let status = [[40f32.to_le_bytes(); 3].concat(), vec![0; 3]].concat();
    assert_eq!(asked[plain.len().next_multiple_of(8)..], status);
}

//! What Features hold.

use glam::{DVec2, DVec3};
use serde_json::{Value, json};
use swarmtrack_geodesy::geoid_height_m;
use swarmtrack_output::encoder::{Batch, Output};
use swarmtrack_output::{
    Altitude, Format, Frame, Geometry, Options, Payload, PayloadContext, Times,
};

use crate::flight::{Flight, SINGAPORE, START_MS, ndjson, spec, values, vertices, wander};

fn points() -> Options {
    Options { geometry: Geometry::Points, ..Options::default() }
}

fn eastward(samples: u64) -> Flight {
    Flight::new(SINGAPORE, 1, samples, |_, t_s| DVec3::new(100.0 * t_s, 0.0, 55.0))
}

#[test]
fn a_collection_has_its_mission_features_and_summary() {
    let collection: Value = serde_json::from_str(&eastward(2).text(&Options::default())).unwrap();
    let expected = json!({
        "type": "FeatureCollection",
        "generator": concat!("swarmtrack ", env!("CARGO_PKG_VERSION")),
        "altitude": "ellipsoid",
        "mission": {"seed": 1},
        "features": [{
            "type": "Feature", "id": "a-1",
            "geometry": {
                "type": "LineString",
                "coordinates": [[103.8198, 1.3521, 75.0], [103.8206986, 1.3521, 75.0]],
            },
            "properties": {
                "drone": "a-1", "flock": "a", "part": 0, "simulated": true,
                "datetimes": ["2027-01-01T00:00:00.000Z", "2027-01-01T00:00:01.000Z"],
                "speed_mps": [100.0, 100.0], "course_deg": [90.0, 90.0],
            },
        }],
        "summary": {
            "drone_count": 1, "position_count": 2, "closest_m": 9.123, "guard_share": 0.25,
            "warnings": ["a \"warning\""],
        },
    });
    assert_eq!(collection, expected);
}

#[test]
fn a_track_of_one_sample_is_the_same_point_as_its_report() {
    let expected = [json!({
        "type": "Feature", "id": "a-1",
        "geometry": {"type": "Point", "coordinates": [103.8198, 1.3521, 75.0]},
        "properties": {
            "drone": "a-1", "flock": "a", "seq": 0, "simulated": true,
            "time": "2027-01-01T00:00:00.000Z", "speed_mps": 100.0, "course_deg": 90.0,
        },
    })];
    for options in [Options::default(), ndjson(60.0), points()] {
        assert_eq!(eastward(1).features(&options), expected);
    }
}

#[test]
fn every_number_is_the_exact_one_rounded() {
    let path = |drone, t_s| wander(drone, t_s) * 300.0 - DVec3::Z * 22_000.0;
    for origin in [SINGAPORE, (0.0, 0.0), (-60.0, -70.0)] {
        let flight = Flight::new(origin, 7, 20, path);
        let frame = &flight.header.frame;
        for (decimals, &(_, altitude)) in Options::DECIMALS.zip(Altitude::KEYWORDS.iter().cycle()) {
            let features = flight.features(&Options { decimals, altitude, ..Options::default() });
            assert_eq!(features.len(), 7);
            for (drone, feature) in features.iter().enumerate() {
                let [speeds, courses] = ["speed_mps", "course_deg"].map(|k| values(feature, k));
                for (k, (t_s, found)) in vertices(feature).into_iter().enumerate() {
                    let (point, sample) = (path(drone, t_s), &flight.samples[k]);
                    let exact = frame.to_geodetic(point);
                    let height_m = match altitude {
                        Altitude::Ellipsoid => exact.height_m,
                        Altitude::Msl => {
                            exact.height_m - geoid_height_m(exact.lat_deg, exact.lon_deg)
                        }
                        Altitude::Origin => point.z,
                    };
                    let off = (found - DVec3::new(exact.lon_deg, exact.lat_deg, height_m)).abs();
                    let half = 0.5 * 10_f64.powi(-i32::from(decimals));
                    assert!(off.x.max(off.y) < half + 2e-10 && off.z < half * 1e5 + 1e-8, "{off}");

                    let speed_mps = f64::from(sample.speed_mps[drone]);
                    assert!((speeds[k].as_f64().unwrap() - speed_mps).abs() < 0.00501);
                    let along = DVec2::new(
                        sample.course_east[drone].into(),
                        sample.course_north[drone].into(),
                    );
                    let off_deg =
                        courses[k].as_f64().unwrap() - frame.true_course_deg(point, along);
                    assert!(((off_deg + 180.0).rem_euclid(360.0) - 180.0).abs() < 0.052);
                }
            }
        }
    }
}

#[test]
fn points_lines_and_frames_agree_to_the_digit() {
    let flight = Flight::new(SINGAPORE, 5, 4, wander);
    let lines = Options { altitude: Altitude::Msl, decimals: 8, ..ndjson(60.0) };
    let options = Options { geometry: Geometry::Points, ..lines.clone() };
    let tracks: Vec<_> = flight.features(&lines).iter().map(vertices).collect();
    let reports = flight.features(&options);
    assert_eq!(reports.len(), 20);
    for (n, report) in reports.iter().enumerate() {
        assert_eq!(vertices(report), [tracks[n % 5][n / 5]]);
        assert_eq!(report["properties"]["seq"], n / 5);
    }
    let frame = Frame::new(&flight.header.frame, &flight.samples[2]).unwrap();
    let context =
        PayloadContext { options: &options, sample_period: Default::default(), template: None };
    let (mut encoder, mut output) =
        (Payload::GeoJson.encoder(&context).unwrap(), Output::default());
    let batch = Batch { frame: &frame, rows: &[3, 1], start_unix_ms: START_MS, taken_unix_ms: &[] };
    encoder.encode(&batch, &mut output).unwrap();
    let messages: Vec<Value> =
        output.drain_messages().map(|it| serde_json::from_slice(&it).unwrap()).collect();
    assert_eq!(messages, [reports[13].clone(), reports[11].clone()]);
}

#[test]
fn nothing_rounds_to_360_or_to_minus_zero() {
    let flight =
        Flight::new((0.0, 0.0), 1, 3, |_, t| DVec3::new(-1e-7 * t, 1e-3 * (t - 2.0), -20.001));
    for options in [ndjson(60.0), points()] {
        let options = Options { format: Format::NdJson, ..options };
        assert!(!flight.text(&options).contains("-0."));
        assert_eq!(values(&flight.features(&options)[0], "course_deg")[0], 0.0);
    }
}

#[test]
fn times_go_where_they_are_asked_for() {
    let with = |times, options| eastward(2).features(&Options { times, ..options }).remove(0);
    let leaflet = with(Times::CoordTimes, Options::default());
    assert_eq!(leaflet["properties"]["coordTimes"][1], "2027-01-01T00:00:01.000Z");
    let kepler = with(Times::Kepler, Options::default());
    assert_eq!(kepler["geometry"]["coordinates"][1][3], START_MS + 1000);
    assert!([leaflet, kepler].iter().all(|line| line["properties"].get("datetimes").is_none()));
    assert_eq!(with(Times::Kepler, points())["geometry"]["coordinates"][3], START_MS);
}

#[test]
fn times_follow_the_calendar() {
    for start in ["2028-02-28T23:59:58.750Z", "1969-12-31T23:59:58.001Z", "0001-01-01T00:00:00Z"] {
        let (mut flight, start) = (eastward(70), start.parse::<jiff::Timestamp>().unwrap());
        flight.header.start_unix_ms = start.as_millisecond();
        let expected =
            (0..70).map(|s| format!("{:.3}", start + jiff::SignedDuration::from_secs(s)));
        let found = values(&flight.features(&Options::default())[0], "datetimes");
        assert_eq!(found, expected.collect::<Vec<_>>());
    }
}

#[test]
fn names_and_user_properties_come_back_as_they_went_in() {
    let mut own = spec("群\"れ", 3, 1);
    own.ids = Some(vec!["q\"\\\n\u{1e}".into(), "x".repeat(500)]);
    own.properties_json = Some(r#"{"case":[1,"two"]}"#.into());
    let flight = Flight::of(SINGAPORE, &[own, spec("f", 1001, 2)], 2, |_| 0..2, wander);
    let sample = &flight.samples[0];
    for options in [Options { format: Format::GeoJsonSeq, ..Options::default() }, points()] {
        let features = flight.features(&options);
        assert!(features.len() >= 2005);
        for (feature, &drone) in features.iter().zip(sample.drones.iter().cycle()) {
            let properties = &feature["properties"];
            assert_eq!(feature["id"], sample.roster.drone_name(drone));
            assert_eq!(properties["drone"], feature["id"]);
            assert_eq!(properties["flock"], sample.roster.flock_name(drone.flock));
            let user = (drone.flock.0 == 0).then(|| json!({"case": [1, "two"]}));
            assert_eq!(properties.get("user"), user.as_ref());
        }
    }
}

#[test]
fn an_empty_sky_is_a_valid_file() {
    for flight in [Flight::new(SINGAPORE, 0, 5, wander), Flight::new(SINGAPORE, 3, 0, wander)] {
        for options in [Options::default(), points(), ndjson(2.0)] {
            assert!(flight.features(&options).is_empty());
        }
    }
}

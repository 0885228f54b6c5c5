//! CSV. The sea is 17 m above the origin.

use super::*;

#[test]
fn a_table_is_read_as_spreadsheets_and_loggers_save_it() {
    let cases: [&[u8]; 7] = [
        b"latitude,longitude,altitude(m)\n0,0.001,50\n0,0.002,60.96\n",
        b"\xef\xbb\xbfSurvey north;;\r\n;;\r\nLon;Lat;Altitude (m)\r\n0,001;0;50\r\n;;\r\n0,002;0;60,96\r\n",
        b"sep=,\r\"LAT\",\"LNG\",\"Alt\"\r\"0,0\",\"0,001\",\"50\"\r\"0,0\",\"0,002\",\"60,96\"",
        b"Breite (\xb0)\tL\xe4nge (\xb0)\tH\xf6he\n0\xb0\t1E-3\t50\n0\t 0.002 \t60.96\n",
        b"HOME.latitude,HOME.longitude,OSD.latitude,OSD.longitude,OSD.height [ft]\n9,9,0,0.001,164\n9,9,0,0.002,200\n",
        b"lat,lon,altitude_above_seaLevel(feet),height_above_takeoff(feet)\n0,0.001,1164,164\n0,0.002,1200,200\n",
        b"lat,lon,alt_msl\n0,0.001,33\n,,5\n0,0.002,44\n",
    ];
    for bytes in cases {
        let plan = plan(route(None), bytes).unwrap();
        assert_eq!(waypoints(&plan), [[111.0, 50.0], [223.0, 61.0]], "{}", bytes.escape_ascii());
    }
}

#[test]
fn an_ambiguous_cell_is_refused_by_its_line_and_its_column() {
    for (text, words) in [
        ("Title\r\nlat,lon,alt\r\n\r\n0,0,0,001,50\r\n", "line 4: has 5 cells"),
        ("lat;lon;alt\n0,0;0,001;1.200\n", "line 2: \"1.200\" under \"alt\" may have a thousands"),
        ("lat,lon,alt\n0.0,0.001,\"1,200\"\n", "thousands separator"),
        ("lat,lon\n47°22'N,8°32'E\n", "decimal degrees"),
        ("lat,lon,alt\n0,0.001,50 ft\n", "put a unit in the header"),
        ("name,lat,lon\nA,0,0.001\nTotal,0,0.001\n", "line 3: the last row looks like totals"),
        ("lat,lon\n103.8,1.3\n", "swapped"),
        ("lat,lon\n473977507,85456075\n", "not degrees"),
        ("lat,lon\n0,0.001\n0,\n", "line 3: has only one"),
        ("lat,lon,lat\n0,0.001,1\n", "two columns named \"lat\""),
        ("47.1,8.2,50\n47.2,8.2,50\n", "header row that names latitude and longitude"),
    ] {
        assert_refused(plan(route(None), text), words);
    }
}

#[test]
fn our_own_csv_has_a_line_for_each_drone_above_the_ellipsoid() {
    let row = |drone, lon, speed| {
        format!("2027-01-01T00:00:00.000Z,0,{drone},swarm,0,{lon},150,12,90,{speed}\n")
    };
    let rows =
        [row("a", 0.001, ""), row("'-b", 0.003, ""), row("a", 0.002, "5"), row("'-b", 0.004, "6")];
    let file = format!(
        "time,seq,drone,flock,lat,lon,alt_m,speed_mps,course_deg,leg_speed_mps\n{}",
        rows.concat()
    );
    let mut fields = route(Some("-b"));
    fields["origin"] = json!({"lat": 0, "lon": 0, "alt_m": 100});
    let plan = plan(fields, file).unwrap();
    assert_eq!(waypoints(&plan), [[334.0, 50.0], [445.0, 50.0]]);
    assert_eq!(waypoint_fields(&plan, "speed_mps"), json!([null, 6.0]));
}

#[test]
fn a_plans_speeds_and_waits_are_read_but_not_a_logs() {
    let litchi = "latitude,longitude,altitude(m),curvesize(m),actiontype1,actionparam1,altitudemode,speed(m/s),poi_latitude,photo_timeinterval
        0,0.001,50,0,-1,0,0,5,0,-1\n0,0.002,50,0,0,2500,0,0,0,-1\n0,0.003,50,0,5,-90,0,0,0,-1";
    for (file, speeds, waits) in [
        (litchi, json!([null, 5.0, null]), json!([null, 2.5, null])),
        (
            "lat,lon,Speed (km/h),wait_s\n0,0.001,36,\n0,0.002,,3",
            json!([10.0, null]),
            json!([null, 3.0]),
        ),
        ("time,lat,lon,speed\n1,0,0.001,0.3", json!([null]), json!([null])),
    ] {
        let plan = plan(route(None), file).unwrap();
        assert_eq!(["speed_mps", "wait_s"].map(|it| waypoint_fields(&plan, it)), [speeds, waits]);
    }
}

#[test]
fn a_table_gives_zones_by_its_radii_or_as_a_closed_line() {
    let circles =
        plan(zone(), "Name;Lat;Lon;Radius (km)\nMast;0;0,005;0,1\nPier;0;-0,005;0,2").unwrap();
    assert_eq!(names(&circles), ["Mast", "Pier"]);
    assert_eq!(zones(&circles)[1].region.bounds().1.y, 200.0);
    let corners = RING.map(|[lon, lat]| format!("{lat},{lon}\n"));
    let closed = plan(zone(), format!("lat,lon\n{}", corners.concat())).unwrap();
    assert!(zones(&closed)[0].region.contains([390.0, 50.0].into()));
    assert_refused(plan(zone(), format!("lat,lon\n{}", corners[..4].concat())), "open lines: 1");
}

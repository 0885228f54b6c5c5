//! EPSG systems against reference points, and our own projection against PROJ.

use glam::DVec2;
use proj::Proj;
use swarmtrack_geodesy::epsg::{Crs, Error};
use swarmtrack_geodesy::{Geodetic, GeodeticColumns, LocalColumns, LocalFrame, Projection};

fn crs(name: &str) -> Crs {
    Crs::named(name).unwrap().unwrap()
}

#[test]
fn reference_points_are_within_a_millimeter_both_ways() {
    // The register lists the northing first for 3414. Its third point is the system's false origin.
    for (name, lon, lat, x, y) in [
        ("3414", 103.8198, 1.3521, 26495.5349, 37133.8685),
        ("3414", 103.9915, 1.3644, 45603.7387, 38494.5140),
        ("3414", 103.0 + 50.0 / 60.0, 1.0 + 22.0 / 60.0, 28001.642, 38744.572),
        ("32648", 103.8198, 1.3521, 368700.2724, 149479.8663),
        ("32756", 151.2, -33.87, 333510.6501, 6250800.2412),
        ("3857", 103.8198, 1.3521, 11557167.2703, 150529.0556),
        ("2154", 2.35, 48.85, 652301.5648, 6861302.7259),
        ("25832", 9.99, 53.55, 565590.9407, 5933912.1654),
    ] {
        let there = DVec2::from(crs(name).project(lon, lat).unwrap());
        assert!(there.distance(DVec2::new(x, y)) < 1e-3, "{name}: {there}");
        let back = DVec2::from(crs(name).unproject(x, y).unwrap());
        assert!(back.distance(DVec2::new(lon, lat)) * 111_700.0 < 1e-3, "{name}: {back}");
        assert_eq!(crs(name).warning_at(lon, lat), None);
    }
}

#[test]
fn east_comes_first_whatever_the_register_says() {
    // The register has north first in all three: Singapore, New Zealand, and ETRS89 in degrees.
    for (name, lon, lat) in [("3414", 103.8, 1.35), ("2193", 173.0, -41.0), ("4258", 10.0, 50.0)] {
        let at = |lon| DVec2::from(crs(name).project(lon, lat).unwrap());
        let step = (at(lon + 0.01) - at(lon)).normalize();
        assert!(step.x > 0.999, "{name}: {step}");
        assert_eq!(crs(name).is_geographic, name == "4258");
    }
}

#[test]
fn a_system_in_feet_gives_feet() {
    // New York Long Island, in meters and in US survey feet.
    let [meters, feet] = ["32118", "2263"].map(|name| crs(name).project(-73.9, 40.7).unwrap());
    assert!((DVec2::from(feet) * 1200.0 / 3937.0).distance(meters.into()) < 1e-3);
}

#[test]
fn every_usual_spelling_is_read() {
    for name in [
        " epsg:3414 ",
        "EPSG 3414",
        "urn:ogc:def:crs:EPSG::3414",
        "urn:ogc:def:crs:EPSG:6.6:3414",
        "http://www.opengis.net/def/crs/EPSG/0/3414",
    ] {
        assert_eq!(crs(name).code, 3414, "{name}");
    }
    for name in ["EPSG:4326", "4979", "urn:ogc:def:crs:OGC:1.3:CRS84"] {
        assert_eq!(Crs::named(name), Ok(None), "{name}");
    }
}

#[test]
fn what_is_no_horizontal_system_is_refused() {
    for name in ["", "SVY21", "ESRI:102100", "+proj=utm +zone=48", "EPSG:3414+EPSG:6916"] {
        assert_eq!(Crs::named(name), Err(Error::NotACode(name.into())));
    }
    assert_eq!(Crs::named("EPSG:999999"), Err(Error::Unknown(999_999)));
    for code in [4978, 5773, 7405] {
        assert_eq!(Crs::named(&code.to_string()), Err(Error::NotHorizontal(code)));
    }
    assert!(matches!(crs("32633").project(105.0, 0.0), Err(Error::OutOfReach { .. })));
}

#[test]
fn an_area_of_use_may_span_the_antimeridian() {
    let fiji = crs("3460");
    assert_eq!([fiji.warning_at(179.0, -17.0), fiji.warning_at(-179.0, -17.0)], [None, None]);
    assert!(fiji.warning_at(0.0, -17.0).unwrap().contains("area of use of EPSG:3460"));
    assert!(fiji.warning_at(179.0, 17.0).is_some());
}

#[test]
fn the_level_projection_is_projs_azimuthal_equidistant() {
    let spiral = (0..400).map(|i| DVec2::from_angle(2.4 * f64::from(i)) * f64::from(i * i) * 3.0);
    let (east_m, north_m): (Vec<f64>, Vec<f64>) = spiral.map(<(f64, f64)>::from).unzip();
    let local = LocalColumns {
        east_m: &east_m,
        north_m: &north_m,
        up_m: &[0.0; 400],
        course_east: &[0.0; 400],
        course_north: &[1.0; 400],
    };
    for (lat_deg, lon_deg) in [(1.3521, 103.8198), (-33.87, 151.2), (64.0, -179.9), (89.5, 10.0)] {
        let frame =
            LocalFrame::new(Geodetic { lat_deg, lon_deg, height_m: 0.0 }, Projection::Level);
        let mut ours = GeodeticColumns::default();
        frame.project(local, &mut ours);
        let definition = format!("+proj=aeqd +ellps=WGS84 +lat_0={lat_deg} +lon_0={lon_deg}");
        let theirs = Proj::new(&definition).unwrap();
        for row in 0..east_m.len() {
            let radians = (ours.lon_deg[row].to_radians(), ours.lat_deg[row].to_radians());
            let back = DVec2::from(theirs.project(radians, false).unwrap());
            let off_m = back.distance(DVec2::new(east_m[row], north_m[row]));
            assert!(off_m < 1e-4, "{definition}, row {row}: {off_m} m");
        }
    }
}

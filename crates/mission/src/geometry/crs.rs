//! The coordinate system that older GeoJSON may name in `crs`. GDAL still writes the default one.

use std::cell::Cell;
use std::rc::Rc;

use swarmtrack_geodesy::epsg::Error;
use swarmtrack_input::{Field, Value, quote};

/// The EPSG codes of datums whose degrees are within about 2 m of WGS 84's: ETRS89 with its French
/// and Swedish forms, NAD83 in four forms, GDA94, GDA2020, NZGD2000, SIRGAS 2000 and JGD2011.
const NEAR_WGS84: [u32; 13] =
    [4258, 4937, 4171, 4619, 4269, 4152, 4617, 6318, 4283, 7844, 4167, 4674, 6668];

/// A coordinate system. The default is longitude and latitude on WGS 84.
#[derive(Clone, Debug, Default)]
pub(crate) struct Crs(pub Option<Rc<System>>);

/// Any other.
#[derive(Debug)]
pub(crate) struct System {
    epsg: swarmtrack_geodesy::epsg::Crs,
    /// A wrong code puts every position outside the area of use, and once is enough to say so.
    has_warned: Cell<bool>,
}

impl Crs {
    /// Reads a name such as `urn:ogc:def:crs:EPSG::3414`, bare or in `properties`, or a `code`
    /// there.
    pub fn read(field: &Field) -> Option<Self> {
        let properties = field.value().member("properties");
        let name = properties.and_then(|it| it.member("name").or_else(|| it.member("code")));
        let (Value::Text(name) | Value::Number(name)) = name.unwrap_or(field.value()) else {
            return field
                .fail(r#"must name a system, as in {"properties": {"name": "EPSG:3414"}}"#);
        };
        match swarmtrack_geodesy::epsg::Crs::named(name) {
            Ok(epsg) => {
                Some(Self(epsg.map(|epsg| System { epsg, has_warned: false.into() }.into())))
            }
            Err(error) if is_near_wgs84(&error) => {
                let name = quote(name);
                field.warn(format_args!(
                    "{name} is read as WGS 84, which is within about 2 m of it"
                ));
                Some(Self::default())
            }
            Err(error) => field.fail(error),
        }
    }
}

/// Whether a system that cannot be transformed can do without. OGC's name for NAD83 is `CRS83`.
fn is_near_wgs84(error: &Error) -> bool {
    match error {
        Error::NotBuilt(code) => NEAR_WGS84.contains(code),
        Error::NotACode(name) => name.trim().to_ascii_lowercase().ends_with("crs83"),
        _ => false,
    }
}

impl System {
    /// The longitude and latitude on WGS 84 of a position whose numbers are `x` and `y`.
    pub fn locate(&self, position: &Field, x: f64, y: f64) -> Option<(f64, f64)> {
        let [lon, lat] = self.epsg.unproject(x, y).map_err(|error| position.refuse(error)).ok()?;
        if !self.has_warned.get()
            && let Some(warning) = self.epsg.warning_at(lon, lat)
        {
            position.warn(warning);
            self.has_warned.set(true);
        }
        Some((lon, lat))
    }
}

#[test]
fn a_build_without_proj_reads_etrs89_and_nad83_but_no_older_datum_or_projection() {
    let is_read = |code| is_near_wgs84(&Error::NotBuilt(code));
    assert_eq!([4258, 4269, 4267, 4230, 25832].map(is_read), [true, true, false, false, false]);
}

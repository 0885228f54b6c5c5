//! The coordinate system that older GeoJSON may name in `crs`. GDAL still writes the default one.

use std::cell::Cell;
use std::rc::Rc;

use swarmtrack_input::{Field, Value};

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
            Err(error) => field.fail(error),
        }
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

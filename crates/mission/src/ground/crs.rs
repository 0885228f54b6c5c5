//! The coordinate system that older GeoJSON may name in `crs`. GDAL still writes the default one.

use std::fmt;
use std::rc::Rc;

use crate::input::{Field, Value, spells};

/// From x and y, in a file's order, to longitude and latitude on WGS 84, if the point has any.
type Transform = Rc<dyn Fn(f64, f64) -> Option<(f64, f64)>>;

/// The way from an EPSG system to WGS 84, or why there is none.
fn transform(epsg_code: u32) -> Result<Transform, String> {
    Err(format!(
        "EPSG:{epsg_code} is not built in this version of swarmtrack; convert the file to WGS 84 \
         (EPSG:4326)"
    ))
}

/// A coordinate system. The default is longitude and latitude on WGS 84.
#[derive(Clone, Default)]
pub(crate) struct Crs(pub Option<Transform>);

impl fmt::Debug for Crs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.0.is_some() { "another system" } else { "WGS 84" })
    }
}

impl Crs {
    /// Reads a name such as `urn:ogc:def:crs:EPSG::3414`, bare or in `properties`, or a `code` there.
    pub fn read(field: &Field) -> Option<Self> {
        let properties = field.value().member("properties");
        let name = properties.and_then(|it| it.member("name").or_else(|| it.member("code")));
        let name = name.unwrap_or(field.value());
        let (Value::Text(text) | Value::Number(text)) = name else {
            return field
                .fail(r#"must name a system, as in {"properties": {"name": "EPSG:3414"}}"#);
        };
        let code = text.rsplit([':', '/']).next().unwrap_or_default().trim();
        if ["CRS84", "CRS84h", "4326", "4979"].iter().any(|wgs84| spells(code, wgs84)) {
            return Some(Self::default());
        }
        let is_epsg = code == text.trim() || text.to_ascii_uppercase().contains("EPSG");
        match code.parse().ok().filter(|_| is_epsg).map(transform) {
            Some(Ok(transform)) => Some(Self(Some(transform))),
            Some(Err(why)) => field.fail(why),
            None => field.fail(format_args!("must be WGS 84 or have an EPSG code, not {name}")),
        }
    }
}

//! GeoJSON as a tree: how to make it, and what it holds.

use swarmtrack_geodesy::geoid_height_m;
use swarmtrack_input::{Value, spells};
use swarmtrack_mission::feature_name;

/// The type of a line whose positions are Places, since GeoJSON has no height above the ground.
const PLACES: &str = "Places";

/// What a file stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wanted {
    Area,
    /// An Area or a Place.
    Start,
    Route,
}

/// Longitude, latitude and perhaps a height.
#[derive(Clone, Copy, Debug)]
pub struct Vertex {
    pub lon: f64,
    pub lat: f64,
    pub height_m: Option<f64>,
}

/// What a line's heights are above.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Datum {
    /// They mean nothing.
    None,
    Sea,
    /// There is no terrain, so this is the origin.
    Ground,
}

impl Vertex {
    pub fn parse(lon: &str, lat: &str, height: Option<&str>) -> Result<Self, String> {
        let number = |text: &str| {
            let number = text.trim().parse().ok().filter(|number: &f64| number.is_finite());
            let hint = if text.contains(',') { "; write a decimal point, not a comma" } else { "" };
            number.ok_or_else(|| {
                format!("{:?} is not a number{hint}", format!("{:.40}", text.trim()))
            })
        };
        let height_m = height.filter(|text| !text.trim().is_empty()).map(number).transpose()?;
        let vertex = Self { lon: number(lon)?, lat: number(lat)?, height_m };
        if vertex.lat.abs() > 90.0 {
            return Err(format!(
                "{} is not a latitude; are latitude and longitude swapped? KML puts longitude first",
                vertex.lat
            ));
        }
        Ok(vertex)
    }

    pub fn position(self, datum: Datum) -> Value {
        let Self { lon, lat, height_m } = self;
        match height_m.filter(|_| datum != Datum::None) {
            Some(up_m) if datum == Datum::Ground => {
                object([("lat", number(lat)), ("lon", number(lon)), ("up_m", number(up_m))])
            }
            Some(msl_m) => {
                Value::List([lon, lat, msl_m + geoid_height_m(lat, lon)].map(number).into())
            }
            None => Value::List([lon, lat].map(number).into()),
        }
    }
}

fn number(number: f64) -> Value {
    Value::Number(number.to_string())
}

fn object<const N: usize>(members: [(&str, Value); N]) -> Value {
    Value::Object(members.map(|(key, value)| (key.into(), value)).into())
}

fn typed(kind: &str, key: &str, value: Value) -> Value {
    object([("type", Value::Text(kind.into())), (key, value)])
}

pub fn geometry(kind: &str, coordinates: Value) -> Value {
    typed(kind, "coordinates", coordinates)
}

pub fn positions(vertices: &[Vertex], datum: Datum) -> Value {
    Value::List(vertices.iter().map(|vertex| vertex.position(datum)).collect())
}

pub fn line(vertices: &[Vertex], datum: Datum) -> Value {
    // Drawing tools fill heights with zeros.
    let is_flat = vertices.iter().all(|vertex| vertex.height_m.is_none_or(|it| it == 0.0));
    let datum = if is_flat { Datum::None } else { datum };
    geometry(if datum == Datum::Ground { PLACES } else { "LineString" }, positions(vertices, datum))
}

pub fn feature(name: Option<&str>, geometries: Vec<Value>) -> Value {
    object([
        ("type", Value::Text("Feature".into())),
        ("properties", object([("name", name.map_or(Value::Null, |it| Value::Text(it.into())))])),
        ("geometry", typed("GeometryCollection", "geometries", Value::List(geometries))),
    ])
}

pub fn collection(features: Vec<Value>) -> Value {
    typed("FeatureCollection", "features", Value::List(features))
}

pub fn features_mut(geojson: &mut Value) -> Option<&mut Vec<Value>> {
    let Value::Object(members) = geojson else { return None };
    members.iter_mut().find_map(|(key, value)| match value {
        Value::List(features) if spells(key, "features") => Some(features),
        _ => None,
    })
}

fn is_a(geojson: &Value, kind: &str) -> bool {
    matches!(geojson.member("type"), Some(Value::Text(own)) if spells(own, kind))
}

fn items<'v>(geojson: &'v Value, key: &str) -> &'v [Value] {
    if let Some(Value::List(items)) = geojson.member(key) { items } else { &[] }
}

/// The geometries in a document, however deep.
fn leaves(geojson: &Value) -> Vec<&Value> {
    let inner = ["features", "geometries"].iter().flat_map(|key| items(geojson, key));
    let own = geojson.member("coordinates").map(|_| geojson);
    inner.chain(geojson.member("geometry")).flat_map(leaves).chain(own).collect()
}

/// How many shapes of the wanted sort a document has.
pub fn count(geojson: &Value, wanted: Wanted) -> usize {
    let own = |leaf: &Value| {
        let is_any = |kinds: &[&str]| usize::from(kinds.iter().any(|kind| is_a(leaf, kind)));
        match wanted {
            Wanted::Route if is_a(leaf, "MultiLineString") => items(leaf, "coordinates").len(),
            Wanted::Route => is_any(&["LineString", PLACES]),
            Wanted::Area if leaf.member("extent").is_none() => is_any(&["Polygon", "MultiPolygon"]),
            _ => is_any(&["Polygon", "MultiPolygon", "Point", "MultiPoint"]),
        }
    };
    leaves(geojson).into_iter().map(own).sum()
}

/// The end of a message that lists what can be chosen by name.
pub fn names(geojson: &Value, wanted: Wanted) -> String {
    const LISTED: usize = 10;
    let usable = items(geojson, "features").iter().filter(|feature| count(feature, wanted) > 0);
    let mut names =
        usable.filter_map(feature_name).map(|name| format!("{:?}", format!("{name:.128}")));
    match names.by_ref().take(LISTED).collect::<Vec<_>>().join(", ") {
        none if none.is_empty() => none,
        some if names.next().is_some() => format!("; its names are {some}, …"),
        all => format!("; its names are {all}"),
    }
}

/// A document with one line, as a mission's `route` takes it.
pub fn as_route(geojson: Value) -> Value {
    let places = leaves(&geojson).into_iter().find(|leaf| is_a(leaf, PLACES));
    places.and_then(|line| line.member("coordinates")).cloned().unwrap_or(geojson)
}

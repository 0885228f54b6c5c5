//! The schemas of members that always hold the same word. Generated types tell the variants of a
//! union apart by them.

use utoipa::openapi::Object;

use super::keywords;

macro_rules! tags {
    ($($name:ident = $word:literal,)*) => {$(
        pub fn $name() -> Object {
            keywords(&[($word, ())]).build()
        }
    )*};
}

tags! {
    feature = "Feature",
    feature_collection = "FeatureCollection",
    line_string = "LineString",
    point = "Point",
    crs_name = "name",
    error = "error",
    event = "event",
    names = "names",
    view = "view",
    ok = "ok",
}

//! The schemas of Places, routes and Areas, each of which can be written in several forms.

use serde_json::{Value as Json, json};

use crate::fields::{Components, annotate, closed_object, number_schema, required};
use crate::geometry::KEEP;
use crate::limits::{HEIGHTS_M, LATITUDES_DEG, LONGITUDES_DEG, OFFSETS_M, SIZES_M};

pub(crate) fn geojson(all: &mut Components) -> Json {
    let kind = "A geometry's type, `Feature` or `FeatureCollection`.";
    let schema = json!({
        "type": "object",
        "description": "Any GeoJSON object (RFC 7946), in longitude and latitude on WGS 84.",
        "required": ["type"],
        "properties": {"type": {"type": "string", "description": kind}},
        "examples": [{"type": "Point", "coordinates": [103.8198, 1.3521]}],
    });
    all.define("GeoJsonInput", schema)
}

pub(crate) fn place(all: &mut Components) -> Json {
    let height = "Above the origin. Default: the previous Place's height, or for the first Place \
                  midway between floor and ceiling.";
    let up_m = ("up_m", height, number_schema(HEIGHTS_M));
    let geographic = lat_and_lon().into_iter().chain([up_m.clone()]);
    let local = east_and_north().into_iter().chain([up_m]);
    let position = json!({
        "type": "array",
        "items": {"type": "number", "format": "double"},
        "description": "Longitude, latitude, and an optional height above the ellipsoid, which is \
                        clamped between floor and ceiling.",
    });
    let forms = [
        all.define(
            "GeographicPlace",
            closed_object("A point by latitude and longitude.", geographic),
        ),
        all.define("LocalPlace", closed_object("A point in meters from the origin.", local)),
        all.define("PositionInput", position),
        geojson(all),
    ];
    all.one_of("Place", "A point. GeoJSON here holds one Point.", &forms)
}

pub(crate) fn route(all: &mut Components) -> Json {
    let forms = [json!({"type": "array", "items": place(all)}), geojson(all)];
    all.one_of("Route", "A list of Places, or GeoJSON with one line in it.", &forms)
}

/// A Place whose height may also be `keep`.
pub(crate) fn command_place(all: &mut Components) -> Json {
    let keep = json!({"type": "string", "enum": [KEEP]});
    let height = "The selection's mean height when the command applies.";
    let kept = |description, [one, other]: [Property; 2]| {
        closed_object(description, [one, other, ("up_m", height, required(keep.clone()))])
    };
    let position = json!({
        "type": "array",
        "items": {"oneOf": [{"type": "number", "format": "double"}, keep]},
        "description": "Longitude, latitude and `keep`.",
    });
    let forms = [
        place(all),
        kept("A point by latitude and longitude, at the present height.", lat_and_lon()),
        kept("A point in meters from the origin, at the present height.", east_and_north()),
        position,
    ];
    // A position without `keep` fits two of these.
    let description = "A Place, whose height may also be `keep`.";
    all.define("CommandPlace", json!({"anyOf": forms, "description": description}))
}

pub(crate) fn command_route(all: &mut Components) -> Json {
    let forms = [json!({"type": "array", "items": command_place(all)}), geojson(all)];
    all.one_of("CommandRoute", "A Route, whose heights may also be `keep`.", &forms)
}

/// A name, a description and a schema.
type Property = (&'static str, &'static str, Json);

fn lat_and_lon() -> [Property; 2] {
    [
        ("lat", "In degrees on WGS 84.", required(number_schema(LATITUDES_DEG))),
        ("lon", "In degrees on WGS 84.", required(number_schema(LONGITUDES_DEG))),
    ]
}

fn east_and_north() -> [Property; 2] {
    [
        ("east_m", "Negative to the west.", required(number_schema(OFFSETS_M))),
        ("north_m", "Negative to the south.", required(number_schema(OFFSETS_M))),
    ]
}

pub(crate) fn area(all: &mut Components) -> Json {
    let [circle, polygon] = circle_and_polygon(all);
    let forms = [circle, polygon, geojson(all)];
    all.one_of(
        "Area",
        "A part of the ground. GeoJSON here holds polygons, or ED-318's circles.",
        &forms,
    )
}

pub(crate) fn place_or_area(all: &mut Components) -> Json {
    let [circle, polygon] = circle_and_polygon(all);
    let forms = [place(all), circle, polygon];
    let description = "A Place, or an Area: a circle, a polygon, or GeoJSON with polygons in it.";
    all.one_of("PlaceOrArea", description, &forms)
}

fn circle_and_polygon(all: &mut Components) -> [Json; 2] {
    let circle = [
        ("center", "Its center.", required(place(all))),
        ("radius_m", "Its radius.", required(number_schema(SIZES_M))),
    ];
    let corners = annotate(json!({"type": "array", "items": place(all)}), "minItems", 3);
    let polygon = [("polygon", "Its corners, in either direction.", required(corners))];
    [
        all.define("CircleArea", closed_object("A disk on the ground.", circle)),
        all.define("PolygonArea", closed_object("An outline on the ground.", polygon)),
    ]
}

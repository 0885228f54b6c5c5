//! The schemas of Places, routes and Areas, each of which can be written in several forms.

use serde_json::{Value as Json, json};

use crate::fields::{Components, annotate, closed_object, number_schema, required};
use crate::geometry::KEEP;
use crate::limits::{
    HEIGHTS_M, LATITUDES_DEG, LEG_SPEEDS_MPS, LONGITUDES_DEG, OFFSETS_M, SIZES_M, TIMES_S,
};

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
    let waypoint = waypoint(all, "Waypoint", place, number_schema(HEIGHTS_M));
    let forms = [json!({"type": "array", "items": waypoint}), geojson(all)];
    all.one_of("Route", "A list of waypoints, or GeoJSON with one line in it.", &forms)
}

/// A Place of the kind that `place` defines, or one with the fields of a waypoint and such a height.
fn waypoint(
    all: &mut Components,
    name: &'static str,
    place: fn(&mut Components) -> Json,
    up_m: Json,
) -> Json {
    let land = json!({"type": "boolean", "default": false});
    let options = [
        ("up_m", "As for any Place.", up_m),
        (
            "speed_mps",
            "For the leg that ends here. Default: the cruise speed.",
            number_schema(LEG_SPEEDS_MPS),
        ),
        (
            "wait_s",
            "Stop here for this long. A fixed wing circles.",
            annotate(number_schema(TIMES_S), "default", 0),
        ),
        ("land", "Stop over it, land, stay for `wait_s`, and take off again.", land),
    ];
    let with_options = |description, at: [Property; 2]| {
        closed_object(description, at.into_iter().chain(options.clone()))
    };
    let forms = [
        place(all),
        with_options("A waypoint by latitude and longitude.", lat_and_lon()),
        with_options("A waypoint in meters from the origin.", east_and_north()),
    ];
    let description = "A Place on a route. Unless the route is a pattern's, it may have a speed, a wait and a landing.";
    all.define(name, json!({"anyOf": forms, "description": description}))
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
    let up_m = json!({"oneOf": [number_schema(HEIGHTS_M), {"type": "string", "enum": [KEEP]}]});
    let waypoint = waypoint(all, "CommandWaypoint", command_place, up_m);
    let forms = [json!({"type": "array", "items": waypoint}), geojson(all)];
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

pub(crate) fn area_or_places(all: &mut Components) -> Json {
    let places = annotate(json!({"type": "array", "items": place(all)}), "minItems", 1);
    let forms = [area(all), places];
    all.one_of("AreaOrPlaces", "An Area, or a list of Places.", &forms)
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

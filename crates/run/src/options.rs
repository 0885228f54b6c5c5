//! The output options, read from a query or from flags.

use swarmtrack_geodesy::epsg::Crs;
use swarmtrack_input::{self as input, Error, Object, Problem, Value};
use swarmtrack_mission::Plan;
use swarmtrack_output::{Altitude, Field, Format, Geometry, Options, Per, Times};

use crate::selection::{unknown_flocks, whole_roster};

/// The names of the output options.
pub const OPTIONS: &[&str] = &[
    "format",
    "geometry",
    "window_s",
    "tolerance_m",
    "max_waypoints",
    "per",
    "flock",
    "times",
    "altitude",
    "decimals",
    "fields",
    "crs",
    "truth",
];

/// Reads an object that holds options and nothing else. `format` is used if it names none.
pub fn read_options(tree: &Value, format: Format) -> Result<Options, Error> {
    read_among(tree, OPTIONS, format)
}

/// Reads the options in an object whose keys are any of `names`.
pub(crate) fn read_among(tree: &Value, names: &[&str], format: Format) -> Result<Options, Error> {
    let reading = input::read(tree, |root| Some(read(&root.object(names)?, format)))?;
    Ok(reading.value)
}

fn read(given: &Object, default_format: Format) -> Options {
    let defaults = Options::default();
    let format = match given.get("format") {
        Some(named) => named.keyword(Format::KEYWORDS),
        None => Some(default_format),
    };
    let options = Options {
        format: format.unwrap_or(default_format),
        geometry: given.keyword("geometry", Geometry::KEYWORDS).unwrap_or(defaults.geometry),
        window_s: given.number("window_s", Options::WINDOW_S).unwrap_or(defaults.window_s),
        tolerance_m: given.number("tolerance_m", Options::TOLERANCE_M),
        max_waypoints: given.whole("max_waypoints", Options::MAX_WAYPOINTS),
        per: given.keyword("per", Per::KEYWORDS).unwrap_or(defaults.per),
        flocks: given.get("flock").and_then(|names| read_flocks(&names)).unwrap_or_default(),
        times: given.keyword("times", Times::KEYWORDS).unwrap_or(defaults.times),
        crs: given.get("crs").and_then(|name| read_crs(&name)),
        ..read_point_options(given)
    };
    if format.is_some() {
        refuse_ineffective(given, &options);
    }
    options.normalized()
}

/// Refuses each option that the format or another option would override or ignore.
fn refuse_ineffective(given: &Object, asked: &Options) {
    let refuse = |name, reason: &str| {
        if let Some(option) = given.get(name) {
            option.refuse(format_args!("{} would have no effect, since {reason}", option.value()));
        }
    };
    let (format, word) = (asked.format, asked.format.keyword());
    let remedy = |formats| format!("remove it, or choose the format {formats}");
    if !format.is_sequence() {
        let remedy = remedy("ndjson or geojsonseq");
        refuse("window_s", &format!("{word} is not cut into windows; {remedy}"));
    }
    // An unknown word has been refused already, and `asked` has the default in its place. This
    // check keeps it from being refused a second time.
    let spells = |name, word| {
        given.get(name).is_some_and(|it| input::spells(it.as_text().unwrap_or_default(), word))
    };
    // Thinning turns CSV's points into lines.
    let is_waypoints = asked.is_thinned() && format.has_waypoints();
    if let Some(only) = format.geometry().filter(|&only| only != asked.geometry)
        && !(is_waypoints && asked.geometry == Geometry::Lines)
        && spells("geometry", asked.geometry.keyword())
    {
        refuse(
            "geometry",
            &format!("{word} always holds {}; {}", only.keyword(), remedy("geojson")),
        );
    }
    if let Some(only) = format.altitude().filter(|&only| only != asked.altitude)
        && spells("altitude", asked.altitude.keyword())
    {
        let remedy = remedy("geojson or csv");
        refuse("altitude", &format!("heights in {word} are always {}; {remedy}", only.keyword()));
    }
    if !format.has_columns() {
        let remedy = remedy("geojson or csv");
        refuse("fields", &format!("{word} has no place for more values; {remedy}"));
        if asked.crs.is_some() {
            refuse("crs", &format!("{word} is always in WGS 84; {remedy}"));
        }
    }
    let is_points = asked.written_geometry() == Geometry::Points;
    let can_be_points = format.geometry() != Some(Geometry::Lines);
    if is_points || (can_be_points && asked.geometry == Geometry::Points) {
        let lines =
            if format.has_waypoints() { "the geometry lines" } else { "the format geojson" };
        for name in ["tolerance_m", "max_waypoints"] {
            refuse(name, &format!("only lines are thinned; remove it, or choose {lines}"));
        }
    }
    if (format, asked.per) == (Format::Rid, Per::Flock) {
        given.at("per").refuse(format_args!(
            "must be drone, since a Remote ID report is of one aircraft; {}",
            remedy("geojson or csv")
        ));
    }
    if !format.is_geojson() {
        refuse("times", &format!("{word} has its own place for times; {}", remedy("geojson")));
    } else if is_points && asked.times == Times::CoordTimes {
        refuse("times", "a point has a single time; remove it, or choose the geometry lines");
    }
}

fn read_crs(name: &input::Field) -> Option<Crs> {
    Crs::named(name.text()?).unwrap_or_else(|error| name.fail(error))
}

/// Reads the value of the option `flock`: a list of names, or text with commas between them.
pub fn read_flocks(names: &input::Field) -> Option<Vec<String>> {
    let Some(text) = names.as_text() else {
        return names.each(|name| name.text().map(String::from));
    };
    Some(text.split(',').map(|name| name.trim().into()).collect())
}

/// Refuses, before any output, a `flock` that the mission lacks and a `crs` that has no
/// coordinates for its origin.
pub fn check_options(plan: &Plan, options: &Options) -> Result<(), Error> {
    let mut problems = Vec::new();
    if !options.flocks.is_empty() {
        problems = unknown_flocks(&whole_roster(plan), &options.flocks);
    }
    let origin = plan.frame.origin();
    if let Some(Err(error)) = options.crs.map(|crs| crs.project(origin.lon_deg, origin.lat_deg)) {
        problems.push(Problem { path: "crs".into(), message: error.to_string() });
    }
    if problems.is_empty() { Ok(()) } else { Err(Error::Invalid(problems)) }
}

/// Reads the options that live frames have too: `altitude`, `decimals`, `fields` and `truth`.
pub fn read_point_options(given: &Object) -> Options {
    let defaults = Options::default();
    Options {
        altitude: given.keyword("altitude", Altitude::KEYWORDS).unwrap_or(defaults.altitude),
        decimals: given.whole("decimals", Options::DECIMALS).unwrap_or(defaults.decimals),
        fields: given.get("fields").and_then(|list| read_fields(&list)).unwrap_or_default(),
        truth: given.boolean("truth").unwrap_or(defaults.truth),
        ..defaults
    }
}

/// Reads the value of the option `fields`. A name that is repeated counts once.
pub fn read_fields(list: &input::Field) -> Option<Vec<Field>> {
    let mut fields = Vec::new();
    for field in list.keywords(Field::KEYWORDS)? {
        if !fields.contains(&field) {
            fields.push(field);
        }
    }
    Some(fields)
}

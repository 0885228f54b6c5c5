//! The output options, read from a query or from flags.

use swarmtrack_geodesy::epsg::Crs;
use swarmtrack_input::{self as input, Error, Object, Problem, Value};
use swarmtrack_mission::Plan;
use swarmtrack_output::{Altitude, Field, Format, Geometry, Options, Times};

/// The names of the output options.
pub const OPTIONS: &[&str] = &[
    "format",
    "geometry",
    "window_s",
    "tolerance_m",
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
    if let Some(only) = format.geometry().filter(|&only| only != asked.geometry)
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
    let is_points = format.geometry().unwrap_or(asked.geometry) == Geometry::Points;
    if is_points {
        let lines = if format.is_geojson() { "the geometry lines" } else { "the format geojson" };
        refuse("tolerance_m", &format!("only lines are thinned; remove it, or choose {lines}"));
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

/// Refuses a `crs` that has no coordinates for the mission's origin, before any output.
pub fn check_reach(plan: &Plan, options: &Options) -> Result<(), Error> {
    let origin = plan.frame.origin();
    match options.crs.map(|crs| crs.project(origin.lon_deg, origin.lat_deg)) {
        Some(Err(error)) => {
            Err(Error::Invalid(vec![Problem { path: "crs".into(), message: error.to_string() }]))
        }
        _ => Ok(()),
    }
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

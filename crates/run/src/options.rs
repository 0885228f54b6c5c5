//! The output options, read from a query or from flags.

use swarmtrack_mission::input::{self, Error, Object, Value};
use swarmtrack_output::{Altitude, Field, Format, Geometry, Options, Times};

/// The names of the output options.
pub const OPTIONS: &[&str] =
    &["format", "geometry", "window_s", "tolerance_m", "times", "altitude", "decimals", "fields"];

const UNBUILT_OPTIONS: &[&str] = &["crs", "truth"];

/// Formats that a later version will have.
pub const UNBUILT_FORMATS: &[&str] = &["csv", "czml", "kml", "rid"];

/// Reads an object that holds options and nothing else. `format` is used if it names none.
pub fn read_options(tree: &Value, format: Format) -> Result<Options, Error> {
    read_among(tree, OPTIONS, format)
}

/// Reads the options in an object whose keys are any of `names`.
pub(crate) fn read_among(tree: &Value, names: &[&str], format: Format) -> Result<Options, Error> {
    let reading =
        input::read(tree, |root| Some(read(&root.object(names, UNBUILT_OPTIONS)?, format)))?;
    Ok(reading.value)
}

fn read(given: &Object, default_format: Format) -> Options {
    let defaults = Options::default();
    let format = match given.get("format") {
        Some(named) => named.keyword(Format::KEYWORDS, UNBUILT_FORMATS),
        None => Some(default_format),
    };
    let options = Options {
        format: format.unwrap_or(default_format),
        geometry: given.keyword("geometry", Geometry::KEYWORDS, &[]).unwrap_or(defaults.geometry),
        window_s: given.number("window_s", Options::WINDOW_S).unwrap_or(defaults.window_s),
        tolerance_m: given.number("tolerance_m", Options::TOLERANCE_M),
        times: given.keyword("times", Times::KEYWORDS, &[]).unwrap_or(defaults.times),
        ..read_point_options(given)
    };

    let refuse_idle = |name, reason| {
        if let Some(option) = given.get(name) {
            option.refuse(format_args!("{} would have no effect, since {reason}", option.value()));
        }
    };
    if format.is_some_and(|format| !format.is_sequence()) {
        refuse_idle(
            "window_s",
            "geojson holds whole tracks; remove it, or choose the format ndjson or geojsonseq",
        );
    }
    if options.geometry == Geometry::Points {
        refuse_idle(
            "tolerance_m",
            "only lines are thinned; remove it, or choose the geometry lines",
        );
        if options.times == Times::CoordTimes {
            refuse_idle(
                "times",
                "a point has a single time; remove it, or choose the geometry lines",
            );
        }
    }
    options
}

/// Reads the options that live frames have too: `altitude`, `decimals` and `fields`.
pub fn read_point_options(given: &Object) -> Options {
    let defaults = Options::default();
    Options {
        altitude: given.keyword("altitude", Altitude::KEYWORDS, &[]).unwrap_or(defaults.altitude),
        decimals: given.whole("decimals", Options::DECIMALS).unwrap_or(defaults.decimals),
        fields: given.get("fields").and_then(|list| read_fields(&list)).unwrap_or_default(),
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

//! Query parameters, the body of a PATCH and the `view` message, through the one lenient reader.

use std::num::NonZeroU64;

use swarmtrack_input::{Field, Object, Value};
use swarmtrack_output::{self as output, Options, Per};
use swarmtrack_run::{read_flocks, read_point_options};

use crate::{Bbox, Clock, Encoding, FrameSelection, Pace, PaceChange, View};

/// What [`read_pace`] reads.
pub const PACE: &[&str] = &["paused", "time_scale"];

/// What [`read_until`] reads.
pub const STEP: &[&str] = &["until_s"];

/// What [`read_run`] reads.
pub const RUN: &[&str] = &["run"];

/// The longest id that a client may choose.
pub const MAX_SIMULATION_ID_CHARS: usize = 64;

/// What [`read_view`] reads.
pub const VIEW: &[&str] =
    &["bbox", "flock", "per", "altitude", "decimals", "fields", "truth", "clock"];

/// What [`read_subscription`] reads beside the view.
pub const SOCKET: &[&str] = &["every", "from_frame", "lossless", "max_bytes", "encoding", "events"];

/// What [`read_view_change`] reads.
pub const VIEW_CHANGE: &[&str] = &["bbox", "flock", "per", "every"];

/// Past this a number is not exact in every JSON reader.
const MAX_FRAME: u64 = (1 << 53) - 1;

/// Each is looked up for every frame.
const MAX_FLOCK_NAMES: usize = 100;

/// All that a socket asks for.
#[derive(Clone, Debug, PartialEq)]
pub struct Subscription {
    /// Which frames.
    pub wanted: FrameSelection,
    /// What of each.
    pub view: View,
    /// Whether it would rather be closed than skip a frame.
    pub lossless: bool,
    /// Whether it wants the answer key's events too.
    pub events: bool,
}

/// Reads [`PACE`].
pub fn read_pace(given: &Object) -> PaceChange {
    PaceChange {
        paused: given.boolean("paused"),
        time_scale: given.number("time_scale", Pace::TIME_SCALE),
    }
}

/// Reads [`STEP`], beside this change of pace.
pub fn read_until(given: &Object, change: PaceChange) -> Option<f64> {
    let until_s = given.number("until_s", 0.0..=1e9)?;
    if change.paused == Some(false) {
        given
            .at("paused")
            .refuse("cannot be false with until_s, since a step ends paused; remove one");
    }
    Some(until_s)
}

/// Reads `id`. Its characters are those that are safe in a path, a file's name and JSON.
pub fn read_id(given: &Object) -> Option<String> {
    let field = given.get("id")?;
    let id = field.as_text().unwrap_or_default();
    let is_plain = id.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'-'));
    if !is_plain || !(1..=MAX_SIMULATION_ID_CHARS).contains(&id.len()) {
        return field.expected("1 to 64 of a-z, 0-9, _ and -");
    }
    Some(id.into())
}

/// Reads [`RUN`]: the run that a reader has been following.
pub fn read_run(given: &Object) -> Option<String> {
    given.get("run")?.text().map(|run| run.trim().into())
}

/// Reads [`VIEW`], for a frame in one piece of GeoJSON.
pub fn read_view(given: &Object) -> View {
    read_encoded_view(given, Encoding::GeoJson, usize::MAX)
}

fn read_encoded_view(given: &Object, encoding: Encoding, max_bytes: usize) -> View {
    let options = read_point_options(given);
    let clock = given.keyword("clock", Clock::KEYWORDS).unwrap_or_default();
    let everything = View { bbox: None, flocks: Vec::new(), options, clock, encoding, max_bytes };
    read_selection(given, everything)
}

/// Reads [`VIEW`] and [`SOCKET`].
pub fn read_subscription(given: &Object) -> Subscription {
    let encoding = given.keyword("encoding", Encoding::KEYWORDS).unwrap_or_default();
    let max_bytes = given.whole("max_bytes", View::MAX_BYTES).unwrap_or(View::DEFAULT_MAX_BYTES);
    let view = read_encoded_view(given, encoding, max_bytes);
    if encoding == Encoding::Binary {
        refuse_for_binary(given, &view.options);
    }
    Subscription {
        wanted: FrameSelection {
            from_frame: given.whole("from_frame", 0..=MAX_FRAME),
            every: read_every(given),
        },
        view,
        lossless: given.boolean("lossless").unwrap_or(false),
        events: given.boolean("events").unwrap_or(false),
    }
}

/// Binary frames hold every column in full. Only `mode` and `battery_pct` have to be asked for.
fn refuse_for_binary(given: &Object, options: &Options) {
    let asks_for_status = options
        .fields
        .iter()
        .any(|it| matches!(it, output::Field::Mode | output::Field::BatteryPct));
    let fields = given.get("fields").filter(|_| !asks_for_status);
    for (option, rest) in [
        (given.get("decimals"), ""),
        (fields, ", except that they hold mode and battery_pct only on request"),
    ] {
        if let Some(option) = option {
            option.refuse(format_args!(
                "{} would have no effect, since binary frames hold every column in full{rest}; remove it",
                option.value()
            ));
        }
    }
}

/// Reads [`VIEW_CHANGE`] for a socket that was opened with `opened`, whose other parameters stay.
/// Returns the new view and `every`.
pub fn read_view_change(given: &Object, opened: &View) -> (View, NonZeroU64) {
    (read_selection(given, opened.clone()), read_every(given))
}

/// Replaces the `bbox`, `flock` and `per` of `view`.
fn read_selection(given: &Object, view: View) -> View {
    let per = given.keyword("per", Per::KEYWORDS).unwrap_or_default();
    if (per, view.encoding) == (Per::Flock, Encoding::Binary) {
        given.at("per").refuse(
            "cannot be flock with encoding=binary, whose rows are drones and have no drone_count \
             or radius_m; read flocks on a socket with encoding=geojson",
        );
    }
    View {
        options: Options { per, ..view.options },
        bbox: given.get("bbox").and_then(|bbox| read_bbox(&bbox)),
        flocks: given.get("flock").and_then(|flock| read_view_flocks(&flock)).unwrap_or_default(),
        ..view
    }
}

fn read_every(given: &Object) -> NonZeroU64 {
    given.whole("every", 1..=MAX_FRAME).and_then(NonZeroU64::new).unwrap_or(NonZeroU64::MIN)
}

fn read_bbox(field: &Field) -> Option<Bbox> {
    let numbers: Option<Vec<f64>> = if let Value::List(items) = field.value() {
        if items.len() != 4 {
            return field.fail(format_args!(
                "must be the 4 numbers [west, south, east, north], but has {}",
                items.len()
            ));
        }
        Some(field.each(|number| number.as_number().or_else(|| number.expected("a number")))?)
    } else {
        let numbers = field.as_text().unwrap_or_default().trim_matches(['[', ']', ' ']).split(',');
        numbers.map(|number| number.trim().parse().ok()).collect()
    };
    let Some(&[west_deg, south_deg, east_deg, north_deg]) = numbers.as_deref() else {
        return field.expected("west,south,east,north in degrees, such as 103.8,1.3,103.9,1.4");
    };
    let refuse = |rule: &str| {
        field.fail(format_args!(
            "must be west,south,east,north, with {rule}, not \
             {west_deg:?},{south_deg:?},{east_deg:?},{north_deg:?}"
        ))
    };
    let within = |limit: f64, pair: [f64; 2]| pair.iter().all(|value| value.abs() <= limit);
    if !(within(180.0, [west_deg, east_deg]) && within(90.0, [south_deg, north_deg])) {
        return refuse("longitudes to ±180 and latitudes to ±90");
    }
    if south_deg > north_deg {
        return refuse("south no greater than north");
    }
    Some(Bbox { west_deg, south_deg, east_deg, north_deg })
}

/// The option `flock`, with a bound on its names, since every frame is compared with each.
fn read_view_flocks(field: &Field) -> Option<Vec<String>> {
    let mut names = read_flocks(field)?;
    let form = if let Value::List(_) = field.value() { "" } else { " with commas between" };
    if !(1..=MAX_FLOCK_NAMES).contains(&names.len()) || names.contains(&String::new()) {
        return field.fail(format_args!(
            "must be 1 to {MAX_FLOCK_NAMES} names{form}, none of them empty; leave it out for all flocks"
        ));
    }
    // The same names in another order are the same view.
    names.sort();
    Some(names)
}

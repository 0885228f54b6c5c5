//! Query parameters and the body of a PATCH, through the one lenient reader.

use std::num::NonZeroU64;

use swarmtrack_input::{Field, Object};
use swarmtrack_run::read_point_options;

use crate::{Bbox, Clock, Encoding, FrameSelection, Pace, PaceChange, View};

/// What [`read_pace`] reads.
pub const PACE: &[&str] = &["paused", "time_scale"];

/// What [`read_view`] reads.
pub const VIEW: &[&str] = &["bbox", "flock", "altitude", "decimals", "fields", "truth", "clock"];

/// What [`read_subscription`] reads beside the view.
pub const SOCKET: &[&str] = &["every", "from_frame", "lossless", "max_bytes", "encoding", "events"];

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

/// Reads [`VIEW`], for a frame in one piece of GeoJSON.
pub fn read_view(given: &Object) -> View {
    View {
        bbox: given.get("bbox").and_then(|bbox| read_bbox(&bbox)),
        flocks: given.get("flock").and_then(|flock| read_flocks(&flock)).unwrap_or_default(),
        options: read_point_options(given),
        clock: given.keyword("clock", Clock::KEYWORDS).unwrap_or_default(),
        encoding: Encoding::GeoJson,
        max_bytes: usize::MAX,
    }
}

/// Reads [`VIEW`] and [`SOCKET`].
pub fn read_subscription(given: &Object) -> Subscription {
    let encoding = given.keyword("encoding", Encoding::KEYWORDS).unwrap_or_default();
    if encoding == Encoding::Binary {
        for option in ["decimals", "fields"].iter().filter_map(|name| given.get(name)) {
            option.refuse(format_args!(
                "{} would have no effect, since binary frames hold every column in full; remove it",
                option.value()
            ));
        }
    }
    let max_bytes = given.whole("max_bytes", View::MAX_BYTES).unwrap_or(View::DEFAULT_MAX_BYTES);
    let every = given.whole("every", 1..=MAX_FRAME).and_then(NonZeroU64::new);
    Subscription {
        wanted: FrameSelection {
            from_frame: given.whole("from_frame", 0..=MAX_FRAME),
            every: every.unwrap_or(NonZeroU64::MIN),
        },
        view: View { encoding, max_bytes, ..read_view(given) },
        lossless: given.boolean("lossless").unwrap_or(false),
        events: given.boolean("events").unwrap_or(false),
    }
}

fn read_bbox(field: &Field) -> Option<Bbox> {
    let numbers = field.text()?.trim_matches(['[', ']', ' ']).split(',');
    let numbers: Option<Vec<f64>> = numbers.map(|number| number.trim().parse().ok()).collect();
    let Some(&[west_deg, south_deg, east_deg, north_deg]) = numbers.as_deref() else {
        return field.expected("west,south,east,north in degrees, such as 103.8,1.3,103.9,1.4");
    };
    let within = |limit: f64, pair: [f64; 2]| pair.iter().all(|value| value.abs() <= limit);
    if !(within(180.0, [west_deg, east_deg]) && within(90.0, [south_deg, north_deg])) {
        return field
            .expected("west,south,east,north, with longitudes to ±180 and latitudes to ±90");
    }
    if south_deg > north_deg {
        return field.expected("west,south,east,north, with south no greater than north");
    }
    Some(Bbox { west_deg, south_deg, east_deg, north_deg })
}

fn read_flocks(field: &Field) -> Option<Vec<String>> {
    let mut names: Vec<String> = field.text()?.split(',').map(|name| name.trim().into()).collect();
    if names.len() > MAX_FLOCK_NAMES || names.contains(&String::new()) {
        return field.expected(format_args!("1 to {MAX_FLOCK_NAMES} names with commas between"));
    }
    // The same names in another order are the same view.
    names.sort();
    Some(names)
}

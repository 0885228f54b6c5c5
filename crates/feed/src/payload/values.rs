//! What each placeholder of a template stands for.

use std::collections::HashMap;

use serde_json::Value as Json;
use swarmtrack_mission::input::nearest;
use swarmtrack_model::{Property, RosterEntry};
use swarmtrack_output::{Altitude, Error, Field, Report, Text};

const M_PER_FT: f64 = 0.3048;
const MPS_PER_KT: f64 = 1852.0 / 3600.0;

type Getter = fn(&Report<'_>) -> Option<Json>;

/// How many of [`NAMED`] are the CSV columns, which come first.
const COLUMN_COUNT: usize = 9;

const NAMED: [(&str, Getter); 16] = [
    ("time", |it| Some(format!("{:.3}", it.time()?).into())),
    ("seq", |it| Some(it.seq().into())),
    ("drone", |it| Some(it.drone_name()?.into())),
    ("flock", |it| Some(it.flock_name()?.into())),
    ("lat", |it| Some(it.lat_deg().into())),
    ("lon", |it| Some(it.lon_deg().into())),
    ("alt_m", |it| Some(it.alt_m()?.into())),
    ("speed_mps", |it| Some(it.speed_mps()?.into())),
    ("course_deg", |it| Some(it.course_deg()?.into())),
    ("alt_mm", |it| Some(((it.alt_m()? * 1e3).round() as i64).into())),
    ("alt_ft", |it| Some(hundredths(it.alt_m()? / M_PER_FT))),
    ("alt_msl_m", |it| Some(it.height_m(Altitude::Msl)?.into())),
    ("speed_kt", |it| Some(hundredths(it.speed_mps()? / MPS_PER_KT))),
    ("unix_s", |it| Some(it.time()?.as_millisecond().div_euclid(1000).into())),
    ("unix_ms", |it| Some(it.time()?.as_millisecond().into())),
    ("unix_us", |it| Some(it.time()?.as_microsecond().into())),
];

fn hundredths(value: f64) -> Json {
    // Adding zero turns -0 into 0.
    ((value * 100.0).round() / 100.0 + 0.0).into()
}

#[derive(Clone, Debug)]
pub enum Placeholder {
    Named(Getter),
    Field(Field),
    /// A path into the flock's `properties`, with dots between its keys. Empty is the whole.
    User(String),
}

impl Placeholder {
    pub fn columns() -> impl Iterator<Item = (&'static str, Self)> {
        NAMED[..COLUMN_COUNT].iter().map(|(name, getter)| (*name, Self::Named(*getter)))
    }

    pub fn named(name: &str) -> Result<Self, String> {
        let named = NAMED.iter().map(|(name, getter)| (*name, Self::Named(*getter)));
        let fields = Field::KEYWORDS.iter().map(|(name, field)| (*name, Self::Field(*field)));
        let (names, mut all): (Vec<&str>, Vec<Self>) =
            named.chain(fields).chain([("user", Self::User(String::new()))]).unzip();
        if let Some(at) = names.iter().position(|known| *known == name) {
            return Ok(all.swap_remove(at));
        }
        if let Some(path) = name.strip_prefix("user.").filter(|path| !path.is_empty()) {
            return Ok(Self::User(path.into()));
        }
        let hint = match nearest(name, &names) {
            _ if matches!(name, "report" | "reports") => "it belongs in batch".into(),
            Some(near) => format!("did you mean {{{near}}}?"),
            None => format!("there are {} and user.NAME", names.join(", ")),
        };
        Err(format!("{{{name}}} is not a placeholder; {hint}"))
    }

    /// `None` if the report lacks it.
    pub fn value(&self, report: &Report<'_>, users: &mut Users) -> Result<Option<Json>, Error> {
        Ok(match self {
            Self::Named(getter) => getter(report),
            Self::Field(field) if report.has(field.property()) => {
                let mut text = Text::default();
                report.write_field(*field, &mut text)?;
                serde_json::from_slice(text.as_bytes()).ok()
            }
            Self::User(path) if report.has(Property::User) => {
                users.get(report.entry(), path).cloned()
            }
            _ => None,
        })
    }
}

/// The flocks' own properties, each parsed once.
#[derive(Default)]
pub struct Users(HashMap<u32, Option<Json>>);

impl Users {
    pub fn get(&mut self, entry: &RosterEntry, path: &str) -> Option<&Json> {
        let parse = || serde_json::from_str(entry.properties_json.as_ref()?).ok();
        let whole = self.0.entry(entry.flocks.start).or_insert_with(parse).as_ref()?;
        // A key may itself have a dot in it.
        whole.get(path).or_else(|| {
            path.split_terminator('.').try_fold(whole, |inner, key| match inner {
                Json::Array(items) => items.get(key.parse::<usize>().ok()?),
                _ => inner.get(key),
            })
        })
    }
}

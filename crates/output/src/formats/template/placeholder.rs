//! What each placeholder of a template stands for.

use std::collections::HashMap;

use serde_json::Value as Json;
use swarmtrack_model::{FieldValue, Property, RosterEntry};

use crate::{Altitude, Error, Field, Row};

const M_PER_FT: f64 = 0.3048;
const MPS_PER_KT: f64 = 1852.0 / 3600.0;

type Getter = fn(&Row<'_>) -> Option<Json>;

/// How many of [`NAMED`] are the CSV columns, which come first.
const COLUMN_COUNT: usize = 9;

const NAMED: [(&str, Getter); 18] = [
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
    ("horizontal_accuracy_m", |it| Some(it.accuracy_m()[0].into())),
    ("vertical_accuracy_m", |it| Some(it.accuracy_m()[1].into())),
];

fn hundredths(value: f64) -> Json {
    // Adding zero turns -0 into 0.
    ((value * 100.0).round() / 100.0 + 0.0).into()
}

/// What `{name}` in a template stands for.
#[derive(Clone, Debug)]
pub enum Placeholder {
    /// A value that every report has, perhaps in another unit.
    Named(Getter),
    /// One of the fields.
    Field(Field),
    /// The whole report as a Remote ID aircraft state.
    RidState,
    /// A path into the flock's `properties`, with dots between its keys. Empty is the whole object.
    User(String),
}

impl Placeholder {
    /// Every placeholder by its name, except for those of the form `user.NAME`.
    pub fn all() -> impl Iterator<Item = (&'static str, Self)> {
        let named = NAMED.iter().map(|(name, getter)| (*name, Self::Named(*getter)));
        let fields = Field::KEYWORDS.iter().map(|(name, field)| (*name, Self::Field(*field)));
        named
            .chain(fields)
            .chain([("rid_state", Self::RidState), ("user", Self::User(String::new()))])
    }

    pub(super) fn columns() -> impl Iterator<Item = (&'static str, Self)> {
        Self::all().take(COLUMN_COUNT)
    }

    /// The placeholder of this name, if there is one.
    pub fn named(name: &str) -> Option<Self> {
        match name.strip_prefix("user.") {
            Some(path) if !path.is_empty() => Some(Self::User(path.into())),
            _ => Self::all().find(|(known, _)| *known == name).map(|(_, it)| it),
        }
    }

    /// `None` if the report lacks it.
    pub(super) fn value(
        &self,
        report: &Row<'_>,
        users: &mut UserProperties,
    ) -> Result<Option<Json>, Error> {
        Ok(match self {
            Self::Named(getter) => getter(report),
            Self::Field(field) => report.field(*field)?.map(to_json),
            Self::RidState => crate::formats::rid::state_json(report),
            Self::User(path) => {
                users.get(report.entry(), path).filter(|_| report.has(Property::User)).cloned()
            }
        })
    }
}

fn to_json(value: FieldValue<'_>) -> Json {
    match value {
        FieldValue::Number { units, decimals } => {
            (units as f64 / f64::from(10_u32.pow(decimals))).into()
        }
        FieldValue::Integer(value) => value.into(),
        FieldValue::Flag(value) => value.into(),
        FieldValue::Word(word) => word.into(),
    }
}

/// The flocks' own properties, each parsed once.
#[derive(Default)]
pub(super) struct UserProperties(HashMap<u32, Option<Json>>);

impl UserProperties {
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

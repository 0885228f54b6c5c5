//! What spoils reports on their way to the platform.

use serde::Serialize;
use swarmtrack_model::{self as model, Backlog, FaultKind, Property, Selection};
use utoipa::ToSchema;

use crate::flock::Cast;
use crate::ground::{AreaDraft, Site};
use crate::input::Object;
use crate::limits::TIMES_S;
use crate::{Area, Select, forms, select};

/// The first five go with every kind.
pub(super) const NAMES: &[&str] = &[
    "kind",
    "name",
    "select",
    "from_s",
    "until_s",
    "horizontal_m",
    "vertical_m",
    "correlation_s",
    "probability",
    "min_s",
    "max_s",
    "area",
    "backlog",
    "offset_s",
    "field",
];

const MAX_NOISE_M: f64 = 100_000.0;
/// About 31 years, which holds a GPS week rollover.
const MAX_SKEW_S: f64 = 1e9;

/// One way in which reports are spoiled. It never changes a track.
///
/// `kind` decides which other fields it takes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Fault {
    /// Seeds its randomness, and is what `remove` calls it. Left out, it is the kind and its number
    /// within that kind, such as `drop1`.
    #[schema(required = false, min_length = 1, max_length = 128)]
    pub name: String,
    /// What it does.
    pub kind: Kind,
    /// Whose reports it acts on. Left out: everyone's.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub select: Option<Select>,
    /// It acts on the samples from this time on.
    #[schema(required = false, default = 0, minimum = 0, maximum = 1000000000)]
    pub from_s: f64,
    /// And before this time. Left out, it never ends.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, minimum = 0, maximum = 1000000000)]
    pub until_s: Option<f64>,
    /// For `noise`: one sigma, east and north each.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, minimum = 0, maximum = 100000)]
    pub horizontal_m: Option<f64>,
    /// For `noise`: one sigma.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, minimum = 0, maximum = 100000)]
    pub vertical_m: Option<f64>,
    /// For `noise`: the time in which the error's correlation falls to 1/e. Left out: 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, minimum = 0, maximum = 1000000000)]
    pub correlation_s: Option<f64>,
    /// For `drop`, `duplicate` and `missing_field`. For `swap_lat_lon` and `feet` it is 1 if left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, minimum = 0, maximum = 1)]
    pub probability: Option<f64>,
    /// For `delay`: the least. Left out: 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, minimum = 0, maximum = 1000000000)]
    pub min_s: Option<f64>,
    /// For `delay`: the most. Left out: `min_s`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, minimum = 0, maximum = 1000000000)]
    pub max_s: Option<f64>,
    /// For `blackout`: where. Left out: everywhere.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = forms::Area)]
    pub area: Option<Area>,
    /// For `blackout`: `none` (the default) loses the reports. `oldest_first` and `newest_first`
    /// send them afterward.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = String, required = false, pattern = "^(none|oldest_first|newest_first)$")]
    pub backlog: Option<&'static str>,
    /// For `clock_skew`: added to each timestamp.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, minimum = -1000000000, maximum = 1000000000)]
    pub offset_s: Option<f64>,
    /// For `missing_field`: `time`, `drone`, `flock`, `alt_m`, `speed_mps`, `course_deg`, `user`,
    /// or one that the option `fields` adds.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = String, required = false)]
    pub field: Option<&'static str>,
}

/// What a fault does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = FaultKind)]
pub enum Kind {
    /// Position error.
    #[default]
    Noise,
    /// Reports are lost.
    Drop,
    /// Reports are sent twice.
    Duplicate,
    /// Reports are late, and keep their timestamps.
    Delay,
    /// Silence, and then perhaps a burst.
    Blackout,
    /// Timestamps are wrong.
    ClockSkew,
    /// A property is left out.
    MissingField,
    /// Latitude and longitude change places.
    SwapLatLon,
    /// Heights are in feet.
    Feet,
}

impl Kind {
    const KEYWORDS: &[(&str, Self)] = &[
        ("noise", Self::Noise),
        ("drop", Self::Drop),
        ("duplicate", Self::Duplicate),
        ("delay", Self::Delay),
        ("blackout", Self::Blackout),
        ("clock_skew", Self::ClockSkew),
        ("missing_field", Self::MissingField),
        ("swap_lat_lon", Self::SwapLatLon),
        ("feet", Self::Feet),
    ];

    /// The stem of its default names.
    pub(crate) fn word(self) -> &'static str {
        Self::KEYWORDS[self as usize].0
    }

    fn fields(self) -> &'static [&'static str] {
        match self {
            Self::Noise => &["horizontal_m", "vertical_m", "correlation_s"],
            Self::Drop | Self::Duplicate | Self::SwapLatLon | Self::Feet => &["probability"],
            Self::Delay => &["min_s", "max_s"],
            Self::Blackout => &["area", "backlog"],
            Self::ClockSkew => &["offset_s"],
            Self::MissingField => &["field", "probability"],
        }
    }
}

#[derive(Debug)]
pub(super) struct Draft<'a> {
    pub kind: Kind,
    effect: FaultKind,
    area: Option<AreaDraft<'a>>,
    select: Selection,
    from_s: f64,
    until_s: Option<f64>,
}

impl<'a> Draft<'a> {
    pub fn read(object: &Object<'a>) -> Option<Self> {
        let select = select::read(object.get("select"));
        let from_s = object.number("from_s", TIMES_S).unwrap_or(0.0);
        let until_s = object.number("until_s", TIMES_S);
        if until_s.is_some_and(|until_s| until_s <= from_s) {
            object.at("until_s").expected::<()>(format_args!("later than from_s, {from_s}"));
        }
        let kind = object.require("kind")?.keyword(Kind::KEYWORDS)?;
        let own = kind.fields();
        let strays = NAMES[5..].iter().filter(|name| !own.contains(name));
        for stray in strays.filter_map(|name| object.get(name)) {
            let (word, own) = (kind.word(), own.join(", "));
            stray.refuse(format_args!("does not go with {word}, which takes: {own}"));
        }
        let area = object.get("area").filter(|_| kind == Kind::Blackout).and_then(AreaDraft::read);
        let effect = read_effect(kind, object)?;
        Some(Self { kind, effect, area, select: select?, from_s, until_s })
    }

    pub fn settle(
        self,
        name: String,
        object: &Object,
        site: Site,
        cast: &Cast,
    ) -> Option<(Fault, model::Fault)> {
        let Self { kind, mut effect, select, from_s, until_s, .. } = self;
        select::refuse_unknown(&object.at("select"), &select, cast);
        let mut it = Fault { name: name.clone(), kind, from_s, until_s, ..Fault::default() };
        it.select = Select::of(&select);
        match &mut effect {
            &mut FaultKind::Noise { horizontal_m, vertical_m, correlation_s } => {
                (it.horizontal_m, it.vertical_m) = (Some(horizontal_m), Some(vertical_m));
                it.correlation_s = Some(correlation_s);
            }
            FaultKind::Drop(probability)
            | FaultKind::Duplicate(probability)
            | FaultKind::SwapLatLon(probability)
            | FaultKind::Feet(probability) => it.probability = Some(*probability),
            FaultKind::Delay { min_s, max_s } => {
                (it.min_s, it.max_s) = (Some(*min_s), Some(*max_s))
            }
            FaultKind::Blackout { area, backlog } => {
                it.backlog = Some(Backlog::KEYWORDS[*backlog as usize].0);
                if let Some(draft) = &self.area {
                    (it.area, *area) = Some(draft.settle(site)?).unzip();
                }
            }
            FaultKind::ClockSkew(offset_s) => it.offset_s = Some(*offset_s),
            FaultKind::MissingField(field, probability) => {
                (it.field, it.probability) = (Some(field.keyword()), Some(*probability));
            }
        }
        Some((it, model::Fault { name, kind: effect, select, from_s, until_s }))
    }
}

/// A blackout's area is filled in when it is settled.
fn read_effect(kind: Kind, object: &Object) -> Option<FaultKind> {
    let probability = || object.require("probability")?.number(0.0..=1.0);
    let certainty = || object.number("probability", 0.0..=1.0).unwrap_or(1.0);
    let either = |names: [&str; 2], range: std::ops::RangeInclusive<f64>| {
        if names.iter().all(|name| object.get(name).is_none()) {
            return object.field().fail(format_args!("needs {}, or both", names.join(" or ")));
        }
        Some(names.map(|name| object.number(name, range.clone())))
    };
    Some(match kind {
        Kind::Noise => {
            let correlation_s = object.number("correlation_s", TIMES_S).unwrap_or(0.0);
            let sigmas = either(["horizontal_m", "vertical_m"], 0.0..=MAX_NOISE_M)?;
            let [horizontal_m, vertical_m] = sigmas.map(Option::unwrap_or_default);
            FaultKind::Noise { horizontal_m, vertical_m, correlation_s }
        }
        Kind::Drop => FaultKind::Drop(probability()?),
        Kind::Duplicate => FaultKind::Duplicate(probability()?),
        Kind::Delay => {
            let [min_s, max_s] = either(["min_s", "max_s"], TIMES_S)?;
            let min_s = min_s.unwrap_or(0.0);
            match max_s.unwrap_or(min_s) {
                max_s if max_s < min_s => {
                    return object.at("max_s").expected(format_args!("at least min_s, {min_s}"));
                }
                max_s => FaultKind::Delay { min_s, max_s },
            }
        }
        Kind::Blackout => {
            let backlog = object.keyword("backlog", Backlog::KEYWORDS).unwrap_or_default();
            FaultKind::Blackout { area: None, backlog }
        }
        Kind::ClockSkew => {
            FaultKind::ClockSkew(object.require("offset_s")?.number(-MAX_SKEW_S..=MAX_SKEW_S)?)
        }
        Kind::MissingField => {
            let field = object.require("field").and_then(|it| it.keyword(Property::KEYWORDS));
            let probability = probability();
            FaultKind::MissingField(field?, probability?)
        }
        Kind::SwapLatLon => FaultKind::SwapLatLon(certainty()),
        Kind::Feet => FaultKind::Feet(certainty()),
    })
}

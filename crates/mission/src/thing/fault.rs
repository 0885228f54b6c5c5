//! What spoils reports on their way to the platform.

use std::ops::RangeInclusive;

use swarmtrack_input::Object;
use swarmtrack_model::{self as model, Backlog, FaultKind, Property, Selection};

use crate::Area;
use crate::fields::{
    Keyword, Keywords, Reader, Record, boolean, label, number, record, refuse_foreign_fields,
};
use crate::flock::FlockRegistry;
use crate::geometry::{AreaDraft, PlaceContext, area};
use crate::limits::TIMES_S;
use crate::select::{self, selection};

const SIGMAS_M: RangeInclusive<f64> = 0.0..=100_000.0;
/// About 31 years, which holds a GPS week rollover.
const MAX_SKEW_S: f64 = 1e9;
/// How many of a fault's first fields go with every kind.
const COMMON_FIELDS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Noise,
    Drop,
    Duplicate,
    Delay,
    Blackout,
    ClockSkew,
    MissingField,
    SwapLatLon,
    Feet,
}

const KIND: Keywords<Kind> = Keywords {
    component: "FaultKind",
    description: "What a fault does.",
    words: &[
        ("noise", Kind::Noise),
        ("drop", Kind::Drop),
        ("duplicate", Kind::Duplicate),
        ("delay", Kind::Delay),
        ("blackout", Kind::Blackout),
        ("clock_skew", Kind::ClockSkew),
        ("missing_field", Kind::MissingField),
        ("swap_lat_lon", Kind::SwapLatLon),
        ("feet", Kind::Feet),
    ],
};

const BACKLOG: Keywords<Backlog> = Keywords {
    component: "FaultBacklog",
    description: "`none` loses a blackout's reports. The others send them afterward.",
    words: Backlog::KEYWORDS,
};

const FIELD: Keywords<Property> = Keywords {
    component: "FaultField",
    description: "A part of a report that can be left out.",
    words: Property::KEYWORDS,
};

record! {
    /// One way in which reports are spoiled. It never changes a track.
    ///
    /// `kind` decides which other fields it takes.
    pub struct Fault<A = Area> from AreaDraft<'a> {
        /// Seeds its random stream, and is the name that `remove` takes. Default: the kind and its
        /// number within that kind, such as `drop1`.
        name: String = label().or_else(String::new),
        /// What it does.
        kind: Keyword<Kind> = KIND.required(),
        /// Whose reports it acts on. Default: everyone's.
        select: Selection = selection(),
        /// It acts on the samples from this time on.
        from_s: f64 = number(TIMES_S).or(0.0),
        /// It acts on the samples before this time. By default it never ends.
        until_s: Option<f64> = number(TIMES_S).optional(),
        /// For `noise`: one sigma, east and north each.
        horizontal_m: Option<f64> = number(SIGMAS_M).optional(),
        /// For `noise`: one sigma.
        vertical_m: Option<f64> = number(SIGMAS_M).optional(),
        /// For `noise`: the time in which the error's correlation falls to 1/e. Default: 0.
        correlation_s: Option<f64> = number(TIMES_S).optional(),
        /// For `noise`: with false, reports still claim to be accurate to 1 m. Default: true.
        reports_accuracy: Option<bool> = boolean().optional(),
        /// Required for `drop`, `duplicate` and `missing_field`. For `swap_lat_lon` and `feet`, the
        /// default is 1.
        probability: Option<f64> = number(0.0..=1.0).optional(),
        /// For `delay`: the least. Default: 0.
        min_s: Option<f64> = number(TIMES_S).optional(),
        /// For `delay`: the most. Default: `min_s`.
        max_s: Option<f64> = number(TIMES_S).optional(),
        /// For `blackout`: where. Default: everywhere.
        area: Option<A> = area().optional(),
        /// For `blackout`: what becomes of the reports. Default: `none`.
        backlog: Option<Keyword<Backlog>> = BACKLOG.optional(),
        /// For `clock_skew`: added to each timestamp.
        offset_s: Option<f64> = number(-MAX_SKEW_S..=MAX_SKEW_S).optional(),
        /// For `missing_field`: what is left out.
        field: Option<Keyword<Property>> = FIELD.optional(),
    }
    checked by Fault::check
}

impl<'a> Fault<AreaDraft<'a>> {
    /// Refuses the fields that its kind does not take, and those that it lacks.
    fn check(self, object: &Object) -> Option<Self> {
        if self.until_s.is_some_and(|until_s| until_s <= self.from_s) {
            object.at("until_s").expected::<()>(format_args!("later than from_s, {}", self.from_s));
        }
        let require_either = |names: [&str; 2]| {
            if names.iter().all(|name| object.get(name).is_none()) {
                object.field().refuse(format_args!("needs {}, or both", names.join(" or ")));
            }
        };
        let (own, are_required): (&[&str], bool) = match self.kind.value {
            Kind::Noise => {
                (&["horizontal_m", "vertical_m", "correlation_s", "reports_accuracy"], false)
            }
            Kind::Drop | Kind::Duplicate => (&["probability"], true),
            Kind::SwapLatLon | Kind::Feet => (&["probability"], false),
            Kind::Delay => (&["min_s", "max_s"], false),
            Kind::Blackout => (&["area", "backlog"], false),
            Kind::ClockSkew => (&["offset_s"], true),
            Kind::MissingField => (&["field", "probability"], true),
        };
        refuse_foreign_fields(object, self.kind.word, own, &Self::NAMES[COMMON_FIELDS..]);
        if are_required {
            own.iter().for_each(|name| _ = object.require(name));
        } else if matches!(self.kind.value, Kind::Noise | Kind::Delay) {
            require_either([own[0], own[1]]);
        }
        if let Some((min_s, _)) = self.min_s.zip(self.max_s).filter(|(min_s, max_s)| max_s < min_s)
        {
            return object.at("max_s").expected(format_args!("at least min_s, {min_s}"));
        }
        Some(self)
    }

    /// Fills in the defaults of its kind.
    pub(super) fn resolve(
        mut self,
        name: String,
        object: &Object,
        context: PlaceContext,
        registry: &FlockRegistry,
    ) -> Option<(Fault, model::Fault)> {
        select::refuse_unknown(&object.at("select"), &self.select, registry);
        let (area, region) = match &self.area {
            Some(draft) => Some(draft.resolve(context)?).unzip(),
            None => (None, None),
        };
        let effect = match self.kind.value {
            Kind::Noise => FaultKind::Noise {
                horizontal_m: *self.horizontal_m.get_or_insert(0.0),
                vertical_m: *self.vertical_m.get_or_insert(0.0),
                correlation_s: *self.correlation_s.get_or_insert(0.0),
                reports_accuracy: *self.reports_accuracy.get_or_insert(true),
            },
            Kind::Drop => FaultKind::Drop(self.probability?),
            Kind::Duplicate => FaultKind::Duplicate(self.probability?),
            Kind::Delay => {
                let min_s = *self.min_s.get_or_insert(0.0);
                FaultKind::Delay { min_s, max_s: *self.max_s.get_or_insert(min_s) }
            }
            Kind::Blackout => {
                let backlog = self.backlog.get_or_insert(BACKLOG.first()).value;
                FaultKind::Blackout { area: region, backlog }
            }
            Kind::ClockSkew => FaultKind::ClockSkew(self.offset_s?),
            Kind::MissingField => FaultKind::MissingField(self.field?.value, self.probability?),
            Kind::SwapLatLon => FaultKind::SwapLatLon(*self.probability.get_or_insert(1.0)),
            Kind::Feet => FaultKind::Feet(*self.probability.get_or_insert(1.0)),
        };
        let Self { kind, select, from_s, until_s, horizontal_m, vertical_m, correlation_s, .. } =
            self;
        let Self { reports_accuracy, probability, min_s, max_s, backlog, offset_s, field, .. } =
            self;
        let local = model::Fault {
            name: name.clone(),
            kind: effect,
            select: select.clone(),
            from_s,
            until_s,
        };
        #[rustfmt::skip]
        let resolved = Fault {
            name, kind, select, from_s, until_s, horizontal_m, vertical_m, correlation_s,
            reports_accuracy, probability, min_s, max_s, area, backlog, offset_s, field,
        };
        Some((resolved, local))
    }
}

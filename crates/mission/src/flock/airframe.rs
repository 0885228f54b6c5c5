//! The limits on a drone's motion, and the cruise speed inside them.

use serde_json::{Value as Json, json};
use swarmtrack_input::{Field, Object, Value};
use swarmtrack_model::{self as model, Wing};

use super::rules::add_defaults;
use crate::fields::{
    Components, Keyword, Keywords, Reader, Record, ValueRange, nested, number, reader, record,
};
use crate::geometry::PlaceDraft;
use crate::limits::{MAX_SPEED_MPS, TURN_RATES_DEG_PER_S};

pub(super) const CRUISE_MPS: f64 = 12.0;
const WING_CRUISE_MPS: f64 = 18.0;
/// No wing flies slower.
const LEAST_STALL_MPS: f64 = 1.0;
/// Top speed over cruise speed. A drone needs the difference to catch up with its flock.
const HEADROOM: f64 = 1.25;

/// Each kind stands for its default limits.
const KIND: Keywords<model::Airframe> = Keywords {
    component: "AirframeKind",
    description: "A multirotor can hover. A fixed wing has a least speed, banks to turn, and circles to hold.",
    words: &[
        ("multirotor", model::Airframe::MULTIROTOR),
        ("fixed_wing", model::Airframe::FIXED_WING),
    ],
};

record! {
    /// Limits on motion over the ground. No drone ever exceeds them.
    pub struct Airframe {
        /// How it flies.
        kind: Keyword<model::Airframe> = KIND.or_first(),
        /// Horizontal, and only for a fixed wing. The default drops to hold a lower `speed_mps`.
        min_speed_mps: Option<f64> = number(LEAST_STALL_MPS..=MAX_SPEED_MPS).optional(),
        /// In 3D. The default rises to a quarter above a higher `speed_mps`.
        max_speed_mps: Option<f64> = number(0.1..=MAX_SPEED_MPS).optional(),
        /// Only for a fixed wing. Sideways acceleration is at most g times its tangent.
        max_bank_deg: Option<f64> = number(1.0..=85.0).optional(),
        /// A multirotor's is in 3D, and must stop it within 120 s. A fixed wing's is along its track.
        max_accel_mps2: Option<f64> = number(0.1..=200.0).optional(),
        /// Upward.
        max_climb_mps: Option<f64> = number(0.1..=MAX_SPEED_MPS).optional(),
        /// Downward. Default: `max_climb_mps`.
        max_descent_mps: Option<f64> = number(0.1..=MAX_SPEED_MPS).optional(),
        /// Only for a fixed wing: the rate at which it circles when the guard stops it. Default: the
        /// mission's if that is stated, else the lesser of its fastest turn and the default wing's.
        turn_rate_deg_per_s: Option<f64> = number(TURN_RATES_DEG_PER_S).optional(),
    }
    checked by refuse_wing_limits
}

fn refuse_wing_limits(stated: Airframe, object: &Object) -> Option<Airframe> {
    // A misspelled kind has been refused already, and may have meant a fixed wing.
    let is_multirotor = object.get("kind").is_none_or(|kind| {
        kind.as_text().is_some_and(|text| swarmtrack_input::spells(text, KIND.first().word))
    });
    for (name, limit) in [
        ("min_speed_mps", stated.min_speed_mps),
        ("max_bank_deg", stated.max_bank_deg),
        ("turn_rate_deg_per_s", stated.turn_rate_deg_per_s),
    ] {
        if is_multirotor && limit.is_some() {
            object
                .at(name)
                .refuse("is a limit of a fixed wing; set kind to fixed_wing, or remove it");
        }
    }
    Some(Airframe { min_speed_mps: stated.kind.value.wing.and(stated.min_speed_mps), ..stated })
}

/// A flock's `airframe`: a kind alone, or an object.
pub(super) fn kind_or_limits<'a>() -> impl Reader<'a, Airframe> {
    let read = |field: &Field<'a>| match field.value() {
        Value::Object(_) => nested().read(field),
        _ => Some(Airframe { kind: KIND.read(field)?, ..Airframe::default() }),
    };
    reader(read, schema)
}

fn schema(all: &mut Components) -> Json {
    let mut limits = Airframe::schema(all);
    let [multirotor, fixed_wing] = [0, 1].map(|at| json!(Airframe::from(KIND.words[at].1)));
    add_defaults(&mut limits, multirotor, fixed_wing);
    let forms = [KIND.schema(all), all.define(Airframe::COMPONENT, limits)];
    all.one_of("AnyAirframe", "A kind of airframe, or an object with the limits to change.", &forms)
}

/// A multirotor with no limit stated.
impl Default for Airframe {
    fn default() -> Self {
        let [min_speed_mps, max_speed_mps, max_bank_deg, max_accel_mps2, max_climb_mps] = [None; 5];
        let kind = KIND.first();
        Self {
            kind,
            min_speed_mps,
            max_speed_mps,
            max_bank_deg,
            max_accel_mps2,
            max_climb_mps,
            max_descent_mps: None,
            turn_rate_deg_per_s: None,
        }
    }
}

impl From<model::Airframe> for Airframe {
    fn from(airframe: model::Airframe) -> Self {
        let model::Airframe { max_speed_mps, max_accel_mps2, max_climb_mps, max_descent_mps, wing } =
            airframe;
        let (word, value) = KIND.words[usize::from(wing.is_some())];
        Self {
            kind: Keyword { word, value },
            min_speed_mps: wing.map(|wing| wing.min_speed_mps),
            max_speed_mps: Some(max_speed_mps),
            max_bank_deg: wing.map(|wing| wing.max_bank_deg),
            max_accel_mps2: Some(max_accel_mps2),
            max_climb_mps: Some(max_climb_mps),
            max_descent_mps,
            turn_rate_deg_per_s: wing.and_then(|wing| wing.turn_rate_deg_per_s),
        }
    }
}

/// A range of speeds. It is empty if its least is above its most.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct SpeedRange {
    pub least_mps: f64,
    pub most_mps: f64,
}

impl SpeedRange {
    pub const NONE: Self = Self { least_mps: f64::INFINITY, most_mps: 0.0 };

    pub fn only(speed_mps: f64) -> Self {
        Self { least_mps: speed_mps, most_mps: speed_mps }
    }

    /// The speeds that these waypoints state.
    pub fn of_legs(route: &[PlaceDraft]) -> Self {
        route
            .iter()
            .filter_map(|it| it.options.speed_mps)
            .map(Self::only)
            .fold(Self::NONE, Self::join)
    }

    /// The cruise speeds that an airframe can fly.
    pub fn of(airframe: &model::Airframe) -> Self {
        let least_mps = airframe.wing.map_or(0.0, |wing| wing.min_speed_mps);
        Self { least_mps, most_mps: airframe.max_speed_mps }
    }

    /// The least range that holds both.
    pub fn join(self, other: Self) -> Self {
        Self {
            least_mps: self.least_mps.min(other.least_mps),
            most_mps: self.most_mps.max(other.most_mps),
        }
    }

    pub fn holds(self, speed_mps: f64) -> bool {
        (self.least_mps..=self.most_mps).contains(&speed_mps)
    }
}

impl Airframe {
    /// The cruise speed and the limits. Default limits widen to hold the flock's stated `speed_mps`
    /// and the speeds of waypoints and commands, and a default cruise speed moves inside stated limits.
    pub(super) fn resolve(
        &self,
        flock: &Object,
        speed_mps: Option<ValueRange<f64>>,
        commanded: SpeedRange,
    ) -> (ValueRange<f64>, model::Airframe) {
        let stated = speed_mps.map(|it| SpeedRange { least_mps: it.low, most_mps: it.high });
        let airframe = self.widened(stated.map_or(commanded, |it| commanded.join(it)));
        let SpeedRange { least_mps, most_mps } = SpeedRange::of(&airframe);
        let field = flock.at("airframe");
        if least_mps >= most_mps {
            field.refuse(format_args!(
                "min_speed_mps ({least_mps}) must be below max_speed_mps ({most_mps})"
            ));
        } else if let Some(ValueRange { low, high }) = speed_mps {
            let speed_mps = if high > most_mps { high } else { low };
            refuse_speed(&flock.at("speed_mps"), speed_mps, SpeedRange::of(&airframe), "");
        }
        let least_mps2 = most_mps / model::Airframe::MAX_BRAKING_S;
        if airframe.wing.is_none() && airframe.max_accel_mps2 < least_mps2 {
            field.child("max_accel_mps2", &Value::Null).refuse(format_args!(
                "must be at least {}, to stop from {most_mps} m/s within {} s, not {}",
                (least_mps2 * 1000.0).ceil() / 1000.0,
                model::Airframe::MAX_BRAKING_S,
                airframe.max_accel_mps2
            ));
        }
        let default_mps = match airframe.wing {
            None if most_mps < CRUISE_MPS => most_mps / HEADROOM,
            None => CRUISE_MPS,
            Some(_) if least_mps < WING_CRUISE_MPS && WING_CRUISE_MPS < most_mps => WING_CRUISE_MPS,
            Some(_) => least_mps.midpoint(most_mps),
        };
        (speed_mps.unwrap_or(default_mps.into()), airframe)
    }

    fn widened(&self, wanted: SpeedRange) -> model::Airframe {
        let default = SpeedRange::of(&self.kind.value);
        let above = |speed_mps: f64| (HEADROOM * speed_mps).ceil().min(MAX_SPEED_MPS);
        let below = |speed_mps: f64| (speed_mps / HEADROOM).floor().max(LEAST_STALL_MPS);
        let mut range = default;
        if wanted.most_mps > default.most_mps {
            range.most_mps = above(wanted.most_mps);
        }
        if wanted.least_mps < default.least_mps {
            range.least_mps = below(wanted.least_mps);
        }
        // If a wing states only one speed limit, the other moves to leave room for cruising.
        if let Some(stated_mps) = self.min_speed_mps.filter(|it| above(*it) > default.most_mps) {
            range.most_mps = range.most_mps.max(above(HEADROOM * stated_mps));
        }
        if let Some(stated_mps) = self.max_speed_mps.filter(|it| below(*it) < default.least_mps) {
            range.least_mps = range.least_mps.min(below(stated_mps / HEADROOM));
        }
        let kind = self.kind.value;
        let max_climb_mps = self.max_climb_mps.unwrap_or(kind.max_climb_mps);
        model::Airframe {
            max_speed_mps: self.max_speed_mps.unwrap_or(range.most_mps),
            max_accel_mps2: self.max_accel_mps2.unwrap_or(kind.max_accel_mps2),
            max_climb_mps,
            max_descent_mps: self.max_descent_mps.or(Some(max_climb_mps)),
            wing: kind.wing.map(|wing| Wing {
                min_speed_mps: self.min_speed_mps.unwrap_or(range.least_mps),
                max_bank_deg: self.max_bank_deg.unwrap_or(wing.max_bank_deg),
                turn_rate_deg_per_s: self.turn_rate_deg_per_s,
            }),
        }
    }
}

/// Refuses a speed that is outside `limits`. `whose` follows the limit's name in the message.
pub(crate) fn refuse_speed(field: &Field, speed_mps: f64, limits: SpeedRange, whose: &str) {
    let SpeedRange { least_mps, most_mps } = limits;
    if speed_mps > most_mps {
        field.refuse(format_args!(
            "{speed_mps} is above airframe.max_speed_mps{whose}, which is {most_mps}"
        ));
    } else if speed_mps < least_mps {
        field.refuse(format_args!(
            "{speed_mps} is below airframe.min_speed_mps{whose}, which is {least_mps}"
        ));
    }
}

//! The limits on a drone's motion, and the cruise speed inside them.

use serde::Serialize;
use swarmtrack_model::{self as model, Wing};
use utoipa::ToSchema;

use crate::input::{Field, Object, Value};
use crate::limits::MAX_SPEED_MPS;

const DEFAULT: model::Airframe = model::Airframe::MULTIROTOR;
const CRUISE_MPS: f64 = 12.0;
const WING_CRUISE_MPS: f64 = 18.0;
/// No wing flies slower.
const LEAST_STALL_MPS: f64 = 1.0;
/// Top speed over cruise speed. A drone needs the difference to catch up with its flock.
const HEADROOM: f64 = 1.25;

/// Limits on motion over the ground. No drone ever exceeds them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Airframe {
    /// How it flies.
    #[schema(required = false, default = "multirotor")]
    pub kind: AirframeKind,
    /// For a fixed wing, horizontal: 14. Left out, it drops to hold a lower `speed_mps`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, minimum = 1, maximum = 350)]
    pub min_speed_mps: Option<f64>,
    /// In 3D; 22 for a fixed wing. Left out, it rises to a quarter above a higher `speed_mps`.
    #[schema(required = false, default = json!(DEFAULT.max_speed_mps), minimum = 0.1, maximum = 350)]
    pub max_speed_mps: f64,
    /// For a fixed wing: 35. Sideways acceleration is at most g times its tangent.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, minimum = 1, maximum = 85)]
    pub max_bank_deg: Option<f64>,
    /// In 3D, and enough to stop from top speed within 120 s. For a fixed wing, along its track: 3.
    #[schema(required = false, default = json!(DEFAULT.max_accel_mps2), minimum = 0.1, maximum = 200)]
    pub max_accel_mps2: f64,
    /// Up and down; 3 for a fixed wing.
    #[schema(required = false, default = json!(DEFAULT.max_climb_mps), minimum = 0.1, maximum = 350)]
    pub max_climb_mps: f64,
}

/// How a drone flies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum AirframeKind {
    /// It can hover, and accelerate in any direction.
    Multirotor,
    /// It has a least speed, banks to turn, and circles where a multirotor would hold.
    FixedWing,
}

impl From<model::Airframe> for Airframe {
    fn from(airframe: model::Airframe) -> Self {
        let model::Airframe { max_speed_mps, max_accel_mps2, max_climb_mps, wing } = airframe;
        Self {
            kind: wing.map_or(AirframeKind::Multirotor, |_| AirframeKind::FixedWing),
            min_speed_mps: wing.map(|wing| wing.min_speed_mps),
            max_speed_mps,
            max_bank_deg: wing.map(|wing| wing.max_bank_deg),
            max_accel_mps2,
            max_climb_mps,
        }
    }
}

/// A range of speeds. It is empty if its least is above its most.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Speeds {
    pub least_mps: f64,
    pub most_mps: f64,
}

impl Speeds {
    pub const NONE: Self = Self { least_mps: f64::INFINITY, most_mps: 0.0 };

    pub fn only(speed_mps: f64) -> Self {
        Self { least_mps: speed_mps, most_mps: speed_mps }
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

/// A flock's `speed_mps` and `airframe`, as far as they are stated.
#[derive(Debug)]
pub(super) struct AirframeDraft {
    /// The kind's defaults, with the stated limits in their place.
    limits: model::Airframe,
    speed_mps: Option<f64>,
    min_speed_mps: Option<f64>,
    max_speed_mps: Option<f64>,
}

impl AirframeDraft {
    pub fn read(flock: &Object) -> Self {
        const NAMES: &[&str] = &[
            "kind",
            "min_speed_mps",
            "max_speed_mps",
            "max_bank_deg",
            "max_accel_mps2",
            "max_climb_mps",
        ];
        const KINDS: &[(&str, model::Airframe)] =
            &[("multirotor", DEFAULT), ("fixed_wing", model::Airframe::FIXED_WING)];
        let speed_mps = flock.number("speed_mps", 0.0..=MAX_SPEED_MPS);
        let (kind, stated) = match flock.get("airframe") {
            Some(field) if matches!(field.value(), Value::Object(_)) => {
                let stated = field.object(NAMES);
                (stated.as_ref().and_then(|stated| stated.get("kind")), stated)
            }
            kind => (kind, None),
        };
        let kind = kind.map_or(Some(DEFAULT), |kind| kind.keyword(KINDS));
        let is_multirotor = kind.is_some_and(|kind| kind.wing.is_none());
        let kind = kind.unwrap_or(DEFAULT);
        let limit = |name, most| stated.as_ref()?.number(name, 0.1..=most);
        let wing_limit = |name, range| {
            let field = stated.as_ref()?.get(name)?;
            let number = field.number(range)?;
            if is_multirotor {
                return field
                    .fail("is a limit of a fixed wing; set kind to fixed_wing, or remove it");
            }
            Some(number)
        };
        let min_speed_mps = wing_limit("min_speed_mps", LEAST_STALL_MPS..=MAX_SPEED_MPS);
        let max_bank_deg = wing_limit("max_bank_deg", 1.0..=85.0);
        let max_speed_mps = limit("max_speed_mps", MAX_SPEED_MPS);
        let limits = model::Airframe {
            max_accel_mps2: limit("max_accel_mps2", 200.0).unwrap_or(kind.max_accel_mps2),
            max_climb_mps: limit("max_climb_mps", MAX_SPEED_MPS).unwrap_or(kind.max_climb_mps),
            wing: kind.wing.map(|wing| Wing {
                max_bank_deg: max_bank_deg.unwrap_or(wing.max_bank_deg),
                ..wing
            }),
            ..kind
        };
        Self { limits, speed_mps, min_speed_mps, max_speed_mps }
    }

    pub fn is_wing(&self) -> bool {
        self.limits.wing.is_some()
    }

    /// The cruise speed and the limits. What is left out yields to what is stated, here and in the
    /// commands that set the speeds `later`.
    pub fn settle(&self, flock: &Object, later: Speeds) -> (f64, model::Airframe) {
        let airframe =
            self.widened(self.speed_mps.map_or(later, |it| later.join(Speeds::only(it))));
        let Speeds { least_mps, most_mps } = Speeds::of(&airframe);
        let field = flock.at("airframe");
        if least_mps >= most_mps {
            field.refuse(format_args!(
                "min_speed_mps ({least_mps}) must be below max_speed_mps ({most_mps})"
            ));
        } else if let Some(speed_mps) = self.speed_mps {
            refuse_speed(&flock.at("speed_mps"), speed_mps, Speeds::of(&airframe), "");
        }
        let least_mps2 = most_mps / model::Airframe::MAX_BRAKING_S;
        if !self.is_wing() && airframe.max_accel_mps2 < least_mps2 {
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
        (self.speed_mps.unwrap_or(default_mps), airframe)
    }

    fn widened(&self, wanted: Speeds) -> model::Airframe {
        let default = Speeds::of(&self.limits);
        let above = |speed_mps: f64| (HEADROOM * speed_mps).ceil().min(MAX_SPEED_MPS);
        let below = |speed_mps: f64| (speed_mps / HEADROOM).floor().max(LEAST_STALL_MPS);
        let mut range = default;
        if wanted.most_mps > default.most_mps {
            range.most_mps = above(wanted.most_mps);
        }
        if wanted.least_mps < default.least_mps {
            range.least_mps = below(wanted.least_mps);
        }
        // A wing's one stated limit leaves room for a cruise speed before the other.
        if let Some(stated_mps) = self.min_speed_mps.filter(|it| above(*it) > default.most_mps) {
            range.most_mps = range.most_mps.max(above(HEADROOM * stated_mps));
        }
        if let Some(stated_mps) = self.max_speed_mps.filter(|it| below(*it) < default.least_mps) {
            range.least_mps = range.least_mps.min(below(stated_mps / HEADROOM));
        }
        let min_speed_mps = self.min_speed_mps.unwrap_or(range.least_mps);
        model::Airframe {
            max_speed_mps: self.max_speed_mps.unwrap_or(range.most_mps),
            wing: self.limits.wing.map(|wing| Wing { min_speed_mps, ..wing }),
            ..self.limits
        }
    }
}

/// Refuses a speed that is outside `limits`. `whose` follows the limit's name in the message.
pub(crate) fn refuse_speed(field: &Field, speed_mps: f64, limits: Speeds, whose: &str) {
    let Speeds { least_mps, most_mps } = limits;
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

//! The limits on a drone's motion, and the cruise speed inside them.

use serde::Serialize;
use swarmtrack_model as model;
use utoipa::ToSchema;

use crate::input::{Object, Value};
use crate::limits::MAX_SPEED_MPS;
use crate::unbuilt;

const DEFAULT: model::Airframe = model::Airframe::MULTIROTOR;
const CRUISE_MPS: f64 = 12.0;
/// Top speed over cruise speed. A drone needs the difference to catch up with its flock.
const HEADROOM: f64 = 1.25;

/// Limits on motion over the ground. No drone ever exceeds them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Airframe {
    /// How it flies.
    #[schema(required = false, default = "multirotor")]
    pub kind: AirframeKind,
    /// In 3D. Left out, it rises to a quarter above a `speed_mps` that is more than this.
    #[schema(required = false, default = json!(DEFAULT.max_speed_mps), minimum = 0.1, maximum = 350)]
    pub max_speed_mps: f64,
    /// In 3D. It must stop the drone from top speed within 120 s.
    #[schema(required = false, default = json!(DEFAULT.max_accel_mps2), minimum = 0.1, maximum = 200)]
    pub max_accel_mps2: f64,
    /// Up and down.
    #[schema(required = false, default = json!(DEFAULT.max_climb_mps), minimum = 0.1, maximum = 350)]
    pub max_climb_mps: f64,
}

/// How a drone flies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum AirframeKind {
    /// It can hover, and accelerate in any direction.
    Multirotor,
}

impl From<Airframe> for model::Airframe {
    fn from(Airframe { max_speed_mps, max_accel_mps2, max_climb_mps, .. }: Airframe) -> Self {
        Self { max_speed_mps, max_accel_mps2, max_climb_mps, wing: None }
    }
}

/// Reads a flock's `speed_mps` and `airframe`. Whichever is left out yields to the other.
pub(super) fn read(flock: &Object) -> (f64, Airframe) {
    const NAMES: &[&str] = &["kind", "max_speed_mps", "max_accel_mps2", "max_climb_mps"];
    const KINDS: &[(&str, AirframeKind)] = &[("multirotor", AirframeKind::Multirotor)];
    let stated_mps = flock.number("speed_mps", 0.0..=MAX_SPEED_MPS);
    let (kind, limits) = match flock.get("airframe") {
        Some(field) if matches!(field.value(), Value::Object(_)) => {
            let limits = field.object(NAMES, unbuilt::AIRFRAME);
            (limits.as_ref().and_then(|limits| limits.get("kind")), limits)
        }
        kind => (kind, None),
    };
    let kind = kind.and_then(|kind| kind.keyword(KINDS, unbuilt::AIRFRAME_KIND));
    let limit = |name, most| limits.as_ref()?.number(name, 0.1..=most);
    let max_speed_mps = limit("max_speed_mps", MAX_SPEED_MPS).unwrap_or(match stated_mps {
        Some(speed_mps) if speed_mps > DEFAULT.max_speed_mps => {
            (HEADROOM * speed_mps).ceil().min(MAX_SPEED_MPS)
        }
        _ => DEFAULT.max_speed_mps,
    });
    let airframe = Airframe {
        kind: kind.unwrap_or(AirframeKind::Multirotor),
        max_speed_mps,
        max_accel_mps2: limit("max_accel_mps2", 200.0).unwrap_or(DEFAULT.max_accel_mps2),
        max_climb_mps: limit("max_climb_mps", MAX_SPEED_MPS).unwrap_or(DEFAULT.max_climb_mps),
    };
    let least_mps2 = max_speed_mps / model::Airframe::MAX_BRAKING_S;
    if let Some(limits) = limits.filter(|_| airframe.max_accel_mps2 < least_mps2) {
        limits.at("max_accel_mps2").expected::<()>(format_args!(
            "at least {}, to stop from {max_speed_mps} m/s within {} s",
            (least_mps2 * 1000.0).ceil() / 1000.0,
            model::Airframe::MAX_BRAKING_S
        ));
    }
    if let Some(speed_mps) = stated_mps.filter(|speed_mps| *speed_mps > max_speed_mps) {
        flock.at("speed_mps").refuse(format_args!(
            "{speed_mps} is above airframe.max_speed_mps, which is {max_speed_mps}"
        ));
    }
    let default_mps =
        if max_speed_mps < CRUISE_MPS { max_speed_mps / HEADROOM } else { CRUISE_MPS };
    (stated_mps.unwrap_or(default_mps), airframe)
}

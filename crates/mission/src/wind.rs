//! The wind.

use serde::Serialize;
use swarmtrack_model as model;
use utoipa::ToSchema;

use crate::input::Field;

/// A drag: a headwind takes about 0.3 of its own speed off a drone's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Wind {
    /// Where it comes from, clockwise from true north at the origin. Still air needs none.
    #[schema(required = false, minimum = 0, maximum = 360)]
    pub from_deg: f64,
    /// 0 is still air.
    #[schema(minimum = 0, maximum = 100)]
    pub speed_mps: f64,
}

impl Wind {
    pub(crate) fn read(field: &Field) -> Option<Self> {
        let object = field.object(&["from_deg", "speed_mps"])?;
        let speed_mps = object.require("speed_mps").and_then(|it| it.number(0.0..=100.0));
        let from_deg = match object.get("from_deg") {
            None if speed_mps.is_none_or(|speed_mps| speed_mps == 0.0) => 0.0,
            _ => object.require("from_deg")?.number(0.0..=360.0)? % 360.0,
        };
        Some(Self { from_deg, speed_mps: speed_mps? })
    }
}

impl From<Wind> for model::Wind {
    fn from(Wind { from_deg, speed_mps }: Wind) -> Self {
        Self { from_deg, speed_mps }
    }
}

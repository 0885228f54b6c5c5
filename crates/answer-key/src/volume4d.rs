//! A flight plan's volumes as ASTM F3548-21 writes them.

use glam::DVec3;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use swarmtrack_model::PlanVolume;
use utoipa::ToSchema;

/// A block of space and time, as in ASTM F3548-21.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Volume4D {
    /// The space.
    pub volume: Volume3D,
    /// By the mission's clock.
    pub time_start: VolumeTime,
    /// By the mission's clock.
    pub time_end: VolumeTime,
}

/// An upright prism.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Volume3D {
    /// It is convex.
    pub outline_polygon: OutlinePolygon,
    /// Its floor.
    pub altitude_lower: VolumeAltitude,
    /// Its ceiling.
    pub altitude_upper: VolumeAltitude,
}

/// An area on the ground.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct OutlinePolygon {
    /// Counterclockwise. The first is not repeated.
    pub vertices: Vec<LatLngPoint>,
}

/// A point on WGS 84.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct LatLngPoint {
    /// In degrees.
    pub lng: f64,
    /// In degrees.
    pub lat: f64,
}

/// A height above the ellipsoid.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct VolumeAltitude {
    /// In meters.
    pub value: f64,
    /// Always `W84`.
    pub reference: String,
    /// Always `M`.
    pub units: String,
}

/// An instant.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct VolumeTime {
    /// In UTC.
    #[schema(format = DateTime)]
    pub value: String,
    /// Always `RFC3339`.
    pub format: String,
}

impl Volume4D {
    /// `locate` gives a local point's longitude, latitude and height.
    pub fn of(local: &PlanVolume, start_unix_ms: i64, locate: impl Fn(DVec3) -> [f64; 3]) -> Self {
        let corners_at =
            |up_m| Vec::from_iter(local.outline.iter().map(|it| locate(it.extend(up_m))));
        let corners = corners_at(local.floor_m);
        // On a tangent plane, the corners of a floor are at different heights.
        let heights_m = || corners.iter().map(|[.., height_m]| *height_m);
        let lower_m = heights_m().fold(f64::INFINITY, f64::min);
        let upper_m =
            heights_m().fold(f64::NEG_INFINITY, f64::max) + local.ceiling_m - local.floor_m;
        let altitude = |height_m| VolumeAltitude {
            value: crate::to_thousandths(height_m),
            reference: "W84".into(),
            units: "M".into(),
        };
        let time = |t_s: f64| {
            let time =
                Timestamp::from_millisecond(start_unix_ms.saturating_add((t_s * 1e3) as i64));
            VolumeTime {
                value: format!("{:.3}", time.unwrap_or(Timestamp::MAX)),
                format: "RFC3339".into(),
            }
        };
        let vertices = corners.iter().map(|&[lng, lat, _]| LatLngPoint { lng, lat }).collect();
        Self {
            volume: Volume3D {
                outline_polygon: OutlinePolygon { vertices },
                altitude_lower: altitude(lower_m),
                altitude_upper: altitude(upper_m),
            },
            time_start: time(local.from_s),
            time_end: time(local.until_s),
        }
    }
}

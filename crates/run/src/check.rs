//! What a check tells the user.

use serde::Serialize;
use swarmtrack_mission::{Cost, Mission, Plan, SectorOutline};
use utoipa::ToSchema;

const PLAIN_DATA: &str = "plain data with text for keys always serializes";

/// A mission that can be flown.
#[derive(Debug, Serialize, ToSchema)]
#[schema(as = Report)]
pub struct CheckReport<'a> {
    /// The mission with every default filled in.
    mission: &'a Mission,
    /// What was accepted, but may not be what was meant.
    warnings: &'a [String],
    /// How much work it is.
    cost: Cost,
    /// Only for a mission with several: where each lies.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(required = false)]
    sectors: Vec<SectorOutline>,
}

impl<'a> CheckReport<'a> {
    /// Describes a plan.
    pub fn of(plan: &'a Plan) -> Self {
        Self {
            mission: &plan.mission,
            warnings: &plan.warnings,
            cost: plan.cost,
            sectors: plan.sector_outlines(),
        }
    }

    /// Indented, since people read it.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect(PLAIN_DATA) + "\n"
    }
}

/// The resolved mission, as a FeatureCollection holds it.
pub fn mission_json(plan: &Plan) -> String {
    serde_json::to_string(&plan.mission).expect(PLAIN_DATA)
}

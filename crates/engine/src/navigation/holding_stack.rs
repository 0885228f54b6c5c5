//! Groups of wings that hold at the same place circle at different heights, as in a holding stack.
//! On one level their circles would cross, and the guard would be flying them for much of the time.

use std::collections::BTreeMap;

use swarmtrack_airspace::Limits;

use super::aggregate::GroupAggregate;
use super::route_group::{Destination, RouteGroup};

/// The room between one group's top and the next one's bottom.
const GAP_M: f64 = 12.0;

/// Gives each group of wings on its last leg its level. A group that is alone keeps its waypoint's height.
pub(super) fn assign_levels(
    groups: &mut [Option<RouteGroup>],
    aggregates: &[GroupAggregate],
    limits: &Limits,
) {
    let mut stacks: BTreeMap<Destination, Vec<(&mut RouteGroup, &GroupAggregate)>> =
        BTreeMap::new();
    for (group, aggregate) in groups.iter_mut().zip(aggregates) {
        if let Some(group) = group.as_mut().filter(|_| aggregate.has_wings())
            && let Some(destination) = group.destination()
        {
            group.stack_level = None;
            stacks.entry(destination).or_default().push((group, aggregate));
        }
    }
    for (destination, stack) in stacks.into_iter().filter(|(_, stack)| stack.len() > 1) {
        let half_heights = stack.iter().map(|(_, aggregate)| aggregate.footprint.half_height_m);
        let wanted_m = 2.0 * half_heights.fold(0.0, f64::max) + GAP_M;
        let (count, band_m) = (stack.len() as f64, limits.ceiling_m - limits.floor_m);
        let step_m = wanted_m.min(band_m / count);
        let bottom_m = (f64::from_bits(destination[2]) - step_m * count / 2.0)
            .min(limits.ceiling_m - step_m * count)
            .max(limits.floor_m);
        for (level, (group, _)) in stack.into_iter().enumerate() {
            let up_m = bottom_m + step_m * (level as f64 + 0.5);
            let half_height_m = (step_m - GAP_M).max(0.0) / 2.0;
            group.stack_level = Some(StackLevel { up_m, half_height_m });
        }
    }
}

/// A group's share of a stack.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct StackLevel {
    pub up_m: f64,
    pub half_height_m: f64,
}

//! The V. Drones that fly together in wind and seek the slipstream form one or more Vs.
//!
//! If each drone sought the nearest one ahead, they would form a branching tree. So each has a station
//! in a chain, on its own side, and keeps it. That also carries the V through a turn.

mod formation;
mod membership;
mod stations;

use swarmtrack_model::FlightEventKind;

use self::formation::VFormation;
use super::context::BehaviorContext;
use super::leaders::Leaders;
use super::overrides::Overrides;
use crate::events::EventLog;
use crate::wind::WindDrag;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct VFormations {
    formations: Vec<VFormation>,
    /// The fleet's layout that the members' slots are from.
    layout: u64,
}

impl VFormations {
    /// Finds the members anew each second, and at once when one has gone or has changed its route.
    pub fn refresh(
        &mut self,
        ctx: BehaviorContext,
        leaders: &Leaders,
        drag: WindDrag,
        events: &mut EventLog,
    ) {
        if drag.is_still() {
            return self.formations.clear();
        }
        let (fleet, rows) = (ctx.fleet, ctx.fleet.rows());
        let has_moved = std::mem::replace(&mut self.layout, fleet.layout) != fleet.layout;
        let is_intact = |formation: &mut VFormation| {
            formation.members.iter_mut().zip(&formation.groups).all(|(member, &group)| {
                (!has_moved || member.relocate(rows)) && fleet.mode(member.slot).group() == group
            })
        };
        if ctx.is_whole_second || !self.formations.iter_mut().all(is_intact) {
            let (formations, successions) = membership::find(fleet, leaders, &self.formations);
            for (previous, front) in successions {
                events.record(FlightEventKind::LeaderChanged { previous: Some(previous) }, || {
                    vec![front]
                });
            }
            self.formations = formations;
        }
    }

    pub fn steer(&mut self, ctx: BehaviorContext, drag: WindDrag, overrides: &mut Overrides) {
        self.formations.iter_mut().for_each(|formation| formation.steer(ctx, drag, overrides));
    }
}

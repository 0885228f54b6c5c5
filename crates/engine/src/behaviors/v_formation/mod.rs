//! The V. Drones that fly together in wind and seek the slipstream form one or more Vs.
//!
//! If each drone sought the nearest one ahead, they would form a branching tree. So each has a station
//! in a chain, on its own side, and keeps it. That also carries the V through a turn.

mod formation;
mod membership;
mod stations;

use swarmtrack_model::FlightEventKind;
use swarmtrack_spatial::prefetch_list;

use self::formation::{VFormation, batches_of};
use super::PREFETCH_AHEAD;
use super::context::BehaviorContext;
use super::leaders::Leaders;
use super::overrides::Overrides;
use crate::events::EventLog;
use crate::fleet::DroneRef;
use crate::wind::WindDrag;

/// While no drone is commanded, comes or goes, members change only as flocks meet. That is looked for
/// this often.
const MEETING_PERIOD_S: u64 = 3;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct VFormations {
    formations: Vec<VFormation>,
    /// The fleet's layout that the members' slots are from, and the revision of their modes.
    layout: u64,
    revision: u64,
    /// Whether neither of those has changed since the members were found.
    is_current: bool,
    /// Whether they have been found anew and not steered since.
    are_new: bool,
}

impl VFormations {
    /// Finds the members anew: at once when one has gone or has changed its route, and at the next
    /// whole second after any other change.
    pub fn refresh(
        &mut self,
        ctx: BehaviorContext,
        leaders: &Leaders,
        drag: WindDrag,
        events: &mut EventLog,
    ) {
        if drag.is_still() {
            self.is_current = false;
            return self.formations.clear();
        }
        let fleet = ctx.fleet;
        self.is_current &= (self.layout, self.revision) == (fleet.layout, fleet.revision);
        let mut is_intact = true;
        if std::mem::replace(&mut self.layout, fleet.layout) != fleet.layout {
            for formation in &mut self.formations {
                is_intact &= fleet.rows().relocate(&mut formation.members);
                formation.batches = batches_of(&formation.members);
            }
        }
        if std::mem::replace(&mut self.revision, fleet.revision) != fleet.revision && is_intact {
            is_intact = self.formations.iter().all(|VFormation { members, groups, .. }| {
                members.iter().zip(groups).all(|(it, &group)| fleet.mode(it.slot).group() == group)
            });
        }
        let is_due = !self.is_current || ctx.second.is_multiple_of(MEETING_PERIOD_S);
        if (ctx.is_whole_second && is_due) || !is_intact {
            let (formations, successions) = membership::find(fleet, leaders, &self.formations);
            for (previous, front) in successions {
                events.record(FlightEventKind::LeaderChanged { previous: Some(previous) }, || {
                    vec![front]
                });
            }
            (self.formations, self.is_current, self.are_new) = (formations, true, true);
        }
    }

    pub fn steer(&mut self, ctx: BehaviorContext, drag: WindDrag, overrides: &mut Overrides) {
        let (are_new, mut positions) = (std::mem::take(&mut self.are_new), Vec::new());
        let is_steered = |it: &&mut VFormation| {
            it.batches.is_none_or(|batches| batches.iter().any(|&at| ctx.schedule.lanes(at) != 0))
                && it.members.iter().any(|it| ctx.schedule.steers(it.slot))
        };
        let mut due: Vec<_> = match are_new || ctx.schedule.steers_all() {
            true => self.formations.iter_mut().collect(),
            false if ctx.schedule.steers_any() => {
                self.formations.iter_mut().filter(is_steered).collect()
            }
            false => return,
        };
        for at in 0..due.len() {
            if let Some(later) = due.get(at + 2 * PREFETCH_AHEAD) {
                prefetch_list(&later.members);
                prefetch_list(&later.stations);
            }
            due.get(at + PREFETCH_AHEAD).inspect(|later| ctx.fleet.prefetch(later.members[0].slot));
            due[at].steer(ctx, drag, overrides, &mut positions);
        }
    }

    /// Each member, whether it is the front of a V, and the share of the drag that it is spared.
    pub fn members(&self) -> impl Iterator<Item = (DroneRef, bool, f32)> {
        let stations = self.formations.iter().flat_map(|it| it.members.iter().zip(&it.stations));
        stations.map(|(&member, station)| (member, station.behind.is_none(), station.drag_relief))
    }
}

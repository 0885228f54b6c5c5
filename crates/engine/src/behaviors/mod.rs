//! Behaviors beyond flocking: wind and the V, leaders, effectors, tethers and modifier pads.
//!
//! Those that steer leave an override for each drone, which the steering rules then blend in. So the
//! airframe and the guard have the last word, as always. A behavior that is not in use does no work.

mod context;
mod effector;
mod effector_index;
mod following;
mod leaders;
mod modifier_pad;
mod overrides;
mod rejoining;
mod tether;
mod trail;
mod v_formation;

pub(crate) use self::context::BehaviorContext;
use self::effector::Effectors;
pub(crate) use self::leaders::Leaders;
use self::modifier_pad::ModifierPads;
pub(crate) use self::overrides::{Overrides, SteeringInputs};
use self::rejoining::Rejoining;
use self::tether::Tethers;
use self::v_formation::VFormations;

use crate::events::EventLog;
use crate::fleet::{DroneRef, Rows};
use crate::navigation::Stalls;
use crate::wind::WindDrag;

/// Groups lie all over memory, so their drones are fetched this many groups early.
const PREFETCH_AHEAD: usize = 3;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Behaviors {
    pub drag: WindDrag,
    pub leaders: Leaders,
    formations: VFormations,
    pub effectors: Effectors,
    pub rejoining: Rejoining,
    pub tethers: Tethers,
    pub modifier_pads: ModifierPads,
}

impl Behaviors {
    /// Stores each drone's steering override. Each behavior adjusts what those before it have stored.
    pub fn steer(
        &mut self,
        ctx: BehaviorContext,
        overrides: &mut Overrides,
        stalls: &mut Stalls,
        events: &mut EventLog,
    ) {
        overrides.clear();
        self.leaders.for_each_steered(ctx, |group| {
            let stalled = following::follow(group, ctx, overrides);
            if !stalled.is_empty() {
                stalls.record(&stalled, false, ctx.fleet, (ctx.zones, ctx.params), events);
            }
        });
        self.rejoining.refresh(ctx);
        self.formations.refresh(ctx, &self.leaders, self.drag, events);
        self.formations.steer(ctx, self.drag, overrides);
        self.tethers.steer(ctx, overrides);
        self.effectors.steer(ctx, overrides);
    }

    /// For each row of a sample, whether the drone leads others, and the share of the drag that it is spared.
    pub fn leaders_and_reliefs(&self, rows: &Rows) -> (Vec<bool>, Vec<f32>) {
        let (mut leads, mut reliefs) = (vec![false; rows.slots.len()], vec![0.0; rows.slots.len()]);
        let row = |drone: DroneRef| rows.by_slot[drone.slot.0 as usize] as usize;
        self.leaders.members().for_each(|(leader, _)| leads[row(leader)] = true);
        for (member, is_front, relief) in self.formations.members() {
            leads[row(member)] |= is_front;
            reliefs[row(member)] = relief;
        }
        (leads, reliefs)
    }
}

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
use crate::navigation::Stalls;
use crate::wind::WindDrag;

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
        for group in self.leaders.all_mut() {
            let stalled = following::follow(group, ctx, overrides);
            if !stalled.is_empty() {
                stalls.record(&stalled, false, ctx.fleet, (ctx.zones, ctx.params), events);
            }
        }
        self.rejoining.refresh(ctx);
        self.formations.refresh(ctx, &self.leaders, self.drag, events);
        self.formations.steer(ctx, self.drag, overrides);
        self.tethers.steer(ctx, overrides);
        self.effectors.steer(ctx, overrides);
    }
}

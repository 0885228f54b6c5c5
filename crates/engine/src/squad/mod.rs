//! Squads: drones that fly one route together. The squad's center follows the waypoints.

mod route;
mod traffic;

use std::sync::Arc;

use glam::DVec3;
use swarmtrack_model::AtEnd;

use self::route::Squad;
use crate::fleet::Fleet;
use crate::guard::Terms;
use crate::profile::Profiles;
use crate::steering::Order;

/// The squad number of a drone that has no route.
pub(crate) const ROAMING: u32 = 0;

/// A squad's drones in this tick, summed up.
#[derive(Clone, Copy, Debug)]
struct Muster {
    count: u32,
    position_sum: DVec3,
    velocity_sum: DVec3,
    /// The squad goes at the pace of its slowest.
    cruise_mps: f32,
    accel_mps2: f32,
    climb_mps: f32,
    profile: u32,
}

impl Muster {
    const NOBODY: Self = Self {
        count: 0,
        position_sum: DVec3::ZERO,
        velocity_sum: DVec3::ZERO,
        cruise_mps: f32::MAX,
        accel_mps2: f32::MAX,
        climb_mps: f32::MAX,
        profile: 0,
    };
}

/// Every squad, by number. Numbers are used again once their drones are gone.
#[derive(Clone, Debug)]
pub(crate) struct Squads {
    squads: Vec<Option<Squad>>,
    orders: Vec<Order>,
    free: Vec<u32>,
}

impl Squads {
    pub fn new() -> Self {
        Self { squads: vec![None], orders: vec![Order::default()], free: Vec::new() }
    }

    pub fn orders(&self) -> &[Order] {
        &self.orders
    }

    /// The number of a new squad for this route, or [`ROAMING`] for an empty one.
    pub fn form(&mut self, route: &Arc<[DVec3]>, at_end: AtEnd) -> u32 {
        if route.is_empty() {
            return ROAMING;
        }
        let number = self.free.pop().unwrap_or_else(|| {
            self.squads.push(None);
            self.orders.push(Order::default());
            self.squads.len() as u32 - 1
        });
        self.squads[number as usize] = Some(Squad::new(Arc::clone(route), at_end));
        number
    }

    /// Gives every squad its orders for this tick, and dismisses those that have finished.
    pub fn navigate(
        &mut self,
        fleet: &mut Fleet,
        profiles: &Profiles,
        terms: &Terms,
        is_whole_second: bool,
    ) {
        if self.squads.len() == self.free.len() + 1 {
            return;
        }
        let musters = self.muster(fleet, profiles);
        let mut endings = Vec::new();
        for (number, muster) in musters.iter().enumerate() {
            let Some(squad) = &mut self.squads[number] else { continue };
            if muster.count > 0 {
                let footprint = squad.footprint(muster, profiles);
                if let Some(order) =
                    squad.navigate(muster, footprint, &terms.walls, terms.dt.into())
                {
                    self.orders[number] = order;
                    continue;
                }
                endings.resize(musters.len(), None);
                endings[number] = Some(squad.at_end);
            }
            self.squads[number] = None;
            self.free.push(number as u32);
        }
        if is_whole_second && terms.separates() {
            traffic::give_way(&mut self.squads);
        }
        if endings.contains(&Some(AtEnd::Despawn)) {
            fleet.remove(|pilots, lane| {
                endings[pilots.squad[lane] as usize] == Some(AtEnd::Despawn)
            });
        }
        if !endings.is_empty() {
            let squads = fleet.pilots.iter_mut().flat_map(|pilots| &mut pilots.squad);
            squads
                .filter(|squad| endings[**squad as usize].is_some())
                .for_each(|squad| *squad = ROAMING);
        }
    }

    /// Sums in the order of the batches, which no thread count changes.
    fn muster(&self, fleet: &Fleet, profiles: &Profiles) -> Vec<Muster> {
        let mut musters = vec![Muster::NOBODY; self.squads.len()];
        for (batch, pilots) in fleet.index.batches().iter().zip(&fleet.pilots) {
            if pilots.squad.iter().all(|&squad| squad == ROAMING) {
                continue;
            }
            for lane in 0..batch.len() {
                let muster = &mut musters[pilots.squad[lane] as usize];
                if muster.count == 0 || muster.profile != pilots.profile[lane] {
                    let tuning = &profiles.tunings()[pilots.profile[lane] as usize];
                    muster.cruise_mps = muster.cruise_mps.min(tuning.cruise_mps);
                    muster.accel_mps2 = muster.accel_mps2.min(tuning.max_accel_mps2);
                    muster.climb_mps = muster.climb_mps.min(tuning.max_climb_mps);
                    muster.profile = pilots.profile[lane];
                }
                muster.count += 1;
                muster.position_sum += batch.position(lane);
                muster.velocity_sum += batch.velocity.get(lane).as_dvec3();
            }
        }
        musters
    }
}

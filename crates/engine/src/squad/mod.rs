//! Squads: drones that fly one route together. The squad's center follows the waypoints.

mod detour;
mod guide;
mod route;
mod scripts;
mod traffic;
mod wings;

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec3;
use swarmtrack_airspace::{Blocked, Planner};
use swarmtrack_model::{AtEnd, EventKind, FlockId, Ignores, RouteState};
use swarmtrack_spatial::Slot;

pub(crate) use self::detour::Traveler;
pub(crate) use self::guide::Aims;
use self::guide::Guide;
use self::route::{Camp, Destination, Ending, Progress, Squad};
use crate::fleet::Fleet;
use crate::guard::Guard;
use crate::log::Log;
use crate::pattern::Script;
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
    /// Where one of its drones is.
    member: DVec3,
    flock: FlockId,
    /// The squad goes at the pace of its slowest.
    cruise_mps: f32,
    accel_mps2: f32,
    climb_mps: f32,
    turn_mps2: f32,
    /// The radius of its wings' fallback. A squad of multirotors has 0.
    ring_m: f32,
    ignores: Ignores,
    profile: u32,
}

impl Muster {
    const NOBODY: Self = Self {
        count: 0,
        position_sum: DVec3::ZERO,
        velocity_sum: DVec3::ZERO,
        member: DVec3::ZERO,
        flock: FlockId(0),
        cruise_mps: f32::MAX,
        accel_mps2: f32::MAX,
        climb_mps: f32::MAX,
        turn_mps2: f32::MAX,
        ring_m: 0.0,
        ignores: Ignores { drones: true, zones: true, airspace: true },
        profile: 0,
    };

    fn has_wings(&self) -> bool {
        self.ring_m > 0.0
    }

    fn center(&self) -> DVec3 {
        self.position_sum / f64::from(self.count)
    }

    fn velocity(&self) -> DVec3 {
        self.velocity_sum / f64::from(self.count)
    }
}

/// Every squad, by number. Numbers are used again once their drones are gone.
#[derive(Clone, Debug)]
pub(crate) struct Squads {
    squads: Vec<Option<Squad>>,
    /// The squads that fly a pattern. Their places in `squads` are empty.
    scripts: BTreeMap<u32, Script>,
    orders: Vec<Order>,
    free: Vec<u32>,
    planner: Planner,
    guide: Guide,
    /// The first flock that zones have cut off from a waypoint in flight, that waypoint, and how.
    pub cut_off: Option<(FlockId, usize, Blocked)>,
}

impl Squads {
    pub fn new() -> Self {
        Self {
            squads: vec![None],
            scripts: BTreeMap::new(),
            orders: vec![Order::default()],
            free: Vec::new(),
            planner: Planner::default(),
            guide: Guide::default(),
            cut_off: None,
        }
    }

    pub fn orders(&self) -> &[Order] {
        &self.orders
    }

    pub fn aims(&self) -> &[Aims] {
        &self.guide.aims
    }

    /// The number of a new squad for this route, or [`ROAMING`] for an empty one.
    pub fn form(&mut self, route: &Arc<[DVec3]>, at_end: AtEnd) -> u32 {
        if route.is_empty() {
            ROAMING
        } else {
            self.number(Some(Squad::new(Arc::clone(route), at_end)))
        }
    }

    /// The number of a new squad that holds at this place, or without one as soon as it can stop.
    pub fn form_to_hold(&mut self, place: Arc<[DVec3]>) -> u32 {
        let mut squad = Squad::new(place, AtEnd::Hold);
        squad.is_holding = true;
        self.number(Some(squad))
    }

    /// The number of a new squad that flies a pattern.
    pub fn form_on(&mut self, script: Script) -> u32 {
        let number = self.number(None);
        self.orders[number as usize] = Order { is_scripted: 1.0, ..Order::default() };
        self.scripts.insert(number, script);
        number
    }

    /// The number of a new squad that goes on from where this one is, or [`ROAMING`] for that.
    pub fn fork(&mut self, squad: u32) -> u32 {
        self.squads[squad as usize].clone().map_or(ROAMING, |squad| self.number(Some(squad)))
    }

    pub fn is_holding(&self, squad: u32) -> bool {
        self.squads[squad as usize].as_ref().is_some_and(|squad| squad.is_holding)
    }

    fn number(&mut self, squad: Option<Squad>) -> u32 {
        let number = self.free.pop().unwrap_or_else(|| {
            self.squads.push(None);
            self.orders.push(Order::default());
            self.squads.len() as u32 - 1
        });
        self.squads[number as usize] = squad;
        number
    }

    pub fn has_scripts(&self) -> bool {
        !self.scripts.is_empty()
    }

    pub fn is_pattern(&self, squad: u32) -> bool {
        self.scripts.contains_key(&squad)
    }

    /// What a squad flies, if anything.
    pub fn describe(&self, squad: u32, flock: FlockId) -> Option<RouteState> {
        if let Some(Script { pattern, at_end, .. }) = self.scripts.get(&squad) {
            return Some(RouteState {
                flock,
                waypoints: Arc::new([]),
                pattern: Some((**pattern).clone()),
                at_end: *at_end,
            });
        }
        let squad = self.squads[squad as usize].as_ref().filter(|squad| !squad.route.is_empty())?;
        Some(RouteState {
            flock,
            waypoints: Arc::clone(&squad.route),
            pattern: None,
            at_end: squad.at_end,
        })
    }

    /// Gives every squad its orders for this tick, and dismisses those that have finished.
    pub fn navigate(
        &mut self,
        fleet: &mut Fleet,
        profiles: &Profiles,
        Guard { terms, zoning, .. }: &Guard,
        is_whole_second: bool,
        log: &mut Log,
    ) {
        if self.squads.len() == self.free.len() + 1 {
            return;
        }
        if self.has_scripts() {
            self.follow_scripts(fleet, profiles, terms.dt.into(), log);
        }
        let musters = self.muster(fleet, profiles);
        let empty = self.scripts.extract_if(.., |&number, _| musters[number as usize].count == 0);
        self.free.extend(empty.map(|(number, _)| number));
        let camps = self.camps(&musters);
        let mut news = BTreeMap::new();
        for (number, muster) in (0u32..).zip(&musters) {
            let Some(squad) = &mut self.squads[number as usize] else { continue };
            if muster.count > 0 {
                let footprint = squad.footprint(muster, profiles);
                if let Some((waypoint, why)) =
                    squad.find_way(muster, footprint, (zoning, terms), &mut self.planner)
                {
                    self.cut_off.get_or_insert((muster.flock, waypoint, why));
                }
                let camp = squad
                    .destination()
                    .and_then(|place| camps.get(&place))
                    .filter(|camp| camp.squad != number && !muster.has_wings());
                let progress =
                    squad.progress(muster, footprint, camp, &terms.walls, terms.dt.into());
                if progress.ending.is_some() || (log.is_on && progress.reached.is_some()) {
                    news.insert(number, progress);
                }
                if progress.ending.is_none() {
                    self.orders[number as usize] =
                        squad.order(muster, footprint, &terms.walls, terms.dt.into());
                    continue;
                }
            }
            self.squads[number as usize] = None;
            self.free.push(number);
        }
        if is_whole_second && terms.separates() {
            traffic::give_way(&mut self.squads);
        }
        if !news.is_empty() {
            announce(&news, fleet, log);
        }
        if zoning.obstacles.is_empty() {
            self.guide.aims.clear();
        } else {
            self.guide(fleet, &musters, zoning, terms);
        }
    }

    /// For each place where squads hold, the first of them. Later arrivals join it: as squads of
    /// their own, all would press for the very center.
    fn camps(&self, musters: &[Muster]) -> BTreeMap<Destination, Camp> {
        let mut camps = BTreeMap::new();
        for ((number, squad), muster) in (0..).zip(&self.squads).zip(musters) {
            if let Some(squad) = squad
                .as_ref()
                .filter(|squad| squad.is_holding && muster.count > 0 && !muster.has_wings())
                && let Some(place) = squad.destination()
            {
                camps
                    .entry(place)
                    .or_insert(Camp { squad: number, radius_m: squad.intent.footprint.radius_m });
            }
        }
        camps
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
                    muster.turn_mps2 = muster.turn_mps2.min(tuning.max_turn_mps2);
                    muster.ring_m = muster.ring_m.max(tuning.ring_m);
                    muster.profile = pilots.profile[lane];
                    (muster.member, muster.flock) = (batch.position(lane), pilots.id[lane].flock);
                    let (all, own) = (muster.ignores, profiles.get(muster.profile).ignores);
                    muster.ignores = Ignores {
                        drones: all.drones && own.drones,
                        zones: all.zones && own.zones,
                        airspace: all.airspace && own.airspace,
                    };
                }
                muster.count += 1;
                muster.position_sum += batch.position(lane);
                muster.velocity_sum += batch.velocity.get(lane).as_dvec3();
            }
        }
        musters
    }
}

/// Logs what these squads have done, and hands on the drones of those that have ended.
fn announce(news: &BTreeMap<u32, Progress>, fleet: &mut Fleet, log: &mut Log) {
    let mut members: BTreeMap<u32, Vec<Slot>> = BTreeMap::new();
    for slot in fleet.index.slots() {
        let squad = fleet.pilots[slot.batch()].squad[slot.lane()];
        if news.contains_key(&squad) {
            members.entry(squad).or_default().push(slot);
        }
    }
    let mut leaving = Vec::new();
    for (squad, slots) in members {
        let Progress { reached, has_arrived, ending } = news[&squad];
        let drones = || slots.iter().map(|&slot| fleet.id(slot)).collect();
        if let Some(waypoint) = reached {
            log.record(EventKind::WaypointReached { waypoint }, drones);
        }
        if has_arrived {
            log.record(EventKind::Arrived, drones);
        }
        match ending {
            Some(Ending::Join(other)) => fleet.enlist(&slots, other),
            Some(Ending::Despawn) => leaving.extend(slots),
            None => {}
        }
    }
    log.record_by_flock(&EventKind::Despawned, fleet.remove(leaving));
}

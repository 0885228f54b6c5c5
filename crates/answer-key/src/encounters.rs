//! The pairs of drones that are within one proximity rule's volume, and how close they have come.

use glam::{DVec2, DVec3};
use rayon::prelude::*;
use swarmtrack_model::{DroneId, Members, ProximityRule, Roster, Selection, Volume};

use crate::pairs::{Shortlist, near_pairs};
use crate::parabola::{Parabola, TOLERANCE_M};
use crate::{Cause, Event, EventKind, OpenEncounter, Tick, to_thousandths};

const PAIRS_PER_TASK: usize = 1024;

/// The moment of an encounter at which the two were nearest in 3D.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct ClosestApproach {
    /// Since the mission's start.
    t_s: f64,
    /// From one drone to the other.
    offset: DVec3,
}

impl ClosestApproach {
    /// Its time, and its 3D, horizontal and vertical distances, as the answer key states them.
    fn rounded(self) -> [f64; 4] {
        let Self { t_s, offset } = self;
        [t_s, offset.length(), offset.truncate().length(), offset.z.abs()].map(to_thousandths)
    }
}

type OpenPair = ([DroneId; 2], ClosestApproach);

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Encounters {
    pub rule: ProximityRule,
    /// In rising order of pairs.
    open: Vec<OpenPair>,
    /// When the rule was abandoned, because too many pairs were within it at once.
    pub abandoned_s: Option<f64>,
    #[serde(skip)]
    shortlist: Shortlist,
}

impl Encounters {
    pub fn new(rule: ProximityRule) -> Self {
        Self { rule, open: Vec::new(), abandoned_s: None, shortlist: Shortlist::default() }
    }

    /// Adds this tick's events. `before` lists the drones that were in the air in the last tick.
    pub fn tick(&mut self, tick: &Tick<'_>, before: &[DroneId], events: &mut Vec<Event>) {
        let volume = self.rule.volume;
        let (range_m, farthest_m) = match volume {
            Volume::Sphere { distance_m } => (DVec3::splat(distance_m), distance_m),
            Volume::Cylinder { horizontal_m, vertical_m } => (
                DVec2::splat(horizontal_m).extend(vertical_m),
                DVec2::new(horizontal_m, vertical_m).length(),
            ),
        };
        if self.abandoned_s.is_some()
            || (farthest_m <= tick.guaranteed_separation_m && self.open.is_empty())
        {
            return;
        }
        let everyone = [Selection::Everyone, Selection::Everyone];
        let sides = self.rule.between.as_ref().unwrap_or(&everyone).each_ref();
        let sides = sides.map(|side| Members::of(side, tick.roster, tick.find_group));
        let Tick { drones, motion, length_s, .. } = *tick;
        let between =
            |one, other| Parabola::of(other, length_s).seen_from(&Parabola::of(one, length_s));
        let may_meet = |one, other| {
            let (one, other) = (motion(one), motion(other));
            let path = between(one, other);
            // Two parked drones are no encounter, however close their pads are.
            !(one.is_parked && other.is_parked)
                && depth_m(volume, path.start) + path.reach_m() >= -TOLERANCE_M
        };
        let reach_m = (range_m + TOLERANCE_M, farthest_m + 2.0 * TOLERANCE_M);
        let Some(pairs) = near_pairs(tick, (&sides, &mut self.shortlist), reach_m, may_meet) else {
            (self.abandoned_s, self.open) = (Some(tick.start_s), Vec::new());
            return;
        };

        let ids = |&(one, other): &(u32, u32)| [drones[one as usize], drones[other as usize]];
        self.end_separated(tick, pairs.iter().map(ids), events);
        let start_s = tick.start_s;
        let tasks = pairs.par_chunks(PAIRS_PER_TASK).map(|pairs| {
            let (mut open, mut found, mut cuts) = (Vec::new(), Vec::new(), Vec::new());
            let first = self.open.partition_point(|(pair, _)| *pair < ids(&pairs[0]));
            let mut earlier = self.open[first..].iter().peekable();
            for rows in pairs {
                let pair = ids(rows);
                while earlier.next_if(|(other, _)| *other < pair).is_some() {}
                let mut closest = earlier.next_if(|(other, _)| *other == pair).map(|open| open.1);
                let path = between(motion(rows.0 as usize), motion(rows.1 as usize));
                track_pair(volume, (&path, start_s), &mut closest, &mut cuts, |from_s, ended| {
                    let is_new = |drone| before.binary_search(drone).is_err();
                    let kind = match ended {
                        Some(approach) => self.ended(approach, None),
                        None => EventKind::ProximityStarted {
                            name: self.rule.name.clone(),
                            cause: (from_s == 0.0 && pair.iter().any(is_new))
                                .then_some(Cause::Spawned),
                            position: None,
                        },
                    };
                    found.push(Event::new(start_s + from_s, pair.into(), kind));
                });
                open.extend(closest.map(|approach| (pair, approach)));
            }
            (open, found)
        });
        let (open, found): (Vec<_>, Vec<_>) = tasks.unzip();
        self.open = open.concat();
        events.extend(found.into_iter().flatten());
    }

    /// Ends the open encounters whose pairs are not among `near`, as when one drone has despawned.
    fn end_separated(
        &self,
        tick: &Tick<'_>,
        near: impl Iterator<Item = [DroneId; 2]>,
        events: &mut Vec<Event>,
    ) {
        let mut near = near.peekable();
        for &(pair, approach) in &self.open {
            while near.next_if(|other| *other < pair).is_some() {}
            if near.peek() != Some(&pair) {
                let is_gone = |drone| tick.drones.binary_search(drone).is_err();
                let cause = pair.iter().any(is_gone).then_some(Cause::Despawned);
                events.push(Event::new(tick.start_s, pair.into(), self.ended(approach, cause)));
            }
        }
    }

    fn ended(&self, approach: ClosestApproach, cause: Option<Cause>) -> EventKind {
        let [closest_s, distance_m, horizontal_m, vertical_m] = approach.rounded();
        let name = self.rule.name.clone();
        EventKind::ProximityEnded {
            name,
            closest_s,
            distance_m,
            horizontal_m,
            vertical_m,
            cause,
            position: None,
        }
    }

    pub fn open_encounters(&self, roster: &Roster) -> impl Iterator<Item = OpenEncounter> {
        self.open.iter().map(|(pair, approach)| {
            let [closest_s, distance_m, horizontal_m, vertical_m] = approach.rounded();
            let drones = pair.map(|drone| roster.drone_name(drone)).into();
            let name = self.rule.name.clone();
            OpenEncounter { drones, name, closest_s, distance_m, horizontal_m, vertical_m }
        })
    }
}

/// Follows one pair through a tick. `closest` is `Some` while they are in an encounter. `change` is
/// called with the time of each start and end, and for an end with the closest approach.
fn track_pair(
    volume: Volume,
    (path, start_s): (&Parabola, f64),
    closest: &mut Option<ClosestApproach>,
    cuts: &mut Vec<f64>,
    mut change: impl FnMut(f64, Option<ClosestApproach>),
) {
    match volume {
        Volume::Sphere { distance_m } => path.cut_at_sphere(distance_m, cuts),
        Volume::Cylinder { horizontal_m, vertical_m } => {
            path.cut_at_circle(DVec2::ZERO, horizontal_m, cuts);
            path.cut_at_height(vertical_m, cuts);
            path.cut_at_height(-vertical_m, cuts);
        }
    }
    let depth_at = |offset| depth_m(volume, offset);
    path.walk(cuts, closest.is_some(), depth_at, |span, is_inside| {
        if is_inside != closest.is_some() {
            change(span.0, closest.take());
        }
        if is_inside {
            let nearest_s = path.nearest_s(span);
            let offset = path.at(nearest_s);
            if closest.is_none_or(|best| offset.length_squared() < best.offset.length_squared()) {
                *closest = Some(ClosestApproach { t_s: start_s + nearest_s, offset });
            }
        }
    });
}

/// How far inside the volume the offset is; negative outside. Moving 1 m changes it by at most 1 m.
pub fn depth_m(volume: Volume, offset: DVec3) -> f64 {
    match volume {
        Volume::Sphere { distance_m } => distance_m - offset.length(),
        Volume::Cylinder { horizontal_m, vertical_m } => {
            (horizontal_m - offset.truncate().length()).min(vertical_m - offset.z.abs())
        }
    }
}

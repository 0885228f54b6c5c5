//! The pairs of drones that are within one proximity rule's volume, and how close they have come.

use std::sync::Arc;

use glam::{DVec2, DVec3};
use rayon::prelude::*;
use swarmtrack_model::{DroneId, Members, ProximityRule, Selection, Volume};

use crate::pairs::near_pairs;
use crate::path::{DOUBT_M, Path};
use crate::{Cause, Event, Happening, Tick};

const PAIRS_PER_TASK: usize = 1024;

/// The moment of an encounter at which the two were nearest in 3D.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Approach {
    /// Since the mission's start.
    pub t_s: f64,
    /// From one drone to the other.
    pub offset: DVec3,
}

type Open = ([DroneId; 2], Approach);

#[derive(Debug)]
pub(crate) struct Encounters {
    pub rule: Arc<ProximityRule>,
    /// In rising order of pairs.
    pub open: Vec<Open>,
    /// When it had too many pairs to go on.
    pub abandoned_s: Option<f64>,
}

impl Encounters {
    pub fn new(rule: ProximityRule) -> Self {
        Self { rule: rule.into(), open: Vec::new(), abandoned_s: None }
    }

    /// `before` is who was in the air in the last tick.
    pub fn tick(&mut self, tick: &Tick<'_>, before: &[DroneId], events: &mut Vec<Event>) {
        let volume = self.rule.volume;
        let (range_m, farthest_m) = match volume {
            Volume::Sphere { distance_m } => (DVec3::splat(distance_m), distance_m),
            Volume::Cylinder { horizontal_m, vertical_m } => (
                DVec2::splat(horizontal_m).extend(vertical_m),
                DVec2::new(horizontal_m, vertical_m).length(),
            ),
        };
        if self.abandoned_s.is_some() || (farthest_m <= tick.assured_m && self.open.is_empty()) {
            return;
        }
        let everyone = [Selection::Everyone, Selection::Everyone];
        let sides = self.rule.between.as_ref().unwrap_or(&everyone).each_ref();
        let sides = sides.map(|side| Members::of(side, tick.roster, tick.find_group));
        let (motion, length_s) = (tick.motion, tick.length_s);
        let between = |one, other| {
            Path::of(motion, other, length_s).seen_from(&Path::of(motion, one, length_s))
        };
        let may_meet = |one, other| {
            let path = between(one, other);
            depth_m(volume, path.start) + path.reach_m() >= -DOUBT_M
        };
        let Some(pairs) = near_pairs(tick, &sides, range_m + DOUBT_M, may_meet) else {
            (self.abandoned_s, self.open) = (Some(tick.start_s), Vec::new());
            return;
        };

        let drones = &motion.drones;
        let ids = |&(one, other): &(u32, u32)| [drones[one as usize], drones[other as usize]];
        self.end_parted(tick, pairs.iter().map(ids), events);
        let start_s = tick.start_s;
        let tasks = pairs.par_chunks(PAIRS_PER_TASK).map(|pairs| {
            let (mut open, mut found, mut cuts) = (Vec::new(), Vec::new(), Vec::new());
            let first = self.open.partition_point(|(pair, _)| *pair < ids(&pairs[0]));
            let mut earlier = self.open[first..].iter().peekable();
            for rows in pairs {
                let pair = ids(rows);
                while earlier.next_if(|(other, _)| *other < pair).is_some() {}
                let mut closest = earlier.next_if(|(other, _)| *other == pair).map(|open| open.1);
                let path = between(rows.0 as usize, rows.1 as usize);
                follow(volume, (&path, start_s), &mut closest, &mut cuts, |from_s, ended| {
                    let rule = Arc::clone(&self.rule);
                    let is_new = |drone| before.binary_search(drone).is_err();
                    let (happening, cause) = match ended {
                        Some(approach) => (Happening::ProximityEnded(rule, approach), None),
                        None => (
                            Happening::ProximityStarted(rule),
                            (from_s == 0.0 && pair.iter().any(is_new)).then_some(Cause::Spawned),
                        ),
                    };
                    found.push(Event {
                        cause,
                        ..Event::new(start_s + from_s, pair.into(), happening)
                    });
                });
                open.extend(closest.map(|approach| (pair, approach)));
            }
            (open, found)
        });
        let (open, found): (Vec<_>, Vec<_>) = tasks.unzip();
        self.open = open.concat();
        events.extend(found.into_iter().flatten());
    }

    /// Ends the encounters of pairs that are not near any more, as when one has vanished.
    fn end_parted(
        &self,
        tick: &Tick<'_>,
        near: impl Iterator<Item = [DroneId; 2]>,
        events: &mut Vec<Event>,
    ) {
        let mut near = near.peekable();
        for &(pair, approach) in &self.open {
            while near.next_if(|other| *other < pair).is_some() {}
            if near.peek() != Some(&pair) {
                let is_gone = |drone| tick.motion.drones.binary_search(drone).is_err();
                let cause = pair.iter().any(is_gone).then_some(Cause::Despawned);
                let happening = Happening::ProximityEnded(Arc::clone(&self.rule), approach);
                events.push(Event { cause, ..Event::new(tick.start_s, pair.into(), happening) });
            }
        }
    }
}

/// Follows one pair through a tick. `closest` is some while they are in an encounter. `change` is
/// told the time of each start, and of each end with its closest approach.
fn follow(
    volume: Volume,
    (path, start_s): (&Path, f64),
    closest: &mut Option<Approach>,
    cuts: &mut Vec<f64>,
    mut change: impl FnMut(f64, Option<Approach>),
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
                *closest = Some(Approach { t_s: start_s + nearest_s, offset });
            }
        }
    });
}

/// Positive inside. It changes by no more than the offset does.
fn depth_m(volume: Volume, offset: DVec3) -> f64 {
    match volume {
        Volume::Sphere { distance_m } => distance_m - offset.length(),
        Volume::Cylinder { horizontal_m, vertical_m } => {
            (horizontal_m - offset.truncate().length()).min(vertical_m - offset.z.abs())
        }
    }
}

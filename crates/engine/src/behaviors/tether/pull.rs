//! How a tether steers: a damped spring along it, and one heading for both ends.

use std::collections::BTreeMap;

use glam::Vec3;
use swarmtrack_spatial::Slot;

use super::Tethers;
use crate::behaviors::View;
use crate::behaviors::cue::Cues;
use crate::squad::ROAMING;

/// Meters per second for each meter that the tether is too long or too short.
const SPRING_PER_S: f32 = 0.7;

/// Between equals it pulls with at most this share of the cruise speed, so opposed routes tear it.
const MOST_PULL: f32 = 0.6;

impl Tethers {
    pub fn steer(&self, view: View, cues: &mut Cues) {
        // A drone with several tethers takes their mean, or it would overshoot and shake.
        let mut ends: BTreeMap<Slot, (bool, f32)> = BTreeMap::new();
        for slot in self.pairs().flatten() {
            let has_goal = view.squad(slot) != ROAMING || cues.get(slot).own < 0.5;
            ends.entry(slot).or_insert((has_goal, 0.0)).1 += 1.0;
        }
        for tie in &self.ties {
            let [first, second] = tie.ends.map(|end| end.slot);
            let courses = view.course(first) + view.course(second);
            let heading = if courses.length() > 0.1 {
                courses.normalize()
            } else {
                view.course(first).perp()
            };
            for (slot, partner) in [(first, second), (second, first)] {
                if view.is_scripted(slot) {
                    continue;
                }
                let ((has_goal, count), (partner_has_goal, _)) = (ends[&slot], ends[&partner]);
                let (own, other) = (view.fleet.index.body(slot), view.fleet.index.body(partner));
                let (along, distance_m) =
                    (other.position - own.position).as_vec3().normalize_and_length();
                let spring = along * ((distance_m - tie.length_m as f32) * SPRING_PER_S);
                let cruise_mps = view.tuning(slot).cruise_mps.max(0.01);
                let pull =
                    spring.clamp_length_max(MOST_PULL * cruise_mps) + other.velocity - own.velocity;
                cues.change(view, slot, |cue| match (has_goal, partner_has_goal) {
                    // One that has nowhere to go is towed.
                    (false, true) => {
                        let wish = other.velocity + spring.clamp_length_max(cruise_mps) * 0.6;
                        cue.take_over(1.0 / count, wish, 0.0);
                        cue.social *= 1.0 - 1.0 / count;
                    }
                    (true, false) => {
                        cue.wish += spring.clamp_length_max(MOST_PULL * cruise_mps) * (0.2 / count)
                    }
                    (true, true) => {
                        cue.wish += along * pull.dot(along).min(MOST_PULL * cruise_mps) / count
                    }
                    (false, false) => {
                        let pace = (view.tuning(partner).cruise_mps / cruise_mps).min(1.0);
                        let turn: Vec3 =
                            (heading - view.course(slot)).extend(0.0) * (pace * cruise_mps);
                        cue.own = cue.own.min(pace);
                        cue.wish += (pull + turn * 0.5) / count;
                    }
                });
            }
        }
    }
}

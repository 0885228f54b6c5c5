//! The V. Drones that fly together in wind and seek the slipstream are a skein of one or more Vs.
//!
//! Seeking the nearest drone ahead makes a branching tree. So each drone has a place in a chain, on
//! its own side, and keeps it: that also carries the V through a turn.

mod gather;
mod places;
mod slipstream;

use glam::Vec2;
use swarmtrack_model::EventKind;

use self::places::Place;
use super::leaders::Bands;
use super::roll::Member;
use super::{Air, View};
use crate::log::Log;
use crate::sampling::Rows;

#[derive(Clone, Debug)]
struct Skein {
    /// From front to back.
    members: Vec<Member>,
    places: Vec<Place>,
    /// The squad of each member when the skein was gathered.
    squads: Vec<u32>,
    /// Whether all of them share a route. If not, the first member sets the course.
    is_routed: bool,
    /// The way that the V points.
    axis: Vec2,
    /// -1 while its arms have changed sides, which each about-turn makes them do.
    hand: f32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Skeins {
    skeins: Vec<Skein>,
    /// The fleet's layout that the members' slots are from.
    layout: u64,
}

impl Skeins {
    /// Gathers the skeins anew each second, and at once when a member has gone or has new orders.
    pub fn keep_up(
        &mut self,
        view: View,
        rows: &Rows,
        bands: &Bands,
        air: Air,
        is_whole_second: bool,
        log: &mut Log,
    ) {
        if air.is_still() {
            self.skeins.clear();
            return;
        }
        let has_moved = std::mem::replace(&mut self.layout, view.fleet.layout) != view.fleet.layout;
        let is_intact = |skein: &mut Skein| {
            skein.members.iter_mut().zip(&skein.squads).all(|(member, &squad)| {
                (!has_moved || member.answers(rows)) && view.squad(member.slot) == squad
            })
        };
        if is_whole_second || !self.skeins.iter_mut().all(is_intact) {
            let (skeins, successions) = gather::gather(view, rows, bands, &self.skeins);
            for (previous, front) in successions {
                log.record(EventKind::LeaderChanged { previous: Some(previous) }, || vec![front]);
            }
            self.skeins = skeins;
        }
    }
}

//! The shape of a formation, in steps from one drone to the next.

use glam::Vec2;

use crate::fleet::DroneRef;

/// A formation with more drones than this is shared evenly among several Vs.
const MOST_PER_V: usize = 80;

/// From a drone to its upwash on the left: back and out, at 37 degrees to the axis.
const UPWASH: Vec2 = Vec2::new(-0.8, 0.6);

/// From the front of one V to the front of the next, which flies in the open angle behind it.
const NEXT_V: Vec2 = Vec2::new(-8.0, 0.0);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Station {
    /// Forward and to the left of the first drone.
    pub offset: Vec2,
    /// The position among the members of the one whose upwash it is in. The front of a V has none.
    pub behind: Option<usize>,
    /// The share of the drag that its drone was spared when it was last steered.
    pub drag_relief: f32,
}

/// A station for each of the members, which come from front to back.
pub(super) fn assign(members: &[DroneRef]) -> Vec<Station> {
    let (count, mut stations) = (members.len(), Vec::with_capacity(members.len()));
    let v_count = count.div_ceil(MOST_PER_V);
    for v in 0..v_count {
        let (front, end) = (v * count / v_count, (v + 1) * count / v_count);
        stations.push(Station { offset: NEXT_V * v as f32, behind: None, drag_relief: 0.0 });
        let (mut last, mut room) = ([front; 2], [(end - front) / 2; 2]);
        for (at, member) in members.iter().enumerate().take(end).skip(front + 1) {
            // Half prefer each side. One whose arm is full takes the other, so the arms stay even.
            let preferred = ((member.id.number ^ member.id.flock.0) % 2) as usize;
            let side = if room[preferred] > 0 { preferred } else { 1 - preferred };
            let step = UPWASH * [Vec2::ONE, Vec2::new(1.0, -1.0)][side];
            stations.push(Station {
                offset: stations[last[side]].offset + step,
                behind: Some(last[side]),
                drag_relief: 0.0,
            });
            (last[side], room[side]) = (at, room[side] - 1);
        }
    }
    stations
}

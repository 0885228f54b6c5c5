//! `resize`: a flock gains drones at its rear, or loses its newest.

use swarmtrack_model::{Refusal, Selection};

use crate::World;

impl World {
    pub(super) fn resize(&mut self, select: &Selection, size: u32) -> Result<usize, Refusal> {
        if !matches!(select, Selection::Everyone | Selection::Flock(_)) {
            let message = "resize changes whole flocks; select one by {\"flock\": name}".into();
            return Err(Refusal { field: "select", message });
        }
        let mut slots = self.select_slots(select)?;
        slots.sort_unstable_by_key(|&slot| self.fleet.id(slot));
        let flocks: Vec<_> = slots
            .chunk_by(|&one, &other| self.fleet.id(one).flock == self.fleet.id(other).flock)
            .collect();
        let grows_on_a_pattern = |flock: &&&[_]| {
            let ends = [flock[0], flock[flock.len() - 1]];
            flock.len() < size as usize
                && ends.iter().any(|&slot| self.squads.is_pattern(self.fleet.pilot(slot).squad))
        };
        if let Some(flock) = flocks.iter().find(grows_on_a_pattern) {
            let name = self.roster.flock_name(self.fleet.id(flock[0]).flock);
            let message = format!(
                "{name} flies a pattern, whose places are all taken; spawn another flock instead"
            );
            return Err(Refusal { field: "size", message });
        }

        let (mut surplus, mut growth) = (Vec::new(), Vec::new());
        for flock in &flocks {
            surplus.extend_from_slice(flock.get(size as usize..).unwrap_or_default());
            growth.push((self.fleet.id(flock[0]).flock, size.saturating_sub(flock.len() as u32)));
        }
        self.despawn(&surplus);
        self.launches.grow(&growth, self.tick());
        self.launch_due();
        Ok(flocks.len() * size as usize)
    }
}

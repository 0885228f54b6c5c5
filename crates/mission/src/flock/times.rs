//! Checks that a flock's times let all its copies appear.

use super::{Flock, FlockDraft};

impl FlockDraft<'_> {
    pub(super) fn check_times(&self) {
        let Flock { start_s, stagger_s, copies, end_s, .. } = self.stated;
        if stagger_s > 0.0 && copies == 1 {
            let message = "delays each copy after the first, so without copies it has no effect";
            self.object.at("stagger_s").warn(message);
        }
        let Some(end_s) = end_s else { return };
        if end_s <= start_s {
            let message = format_args!("must be after start_s, which is {start_s}, not {end_s}");
            self.object.at("end_s").refuse(message);
        } else if end_s <= self.last_copy_s(start_s) {
            self.warn_of_lost_copies(end_s, start_s);
        }
    }

    /// Warns if a `spawn` at `at_s` is too late for the flock's `end_s`. Its copies are staggered
    /// from the command's tick if that is after `start_s`.
    pub fn warn_if_spawned_late(&self, at_s: f64, tick_hz: u32) {
        let Flock { start_s, end_s: Some(end_s), .. } = self.stated else { return };
        // The engine rounds each time up to a tick, with this allowance for rounding errors.
        let tick = |t_s: f64| (t_s * f64::from(tick_hz) - 1e-6).ceil();
        let first_s = start_s.max(tick(at_s) / f64::from(tick_hz));
        if tick(end_s) <= tick(at_s) {
            self.object.at("end_s").warn(format_args!(
                "is {end_s}, but the spawn is at {at_s} s, so it will be refused; end_s counts from \
                 the mission's start"
            ));
        } else if tick(end_s) <= tick(self.last_copy_s(first_s))
            // Otherwise `check_times` has already said so.
            && end_s > self.last_copy_s(start_s)
        {
            self.warn_of_lost_copies(end_s, first_s);
        }
    }

    fn last_copy_s(&self, first_s: f64) -> f64 {
        first_s + self.stated.stagger_s * f64::from(self.stated.copies - 1)
    }

    fn warn_of_lost_copies(&self, end_s: f64, first_s: f64) {
        self.object.at("end_s").warn(format_args!(
            "is {end_s}, but the last copy is due at {} s, so some copies never appear",
            self.last_copy_s(first_s)
        ));
    }
}

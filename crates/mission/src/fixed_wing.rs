//! The room that fixed wings need. When the guard stops them, all circle at one rate.

use swarmtrack_model::{Airframe, Airspace};

use swarmtrack_input::Field;

/// The slowest turn rate among the fixed wings of `airframes`, and at most that of the default
/// wing.
pub fn default_turn_rate_deg_per_s<'a>(airframes: impl Iterator<Item = &'a Airframe>) -> f64 {
    let wings = airframes.filter(|airframe| airframe.wing.is_some());
    wings
        .map(Airframe::turn_rate_deg_per_s)
        .fold(Airframe::FIXED_WING.turn_rate_deg_per_s(), f64::min)
}

/// The radius of the widest circle that the guard puts this airframe on. A multirotor has none.
pub fn circle_m(airframe: &Airframe, turn_rate_deg_per_s: f64) -> f64 {
    airframe.wing.map_or(0.0, |_| airframe.max_speed_mps / turn_rate_deg_per_s.to_radians())
}

/// Refuses a wing that cannot circle at the mission's turn rate, or whose circle `airspace` cannot
/// hold.
pub fn refuse_unfit(
    field: &Field,
    airframe: &Airframe,
    turn_rate_deg_per_s: f64,
    airspace: Option<&Airspace>,
) {
    /// Between the circle and the wall.
    const MARGIN_M: f64 = 2.0;
    if airframe.wing.is_none() {
        return;
    }
    let own_deg_per_s = airframe.turn_rate_deg_per_s();
    if own_deg_per_s < turn_rate_deg_per_s {
        return field.refuse(format_args!(
            "turns only {} degrees a second at its top speed, but the mission's \
             turn_rate_deg_per_s is {turn_rate_deg_per_s:.2}; lower that, raise max_bank_deg or \
             lower max_speed_mps",
            (own_deg_per_s * 100.0).floor() / 100.0
        ));
    }
    let Some(airspace) = airspace else { return };
    let width_m = match &airspace.boundary {
        Some(boundary) => (boundary.bounds().1 - boundary.bounds().0).min_element(),
        None => 2.0 * airspace.radius_m,
    };
    let needed_m = 2.0 * (circle_m(airframe, turn_rate_deg_per_s) + MARGIN_M);
    if width_m < needed_m {
        field.refuse(format_args!(
            "needs {} m to circle in, but the airspace is {} m across; enlarge it, raise \
             max_bank_deg or lower max_speed_mps",
            needed_m.ceil(),
            width_m.floor()
        ));
    }
}

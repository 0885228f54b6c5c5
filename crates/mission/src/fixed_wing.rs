//! The circle that a fixed wing flies when the guard stops it: its turn rate, and the room for it.

use swarmtrack_model::{Airframe, Airspace};

use swarmtrack_input::{Field, Value};

/// The mission's `turn_rate_deg_per_s` if it states none.
pub fn default_turn_rate_deg_per_s() -> f64 {
    Airframe::FIXED_WING.turn_rate_deg_per_s()
}

/// Gives a wing that states no turn rate the mission's, and refuses a rate that it cannot fly.
/// `field` is its `airframe`.
///
/// The mission's default rate gives way to a wing that turns more slowly. It is recognized by its
/// value, so that a simulation of a resolved mission accepts the same spawns as the original.
pub fn resolve_turn_rate(field: &Field, airframe: &mut Airframe, mission_deg_per_s: f64) {
    let most_deg_per_s = airframe.turn_rate_deg_per_s();
    let Some(wing) = &mut airframe.wing else { return };
    let shown = (most_deg_per_s * 100.0).floor() / 100.0;
    match wing.turn_rate_deg_per_s {
        Some(stated) if stated > most_deg_per_s => {
            field.child("turn_rate_deg_per_s", &Value::Null).refuse(format_args!(
                "is {stated}, but the wing turns only {shown} degrees a second at its top speed; \
                 lower or remove this, raise max_bank_deg or lower max_speed_mps"
            ));
        }
        Some(_) => {}
        None if mission_deg_per_s <= most_deg_per_s => {
            wing.turn_rate_deg_per_s = Some(mission_deg_per_s);
        }
        None if mission_deg_per_s == default_turn_rate_deg_per_s() => {
            wing.turn_rate_deg_per_s = Some(most_deg_per_s);
        }
        None => field.refuse(format_args!(
            "turns only {shown} degrees a second at its top speed, but the mission's \
             turn_rate_deg_per_s is {mission_deg_per_s:.2}; give this airframe a lower \
             turn_rate_deg_per_s, raise max_bank_deg or lower max_speed_mps"
        )),
    }
}

/// The radius of the widest circle that the guard puts this airframe on. A multirotor has none.
pub fn circle_m(airframe: &Airframe) -> f64 {
    let radius_m = |_| airframe.max_speed_mps / airframe.loiter_rate_deg_per_s().to_radians();
    airframe.wing.map_or(0.0, radius_m)
}

/// Refuses a wing whose circle `airspace` cannot hold.
pub fn refuse_unfit(field: &Field, airframe: &Airframe, airspace: Option<&Airspace>) {
    /// Between the circle and the wall.
    const MARGIN_M: f64 = 2.0;
    if airframe.wing.is_none() {
        return;
    }
    let Some(airspace) = airspace else { return };
    let width_m = match &airspace.boundary {
        Some(boundary) => (boundary.bounds().1 - boundary.bounds().0).min_element(),
        None => 2.0 * airspace.radius_m,
    };
    let needed_m = 2.0 * (circle_m(airframe) + MARGIN_M);
    if width_m < needed_m {
        field.refuse(format_args!(
            "needs {} m to circle in, but the airspace is {} m across; enlarge it, raise \
             max_bank_deg or lower max_speed_mps",
            needed_m.ceil(),
            width_m.floor()
        ));
    }
}

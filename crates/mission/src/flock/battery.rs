//! A flock's battery, and what its drones do by themselves when something goes wrong.

use swarmtrack_input::Object;
use swarmtrack_model::{self as model, Battery, FailsafeAction};

use crate::fields::{Keyword, Keywords, Reader, number, record};
use crate::limits::{CHARGES_PCT, MAX_DURATION_S, TIMES_S};

record! {
    /// A battery. Level flight draws what hovering does, a climb 15% more and a descent 10% less.
    impl Battery {
        /// How long a full charge lasts in hover.
        endurance_s = number(1.0..=MAX_DURATION_S).or(Battery::DEFAULT.endurance_s),
        /// The charge with which a drone appears.
        start_pct = number(CHARGES_PCT).or(Battery::DEFAULT.start_pct),
        /// The charge at which `failsafe.low_battery` acts. The default rises to a higher `critical_pct`.
        low_pct = number(CHARGES_PCT).or(Battery::DEFAULT.low_pct),
        /// The charge at which a drone lands where it is. The default drops to a lower `low_pct`.
        critical_pct = number(CHARGES_PCT).or(Battery::DEFAULT.critical_pct),
        /// From empty to full, parked at home.
        charge_s = number(1.0..=MAX_DURATION_S).or(Battery::DEFAULT.charge_s),
    }
    checked by order_thresholds
}

fn order_thresholds(mut battery: Battery, object: &Object) -> Option<Battery> {
    let Battery { low_pct, critical_pct, .. } = battery;
    match (object.get("low_pct"), object.get("critical_pct")) {
        _ if critical_pct <= low_pct => {}
        (_, None) => battery.critical_pct = low_pct,
        (None, _) => battery.low_pct = critical_pct,
        (_, Some(field)) => {
            field.refuse(format_args!("must be at most low_pct ({low_pct}), not {critical_pct}"))
        }
    }
    Some(battery)
}

const fn action(action: FailsafeAction) -> (&'static str, FailsafeAction) {
    (action.keyword(), action)
}

const LOW_BATTERY: Keywords<FailsafeAction> = Keywords {
    component: "LowBatteryAction",
    description: "What a drone does at `low_pct`. With `none`, it does nothing at `critical_pct` either.",
    words: &[
        action(FailsafeAction::Return),
        action(FailsafeAction::Land),
        action(FailsafeAction::None),
    ],
};

const LOST_LINK: Keywords<FailsafeAction> = Keywords {
    component: "LostLinkAction",
    description: "What a drone does when its link has been gone for `lost_link_s`.",
    words: &[
        action(FailsafeAction::Return),
        action(FailsafeAction::Hold),
        action(FailsafeAction::Land),
        action(FailsafeAction::None),
    ],
};

record! {
    /// The commands that a drone gives itself.
    pub struct Failsafe {
        /// At the battery's `low_pct`.
        low_battery: Keyword<FailsafeAction> = LOW_BATTERY.or_first(),
        /// After `lost_link_s` without a link.
        lost_link: Keyword<FailsafeAction> = LOST_LINK.or_first(),
        /// How long a drone flies on without a link.
        lost_link_s: f64 = number(TIMES_S).or(model::Failsafe::DEFAULT.lost_link_s),
    }
}

impl Default for Failsafe {
    fn default() -> Self {
        let lost_link_s = model::Failsafe::DEFAULT.lost_link_s;
        Self { low_battery: LOW_BATTERY.first(), lost_link: LOST_LINK.first(), lost_link_s }
    }
}

impl Failsafe {
    pub(super) fn to_model(&self) -> model::Failsafe {
        let Self { low_battery, lost_link, lost_link_s } = *self;
        model::Failsafe { low_battery: low_battery.value, lost_link: lost_link.value, lost_link_s }
    }
}

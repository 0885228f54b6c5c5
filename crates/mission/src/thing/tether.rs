//! A tie between two drones.

use swarmtrack_input::{Object, Value, quote};
use swarmtrack_model as model;

use crate::fields::{Reader, id, label, number, pair, record};
use crate::flock::FlockRegistry;
use crate::geometry::PlaceContext;
use crate::select::refuse_unknown_drone;

record! {
    /// Keeps two drones on one heading and at one distance, until something comes between them.
    pub struct Tether {
        /// The name that `remove` takes. Default: `tether1`, `tether2` and so on.
        name: String = label().or_else(String::new),
        /// The ids of two drones.
        drones: [String; 2] = pair(id(), "two ids").required(),
        /// At least `min_separation_m`. Default: their distance when they are tied.
        length_m: Option<f64> = number(0.1..=100_000.0).optional(),
    }
    checked by require_two_drones
}

fn require_two_drones(tether: Tether, object: &Object) -> Option<Tether> {
    let [one, other] = &tether.drones;
    if one == other {
        let id = quote(one);
        return object
            .at("drones")
            .fail(format_args!("must be two different drones, not {id} twice"));
    }
    Some(tether)
}

impl Tether {
    pub(super) fn resolve(
        &self,
        object: &Object,
        context: PlaceContext,
        registry: &FlockRegistry,
    ) -> model::Tether {
        let Self { name, drones, length_m } = self.clone();
        for (index, id) in drones.iter().enumerate() {
            let field = object.field().child(&format!("drones[{index}]"), &Value::Null);
            refuse_unknown_drone(&field, id, registry);
        }
        let least_m = context.min_separation_m;
        if length_m.is_some_and(|length_m| length_m < least_m) {
            let wanted = format!("at least min_separation_m, which is {least_m}");
            object.at("length_m").expected::<()>(wanted);
        }
        model::Tether { name, drones, length_m }
    }
}

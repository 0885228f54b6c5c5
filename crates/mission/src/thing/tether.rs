//! A tie between two drones.

use serde::Serialize;
use swarmtrack_model as model;
use utoipa::ToSchema;

use crate::flock::{Cast, read_id};
use crate::ground::Site;
use crate::input::{Object, Value, quote};
use crate::select::refuse_unknown_drone;

pub(super) const NAMES: &[&str] = &["drones", "name", "length_m"];

/// Keeps two drones on one heading and at one distance, until something comes between them.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Tether {
    /// What `remove` calls it. Left out, it is `tether1`, `tether2` and so on.
    #[schema(required = false, min_length = 1, max_length = 128)]
    pub name: String,
    /// The ids of two drones.
    #[schema(value_type = Vec<String>, min_items = 2, max_items = 2)]
    pub drones: [String; 2],
    /// At least `min_separation_m`. Left out: their distance when they are tied.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, minimum = 0.1, maximum = 100000)]
    pub length_m: Option<f64>,
}

#[derive(Debug)]
pub(super) struct Draft {
    drones: [String; 2],
    length_m: Option<f64>,
}

impl Draft {
    pub fn read(object: &Object) -> Option<Self> {
        let length_m = object.number("length_m", 0.1..=100_000.0);
        let field = object.require("drones")?;
        match <[String; 2]>::try_from(field.each(|id| read_id(&id))?) {
            Ok([one, other]) if one == other => {
                field.fail(format_args!("must be two different drones, not {} twice", quote(&one)))
            }
            Ok(drones) => Some(Self { drones, length_m }),
            Err(ids) => field.fail(format_args!("must have two ids, not {}", ids.len())),
        }
    }

    pub fn settle(
        self,
        name: String,
        object: &Object,
        site: Site,
        cast: &Cast,
    ) -> (Tether, model::Tether) {
        let Self { drones, length_m } = self;
        for (index, id) in drones.iter().enumerate() {
            let field = object.field().child(&format!("drones[{index}]"), &Value::Null);
            refuse_unknown_drone(&field, id, cast);
        }
        let least_m = site.min_separation_m;
        if length_m.is_some_and(|length_m| length_m < least_m) {
            let wanted = format!("at least min_separation_m, which is {least_m}");
            object.at("length_m").expected::<()>(wanted);
        }
        let tether = Tether { name: name.clone(), drones: drones.clone(), length_m };
        (tether, model::Tether { name, drones, length_m })
    }
}

//! A pull or a push.

use swarmtrack_input::Object;
use swarmtrack_model::{self as model, Effect, Ignores, Selection};

use crate::Place;
use crate::fields::{Keyword, Keywords, Reader, bearing, label, number, record};
use crate::flock::FlockRegistry;
use crate::geometry::{PlaceContext, PlaceDraft, RouteResolver, place};
use crate::limits::REACH_M;
use crate::select::{self, selection};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EffectorKind {
    Attract,
    Repel,
    Direction,
}

const KIND: Keywords<EffectorKind> = Keywords {
    component: "EffectorKind",
    description: "Toward its point, away from its point, or one way.",
    words: &[
        ("attract", EffectorKind::Attract),
        ("repel", EffectorKind::Repel),
        ("direction", EffectorKind::Direction),
    ],
};

record! {
    /// Pulls drones toward a point, pushes them from it, or pushes them one way.
    pub struct Effector<P = Place> from PlaceDraft<'a> {
        /// The name that `remove` takes. Default: `effector1`, `effector2` and so on.
        name: String = label().or_else(String::new),
        /// Which way it acts.
        kind: Keyword<EffectorKind> = KIND.required(),
        /// Its point. A `direction` has one only together with `radius_m`.
        at: Option<P> = place().optional(),
        /// For a `direction`: clockwise from true north.
        toward_deg: Option<f64> = bearing().optional(),
        /// 1 is normal.
        strength: f64 = number(0.0..=100.0).or(1.0),
        /// How far from its point it acts. Default: everywhere.
        radius_m: Option<f64> = number(0.1..=2.0 * REACH_M).optional(),
        /// Whom it acts on. Default: everyone.
        select: Selection = selection(),
    }
    checked by check_kind
}

fn check_kind<P>(effector: Effector<P>, object: &Object) -> Option<Effector<P>> {
    if effector.kind.value == EffectorKind::Direction {
        object.require("toward_deg");
        match (object.get("at"), object.get("radius_m")) {
            (Some(at), None) => at.refuse("is the center of radius_m; give that too, or remove at"),
            (None, Some(radius)) => radius.refuse("needs at, the Place that it is measured from"),
            _ => {}
        }
    } else {
        object.require("at");
        if let Some(it) = object.get("toward_deg") {
            it.refuse("belongs to the kind direction; attract and repel act along the line to at");
        }
    }
    Some(effector)
}

impl Effector<PlaceDraft<'_>> {
    pub(super) fn resolve(
        self,
        name: String,
        object: &Object,
        context: PlaceContext,
        registry: &FlockRegistry,
    ) -> Option<(Effector, model::Effector)> {
        let Self { kind, toward_deg, strength, radius_m, select, .. } = self;
        select::refuse_unknown(&object.at("select"), &select, registry);
        // Nobody has to fly to the point, so it may be anywhere.
        let ignores = Ignores { drones: true, zones: true, airspace: true };
        let (at, point) = match &self.at {
            Some(at) => {
                Some(RouteResolver::new(PlaceContext { ignores, ..context }).resolve(at)?).unzip()
            }
            None => (None, None),
        };
        let effect = match kind.value {
            EffectorKind::Attract => Effect::Attract,
            EffectorKind::Repel => Effect::Repel,
            EffectorKind::Direction => Effect::Direction {
                toward_deg: context.in_frame_deg(toward_deg?, point.unwrap_or_default().truncate()),
            },
        };
        let resolved = Effector { name, kind, at, toward_deg, strength, radius_m, select };
        let (name, select) = (resolved.name.clone(), resolved.select.clone());
        Some((resolved, model::Effector { name, effect, at: point, strength, radius_m, select }))
    }
}

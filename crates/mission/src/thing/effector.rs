//! A pull or a push.

use serde::Serialize;
use swarmtrack_model::{self as model, Effect, Ignores, Selection};
use utoipa::ToSchema;

use crate::flock::Cast;
use crate::ground::{PlaceDraft, Site, Walk};
use crate::input::Object;
use crate::limits::REACH_M;
use crate::{Place, Select, forms, select};

pub(super) const NAMES: &[&str] =
    &["kind", "name", "at", "toward_deg", "strength", "radius_m", "select"];

/// Pulls drones toward a point, pushes them from it, or pushes them one way.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Effector {
    /// What `remove` calls it. Left out, it is `effector1`, `effector2` and so on.
    #[schema(required = false, min_length = 1, max_length = 128)]
    pub name: String,
    /// Which way it acts.
    pub kind: EffectorKind,
    /// Its point. A `direction` has one only together with `radius_m`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = forms::Place)]
    pub at: Option<Place>,
    /// For a `direction`: clockwise from true north.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, minimum = 0, maximum = 360)]
    pub toward_deg: Option<f64>,
    /// 1 is normal.
    #[schema(required = false, default = 1, minimum = 0, maximum = 100)]
    pub strength: f64,
    /// How far from its point it acts. Left out: everywhere.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, minimum = 0.1, maximum = 1000000)]
    pub radius_m: Option<f64>,
    /// Whom it acts on. Left out: everyone.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub select: Option<Select>,
}

/// Which way an effector acts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum EffectorKind {
    /// Toward its point.
    Attract,
    /// Away from its point.
    Repel,
    /// One way.
    Direction,
}

#[derive(Debug)]
pub(super) struct Draft<'a> {
    kind: EffectorKind,
    at: Option<PlaceDraft<'a>>,
    toward_deg: Option<f64>,
    strength: f64,
    radius_m: Option<f64>,
    select: Selection,
}

impl<'a> Draft<'a> {
    pub fn read(object: &Object<'a>) -> Option<Self> {
        use EffectorKind::{Attract, Direction, Repel};
        let kinds = [("attract", Attract), ("repel", Repel), ("direction", Direction)];
        let kind = object.require("kind").and_then(|it| it.keyword(&kinds));
        let at = object.get("at").and_then(PlaceDraft::read);
        let toward_deg = object.number("toward_deg", 0.0..=360.0).map(|deg| deg % 360.0);
        let strength = object.number("strength", 0.0..=100.0).unwrap_or(1.0);
        let radius_m = object.number("radius_m", 0.1..=2.0 * REACH_M);
        let select = select::read(object.get("select"));
        if kind? == Direction {
            object.require("toward_deg");
            match (object.get("at"), object.get("radius_m")) {
                (Some(at), None) => {
                    at.refuse("is the center of radius_m; give that too, or remove at")
                }
                (None, Some(radius)) => {
                    radius.refuse("needs at, the Place that it is measured from")
                }
                _ => {}
            }
        } else {
            object.require("at");
            if let Some(toward) = object.get("toward_deg") {
                toward.refuse(
                    "belongs to the kind direction; attract and repel act along the line to at",
                );
            }
        }
        Some(Self { kind: kind?, at, toward_deg, strength, radius_m, select: select? })
    }

    pub fn stated_up_m(&self) -> Option<f64> {
        self.at.as_ref()?.stated_up_m()
    }

    pub fn settle(
        self,
        name: String,
        object: &Object,
        site: Site,
        cast: &Cast,
    ) -> Option<(Effector, model::Effector)> {
        let Self { kind, toward_deg, strength, radius_m, select, .. } = self;
        select::refuse_unknown(&object.at("select"), &select, cast);
        // Nobody has to fly to the point, so it may be anywhere.
        let ignores = Ignores { drones: true, zones: true, airspace: true };
        let (at, point) = match &self.at {
            Some(at) => Some(Walk::new(Site { ignores, ..site }).settle(at)?).unzip(),
            None => (None, None),
        };
        let effect = match kind {
            EffectorKind::Attract => Effect::Attract,
            EffectorKind::Repel => Effect::Repel,
            EffectorKind::Direction => Effect::Direction {
                toward_deg: site.in_frame_deg(toward_deg?, point.unwrap_or_default().truncate()),
            },
        };
        let resolved = Effector {
            name: name.clone(),
            kind,
            at,
            toward_deg,
            strength,
            radius_m,
            select: Select::of(&select),
        };
        Some((resolved, model::Effector { name, effect, at: point, strength, radius_m, select }))
    }
}

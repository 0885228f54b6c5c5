//! What a command can do, and the fields of each verb.

use serde_json::json;
use swarmtrack_input::{Field, Object, Value};
use swarmtrack_model::{AtEnd, RuleChanges, Selection, Wind};

use crate::fields::{
    Keyword, Reader, boolean, id, nested, number, reader, record, tagged, whole, word,
};
use crate::flock::{self, AT_END, FlockDraft};
use crate::geometry::{PlaceDraft, command_place, command_route};
use crate::limits::{MAX_DRONES, SPEEDS_MPS};
use crate::select::selection;
use crate::thing::{Thing, ThingDraft};
use crate::{Flock, Place};

tagged! {
    /// What a command does. The parameters are its Places, flock and thing, which are drafts until
    /// the command is resolved.
    pub enum Verb<P = Place, F = Box<Flock>, T = Box<Thing> > by "do" {
        /// Fly to a Place and hold there.
        "goto" => Goto(Goto<P>),
        /// Fly a route.
        "route" => Route(Route<P>),
        /// Stop and stay.
        "hold" => Hold(Selected),
        /// Fly on without a goal.
        "roam" => Roam(Selected),
        /// Disappear.
        "despawn" => Despawn(Selected),
        /// Change speed, rules or appearance. At least one change is required.
        "set" => Set(Box<Set>),
        /// Appoint a leader.
        "lead" => Lead(Lead),
        /// Bring in a flock.
        "spawn" => Spawn(Spawn<F>),
        /// Change the size of flocks.
        "resize" => Resize(Resize),
        /// Change the wind.
        "wind" => Wind(SetWind),
        /// Add exactly one thing or fault.
        "add" => Add(T),
        /// Take away a thing or a fault.
        "remove" => Remove(Remove),
    }
}

/// A verb as it is read.
pub(crate) type VerbDraft<'a> = Verb<PlaceDraft<'a>, Box<FlockDraft<'a>>, Box<ThingDraft<'a>>>;

record! {
    pub struct Goto<P = Place> from PlaceDraft<'a> {
        /// Whom it is for. Default: everyone.
        select: Selection = selection(),
        /// Where to fly and hold.
        to: P = command_place().required(),
    }
}

record! {
    pub struct Route<P = Place> from PlaceDraft<'a> {
        /// Whom it is for. Default: everyone.
        select: Selection = selection(),
        /// At least one waypoint.
        route: Vec<P> = command_route().required(),
        /// What follows the last waypoint.
        at_end: Keyword<AtEnd> = AT_END.or_first(),
    }
}

record! {
    pub struct Selected {
        /// Whom it is for. Default: everyone.
        select: Selection = selection(),
    }
}

record! {
    pub struct Set {
        /// Whom it is for. Default: everyone.
        select: Selection = selection(),
        /// The cruise speed.
        speed_mps: Option<f64> = number(SPEEDS_MPS).optional(),
        /// Merged into the present rules.
        rules: RuleChanges = nested::<RuleChanges>().or_else(RuleChanges::default),
        /// Any word.
        shape: Option<String> = word().optional(),
        /// Any word.
        color: Option<String> = word().optional(),
        /// Whether the drones flock.
        flockable: Option<bool> = boolean().optional(),
    }
    checked by require_change
}

fn require_change(set: Set, object: &Object) -> Option<Set> {
    // This looks at what was written, so that a refused value is not also reported as no change.
    let has_rule = |rules: Field| match rules.value() {
        Value::Object(members) => members.iter().any(|(_, value)| *value != Value::Null),
        _ => true,
    };
    let others = ["speed_mps", "shape", "color", "flockable"];
    if object.get("rules").is_some_and(has_rule) || others.iter().any(|it| object.get(it).is_some())
    {
        return Some(set);
    }
    object.field().fail("sets nothing; give any of speed_mps, rules, shape, color and flockable")
}

record! {
    pub struct Lead {
        /// The followers. Default: everyone.
        select: Selection = selection(),
        /// The id of the drone that leads them.
        drone: String = id().required(),
    }
}

record! {
    pub struct Spawn<F = Box<Flock> > from Box<FlockDraft<'a>> {
        /// It appears as soon as there is room.
        flock: F = reader(|it| FlockDraft::read(it).map(Box::new), flock::schema).required(),
    }
}

record! {
    pub struct Resize {
        /// Whose flocks change. Default: everyone's.
        select: Selection = selection(),
        /// Each selected flock gains drones at its rear, or loses its newest.
        size: u32 = whole(1..=MAX_DRONES).required(),
    }
}

record! {
    pub struct SetWind {
        /// The new wind.
        wind: Wind = nested::<Wind>().required(),
    }
}

record! {
    pub struct Remove {
        /// The name of the thing or the fault.
        name: String =
            reader(|it| Some(it.text()?.trim().to_owned()), |_| json!({"type": "string"}))
                .required(),
    }
}

impl<P, F, T> Verb<P, F, T> {
    /// Whether it can take drones out of the air, now or at the end of a route.
    pub(crate) fn despawns(&self) -> bool {
        match self {
            Self::Despawn(_) => true,
            Self::Route(route) => route.at_end.value == AtEnd::Despawn,
            Self::Goto(_) | Self::Hold(_) | Self::Roam(_) | Self::Set(_) | Self::Lead(_) => false,
            Self::Spawn(_) | Self::Resize(_) | Self::Wind(_) | Self::Add(_) | Self::Remove(_) => {
                false
            }
        }
    }
}

impl VerbDraft<'_> {
    /// The heights that a default floor and ceiling must hold.
    pub(crate) fn stated_heights_m(&self) -> Vec<f64> {
        match self {
            Self::Goto(goto) => goto.to.stated_up_m().into_iter().collect(),
            Self::Route(it) => it.route.iter().filter_map(PlaceDraft::stated_up_m).collect(),
            Self::Spawn(spawn) => spawn.flock.stated_heights_m().collect(),
            Self::Add(thing) => thing.stated_up_m().into_iter().collect(),
            Self::Hold(_) | Self::Roam(_) | Self::Despawn(_) | Self::Set(_) => Vec::new(),
            Self::Lead(_) | Self::Resize(_) | Self::Wind(_) | Self::Remove(_) => Vec::new(),
        }
    }
}

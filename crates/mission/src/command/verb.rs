//! What a command can do, and the fields of each verb.

use serde_json::json;
use swarmtrack_input::{Field, Object, Value};
use swarmtrack_model::{AtEnd, Failure, RuleChanges, Selection, Wind};

use crate::fields::{
    Keyword, Keywords, Reader, boolean, id, nested, number, reader, record, tagged, whole, word,
};
use crate::flock::{self, AT_END, FlockDraft};
use crate::geometry::{PlaceDraft, command_place, command_route};
use crate::limits::{CHARGES_PCT, HEIGHTS_M, MAX_DRONES, MAX_DURATION_S, SPEEDS_MPS};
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
        /// Parked drones climb, and then fly their route, or hold if they have none.
        "takeoff" => Takeoff(Takeoff),
        /// Land here. Only for multirotors.
        "land" => Land(Selected),
        /// Fly home at the present height, and land. A fixed wing circles over home.
        "return" => Return(Selected),
        /// Take up the route, pattern or trip that a command or a failsafe interrupted.
        "resume" => Resume(Selected),
        /// Break something. Unlike a fault, it changes the track.
        "fail" => Fail(Fail),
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
    pub struct Takeoff {
        /// Whom it is for. Default: everyone.
        select: Selection = selection(),
        /// The height to climb to. Default: that of the first leg, or midway between floor and ceiling.
        up_m: Option<f64> = number(HEIGHTS_M).optional(),
    }
}

/// Each stands for its kind. [`Fail::failure`] fills in the numbers.
const WHAT: Keywords<Failure> = Keywords {
    component: "Failure",
    description: "`link`: no reports, deaf to commands, and then its failsafe. `battery`: the charge \
                  drops. `motor`: it comes down, and stays down. `flyaway`: it flies straight on, deaf, \
                  through zones and out of the airspace.",
    words: &[
        ("link", Failure::Link { for_s: None }),
        ("battery", Failure::Battery { to_pct: 0.0 }),
        ("motor", Failure::Motor),
        ("flyaway", Failure::Flyaway),
    ],
};

record! {
    pub struct Fail {
        /// Whom it is for, deaf drones included. Default: everyone.
        select: Selection = selection(),
        /// What fails.
        what: Keyword<Failure> = WHAT.required(),
        /// Only for `link`: how long it is lost. Default: for good.
        for_s: Option<f64> = number(0.001..=MAX_DURATION_S).optional(),
        /// Only for `battery`, which needs it: the charge that is left.
        to_pct: Option<f64> = number(CHARGES_PCT).optional(),
    }
    checked by match_failure
}

fn match_failure(fail: Fail, object: &Object) -> Option<Fail> {
    for (name, own) in [("for_s", "link"), ("to_pct", "battery")] {
        if let Some(field) = object.get(name).filter(|_| fail.what.word != own) {
            field.refuse(format_args!(
                "goes only with what: {own}, not {}; remove it",
                fail.what.word
            ));
        }
    }
    if matches!(fail.what.value, Failure::Battery { .. }) {
        object.require("to_pct")?;
    }
    Some(fail)
}

impl Fail {
    pub(super) fn failure(&self) -> Failure {
        match self.what.value {
            Failure::Link { .. } => Failure::Link { for_s: self.for_s },
            Failure::Battery { .. } => Failure::Battery { to_pct: self.to_pct.unwrap_or_default() },
            other @ (Failure::Motor | Failure::Flyaway) => other,
        }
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
            Self::Despawn(_) | Self::Fail(_) => true,
            Self::Takeoff(_) | Self::Land(_) | Self::Return(_) | Self::Resume(_) => false,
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
            Self::Takeoff(takeoff) => takeoff.up_m.into_iter().collect(),
            Self::Land(_) | Self::Return(_) | Self::Resume(_) | Self::Fail(_) => Vec::new(),
            Self::Add(thing) => thing.stated_up_m().into_iter().collect(),
            Self::Hold(_) | Self::Roam(_) | Self::Despawn(_) | Self::Set(_) => Vec::new(),
            Self::Lead(_) | Self::Resize(_) | Self::Wind(_) | Self::Remove(_) => Vec::new(),
        }
    }
}

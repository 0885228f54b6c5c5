//! Reads one command, before anything is known of the mission around it.

use swarmtrack_model::{Changes, Selection};

use super::Verb;
use crate::flock::{FlockDraft, read_id, read_rule_changes};
use crate::ground::{PlaceDraft, read_route};
use crate::input::{Field, Object};
use crate::limits::{MAX_COMMANDS, MAX_DRONES, MAX_SPEED_MPS, TIMES_S};
use crate::thing::{Kind, ThingDraft, read_looks};
use crate::{AtEnd, Wind, select};

/// The first three go with every verb.
const NAMES: &[&str] = &[
    "do",
    "at_s",
    "id",
    "select",
    "to",
    "route",
    "at_end",
    "speed_mps",
    "rules",
    "shape",
    "color",
    "flockable",
    "drone",
    "flock",
    "size",
    "wind",
    "zone",
    "effector",
    "modifier_pad",
    "tether",
    "fault",
    "name",
];

/// A command whose Places are still as they were written.
#[derive(Debug)]
pub(crate) struct CommandDraft<'a> {
    pub object: Object<'a>,
    /// 0 for a live command.
    pub at_s: f64,
    pub select: Selection,
    pub(super) id: Option<String>,
    pub(super) verb: Verb,
    pub(super) deed: Deed<'a>,
}

#[derive(Debug)]
pub(super) enum Deed<'a> {
    Goto(PlaceDraft<'a>),
    Route(Vec<PlaceDraft<'a>>, AtEnd),
    Hold,
    Roam,
    Despawn,
    Set(Box<Changes>),
    Lead(String),
    Spawn(Box<FlockDraft<'a>>),
    Resize(u32),
    Wind(Wind),
    Add(Box<ThingDraft<'a>>),
    Remove(String),
}

impl<'a> CommandDraft<'a> {
    /// Reads a mission's `commands`. One that cannot be read is left out.
    pub fn read_list(mission: &Object<'a>, min_separation_m: f64) -> Vec<Self> {
        let read = |entry: Field<'a>| {
            let object = entry.object(NAMES)?;
            let at_s = object.require("at_s").and_then(|it| it.number(TIMES_S));
            Self::read(object, at_s.unwrap_or(0.0), min_separation_m)
        };
        mission.entries("commands", MAX_COMMANDS, "").filter_map(read).collect()
    }

    pub(super) fn read_live(field: &Field<'a>, min_separation_m: f64) -> Option<Self> {
        let object = field.object(NAMES)?;
        if let Some(at_s) = object.get("at_s") {
            at_s.refuse(
                "is for a mission's commands; a live one applies at the next tick, so remove it",
            );
        }
        Self::read(object, 0.0, min_separation_m)
    }

    fn read(object: Object<'a>, at_s: f64, min_separation_m: f64) -> Option<Self> {
        let id = object.get("id").and_then(|it| read_id(&it));
        let word = object.require("do")?;
        let verb = word.keyword(Verb::KEYWORDS)?;
        let own = verb.fields();
        let strays = NAMES[3..].iter().filter(|name| !own.contains(name));
        for stray in strays.filter_map(|name| object.get(name)) {
            let (word, own) = (word.value(), own.join(", "));
            stray.refuse(format_args!("does not go with {word}, which takes: {own}"));
        }
        let select = select::read(object.get("select").filter(|_| own.contains(&"select")));
        let deed = Deed::read(verb, &object, min_separation_m)?;
        Some(Self { object, at_s, select: select?, id, verb, deed })
    }

    /// The heights that the airspace must hold.
    pub fn stated_heights_m(&self) -> Vec<f64> {
        match &self.deed {
            Deed::Goto(to) => to.stated_up_m().into_iter().collect(),
            Deed::Route(route, _) => route.iter().filter_map(PlaceDraft::stated_up_m).collect(),
            Deed::Spawn(flock) => flock.stated_heights_m().collect(),
            Deed::Add(thing) => thing.stated_up_m().into_iter().collect(),
            _ => Vec::new(),
        }
    }

    /// The flock of a `spawn`.
    pub fn spawned(&mut self) -> Option<&mut FlockDraft<'a>> {
        if let Deed::Spawn(flock) = &mut self.deed { Some(flock) } else { None }
    }

    /// The thing of an `add`.
    pub fn added(&mut self) -> Option<&mut ThingDraft<'a>> {
        if let Deed::Add(thing) = &mut self.deed { Some(thing) } else { None }
    }

    /// The name of a `remove`.
    pub fn removed(&self) -> Option<&str> {
        if let Deed::Remove(name) = &self.deed { Some(name) } else { None }
    }

    /// The size of a `resize`.
    pub fn size(&self) -> Option<u32> {
        if let Deed::Resize(size) = self.deed { Some(size) } else { None }
    }

    /// The speed of a `set`.
    pub fn speed_mps(&self) -> Option<f64> {
        if let Deed::Set(changes) = &self.deed { changes.speed_mps } else { None }
    }

    /// Whether it takes drones out of the air, now or at the end of a route.
    pub fn despawns(&self) -> bool {
        matches!(self.deed, Deed::Despawn | Deed::Route(_, AtEnd::Despawn))
    }
}

impl<'a> Deed<'a> {
    fn read(verb: Verb, object: &Object<'a>, min_separation_m: f64) -> Option<Self> {
        Some(match verb {
            Verb::Goto => Self::Goto(PlaceDraft::read(object.require("to")?)?),
            Verb::Route => {
                let at_end = AtEnd::read(object);
                let field = object.require("route")?;
                match read_route(&field)? {
                    route if route.is_empty() => {
                        return field
                            .fail("must have at least one Place; to fly without one, do roam");
                    }
                    route => Self::Route(route, at_end),
                }
            }
            Verb::Hold => Self::Hold,
            Verb::Roam => Self::Roam,
            Verb::Despawn => Self::Despawn,
            Verb::Set => Self::Set(Box::new(read_changes(object)?)),
            Verb::Lead => Self::Lead(read_id(&object.require("drone")?)?),
            Verb::Spawn => Self::Spawn(Box::new(FlockDraft::read(
                &object.require("flock")?,
                min_separation_m,
            )?)),
            Verb::Resize => Self::Resize(object.require("size")?.whole(1..=MAX_DRONES)?),
            Verb::Wind => Self::Wind(Wind::read(&object.require("wind")?)?),
            Verb::Add => Self::Add(Box::new(read_thing(object)?)),
            Verb::Remove => Self::Remove(object.require("name")?.text()?.trim().into()),
        })
    }
}

fn read_changes(object: &Object) -> Option<Changes> {
    let before = object.field().problem_count();
    let changes = Changes {
        speed_mps: object.number("speed_mps", 0.0..=MAX_SPEED_MPS),
        rules: read_rule_changes(object.get("rules")),
        appearance: read_looks(object),
    };
    if changes == Changes::default() && object.field().problem_count() == before {
        let message = "sets nothing; give any of speed_mps, rules, shape, color and flockable";
        return object.field().fail(message);
    }
    Some(changes)
}

fn read_thing<'a>(object: &Object<'a>) -> Option<ThingDraft<'a>> {
    let mut given = Kind::ALL.into_iter().filter_map(|kind| Some((kind, object.get(kind.word())?)));
    match (given.next(), given.next()) {
        (Some((kind, field)), None) => ThingDraft::read(kind, &field),
        _ => object
            .field()
            .fail(format_args!("must add exactly one of: {}", Verb::Add.fields().join(", "))),
    }
}
